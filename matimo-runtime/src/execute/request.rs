//! Requests that a handler builds itself.

use hyper::header::{HeaderMap, HeaderName, HeaderValue};
use matimo_spec::Method;

use super::{MAX_OUTPUT_BYTES, Outgoing, Output, Target, http};
use crate::credentials::Credentials;
use crate::{Client, Error, Result};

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
    reach: http::Reach,
}

impl Request {
    /// A request with no headers and no body.
    pub fn new(method: Method, url: impl Into<String>) -> Self {
        Self { method, url: url.into(), headers: Vec::new(), body: None, trusted: false, reach: http::Reach::default() }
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
        self.reach.follows_redirects = follow;
        self
    }

    /// Refuses a reply of more than this many bytes, which can only lower the usual 50 MiB.
    pub fn max_size(mut self, bytes: usize) -> Self {
        self.reach.max_bytes = bytes.min(MAX_OUTPUT_BYTES);
        self
    }

    /// Says that the author or the operator chose the host, so that it may be a private one.
    pub fn trusted(mut self, trusted: bool) -> Self {
        self.trusted = trusted;
        self
    }
}

pub(crate) async fn send_undeclared(client: &Client, request: Request, credentials: &Credentials) -> Result<Output> {
    let mut headers = HeaderMap::new();
    for (name, value) in request.headers {
        let invalid = |problem| Error::invalid_parameter(&name, problem);
        let parsed = HeaderName::try_from(&name).map_err(|_| invalid("is not a valid header name"))?;
        if FRAMING_HEADERS.contains(&parsed.as_str()) {
            return Err(invalid("is a header that only the transport may set"));
        }
        let value = HeaderValue::from_bytes(value.as_bytes())
            .map_err(|_| invalid("can't hold a line break or control character"))?;
        headers.try_append(parsed, value).map_err(|_| invalid("is one header too many"))?;
    }
    let target = Target::new(&request.url, !request.trusted, client)?;
    let outgoing = Outgoing { method: request.method, target, headers, body: request.body.map(Into::into) };
    http::exchange(outgoing, client, credentials, None, request.reach).await
}
