//! Making calls wait when the process is short of file descriptors.

use std::sync::LazyLock;

use tokio::sync::{Semaphore, SemaphorePermit};

/// How many descriptors calls may hold at once. The rest are for idle connections, for a server's
/// own clients, and for the program.
pub(super) static DESCRIPTORS: LazyLock<usize> = LazyLock::new(|| (descriptor_limit() / 4).clamp(8, 1 << 20));

static ROOM: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(*DESCRIPTORS));

/// Waits until a call may open this many descriptors, which it may until the result is dropped.
/// Every holder has a timeout, so the wait ends.
pub(crate) async fn wait_for_room(descriptors: u32) -> SemaphorePermit<'static> {
    ROOM.acquire_many(descriptors).await.expect("the semaphore is never closed")
}

#[cfg(unix)]
fn descriptor_limit() -> usize {
    let limits = nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_NOFILE);
    limits.ok().and_then(|(soft, _)| soft.try_into().ok()).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn descriptor_limit() -> usize {
    usize::MAX
}
