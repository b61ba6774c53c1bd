//! A call that has not been made yet.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use serde_json::Value;

use crate::blocking;
use crate::call_info::{Approval, CallInfo, Caller};
use crate::client::Client;
use crate::error::{Error, ErrorCode, Result};
use crate::pipeline::{self, Arguments, Invocation, Options};
use crate::preview::{ApprovalRequest, Preview};
use crate::reply::{Reply, Response};
use crate::tool::Tool;
use crate::util::BoxFuture;

/// A call to a tool whose output is `O`. Await it, or use [`blocking`](Self::blocking).
///
/// Dropping it midway cancels the request, or kills the command's whole process group.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<O, P = NotPaged> {
    state: State,
    types: PhantomData<fn() -> (O, P)>,
}

/// Marks a [`Call`] to a tool that has no `pagination`.
#[derive(Debug)]
pub enum NotPaged {}

/// Marks a [`Call`] to a tool whose pages hold items of type `I`.
#[derive(Debug)]
pub struct Paged<I>(PhantomData<I>);

/// Everything that is the same for all tools, so that it is compiled once.
enum State {
    Ready(Result<Box<Invocation>>),
    Running(BoxFuture<'static, Result<Reply>>),
}

impl State {
    fn take(&mut self) -> Result<Invocation> {
        match std::mem::replace(self, Self::Running(Box::pin(std::future::pending()))) {
            Self::Ready(invocation) => invocation.map(|invocation| *invocation),
            Self::Running(_) => Err(Error::new(ErrorCode::UnknownError, "the call has already started")),
        }
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<Reply>> {
        loop {
            match self {
                Self::Running(future) => return future.as_mut().poll(context),
                Self::Ready(_) => {
                    let mut invocation = self.take()?;
                    *self = Self::Running(match invocation.options.runner.take() {
                        Some(runner) => runner(invocation),
                        None => Box::pin(pipeline::run(invocation)),
                    });
                }
            }
        }
    }

    fn block(&mut self) -> Result<Reply> {
        blocking::wait(std::future::poll_fn(|context| self.poll(context)))
    }
}

impl<O, P> Call<O, P> {
    pub(crate) fn new(invocation: Result<Invocation>) -> Self {
        Self { state: State::Ready(invocation.map(Box::new)), types: PhantomData }
    }

    pub(crate) fn configure(mut self, change: impl FnOnce(&mut Options)) -> Self {
        if let State::Ready(Ok(invocation)) = &mut self.state {
            change(&mut invocation.options);
        }
        self
    }

    pub(crate) fn into_invocation(mut self) -> Result<Invocation> {
        self.state.take()
    }

    /// Uses this client instead of the default one.
    pub fn with(self, client: &Client) -> Self {
        self.configure(|options| options.client = Some(client.clone()))
    }

    /// Limits each attempt to this, instead of the definition's `timeout`.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.configure(|options| options.timeout = Some(timeout))
    }

    /// Supplies a credential for this call only, ahead of the client's and the environment's.
    pub fn credential(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.configure(|options| options.credentials.set(name.into(), value.into()))
    }

    /// Approves this call, so that no one is asked.
    pub fn approved(self) -> Self {
        self.configure(|options| options.approved = true)
    }

    /// Gives the answer to a question that was [deferred](Error::deferred), so that no one is asked
    /// and hooks see it. A denial stops the call even if it no longer requires approval.
    pub fn answered(self, answer: Approval) -> Self {
        self.configure(|options| options.answer = Some(answer))
    }

    /// Decides this call and its steps if they require approval, in place of the client's approver.
    /// Its error is the call's; see [`Error::deferred`] for an answer that comes later.
    pub fn approver<F>(self, approver: impl Fn(ApprovalRequest) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Approval>> + Send + 'static,
    {
        self.configure(|options| options.approver = Some(Arc::new(move |request| Box::pin(approver(request)))))
    }

    /// Gives the call this [id](CallInfo::id) instead of a random one.
    pub fn id(self, id: impl Into<String>) -> Self {
        self.configure(|options| options.id = Some(id.into()))
    }

    /// For a tool with `idempotency_key`, sends this key instead of a random one. A key made from your
    /// own record, such as an order's id, makes it safe to call again after a crash.
    pub fn idempotency_key(self, key: impl Into<String>) -> Self {
        self.configure(|options| options.idempotency_key = Some(key.into()))
    }

    /// Listens to what the handler and its steps [report](crate::Context::progress).
    #[cfg(feature = "handlers")]
    pub fn on_progress(self, listener: impl Fn(crate::context::Progress) + Send + Sync + 'static) -> Self {
        self.configure(|options| options.on_progress = Some(Arc::new(listener)))
    }

    /// Validates the call and runs the rules and before-hooks, and stops there. The result has the
    /// [decision](CallInfo::decision). No one is asked, and after-hooks see nothing.
    ///
    /// # Errors
    /// If the arguments are not valid.
    pub fn decide(self) -> BoxFuture<'static, Result<CallInfo>> {
        Box::pin(pipeline::decide(self.into_invocation()))
    }

    /// Says who chose the tool and its arguments. A model's call may require approval where code's
    /// does not. `Toolset::execute_for_model` sets this itself.
    pub fn made_by(self, caller: Caller) -> Self {
        self.configure(|options| options.caller = caller)
    }

    /// Validates and renders the call, and stops there. It needs no approval and no secret.
    pub fn dry_run(self) -> DryRun {
        DryRun(Box::pin(pipeline::dry_run(self.into_invocation())))
    }
}

impl<O, P> Call<O, P> {
    /// Makes the call and blocks this thread until it ends. It needs no runtime, and is safe
    /// inside one.
    pub fn blocking(mut self) -> Result<Response<O>> {
        self.state.block().map(Response::new)
    }
}

impl<O, P> Future for Call<O, P> {
    type Output = Result<Response<O>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.state.poll(context).map_ok(Response::new)
    }
}

impl<O, P> fmt::Debug for Call<O, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut call = f.debug_struct("Call");
        if let State::Ready(Ok(invocation)) = &self.state {
            call.field("tool", &invocation.tool.name());
        }
        call.finish_non_exhaustive()
    }
}

impl Tool {
    /// Calls the tool with a JSON object of arguments, or with JSON text that holds one.
    pub fn execute(&self, arguments: Value) -> Call<Value, Paged<Value>> {
        let mut invocation = Invocation::new(self.clone(), Arguments::Json(arguments));
        invocation.options.redact_reply = true;
        Call::new(Ok(invocation))
    }
}

#[cfg(feature = "handlers")]
impl crate::context::Context {
    /// Makes another tool's call a step of this one, with the same client, credentials and
    /// approval. The client's rules decide each step by itself.
    pub fn call<O, P>(&self, call: Call<O, P>) -> Call<O, P> {
        call.configure(|options| {
            options.client = Some(self.client().clone());
            (options.parent, options.is_delegated) = (Some(self.clone()), true);
        })
    }
}

/// What a call would send. Await it, or use [`blocking`](Self::blocking).
#[must_use = "a dry run does nothing until it is awaited"]
pub struct DryRun(BoxFuture<'static, Result<Preview>>);

impl DryRun {
    /// Renders the call, blocking this thread while a credential source looks up its settings.
    pub fn blocking(self) -> Result<Preview> {
        blocking::wait(self)
    }
}

impl Future for DryRun {
    type Output = Result<Preview>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.as_mut().poll(context)
    }
}
