//! The source itself.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::sync::oneshot;
use tokio::time::timeout;
use tracing::instrument::WithSubscriber;

use super::state::{Renewal, State};
use crate::auth::oauth::{Failure, Server};
use crate::auth::{CredentialRequest, CredentialSource};
use crate::blocking;
use crate::error::{Error, ErrorCode, Result};
use crate::secret::Redactor;
use crate::util::{BoxFuture, unpoisoned};
use crate::variables::same_name;

/// The limit on a token request, and on storing its refresh token. It outlasts a call's
/// wait, because a late answer may hold the only refresh token that still works.
pub(super) const STEP_TIMEOUT: Duration = Duration::from_secs(120);

/// A [`CredentialSource`] for one access token, which it gets from a refresh token and renews
/// before it expires. Clones share their tokens, so give one clone to each client.
///
/// ```no_run
/// # use matimo_runtime::{Client, OAuthRefresh};
/// let source = OAuthRefresh::google("GMAIL_ACCESS_TOKEN")
///     .client_id("…")
///     .client_secret("…")
///     .refresh_token("…")
///     .on_rotation(|token| async move { std::fs::write("refresh-token", token) })
///     .build()?;
/// let client = Client::builder().credential_source(source).build()?;
/// # Ok::<(), matimo_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct OAuthRefresh(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub config: Config,
    pub server: Server,
    pub state: Mutex<State>,
}

type OnRotation = Box<dyn Fn(String) -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

pub(super) struct Config {
    pub credential: String,
    pub scope: String,
    pub max_wait: Duration,
    pub on_rotation: Option<OnRotation>,
}

impl OAuthRefresh {
    /// The newest refresh token.
    pub fn refresh_token(&self) -> String {
        self.state().refresh_token.clone()
    }

    /// Waits for any refresh that is under way. Await it before the program exits.
    ///
    /// # Errors
    /// `AUTH_FAILED` if a rotated refresh token can't be stored.
    pub async fn settle(&self) -> Result<()> {
        let running = self.state().renewal.clone();
        if let Some(renewal) = running {
            let _ = renewal.await;
        }
        let last_try = {
            let mut state = self.state();
            if !state.is_unstored {
                return Ok(());
            }
            self.join_renewal(&mut state)?
        };
        let outcome = last_try.await.unwrap_or_else(|_| Err(self.cut_short()));
        if self.state().is_unstored { outcome.map(drop) } else { Ok(()) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.0.state.lock())
    }

    async fn access_token(&self) -> Result<String> {
        let renewal = {
            let mut state = self.state();
            if let Some(token) = state.fresh_token() {
                return Ok(token);
            }
            state.recent_failure().map_or_else(|| self.join_renewal(&mut state), Err)
        };
        let Config { credential, max_wait, .. } = &self.0.config;
        let too_slow = |_| {
            let message = format!("refreshing {credential} took more than {} ms", max_wait.as_millis());
            Error::new(ErrorCode::Timeout, message).with_detail("credential", &**credential)
        };
        let renewed = async { timeout(*max_wait, renewal?).await.map_err(too_slow)?.map_err(|_| self.cut_short())? };
        // A token that is only near its end still beats a failure.
        renewed.await.or_else(|error| self.state().unexpired_token().ok_or(error))
    }

    /// The renewal that is under way, or a new one. It has a thread of its own, so that it outlives
    /// the call and the runtime that started it, and so that the application's callback may block.
    fn join_renewal(&self, state: &mut State) -> Result<Renewal> {
        if let Some(renewal) = &state.renewal {
            return Ok(renewal.clone());
        }
        let (sender, receiver) = oneshot::channel();
        let (source, worker) = (self.clone(), self.clone());
        let work = AssertUnwindSafe(async move { worker.renew().await }).catch_unwind();
        let work = async { Ok(work.await) }.with_current_subscriber();
        std::thread::Builder::new().name("matimo-oauth".into()).spawn(move || {
            let outcome = blocking::wait(work).and_then(|ended| ended.unwrap_or_else(|_| Err(source.cut_short())));
            source.state().end_renewal(outcome.as_ref().err());
            let _ = sender.send(outcome);
        })?;
        Ok(state.renewal.insert(receiver.shared()).clone())
    }

    async fn renew(&self) -> Result<String> {
        self.store_rotated().await?;
        if let Some(token) = self.state().fresh_token() {
            return Ok(token);
        }
        let (asked, refresh_token) = (Instant::now(), self.refresh_token());
        let Config { credential, scope, .. } = &self.0.config;
        let failed = |failure: Failure| failure.of(&format!("refresh {credential}"), credential);
        let issued = self.0.server.refresh(&refresh_token, scope, &[]).await.map_err(failed)?;
        self.state().accept(&issued, asked);
        self.store_rotated().await?;
        issued.access_token.map_err(|error| failed(error.into()))
    }

    async fn store_rotated(&self) -> Result<()> {
        if !self.state().is_unstored {
            return Ok(());
        }
        let Config { credential, on_rotation, .. } = &self.0.config;
        let token = self.refresh_token();
        if let Some(store) = on_rotation {
            let stored = timeout(STEP_TIMEOUT, store(token.clone())).await;
            stored.unwrap_or_else(|_| Err("it took too long".to_owned())).map_err(|reason| {
                let message = format!("the new refresh token for {credential} could not be stored: {reason}");
                Error::credential(credential, message).retryable().redacted(&Redactor::for_errors(&[token.into()]))
            })?;
        } else {
            tracing::warn!(credential, "the service issued a new refresh token, which is kept in memory only");
        }
        self.state().is_unstored = false;
        Ok(())
    }

    fn cut_short(&self) -> Error {
        let credential = &self.0.config.credential;
        Error::credential(credential, format!("refreshing {credential} ended in a panic")).retryable()
    }
}

impl CredentialSource for OAuthRefresh {
    fn get(&self, request: CredentialRequest) -> BoxFuture<'_, Result<Option<String>>> {
        let is_ours = same_name(&request.name, &self.0.config.credential);
        Box::pin(async move { if is_ours { self.access_token().await.map(Some) } else { Ok(None) } })
    }

    fn rejected<'a>(&'a self, request: CredentialRequest, value: &'a str) -> BoxFuture<'a, bool> {
        Box::pin(async move { same_name(&request.name, &self.0.config.credential) && self.state().reject(value) })
    }
}

impl fmt::Debug for OAuthRefresh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuthRefresh").field("credential", &self.0.config.credential).finish_non_exhaustive()
    }
}
