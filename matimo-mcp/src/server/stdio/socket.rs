//! Stdin and stdout when they are sockets, which is how Node starts a server.
//!
//! Tokio's own handles cross a thread for every message, which doubles the cost of a call. Here
//! each operation is non-blocking by itself, so the descriptors' flags stay as the parent set them.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileTypeExt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::net::{RecvFlags, SendFlags, recv, send};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};

pub struct Socket(AsyncFd<File>);

/// The input and the output, if both are sockets.
#[allow(deprecated, reason = "unsound only if the descriptor is closed or swapped, and nothing else reaches this one")]
pub fn stdio() -> Option<(Socket, Socket)> {
    let open = |descriptor: BorrowedFd<'_>, interest| {
        let file = File::from(descriptor.try_clone_to_owned().ok()?);
        file.metadata()
            .ok()?
            .file_type()
            .is_socket()
            .then(|| AsyncFd::with_interest(file, interest).ok().map(Socket))?
    };
    Some((open(io::stdin().as_fd(), Interest::READABLE)?, open(io::stdout().as_fd(), Interest::WRITABLE)?))
}

impl AsyncRead for Socket {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        loop {
            let mut ready = ready!(self.0.poll_read_ready(context))?;
            if let Ok(read) =
                ready.try_io(|socket| Ok(recv(socket, buffer.initialize_unfilled(), RecvFlags::DONTWAIT)?.0))
            {
                return Poll::Ready(read.map(|length| buffer.advance(length)));
            }
        }
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        loop {
            let mut ready = ready!(self.0.poll_write_ready(context))?;
            if let Ok(written) = ready.try_io(|socket| Ok(send(socket, bytes, SendFlags::DONTWAIT)?)) {
                return Poll::Ready(written);
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
