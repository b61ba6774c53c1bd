//! One client over a pair of streams, a message to a line.

mod lines;
mod message;
#[cfg(target_os = "linux")]
pub mod socket;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use matimo_runtime::{BoxFuture, Error, Result};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{Mutex, Notify};
use tokio_util::sync::CancellationToken;

use self::lines::Lines;
use super::handler::Handler;
use super::verbatim;

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// How long calls may go on once input has ended. Clients kill a server that lingers for two
/// seconds, which would orphan its commands.
const GRACE: Duration = Duration::from_secs(1);

pub async fn serve(handler: Arc<Handler>, input: Input, output: Output, max_message_bytes: usize) -> Result<()> {
    let (hung_up, stop) = (Arc::new(Notify::new()), CancellationToken::new());
    let connection = Connection {
        lines: Lines::new(input, max_message_bytes),
        output: Arc::new(Mutex::new(output)),
        refusal: None,
        has_asked: false,
        hung_up: hung_up.clone(),
    };
    let running = match handler.serve_with_ct(connection, stop.clone()).await {
        Ok(running) => running,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => return Err(Error::failed(error)),
    };
    let stop_after_grace = async {
        hung_up.notified().await;
        tokio::time::sleep(GRACE).await;
        stop.cancel();
        std::future::pending().await
    };
    tokio::select! {
        ended = running.waiting() => ended.map(drop).map_err(Error::failed),
        never = stop_after_grace => never,
    }
}

/// rmcp's own transport leaves a request that it can't read unanswered, so that the client waits
/// for ever, and keeps the text of none.
struct Connection {
    lines: Lines,
    output: Arc<Mutex<Output>>,
    /// The answer to an unreadable message, kept here since `receive` may be dropped at any await.
    refusal: Option<BoxFuture<'static, io::Result<()>>>,
    has_asked: bool,
    hung_up: Arc<Notify>,
}

impl Connection {
    fn write(&self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + use<> {
        let (line, output) = (verbatim::serialize(message), self.output.clone());
        async move {
            let (mut line, mut output) = (line?, output.lock().await);
            line.push(b'\n');
            output.write_all(&line).await?;
            output.flush().await
        }
    }

    async fn next_message(&mut self) -> io::Result<Option<ClientJsonRpcMessage>> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                let written = refusal.await;
                self.refusal = None;
                written?;
            }
            let Some(line) = self.lines.next().await? else { return Ok(None) };
            match message::read(line) {
                // rmcp stops serving if a stray answer comes before the first request.
                Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) if !self.has_asked => {}
                Ok(message) => return Ok(Some(message)),
                Err(None) => {}
                Err(Some(refusal)) => self.refusal = Some(Box::pin(self.write(*refusal))),
            }
        }
    }
}

impl Transport<RoleServer> for Connection {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, JsonRpcMessage::Request(_));
        self.write(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.next_message().await.inspect_err(|error| tracing::warn!(%error, "the client has gone"));
        message.ok().flatten().or_else(|| {
            self.hung_up.notify_one();
            None
        })
    }

    async fn close(&mut self) -> io::Result<()> {
        // Every message has been flushed.
        Ok(())
    }
}
