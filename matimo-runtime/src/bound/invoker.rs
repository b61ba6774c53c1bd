//! The trusted code behind a bound tool.

use std::fmt::Display;
use std::sync::Arc;

use matimo_types::finite_json;
use serde::Serialize;
use serde_json::Value;

use crate::context::Context;
use crate::error::Result;
use crate::handler::foreign_error;
use crate::handler::{Async, Blocking, HandlerFn};
use crate::util::BoxFuture;

/// A whole call, which is valid and approved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invocation {
    /// The endpoint's name.
    pub endpoint: String,
    /// A JSON object, with its defaults filled in.
    pub arguments: Value,
    /// The fingerprint of the contract that the call was checked against.
    pub fingerprint: String,
    /// The tool, the client, credentials and application state.
    pub context: Context,
}

/// A function from `(endpoint: String, arguments: Value)`, or from an [`Invocation`], to a `Result`
/// of anything that serializes. It is sync or async, and a sync one runs off the async threads.
/// `Kind` is inferred.
#[diagnostic::on_unimplemented(
    message = "this function can't be a bound tool's invoker",
    label = "wrong signature",
    note = "write `|endpoint: String, arguments: Value|` or `|call: Invocation|`, with the types, and return a `Result`"
)]
pub trait Invoker<Kind>: Send + Sync + 'static {
    /// Runs a call, and gives its output as JSON text.
    #[doc(hidden)]
    fn start(self: Arc<Self>, call: Invocation) -> BoxFuture<'static, Result<String>>;
}

fn finish(returned: Result<impl Serialize, impl Display + 'static>, context: &Context) -> Result<String> {
    Ok(finite_json::to_string(&returned.map_err(|error| foreign_error::adopt(&error, context))?)?)
}

impl<F, O: Serialize, E: Display + 'static> Invoker<(Invocation, Blocking)> for F
where
    F: Fn(Invocation) -> Result<O, E> + Send + Sync + 'static,
{
    fn start(self: Arc<Self>, call: Invocation) -> BoxFuture<'static, Result<String>> {
        let context = call.context.clone();
        let handler = move |call: Invocation, context: Context| finish(self(call), &context);
        HandlerFn::<_, _, Blocking>::start(Arc::new(handler), call, context)
    }
}

impl<F, Fut, O: Serialize, E: Display + 'static> Invoker<(Invocation, Async)> for F
where
    F: Fn(Invocation) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<O, E>> + Send + 'static,
{
    fn start(self: Arc<Self>, call: Invocation) -> BoxFuture<'static, Result<String>> {
        let (context, running) = (call.context.clone(), self(call));
        Box::pin(async move { finish(running.await, &context) })
    }
}

impl<F, O: Serialize, E: Display + 'static> Invoker<(String, Value, Blocking)> for F
where
    F: Fn(String, Value) -> Result<O, E> + Send + Sync + 'static,
{
    fn start(self: Arc<Self>, call: Invocation) -> BoxFuture<'static, Result<String>> {
        let whole = move |call: Invocation| self(call.endpoint, call.arguments);
        Invoker::<(Invocation, Blocking)>::start(Arc::new(whole), call)
    }
}

impl<F, Fut, O: Serialize, E: Display + 'static> Invoker<(String, Value, Async)> for F
where
    F: Fn(String, Value) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<O, E>> + Send + 'static,
{
    fn start(self: Arc<Self>, call: Invocation) -> BoxFuture<'static, Result<String>> {
        let whole = move |call: Invocation| self(call.endpoint, call.arguments);
        Invoker::<(Invocation, Async)>::start(Arc::new(whole), call)
    }
}
