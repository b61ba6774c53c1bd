//! The task that starts a server or connects to it, keeps the connection, and cleans up after it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use matimo_runtime::__private::{Address, Endpoint};
use matimo_runtime::{Error, ErrorCode, Result};
use rmcp::model::{ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, serve_client_with_lifecycle};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, Transport};
use rmcp::{Peer, RoleClient};
use tokio::io::BufReader;
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::process::{Exit, Process};
use super::transport::{Events, Limited, Watched};

/// How long a connection may take to close, as when a remote server is told that the session is over.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the last answers of a program that has exited have to arrive.
const LAST_ANSWERS: Duration = Duration::from_millis(200);
const MAX_REQUESTS_AT_ONCE: usize = 256;
/// What a pipe holds, so that one read can empty it.
const PIPE_BYTES: usize = 64 << 10;

pub type Handshake = std::result::Result<Peer<RoleClient>, ClientInitializeError>;

/// How a session ended.
#[derive(Clone, Default)]
pub struct Ending {
    /// Why its program could not run, or what ended it.
    pub cause: Option<Error>,
    /// The last lines that its program printed as errors.
    pub stderr: String,
}

pub struct Session {
    pub endpoint: Endpoint,
    pub lifecycle: ClientLifecycleMode,
    pub events: Arc<Events>,
    /// Ends this session, and is cancelled when it ends.
    pub close: CancellationToken,
    /// Ends all sessions.
    pub stop: watch::Receiver<bool>,
}

impl Session {
    pub async fn run(mut self, ready: oneshot::Sender<Handshake>, ended: watch::Sender<Option<Ending>>) {
        let outcome = self.connect_and_serve(ready).await;
        ended.send_replace(Some(outcome.unwrap_or_else(|error| Ending { cause: Some(error), stderr: String::new() })));
    }

    async fn connect_and_serve(&mut self, ready: oneshot::Sender<Handshake>) -> Result<Ending> {
        let Endpoint { address, max_bytes } = self.endpoint.clone();
        match address {
            Address::Stdio(line) => {
                let program = &line.argv[0];
                let (mut process, output, input) = Process::spawn(Endpoint::command(&line)?).map_err(|error| {
                    std::io::Error::new(error.kind(), format!("can't run the MCP server `{program}`: {error}"))
                })?;
                let output = Limited {
                    output: BufReader::with_capacity(PIPE_BYTES, output),
                    max_bytes,
                    events: self.events.clone(),
                };
                let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(usize::MAX / 2);
                let exited = async {
                    process.exited().await;
                    sleep(LAST_ANSWERS).await;
                };
                self.serve(transport, ready, exited).await;
                let Exit { status, stderr } = process.end().await;
                let what = match status {
                    _ if self.events.has_flooded.load(Ordering::SeqCst) => {
                        format!("was stopped, as it wrote more than the limit of {max_bytes} bytes for one message")
                    }
                    Some(status) => format!("ended ({status})"),
                    None => "was stopped".to_owned(),
                };
                let cause = Error::new(ErrorCode::ExecutionFailed, format!("the MCP server `{program}` {what}"));
                Ok(Ending { cause: Some(cause), stderr })
            }
            Address::Http(url, headers, connections) => {
                let config = StreamableHttpClientTransportConfig::with_uri(url)
                    .custom_headers(headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect())
                    .max_concurrent_requests(MAX_REQUESTS_AT_ONCE)
                    .max_sse_event_size(max_bytes)
                    .max_json_response_size(max_bytes)
                    // rmcp would repeat the call in a new session, whose tools have not been compared.
                    .reinit_on_expired_session(false);
                let transport = StreamableHttpClientTransport::with_client(connections.client()?, config);
                self.serve(transport, ready, std::future::pending()).await;
                Ok(Ending::default())
            }
        }
    }

    async fn serve<T: Transport<RoleClient> + 'static>(
        &mut self,
        transport: T,
        ready: oneshot::Sender<Handshake>,
        exited: impl Future<Output = ()>,
    ) {
        let Self { lifecycle, events, close, stop, .. } = self;
        let (close, _closed) = (close.clone(), close.clone().drop_guard());
        let mut interrupted = std::pin::pin!(async {
            tokio::select! {
                () = close.cancelled() => {}
                () = async { drop(stop.wait_for(|stop| *stop).await) } => {}
                () = exited => {}
            }
        });
        let transport = Watched::new(transport, events.clone());
        let started = tokio::select! {
            started = serve_client_with_lifecycle(introduction(lifecycle), transport, lifecycle.clone()) => started,
            () = &mut interrupted => return,
        };
        let service = match started {
            Ok(service) => service,
            Err(error) => return drop(ready.send(Err(error))),
        };
        service.peer().set_response_cache_config(ClientCacheConfig::disabled()).await;
        drop(ready.send(Ok(service.peer().clone())));
        let cancel = service.cancellation_token();
        let mut waiting = std::pin::pin!(service.waiting());
        tokio::select! {
            _ = &mut waiting => return,
            () = &mut interrupted => {}
        }
        close.cancel();
        cancel.cancel();
        let _ = timeout(CLOSE_TIMEOUT, waiting).await;
    }
}

/// It offers no capability, so a server can't ask for a model, a user or the file system's roots.
fn introduction(lifecycle: &ClientLifecycleMode) -> ClientConfig {
    let config = ClientConfig::new(Default::default(), Implementation::new("matimo", env!("CARGO_PKG_VERSION")));
    match lifecycle {
        ClientLifecycleMode::Initialize => config.with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE),
        _ => config,
    }
}
