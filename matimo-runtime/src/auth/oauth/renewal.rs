//! Renewing a stored token. Whoever takes the lease in its record asks the server; all others, in
//! any process, wait for the record to change. A refresh token may work only once, and a server
//! that sees it twice may revoke everything that it issued.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tracing::instrument::WithSubscriber;

use super::record::{RecentFailure, Record, later, now_ms};
use super::server::Server;
use super::vault::Vault;
use crate::blocking;
use crate::cleanup::CleanupGuard;
use crate::error::{Error, ErrorCode, Repeat, Result};
use crate::store::Entry;

pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(40);
/// It outlasts the request and the saving of its answer, and ends by itself if its holder dies.
const LEASE: Duration = Duration::from_secs(60);
/// How long a call waits for a renewal, which goes on without it.
const MAX_WAIT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const SAVE_ATTEMPTS: u32 = 15;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(30);
const MAX_PAUSE: Duration = Duration::from_secs(3600);
/// A service that refuses every token must not cost a renewal for each call.
const MIN_TIME_BETWEEN_REJECTIONS: Duration = Duration::from_secs(30);

/// Everything that it takes to renew one token.
#[derive(Clone)]
pub(super) struct Renewal {
    pub vault: Vault,
    pub server: Server,
    pub credential: String,
    /// The scope of the client-credentials grant, if that is the one.
    pub application: Option<String>,
    pub token_params: Vec<(String, String)>,
}

enum Turn {
    Done(Result<Option<String>>),
    Wait,
    Renew(Record),
}

impl Renewal {
    /// A usable access token, or `None` if only signing in again can give one.
    pub async fn access_token(&self) -> Result<Option<String>> {
        let renewed = timeout(MAX_WAIT, self.renew_or_wait()).await.unwrap_or_else(|_| {
            let message = format!("renewing {} took more than {} s", self.credential, MAX_WAIT.as_secs());
            Err(Error::new(ErrorCode::Timeout, message).with_repeat(Repeat::Safely))
        });
        let Err(error) = renewed else { return renewed };
        // A token that is only near its end still beats a failure.
        self.vault.get().await?.and_then(|record| record.unexpired_token()).map(Some).ok_or(error)
    }

    async fn renew_or_wait(&self) -> Result<Option<String>> {
        loop {
            match self.vault.update(|record| self.take_turn(record)).await? {
                Turn::Done(outcome) => return outcome,
                Turn::Wait => sleep(POLL_INTERVAL).await,
                Turn::Renew(record) => match self.detach(record)?.await {
                    Ok(Ok(None)) => {}
                    Ok(outcome) => return outcome,
                    Err(_) => {
                        return Err(Error::credential(&self.credential, "renewing it ended in a panic".to_owned()));
                    }
                },
            }
        }
    }

    fn take_turn(&self, record: Option<Record>) -> (Entry<Record>, Turn) {
        let (mut record, now) = (record.unwrap_or_default(), now_ms());
        let turn = match &record.failure {
            _ if record.fresh_token().is_some() => Turn::Done(Ok(record.fresh_token())),
            _ if record.refresh_token.is_none() && self.application.is_none() => Turn::Done(Ok(None)),
            _ if now < record.leased_until => {
                record.unexpired_token().map_or(Turn::Wait, |token| Turn::Done(Ok(Some(token))))
            }
            Some(failure) if now < failure.until => {
                let repeat = if failure.may_pass { Repeat::Safely } else { Repeat::Never };
                Turn::Done(Err(Error::credential(&self.credential, failure.message.clone()).with_repeat(repeat)))
            }
            _ => {
                record.leased_until = later(now, LEASE);
                return (Entry::Set(record.clone(), None), Turn::Renew(record));
            }
        };
        (Entry::Keep, turn)
    }

    /// Renews on a thread of its own, so that a dropped call or runtime can't lose a rotated token.
    fn detach(&self, leased: Record) -> Result<oneshot::Receiver<Result<Option<String>>>> {
        let (renewal, guard, (sender, receiver)) = (self.clone(), CleanupGuard::hold(), oneshot::channel());
        let work = async move { renewal.renew(leased).await }.with_current_subscriber();
        std::thread::Builder::new().name("matimo-oauth".into()).spawn(move || {
            let _ = sender.send(blocking::wait(work));
            drop(guard);
        })?;
        Ok(receiver)
    }

    /// `None` means that the record has changed in another way, and must be read again.
    async fn renew(&self, leased: Record) -> Result<Option<String>> {
        let (mut record, asked) = (Record { leased_until: 0, failure: None, ..leased.clone() }, now_ms());
        let outcome = match (&self.application, &leased.refresh_token) {
            (Some(scope), _) => self.server.client_credentials(scope, &self.token_params).await,
            (None, token) => {
                let server = Server { client_id: leased.client_id.clone(), ..self.server.clone() };
                server.refresh(token.as_deref().unwrap_or_default(), "", &self.token_params).await
            }
        };
        let outcome = outcome.and_then(|issued| {
            record.accept(&issued, asked, self.application.is_some());
            Ok(issued.access_token?)
        });
        let outcome = match outcome {
            Err(failure) if failure.is_invalid_grant && self.application.is_none() => {
                tracing::info!(credential = self.credential, "the refresh token has expired or been revoked");
                return self.save(&leased, Entry::Remove).await.map(|_| None);
            }
            outcome => outcome.map_err(|failure| failure.of(&format!("renew {}", self.credential), &self.credential)),
        };
        record.failure = outcome.as_ref().err().map(|error| {
            let pause = if error.is_retryable() { PAUSE_AFTER_FAILURE } else { PAUSE_AFTER_REFUSAL };
            let until = later(now_ms(), error.retry_after().unwrap_or_default().clamp(pause, MAX_PAUSE));
            RecentFailure { message: error.message().to_owned(), may_pass: error.is_retryable(), until }
        });
        if self.save(&leased, Entry::Set(record, None)).await? { outcome.map(Some) } else { Ok(None) }
    }

    /// False if the user has signed out or in since. This may be the only copy of a refresh token,
    /// so a store that is down is tried again.
    async fn save(&self, leased: &Record, entry: Entry<Record>) -> Result<bool> {
        let change = |current: Option<Record>| match current {
            Some(current) if current.refresh_token == leased.refresh_token => (entry.clone(), true),
            _ => (Entry::Keep, false),
        };
        for _ in 1..SAVE_ATTEMPTS {
            match self.vault.update(change).await {
                Err(error) if error.is_retryable() => sleep(PAUSE_AFTER_FAILURE).await,
                outcome => return outcome,
            }
        }
        self.vault.update(change).await
    }
}

/// Forgets a token that a service refused, and says whether another is worth trying.
pub(super) async fn reject(vault: &Vault, value: &str, needs_no_user: bool) -> Result<bool> {
    let change = |record: Option<Record>| match record {
        Some(record) if record.access.as_ref().is_some_and(|token| token.value == value) => {
            let is_renewable = needs_no_user || record.refresh_token.is_some();
            match is_renewable && later(record.rejected_at, MIN_TIME_BETWEEN_REJECTIONS) <= now_ms() {
                true => (Entry::Set(Record { access: None, rejected_at: now_ms(), ..record }, None), true),
                false => (Entry::Keep, false),
            }
        }
        _ => (Entry::Keep, true),
    };
    vault.update(change).await
}
