//! Who may reach the HTTP server.

use std::net::SocketAddr;

use axum::http::header::AUTHORIZATION;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri};
use matimo_runtime::Result;
use rmcp::transport::StreamableHttpServerConfig;
use subtle::ConstantTimeEq;

use crate::server::{TOKEN_VARIABLE, misconfigured};

const MIN_TOKEN_LENGTH: usize = 16;
const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

#[derive(Default)]
pub struct Access {
    pub token: Option<Vec<u8>>,
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

impl Access {
    /// rmcp's `Host` and `Origin` checks for a server on `address`, if it is safe to run one there.
    pub fn config(&self, address: SocketAddr) -> Result<StreamableHttpServerConfig> {
        self.check_token(address)?;
        let own_origins = LOOPBACK_NAMES.map(|name| Ok(format!("http://{name}:*")));
        let origins = self.origins.iter().map(|origin| with_port(origin)).chain(own_origins);
        let config = StreamableHttpServerConfig::default().with_allowed_origins(origins.collect::<Result<Vec<_>>>()?);
        // The `Host` check stops a web page that rebinds its name to this address. So does a token.
        if self.token.is_some() && self.hosts.is_empty() {
            return Ok(config.disable_allowed_hosts());
        }
        if let Some(host) = self.hosts.iter().find(|host| host.parse::<Authority>().is_err()) {
            return Err(misconfigured(format!("`{host}` is not a host; write it as in `tools.example:8443`")));
        }
        let own_hosts = LOOPBACK_NAMES.map(String::from).into_iter().chain([address.ip().to_string()]);
        Ok(config.with_allowed_hosts(own_hosts.chain(self.hosts.iter().cloned())))
    }

    fn check_token(&self, address: SocketAddr) -> Result<()> {
        let problem = match &self.token {
            None if !address.ip().to_canonical().is_loopback() => {
                format!("other machines can reach {address}, so it needs a bearer token: set {TOKEN_VARIABLE}")
            }
            Some(token) if token.len() < MIN_TOKEN_LENGTH || !token.iter().all(u8::is_ascii_graphic) => format!(
                "the bearer token ({TOKEN_VARIABLE}) must be at least {MIN_TOKEN_LENGTH} ASCII characters, with no spaces"
            ),
            _ => return Ok(()),
        };
        Err(misconfigured(problem))
    }

    pub fn admits(&self, headers: &HeaderMap) -> bool {
        let Some(token) = &self.token else { return true };
        let presented = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        presented.is_some_and(|(scheme, presented)| {
            scheme.eq_ignore_ascii_case("bearer") && presented.trim().as_bytes().ct_eq(token).into()
        })
    }
}

/// To rmcp, an origin without a port stands for every port.
fn with_port(origin: &str) -> Result<String> {
    let uri = origin.parse::<Uri>().unwrap_or_default();
    match (uri.scheme_str(), uri.host(), uri.path()) {
        (Some(scheme @ ("http" | "https")), Some(host), "/") => {
            let port = uri.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
            Ok(format!("{scheme}://{host}:{port}"))
        }
        _ => Err(misconfigured(format!("`{origin}` is not an origin; write it as in `https://app.example`"))),
    }
}
