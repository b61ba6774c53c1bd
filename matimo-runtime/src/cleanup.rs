//! Letting work that outlives its call end before the process does.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::watch;

/// Each guard is a receiver, so the channel is closed whenever there is none.
static GUARDS: LazyLock<watch::Sender<()>> = LazyLock::new(|| watch::Sender::new(()));

/// Keeps [`wait_for_cleanup`] waiting until it is dropped.
///
/// A handler holds one during work that an exit must not cut short, such as writing a file. If a
/// dropped call leaves something to undo, move the guard to the thread that undoes it.
#[derive(Debug)]
#[must_use = "the guard has no effect once it is dropped"]
pub struct CleanupGuard {
    _receiver: watch::Receiver<()>,
}

impl CleanupGuard {
    /// Starts a piece of work that the process should wait for.
    pub fn hold() -> Self {
        Self { _receiver: GUARDS.subscribe() }
    }
}

/// Runs `work` on Matimo's own thread, under a [`CleanupGuard`]. It needs no runtime and outlives the
/// caller's, which suits an [after-hook](crate::ClientBuilder::after). It must not block.
pub fn spawn_cleanup(work: impl Future<Output = ()> + Send + 'static) {
    let guard = CleanupGuard::hold();
    match &*crate::blocking::DRIVER {
        Ok(driver) => drop(driver.spawn(async move {
            work.await;
            drop(guard);
        })),
        Err(error) => tracing::error!(%error, "can't start a thread for cleanup"),
    }
}

/// Waits until no [`CleanupGuard`] is left, and returns `false` if `timeout` passes first.
///
/// Dropping a call stops it, but some tools then have more to do: a database statement must be
/// cancelled, or a file written to its end. Drop your calls and await this before the program exits.
///
/// ```
/// # async fn example(calls: tokio::task::JoinSet<()>) {
/// # use matimo_runtime as matimo;
/// drop(calls);
/// if !matimo::wait_for_cleanup(std::time::Duration::from_secs(10)).await {
///     eprintln!("a call may still take effect");
/// }
/// # }
/// ```
pub async fn wait_for_cleanup(timeout: Duration) -> bool {
    tokio::time::timeout(timeout, GUARDS.closed()).await.is_ok()
}
