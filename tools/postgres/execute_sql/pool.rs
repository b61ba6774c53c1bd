//! Connections that are kept between calls.
//!
//! A connection works only while the runtime that opened it runs, so there is a pool for each
//! runtime and set of settings. A task on that runtime owns the pool, which ends with it.

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use matimo::__private::unpoisoned;
use matimo::{Error, Result};
use tokio::runtime::{self, Handle};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_postgres::{CancelToken, Client, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::failure::explain;
use super::settings::Settings;

const MOST_CONNECTIONS: usize = 8;
const LONGEST_IDLE: Duration = Duration::from_secs(60);
const LONGEST_CHORE: Duration = Duration::from_secs(5);

/// `DISCARD ALL`, except that the driver's own prepared statements must stay. Any others give a row.
const RESET: &str = "CLOSE ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ALL; UNLISTEN *; DISCARD TEMP; \
    DISCARD SEQUENCES; SELECT 'dirty' FROM pg_catalog.pg_prepared_statements WHERE from_sql; \
    SELECT pg_catalog.pg_advisory_unlock_all()";

static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

struct Pool {
    runtime: runtime::Id,
    settings: Settings,
    turns: Arc<Semaphore>,
    idle: Mutex<Vec<(Connection, Instant)>>,
}

struct Connection {
    client: Client,
    tls: MakeRustlsConnect,
}

/// A connection on loan. Dropping it unfinished cancels its query on the server.
pub struct Lease {
    connection: Connection,
    pool: Arc<Pool>,
    cancel: Cancel,
    _turn: OwnedSemaphorePermit,
}

struct Cancel(Option<(CancelToken, MakeRustlsConnect)>);

pub async fn lease(settings: Settings) -> Result<Lease> {
    let pool = Pool::of(settings);
    let turn = pool.turns.clone().acquire_owned().await.map_err(Error::failed)?;
    let connection = match pool.reuse().await {
        Some(connection) => connection,
        None => Connection::open(&pool.settings).await?,
    };
    let cancel = Cancel(Some((connection.client.cancel_token(), connection.tls.clone())));
    Ok(Lease { connection, pool, cancel, _turn: turn })
}

impl Pool {
    fn of(settings: Settings) -> Arc<Self> {
        let (handle, mut pools) = (Handle::current(), unpoisoned(POOLS.lock()));
        pools.retain(|pool| pool.strong_count() > 0);
        let mut living = pools.iter().filter_map(Weak::upgrade);
        if let Some(pool) = living.find(|pool| pool.runtime == handle.id() && pool.settings == settings) {
            return pool;
        }
        let turns = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        let pool = Arc::new(Self { runtime: handle.id(), settings, turns, idle: Mutex::default() });
        pools.push(Arc::downgrade(&pool));
        handle.spawn(pool.clone().tend());
        pool
    }

    /// Closes idle connections, and ends once there are none and no call has the pool.
    async fn tend(self: Arc<Self>) {
        while Arc::strong_count(&self) > 1 || !unpoisoned(self.idle.lock()).is_empty() {
            tokio::time::sleep(LONGEST_IDLE / 4).await;
            unpoisoned(self.idle.lock()).retain(|(_, since)| since.elapsed() < LONGEST_IDLE);
        }
    }

    /// An idle connection that the server has not closed.
    async fn reuse(&self) -> Option<Connection> {
        loop {
            let (connection, _) = unpoisoned(self.idle.lock()).pop()?;
            if let Ok(Ok(())) = tokio::time::timeout(LONGEST_CHORE, connection.client.check_connection()).await {
                return Some(connection);
            }
        }
    }
}

impl Connection {
    async fn open(settings: &Settings) -> Result<Self> {
        let tls = settings.tls.connector()?;
        let attempt = async |mode| settings.config.clone().ssl_mode(mode).connect(tls.clone()).await;
        let (first, second) = settings.tls.mode.attempts();
        let opened = match (attempt(first).await, second) {
            (Err(error), Some(second)) => attempt(second).await.map_err(|_| error),
            (outcome, _) => outcome,
        };
        let (client, connection) = opened.map_err(explain)?;
        tokio::spawn(connection);
        Ok(Self { client, tls })
    }
}

impl Lease {
    pub fn client(&mut self) -> &mut Client {
        &mut self.connection.client
    }

    /// Gives the connection back with a fresh session. After a failure it is closed instead.
    pub async fn finish(mut self, succeeded: bool) {
        self.cancel.0 = None;
        if !succeeded {
            return;
        }
        let is_dirty = |message: &_| matches!(message, SimpleQueryMessage::Row(row) if row.get(0) == Some("dirty"));
        let reset = tokio::time::timeout(LONGEST_CHORE, self.connection.client.simple_query(RESET)).await;
        if matches!(reset, Ok(Ok(messages)) if !messages.iter().any(is_dirty)) {
            unpoisoned(self.pool.idle.lock()).push((self.connection, Instant::now()));
        }
    }
}

impl Drop for Cancel {
    fn drop(&mut self) {
        let Some((token, tls)) = self.0.take() else { return };
        // The call's own runtime may be ending, so this has a thread and a runtime to itself.
        let cancel = move || {
            let runtime = runtime::Builder::new_current_thread().enable_all().build().ok()?;
            runtime.block_on(async { tokio::time::timeout(LONGEST_CHORE, token.cancel_query(tls)).await.ok() })
        };
        // If it fails, `statement_timeout` still ends the query.
        drop(std::thread::Builder::new().spawn(cancel));
    }
}
