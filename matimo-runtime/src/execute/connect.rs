//! Our part in reqwest's connecting: a deadline, and the rule against private addresses.

use std::cell::Cell;
use std::io;
use std::task::{Context, Poll};

use hyper_util::client::legacy::connect::{Connection, HttpInfo};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::time::{Instant, timeout_at};
use tower_layer::Layer;
use tower_service::Service;

use super::public_address::{self, NotPublic};
use crate::util::BoxFuture;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

tokio::task_local! {
    /// The request that is being sent. reqwest connects from within that request's future.
    pub(super) static SENDING: Sending;
}

pub(super) struct Sending {
    /// A connect that gives up by itself proves that nothing was sent. A request that is dropped
    /// at its timeout proves nothing, so this comes just before that.
    pub connect_deadline: Instant,
    /// A connection was opened for this request, so it did not get one from the pool.
    pub connected: Cell<bool>,
}

#[derive(Clone)]
pub(super) struct WatchConnects {
    pub public_only: bool,
}

#[derive(Clone)]
pub(super) struct Watched<S> {
    connector: S,
    public_only: bool,
}

impl<S> Layer<S> for WatchConnects {
    type Service = Watched<S>;

    fn layer(&self, connector: S) -> Watched<S> {
        Watched { connector, public_only: self.public_only }
    }
}

impl<S, Destination> Service<Destination> for Watched<S>
where
    S: Service<Destination, Error = BoxError, Response: Connection, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<S::Response, BoxError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.connector.poll_ready(context)
    }

    fn call(&mut self, destination: Destination) -> Self::Future {
        let (connecting, public_only) = (self.connector.call(destination), self.public_only);
        let deadline = SENDING.try_with(|sending| sending.connect_deadline);
        Box::pin(async move {
            let connection = match deadline {
                Ok(deadline) => timeout_at(deadline, connecting).await.map_err(io::Error::from)??,
                Err(_) => connecting.await?,
            };
            // The user's own `resolve` and `unix_socket` go past the resolver.
            if public_only {
                check_peer(&connection)?;
            }
            let _finished_in_the_background = SENDING.try_with(|sending| sending.connected.set(true));
            Ok(connection)
        })
    }
}

fn check_peer(connection: &impl Connection) -> Result<(), NotPublic> {
    let mut facts = http::Extensions::new();
    connection.connected().get_extras(&mut facts);
    let peer = facts.get::<HttpInfo>().ok_or_else(|| NotPublic("a local socket".to_owned()))?.remote_addr();
    public_address::check_resolved(&peer.ip().to_string(), &[peer])
}

/// A connection uses the very addresses that were checked, so a name can't change in between.
pub(super) struct PublicResolver;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            public_address::check_resolved(name.as_str(), &addresses)?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
