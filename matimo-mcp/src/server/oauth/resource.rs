//! Checking access tokens, and telling clients how to get one (RFC 6750 and RFC 9728).

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use jsonwebtoken::Validation;
use jsonwebtoken::errors::ErrorKind;
use matimo_runtime::{Client, Principal, Result, Value, json};

use super::issuer::Issuer;
use super::public_url::PublicUrl;
use super::{OAuth, signatures};
use crate::server::misconfigured;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
/// How far the issuer's clock may be ahead of ours.
const CLOCK_SKEW_SECONDS: u64 = 30;

pub struct ResourceServer {
    pub(super) settings: OAuth,
    pub(super) issuer: Arc<Issuer>,
    pub(super) url: PublicUrl,
}

pub enum Rejection {
    NoToken,
    InvalidToken(&'static str),
    InsufficientScope,
    UnknownUser,
    IssuerUnavailable,
}

impl Rejection {
    /// It goes in a quoted string of a header, so it holds nothing from the token.
    pub fn description(&self) -> &'static str {
        match self {
            Self::NoToken => "send an access token as `Authorization: Bearer TOKEN`",
            Self::InvalidToken(why) => why,
            Self::InsufficientScope => "the token lacks a scope that this server requires",
            Self::UnknownUser => "this user may not use the server",
            Self::IssuerUnavailable => "the token can't be checked, because its issuer can't be reached",
        }
    }
}

impl ResourceServer {
    pub fn new(settings: OAuth, url: Option<PublicUrl>, client: Client) -> Result<Self> {
        let url = url.ok_or_else(|| {
            misconfigured("OAuth needs the URL that clients use: pass --public-url, or call `Server::public_url`")
        })?;
        let is_valid = |scope: &&String| scope.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
        if let Some(scope) = settings.scopes.iter().find(|scope| !is_valid(scope)) {
            return Err(misconfigured(format!("`{scope}` is not a valid OAuth scope")));
        }
        signatures::ensure_provider();
        Ok(Self { issuer: Issuer::new(&settings.issuer, client)?.into(), settings, url })
    }

    /// The metadata, which is public, at both of the paths where clients look for it.
    pub fn routes(&self) -> Router {
        let mut metadata = json!({
            "resource": self.url.endpoint(),
            "authorization_servers": [self.settings.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.settings.scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.settings.scopes);
        }
        let answer = get(([(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], Json(metadata)));
        Router::new().route(METADATA_PATH, answer.clone()).route(&format!("{METADATA_PATH}/mcp"), answer)
    }

    pub async fn principal(&self, token: &str) -> Result<Principal, Rejection> {
        let claims = self.verify(token).await?;
        let granted: Vec<_> = ["scope", "scp"].into_iter().flat_map(|claim| scopes(&claims[claim])).collect();
        if !self.settings.scopes.iter().all(|scope| granted.contains(&scope.as_str())) {
            return Err(Rejection::InsufficientScope);
        }
        if let Some(to_principal) = &self.settings.to_principal {
            return to_principal(&claims).ok_or(Rejection::UnknownUser);
        }
        let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty());
        let user = Principal::new(subject.ok_or(Rejection::InvalidToken("the token names no user"))?);
        let claim = self.settings.roles_claim.as_str();
        Ok(claims
            .get(claim)
            .or_else(|| claims.pointer(claim))
            .into_iter()
            .flat_map(strings)
            .fold(user, Principal::role))
    }

    async fn verify(&self, token: &str) -> Result<Value, Rejection> {
        let header = jsonwebtoken::decode_header(token).ok().filter(|header| header.crit.is_none());
        let header = header.ok_or(Rejection::InvalidToken("the token is not a signed JWT"))?;
        let published = self.issuer.published(|published| published.keys_for(&header).next().is_some()).await;
        let published = published.ok_or(Rejection::IssuerUnavailable)?;

        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["aud", "exp", "iss"]);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[self.settings.audience.as_deref().unwrap_or(self.url.endpoint())]);
        // Together these allow for skew in `nbf`, and none in `exp`.
        (validation.leeway, validation.reject_tokens_expiring_in_less_than) = (CLOCK_SKEW_SECONDS, CLOCK_SKEW_SECONDS);
        validation.validate_nbf = true;

        let mut attempts = published.keys_for(&header).map(|key| jsonwebtoken::decode(token, key, &validation));
        let signed =
            attempts.find(|attempt| !attempt.as_ref().is_err_and(|error| *error.kind() == ErrorKind::InvalidSignature));
        let decoded = signed.ok_or(Rejection::InvalidToken("the token was not signed by the issuer"))?;
        let claims: Value = decoded.map_err(|error| Rejection::InvalidToken(describe(error.kind())))?.claims;
        // Accepting it without proof of its key would let a thief use it.
        if claims.get("cnf").is_some() {
            return Err(Rejection::InvalidToken("the token is bound to a key, and only bearer tokens are accepted"));
        }
        Ok(claims)
    }

    pub fn challenge(&self, rejection: &Rejection) -> Response {
        let description = rejection.description();
        let (status, error) = match rejection {
            Rejection::NoToken => (StatusCode::UNAUTHORIZED, None),
            Rejection::InvalidToken(_) => (StatusCode::UNAUTHORIZED, Some("invalid_token")),
            Rejection::InsufficientScope => (StatusCode::FORBIDDEN, Some("insufficient_scope")),
            Rejection::UnknownUser => return (StatusCode::FORBIDDEN, description).into_response(),
            Rejection::IssuerUnavailable => {
                return (StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, "5")], description).into_response();
            }
        };
        let mut challenge = format!(r#"Bearer resource_metadata="{}{METADATA_PATH}/mcp""#, self.url.base());
        if !self.settings.scopes.is_empty() {
            challenge += &format!(r#", scope="{}""#, self.settings.scopes.join(" "));
        }
        if let Some(error) = error {
            challenge += &format!(r#", error="{error}", error_description="{description}""#);
        }
        (status, [(WWW_AUTHENTICATE, challenge)], description).into_response()
    }
}

fn describe(problem: &ErrorKind) -> &'static str {
    match problem {
        ErrorKind::ExpiredSignature => "the token has expired",
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidAudience => "the token's audience is not this server",
        ErrorKind::InvalidIssuer => "the token comes from another issuer",
        ErrorKind::MissingRequiredClaim(_) => "the token lacks aud, exp or iss",
        _ => "the token is malformed",
    }
}

/// A claim that is one string or a list of them.
fn strings(claim: &Value) -> impl Iterator<Item = &str> {
    claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn scopes(claim: &Value) -> impl Iterator<Item = &str> {
    strings(claim).flat_map(str::split_whitespace)
}
