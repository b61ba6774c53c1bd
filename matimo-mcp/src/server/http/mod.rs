//! Streamable HTTP.

mod access;
mod sessions;

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use futures_util::StreamExt;
use matimo_runtime::{BoxFuture, Error, Result};
use rmcp::transport::StreamableHttpService;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub(super) use self::access::Access;
pub(super) use self::sessions::Handshake;
use self::sessions::Sessions;
use super::handler::Handler;
use super::verbatim::{self, Sent};

/// An HTTP server that has its address, and does not answer yet.
#[must_use = "nothing is answered until `serve` is awaited"]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    endpoint: Endpoint,
    stop: CancellationToken,
}

struct Endpoint {
    access: Access,
    max_message_bytes: usize,
    sessions: Arc<Sessions>,
    in_session: StreamableHttpService<Arc<Handler>, Sessions>,
    /// For the newest revision, and for an older one's `initialize`.
    sessionless: StreamableHttpService<Arc<Handler>, Sessions>,
}

impl Listener {
    pub(super) async fn bind(
        handler: Arc<Handler>,
        address: SocketAddr,
        access: Access,
        max_message_bytes: usize,
    ) -> Result<Self> {
        let config = access.config(address)?.with_json_response(true).with_max_request_body_bytes(max_message_bytes);
        let sessions = Arc::new(Sessions::new(handler.clone()));
        let service = |in_session| {
            let (handler, config) = (handler.clone(), config.clone().with_legacy_session_mode(in_session));
            StreamableHttpService::new(move || Ok(handler.clone()), sessions.clone(), config)
        };
        let endpoint =
            Endpoint { access, max_message_bytes, in_session: service(true), sessionless: service(false), sessions };
        let socket = TcpListener::bind(address).await;
        let socket = socket.map_err(|error| Error::failed(format!("can't listen on {address}: {error}")))?;
        Ok(Self { address: socket.local_addr()?, socket, endpoint, stop: config.cancellation_token })
    }

    /// The address, with the port that was chosen if it was 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL to give to clients.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Answers clients until this future is dropped, which also cancels their calls.
    pub fn serve(self) -> BoxFuture<'static, Result<()>> {
        // Boxed, so that it is compiled in this crate and not in each caller's.
        Box::pin(self.answer_clients())
    }

    async fn answer_clients(self) -> Result<()> {
        let _stop_on_drop = self.stop.drop_guard_ref();
        let routes = Router::new().route("/mcp", any(answer)).route("/health", get(StatusCode::OK));
        let socket = self.socket.tap_io(|connection| {
            // It fails only on a connection that has already gone.
            let _ = connection.set_nodelay(true);
        });
        let serving = axum::serve(socket, routes.with_state(Arc::new(self.endpoint)));
        Ok(serving.with_graceful_shutdown(self.stop.clone().cancelled_owned()).await?)
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener").field("address", &self.address).finish_non_exhaustive()
    }
}

async fn answer(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    if !endpoint.access.admits(request.headers()) {
        let advice = "Unauthorized: send the server's token as `Authorization: Bearer TOKEN`";
        return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response();
    }
    let (head, body) = request.into_parts();
    // The other way to fail is a client that has gone, and won't hear of it.
    let Ok(body) = axum::body::to_bytes(body, endpoint.max_message_bytes).await else {
        let refusal = format!("the message is over the limit of {} bytes", endpoint.max_message_bytes);
        return (StatusCode::PAYLOAD_TOO_LARGE, refusal).into_response();
    };
    let mut request = Request::from_parts(head, Body::from(body.clone()));
    request.extensions_mut().insert(Sent(body));
    let handshake = Handshake::default();
    request.extensions_mut().insert(handshake.clone());
    // GET opens a stream for unprompted messages. There are none, so it is refused in any revision.
    let in_session = request.method() != Method::GET && request.headers().contains_key(HEADER_SESSION_ID);
    let service = if in_session { &endpoint.in_session } else { &endpoint.sessionless };
    let is_delete = request.method() == Method::DELETE;
    let mut response = service.handle(request).await.map(Body::new);
    // The Python client reports rmcp's 202 as a failure to end the session.
    if is_delete && response.status() == StatusCode::ACCEPTED {
        return StatusCode::NO_CONTENT.into_response();
    }
    if let Some(id) = endpoint.sessions.id_after(&handshake) {
        response.headers_mut().insert(HEADER_SESSION_ID, id);
    }
    if response.status() != StatusCode::OK {
        return response;
    }
    // Each of rmcp's frames is a whole message.
    response.map(|body| Body::from_stream(body.into_data_stream().map(|frame| restore(frame?))))
}

fn restore(frame: Bytes) -> Result<Vec<u8>, axum::BoxError> {
    Ok(verbatim::restore(frame.into())?)
}
