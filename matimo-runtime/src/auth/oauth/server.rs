//! Requests to an OAuth server. The oauth2 crate writes them, and the client's transport sends them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use matimo_spec::Method;
use oauth2::basic::{BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse};
use oauth2::{
    AccessToken, AuthType, AuthorizationCode, ClientId, ClientSecret, DeviceAuthorizationUrl, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, PkceCodeVerifier, RefreshToken, RevocationUrl, Scope,
    StandardDeviceAuthorizationResponse, StandardRevocableToken, TokenUrl,
};
use serde_json::Value;
use url::{Host, Url};

use super::reply::{Issued, TokenReply, refusal};
use crate::error::{Error, ErrorCode, Repeat, Result};
use crate::execute::{Exchange, Network, Request};
use crate::secret::{Redactor, Secret};
use crate::util::{BoxFuture, unpoisoned};

type Oauth2Client = oauth2::Client<
    BasicErrorResponse,
    TokenReply,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

/// An OAuth server, and the application that talks to it.
#[derive(Clone)]
pub(crate) struct Server {
    pub network: Network,
    pub token_url: Url,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// The id and secret go in an `Authorization` header, and not in the body.
    pub uses_basic: bool,
    /// What it calls its bearer tokens, besides `bearer`.
    pub token_types: Vec<String>,
    /// The limit on one request.
    pub timeout: Duration,
}

/// Why a request failed. The error has no status, which would pass for the tool's.
pub(crate) struct Failure {
    pub error: Error,
    /// The server said that the code or refresh token is no longer good.
    pub is_invalid_grant: bool,
}

impl Failure {
    /// The error, as in "can't refresh API_TOKEN: HTTP 400, invalid_grant".
    pub fn of(mut self, action: &str, credential: &str) -> Error {
        self.error.0.message = format!("can't {action}: {}", self.error.message());
        self.error.with_detail("credential", credential)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_invalid_grant: false }
    }
}

/// The URL, if secrets may be sent to it. Plain HTTP will do only where it never leaves the machine.
pub(crate) fn private_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| match (url.scheme(), url.host()) {
        ("https", _) => true,
        ("http", Some(Host::Domain(name))) => name == "localhost",
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    })
}

fn scopes(scope: &str) -> Option<Scope> {
    (!scope.is_empty()).then(|| Scope::new(scope.to_owned()))
}

/// The pairs that every token request repeats. RFC 8707 defines `resource` for all grants, while
/// any other pair may be valid only in the first request.
fn resources(params: &[(String, String)]) -> impl Iterator<Item = &(String, String)> {
    params.iter().filter(|(name, _)| name == "resource")
}

impl Server {
    fn client(&self) -> Oauth2Client {
        let client = oauth2::Client::new(ClientId::new(self.client_id.clone()))
            .set_token_uri(TokenUrl::from_url(self.token_url.clone()))
            .set_auth_type(if self.uses_basic { AuthType::BasicAuth } else { AuthType::RequestBody });
        self.client_secret
            .iter()
            .fold(client, |client, secret| client.set_client_secret(ClientSecret::new(secret.clone())))
    }

    /// `secrets` are those of the request, besides the client's own.
    fn adapter(&self, url: &Url, secrets: &[&str]) -> Adapter {
        let secrets = secrets.iter().copied().chain(self.client_secret.as_deref()).map(Secret::from).collect();
        Adapter(Arc::new(Channel { server: self.clone(), url: url.clone(), secrets, failure: Mutex::default() }))
    }

    pub async fn refresh(
        &self,
        refresh_token: &str,
        scope: &str,
        params: &[(String, String)],
    ) -> Result<Issued, Failure> {
        let (client, token) = (self.client(), RefreshToken::new(refresh_token.to_owned()));
        let http = self.adapter(&self.token_url, &[refresh_token]);
        let request = client.exchange_refresh_token(&token).add_scopes(scopes(scope));
        let request = resources(params).fold(request, |request, (name, value)| request.add_extra_param(name, value));
        http.issued(request.request_async(&http).await)
    }

    pub async fn client_credentials(&self, scope: &str, params: &[(String, String)]) -> Result<Issued, Failure> {
        let (client, http) = (self.client(), self.adapter(&self.token_url, &[]));
        let request = client.exchange_client_credentials().add_scopes(scopes(scope));
        let request = params.iter().fold(request, |request, (name, value)| request.add_extra_param(name, value));
        http.issued(request.request_async(&http).await)
    }

    pub async fn redeem_code(
        &self,
        code: &str,
        verifier: &str,
        redirect_uri: &str,
        params: &[(String, String)],
    ) -> Result<Issued, Failure> {
        let (client, http) = (self.client(), self.adapter(&self.token_url, &[code, verifier]));
        let request = (client.exchange_code(AuthorizationCode::new(code.to_owned())))
            .set_pkce_verifier(PkceCodeVerifier::new(verifier.to_owned()))
            .add_extra_param("redirect_uri", redirect_uri);
        let request = params.iter().fold(request, |request, (name, value)| request.add_extra_param(name, value));
        http.issued(request.request_async(&http).await)
    }

    pub async fn device_code(
        &self,
        url: &Url,
        scope: &str,
        params: &[(String, String)],
    ) -> Result<StandardDeviceAuthorizationResponse, Failure> {
        let client = self.client().set_device_authorization_url(DeviceAuthorizationUrl::from_url(url.clone()));
        let http = self.adapter(url, &[]);
        let request = client.exchange_device_code().add_scopes(scopes(scope));
        let request = params.iter().fold(request, |request, (name, value)| request.add_extra_param(name, value));
        request
            .request_async(&http)
            .await
            .map_err(|_| http.failure("the reply is not a device code with its address and lifetime"))
    }

    /// Asks at the server's pace until the user has answered or the code has expired.
    pub async fn await_device(
        &self,
        code: &StandardDeviceAuthorizationResponse,
        params: &[(String, String)],
    ) -> Result<Issued, Failure> {
        let (client, http) = (self.client(), self.adapter(&self.token_url, &[code.device_code().secret()]));
        let pause = |interval: Duration| tokio::time::sleep(interval.max(Duration::from_secs(1)));
        let request = client.exchange_device_access_token(code);
        let request = resources(params).fold(request, |request, (name, value)| request.add_extra_param(name, value));
        match request.request_async(&http, pause, None).await {
            Err(oauth2::RequestTokenError::ServerResponse(reply)) if reply.error().as_ref() == "expired_token" => {
                Err(refused("the code expired before it was entered").into())
            }
            outcome => http.issued(outcome),
        }
    }

    pub async fn revoke(&self, url: &Url, token: &str, is_refresh_token: bool) -> Result<(), Failure> {
        let http = self.adapter(url, &[token]);
        let token = match is_refresh_token {
            true => StandardRevocableToken::RefreshToken(RefreshToken::new(token.to_owned())),
            false => StandardRevocableToken::AccessToken(AccessToken::new(token.to_owned())),
        };
        // The crate refuses plain HTTP even on loopback. The adapter sends to `url` regardless.
        let mut secure = url.clone();
        let _ = secure.set_scheme("https");
        let client = self.client().set_revocation_url(RevocationUrl::from_url(secure));
        let request = client.revoke_token(token).map_err(Error::failed)?;
        request.request_async(&http).await.map_err(|_| http.failure("the reply is not valid"))
    }
}

fn refused(reason: impl Into<String>) -> Error {
    Error::new(ErrorCode::AuthFailed, reason)
}

/// The oauth2 crate's HTTP client for one operation.
#[derive(Clone)]
struct Adapter(Arc<Channel>);

struct Channel {
    server: Server,
    url: Url,
    secrets: Vec<Secret>,
    /// Why the last request failed. The crate's own errors would quote the whole reply.
    failure: Mutex<Option<Failure>>,
}

impl<'c> oauth2::AsyncHttpClient<'c> for Adapter {
    type Error = Error;
    type Future = BoxFuture<'static, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        let channel = self.0.clone();
        Box::pin(async move { channel.send(request).await })
    }
}

impl Adapter {
    fn failure(&self, otherwise: &str) -> Failure {
        unpoisoned(self.0.failure.lock()).take().unwrap_or_else(|| refused(otherwise).into())
    }

    fn issued<E>(&self, outcome: Result<TokenReply, E>) -> Result<Issued, Failure> {
        let reply = outcome.map_err(|_| self.failure("the reply has no `access_token`"))?;
        let refusal = unpoisoned(self.0.failure.lock()).take().map(|failure| failure.error);
        Ok(reply.into_issued(&self.0.server.token_types, refusal))
    }
}

impl Channel {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse> {
        let mut secrets = self.secrets.clone();
        let mut outgoing = Request::new(Method::Post, self.url.as_str()).trusted(true);
        for (name, value) in request.headers() {
            let value = value.to_str().unwrap_or_default();
            secrets.extend(value.strip_prefix("Basic ").map(Secret::from));
            outgoing = outgoing.header(name.as_str(), value);
        }
        let exchange = Exchange::new(&self.server.network, Redactor::for_errors(&secrets), self.server.timeout);
        let sent = outgoing.body(request.into_body()).send(exchange);
        let too_slow = |_| Err(Error::new(ErrorCode::Timeout, "the server did not answer"));
        let outcome = tokio::time::timeout(self.server.timeout, sent).await.unwrap_or_else(too_slow);

        let body = outcome.as_ref().map_or_else(|error| error.body().unwrap_or_default(), |output| output.body.raw());
        let mut reply: Value = serde_json::from_str(body).unwrap_or_default();
        // Some services write these numbers as strings.
        for name in ["expires_in", "interval"] {
            if let Some(seconds) = reply[name].as_str().and_then(|text| text.trim().parse::<serde_json::Number>().ok())
            {
                reply[name] = seconds.into();
            }
        }
        secrets.extend(reply["refresh_token"].as_str().map(Secret::from));
        let reason = refusal(&reply, Redactor::for_errors(&secrets));
        let error = match (&outcome, &reason) {
            (Err(error), _) => Some(without_reply(error, reason.as_deref()).redacted(&Redactor::for_errors(&secrets))),
            // Some services refuse with a 200.
            (Ok(_), Some(reason)) if reply["access_token"].is_null() => Some(refused(reason)),
            (Ok(_), _) => None,
        };
        // RFC 6749 has the first. The others are what some services send instead.
        let is_invalid_grant = ["invalid_grant", "bad_refresh_token", "invalid_refresh_token"]
            .contains(&reply["error"].as_str().unwrap_or_default());
        *unpoisoned(self.failure.lock()) = error.clone().map(|error| Failure { error, is_invalid_grant });
        let status = match error {
            Some(error) if reason.is_none() || error.is_retryable() => return Err(error),
            Some(_) if outcome.is_err() || reply["refresh_token"].is_null() => 400,
            _ => 200,
        };
        let response = oauth2::http::Response::builder().status(status);
        response.body(reply.to_string().into_bytes()).map_err(Error::failed)
    }
}

/// The server's failure as a call's, which has not run. Only the `reason` is kept of the reply,
/// since the rest may hold tokens that we can't know to mask.
fn without_reply(error: &Error, reason: Option<&str>) -> Error {
    let cause = match (error.status(), reason) {
        (Some(status), Some(reason)) => format!("HTTP {status}, {reason}"),
        (Some(status), None) => format!("HTTP {status}"),
        (None, _) => error.message().to_owned(),
    };
    let code = match error.code() {
        code @ (ErrorCode::NetworkError | ErrorCode::Timeout | ErrorCode::RateLimitExceeded) => code,
        _ => ErrorCode::AuthFailed,
    };
    let failure =
        Error::new(code, cause).with_repeat(if error.is_retryable() { Repeat::Safely } else { Repeat::Never });
    error.retry_after().into_iter().fold(failure, Error::with_retry_after)
}
