//! Opening a connection: directly or through the system's proxy, with TLS on top of either.

use std::error::Error as StdError;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{fmt, io};

use hyper::header::{HeaderValue, PROXY_AUTHORIZATION, USER_AGENT};
use hyper::http::uri::Scheme;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper::{HeaderMap, Uri};
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tower_service::Service;

use super::public_address;
use crate::BoxFuture;

type BoxError = Box<dyn StdError + Send + Sync>;
type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;

pub(super) const PRODUCT: HeaderValue = HeaderValue::from_static(concat!("matimo/", env!("CARGO_PKG_VERSION")));

/// Probes keep a quiet connection alive through NATs, and find one that has died.
const KEEPALIVE: Duration = Duration::from_secs(15);

/// Where a pool's connections may lead.
pub(super) enum Policy {
    /// Anywhere, and through these proxies.
    Open(Box<Matcher>),
    /// To public addresses only. A proxy would resolve the name itself, past our check.
    Guarded,
}

impl Policy {
    /// A proxy's loopback is not ours, and it has no business seeing the tokens of local services.
    pub fn proxy_for(&self, uri: &Uri) -> Option<Intercept> {
        let Self::Open(proxies) = self else { return None };
        let is_loopback = |host: &str| {
            let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
            host == "localhost" || address.is_ok_and(|address| address.is_loopback())
        };
        proxies.intercept(uri).filter(|_| !uri.host().is_some_and(is_loopback))
    }
}

pub(super) fn connector(policy: Arc<Policy>, mut tls: ClientConfig) -> HttpsConnector<Router> {
    let mut tcp = HttpConnector::new_with_resolver(Resolver { guarded: matches!(*policy, Policy::Guarded) });
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(KEEPALIVE));
    tcp.set_keepalive_interval(Some(KEEPALIVE));
    tcp.set_keepalive_retries(Some(3));
    // Or else all calls would queue for a quarter of an hour on a dead HTTP/2 connection.
    #[cfg(target_os = "linux")]
    tcp.set_tcp_user_timeout(Some(KEEPALIVE * 4));
    let to_proxy = HttpsConnector::from((tcp.clone(), tls.clone()));
    tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    HttpsConnector::from((Router(Arc::new(Routes { policy, tcp, to_proxy })), tls))
}

#[derive(Clone)]
pub(super) struct Router(Arc<Routes>);

struct Routes {
    policy: Arc<Policy>,
    tcp: HttpConnector<Resolver>,
    to_proxy: HttpsConnector<HttpConnector<Resolver>>,
}

impl Routes {
    async fn open(&self, origin: Uri) -> Result<Link, BoxError> {
        let Some(proxy) = self.policy.proxy_for(&origin) else {
            let stream = self.tcp.clone().call(origin).await?;
            let is_public = public_address::is_public(stream.inner().peer_addr()?.ip());
            return Ok(Link { stream: stream.into(), outside: is_public.then_some(Outside::Public), forwards: false });
        };
        if origin.scheme() == Some(&Scheme::HTTP) {
            let stream = self.to_proxy.clone().call(proxy.uri().clone()).await.map_err(ProxyFailure)?;
            return Ok(Link { stream, outside: Some(Outside::ByProxy), forwards: true });
        }
        let mut headers = HeaderMap::from_iter([(USER_AGENT, PRODUCT)]);
        headers.extend(proxy.basic_auth().map(|password| (PROXY_AUTHORIZATION, password.clone())));
        let mut tunnel = Tunnel::new(proxy.uri().clone(), self.to_proxy.clone()).with_headers(headers);
        let stream = tunnel.call(origin).await.map_err(|error| ProxyFailure(error.into()))?;
        Ok(Link { stream, outside: Some(Outside::ByProxy), forwards: false })
    }
}

impl Service<Uri> for Router {
    type Response = Link;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Link, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, origin: Uri) -> Self::Future {
        let routes = self.0.clone();
        Box::pin(async move { routes.open(origin).await })
    }
}

/// A connection uses the very addresses that were checked, so a name can't change in between.
#[derive(Clone)]
struct Resolver {
    guarded: bool,
}

impl Service<Name> for Resolver {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Self::Response, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let guarded = self.guarded;
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if guarded {
                public_address::check_resolved(name.as_str(), &addresses)?;
            }
            Ok(addresses.into_iter())
        })
    }
}

#[derive(Debug)]
pub(super) struct ProxyFailure(BoxError);

impl fmt::Display for ProxyFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the proxy failed")
    }
}

impl StdError for ProxyFailure {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.0)
    }
}

pub(super) struct Link {
    stream: Stream,
    outside: Option<Outside>,
    /// The other end is a proxy that needs the whole URL in each request.
    forwards: bool,
}

/// Marks a reply that may have come from outside the operator's network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outside {
    Public,
    ByProxy,
}

impl Connection for Link {
    fn connected(&self) -> Connected {
        self.outside.into_iter().fold(Connected::new().proxy(self.forwards), Connected::extra)
    }
}

impl Read for Link {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl Write for Link {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
