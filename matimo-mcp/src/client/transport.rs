//! Watching and limiting what a server sends.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::task::{Context, Poll, ready};

use futures_util::FutureExt;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, JsonRpcMessage, ProgressNotificationParam, ServerJsonRpcMessage, ServerNotification,
};
use rmcp::transport::Transport;
use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::{Semaphore, broadcast};

/// A caller that falls further behind than this misses the oldest reports.
const MAX_WAITING_REPORTS: usize = 256;
/// A server that sends requests and leaves this many answers unread is not read from until it reads them.
const MAX_UNREAD_ANSWERS: usize = 16;

/// What a server has sent besides its answers.
pub struct Events {
    /// How many times it has said that its tools changed.
    pub changes: AtomicU64,
    pub progress: broadcast::Sender<ProgressNotificationParam>,
    /// It wrote more than the limit without finishing a message.
    pub has_flooded: AtomicBool,
    bytes_since_message: AtomicUsize,
}

impl Events {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            changes: AtomicU64::new(0),
            progress: broadcast::channel(MAX_WAITING_REPORTS).0,
            has_flooded: AtomicBool::new(false),
            bytes_since_message: AtomicUsize::new(0),
        })
    }
}

/// Takes notifications in the order in which they arrive. rmcp handles each in a task of its own,
/// so a change could be noticed only after the answer that followed it, and after the next call.
pub struct Watched<T> {
    transport: T,
    events: Arc<Events>,
    room_for_answers: Arc<Semaphore>,
}

impl<T> Watched<T> {
    pub fn new(transport: T, events: Arc<Events>) -> Self {
        Self { transport, events, room_for_answers: Arc::new(Semaphore::new(MAX_UNREAD_ANSWERS)) }
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Watched<T> {
    type Error = T::Error;

    fn send(&mut self, item: ClientJsonRpcMessage) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let is_answer = matches!(item, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_));
        let unread = is_answer.then(|| self.room_for_answers.clone().try_acquire_owned());
        self.transport.send(item).inspect(move |_| drop(unread))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        drop(self.room_for_answers.acquire().await);
        loop {
            let message = self.transport.receive().await?;
            self.events.bytes_since_message.store(0, Ordering::Relaxed);
            let JsonRpcMessage::Notification(sent) = &message else { return Some(message) };
            match &sent.notification {
                ServerNotification::ToolListChangedNotification(_) => {
                    self.events.changes.fetch_add(1, Ordering::SeqCst);
                }
                ServerNotification::ProgressNotification(report) => {
                    // It fails when no call is in flight.
                    let _ = self.events.progress.send(report.params.clone());
                }
                ServerNotification::CancelledNotification(_) => return Some(message),
                _ => {}
            }
        }
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.transport.close().await
    }
}

/// A program's output, which ends once too much of it has held no message. rmcp would skip an
/// endless line, or endless lines that are not JSON, for ever.
pub struct Limited<R> {
    pub output: R,
    pub max_bytes: usize,
    pub events: Arc<Events>,
}

impl<R: AsyncRead + Unpin> AsyncRead for Limited<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.events.bytes_since_message.load(Ordering::Relaxed) > self.max_bytes {
            self.events.has_flooded.store(true, Ordering::SeqCst);
            return Poll::Ready(Err(io::Error::other("the MCP server's message is over the size limit")));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.output).poll_read(context, buffer))?;
        self.events.bytes_since_message.fetch_add(buffer.filled().len() - before, Ordering::Relaxed);
        Poll::Ready(Ok(()))
    }
}
