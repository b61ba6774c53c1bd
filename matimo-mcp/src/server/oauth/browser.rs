//! Sending a browser to another site, and knowing it again when it comes back to any replica.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, COOKIE, LOCATION, REFERRER_POLICY, SET_COOKIE, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use matimo_runtime::{Error, Storage, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use subtle::ConstantTimeEq;

use crate::server::seal::Seal;

/// Of a link, and of each visit to another site.
pub const LIFETIME: Duration = Duration::from_secs(10 * 60);

/// Why a browser can go no further.
pub struct Page(pub StatusCode, pub String);

impl From<Error> for Page {
    fn from(error: Error) -> Self {
        tracing::warn!(%error, "an account was not connected");
        Self(StatusCode::BAD_GATEWAY, format!("Nothing was connected: {}", error.message()))
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        page(self.0, &self.1)
    }
}

/// Plain text, so that nothing which a provider says can be markup.
pub fn page(status: StatusCode, text: &str) -> Response {
    let headers = [(CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "no-referrer"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    (status, headers, text.to_owned()).into_response()
}

pub fn query_parameter(query: &str, name: &str) -> Option<String> {
    url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// The visits in progress, each kept in the store under its OAuth `state`.
pub struct Flows {
    pub storage: Storage,
    pub seal: Arc<Seal>,
    pub is_https: bool,
}

impl Flows {
    pub async fn send_to(&self, url: &str, state: &str, flow: &impl Serialize) -> Result<Response, Page> {
        self.storage.set(&key(state), flow, Some(LIFETIME)).await?;
        let (cookie, max_age) = (self.cookie(state), LIFETIME.as_secs());
        let secure = if self.is_https { "; Secure" } else { "" };
        let cookie = format!("{cookie}; Path=/; Max-Age={max_age}; HttpOnly; SameSite=Lax{secure}");
        Ok(([(LOCATION, url), (SET_COOKIE, &cookie)], page(StatusCode::SEE_OTHER, "")).into_response())
    }

    /// Ends the visit that this callback names. Another browser can neither finish nor spoil it.
    pub async fn resume<T: DeserializeOwned>(&self, callback: &Parts) -> Result<T, Page> {
        let state = query_parameter(callback.uri.query().unwrap_or_default(), "state").unwrap_or_default();
        if !has_cookie(callback, &self.cookie(&state)) {
            let text = "This was started in another browser, or too long ago. Nothing was connected.";
            return Err(Page(StatusCode::FORBIDDEN, text.into()));
        }
        let flow = self.storage.take::<Value>(&key(&state)).await?.and_then(|flow| serde_json::from_value(flow).ok());
        flow.ok_or_else(|| Page(StatusCode::BAD_REQUEST, "This page has expired or was already used.".into()))
    }

    /// Each visit has a cookie of its own, so that a user can connect several providers at once.
    /// The prefix `__Host-` keeps other hosts of the domain from setting it.
    fn cookie(&self, state: &str) -> String {
        let name: String = state.chars().filter(char::is_ascii_alphanumeric).take(12).collect();
        let prefix = if self.is_https { "__Host-" } else { "" };
        format!("{prefix}matimo-{name}={}", self.seal.digest("browser", state))
    }
}

fn has_cookie(request: &Parts, expected: &str) -> bool {
    let mut cookies = request.headers.get_all(COOKIE).iter().flat_map(|all| all.as_bytes().split(|&byte| byte == b';'));
    cookies.any(|cookie| cookie.trim_ascii().ct_eq(expected.as_bytes()).into())
}

fn key(state: &str) -> String {
    Storage::key("mcp-flow-v1", &[state])
}
