//! Requests that a handler builds itself.

use matimo_spec::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::exchange::{Exchange, Outgoing};
use crate::error::{Error, Result};
use crate::render::http_method;
use crate::reply::Output;

/// The transport sets these, and a wrong one would let a request pose as another.
const FRAMING_HEADERS: [&str; 5] = ["connection", "content-length", "host", "transfer-encoding", "upgrade"];

/// An HTTP request for [`Context::send`](crate::Context::send).
#[derive(Clone)]
#[must_use]
pub struct Request {
    method: Method,
    url: String,
    headers: Vec<(String, String)>,
    body: Option<Vec<u8>>,
    trusted: bool,
    follows_redirects: bool,
    max_bytes: usize,
}

impl Request {
    /// A request with no headers and no body.
    pub fn new(method: Method, url: impl Into<String>) -> Self {
        let (url, headers) = (url.into(), Vec::new());
        Self { method, url, headers, body: None, trusted: false, follows_redirects: true, max_bytes: usize::MAX }
    }

    /// Adds a header.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = Some(body.into());
        self
    }

    /// Whether redirects are followed, as they are by default. If not, a redirect is the reply.
    pub fn follow_redirects(mut self, follow: bool) -> Self {
        self.follows_redirects = follow;
        self
    }

    /// Refuses a reply of more than this many bytes, which can only lower the client's limit.
    pub fn max_size(mut self, bytes: usize) -> Self {
        self.max_bytes = bytes;
        self
    }

    /// Says that the author or the operator chose the host, so that it may be a private one.
    pub fn trusted(mut self, trusted: bool) -> Self {
        self.trusted = trusted;
        self
    }

    #[cfg(feature = "handlers")]
    pub(crate) fn is_read(&self) -> bool {
        matches!(self.method, Method::Get | Method::Head)
    }

    pub(crate) async fn send(self, mut exchange: Exchange<'_>) -> Result<Output> {
        let mut headers = HeaderMap::new();
        for (name, value) in self.headers {
            let invalid = |problem| Error::invalid_parameter(&name, problem);
            let parsed = HeaderName::try_from(&name).map_err(|_| invalid("is not a valid header name"))?;
            if FRAMING_HEADERS.contains(&parsed.as_str()) {
                return Err(invalid("is a header that only the transport may set"));
            }
            let value = HeaderValue::from_bytes(value.as_bytes())
                .map_err(|_| invalid("can't hold a line break or control character"))?;
            headers.try_append(parsed, value).map_err(|_| invalid("is one header too many"))?;
        }
        let target = exchange.network.addressing.target(&self.url, !self.trusted)?;
        exchange.follows_redirects = self.follows_redirects;
        exchange.max_bytes = exchange.max_bytes.min(self.max_bytes);
        exchange.signer = exchange.signer.filter(|_| self.trusted);
        exchange
            .run(Outgoing { method: http_method(self.method), target, headers, body: self.body.map(Into::into) })
            .await
    }
}
