//! Where a client keeps OAuth tokens.

use std::path::PathBuf;

use crate::client::ClientBuilder;

impl ClientBuilder {
    /// Encrypts the OAuth tokens in the client's [store](Self::store) with this secret, of at least
    /// 16 random bytes. Give every process that shares the store the same one.
    pub fn token_key(mut self, secret: impl Into<String>) -> Self {
        self.0.tokens.key = Some(secret.into());
        self
    }

    /// Keeps OAuth tokens in files that only their owner can read, unless the client has both a store
    /// and a [`token_key`](Self::token_key).
    ///
    /// With [`default_token_folder`](crate::oauth::default_token_folder), a program uses the tokens
    /// of `matimo login`.
    pub fn token_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.tokens.set_folder(folder.into());
        self
    }
}

/// The folder where `matimo login` keeps tokens: `MATIMO_TOKEN_DIR`, or else `matimo/tokens` in
/// `XDG_STATE_HOME`, `LOCALAPPDATA` or `~/.local/state`.
pub fn default_token_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("MATIMO_TOKEN_DIR").or_else(|| {
        let state = variable("XDG_STATE_HOME").or_else(|| variable("LOCALAPPDATA"));
        Some(state.or_else(|| Some(variable("HOME")?.join(".local/state")))?.join("matimo/tokens"))
    })
}
