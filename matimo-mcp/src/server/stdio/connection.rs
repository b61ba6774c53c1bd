//! The transport that rmcp is given. Its own leaves a request that it can't read unanswered, so
//! that the client waits for ever, and has neither batches nor back-pressure.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use matimo_runtime::BoxFuture;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, GetMeta, JsonRpcError, JsonRpcMessage, JsonRpcNotification,
    JsonRpcResponse, ProtocolVersion, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio_util::sync::CancellationToken;

use super::lines::{Line, Lines};
use super::queue::{Queue, ReplyTo};
use super::writer::Writer;
use crate::server::message::{self, Refusal};
use crate::server::verbatim;

/// PowerShell starts its output with one.
const BOM: &[u8] = "\u{feff}".as_bytes();
/// How long a client that has hung up gets to read that its last requests were not run.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(250);

pub struct Connection {
    lines: Lines,
    writer: Arc<Writer>,
    requests: Queue,
    /// Notifications and answers, which never wait for room.
    others: VecDeque<ClientJsonRpcMessage>,
    /// Writes that rmcp did not ask for, kept here since `receive` may be dropped at any await.
    own_writes: VecDeque<BoxFuture<'static, io::Result<()>>>,
    revision: Option<ProtocolVersion>,
    has_asked: bool,
    has_input: bool,
    hung_up: CancellationToken,
}

impl Connection {
    pub fn new(lines: Lines, writer: Arc<Writer>, hung_up: CancellationToken) -> Self {
        let (requests, others, own_writes) = Default::default();
        Self { lines, writer, requests, others, own_writes, revision: None, has_asked: false, has_input: true, hung_up }
    }

    async fn next_message(&mut self) -> io::Result<Option<ClientJsonRpcMessage>> {
        loop {
            self.flush_own_writes().await?;
            if let Some(message) = self.others.pop_front() {
                return Ok(Some(message));
            }
            let is_behind = self.writer.is_behind();
            if !is_behind && let Some(request) = self.requests.start_next() {
                return Ok(Some(JsonRpcMessage::Request(request)));
            }
            if !self.has_input && !self.requests.has_waiting() {
                return Ok(None);
            }
            tokio::select! {
                line = self.lines.next(), if self.has_input && !self.requests.is_full() => self.accept_line(line?),
                () = self.writer.caught_up(), if is_behind => {}
                // Only `send` can make room, and rmcp drops this future before it calls that.
                else => std::future::pending().await,
            }
        }
    }

    async fn flush_own_writes(&mut self) -> io::Result<()> {
        while let Some(write) = self.own_writes.front_mut() {
            let written = write.await;
            self.own_writes.pop_front();
            written?;
        }
        Ok(())
    }

    fn accept_line(&mut self, line: Option<Line>) {
        match line {
            Some(Line::Whole(line)) => {
                let skipped = if line.starts_with(BOM) { BOM.len() } else { 0 };
                self.accept_json(Bytes::from(line).slice(skipped..));
            }
            Some(Line::TooLong { start, end, limit }) => {
                self.accept(message::too_long(&start, &end, limit), 0, ReplyTo::default());
            }
            None => {
                self.has_input = false;
                self.hung_up.cancel();
            }
        }
    }

    fn accept_json(&mut self, json: Bytes) {
        if !message::is_batch(&json) {
            let length = json.len();
            return self.accept(message::read(json), length, ReplyTo::default());
        }
        match message::split_batch(&json, self.revision.as_ref()) {
            Ok(messages) => {
                let batch = ReplyTo::batch();
                for json in messages {
                    self.accept(message::read(json.clone()), json.len(), batch.clone());
                }
                self.finish(batch, None);
            }
            Err(refusal) => self.finish(ReplyTo::default(), Some(&refusal)),
        }
    }

    fn accept(&mut self, message: Result<ClientJsonRpcMessage, Refusal>, length: usize, reply_to: ReplyTo) {
        match message {
            Ok(JsonRpcMessage::Request(request)) => {
                if self.revision.is_none() {
                    self.revision = request.request.get_meta().protocol_version();
                }
                self.requests.push(request, length, reply_to);
            }
            // rmcp stops serving if a stray answer comes before the first request.
            Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) if !self.has_asked => {}
            Ok(message) => {
                if let JsonRpcMessage::Notification(JsonRpcNotification { notification, .. }) = &message
                    && let ClientNotification::CancelledNotification(cancelled) = notification
                    && let Some(cancelled) =
                        cancelled.params.request_id.as_ref().and_then(|id| self.requests.remove(id))
                {
                    self.finish(cancelled, None);
                }
                self.others.push_back(message);
            }
            Err(refusal) => self.finish(reply_to, refusal.as_deref()),
        }
    }

    /// Ends a request that rmcp will not answer.
    fn finish(&mut self, reply_to: ReplyTo, refusal: Option<&JsonRpcError>) {
        let reply = refusal.map(|refusal| message::serialize_refusal(refusal, self.revision.as_ref()));
        if let Some(line) = reply_to.finish(reply) {
            self.own_writes.push_back(Box::pin(self.writer.write(line)));
        }
    }
}

impl Transport<RoleServer> for Connection {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let reply_to = match &message {
            JsonRpcMessage::Response(JsonRpcResponse { id, result, .. }) => {
                if let ServerResult::InitializeResult(agreed) = result {
                    self.revision = Some(agreed.protocol_version.clone());
                }
                self.requests.remove(id)
            }
            JsonRpcMessage::Error(JsonRpcError { id, .. }) => id.as_ref().and_then(|id| self.requests.remove(id)),
            JsonRpcMessage::Request(_) => {
                self.has_asked = true;
                None
            }
            JsonRpcMessage::Notification(_) => None,
        };
        let line = verbatim::serialize(message).map(|reply| reply_to.unwrap_or_default().finish(Some(reply)));
        let write = line.map(|line| line.map(|line| self.writer.write(line)));
        async move {
            match write? {
                Some(write) => write.await,
                None => Ok(()),
            }
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.next_message().await.unwrap_or_else(|error| {
            tracing::warn!(%error, "the client has gone");
            self.hung_up.cancel();
            None
        })
    }

    async fn close(&mut self) -> io::Result<()> {
        while let Some((id, reply_to)) = self.requests.abandon_next() {
            let error = ErrorData::internal_error("the request was not run, because the server's input closed", None);
            self.finish(reply_to, Some(&JsonRpcError::new(Some(id), error)));
        }
        tokio::time::timeout(CLOSE_TIMEOUT, self.flush_own_writes()).await.unwrap_or(Ok(()))
    }
}
