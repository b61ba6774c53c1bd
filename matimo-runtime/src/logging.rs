//! Logging for applications that have none of their own.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Identity, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, Registry};

use crate::error::{Error, ErrorCode, Result};

/// Logs to stderr at `MATIMO_LOG_LEVEL` (`silent`, `error`, `warn`, `info`, `debug` or `trace`;
/// default `warn`) in `MATIMO_LOG_FORMAT` (`simple` or `json`). It does nothing if the program
/// already has a `tracing` subscriber.
///
/// HTTP and MCP libraries stay at `warn` or quieter, because their debug logs hold requests.
///
/// # Errors
/// `INVALID_PARAMETER` if either variable has another value.
pub fn init_logging() -> Result<()> {
    init_logging_with(None::<Identity>)
}

/// [`init_logging`] with a layer of your own beside it, such as an exporter of traces.
///
/// # Errors
/// As for [`init_logging`].
pub fn init_logging_with(extra: impl Layer<Registry> + Send + Sync) -> Result<()> {
    let variable = |name| std::env::var(name).unwrap_or_default().trim().to_lowercase();
    let invalid = |message: String| Error::new(ErrorCode::InvalidParameter, message);
    let level = match variable("MATIMO_LOG_LEVEL").as_str() {
        "" | "warning" => LevelFilter::WARN,
        "silent" => LevelFilter::OFF,
        level => level.parse().map_err(|_| {
            invalid(format!("MATIMO_LOG_LEVEL must be silent, error, warn, info, debug or trace, not `{level}`"))
        })?,
    };
    let libraries = ["h2", "hyper", "hyper_util", "reqwest", "rmcp", "rustls", "tokio_postgres"];
    let quiet = libraries.map(|library| (library, level.min(LevelFilter::WARN)));
    let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let layer = match variable("MATIMO_LOG_FORMAT").as_str() {
        "" | "simple" => layer.boxed(),
        "json" => layer.json().boxed(),
        format => return Err(invalid(format!("MATIMO_LOG_FORMAT must be simple or json, not `{format}`"))),
    };
    let layer = layer.with_filter(Targets::new().with_default(level).with_targets(quiet));
    let _already_set = tracing_subscriber::registry().with(extra).with(layer).try_init();
    Ok(())
}
