//! Connections that are kept between calls, in a pool for each set of settings.
//!
//! They run on a thread of their own. The caller's runtime may be ending just when a statement has
//! to be cancelled, and a connection works only while the runtime that opened it runs.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use matimo::{CleanupGuard, Error, Result};
use tokio::runtime::{self, Handle};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::{Client, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::failure::explain;
use super::settings::Settings;

const MAX_CONNECTIONS: usize = 8;
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// For checking or resetting a connection.
const UPKEEP_TIMEOUT: Duration = Duration::from_secs(5);
/// Longer than programs wait before they exit, so that they learn of a statement that would not stop.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(30);
const CANCEL_INTERVAL: Duration = Duration::from_millis(100);

/// `DISCARD ALL`, except that the driver's own prepared statements must stay. Any others give a row.
const RESET: &str = "CLOSE ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ALL; UNLISTEN *; DISCARD TEMP; \
    DISCARD SEQUENCES; SELECT 'dirty' FROM pg_catalog.pg_prepared_statements WHERE from_sql; \
    SELECT pg_catalog.pg_advisory_unlock_all()";

static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

static RUNTIME: LazyLock<std::io::Result<Handle>> = LazyLock::new(|| {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let drive = move || runtime.block_on(std::future::pending::<()>());
    std::thread::Builder::new().name("matimo-postgres".into()).spawn(drive)?;
    Ok(handle)
});

struct Pool {
    runtime: &'static Handle,
    settings: Settings,
    permits: Arc<Semaphore>,
    idle: Mutex<Vec<(Connection, Instant)>>,
}

struct Connection {
    client: Client,
    tls: MakeRustlsConnect,
}

struct AbortOnDrop(AbortHandle);

/// A connection on loan. Dropping it unfinished cancels its statement on the server.
pub struct Lease {
    pool: Arc<Pool>,
    loan: Option<Loan>,
}

struct Loan {
    connection: Connection,
    _permit: OwnedSemaphorePermit,
    _cleanup: CleanupGuard,
}

pub async fn lease(settings: Settings) -> Result<Lease> {
    let pool = Pool::of(settings)?;
    let permit = pool.permits.clone().acquire_owned().await.map_err(Error::failed)?;
    let connection = match pool.reuse().await {
        Some(connection) => connection,
        None => {
            let opening = pool.runtime.spawn(Connection::open(pool.settings.clone()));
            let _abort = AbortOnDrop(opening.abort_handle());
            opening.await.map_err(Error::failed)??
        }
    };
    Ok(Lease { pool, loan: Some(Loan { connection, _permit: permit, _cleanup: CleanupGuard::hold() }) })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    fn of(settings: Settings) -> Result<Arc<Self>> {
        let runtime = RUNTIME.as_ref().map_err(|error| Error::failed(format!("can't start a thread: {error}")))?;
        let mut pools = lock(&POOLS);
        pools.retain(|pool| pool.strong_count() > 0);
        if let Some(pool) = pools.iter().filter_map(Weak::upgrade).find(|pool| pool.settings == settings) {
            return Ok(pool);
        }
        let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let pool = Arc::new(Self { runtime, settings, permits, idle: Mutex::default() });
        pools.push(Arc::downgrade(&pool));
        runtime.spawn(pool.clone().close_idle());
        Ok(pool)
    }

    /// Ends once no connection is idle and no call has the pool.
    async fn close_idle(self: Arc<Self>) {
        while Arc::strong_count(&self) > 1 || !lock(&self.idle).is_empty() {
            tokio::time::sleep(IDLE_TIMEOUT / 4).await;
            lock(&self.idle).retain(|(_, since)| since.elapsed() < IDLE_TIMEOUT);
        }
    }

    /// An idle connection that the server has not closed.
    async fn reuse(&self) -> Option<Connection> {
        loop {
            let (connection, _) = lock(&self.idle).pop()?;
            if let Ok(Ok(())) = timeout(UPKEEP_TIMEOUT, connection.client.check_connection()).await {
                return Some(connection);
            }
        }
    }
}

impl Connection {
    async fn open(settings: Settings) -> Result<Self> {
        let tls = settings.tls.connector()?;
        let attempt = |mode| {
            let (mut config, tls) = (settings.config.clone(), tls.clone());
            async move { config.ssl_mode(mode).connect(tls).await }
        };
        let (first, second) = settings.tls.mode.attempts();
        let opened = match (attempt(first).await, second) {
            (Err(error), Some(second)) => attempt(second).await.map_err(|_| error),
            (outcome, _) => outcome,
        };
        let (client, driver) = opened.map_err(explain)?;
        tokio::spawn(driver);
        Ok(Self { client, tls })
    }

    /// Returns once the server has stopped working on what it was sent. A request to cancel has no
    /// answer, and is ignored if it arrives just before the statement starts, so it is repeated.
    async fn cancel(&self) {
        let mut is_idle = std::pin::pin!(self.client.check_connection());
        loop {
            let _ = timeout(UPKEEP_TIMEOUT, self.client.cancel_token().cancel_query(self.tls.clone())).await;
            if timeout(CANCEL_INTERVAL, &mut is_idle).await.is_ok() {
                return;
            }
        }
    }
}

impl Lease {
    pub fn client(&mut self) -> &mut Client {
        &mut self.loan.as_mut().expect("the loan lasts as long as the lease").connection.client
    }

    /// Gives the connection back with a fresh session. After a failure it is closed instead.
    pub async fn finish(mut self, succeeded: bool) {
        let Some(Loan { connection, _permit, .. }) = self.loan.take().filter(|_| succeeded) else { return };
        let is_dirty = |message: &_| matches!(message, SimpleQueryMessage::Row(row) if row.get(0) == Some("dirty"));
        let reset = timeout(UPKEEP_TIMEOUT, connection.client.simple_query(RESET)).await;
        if matches!(reset, Ok(Ok(messages)) if !messages.iter().any(is_dirty)) {
            lock(&self.pool.idle).push((connection, Instant::now()));
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(loan) = self.loan.take() else { return };
        self.pool.runtime.spawn(async move {
            // If it fails, `statement_timeout` still ends the statement.
            let _ = timeout(CANCEL_TIMEOUT, loan.connection.cancel()).await;
            drop(loan);
        });
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}
