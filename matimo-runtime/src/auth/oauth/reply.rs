//! What a token endpoint answers.

use std::time::Duration;

use oauth2::basic::BasicTokenType;
use oauth2::{AccessToken, RefreshToken, Scope, TokenResponse};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, ErrorCode, Result};
use crate::secret::Redactor;

const MIN_LIFETIME_SECONDS: f64 = 1.0;
const MAX_LIFETIME_SECONDS: f64 = 365.0 * 24.0 * 3600.0;
/// `expires_in` is optional, and an hour is usual for a token that can be renewed.
pub(crate) const USUAL_LIFETIME: Duration = Duration::from_secs(3600);
const RENEWAL_MARGIN: Duration = Duration::from_secs(300);

/// How long a token is used before it is renewed, so that it outlasts the call that it is given to.
pub(crate) fn fresh_for(lifetime: Duration) -> Duration {
    lifetime - RENEWAL_MARGIN.min(lifetime / 2)
}

/// A successful reply. Its refresh token counts even if its access token is of no use.
pub(crate) struct Issued {
    pub access_token: Result<String>,
    pub refresh_token: Option<String>,
    pub lifetime: Option<Duration>,
}

/// More lenient than the crate's own type, which would drop a new refresh token over another field.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TokenReply {
    #[serde(default = "no_token")]
    access_token: AccessToken,
    token_type: Option<BasicTokenType>,
    #[serde(default)]
    expires_in: Value,
    refresh_token: Option<RefreshToken>,
}

fn no_token() -> AccessToken {
    AccessToken::new(String::new())
}

impl TokenReply {
    /// `refusal` is what the reply said in place of an access token, if anything.
    pub fn into_issued(self, token_types: &[String], refusal: Option<Error>) -> Issued {
        let refused = |reason: String| Error::new(ErrorCode::AuthFailed, reason);
        let kind = TokenResponse::token_type(&self).as_ref();
        let is_bearer =
            token_types.iter().map(String::as_str).chain(["bearer"]).any(|it| it.eq_ignore_ascii_case(kind));
        let access_token = match self.access_token.secret().trim() {
            "" => Err(refusal.unwrap_or_else(|| refused("the reply has no `access_token`".to_owned()))),
            _ if !is_bearer => {
                Err(refused(format!("its `token_type` is `{kind:.40}`, and only a bearer token can be sent")))
            }
            token => Ok(token.to_owned()),
        };
        let refresh_token = self.refresh_token.as_ref().map(|token| token.secret().trim().to_owned());
        Issued {
            access_token,
            refresh_token: refresh_token.filter(|token| !token.is_empty()),
            lifetime: self.expires_in(),
        }
    }
}

impl TokenResponse for TokenReply {
    type TokenType = BasicTokenType;

    fn access_token(&self) -> &AccessToken {
        &self.access_token
    }

    /// The standard requires it, but the services that leave it out all issue bearer tokens.
    fn token_type(&self) -> &BasicTokenType {
        self.token_type.as_ref().unwrap_or(&BasicTokenType::Bearer)
    }

    /// Some services write 0 for a token that never expires.
    fn expires_in(&self) -> Option<Duration> {
        let seconds = self.expires_in.as_f64().filter(|seconds| *seconds != 0.0)?;
        Some(Duration::from_secs_f64(seconds.clamp(MIN_LIFETIME_SECONDS, MAX_LIFETIME_SECONDS)))
    }

    fn refresh_token(&self) -> Option<&RefreshToken> {
        self.refresh_token.as_ref()
    }

    fn scopes(&self) -> Option<&Vec<Scope>> {
        None
    }
}

/// The two fields that the standard has for a refusal.
pub(crate) fn refusal(reply: &Value, redactor: Redactor<'_>) -> Option<String> {
    let field = |name| {
        let mut text = reply.get(name)?.as_str()?.lines().next()?.replace(char::is_control, " ");
        redactor.text(&mut text);
        Some(text)
    };
    let code = field("error")?;
    Some(
        field("error_description")
            .map_or(format!("{code:.100}"), |description| format!("{code:.100}: {description:.500}")),
    )
}
