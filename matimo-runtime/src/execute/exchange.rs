//! One exchange: a request, its redirects and the verdict on its reply.

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use hyper_util::client::proxy::matcher::Matcher;
use matimo_spec::Definition;
use matimo_types::Decoder;
use reqwest::header::{
    ACCEPT_ENCODING, AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION, RANGE,
    TRANSFER_ENCODING,
};
use reqwest::{Method, Response};
use tokio::time::Instant;
use tracing::Instrument;
use url::Url;

use super::address::{Route, Target};
use super::network::Network;
use super::receive::{BodyReader, CODINGS};
use super::{failure, public_address, send};
use crate::error::{Effect, Error, Repeat, Result};
use crate::render::{basic_header, basic_token};
use crate::reply::Output;
use crate::secret::{Redactor, Secret};
use crate::telemetry;
use crate::util::BoxFuture;

const MAX_REDIRECTS: usize = 5;

/// Changes a request just before it is sent.
pub(crate) type Signer<'a> = dyn Fn(reqwest::Request) -> BoxFuture<'a, Result<reqwest::Request>> + Sync + 'a;

/// Whether the body of a successful reply is left for the caller to read as it arrives.
pub(crate) type KeepsOpen = fn(&HeaderMap, &Definition) -> bool;

/// A request that is ready to sign and send.
pub(crate) struct Outgoing {
    pub method: Method,
    pub target: Target,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

/// The rules for one exchange.
pub(crate) struct Exchange<'a> {
    pub network: &'a Network,
    /// The tool whose rules judge the reply, unless a handler built the request.
    pub definition: Option<&'a Definition>,
    pub signer: Option<&'a Signer<'a>>,
    pub redactor: Redactor<'a>,
    /// The caller ends the exchange then.
    pub deadline: Instant,
    pub follows_redirects: bool,
    pub max_bytes: usize,
    /// Sending the request twice does no more than sending it once.
    pub is_repeatable: bool,
    /// How many attempts came before this one.
    pub retries: u32,
    pub keeps_open: Option<KeepsOpen>,
    /// Reads the body as a typed call's output.
    pub decoder: Option<Decoder>,
}

impl<'a> Exchange<'a> {
    pub fn new(network: &'a Network, redactor: Redactor<'a>, timeout: Duration) -> Self {
        Self {
            network,
            definition: None,
            signer: None,
            redactor,
            // A longer one would overflow the clock.
            deadline: Instant::now() + timeout.min(Duration::from_secs(1 << 30)),
            follows_redirects: true,
            max_bytes: network.max_reply_bytes,
            is_repeatable: false,
            retries: 0,
            keeps_open: None,
            decoder: None,
        }
    }

    /// Sends the request and reads a reply that succeeded.
    pub async fn run(&self, request: Outgoing) -> Result<Output> {
        let (response, redirected) = self.open(request).await?;
        let output = self.receive(response).await;
        output.map_err(|error| if redirected { after_redirect(error) } else { error })
    }

    async fn receive(&self, response: Response) -> Result<Output> {
        let reader = BodyReader::new(response).await?;
        if let Some((keeps_open, definition)) = self.keeps_open.zip(self.definition)
            && reader.status.is_success()
            && keeps_open(&reader.headers, definition)
        {
            return Ok(reader.leave_unread());
        }
        self.judge(reader.read_to_end(self.max_bytes, self.decoder).await?)
    }

    fn judge(&self, mut output: Output) -> Result<Output> {
        if !self.follows_redirects && (300..400).contains(&output.status) {
            return Ok(output);
        }
        if output.status >= 400
            && let Some(token) = output.url.as_ref().and_then(proxy_token)
        {
            output.body.redact(&Redactor::for_errors(&[token]));
        }
        failure::judge(output, self.definition, self.redactor)
    }

    /// The head of the last reply, and whether a redirect changed the method or the origin.
    async fn open(&self, mut request: Outgoing) -> Result<(Response, bool)> {
        let (mut redirected, mut is_trusted) = (false, request.target.route() != Route::Guarded);
        let mut resends = self.retries;
        for _ in 0..=MAX_REDIRECTS {
            let hop = async {
                let response = self.send(&mut request, is_trusted, &mut resends).await?;
                let is_redirect = response.status().is_redirection();
                Ok((if is_redirect { Box::pin(self.redirect(&request, &response)).await? } else { None }, response))
            };
            let (target, response) = match hop.await {
                Ok((Some(target), response)) => (target, response),
                Ok((None, response)) => return Ok((response, redirected)),
                Err(error) => return Err(if redirected { after_redirect(error) } else { error }),
            };
            let leaves_origin = target.url.origin() != request.target.url.origin();
            let becomes_get = !request.is_read() && response.status() == 303;
            if becomes_get || leaves_origin {
                (request.body, redirected) = (None, true);
                request.headers.remove(CONTENT_TYPE);
            }
            if becomes_get {
                request.method = Method::GET;
            }
            if leaves_origin {
                (request.headers, is_trusted) = (HeaderMap::new(), false);
            }
            request.target = target;
        }
        let failure = Error::failed(format!("the service redirected more than {MAX_REDIRECTS} times"));
        Err(if redirected { after_redirect(failure) } else { failure })
    }

    /// A server may close an idle connection just as we use it. What is safe to repeat then goes
    /// once more, on a new connection, since the other idle ones are as old.
    async fn send(&self, request: &mut Outgoing, is_trusted: bool, resends: &mut u32) -> Result<Response> {
        request.settle_headers();
        let mut reuses_connections = true;
        loop {
            let span = telemetry::http_span(&request.method, &request.target.url, *resends, self.redactor);
            let (route, mut ready) = (request.target.route(), request.to_reqwest());
            #[cfg(feature = "opentelemetry")]
            if is_trusted {
                telemetry::propagate(&span, ready.headers_mut());
            }
            if let Some(sign) = self.signer.filter(|_| is_trusted) {
                ready = sign(ready).await?;
            }
            *resends += 1;
            let sent = send::send(&self.network.pools, ready, route, reuses_connections, self.deadline);
            let outcome = sent.instrument(span.clone()).await;
            telemetry::end_http_span(&span, outcome.as_ref().map(Response::status).map_err(|failure| &failure.error));
            let is_repeatable = self.is_repeatable || (self.definition.is_none() && request.is_read());
            match outcome {
                Err(failure) if failure.on_stale_connection && is_repeatable && reuses_connections => {
                    reuses_connections = false;
                }
                outcome => return outcome.map_err(|failure| failure.error),
            }
        }
    }

    /// Where the reply redirects to, if it is a redirect that may be followed.
    async fn redirect(&self, request: &Outgoing, response: &Response) -> Result<Option<Target>> {
        let status = response.status().as_u16();
        let (301..=303 | 307 | 308, Some(location)) = (status, response.headers().get(LOCATION)) else {
            return Ok(None);
        };
        let repeats_write = !request.is_read() && status != 303;
        if !self.follows_redirects || (repeats_write && matches!(status, 301 | 302)) {
            return Ok(None);
        }
        let from = &request.target;
        let effect = if status == 303 { Effect::Applied } else { Effect::None };
        let url = from.url.join(&String::from_utf8_lossy(location.as_bytes()));
        let url =
            url.map_err(|error| Error::failed(format!("a redirect's URL is not valid: {error}")).with_effect(effect))?;
        if url.origin() == from.url.origin() {
            return Ok(Some(Target { url, ..*from }));
        }
        let untrusted = from.untrusted || must_stay_public(from, response.remote_addr(), &url).await;
        let target =
            self.network.addressing.target(url.as_str(), untrusted).map_err(|error| error.with_effect(effect))?;
        Ok((!repeats_write || target.url.origin() == from.url.origin()).then_some(target))
    }
}

/// The credentials that the system's proxy gets with a plain HTTP request. Its error page may quote them.
fn proxy_token(url: &Url) -> Option<Secret> {
    let uri = url.as_str().parse().ok().filter(|_| url.scheme() == "http")?;
    Some(Matcher::from_system().intercept(&uri)?.basic_auth()?.to_str().ok()?.strip_prefix("Basic ")?.into())
}

/// After a 303 the write has happened, and another origin's answer says nothing of the tool's
/// credentials: in both cases a failure no longer means that the request did not run.
fn after_redirect(mut error: Error) -> Error {
    error.0.redirected = true;
    let error = if error.0.repeat == Repeat::Safely { error.retryable() } else { error };
    error.with_effect(Effect::Unknown).with_detail("redirected", true)
}

/// Whether a redirect may have come from outside the operator's network, and so must not lead into it.
async fn must_stay_public(from: &Target, peer: Option<SocketAddr>, to: &Url) -> bool {
    let Some(peer) = peer.filter(|_| from.route() != Route::Loopback) else { return false };
    if resolve(&from.url).await.contains(&peer) {
        return public_address::is_public(peer.ip());
    }
    // The peer was a proxy, or the name has moved. What the proxy carries on is the proxy's to judge.
    let is_proxied = || to.as_str().parse().is_ok_and(|uri| Matcher::from_system().intercept(&uri).is_some());
    let next = Target { url: to.clone(), untrusted: false, rebased: false };
    if next.route() == Route::Open && is_proxied() {
        return false;
    }
    public_address::is_public(peer.ip())
        || resolve(to).await.iter().any(|address| !public_address::is_public(address.ip()))
}

async fn resolve(url: &Url) -> Vec<SocketAddr> {
    let url = url.clone();
    let addresses = tokio::task::spawn_blocking(move || url.socket_addrs(|| None)).await;
    addresses.ok().and_then(Result::ok).unwrap_or_default()
}

impl Outgoing {
    fn is_read(&self) -> bool {
        matches!(self.method, Method::GET | Method::HEAD)
    }

    fn settle_headers(&mut self) {
        let Self { method, target: Target { url, .. }, headers, body } = self;
        if !url.username().is_empty() || url.password().is_some() {
            let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
            let token = basic_token(&decoded(url.username()), &decoded(url.password().unwrap_or_default()));
            if let Some(value) = basic_header(&token) {
                headers.entry(AUTHORIZATION).or_insert(value);
            }
            // Both fail only for a URL without a host.
            let _ = (url.set_username(""), url.set_password(None));
        }
        // Any length but the body's own would cut it short, or let its end pose as another request.
        headers.remove(CONTENT_LENGTH);
        headers.remove(TRANSFER_ENCODING);
        // Some servers answer 411 to a write that doesn't state its length.
        if matches!(*method, Method::POST | Method::PUT | Method::PATCH) && body.as_ref().is_none_or(Bytes::is_empty) {
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        // Whatever a definition lists, these are all that we read, and a range of one can't be read.
        let is_plain =
            headers.get(ACCEPT_ENCODING).is_some_and(|coding| coding == "identity") || headers.contains_key(RANGE);
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static(if is_plain { "identity" } else { CODINGS }));
    }

    fn to_reqwest(&self) -> reqwest::Request {
        let mut request = reqwest::Request::new(self.method.clone(), self.target.url.clone());
        *request.headers_mut() = self.headers.clone();
        *request.body_mut() = self.body.clone().map(Into::into);
        request
    }
}
