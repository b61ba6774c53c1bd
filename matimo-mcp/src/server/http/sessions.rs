//! Sessions, for revisions before 2026-07-28.
//!
//! All that a session holds is sealed in its id. So it need not be remembered and never lapses,
//! and any replica can serve it. Each request gets a connection of its own to the handler, which
//! lasts as long as the client listens for the result.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use axum::http::HeaderValue;
use axum::http::request::Parts;
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::stream::{self, Empty, Stream, StreamExt};
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ElicitationCapability, Extensions, InitializeRequestParams, JsonRpcError,
    JsonRpcMessage, JsonRpcNotification, JsonRpcResponse, ProtocolVersion, RequestId, ServerJsonRpcMessage,
    ServerNotification,
};
use rmcp::service::serve_directly_with_ct;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::session::never::NeverTransport;
use rmcp::transport::streamable_http_server::session::{ServerSseMessage, SessionId, SessionManager};
use serde::{Deserialize, Serialize};
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use super::relay::Relay;
use crate::server::handler::Handler;
use crate::server::seal::Sealed;
use crate::server::{generate_token, lock};

/// How many ended sessions are remembered, in order to refuse them. An id grants no access, so
/// forgetting one does no harm.
const MAX_ENDED: usize = 1024;
/// How many sessions are kept unsealed, since each request needs its session several times.
const MAX_UNSEALED: usize = 1024;

#[derive(Serialize, Deserialize)]
struct Session {
    nonce: String,
    version: ProtocolVersion,
    shows_forms: bool,
    opens_urls: bool,
    owner: Option<String>,
}

impl Sealed for Session {
    const KIND: &[u8] = b"session-v2";
}

/// Travels with an HTTP request, and comes back filled if that was an `initialize`.
#[derive(Clone, Default)]
pub struct Handshake(Arc<OnceLock<Session>>);

impl Handshake {
    pub fn record(
        extensions: &Extensions,
        client: &InitializeRequestParams,
        version: &ProtocolVersion,
        owner: Option<String>,
    ) {
        let Some(handshake) = extensions.get::<Parts>().and_then(|http| http.extensions.get::<Self>()) else { return };
        let modes = client.capabilities.elicitation.as_ref();
        handshake.0.get_or_init(|| Session {
            nonce: generate_token(),
            version: version.clone(),
            shows_forms: modes.is_some_and(ElicitationCapability::supports_form),
            opens_urls: modes.is_some_and(ElicitationCapability::supports_url),
            owner,
        });
    }
}

pub struct Sessions {
    handler: Arc<Handler>,
    running: Arc<Running>,
    relay: Relay,
    ended: Mutex<VecDeque<SessionId>>,
    unsealed: Mutex<HashMap<String, Arc<Session>>>,
    next_key: AtomicU64,
}

/// The requests in progress, each under a key of its own.
type Running = Mutex<HashMap<u64, Route>>;

struct Route {
    session: SessionId,
    request: RequestId,
    questions: Vec<Question>,
    inbox: UnboundedSender<ClientJsonRpcMessage>,
    stop: CancellationToken,
}

/// A question that awaits its answer.
struct Question {
    /// What the client sees. rmcp counts its ids, so with those an answer could approve another call.
    public_id: RequestId,
    own_id: RequestId,
    _stop_listening: DropGuard,
}

/// The handler's side of one request. Dropping it cancels the call.
struct Exchange {
    key: u64,
    running: Arc<Running>,
    relay: Relay,
    outbox: UnboundedReceiver<ServerJsonRpcMessage>,
}

impl Exchange {
    async fn next(&mut self) -> Option<ServerJsonRpcMessage> {
        let mut message = self.outbox.next().await?;
        match &mut message {
            JsonRpcMessage::Request(question) => {
                // A call may ask several questions, and a late answer to one must not settle the next.
                let public_id = RequestId::String(Uuid::new_v4().to_string().into());
                let own_id = std::mem::replace(&mut question.id, public_id.clone());
                let mut running = lock(&self.running);
                let route = running.get_mut(&self.key)?;
                let is_open = route.stop.child_token();
                let listening = self.relay.clone().listen(
                    route.session.clone(),
                    public_id.clone(),
                    own_id.clone(),
                    route.inbox.clone(),
                );
                tokio::spawn(is_open.clone().run_until_cancelled_owned(listening));
                route.questions.push(Question { public_id, own_id, _stop_listening: is_open.drop_guard() });
            }
            JsonRpcMessage::Notification(JsonRpcNotification { notification, .. }) => {
                if let ServerNotification::CancelledNotification(withdrawal) = notification {
                    let mut running = lock(&self.running);
                    let is_withdrawn =
                        |question: &mut Question| withdrawal.params.request_id.as_ref() == Some(&question.own_id);
                    let withdrawn = running.get_mut(&self.key)?.questions.extract_if(.., is_withdrawn).next();
                    withdrawal.params.request_id = withdrawn.map(|question| question.public_id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => self.outbox.close(),
        }
        Some(message)
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        lock(&self.running).remove(&self.key);
    }
}

impl Sessions {
    pub fn new(handler: Arc<Handler>) -> Self {
        Self {
            relay: Relay(handler.tickets.storage.clone()),
            handler,
            running: Arc::default(),
            ended: Mutex::default(),
            unsealed: Mutex::default(),
            next_key: AtomicU64::new(0),
        }
    }

    /// The new session's id, if there was a handshake.
    pub fn id_after(&self, handshake: &Handshake) -> Option<HeaderValue> {
        self.handler.tickets.seal.close(handshake.0.get()?, None).ok()?.try_into().ok()
    }

    /// Whether this request, whose sender has been authenticated, names a session that is not theirs.
    pub fn is_anothers(&self, head: &Parts) -> bool {
        let session = head.headers.get(HEADER_SESSION_ID).and_then(|id| self.unseal(id.to_str().ok()?).ok());
        session.is_some_and(|session| session.owner != self.handler.tickets.seal.owner(head.extensions.get()))
    }

    pub fn revision(&self, id: &str) -> Option<ProtocolVersion> {
        self.unseal(id).ok().map(|session| session.version.clone())
    }

    fn unseal(&self, id: &str) -> io::Result<Arc<Session>> {
        if let Some(session) = lock(&self.unsealed).get(id) {
            return Ok(session.clone());
        }
        let session: Arc<Session> = Arc::new(self.handler.tickets.seal.open(id).map_err(io::Error::other)?);
        let mut unsealed = lock(&self.unsealed);
        if unsealed.len() == MAX_UNSEALED {
            unsealed.clear();
        }
        unsealed.insert(id.to_owned(), session.clone());
        Ok(session)
    }

    fn client(&self, id: &SessionId) -> io::Result<InitializeRequestParams> {
        let session = self.unseal(id)?;
        let mut client = InitializeRequestParams::default();
        client.protocol_version = session.version.clone();
        let mut modes = ElicitationCapability::default();
        (modes.form, modes.url) =
            (session.shows_forms.then(Default::default), session.opens_urls.then(Default::default));
        client.capabilities.elicitation = (session.shows_forms || session.opens_urls).then_some(modes);
        Ok(client)
    }

    fn cancel(&self, session: &SessionId, is_meant: impl Fn(&RequestId) -> bool) {
        let running = lock(&self.running);
        let meant = running.values().filter(|route| route.session == *session && is_meant(&route.request));
        meant.for_each(|route| route.stop.cancel());
    }

    /// Gives an answer its question's own id, and says where to send it.
    fn route(&self, session: &SessionId, id: &mut RequestId) -> Option<UnboundedSender<ClientJsonRpcMessage>> {
        let mut running = lock(&self.running);
        running.values_mut().filter(|route| route.session == *session).find_map(|route| {
            let answered = route.questions.extract_if(.., |question| question.public_id == *id).next()?;
            *id = answered.own_id;
            Some(route.inbox.clone())
        })
    }
}

impl SessionManager for Sessions {
    type Error = io::Error;
    type Transport = NeverTransport;

    async fn has_session(&self, id: &SessionId) -> io::Result<bool> {
        Ok(self.unseal(id).is_ok() && !lock(&self.ended).contains(id))
    }

    async fn close_session(&self, id: &SessionId) -> io::Result<()> {
        self.cancel(id, |_| true);
        let mut ended = lock(&self.ended);
        ended.truncate(MAX_ENDED - 1);
        ended.push_front(id.clone());
        Ok(())
    }

    async fn create_stream(
        &self,
        session: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        let JsonRpcMessage::Request(request) = &message else { return unsupported() };
        let (client, request) = (self.client(session)?, request.id.clone());
        let ((inbox, incoming), (outgoing, outbox)) = (unbounded(), unbounded());
        inbox.unbounded_send(message).map_err(io::Error::other)?;
        let (key, stop) = (self.next_key.fetch_add(1, Ordering::Relaxed), CancellationToken::new());
        let route = Route { session: session.clone(), request, questions: Vec::new(), inbox, stop: stop.clone() };
        lock(&self.running).insert(key, route);
        let exchange = Exchange { key, running: self.running.clone(), relay: self.relay.clone(), outbox };
        let service = serve_directly_with_ct(self.handler.clone(), (outgoing, incoming), Some(client), stop.clone());
        let messages = stream::unfold((exchange, service), |(mut exchange, service)| async {
            Some((ServerSseMessage::from_message(exchange.next().await?), (exchange, service)))
        });
        Ok(messages.take_until(stop.cancelled_owned()))
    }

    async fn accept_message(&self, session: &SessionId, mut message: ClientJsonRpcMessage) -> io::Result<()> {
        match &mut message {
            JsonRpcMessage::Notification(JsonRpcNotification {
                notification: ClientNotification::CancelledNotification(cancelled),
                ..
            }) => self.cancel(session, |request| cancelled.params.request_id.as_ref() == Some(request)),
            JsonRpcMessage::Response(JsonRpcResponse { id, .. })
            | JsonRpcMessage::Error(JsonRpcError { id: Some(id), .. }) => match self.route(session, id) {
                Some(inbox) => drop(inbox.unbounded_send(message)),
                None => self.relay.leave(session, &message).await.map_err(io::Error::other)?,
            },
            _ => {}
        }
        Ok(())
    }

    async fn create_standalone_stream(
        &self,
        _: &SessionId,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        let changes = self.handler.content.changes();
        Ok(changes.map(|change| ServerSseMessage::from_message(JsonRpcMessage::notification(change))))
    }

    // The endpoint sends `initialize` elsewhere, and events have no ids from which to resume.

    async fn create_session(&self) -> io::Result<(SessionId, NeverTransport)> {
        unsupported()
    }

    async fn initialize_session(&self, _: &SessionId, _: ClientJsonRpcMessage) -> io::Result<ServerJsonRpcMessage> {
        unsupported()
    }

    async fn resume(
        &self,
        _: &SessionId,
        _: String,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        unsupported::<Empty<_>>()
    }
}

fn unsupported<T>() -> io::Result<T> {
    Err(io::ErrorKind::Unsupported.into())
}
