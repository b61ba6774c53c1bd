//! A store on a Redis server.

use std::time::{Duration, Instant};

use matimo_runtime::{Error, ErrorCode, Result};
use redis::io::tcp::TcpSettings;
use redis::{Client, Connection, ConnectionAddr, IntoConnectionInfo, RedisError, RedisResult, Value};

use crate::worker::{Answer, Backend, IO_TIMEOUT, Operation, Worker, store_on_worker};

/// A connection that has been idle for longer may have been closed by the server, so it is tested first.
const MAX_UNTESTED_IDLE: Duration = Duration::from_millis(500);

/// Its arguments: 1 if a value is expected, that value, 1 if there is a new one, that, and its milliseconds or 0.
const COMPARE_AND_SWAP: &str = "\
if redis.call('GET', KEYS[1]) ~= (ARGV[1] == '1' and ARGV[2]) then return 0 end
if ARGV[3] == '0' then redis.call('DEL', KEYS[1])
elseif ARGV[5] == '0' then redis.call('SET', KEYS[1], ARGV[4])
else redis.call('SET', KEYS[1], ARGV[4], 'PX', ARGV[5]) end
return 1";

/// A store on one Redis or Valkey server, for replicas. Clones share one connection.
///
/// It connects on first use and again after a failure. While the server is down, requests fail
/// within seconds.
///
/// ```
/// let store = matimo_store::RedisStore::new("rediss://:password@redis.example:6380/0")?;
/// let client = matimo_runtime::Client::builder().store(store).build()?;
/// # Ok::<(), matimo_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct RedisStore(Worker);

store_on_worker!(RedisStore);

impl RedisStore {
    /// Takes `redis://USER:PASSWORD@HOST:PORT/DB`, in which only the host is required, the same with
    /// `rediss://` for TLS, or `redis+unix:///PATH`.
    ///
    /// With TLS, this installs ring as the process's rustls provider if the program has installed none.
    ///
    /// # Errors
    /// `INVALID_PARAMETER` if the URL is not one of those.
    pub fn new(url: &str) -> Result<Self> {
        let invalid = |error: RedisError| {
            let message = format!("the store's URL is not like `redis://USER:PASSWORD@HOST:PORT/DB`: {error}");
            Error::new(ErrorCode::InvalidParameter, message)
        };
        let info = url.trim().into_connection_info().map_err(invalid)?;
        if matches!(info.addr(), ConnectionAddr::TcpTls { .. }) {
            #[allow(
                deprecated,
                reason = "ring lacks post-quantum key exchange; a program that wants it installs aws-lc"
            )]
            let _already_installed = rustls::crypto::ring::default_provider().install_default();
        }
        let name = format!("Redis at {}", info.addr());
        let client = Client::open(info.set_tcp_settings(TcpSettings::default().set_nodelay(true))).map_err(invalid)?;
        Ok(Self(Worker::start(name, Server { client, idle: None })?))
    }
}

struct Server {
    client: Client,
    /// The connection, and when it last worked.
    idle: Option<(Connection, Instant)>,
}

impl Server {
    fn connection(&mut self) -> RedisResult<Connection> {
        if let Some((mut connection, used)) = self.idle.take()
            && (used.elapsed() < MAX_UNTESTED_IDLE || redis::cmd("PING").exec(&mut connection).is_ok())
        {
            return Ok(connection);
        }
        let connection = self.client.get_connection_with_timeout(IO_TIMEOUT)?;
        connection.set_read_timeout(Some(IO_TIMEOUT))?;
        connection.set_write_timeout(Some(IO_TIMEOUT))?;
        Ok(connection)
    }
}

impl Backend for Server {
    /// A swap whose answer was lost may have been made, so nothing is sent twice.
    fn run(&mut self, operations: &[Operation]) -> Result<Vec<Result<Answer, String>>, String> {
        let mut pipeline = redis::pipe();
        for operation in operations {
            match operation {
                Operation::Get { key } => pipeline.cmd("GET").arg(key),
                Operation::Swap { key, expected, new, ttl_ms } => {
                    pipeline.cmd("EVAL").arg(COMPARE_AND_SWAP).arg(1).arg(key);
                    for value in [expected, new] {
                        pipeline.arg(value.is_some()).arg(value.as_deref().unwrap_or_default());
                    }
                    pipeline.arg(ttl_ms.unwrap_or(0))
                }
            };
        }
        let mut connection = self.connection().map_err(describe)?;
        let values: Vec<Value> = pipeline.ignore_errors().query(&mut connection).map_err(describe)?;
        let answers: Vec<_> = operations.iter().zip(values).map(answer).collect();
        // After a failover the old primary refuses writes, and only a new connection finds the new one.
        if answers.iter().all(Result::is_ok) {
            self.idle = Some((connection, Instant::now()));
        }
        Ok(answers)
    }
}

fn answer(exchange: (&Operation, Value)) -> Result<Answer, String> {
    match exchange {
        (Operation::Get { .. }, Value::Nil) => Ok(Answer::Value(None)),
        (Operation::Get { .. }, Value::BulkString(value)) => Ok(Answer::Value(Some(value))),
        (Operation::Swap { .. }, Value::Int(swapped)) => Ok(Answer::Swapped(swapped == 1)),
        (_, Value::ServerError(error)) => Err(error.to_string()),
        _ => Err("its answer is not what Redis would give".to_owned()),
    }
}

fn describe(error: RedisError) -> String {
    if error.is_timeout() { format!("no answer in {} s", IO_TIMEOUT.as_secs()) } else { error.to_string() }
}
