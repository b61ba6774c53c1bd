//! One module for each command, or for a few that belong together.

pub mod browse;
pub mod check;
pub mod diff;
pub mod doctor;
pub mod editor;
pub mod expand;
pub mod import;
pub mod mcp;
pub mod new;
pub mod run;
pub mod schema;

use matimo::{Error, Result};

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write a name, `=` and a value")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Runs a future to its end. An interruption is a failure.
pub fn run_until_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    run_unless_interrupted(work)?.ok_or_else(|| Error::failed("interrupted"))
}

/// Runs a future to its end, or until the user interrupts it. Either way it is dropped before the
/// program exits, which kills any command that it started.
pub fn run_unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            biased;
            Ok(()) = interruption() => Ok(None),
            outcome = work => outcome.map(Some),
        }
    });
    // A thread that is still reading the terminal must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

#[cfg(unix)]
async fn interruption() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
        _ = hangup.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn interruption() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
