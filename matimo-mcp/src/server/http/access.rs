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
    pub authentication: Option<Authentication>,
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

pub enum Authentication {
    Token(Vec<u8>),
    /// The operator has turned the check off.
    Disabled,
}

impl Access {
    /// rmcp's `Host` and `Origin` checks for a server on `address`, if it is safe to run one there.
    pub fn config(&self, address: SocketAddr) -> Result<StreamableHttpServerConfig> {
        self.check_authentication(address)?;
        let own_origins = LOOPBACK_NAMES.map(|name| Ok(format!("http://{name}:*")));
        let origins = self.origins.iter().map(|origin| with_port(origin)).chain(own_origins);
        let config = StreamableHttpServerConfig::default().with_allowed_origins(origins.collect::<Result<Vec<_>>>()?);
        // The `Host` check stops a web page that rebinds its name to this address. So does a token.
        if !matches!(self.authentication, Some(Authentication::Disabled)) && self.hosts.is_empty() {
            return Ok(config.disable_allowed_hosts());
        }
        if let Some(host) = self.hosts.iter().find(|host| host.parse::<Authority>().is_err()) {
            return Err(misconfigured(format!("`{host}` is not a host; write it as in `tools.example:8443`")));
        }
        let own_hosts = LOOPBACK_NAMES.map(String::from).into_iter().chain([address.ip().to_string()]);
        Ok(config.with_allowed_hosts(own_hosts.chain(self.hosts.iter().cloned())))
    }

    fn check_authentication(&self, address: SocketAddr) -> Result<()> {
        let is_weak = |token: &[u8]| token.len() < MIN_TOKEN_LENGTH || !token.iter().all(u8::is_ascii_graphic);
        let problem = match &self.authentication {
            None => format!(
                "an HTTP server needs a bearer token, or any program that reaches it could use your credentials: set \
                 {TOKEN_VARIABLE} or call `Server::bearer_token`"
            ),
            Some(Authentication::Disabled) if !address.ip().to_canonical().is_loopback() => {
                format!("other machines can reach {address}, so authentication can't be turned off there")
            }
            Some(Authentication::Token(token)) if is_weak(token) => format!(
                "the bearer token ({TOKEN_VARIABLE}) must be at least {MIN_TOKEN_LENGTH} ASCII characters, with no spaces"
            ),
            Some(_) => return Ok(()),
        };
        Err(misconfigured(problem))
    }

    pub fn admits(&self, headers: &HeaderMap) -> bool {
        let Some(Authentication::Token(token)) = &self.authentication else { return self.authentication.is_some() };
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
