//! One request to the token endpoint.

use std::time::Duration;

use matimo_spec::Method;
use serde_json::Value;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::LONGEST_STEP;
use super::builder::Config;
use crate::auth::Credentials;
use crate::error::Repeat;
use crate::execute::Exchange;
use crate::render::basic_token;
use crate::{Error, ErrorCode, Request, Result};

/// In seconds. `expires_in` is optional, and an hour is usual.
const USUAL_LIFETIME: f64 = 3600.0;
const SHORTEST_LIFETIME: f64 = 1.0;
const LONGEST_LIFETIME: f64 = 365.0 * 24.0 * 3600.0;

/// A successful reply. Its refresh token counts even if its access token is no use.
pub(super) struct Grant {
    pub access_token: Result<String>,
    pub refresh_token: Option<String>,
    pub lifetime: Duration,
}

pub(super) async fn refresh(config: &Config, refresh_token: &str) -> Result<Grant> {
    let mut secrets = Credentials::default();
    let known = [Some(refresh_token.to_owned()), config.client_secret.clone(), basic(config)];
    secrets.keep_secrets(known.into_iter().flatten().collect());
    let sent = request(config, refresh_token).send(Exchange::new(
        &config.client.config().network,
        secrets.redactor(),
        LONGEST_STEP,
    ));
    let too_slow = |_| Err(Error::new(ErrorCode::Timeout, "the token endpoint did not answer"));
    let outcome = tokio::time::timeout(LONGEST_STEP, sent).await.unwrap_or_else(too_slow);
    let output = outcome.map_err(|error| failure(config, &error).redacted(&secrets.redactor()))?;

    let reply: Value = serde_json::from_str(output.body.raw()).unwrap_or_default();
    let token = |key| reply[key].as_str().map(str::trim).filter(|token| !token.is_empty()).map(str::to_owned);
    // Some services refuse with a 200.
    let access_token = token("access_token").ok_or_else(|| {
        secrets.keep_secrets(token("refresh_token").into_iter().collect());
        let mut refusal = reply.clone();
        secrets.redactor().value(&mut refusal);
        let reason = reason(&refusal).unwrap_or_else(|| "the reply has no `access_token`".to_owned());
        Error::credential(&config.credential, format!("can't refresh {}: {reason}", config.credential))
    });
    Ok(Grant { access_token, refresh_token: token("refresh_token"), lifetime: lifetime(&reply["expires_in"]) })
}

fn request(config: &Config, refresh_token: &str) -> Request {
    let mut request = Request::new(Method::Post, &config.token_url)
        .header("content-type", "application/x-www-form-urlencoded")
        .header("accept", "application/json")
        .trusted(true);
    let mut form = Serializer::new(String::new());
    form.extend_pairs([("grant_type", "refresh_token"), ("refresh_token", refresh_token)]);
    form.extend_pairs(config.scope.iter().map(|scope| ("scope", scope)));
    if let Some(token) = basic(config) {
        request = request.header("authorization", format!("Basic {token}"));
    } else {
        form.append_pair("client_id", &config.client_id);
        form.extend_pairs(config.client_secret.iter().map(|secret| ("client_secret", secret)));
    }
    request.body(form.finish())
}

/// RFC 6749 (section 2.3.1) form-encodes both halves first.
fn basic(config: &Config) -> Option<String> {
    let encoded = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
    let secret = config.client_secret.as_deref().unwrap_or_default();
    config.uses_basic.then(|| basic_token(&encoded(&config.client_id), &encoded(secret)))
}

/// Some services write the number as a string.
fn lifetime(expires_in: &Value) -> Duration {
    let seconds = expires_in.as_f64().or_else(|| expires_in.as_str()?.trim().parse().ok());
    let seconds = seconds.filter(|seconds| seconds.is_finite()).unwrap_or(USUAL_LIFETIME);
    Duration::from_secs_f64(seconds.clamp(SHORTEST_LIFETIME, LONGEST_LIFETIME))
}

/// The two fields that the standard has for a refusal. Nothing else of a reply is ever shown, as it
/// may hold tokens that we can't know to mask.
fn reason(reply: &Value) -> Option<String> {
    let code = reply["error"].as_str()?;
    let description = reply["error_description"].as_str().and_then(|text| text.lines().next());
    Some(description.map_or(format!("{code:.100}"), |description| format!("{code:.100}: {description:.500}")))
}

/// The token endpoint's failure as the call's. It has no status, which would pass for the tool's.
fn failure(config: &Config, error: &Error) -> Error {
    let refusal = error.body().and_then(|body| reason(&serde_json::from_str(body).ok()?));
    let cause = match (error.status(), refusal) {
        (Some(status), Some(refusal)) => format!("HTTP {status}, {refusal}"),
        (Some(status), None) => format!("HTTP {status}"),
        (None, _) => error.message().to_owned(),
    };
    let code = if error.code() == ErrorCode::ExecutionFailed { ErrorCode::AuthFailed } else { error.code() };
    // The tool itself has not run.
    let repeat = if error.is_retryable() { Repeat::Safely } else { Repeat::Never };
    let failure = Error::new(code, format!("can't refresh {}: {cause}", config.credential));
    let failure = failure.with_repeat(repeat).with_detail("credential", &*config.credential);
    error.retry_after().into_iter().fold(failure, Error::with_retry_after)
}
