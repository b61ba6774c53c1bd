//! Choosing a store by its URL.

use std::path::Path;
use std::sync::Arc;

use matimo_runtime::{Error, ErrorCode, MemoryStore, Result, Store};

/// Opens `memory:`, `sqlite:PATH`, or a Redis URL such as `redis://HOST` or `rediss://USER:PASSWORD@HOST/DB`.
///
/// ```no_run
/// let client = matimo_runtime::Client::builder().store(matimo_store::open("sqlite:matimo.db")?).build()?;
/// # Ok::<(), matimo_runtime::Error>(())
/// ```
///
/// # Errors
/// If the URL is none of those, its store's feature is off, or a SQLite file can't be opened. The
/// message never quotes a URL that may hold a password.
pub fn open(url: &str) -> Result<Arc<dyn Store>> {
    open_in(Path::new(""), url)
}

/// Like [`open`], but a relative SQLite path starts at `folder`.
///
/// # Errors
/// As for [`open`].
#[cfg_attr(not(feature = "sqlite"), expect(unused_variables))]
pub fn open_in(folder: &Path, url: &str) -> Result<Arc<dyn Store>> {
    let (scheme, rest) = url.trim().split_once(':').unwrap_or((url.trim(), ""));
    let path = rest.strip_prefix("//").unwrap_or(rest);
    let problem = match scheme.to_ascii_lowercase().as_str() {
        "memory" if path.is_empty() => return Ok(Arc::new(MemoryStore::new())),
        "sqlite" if matches!(path, "" | ":memory:") => "must name a file, as in `sqlite:matimo.db`",
        "sqlite" if Path::new(path).starts_with("~") => "starts with `~`, which is not expanded; write the full path",
        "sqlite" if path.split_once('?').is_some_and(|(_, query)| query.contains('=')) => {
            "takes no options after a SQLite file's name; remove the `?` and what follows it"
        }
        #[cfg(feature = "sqlite")]
        "sqlite" => return Ok(Arc::new(crate::sqlite::SqliteStore::open(folder.join(path))?)),
        #[cfg(not(feature = "sqlite"))]
        "sqlite" => "needs matimo's feature `sqlite`",
        #[cfg(feature = "redis")]
        "redis" | "rediss" | "redis+unix" => return Ok(Arc::new(crate::redis::RedisStore::new(url)?)),
        #[cfg(not(feature = "redis"))]
        "redis" | "rediss" | "redis+unix" => "needs matimo's feature `redis`",
        _ => "must be `memory:`, `sqlite:PATH`, `redis://HOST` or `rediss://HOST`",
    };
    Err(Error::new(ErrorCode::InvalidParameter, format!("the store's URL {problem}")))
}
