//! Accepting connections, within the process's limit on open files.
//!
//! Past the limit, clients wait in the kernel's backlog. While any waits, connections that are held
//! up by their own clients are closed to make room, so silent ones can't lock others out.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use axum::Router;
use axum::http::header::CONNECTION;
use axum::http::{HeaderValue, Request, StatusCode};
use axum::routing::get;
use futures_util::TryFutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use matimo_runtime::{BoxFuture, Error, Result};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{Interval, MissedTickBehavior, sleep};

use super::activity::{Activity, Monitored};

const MAX_CONNECTIONS: usize = 16_384;
const BACKLOG: u32 = 4096;
/// The idle timeout while other clients wait for room.
const CROWDED_IDLE_TIMEOUT: Duration = Duration::from_millis(500);
/// How often to look for room, and to try again after `accept` has failed.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub struct ConnectionLimits {
    pub max_connections: usize,
    pub idle_timeout: Duration,
}

impl Default for ConnectionLimits {
    fn default() -> Self {
        #[cfg(unix)]
        let open_files = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        #[cfg(not(unix))]
        let open_files = None::<u64>;
        // Each connection's call may open one of its own, and the program needs some too.
        let share = open_files.and_then(|files| usize::try_from(files / 8 * 3).ok()).unwrap_or(usize::MAX);
        Self { max_connections: share.clamp(1, MAX_CONNECTIONS), idle_timeout: Duration::from_secs(15) }
    }
}

/// An HTTP server that has its address, and does not answer yet.
#[must_use = "nothing is answered until `serve` is awaited"]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    connections: Arc<Connections>,
}

struct Connections {
    routes: TowerToHyperService<Router>,
    room: Arc<Semaphore>,
    crowded: Notify,
    idle_timeout: Duration,
}

impl Listener {
    pub(in crate::server) fn new(socket: TcpListener, routes: Router, limits: ConnectionLimits) -> Result<Self> {
        let connections = Connections {
            routes: TowerToHyperService::new(routes.route("/health", get(StatusCode::OK)).with_state(())),
            room: Arc::new(Semaphore::new(limits.max_connections.clamp(1, Semaphore::MAX_PERMITS))),
            crowded: Notify::new(),
            idle_timeout: limits.idle_timeout,
        };
        Ok(Self { address: socket.local_addr()?, socket, connections: Arc::new(connections) })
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
        Box::pin(self.accept_connections())
    }

    async fn accept_connections(self) -> Result<()> {
        let mut tasks = JoinSet::new();
        let mut retry = tokio::time::interval(RETRY_INTERVAL);
        retry.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let accepted = tokio::select! {
                biased;
                // A task keeps its memory until it is joined.
                Some(_) = tasks.join_next() => continue,
                accepted = self.socket.accept() => accepted,
            };
            match accepted {
                Ok((stream, _)) => {
                    let permit = self.connections.make_room(&mut retry).await?;
                    tasks.spawn(self.connections.clone().serve(stream, permit));
                }
                Err(error) => {
                    tracing::warn!(%error, "can't accept a connection");
                    self.connections.crowded.notify_waiters();
                    retry.tick().await;
                }
            }
        }
    }
}

impl Connections {
    async fn make_room(&self, retry: &mut Interval) -> Result<OwnedSemaphorePermit> {
        loop {
            tokio::select! {
                biased;
                permit = self.room.clone().acquire_owned() => return permit.map_err(Error::failed),
                _ = retry.tick() => self.crowded.notify_waiters(),
            }
        }
    }

    async fn serve(self: Arc<Self>, stream: TcpStream, _permit: OwnedSemaphorePermit) {
        // It fails only on a connection that has already gone.
        let _ = stream.set_nodelay(true);
        let activity = Activity::new();
        let service = service_fn(|mut request: Request<Incoming>| {
            request.extensions_mut().insert(activity.clone());
            self.routes.call(request).map_ok(|mut response| {
                // A client that is told to reconnect can't race with the closing of an idle connection.
                if self.room.available_permits() == 0 {
                    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        });
        let io = TokioIo::new(Monitored(stream, activity.clone()));
        tokio::select! {
            biased;
            _ = http1::Builder::new().header_read_timeout(None).serve_connection(io, service) => {}
            () = self.timed_out(&activity) => tracing::debug!("closed an idle connection"),
        }
    }

    async fn timed_out(&self, activity: &Activity) {
        while let Some(left) = self.idle_timeout.checked_sub(activity.idle_time(false)) {
            tokio::select! {
                () = sleep(left) => {}
                () = self.crowded.notified() => {
                    if activity.idle_time(true) >= CROWDED_IDLE_TIMEOUT {
                        return;
                    }
                }
            }
        }
    }
}

pub fn listen(address: SocketAddr) -> Result<TcpListener> {
    let listen = || -> io::Result<_> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        // On Windows this option would let another program take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|error| Error::failed(format!("can't listen on {address}: {error}")))
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener").field("address", &self.address).finish_non_exhaustive()
    }
}
