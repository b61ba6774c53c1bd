//! One connection to a server, as calls use it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use matimo_runtime::__private::Endpoint;
use matimo_runtime::{Context, Effect, Error, ErrorCode, Result};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, PaginatedRequestParams, ProgressNotificationParam,
    ProtocolVersion, ServerResult,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, PeerRequestOptions, RequestHandle};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Map, Value};
use tokio::runtime::Handle;
use tokio::sync::broadcast::error::TryRecvError;
use tokio::sync::{Mutex, oneshot, watch};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::failure::{self, Failure, not_ready};
use super::pin::Listed;
use super::session::{Ending, Session};
use super::transport::Events;

const MAX_TOOLS: usize = 10_000;
const MAX_PAGES: usize = 1_000;
/// A remote server may be replaced, or have no way to announce a change.
const MAX_LISTING_AGE: Duration = Duration::from_secs(60);
/// A server that answers nothing for this long after a call was given up is replaced.
const HANG_TIMEOUT: Duration = Duration::from_secs(5);

/// Where a connection runs, and what ends it along with all others.
#[derive(Clone)]
pub struct Lifetime {
    pub driver: Handle,
    pub stop: watch::Receiver<bool>,
}

/// Dropping it closes the connection, and ends the server's program.
pub struct Connection {
    peer: Peer<RoleClient>,
    driver: Handle,
    events: Arc<Events>,
    ended: watch::Receiver<Option<Ending>>,
    close: CancellationToken,
    _close_on_drop: DropGuard,
    /// Once this is cancelled it takes no further calls, but those in flight may finish.
    pub retired: CancellationToken,
    /// From revision 2026-07-28 there is no session in which a change would be announced.
    is_stateless: bool,
    max_bytes: usize,
    listing: Mutex<Option<Listing>>,
}

struct Listing {
    tools: Arc<[Listed]>,
    changes: u64,
    asked: Instant,
}

impl Connection {
    /// Tries `initialize` first, since older servers ignore `server/discover` or crash on it.
    pub async fn open(endpoint: &Endpoint, lifetime: Lifetime, deadline: Instant) -> Result<Self> {
        match Self::open_with(ClientLifecycleMode::Initialize, endpoint, lifetime.clone(), deadline).await {
            Err(Failure::Rejected(first)) => {
                let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
                Self::open_with(discover, endpoint, lifetime, deadline).await.map_err(|_| first)
            }
            opened => opened.map_err(Failure::into_error),
        }
    }

    async fn open_with(
        lifecycle: ClientLifecycleMode,
        endpoint: &Endpoint,
        Lifetime { driver, stop }: Lifetime,
        deadline: Instant,
    ) -> Result<Self, Failure> {
        let is_stateless = lifecycle != ClientLifecycleMode::Initialize;
        let (events, close) = (Events::new(), CancellationToken::new());
        let _close_on_drop = close.clone().drop_guard();
        let ((ready, handshake), (end, ended)) = (oneshot::channel(), watch::channel(None));
        let session =
            Session { endpoint: endpoint.clone(), lifecycle, events: events.clone(), close: close.clone(), stop };
        driver.spawn(session.run(ready, end));
        let peer = match timeout_at(deadline, handshake).await {
            Ok(Ok(Ok(peer))) => peer,
            Err(_) => return Err(Failure::Other(not_ready())),
            Ok(Ok(Err(ClientInitializeError::TransportError { error, .. }))) => {
                return Err(match failure::over_http(&error) {
                    Some(failure) => failure,
                    None => closed(&ended).await,
                });
            }
            Ok(Ok(Err(ClientInitializeError::JsonRpcError(error)))) => return Err(failure::rejection(&error)),
            Ok(Err(_) | Ok(Err(ClientInitializeError::ConnectionClosed(_)))) => return Err(closed(&ended).await),
            Ok(Ok(Err(other))) => return Err(Failure::Other(Error::failed(format!("MCP handshake failed: {other}")))),
        };
        let (retired, max_bytes, listing) = (close.child_token(), endpoint.max_bytes, Mutex::new(None));
        Ok(Self { peer, driver, events, ended, close, _close_on_drop, retired, is_stateless, max_bytes, listing })
    }

    pub fn is_usable(&self) -> bool {
        !self.retired.is_cancelled() && !self.peer.is_transport_closed()
    }

    /// The server's tools, listed again if they may have changed.
    pub async fn tools(&self, deadline: Instant) -> Result<Arc<[Listed]>, Failure> {
        let wanted = Instant::now();
        let current = async {
            let mut listing = self.listing.lock().await;
            let (changes, asked) = (self.events.changes.load(Ordering::SeqCst), Instant::now());
            let max_age = if self.is_stateless { Duration::ZERO } else { MAX_LISTING_AGE };
            if let Some(known) = listing.as_ref().filter(|it| it.changes == changes && it.asked + max_age >= wanted) {
                return Ok(known.tools.clone());
            }
            let tools = self.list().await?;
            *listing = Some(Listing { tools: tools.clone(), changes, asked });
            Ok(tools)
        };
        timeout_at(deadline, current).await.unwrap_or_else(|_| {
            if wanted.elapsed() >= HANG_TIMEOUT {
                self.retired.cancel();
            }
            Err(Failure::Other(not_ready()))
        })
    }

    async fn list(&self) -> Result<Arc<[Listed]>, Failure> {
        let (mut tools, mut bytes, mut cursor) = (Vec::new(), 0, None);
        for _ in 0..MAX_PAGES {
            let page = match self.peer.list_tools(Some(PaginatedRequestParams::default().with_cursor(cursor))).await {
                Ok(page) => page,
                Err(error) => return Err(self.explain(error).await),
            };
            for tool in page.tools.iter().map(Listed::new) {
                bytes += tool.entry.to_string().len();
                tools.push(tool);
            }
            if tools.len() > MAX_TOOLS || bytes > self.max_bytes {
                break;
            }
            cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() {
                return Ok(tools.into());
            }
        }
        let limits = format!("{MAX_TOOLS} tools, {MAX_PAGES} pages or {} bytes", self.max_bytes);
        Err(Failure::Other(Error::failed(format!("the MCP server's list of tools is over the limit of {limits}"))))
    }

    /// Calls a tool and passes its progress on. Dropping the future cancels the request.
    pub async fn call(
        self: &Arc<Self>,
        tool: &str,
        arguments: Map<String, Value>,
        context: &Context,
    ) -> Result<Value, Failure> {
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
        let mut reports = self.events.progress.subscribe();
        let handle = match self.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await {
            Ok(handle) => handle,
            Err(error) => return Err(self.explain(error).await),
        };
        let token = handle.progress_token.clone();
        let pass_on = |report: ProgressNotificationParam| {
            if report.progress_token == token {
                context.progress(report.progress, report.total, report.message.as_deref());
            }
        };
        let mut in_flight = InFlight { connection: self.clone(), request: None };
        let request = in_flight.request.insert(handle);
        let answer = loop {
            tokio::select! {
                biased;
                answer = &mut request.rx => break answer.unwrap_or(Err(ServiceError::TransportClosed)),
                () = self.close.cancelled() => break Err(ServiceError::TransportClosed),
                report = reports.recv() => report.into_iter().for_each(&pass_on),
            }
        };
        in_flight.request = None;
        for _ in 0..reports.len() {
            match reports.try_recv() {
                Ok(report) => pass_on(report),
                Err(TryRecvError::Lagged(_)) => {}
                Err(_) => break,
            }
        }
        match answer {
            Ok(ServerResult::InputRequiredResult(_)) => {
                Err(Failure::Other(Error::failed("the MCP server asked for more input, which Matimo can't give")))
            }
            Ok(ServerResult::CallToolResult(mut result)) => {
                // It is moved, since serializing it would copy each value in it.
                let (structured, mut result) = (result.structured_content.take(), serde_json::json!(result));
                result["structuredContent"] = structured.into();
                Ok(result)
            }
            Ok(result) => Ok(serde_json::json!(result)),
            Err(error) => Err(self.explain(error).await),
        }
    }

    async fn explain(&self, error: ServiceError) -> Failure {
        let failure = match error {
            ServiceError::McpError(error) => return failure::rejection(&error),
            ServiceError::TransportSend(error) => failure::over_http(&error),
            ServiceError::TransportClosed => None,
            other => {
                let error = Error::new(ErrorCode::UnexpectedReply, format!("the MCP server gave no result: {other}"));
                return Failure::Other(error.with_effect(Effect::Unknown));
            }
        };
        // A remote server that failed may have been restarted, so the next call makes a new session.
        self.retired.cancel();
        match failure {
            Some(failure) => failure,
            None => {
                self.close.cancel();
                closed(&self.ended).await
            }
        }
    }
}

/// Waits until the session has cleaned up, and says why it ended.
async fn closed(ended: &watch::Receiver<Option<Ending>>) -> Failure {
    let mut ended = ended.clone();
    let ending = ended.wait_for(Option::is_some).await.ok().and_then(|ending| (*ending).clone());
    Failure::Other(failure::closed(ending.unwrap_or_default()))
}

/// Tells the server if the call times out or is dropped, and replaces a server that then hangs.
struct InFlight {
    connection: Arc<Connection>,
    request: Option<RequestHandle<RoleClient>>,
}

impl Drop for InFlight {
    fn drop(&mut self) {
        let Some(request) = self.request.take() else { return };
        let (peer, connection) = (self.connection.peer.clone(), self.connection.clone());
        self.connection.driver.spawn(async move {
            // `ping` is not in every revision.
            let answers = async {
                let _ = request.cancel(Some("the caller stopped waiting".to_owned())).await;
                peer.list_tools(None).await
            };
            if timeout(HANG_TIMEOUT, answers).await.is_err() {
                connection.retired.cancel();
            }
        });
    }
}
