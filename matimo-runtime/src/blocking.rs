//! Waiting for a call without an async caller.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Handle};
use tracing::Instrument;
use tracing::instrument::WithSubscriber;

use crate::error::{Error, ErrorCode, Result};

/// One thread drives the sockets and timers of all blocking calls, so they share a connection
/// pool. Each call's own code runs on its caller's thread, where it may block in turn.
pub(crate) static DRIVER: LazyLock<std::io::Result<Handle>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let drive = move || runtime.block_on(std::future::pending::<()>());
    std::thread::Builder::new().name("matimo".into()).spawn(drive)?;
    Ok(handle)
});

pub(crate) fn wait<T: Send>(future: impl Future<Output = Result<T>> + Send) -> Result<T> {
    let no_thread = |error: &std::io::Error| {
        Error::new(ErrorCode::UnknownError, format!("can't start a thread for a blocking call: {error}"))
    };
    let driver = DRIVER.as_ref().map_err(no_thread)?;
    if Handle::try_current().is_err() {
        return driver.block_on(future);
    }
    // Tokio refuses to block one of its own threads, so wait for another thread instead.
    let future = future.in_current_span().with_current_subscriber();
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || driver.block_on(future));
        let outcome = thread.map_err(|error| no_thread(&error))?.join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
