//! The URL at which clients and browsers reach the server.

use std::net::SocketAddr;

use matimo_runtime::Result;
use url::{Host, Url};

use crate::server::misconfigured;

const ENDPOINT_PATH: &str = "/mcp";

#[derive(Clone)]
pub struct PublicUrl(String);

impl PublicUrl {
    /// The URL that was given, or else that of a loopback address.
    pub fn choose(given: Option<&str>, address: Option<SocketAddr>) -> Result<Option<Self>> {
        let own = address
            .filter(|address| address.ip().is_loopback())
            .map(|address| format!("http://{address}{ENDPOINT_PATH}"));
        given.or(own.as_deref()).map(Self::new).transpose()
    }

    fn new(text: &str) -> Result<Self> {
        let url = secure_url(text, "the public URL")?;
        let endpoint = url.as_str().trim_end_matches('/');
        if !url.path().trim_end_matches('/').ends_with(ENDPOINT_PATH) || url.query().or(url.fragment()).is_some() {
            return Err(misconfigured(format!("the public URL must end in `{ENDPOINT_PATH}`, and `{text}` does not")));
        }
        Ok(Self(endpoint.to_owned()))
    }

    pub fn endpoint(&self) -> &str {
        &self.0
    }

    /// Where the server's routes are mounted.
    pub fn base(&self) -> &str {
        self.0.strip_suffix(ENDPOINT_PATH).unwrap_or(&self.0)
    }

    pub fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }
}

/// Parses a URL that tokens or keys travel to or from.
pub fn secure_url(text: &str, what: &str) -> Result<Url> {
    let is_loopback = |url: &Url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    let is_secure = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
    Url::parse(text).ok().filter(is_secure).ok_or_else(|| {
        misconfigured(format!("{what} must be an https URL, or an http one on loopback, and `{text:.200}` is not"))
    })
}
