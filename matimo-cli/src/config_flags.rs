//! The flags that override settings of `matimo.toml`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use matimo::audit::{AuditExt, AuditFile, AuditLog, Key};
use matimo::budget::BudgetExt;
use matimo::{ClientBuilder, Error, ErrorCode, Result, Store};
use matimo_spec::Definition;

use crate::config::Config;

pub const AUDIT_KEY_VARIABLE: &str = "MATIMO_AUDIT_KEY";
pub const STORE_VARIABLE: &str = "MATIMO_STORE";

#[derive(clap::Args)]
pub struct ConfigFlags {
    /// The file of settings [default: ./matimo.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where limits, budgets, approvals and tokens are kept: sqlite:PATH, redis://HOST or memory: [env: MATIMO_STORE]
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    /// Record every call in this hash-chained log, keyed with MATIMO_AUDIT_KEY if that is set
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,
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
        let client = self.config()?.budgets()?.into_iter().fold(client, |client, (budget, _)| client.budget(budget));
        let client = self.store()?.into_iter().fold(client, ClientBuilder::store);
        Ok(self.audit_log()?.into_iter().fold(client, AuditExt::audit))
    }

    /// For a process that makes one call. Its own memory would make a budget new each time.
    pub fn require_store_for(&self, tool: &Definition) -> Result<()> {
        let config = self.config()?;
        let url = self.store_url().or_else(|| config.settings.store.as_ref().map(|url| url.get_ref().clone()));
        let has_store = url.is_some_and(|url| !url.trim().to_ascii_lowercase().starts_with("memory"));
        match config.budgets()?.into_iter().find(|(budget, _)| !has_store && budget.covers(tool)) {
            Some((_, span)) => {
                let help = "add `store = \"sqlite:matimo.db\"` at the top of the file, or pass --store";
                Err(config.error_at(span, "without a store that lasts, each run would reset this budget", help))
            }
            None => Ok(()),
        }
    }

    fn audit_log(&self) -> Result<Option<AuditLog>> {
        let config = self.config()?;
        let settings = config.settings.audit.as_ref();
        let Some(path) = self.audit.clone().or(settings.map(|audit| config.folder().join(&audit.file))) else {
            return Ok(None);
        };
        refuse_tilde(self.audit.as_ref().or(settings.map(|audit| &audit.file)).unwrap_or(&path))?;
        let key = audit_key()?;
        if key.is_none() && settings.is_some_and(|audit| audit.require_key) {
            let message = format!("the audit log requires a key, and {AUDIT_KEY_VARIABLE} is not set");
            return Err(Error::new(ErrorCode::InvalidParameter, message));
        }
        let max_bytes = settings.and_then(|audit| audit.rotate_at_bytes).map(u64::from);
        let file = max_bytes.into_iter().fold(AuditFile::open(path, key)?, AuditFile::rotate_at);
        Ok(Some(AuditLog::new(file)?.keep_arguments(settings.is_some_and(|audit| audit.arguments))))
    }

    fn store_url(&self) -> Option<String> {
        self.store.clone().or_else(|| variable(STORE_VARIABLE))
    }

    fn store(&self) -> Result<Option<Arc<dyn Store>>> {
        let config = self.config()?;
        if let Some(url) = self.store_url() {
            return matimo::store::open(&url).map(Some);
        }
        let Some(url) = &config.settings.store else { return Ok(None) };
        let help = "name a store, as in `sqlite:matimo.db` or `redis://localhost`";
        let opened = matimo::store::open_in(config.folder(), url.get_ref());
        opened.map(Some).map_err(|error| config.error_at(url.span(), error.message(), help))
    }
}

/// For a path that will be created. Only a shell expands `~`, so it would become a folder of that name.
pub fn refuse_tilde(path: &Path) -> Result<()> {
    if !path.starts_with("~") {
        return Ok(());
    }
    let message = format!("{} starts with `~`, which is not expanded; write the full path", path.display());
    Err(Error::new(ErrorCode::InvalidParameter, message))
}

pub fn audit_key() -> Result<Option<Key>> {
    variable(AUDIT_KEY_VARIABLE).map(Key::new).transpose()
}

/// An environment variable, trimmed. As for a credential, empty is unset.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}
