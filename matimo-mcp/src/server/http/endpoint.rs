//! The route `/mcp`: authenticating a request, and passing it to rmcp.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use rmcp::model::{JsonRpcError, ProtocolVersion};
use rmcp::transport::common::http_header::{HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID, JSON_MIME_TYPE};
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::DropGuard;

use super::access::Authentication;
use super::activity::{Activity, Phase};
use super::sessions::{Handshake, Sessions};
use crate::server::handler::Handler;
use crate::server::message;
use crate::server::verbatim::{self, Sent};

/// How long a response's head waits for its first message, so that a quick call takes one write.
const MAX_HEAD_DELAY: Duration = Duration::from_millis(100);

struct Endpoint {
    authentication: Authentication,
    max_message_bytes: usize,
    can_change: bool,
    sessions: Arc<Sessions>,
    in_session: StreamableHttpService<Arc<Handler>, Sessions>,
    /// For the newest revision, and for an older one's `initialize`.
    sessionless: StreamableHttpService<Arc<Handler>, Sessions>,
    _stop_on_drop: DropGuard,
}

pub fn routes(
    handler: Arc<Handler>,
    authentication: Authentication,
    config: StreamableHttpServerConfig,
    max_message_bytes: usize,
) -> Router {
    // A retry hint comes with an event id, which would invite a client to resume the stream.
    let config = config.with_sse_retry(None).with_json_response(true).with_max_request_body_bytes(max_message_bytes);
    let sessions = Arc::new(Sessions::new(handler.clone()));
    let service = |in_session| {
        let (handler, config) = (handler.clone(), config.clone().with_legacy_session_mode(in_session));
        StreamableHttpService::new(move || Ok(handler.clone()), sessions.clone(), config)
    };
    let (in_session, sessionless) = (service(true), service(false));
    let _stop_on_drop = config.cancellation_token.drop_guard();
    let endpoint = Endpoint {
        authentication,
        max_message_bytes,
        can_change: handler.can_change,
        sessions,
        in_session,
        sessionless,
        _stop_on_drop,
    };
    Router::new().route("/mcp", any(answer)).with_state(Arc::new(endpoint))
}

async fn answer(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    if let Err(refusal) = endpoint.authentication.admit(&mut head).await {
        return refusal;
    }
    // As for a session that has ended, so that the client starts one of its own.
    if endpoint.sessions.is_anothers(&head) {
        return (StatusCode::NOT_FOUND, "Not Found: this user has no such session").into_response();
    }
    // The other way to fail is a client that has gone, and won't hear of it.
    let Ok(body) = axum::body::to_bytes(body, endpoint.max_message_bytes).await else {
        let refusal = format!("the message is over the limit of {} bytes", endpoint.max_message_bytes);
        return (StatusCode::PAYLOAD_TOO_LARGE, refusal).into_response();
    };
    let phase = if is_listening(&head) { Phase::Notifying } else { Phase::Answering };
    let in_phase = head.extensions.remove::<Activity>().map(|activity| activity.enter(phase));
    let response = match head.method == Method::POST && message::is_batch(&body) {
        // It is boxed, as axum moves this future several times.
        true => Box::pin(endpoint.answer_batch(head, &body)).await,
        false => endpoint.answer_one(head, body).await,
    };
    if response.status() != StatusCode::OK {
        return response;
    }
    // Each of rmcp's frames is a whole message.
    let restore = move |frame: Result<Bytes, axum::Error>| {
        let _until_the_body_ends = &in_phase;
        Ok::<_, axum::BoxError>(verbatim::restore(frame?.into())?)
    };
    let (head, body) = response.into_parts();
    let mut frames = body.into_data_stream().map(restore).fuse();
    let first = match phase {
        Phase::Answering => tokio::time::timeout(MAX_HEAD_DELAY, frames.next()).await.unwrap_or_default(),
        _ => None,
    };
    Response::from_parts(head, Body::from_stream(stream::iter(first).chain(frames)))
}

fn is_listening(head: &Parts) -> bool {
    head.method == Method::GET || head.headers.get("mcp-method").is_some_and(|method| method == "subscriptions/listen")
}

impl Endpoint {
    async fn answer_one(&self, mut head: Parts, body: Bytes) -> Response {
        let handshake = Handshake::default();
        head.extensions.insert(handshake.clone());
        head.extensions.insert(Sent(body.clone()));
        let (method, version_headers) = (head.method.clone(), VersionHeaders::of(&head.headers));
        // GET opens a stream for notifications, and there are none unless the tools can change.
        let in_session = head.headers.contains_key(HEADER_SESSION_ID) && (method != Method::GET || self.can_change);
        let service = if in_session { &self.in_session } else { &self.sessionless };
        let mut response = service.handle(Request::from_parts(head, Body::from(body.clone()))).await.map(Body::new);
        match (method, response.status()) {
            // The Python client reports rmcp's 202 as a failure to end the session.
            (Method::DELETE, StatusCode::ACCEPTED) => return StatusCode::NO_CONTENT.into_response(),
            (Method::POST, StatusCode::ACCEPTED | StatusCode::BAD_REQUEST) => {
                if let Err(Some(refusal)) = message::read(body) {
                    return refuse(&refusal, &version_headers.revision(&self.sessions));
                }
            }
            _ => {}
        }
        if let Some(id) = self.sessions.id_after(&handshake) {
            response.headers_mut().insert(HEADER_SESSION_ID, id);
        }
        response
    }

    /// Passes each message on by itself, and gathers the replies in one array.
    async fn answer_batch(&self, head: Parts, body: &Bytes) -> Response {
        let revision = VersionHeaders::of(&head.headers).revision(&self.sessions);
        let messages = match message::split_batch(body, Some(&revision)) {
            Ok(messages) => messages,
            Err(refusal) => return refuse(&refusal, &revision),
        };
        let replies = messages.into_iter().map(async |json| reply_in(self.answer_one(head.clone(), json).await).await);
        match join_all(replies).await.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>, _>>() {
            Ok(replies) => match message::join_batch(&replies) {
                Some(replies) => ([(CONTENT_TYPE, JSON_MIME_TYPE)], replies).into_response(),
                None => StatusCode::ACCEPTED.into_response(),
            },
            Err(refusal) => *refusal,
        }
    }
}

/// The JSON-RPC reply in a response, if it has one. A refusal of the HTTP request, as for its
/// session or its origin, is the same for every message of a batch, and answers the whole of it.
async fn reply_in(response: Response) -> Result<Option<Vec<u8>>, Box<Response>> {
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == JSON_MIME_TYPE);
    if !is_json && !response.status().is_success() {
        return Err(response.into());
    }
    let mut frames = response.into_body().into_data_stream();
    let mut reply = None;
    while let Some(Ok(frame)) = frames.next().await {
        let json = if is_json { Some(&*frame) } else { frame.strip_prefix(b"data:") };
        // Notifications, such as those of progress, have no place in the array.
        let is_reply = |json: &&[u8]| serde_json::from_slice(json).is_ok_and(|sent: Outgoing| sent.method.is_none());
        reply = json.filter(is_reply).and_then(|json| verbatim::restore(json.trim_ascii().to_vec()).ok()).or(reply);
    }
    Ok(reply)
}

#[derive(serde::Deserialize)]
struct Outgoing {
    method: Option<serde::de::IgnoredAny>,
}

fn refuse(refusal: &JsonRpcError, revision: &ProtocolVersion) -> Response {
    let body = message::serialize_refusal(refusal, Some(revision));
    (StatusCode::BAD_REQUEST, [(CONTENT_TYPE, JSON_MIME_TYPE)], body).into_response()
}

/// The headers that say which revision a request is in.
struct VersionHeaders([Option<axum::http::HeaderValue>; 2]);

impl VersionHeaders {
    fn of(headers: &HeaderMap) -> Self {
        Self([HEADER_SESSION_ID, HEADER_MCP_PROTOCOL_VERSION].map(|name| headers.get(name).cloned()))
    }

    /// A request that names none is in 2025-03-26, which came before the header did.
    fn revision(&self, sessions: &Sessions) -> ProtocolVersion {
        let [session, named] = self.0.each_ref().map(|value| value.as_ref()?.to_str().ok());
        let named = || serde_json::from_value(named?.into()).ok();
        session.and_then(|id| sessions.revision(id)).or_else(named).unwrap_or(ProtocolVersion::V_2025_03_26)
    }
}
