//! The process's connections: one for each server and set of credentials.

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

struct Entry {
    endpoint: Endpoint,
    slot: Arc<Slot>,
    used: Instant,
}

struct Pool {
    /// The one that was used last is last.
    entries: Vec<Entry>,
    /// Each open connection holds a receiver, and ends when it reads `true`.
    stop: watch::Sender<bool>,
}

static POOL: LazyLock<Mutex<Pool>> = LazyLock::new(|| Mutex::new(Pool::new()));

/// Connections run on a thread of their own, since they outlive the runtime of any one call.
static DRIVER: LazyLock<std::io::Result<Handle>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .name("matimo-mcp".into())
        .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
});

impl Pool {
    fn new() -> Self {
        Self { entries: Vec::new(), stop: watch::Sender::new(false) }
    }

    fn slot(&mut self, endpoint: &Endpoint) -> Arc<Slot> {
        let found = self.entries.iter().rposition(|entry| entry.endpoint == *endpoint);
        let slot = found.map(|index| self.entries.remove(index).slot).unwrap_or_default();
        self.entries.retain(|entry| entry.used.elapsed() < MAX_IDLE);
        if self.entries.len() == MAX_CONNECTIONS {
            self.entries.remove(0);
        }
        self.entries.push(Entry { endpoint: endpoint.clone(), slot: slot.clone(), used: Instant::now() });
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
    let driver = DRIVER.as_ref().map_err(|error| Error::failed(format!("can't start a thread for MCP: {error}")))?;
    let lifetime = Lifetime { driver, stop: unpoisoned(POOL.lock()).stop.subscribe() };
    let opened = Arc::new(Connection::open(endpoint, lifetime, deadline).await?);
    *slot = Some(opened.clone());
    driver.spawn(remove_when_retired(opened.retired.clone(), Arc::downgrade(&shared)));
    Ok(opened)
}

/// A connection that is out of its slot closes when its last call ends.
async fn remove_when_retired(retired: CancellationToken, slot: Weak<Slot>) {
    retired.cancelled().await;
    if let Some(slot) = slot.upgrade() {
        slot.lock().await.take_if(|connection| !connection.is_usable());
    }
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
