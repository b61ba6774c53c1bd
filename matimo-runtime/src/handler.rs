//! The Rust side of function tools.

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::credentials::{Credentials, Given, auth_failed, same_name};
use crate::error::Approval;
use crate::pipeline::Job;
use crate::render::CommandLine;
use crate::reply::Reply;
use crate::secret::Secret;
use crate::{
    BoxFuture, Call, Client, Error, ErrorCode, Request, Response, Result, Tool, execute, finite_json, unpoisoned,
};

/// A function that can handle a tool: `fn(P, Context) -> Result<O, Error>`, sync or async. A sync
/// one runs off the async threads. `Kind` is inferred.
#[diagnostic::on_unimplemented(
    message = "this function can't be a tool's handler",
    label = "wrong signature",
    note = "write `pub fn run(params: Params, context: matimo::Context) -> Result<Output, matimo::Error>`, sync or async"
)]
pub trait HandlerFn<P, O, Kind>: Send + Sync + 'static {
    #[doc(hidden)]
    fn start(self: Arc<Self>, params: P, context: Context) -> BoxFuture<'static, Result<O>>;
}

#[doc(hidden)]
pub enum Blocking {}

#[doc(hidden)]
pub enum Async {}

impl<F, P: Send + 'static, O: Send + 'static> HandlerFn<P, O, Blocking> for F
where
    F: Fn(P, Context) -> Result<O> + Send + Sync + 'static,
{
    fn start(self: Arc<Self>, params: P, context: Context) -> BoxFuture<'static, Result<O>> {
        let span = tracing::Span::current();
        let task = tokio::task::spawn_blocking(move || span.in_scope(|| self(params, context)));
        Box::pin(async {
            task.await.unwrap_or_else(|error| match error.try_into_panic() {
                Ok(panic) => std::panic::resume_unwind(panic),
                Err(error) => Err(Error::failed(error)),
            })
        })
    }
}

impl<F, Fut, P, O> HandlerFn<P, O, Async> for F
where
    F: Fn(P, Context) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<O>> + Send + 'static,
{
    fn start(self: Arc<Self>, params: P, context: Context) -> BoxFuture<'static, Result<O>> {
        Box::pin(self(params, context))
    }
}

type Erased = dyn Fn(Value, Context) -> BoxFuture<'static, Result<String>> + Send + Sync;

/// A handler from a JSON object of valid arguments to JSON text.
#[derive(Clone)]
pub struct Handler(pub(crate) Arc<Erased>);

impl Handler {
    /// Erases a handler's types.
    pub fn new<P, O, Kind>(handler: impl HandlerFn<P, O, Kind>) -> Self
    where
        P: DeserializeOwned + Send + 'static,
        O: Serialize + Send + 'static,
    {
        let handler = Arc::new(handler);
        Self(Arc::new(move |arguments, context| {
            let started = match serde_json::from_value(arguments) {
                Ok(params) => Ok(handler.clone().start(params, context)),
                Err(error) => Err(context.unreadable_arguments(&error)),
            };
            Box::pin(async { finite_json::to_string(&started?.await?) })
        }))
    }
}

/// What a handler knows about its call, and its way to make further ones. Clones are cheap.
#[derive(Clone)]
pub struct Context(Arc<Inner>);

struct Inner {
    tool: Tool,
    client: Client,
    given: Given,
    credentials: Credentials,
    approved: bool,
    timeout: Duration,
    started: Instant,
    caller: crate::Caller,
    /// The secrets of the handler's own steps, which its result and errors must not show either.
    step_secrets: Mutex<Vec<Secret>>,
    cancelled: AtomicBool,
    is_stored_data: AtomicBool,
}

impl Context {
    pub(crate) fn new(job: &Job) -> Self {
        let inherited = job.options.parent.as_ref().map(Self::given);
        Self(Arc::new(Inner {
            tool: job.tool.clone(),
            client: job.client.clone(),
            given: job.options.credentials.over(inherited),
            credentials: job.credentials.clone(),
            approved: job.options.approved,
            timeout: job.timeout(),
            started: Instant::now(),
            caller: job.options.caller,
            step_secrets: Mutex::default(),
            cancelled: AtomicBool::new(false),
            is_stored_data: AtomicBool::new(false),
        }))
    }

    /// The tool that was called.
    pub fn tool(&self) -> &Tool {
        &self.0.tool
    }

    /// Whether code or a model made the call.
    pub fn caller(&self) -> crate::Caller {
        self.0.caller
    }

    /// The client that it was called with.
    pub fn client(&self) -> &Client {
        &self.0.client
    }

    /// The value of this type that the client was built with.
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.0.client.state()
    }

    /// A credential that the definition lists under `credentials`.
    pub fn credential(&self, name: &str) -> Result<&str> {
        let tool = self.0.tool.name();
        let declared = &self.0.tool.definition().credentials;
        let Some(index) = declared.iter().position(|credential| same_name(&credential.name, name)) else {
            return Err(auth_failed(name, format!("`{tool}` does not list {name} under `credentials`")));
        };
        let found = self.0.credentials.values()[index].as_ref().map(|found| found.value.as_str());
        found.ok_or_else(|| auth_failed(name, format!("`{tool}` needs {name}, which is not set")))
    }

    /// Whether a person, the environment or the calling code has approved this call.
    pub fn is_approved(&self) -> bool {
        self.0.approved
    }

    /// For a risk that only the handler can see. Unless the call is approved this is an error,
    /// which the handler returns at once; the approver is asked, and the handler runs again from
    /// its start. So call it before doing anything that has an effect.
    pub fn require_approval(&self, reason: impl Into<String>) -> Result<()> {
        if self.0.approved {
            return Ok(());
        }
        let reason = reason.into();
        let mut error = Error::new(ErrorCode::ApprovalRequired, reason.clone());
        error.0.approval = Some(Approval::Wanted(reason));
        Err(error)
    }

    /// Says that the result is stored data, such as a database's rows, which echoes no credential.
    /// A secret of under 16 bytes may be an ordinary word there, so it is masked only in errors.
    pub fn returns_stored_data(&self) {
        self.0.is_stored_data.store(true, Ordering::Relaxed);
    }

    /// How long this attempt may take.
    pub fn timeout(&self) -> Duration {
        self.0.timeout
    }

    /// Whether the call has timed out or been dropped. A sync handler can't be stopped from
    /// outside, so a long one should look now and then.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    /// Makes another tool's call a step of this one, with the same client, credentials and
    /// approval.
    pub fn call<O, P>(&self, call: Call<O, P>) -> Call<O, P> {
        call.configure(|options| {
            options.client = Some(self.0.client.clone());
            options.approved |= self.0.approved;
            options.parent = Some(self.clone());
        })
    }

    /// Sends a request that no definition describes, under the same rules for base URLs,
    /// redirects, reply size and failures. It reaches public addresses only, unless the client or
    /// the request says otherwise.
    pub async fn send(&self, request: Request) -> Result<Response> {
        execute::send_undeclared(&self.0.client, request, &self.0.credentials).await.map(|output| self.respond(output))
    }

    /// Runs a program as a command tool does: with no shell, no stdin and a minimal environment,
    /// in a process group that is killed if the future is dropped. The reply and the errors are a
    /// command tool's too, but the output is not trimmed. No one is asked, so the tool must do that.
    pub async fn run(&self, program: &str, args: &[String], cwd: Option<&str>) -> Result<Response> {
        // Just ahead of the call's own timeout, whose error would lack the output.
        let remaining = self.0.timeout.saturating_sub(self.0.started.elapsed() + Duration::from_millis(10));
        self.run_with_timeout(program, args, cwd, remaining).await
    }

    /// Like [`run`](Self::run), but the program is killed after `timeout`. The error has its output so far.
    pub async fn run_with_timeout(
        &self,
        program: &str,
        args: &[String],
        cwd: Option<&str>,
        timeout: Duration,
    ) -> Result<Response> {
        let argv = [&[program.to_owned()], args].concat();
        let line = CommandLine { argv, cwd: cwd.map(str::to_owned), env: Vec::new() };
        let output = execute::run_command(line, timeout, self.0.credentials.redactor(), |text| text).await?;
        Ok(self.respond(output))
    }

    fn respond(&self, output: execute::Output) -> Response {
        Response::new(Reply::new(output, Tool::new(Default::default()), Vec::new(), self.0.credentials.clone()))
    }

    fn unreadable_arguments(&self, error: &serde_json::Error) -> Error {
        Error::new(ErrorCode::ValidationFailed, format!("invalid arguments for `{}`: {error}", self.0.tool.name()))
    }

    pub(crate) fn given(&self) -> &Given {
        &self.0.given
    }

    pub(crate) fn keep_secrets(&self, secrets: &[Secret]) {
        let mut kept = unpoisoned(self.0.step_secrets.lock());
        for secret in secrets {
            if !kept.contains(secret) {
                kept.push(secret.clone());
            }
        }
    }

    pub(crate) fn step_secrets(&self) -> Vec<Secret> {
        unpoisoned(self.0.step_secrets.lock()).clone()
    }

    pub(crate) fn is_stored_data(&self) -> bool {
        self.0.is_stored_data.load(Ordering::Relaxed)
    }

    pub(crate) fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("tool", &self.0.tool.name()).finish_non_exhaustive()
    }
}
