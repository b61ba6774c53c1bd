//! One exchange: a request, its redirects and the verdict on its reply.

use bytes::Bytes;
use hyper::Response;

use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use matimo_spec::{Definition, Execution, Method};
use url::Url;

use super::failure::invalid_url;
use super::parse_url::parse_url;
use super::receive::read;
use super::transport::Pool;
use super::{MAX_OUTPUT_BYTES, Output, failure, public_address};
use crate::credentials::{Credentials, basic_token};
use crate::error::Repeat;

use crate::{Client, Error, Result};

const MOST_REDIRECTS: usize = 5;

/// A request that is ready to send.
pub(crate) struct Outgoing {
    pub method: Method,
    pub target: Target,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

/// How far an exchange goes.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub follows_redirects: bool,
    pub max_bytes: usize,
}

impl Default for Reach {
    fn default() -> Self {
        Self { follows_redirects: true, max_bytes: MAX_OUTPUT_BYTES }
    }
}

/// A URL that may be requested.
pub(crate) struct Target {
    pub url: Url,
    /// A caller or a public service picked the host, so this and every redirect must be public.
    untrusted: bool,
    /// The operator's base URL sent it here, which vouches for this one origin.
    rebased: bool,
}

impl Target {
    pub fn new(url: &str, untrusted: bool, client: &Client) -> Result<Self> {
        let rebased = client.rebase(url);
        let url = parse_url(rebased.as_deref().unwrap_or(url))
            .map_err(|error| invalid_url(format!("is not valid: {error}")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(invalid_url("must start with https:// or http://"));
        }
        let target =
            Self { url, untrusted: untrusted && !client.allows_private_addresses(), rebased: rebased.is_some() };
        if target.is_guarded() {
            public_address::check_literal(&target.url)?;
        }
        Ok(target)
    }

    fn is_guarded(&self) -> bool {
        self.untrusted && !self.rebased
    }

    fn redirected(&self, url: Url, is_from_outside: bool, client: &Client) -> Result<Self> {
        if url.origin() == self.url.origin() {
            return Ok(Self { url, ..*self });
        }
        Self::new(url.as_str(), self.untrusted || is_from_outside, client)
    }
}

pub(crate) fn basic_header(token: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("Basic {token}")).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// Sends a request and judges its reply, by the definition's rules if it has one.
pub(super) async fn exchange(
    mut request: Outgoing,
    client: &Client,
    credentials: &Credentials,
    definition: Option<&Definition>,
    reach: Reach,
) -> Result<Output> {
    // After a 303 the write has happened, and another origin's answer says nothing of the tool's
    // credentials: in both cases a failure no longer means that the request did not run.
    let mut moved_on = false;
    for _ in 0..=MOST_REDIRECTS {
        request.move_user_info_to_header();
        let pool = Pool::current(request.target.is_guarded())?;
        let outcome = match pool.send(&request).await {
            Ok(response) if !reach.follows_redirects && response.status().is_redirection() => {
                return read(response, request.method, request.target.url, reach.max_bytes).await;
            }
            Ok(response) => match request.follow(&response, &pool, client) {
                Ok(Some(changed)) => {
                    moved_on |= changed;
                    continue;
                }
                Ok(None) => read(response, request.method, request.target.url, reach.max_bytes).await,
                Err(refusal) => Err(refusal),
            },
            Err(error) => Err(error),
        };
        let success_when = definition.and_then(|definition| match &definition.execution {
            Execution::Http(http) => http.success_when.as_ref(),
            _ => None,
        });
        let statuses =
            definition.and_then(|definition| definition.retry.as_ref()).map_or(&[][..], |retry| &retry.statuses);
        return outcome.and_then(|output| failure::judge(output, success_when, statuses, credentials)).map_err(
            |mut error| match (moved_on, error.0.repeat) {
                (false, _) => error,
                (true, repeat) => {
                    error.0.redirected = true;
                    let error = if repeat == Repeat::Safely { error.retryable() } else { error };
                    error.with_effect(crate::Effect::Unknown).with_detail("redirected", true)
                }
            },
        );
    }
    Err(Error::failed(format!("the service redirected more than {MOST_REDIRECTS} times")))
}

impl Outgoing {
    fn move_user_info_to_header(&mut self) {
        let url = &mut self.target.url;
        if url.username().is_empty() && url.password().is_none() {
            return;
        }
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        let token = basic_token(&decoded(url.username()), &decoded(url.password().unwrap_or_default()));
        if let Some(value) = basic_header(&token) {
            self.headers.entry(AUTHORIZATION).or_insert(value);
        }
        // Both fail only for a URL without a host.
        let _ = (url.set_username(""), url.set_password(None));
    }

    /// Becomes the request that a redirect asks for, if the reply is one that may be followed, and
    /// says whether the method or the origin changed.
    fn follow(&mut self, response: &Response<impl Sized>, pool: &Pool, client: &Client) -> Result<Option<bool>> {
        let status = response.status().as_u16();
        let (301..=303 | 307 | 308, Some(location)) = (status, response.headers().get(LOCATION)) else {
            return Ok(None);
        };
        let is_read = matches!(self.method, Method::Get | Method::Head);
        if !is_read && matches!(status, 301 | 302) {
            return Ok(None);
        }
        let url = self.target.url.join(&String::from_utf8_lossy(location.as_bytes()));
        let url = url.map_err(|error| Error::failed(format!("a redirect's URL is not valid: {error}")))?;
        let is_from_outside = pool.guards_redirect(response, &url);
        let next = self.target.redirected(url, is_from_outside, client)?;
        let leaves_origin = next.url.origin() != self.target.url.origin();
        let becomes_get = !is_read && status == 303;
        if leaves_origin && !is_read && !becomes_get {
            return Ok(None);
        }
        if becomes_get {
            self.method = Method::Get;
            self.headers.remove(CONTENT_TYPE);
        }
        if leaves_origin {
            self.headers.clear();
        }
        if becomes_get || leaves_origin {
            self.body = None;
        }
        self.target = next;
        Ok(Some(becomes_get || leaves_origin))
    }
}

#[cfg(test)]
mod tests {
    use hyper_util::client::proxy::matcher::Matcher;

    use super::super::connect::{Outside, Policy};
    use super::*;

    #[test]
    fn an_outside_service_cannot_redirect_to_a_private_address() {
        let client = Client::builder().environment(false).build().unwrap();
        let proxies = Matcher::builder().all("http://proxy.example").no("inside.example").build_lossy();
        let pool = Pool::new(Policy::Open(proxies.into()), super::super::tls_config().unwrap());
        // `None` is a refusal. A guarded name is refused later, if it resolves to a private address.
        for (from, location, is_guarded) in [
            (Some(Outside::Public), "http://127.0.0.1/", None),
            (Some(Outside::Public), "https://files.example/", Some(true)),
            (Some(Outside::Public), "/moved", Some(false)),
            (Some(Outside::ByProxy), "http://127.0.0.1/", None),
            (Some(Outside::ByProxy), "http://localhost/", Some(true)),
            (Some(Outside::ByProxy), "https://inside.example/", Some(true)),
            (Some(Outside::ByProxy), "https://files.example/", Some(false)),
            (None, "http://127.0.0.1/", Some(false)),
        ] {
            let target = Target::new("https://api.example/", false, &client).unwrap();
            let mut request = Outgoing { method: Method::Get, target, headers: HeaderMap::new(), body: None };
            let redirect = from.into_iter().fold(Response::builder(), hyper::http::response::Builder::extension);
            let followed =
                request.follow(&redirect.status(302).header(LOCATION, location).body(()).unwrap(), &pool, &client);
            assert_eq!(followed.ok().map(|_| request.target.is_guarded()), is_guarded, "{from:?} {location}");
        }
    }
}
