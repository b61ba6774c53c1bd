//! Where a URL may lead: the operator's base URLs, and the rule against private addresses.

use url::{Host, Url};

use super::public_address;
use crate::error::{Error, ErrorCode, Result};

/// What an `http::Uri` can hold.
const MAX_URL_BYTES: usize = 65_534;

#[derive(Clone, Default)]
pub(crate) struct Addressing {
    /// Pairs of prefixes, the longest first.
    base_urls: Vec<(String, String)>,
    /// Unless it is set, a variable decides.
    pub allows_private: Option<bool>,
}

/// A URL that may be requested.
pub(crate) struct Target {
    pub url: Url,
    /// A caller or a public service picked the host, so this and every redirect must be public.
    pub untrusted: bool,
    /// The operator's base URL sent it here, which vouches for this one origin.
    pub rebased: bool,
}

/// Which connections a request may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// Any, through the proxy if there is one.
    Open,
    /// Not the system's proxy, whose loopback is not ours and which must not see local tokens.
    Loopback,
    /// To public addresses only. A proxy would resolve the name itself, past our check.
    Guarded,
}

impl Addressing {
    pub fn add_base_url(&mut self, from: &str, to: &str) {
        let trimmed = |url: &str| url.trim().trim_end_matches('/').to_owned();
        self.base_urls.insert(0, (trimmed(from), trimmed(to)));
        self.base_urls.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
    }

    pub fn check_base_urls(&self) -> Result<()> {
        let is_base =
            |text| Url::parse(text).is_ok_and(|url| is_http(&url) && url.query().or(url.fragment()).is_none());
        let Some((from, _)) = self.base_urls.iter().find(|(from, to)| !is_base(from) || !is_base(to)) else {
            return Ok(());
        };
        let message = format!("the base URLs for `{from}` must be http or https URLs with no query");
        Err(Error::new(ErrorCode::InvalidParameter, message))
    }

    /// Where the operator sends this URL instead, if anywhere.
    pub fn rebase(&self, url: &str) -> Option<String> {
        self.base_urls.iter().find_map(|(from, to)| {
            let (start, rest) = url.split_at_checked(from.len())?;
            let at_boundary = rest.is_empty() || rest.starts_with(['/', '?', '#']);
            (at_boundary && start.eq_ignore_ascii_case(from)).then(|| [to, rest].concat())
        })
    }

    pub fn target(&self, url: &str, untrusted: bool) -> Result<Target> {
        let rebased = self.rebase(url);
        let url = Url::parse(rebased.as_deref().unwrap_or(url))
            .map_err(|error| invalid(&format!("is not valid: {error}")))?;
        if !is_http(&url) {
            return Err(invalid("must start with https:// or http://"));
        }
        if url[..url::Position::AfterQuery].len() > MAX_URL_BYTES {
            return Err(invalid(&format!("is too long: the limit is {MAX_URL_BYTES} bytes")));
        }
        let target = Target { url, untrusted: untrusted && !self.allows_private(), rebased: rebased.is_some() };
        if target.route() == Route::Guarded {
            public_address::check_literal(&target.url)?;
        }
        Ok(target)
    }

    fn allows_private(&self) -> bool {
        let variable = || std::env::var("MATIMO_ALLOW_PRIVATE_ADDRESSES").unwrap_or_default();
        self.allows_private.unwrap_or_else(|| variable().trim().eq_ignore_ascii_case("true"))
    }
}

impl Target {
    pub(super) fn route(&self) -> Route {
        match self.url.host() {
            _ if self.untrusted && !self.rebased => Route::Guarded,
            Some(Host::Domain("localhost")) => Route::Loopback,
            Some(Host::Ipv4(address)) if address.is_loopback() => Route::Loopback,
            Some(Host::Ipv6(address)) if address.is_loopback() => Route::Loopback,
            _ => Route::Open,
        }
    }
}

fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn invalid(problem: &str) -> Error {
    Error::new(ErrorCode::InvalidParameter, format!("the request's URL {problem}"))
}
