//! Whether a connection is waiting for the server or for its client.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::Instant;

use crate::server::lock;

/// A client that trickles less than this at a time counts as silent.
const MIN_PROGRESS_BYTES: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The client has not sent a whole request with valid credentials.
    Receiving,
    Answering,
    /// The client holds a stream open for notifications, and can open it again if it is closed.
    Notifying,
}

#[derive(Clone)]
pub struct Activity(Arc<Mutex<State>>);

struct State {
    phase: Phase,
    is_write_blocked: bool,
    progressed_at: Instant,
}

/// Returns the connection to [`Phase::Receiving`] when it is dropped.
pub struct PhaseGuard(Activity);

impl Drop for PhaseGuard {
    fn drop(&mut self) {
        self.0.set_phase(Phase::Receiving);
    }
}

impl Activity {
    pub fn new() -> Self {
        let state = State { phase: Phase::Receiving, is_write_blocked: false, progressed_at: Instant::now() };
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn enter(self, phase: Phase) -> PhaseGuard {
        self.set_phase(phase);
        PhaseGuard(self)
    }

    fn set_phase(&self, phase: Phase) {
        let mut state = lock(&self.0);
        (state.phase, state.progressed_at) = (phase, Instant::now());
    }

    /// How long the connection has been held up by its client.
    pub fn idle_time(&self, including_listeners: bool) -> Duration {
        let state = lock(&self.0);
        let is_idle = match state.phase {
            Phase::Receiving => true,
            Phase::Answering => false,
            Phase::Notifying => including_listeners,
        };
        if is_idle || state.is_write_blocked { state.progressed_at.elapsed() } else { Duration::ZERO }
    }

    fn record_read(&self, bytes: usize) {
        if bytes >= MIN_PROGRESS_BYTES {
            lock(&self.0).progressed_at = Instant::now();
        }
    }

    fn record_write(&self, written: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        let mut state = lock(&self.0);
        let was_blocked = std::mem::replace(&mut state.is_write_blocked, written.is_pending());
        let has_progressed = matches!(written, Poll::Ready(Ok(MIN_PROGRESS_BYTES..)));
        if has_progressed || (state.is_write_blocked && !was_blocked) {
            state.progressed_at = Instant::now();
        }
        written
    }
}

/// A socket that reports its progress.
pub struct Monitored(pub TcpStream, pub Activity);

impl AsyncRead for Monitored {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let read = Pin::new(&mut self.0).poll_read(context, buffer);
        self.1.record_read(buffer.filled().len() - before);
        read
    }
}

impl AsyncWrite for Monitored {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.0).poll_write_vectored(context, slices);
        self.1.record_write(written)
    }

    fn is_write_vectored(&self) -> bool {
        self.0.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
