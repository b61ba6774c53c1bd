//! One account's tokens, as the store keeps them. Times are milliseconds since 1970, since other
//! machines read them.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::reply::{Issued, USUAL_LIFETIME, fresh_for};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The application that the tokens were issued to.
    pub client_id: String,
    pub access: Option<AccessToken>,
    pub refresh_token: Option<String>,
    /// When a service last refused the access token.
    pub rejected_at: u64,
    /// Until then, one process is renewing the token and no other may.
    pub leased_until: u64,
    pub failure: Option<RecentFailure>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AccessToken {
    pub value: String,
    pub renew_at: u64,
    pub expires_at: u64,
}

/// Why the last renewal failed, which is the answer until the server may be asked again.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RecentFailure {
    pub message: String,
    pub may_pass: bool,
    pub until: u64,
}

pub(crate) fn now_ms() -> u64 {
    later(0, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

pub(super) fn later(time: u64, by: Duration) -> u64 {
    time.saturating_add(u64::try_from(by.as_millis()).unwrap_or(u64::MAX))
}

impl Record {
    /// Takes what the server issued for a request made at `asked`. A token with no stated life is
    /// used for an hour if it can be renewed, and otherwise for as long as it works.
    pub fn accept(&mut self, issued: &Issued, asked: u64, needs_no_user: bool) {
        self.refresh_token = issued.refresh_token.clone().or(self.refresh_token.take());
        let is_renewable = needs_no_user || self.refresh_token.is_some();
        let (fresh_for, lifetime) = match issued.lifetime {
            Some(lifetime) => (fresh_for(lifetime), lifetime),
            None => (fresh_for(USUAL_LIFETIME), Duration::MAX),
        };
        if let Ok(value) = &issued.access_token {
            let expires_at = later(asked, lifetime);
            let renew_at = if is_renewable { later(asked, fresh_for) } else { expires_at };
            self.access = Some(AccessToken { value: value.clone(), renew_at, expires_at });
        }
    }

    pub fn fresh_token(&self) -> Option<String> {
        self.access.as_ref().filter(|token| now_ms() < token.renew_at).map(|token| token.value.clone())
    }

    pub fn unexpired_token(&self) -> Option<String> {
        self.access.as_ref().filter(|token| now_ms() < token.expires_at).map(|token| token.value.clone())
    }
}
