//! What a handler knows about its call.

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::approval::Approver;
use crate::auth::{Credentials, Given};
use crate::call_info::{CallInfo, Caller};
use crate::client::Client;
use crate::error::{Effect, Error, ErrorCode, Question, Result};
use crate::execute::{self, Exchange, Request, Signer};
use crate::render::CommandLine;
use crate::reply::{Output, Response};
use crate::secret::Secret;
use crate::tool::Tool;
use crate::util::unpoisoned;
use crate::variables::same_name;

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

    /// The value of this type that the client was built with.
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.0.client.state()
    }

    /// A credential that the definition lists under `credentials`.
    ///
    /// # Errors
    /// `AUTH_FAILED` if it is not listed, or is optional and not set.
    pub fn credential(&self, name: &str) -> Result<&str> {
        let tool = self.0.tool.name();
        let declared = &self.0.tool.definition().credentials;
        let Some(index) = declared.iter().position(|credential| same_name(&credential.name, name)) else {
            return Err(Error::credential(name, format!("`{tool}` does not list {name} under `credentials`")));
        };
        let found = self.0.credentials.values()[index].as_ref().map(Secret::as_str);
        found.ok_or_else(|| Error::credential(name, format!("`{tool}` needs {name}, which is not set")))
    }

    /// Whether a person, the environment or the calling code has approved this call.
    pub fn is_approved(&self) -> bool {
        matches!(self.0.review, Review::Approved(_))
    }

    /// For a risk that only the handler can see. Call it before doing anything that has an effect.
    ///
    /// # Errors
    /// Unless the call is approved. Return the error at once: the approver is then asked, and the
    /// handler runs again from its start. After a step that is not idempotent, the call fails instead.
    pub fn require_approval(&self, reason: impl Into<String>) -> Result<()> {
        let reason = reason.into();
        if self.is_approved() { Ok(()) } else { Err(Error::asking(reason.clone(), Question::Wanted(reason))) }
    }

    /// Whether an approver will see, or has seen, what [`confirm`](Self::confirm) is given. If not,
    /// the handler can skip the work of describing.
    pub fn needs_confirmation(&self) -> bool {
        matches!(self.0.review, Review::Describing | Review::Approved(Some(_)))
    }

    /// Describes what the call will do, such as a diff or a message's recipients, for a tool with
    /// `confirms: true`. Call it before doing anything that has an effect.
    ///
    /// If the call requires approval, the handler runs once up to here, with steps that may only
    /// read. The approver is shown the description, and the handler runs again from its start.
    ///
    /// # Errors
    /// On the first run, and on the second if the description is no longer the one that was
    /// approved. Return the error at once.
    pub fn confirm(&self, description: impl Into<String>) -> Result<()> {
        let mut description = description.into();
        self.mask(&mut description);
        match &self.0.review {
            Review::Describing => {
                Err(Error::asking("the call needs approval".into(), Question::Described(description)))
            }
            Review::Approved(Some(approved)) if *approved != description => Err(Error::failed(
                "what the call would do changed while it waited for approval, so nothing was done; look again, and call again",
            )),
            _ => Ok(()),
        }
    }

    /// Tells the caller how far the call has come, if it [listens](crate::Call::on_progress).
    pub fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        let Some(listener) = &self.0.on_progress else { return };
        let mut message = message.map(str::to_owned);
        message.iter_mut().for_each(|message| self.mask(message));
        listener(Progress { done, total, message });
    }

    /// Says that the result is stored data, such as a database's rows, which echoes no credential.
    /// A secret of under 16 bytes may be an ordinary word there, so it is masked only in errors.
    pub fn returns_stored_data(&self) {
        self.0.state.is_stored_data.store(true, Ordering::Relaxed);
    }

    /// How long this attempt may take.
    pub fn timeout(&self) -> Duration {
        self.0.timeout
    }

    /// Whether the call has timed out or been dropped. A sync handler can't be stopped from
    /// outside, so a long one should look now and then.
    pub fn is_cancelled(&self) -> bool {
        self.0.state.cancelled.load(Ordering::Relaxed)
    }

    /// Sends a request that no definition describes, under the same rules for base URLs,
    /// redirects, reply size and failures. It reaches public addresses only, unless the client or
    /// the request says otherwise.
    ///
    /// # Errors
    /// As for an HTTP tool.
    pub async fn send(&self, request: Request) -> Result<Response> {
        let writes = !request.is_read();
        if writes {
            self.permit_write("a request that writes")?;
        }
        let (config, Inner { call, state, .. }) = (self.0.client.config(), &*self.0);
        let _room = execute::wait_for_room(1).await;
        let sign: &Signer<'_> = &|request| Box::pin(config.hooks.sign(call, request, &state.step_secrets));
        let mut exchange = Exchange::new(&config.network, self.0.credentials.redactor(), self.remaining());
        exchange.signer = (!config.hooks.signers.is_empty()).then_some(sign);
        let outcome = request.send(exchange).await;
        if writes {
            self.note_write(&outcome, false);
        }
        self.respond(outcome?)
    }

    /// Runs a program as a command tool does: with no shell, no stdin and a minimal environment,
    /// in a process group that is killed if the future is dropped. The reply and the errors are a
    /// command tool's too, but the output is not trimmed. No one is asked, so the tool must do that.
    ///
    /// # Errors
    /// As for a command tool.
    pub async fn run(&self, program: &str, args: &[String], cwd: Option<&str>) -> Result<Response> {
        // Just ahead of the call's own timeout, whose error would lack the output.
        self.run_with_timeout(program, args, cwd, self.remaining().saturating_sub(Duration::from_millis(10))).await
    }

    /// Like [`run`](Self::run), but the program is killed after `timeout`. The error has its output so far.
    pub async fn run_with_timeout(
        &self,
        program: &str,
        args: &[String],
        cwd: Option<&str>,
        timeout: Duration,
    ) -> Result<Response> {
        self.permit_write("a program")?;
        let argv = [&[program.to_owned()], args].concat();
        let line = CommandLine { argv, cwd: cwd.map(str::to_owned), env: Vec::new() };
        let outcome = execute::command::run(line, timeout, self.0.credentials.redactor(), |text| text).await;
        self.note_write(&outcome, false);
        self.respond(outcome?)
    }

    fn remaining(&self) -> Duration {
        self.0.timeout.saturating_sub(self.0.started.elapsed())
    }

    fn respond(&self, output: Output) -> Result<Response> {
        Response::without_tool(output, self.0.credentials.secrets().to_vec())
    }

    fn mask(&self, text: &mut String) {
        let secrets = [self.0.credentials.secrets(), &unpoisoned(self.0.state.step_secrets.lock())].concat();
        crate::secret::Redactor::for_data(&secrets).text(text);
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
