//! The flags that stand for settings of `matimo.toml`, and win over them.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use matimo::{ClientBuilder, Result, Store};

use crate::config::Config;

pub const STORE_VARIABLE: &str = "MATIMO_STORE";

#[derive(clap::Args)]
pub struct ConfigFlags {
    /// The file of settings [default: ./matimo.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where limits, budgets, approvals and tokens are kept: sqlite:PATH, redis://HOST or memory: [env: MATIMO_STORE]
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    #[arg(skip)]
    loaded: OnceLock<Result<Config>>,
}

impl ConfigFlags {
    /// The file's settings, which are read once.
    pub fn config(&self) -> Result<&Config> {
        self.loaded.get_or_init(|| Config::load(self.config.as_deref())).as_ref().map_err(Clone::clone)
    }

    /// Adds what the flags and the file ask for.
    pub fn apply(&self, client: ClientBuilder) -> Result<ClientBuilder> {
        Ok(self.store()?.into_iter().fold(client, ClientBuilder::store))
    }

    fn store(&self) -> Result<Option<Arc<dyn Store>>> {
        let config = self.config()?;
        if let Some(url) = self.store.clone().or_else(|| variable(STORE_VARIABLE)) {
            return matimo::store::open(&url).map(Some);
        }
        let Some(url) = &config.settings.store else { return Ok(None) };
        let help = "name a store, as in `sqlite:matimo.db` or `redis://localhost`";
        let opened = matimo::store::open_in(config.folder(), url.get_ref());
        opened.map(Some).map_err(|error| config.error_at(url.span(), error.message(), help))
    }
}

/// As for a credential, empty is unset.
fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}
