//! The process's connection pools, and one request on them.
//!
//! It is on hyper-util and not reqwest, whose layers for redirects and retries add much to a small
//! call even when they are off. We have our own rules for both.

#[cfg(test)]
mod tests;

use std::sync::{Arc, RwLock};

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{
    ACCEPT, ACCEPT_ENCODING, CONTENT_LENGTH, HeaderValue, PROXY_AUTHORIZATION, RANGE, TRANSFER_ENCODING, USER_AGENT,
};
use hyper::{HeaderMap, Request, Response, Uri};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::{self, Client};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use matimo_spec::Method;
use rustls::ClientConfig;
use tokio::runtime::{Handle, Id};
use url::{Position, Url};

use super::connect::{self, Outside, PRODUCT, Policy, Router};
use super::{Outgoing, failure, tls_config};
use crate::{Error, ErrorCode, Result, unpoisoned};

/// What a `Uri` can hold.
const MAX_URL_BYTES: usize = 65_534;
const MOST_RESENDS: usize = 2;

/// A connection works only while the runtime that opened it runs, so each runtime has its own
/// pool. Guarded requests have another, so that they never reuse an unchecked connection.
type PoolKey = (Id, bool);

static POOLS: RwLock<Vec<(PoolKey, Arc<Pool>)>> = RwLock::new(Vec::new());

/// Lives in a task that never ends, so it is dropped when its runtime is.
struct RemoveWithRuntime(PoolKey);

impl Drop for RemoveWithRuntime {
    fn drop(&mut self) {
        unpoisoned(POOLS.write()).retain(|(key, _)| *key != self.0);
    }
}

pub(super) struct Pool {
    client: Client<HttpsConnector<Router>, Full<Bytes>>,
    policy: Arc<Policy>,
}

impl Pool {
    pub fn current(guarded: bool) -> Result<Arc<Self>> {
        let runtime = Handle::current();
        let key = (runtime.id(), guarded);
        let find = |pools: &[(PoolKey, Arc<Self>)]| pools.iter().find(|pool| pool.0 == key).map(|pool| pool.1.clone());
        if let Some(pool) = find(&unpoisoned(POOLS.read())) {
            return Ok(pool);
        }
        let tls =
            tls_config().map_err(|error| Error::new(ErrorCode::UnknownError, format!("can't set up TLS: {error}")))?;
        let policy = if guarded { Policy::Guarded } else { Policy::Open(Matcher::from_system().into()) };
        let pool = Arc::new(Self::new(policy, tls));
        {
            let mut pools = unpoisoned(POOLS.write());
            if let Some(raced) = find(&pools) {
                return Ok(raced);
            }
            pools.push((key, pool.clone()));
        }
        let removal = RemoveWithRuntime(key);
        runtime.spawn(async move {
            let _removal = removal;
            std::future::pending::<()>().await;
        });
        Ok(pool)
    }

    pub fn new(policy: Policy, tls: ClientConfig) -> Self {
        let policy = Arc::new(policy);
        let mut builder = Client::builder(TokioExecutor::new());
        builder.timer(TokioTimer::new()).pool_timer(TokioTimer::new());
        Self { client: builder.build(connect::connector(policy.clone(), tls)), policy }
    }

    pub async fn send(&self, outgoing: &Outgoing) -> Result<Response<Incoming>> {
        tracing::debug!(method = outgoing.method.as_str(), "sending");
        let mut resends = 0..MOST_RESENDS;
        loop {
            match self.client.request(self.request(outgoing)?).await {
                Err(error) if was_not_read(&error) && resends.next().is_some() => {}
                outcome => return outcome.map_err(|error| failure::network(&error, &outgoing.target.url)),
            }
        }
    }

    /// Whether a redirect in this reply must be kept to public addresses. What goes on through the
    /// proxy is the proxy's to judge.
    pub fn guards_redirect(&self, reply: &Response<impl Sized>, to: &Url) -> bool {
        match reply.extensions().get() {
            Some(Outside::Public) => true,
            Some(Outside::ByProxy) => to.as_str().parse().ok().and_then(|uri| self.policy.proxy_for(&uri)).is_none(),
            None => false,
        }
    }

    fn request(&self, Outgoing { method, target, headers: given, body }: &Outgoing) -> Result<Request<Full<Bytes>>> {
        let url = &target.url[..Position::AfterQuery];
        let uri = Uri::try_from(url).map_err(|error| match url.len() {
            ..=MAX_URL_BYTES => failure::invalid_url(format!("is not valid: {error}")),
            _ => failure::invalid_url(format!("is too long: the limit is {MAX_URL_BYTES} bytes")),
        })?;
        // With room for ours and hyper's.
        let (mut headers, body) = (HeaderMap::with_capacity(given.len() + 6), body.clone().unwrap_or_default());
        // Any length but the body's own would cut it short, or let its end pose as another request.
        let given = given.iter().filter(|(name, _)| **name != CONTENT_LENGTH && **name != TRANSFER_ENCODING);
        headers.extend(given.map(|(name, value)| (name.clone(), value.clone())));
        headers.entry(USER_AGENT).or_insert(PRODUCT);
        headers.entry(ACCEPT).or_insert(const { HeaderValue::from_static("*/*") });
        // Whatever a definition lists, gzip is all that we read, and a range of it can't be read.
        if headers.contains_key(RANGE) || headers.get(ACCEPT_ENCODING).is_some_and(|coding| coding == "identity") {
            headers.insert(ACCEPT_ENCODING, const { HeaderValue::from_static("identity") });
        } else {
            headers.insert(ACCEPT_ENCODING, const { HeaderValue::from_static("gzip") });
        }
        // Some servers answer 411 to a write that doesn't state its length.
        if matches!(method, Method::Post | Method::Put | Method::Patch) && body.is_empty() {
            headers.insert(CONTENT_LENGTH, const { HeaderValue::from_static("0") });
        }
        // With TLS the proxy's password goes to the tunnel, and the origin must not get it.
        if target.url.scheme() == "http"
            && let Some(password) = self.policy.proxy_for(&uri).as_ref().and_then(|proxy| proxy.basic_auth())
        {
            headers.insert(PROXY_AUTHORIZATION, password.clone());
        }
        let mut request = Request::new(Full::new(body));
        *request.method_mut() = method.as_str().parse().map_err(Error::failed)?;
        (*request.uri_mut(), *request.headers_mut()) = (uri, headers);
        Ok(request)
    }
}

/// The two ways in which an HTTP/2 server promises that it has not processed a request, as when it
/// retires a connection (RFC 9113, 8.7).
fn was_not_read(error: &legacy::Error) -> bool {
    crate::error::causes(error).filter_map(|cause| cause.downcast_ref::<h2::Error>()).any(|error| {
        let promise = if error.is_go_away() { h2::Reason::NO_ERROR } else { h2::Reason::REFUSED_STREAM };
        error.is_remote() && error.reason() == Some(promise)
    })
}
