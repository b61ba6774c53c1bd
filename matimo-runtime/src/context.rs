//! A running handler, as the pipeline sees it when the handler makes further calls.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::approval::Approver;
use crate::auth::{Credentials, Given};
use crate::call_info::{CallInfo, Caller};
use crate::client::Client;
use crate::error::{Effect, Error, ErrorCode, Result};
use crate::reply::Output;
use crate::secret::Secret;
use crate::tool::Tool;
use crate::util::unpoisoned;

tokio::task_local! {
    /// The handler whose own code is running.
    static CURRENT: Option<Context>;
}

/// How far a call has come, as its handler reports it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// How much is done, in the handler's own unit.
    pub done: f64,
    /// How much there is to do, if that is known.
    pub total: Option<f64>,
    /// What is being done. It holds no secret.
    pub message: Option<String>,
}

pub(crate) type ProgressListener = Arc<dyn Fn(Progress) + Send + Sync>;

/// Where a call stands with its approver.
#[derive(Clone, Default)]
pub(crate) enum Review {
    /// No one has approved it, and no one need.
    #[default]
    Unapproved,
    /// It requires approval, and its handler runs first, only to describe what it would do.
    Describing,
    /// It was approved, by someone who saw this description if there is one.
    Approved(Option<String>),
}

/// What a handler knows about its call, and its way to make further ones. Clones are cheap.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    pub tool: Tool,
    pub client: Client,
    pub call: CallInfo,
    pub given: Given,
    pub credentials: Credentials,
    pub review: Review,
    pub approver: Option<Approver>,
    pub on_progress: Option<ProgressListener>,
    pub timeout: Duration,
    pub started: Instant,
    pub state: State,
}

/// What happens while the handler runs.
#[derive(Default)]
pub(crate) struct State {
    /// The secrets of the handler's own steps, which its result and errors must not show either.
    pub step_secrets: Mutex<Vec<Secret>>,
    /// A step, request or program that writes has taken effect, or may have.
    pub has_written: AtomicBool,
    /// One of those was a step that is not idempotent, so the handler must not start again.
    pub is_unrepeatable: AtomicBool,
    pub cancelled: AtomicBool,
    pub is_stored_data: AtomicBool,
}

impl Context {
    /// The tool that was called.
    pub fn tool(&self) -> &Tool {
        &self.0.tool
    }

    /// The client that it was called with.
    pub fn client(&self) -> &Client {
        &self.0.client
    }

    /// The call's id, principal and arguments.
    pub fn info(&self) -> &CallInfo {
        &self.0.call
    }

    /// Whether code or a model made the call.
    pub fn caller(&self) -> Caller {
        self.0.call.caller()
    }

    /// Whether a person, the environment or the calling code has approved this call.
    pub fn is_approved(&self) -> bool {
        matches!(self.0.review, Review::Approved(_))
    }

    pub(crate) fn permit_write(&self, what: &str) -> Result<()> {
        let Review::Describing = self.0.review else { return Ok(()) };
        let message = format!("the handler of `{}` started {what} before it called `confirm`", self.0.tool.name());
        Err(Error::new(ErrorCode::InvalidSchema, message))
    }

    /// Remembers something that writes, unless it failed with no effect.
    pub(crate) fn note_write(&self, outcome: &Result<Output>, is_unrepeatable: bool) {
        if outcome.as_ref().err().is_none_or(|error| error.effect() != Effect::None) {
            self.0.state.has_written.store(true, Ordering::Relaxed);
            self.0.state.is_unrepeatable.fetch_or(is_unrepeatable, Ordering::Relaxed);
        }
    }

    pub(crate) fn keep_secrets(&self, secrets: &[Secret]) {
        let mut kept = unpoisoned(self.0.state.step_secrets.lock());
        for secret in secrets {
            if !kept.contains(secret) {
                kept.push(secret.clone());
            }
        }
    }

    /// The context of the handler that is running on this task or thread.
    pub(crate) fn current() -> Option<Self> {
        CURRENT.try_with(Clone::clone).ok().flatten()
    }

    /// Makes every call that `future` starts a step of `context`, or with `None` of no handler.
    pub(crate) fn enter<F: Future>(context: Option<Self>, future: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(context, future)
    }

    pub(crate) fn enter_sync<T>(self, handler: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(Some(self), handler)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("tool", &self.0.tool.name()).finish_non_exhaustive()
    }
}
