//! A store in a SQLite file.

use std::fs::OpenOptions;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use matimo_runtime::{Error, Result, StoreError};
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use crate::worker::{Answer, Backend, IO_TIMEOUT, Operation, Worker, store_on_worker};

/// "MATI", which tells our files from other programs' databases.
const APPLICATION_ID: i32 = 0x4d41_5449;
const FORMAT_VERSION: i32 = 1;
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

const SCHEMA: &str = "
CREATE TABLE entries (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires_ms INTEGER) STRICT;
CREATE INDEX entries_by_expiry ON entries (expires_ms) WHERE expires_ms IS NOT NULL;";

/// A store in a SQLite file, for the processes of one machine. Clones share one connection.
///
/// A change is on disk before it is reported. The file must not be on a network file system.
///
/// ```no_run
/// let store = matimo_store::SqliteStore::open("matimo.db")?;
/// let client = matimo_runtime::Client::builder().store(store).build()?;
/// # Ok::<(), matimo_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct SqliteStore(Worker);

store_on_worker!(SqliteStore);

impl SqliteStore {
    /// Opens the file, or creates it and its folder. On Unix only its owner can read a new file.
    ///
    /// # Errors
    /// If the file can't be opened, is not a Matimo store, or was written by a later release.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = format!("the SQLite file {}", path.as_ref().display());
        let connection =
            connect(path.as_ref()).map_err(|cause| Error::failed(format!("can't open {name}: {cause}")))?;
        Ok(Self(Worker::start(name, Database { connection, swept: None })?))
    }
}

fn connect(path: &Path) -> Result<Connection, StoreError> {
    // SQLite gives a meaning to some relative names, such as `:memory:` and `file:…`.
    let path = std::path::absolute(path)?;
    create_private(&path)?;
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(IO_TIMEOUT)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let pragma = |name| transaction.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, FORMAT_VERSION) => {}
        (APPLICATION_ID, version) => {
            return Err(format!("its format is version {version}, so it needs a later release of Matimo").into());
        }
        (0, 0) if pragma("schema_version")? == 0 => {
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
        }
        _ => return Err("it is another program's database".into()),
    }
    transaction.commit()?;
    use_write_ahead_log(&connection)?;
    // With less, a power cut could bring back an approval that has been used.
    connection.pragma_update(None, "synchronous", "FULL")?;
    Ok(connection)
}

fn create_private(path: &Path) -> std::io::Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Closing a file that exists would release the locks that this process has on it.
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// SQLite's busy timeout doesn't cover this change, which processes that start together all try.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && started.elapsed() < IO_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            outcome => return outcome,
        }
    }
}

struct Database {
    connection: Connection,
    /// When expired values were last deleted.
    swept: Option<Instant>,
}

impl Backend for Database {
    fn run(&mut self, operations: &[Operation]) -> Result<Vec<Result<Answer, String>>, String> {
        let answers = self.transact(operations).map_err(|error| error.to_string())?;
        Ok(answers.into_iter().map(Ok).collect())
    }
}

impl Database {
    fn transact(&mut self, operations: &[Operation]) -> rusqlite::Result<Vec<Answer>> {
        let writes = operations.iter().any(|operation| matches!(operation, Operation::Swap { .. }));
        let behavior = if writes { TransactionBehavior::Immediate } else { TransactionBehavior::Deferred };
        let transaction = self.connection.transaction_with_behavior(behavior)?;
        let now_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        if writes && self.swept.is_none_or(|swept| swept.elapsed() > SWEEP_INTERVAL) {
            transaction.execute("DELETE FROM entries WHERE expires_ms <= ?", [now_ms])?;
            self.swept = Some(Instant::now());
        }
        let answers = operations.iter().map(|operation| apply(&transaction, operation, now_ms));
        let answers = answers.collect::<rusqlite::Result<_>>()?;
        transaction.commit()?;
        Ok(answers)
    }
}

fn apply(database: &Connection, operation: &Operation, now_ms: i64) -> rusqlite::Result<Answer> {
    let (Operation::Get { key } | Operation::Swap { key, .. }) = operation;
    let select = "SELECT value FROM entries WHERE key = ? AND (expires_ms IS NULL OR expires_ms > ?)";
    let current = database.query_row(select, params![key, now_ms], |row| row.get(0)).optional()?;
    match operation {
        Operation::Get { .. } => return Ok(Answer::Value(current)),
        Operation::Swap { expected, .. } if *expected != current => return Ok(Answer::Swapped(false)),
        Operation::Swap { new: None, .. } => database.execute("DELETE FROM entries WHERE key = ?", [key])?,
        Operation::Swap { new: Some(new), ttl_ms, .. } => {
            let expires_ms = ttl_ms.map(|ttl_ms| now_ms + ttl_ms);
            database.execute("REPLACE INTO entries VALUES (?, ?, ?)", params![key, new, expires_ms])?
        }
    };
    Ok(Answer::Swapped(true))
}

#[cfg(test)]
mod tests {
    use matimo_runtime::Storage;

    use super::*;

    #[test]
    fn a_sqlite_file_that_is_not_ours_to_change_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let database = |name, sql| Connection::open(path(name)).unwrap().execute_batch(sql).unwrap();
        std::fs::write(path("text"), "Not a database. ".repeat(20)).unwrap();
        database("other", "CREATE TABLE users (id)");
        database("later", "PRAGMA application_id = 0x4d415449; PRAGMA user_version = 2");
        for (name, cause) in [("text", "not a database"), ("other", "another program's"), ("later", "version 2")] {
            let before = std::fs::read(path(name)).unwrap();
            let error = SqliteStore::open(path(name)).unwrap_err();
            assert!(error.message().contains(cause) && error.message().contains(name), "{error}");
            assert_eq!(std::fs::read(path(name)).unwrap(), before);
        }
    }

    #[tokio::test]
    async fn a_locked_file_fails_requests_and_then_recovers() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("matimo.db");
        let storage = Storage::new(SqliteStore::open(&path).unwrap());
        let other = Connection::open(&path).unwrap();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();
        let error = storage.insert("key", &1, None).await.unwrap_err();
        assert!(error.message().contains("matimo.db: database is locked"), "{error}");
        drop(other);
        tokio::time::sleep(Duration::from_millis(1100)).await;
        assert!(storage.insert("key", &1, None).await.unwrap());
    }
}
