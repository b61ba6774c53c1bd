//! Who may reach the HTTP server.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use matimo_runtime::{BoxFuture, Principal, Result};
use rmcp::transport::StreamableHttpServerConfig;
use subtle::ConstantTimeEq;

#[cfg(feature = "oauth")]
use crate::server::oauth::{Rejection, ResourceServer};
use crate::server::{TOKEN_VARIABLE, misconfigured};

const MIN_TOKEN_LENGTH: usize = 16;
const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// The program's own way to tell who sent a request.
pub type Identify = Arc<dyn Fn(Parts) -> BoxFuture<'static, Result<Principal, Response>> + Send + Sync>;

pub enum Authentication {
    Token(Vec<u8>),
    Custom(Identify),
    #[cfg(feature = "oauth")]
    OAuth(Arc<ResourceServer>),
    /// The operator has turned the check off.
    Disabled,
}

impl Authentication {
    /// Refuses a choice that is not safe, on this address if it is known.
    pub fn checked(choice: Option<Self>, address: Option<SocketAddr>) -> Result<Self> {
        let is_weak = |token: &[u8]| token.len() < MIN_TOKEN_LENGTH || !token.iter().all(u8::is_ascii_graphic);
        let problem = match (choice, address) {
            (None, _) => format!(
                "an HTTP server needs a bearer token, or any program that reaches it could use your credentials: set \
                 {TOKEN_VARIABLE}, or call `Server::bearer_token`, `authenticate` or `oauth`"
            ),
            (Some(Self::Disabled), Some(address)) if !address.ip().to_canonical().is_loopback() => {
                format!("other machines can reach {address}, so authentication can't be turned off there")
            }
            (Some(Self::Token(token)), _) if is_weak(&token) => format!(
                "the bearer token ({TOKEN_VARIABLE}) must be at least {MIN_TOKEN_LENGTH} ASCII characters, with no spaces"
            ),
            (Some(choice), _) => return Ok(choice),
        };
        Err(misconfigured(problem))
    }

    /// Lets the request in, with its principal in place of its token, or gives the refusal.
    pub async fn admit(&self, head: &mut Parts) -> Result<(), Response> {
        let user = match self {
            Self::Disabled => None,
            Self::Token(token) if bearer(&head.headers).is_some_and(|given| given.as_bytes().ct_eq(token).into()) => {
                None
            }
            Self::Token(_) => {
                let advice = "Unauthorized: send the server's token as `Authorization: Bearer TOKEN`";
                return Err((StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response());
            }
            Self::Custom(identify) => Some(identify(head.clone()).await?),
            #[cfg(feature = "oauth")]
            Self::OAuth(server) => {
                let user = async { server.principal(bearer(&head.headers).ok_or(Rejection::NoToken)?).await };
                Some(Box::pin(user).await.map_err(|rejection| server.challenge(&rejection))?)
            }
        };
        // rmcp logs whole requests at the level `trace`.
        head.headers.remove(AUTHORIZATION);
        head.headers.remove(axum::http::header::COOKIE);
        if let Some(user) = user {
            head.extensions.insert(user);
        }
        Ok(())
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// The values of `Host` and `Origin` that are accepted, beside loopback ones.
#[derive(Default)]
pub struct Allowed {
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

impl Allowed {
    /// rmcp's checks of those two headers.
    pub fn config(
        &self,
        authentication: &Authentication,
        address: Option<SocketAddr>,
    ) -> Result<StreamableHttpServerConfig> {
        let own_origins = LOOPBACK_NAMES.map(|name| Ok(format!("http://{name}:*")));
        let origins = self.origins.iter().map(|origin| with_port(origin)).chain(own_origins);
        let config = StreamableHttpServerConfig::default().with_allowed_origins(origins.collect::<Result<Vec<_>>>()?);
        // The `Host` check stops a web page that rebinds its name to this address. So do credentials.
        if !matches!(authentication, Authentication::Disabled) && self.hosts.is_empty() {
            return Ok(config.disable_allowed_hosts());
        }
        if let Some(host) = self.hosts.iter().find(|host| host.parse::<Authority>().is_err()) {
            return Err(misconfigured(format!("`{host}` is not a host; write it as in `tools.example:8443`")));
        }
        let own_hosts = LOOPBACK_NAMES.map(String::from).into_iter().chain(address.map(|own| own.ip().to_string()));
        Ok(config.with_allowed_hosts(own_hosts.chain(self.hosts.iter().cloned())))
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
