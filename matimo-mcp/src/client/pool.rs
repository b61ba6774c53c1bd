//! The process's connections: one for each server and set of credentials.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::Duration;

use matimo_runtime::__private::{Endpoint, unpoisoned};
use matimo_runtime::{Error, Result};
use tokio::runtime::{Builder, Handle};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::connection::{Connection, Lifetime};
use super::failure::not_ready;

/// Past either limit, the connection that was used least recently is closed once its calls end.
const MAX_CONNECTIONS: usize = 256;
const MAX_IDLE: Duration = Duration::from_secs(3600);

/// Its lock makes calls that arrive together start one server.
type Slot = tokio::sync::Mutex<Option<Arc<Connection>>>;

struct Entry<K> {
    key: K,
    slot: Arc<Slot>,
    used: Instant,
}

struct Pool<K> {
    /// The one that was used last is last.
    entries: VecDeque<Entry<K>>,
    /// Each open connection holds a receiver, and ends when it reads `true`.
    stop: watch::Sender<bool>,
}

static POOL: LazyLock<Mutex<Pool<Endpoint>>> = LazyLock::new(|| Mutex::new(Pool::new()));

/// The runtime that the program has chosen for connections.
static CHOSEN_DRIVER: Mutex<Option<Handle>> = Mutex::new(None);

/// By default connections run on a thread of their own, since they outlive the runtime of any one call.
static OWN_DRIVER: LazyLock<std::io::Result<Handle>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("matimo-mcp".into())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
});

impl<K: Clone + PartialEq> Pool<K> {
    fn new() -> Self {
        Self { entries: VecDeque::new(), stop: watch::Sender::new(false) }
    }

    fn slot(&mut self, key: &K) -> Arc<Slot> {
        let found = self.entries.iter().rposition(|entry| entry.key == *key);
        let (found, used) = (found.and_then(|index| self.entries.remove(index)), Instant::now());
        let Entry { key, slot, .. } = found.unwrap_or_else(|| Entry { key: key.clone(), slot: Arc::default(), used });
        let idle = self.entries.partition_point(|entry| used - entry.used >= MAX_IDLE);
        let excess = (self.entries.len() + 1).saturating_sub(MAX_CONNECTIONS);
        self.entries.drain(..idle.max(excess));
        self.entries.push_back(Entry { key, slot: slot.clone(), used });
        slot
    }
}

/// The open connection to `endpoint`, or else a new one.
pub async fn connection(endpoint: &Endpoint, deadline: Instant) -> Result<Arc<Connection>> {
    let shared = unpoisoned(POOL.lock()).slot(endpoint);
    let mut slot = timeout_at(deadline, shared.lock()).await.map_err(|_| not_ready())?;
    if let Some(open) = slot.as_ref().filter(|connection| connection.is_usable()) {
        return Ok(open.clone());
    }
    *slot = None;
    let driver = driver()?;
    let lifetime = Lifetime { driver: driver.clone(), stop: unpoisoned(POOL.lock()).stop.subscribe() };
    let opened = Arc::new(Connection::open(endpoint, lifetime, deadline).await?);
    *slot = Some(opened.clone());
    driver.spawn(remove_when_retired(opened.retired.clone(), Arc::downgrade(&shared)));
    Ok(opened)
}

fn driver() -> Result<Handle> {
    let own = || {
        OWN_DRIVER.as_ref().cloned().map_err(|error| Error::failed(format!("can't start a thread for MCP: {error}")))
    };
    unpoisoned(CHOSEN_DRIVER.lock()).clone().map_or_else(own, Ok)
}

/// A connection that is out of its slot closes when its last call ends.
async fn remove_when_retired(retired: CancellationToken, slot: Weak<Slot>) {
    retired.cancelled().await;
    if let Some(slot) = slot.upgrade() {
        slot.lock().await.take_if(|connection| !connection.is_usable());
    }
}

/// Runs the connections that are opened from now on in this runtime, and not on a thread of their
/// own. That spares each call two switches between threads.
///
/// The runtime needs its I/O and time drivers, and must be running whenever a tool is called, as
/// that of `#[tokio::main]` is. Await [`stop_servers`] before it ends, or its servers are killed.
///
/// ```
/// # use matimo_mcp as mcp;
/// # async fn run() {
/// mcp::run_servers_on(tokio::runtime::Handle::current());
/// # }
/// ```
pub fn run_servers_on(runtime: Handle) {
    *unpoisoned(CHOSEN_DRIVER.lock()) = Some(runtime);
}

/// Closes every connection, and waits until the servers that were started have ended. Calls in
/// flight fail, and a later call starts its server again.
///
/// On Unix, a program that exits without this leaves nothing behind either: its servers end within
/// two seconds.
pub async fn stop_servers() {
    let Pool { stop, .. } = std::mem::replace(&mut *unpoisoned(POOL.lock()), Pool::new());
    stop.send_replace(true);
    stop.closed().await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_slot_used_least_recently_is_dropped() {
        let mut pool = Pool::new();
        let mut slot = |key: usize| Arc::downgrade(&pool.slot(&key));
        let slots: Vec<_> = (0..MAX_CONNECTIONS).map(&mut slot).collect();
        assert!(slot(0).ptr_eq(&slots[0]));
        slot(MAX_CONNECTIONS);
        let dropped: Vec<_> = (0..MAX_CONNECTIONS).filter(|&key| slots[key].upgrade().is_none()).collect();
        assert_eq!(dropped, [1]);
    }
}
