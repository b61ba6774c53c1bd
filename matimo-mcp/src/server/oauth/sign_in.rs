//! Learning who is in a browser, by the authorization-code flow at the issuer.
//!
//! The result is an access token for this server, like an MCP client's, so the same checks turn it
//! into the same principal. It is then thrown away.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use matimo_runtime::{Error, Principal, Request, Result};
use matimo_spec::Method;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded};

use super::Registration;
use super::browser::query_parameter;
use super::issuer::Metadata;
use super::public_url::secure_url;
use super::resource::ResourceServer;
use crate::server::generate_token;

#[derive(Serialize, Deserialize)]
pub struct PendingSignIn {
    pub state: String,
    verifier: String,
    redirect_uri: String,
}

#[derive(Deserialize)]
struct Tokens {
    access_token: String,
}

impl ResourceServer {
    pub fn can_sign_in(&self) -> bool {
        self.settings.client.is_some()
    }

    /// Where to send the browser, and what to keep until it is back.
    pub async fn start_sign_in(&self, redirect_uri: Url) -> Result<(Url, PendingSignIn)> {
        let verifier = generate_token() + &generate_token();
        let pending = PendingSignIn { state: generate_token(), verifier, redirect_uri: redirect_uri.into() };
        let mut url = self.endpoint("authorization_endpoint", |metadata| &metadata.authorization_endpoint).await?;
        let scope = self.settings.scopes.join(" ");
        url.query_pairs_mut()
            .extend_pairs([
                ("response_type", "code"),
                ("client_id", &self.registration()?.id),
                ("redirect_uri", &pending.redirect_uri),
                ("state", &pending.state),
                ("code_challenge", &URL_SAFE_NO_PAD.encode(digest(&SHA256, pending.verifier.as_bytes()))),
                ("code_challenge_method", "S256"),
                ("resource", self.url.endpoint()),
                // Issuers refuse a request for no scope at all.
                ("scope", if scope.is_empty() { "openid" } else { &scope }),
            ])
            // The parameter of those that don't take the audience from `resource`.
            .extend_pairs(self.settings.audience.iter().map(|audience| ("audience", audience)));
        Ok((url, pending))
    }

    pub async fn finish_sign_in(&self, pending: &PendingSignIn, callback_query: &str) -> Result<Principal> {
        let code = query_parameter(callback_query, "code").ok_or_else(|| {
            let error = query_parameter(callback_query, "error").unwrap_or_default();
            Error::failed(format!("signing in failed ({error:.100})"))
        })?;
        let Registration { id, secret } = self.registration()?;
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([
                ("grant_type", "authorization_code"),
                ("code", &code),
                ("code_verifier", &pending.verifier),
                ("redirect_uri", &pending.redirect_uri),
                ("resource", self.url.endpoint()),
                ("client_id", id),
            ])
            .finish();
        let url = self.endpoint("token_endpoint", |metadata| &metadata.token_endpoint).await?;
        let mut request = Request::new(Method::Post, url).header("content-type", "application/x-www-form-urlencoded");
        if let Some(secret) = secret {
            let pair = [id, secret].map(|part| form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>());
            request = request.header("authorization", format!("Basic {}", STANDARD.encode(pair.join(":"))));
        }
        // The reply may echo the secret, and this error is shown in a browser.
        let refused = |error: Error| {
            let why = error.status().map_or_else(|| error.code().to_string(), |status| format!("HTTP {status}"));
            Error::failed(format!("the issuer gave this server no token ({why}); check its client id and secret"))
        };
        let Tokens { access_token } = self.issuer.send(request.body(form)).await.map_err(refused)?;
        let user = self.principal(&access_token).await;
        user.map_err(|rejection| Error::failed(format!("signing in failed: {}", rejection.description())))
    }

    fn registration(&self) -> Result<&Registration> {
        self.settings.client.as_ref().ok_or_else(|| Error::failed("this server has no client id at the issuer"))
    }

    async fn endpoint(&self, name: &str, pick: fn(&Metadata) -> &Option<String>) -> Result<Url> {
        let published = self.issuer.published(|_| true).await;
        let published = published.ok_or_else(|| Error::failed("the token issuer can't be reached"))?;
        secure_url(pick(&published.metadata).as_deref().unwrap_or_default(), &format!("the issuer's `{name}`"))
    }
}
