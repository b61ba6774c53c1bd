//! The tokens at hand, and when the token endpoint may be asked again.

use std::time::{Duration, Instant};

use futures_util::future::Shared;
use tokio::sync::oneshot::Receiver;

use crate::auth::oauth::{Issued, USUAL_LIFETIME, fresh_for};
use crate::error::{Error, Result};

/// The first pause after a failure that may pass, and after a refusal. Each doubles.
const PAUSE: Duration = Duration::from_secs(1);
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(30);
const MAX_PAUSE: Duration = Duration::from_secs(300);
/// How far a `Retry-After` is obeyed.
const MAX_ASKED_PAUSE: Duration = Duration::from_secs(3600);
/// A service that refuses every token must not cost a refresh for each call.
const BETWEEN_REJECTIONS: Duration = Duration::from_secs(30);

/// A refresh under way, which ends in an access token.
pub(super) type Renewal = Shared<Receiver<Result<String>>>;

#[derive(Default)]
pub(super) struct State {
    pub refresh_token: String,
    /// The application has yet to store `refresh_token`. Until it has, no access token is handed
    /// out, so that a program can't succeed and exit with the only copy.
    pub is_unstored: bool,
    pub renewal: Option<Renewal>,
    access: Option<AccessToken>,
    failure: Option<Failure>,
    last_rejection: Option<Instant>,
}

struct AccessToken {
    value: String,
    renew_at: Instant,
    expires_at: Instant,
}

struct Failure {
    error: Error,
    in_a_row: u32,
    pause_until: Instant,
}

impl State {
    pub fn new(refresh_token: String) -> Self {
        Self { refresh_token, ..Self::default() }
    }

    pub fn fresh_token(&self) -> Option<String> {
        self.token_before(|token| token.renew_at)
    }

    pub fn unexpired_token(&self) -> Option<String> {
        self.token_before(|token| token.expires_at)
    }

    fn token_before(&self, end: fn(&AccessToken) -> Instant) -> Option<String> {
        let token = self.access.as_ref().filter(|token| !self.is_unstored && Instant::now() < end(token));
        token.map(|token| token.value.clone())
    }

    /// The error that stands in for a refresh during the pause after it.
    pub fn recent_failure(&self) -> Option<Error> {
        let failure = self.failure.as_ref().filter(|failure| Instant::now() < failure.pause_until);
        failure.map(|failure| failure.error.clone())
    }

    /// A token's life is counted from when it was `asked` for.
    pub fn accept(&mut self, issued: &Issued, asked: Instant) {
        if let Some(rotated) = issued.refresh_token.as_ref().filter(|token| **token != self.refresh_token) {
            (self.refresh_token, self.is_unstored) = (rotated.clone(), true);
        }
        if let Ok(value) = &issued.access_token {
            let lifetime = issued.lifetime.unwrap_or(USUAL_LIFETIME);
            let (renew_at, expires_at) = (asked + fresh_for(lifetime), asked + lifetime);
            self.access = Some(AccessToken { value: value.clone(), renew_at, expires_at });
        }
    }

    pub fn end_renewal(&mut self, error: Option<&Error>) {
        let earlier = self.failure.as_ref().map_or(0, |failure| failure.in_a_row);
        self.renewal = None;
        self.failure = error.map(|error| Failure {
            error: error.clone(),
            in_a_row: earlier.saturating_add(1),
            pause_until: Instant::now() + pause(error, earlier),
        });
    }

    /// Forgets a token that the service refused, and says whether another is worth trying.
    pub fn reject(&mut self, value: &str) -> bool {
        if self.access.as_ref().is_none_or(|token| token.value != value) {
            return true;
        }
        if self.last_rejection.is_some_and(|last| last.elapsed() < BETWEEN_REJECTIONS) {
            return false;
        }
        (self.access, self.last_rejection) = (None, Some(Instant::now()));
        true
    }
}

fn pause(error: &Error, earlier_failures: u32) -> Duration {
    let first = if error.is_retryable() { PAUSE } else { PAUSE_AFTER_REFUSAL };
    let grown = first.saturating_mul(2_u32.saturating_pow(earlier_failures)).min(MAX_PAUSE);
    grown.max(error.retry_after().unwrap_or_default().min(MAX_ASKED_PAUSE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit() {
        let (refusal, passing) = (Error::failed("no"), Error::failed("later").retryable());
        let seconds = |error: &Error| [0, 1, 3, u32::MAX].map(|earlier| pause(error, earlier).as_secs());
        assert_eq!(seconds(&passing), [1, 2, 8, 300]);
        assert_eq!(seconds(&refusal), [30, 60, 240, 300]);
        assert_eq!(seconds(&passing.clone().with_retry_after(Duration::from_secs(5))), [5, 5, 8, 300]);
        assert_eq!(seconds(&passing.with_retry_after(Duration::MAX)), [3600; 4]);
    }

    #[test]
    fn an_hours_token_is_renewed_five_minutes_early() {
        let (mut state, asked, lifetime) = (State::default(), Instant::now(), Some(Duration::from_secs(3600)));
        state.accept(&Issued { access_token: Ok("a".into()), refresh_token: None, lifetime }, asked);
        assert_eq!(state.access.unwrap().renew_at - asked, Duration::from_secs(3300));
    }
}
