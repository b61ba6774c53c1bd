//! The Rust side of function tools.

#[cfg(any(feature = "bound", feature = "functions"))]
pub(crate) mod foreign_error;
mod services;

use std::sync::Arc;

use matimo_spec::Execution;
use matimo_types::finite_json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::client::{Client, ClientBuilder};
use crate::context::Context;
use crate::error::{Error, ErrorCode, Result};
use crate::tool::Tool;
use crate::util::BoxFuture;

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
        let task =
            tokio::task::spawn_blocking(move || span.in_scope(|| context.clone().enter_sync(|| self(params, context))));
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
                Err(error) => Err(unreadable_arguments(context.tool(), &error)),
            };
            Box::pin(async { Ok(finite_json::to_string(&started?.await?)?) })
        }))
    }

    /// The client's handler for this tool, or else the tool's own.
    pub(crate) fn find<'a>(tool: &'a Tool, client: &'a Client) -> Result<&'a Self> {
        let found = client.config().handlers.get(tool.name()).or(tool.handler()).and_then(|it| it.downcast_ref());
        found.ok_or_else(|| {
            let file = match &tool.definition().execution {
                Execution::Function { handler } => handler.as_str(),
                _ => {
                    let advice = "pass its set to `matimo::mcp::bind_servers`, which needs the feature `mcp-client`";
                    return Error::new(ErrorCode::FileNotFound, format!("`{}` is an MCP tool: {advice}", tool.name()));
                }
            };
            let message = format!(
                "`{}` has no handler: write `{file}` beside its definition and compile it in with `matimo_tools!`, \
                 or bind one at run time",
                tool.name()
            );
            Error::new(ErrorCode::FileNotFound, message).with_detail("file", file)
        })
    }
}

fn unreadable_arguments(tool: &Tool, error: &serde_json::Error) -> Error {
    Error::new(ErrorCode::ValidationFailed, format!("invalid arguments for `{}`: {error}", tool.name()))
}

impl Tool {
    pub(crate) fn handled_by(&self, handler: Handler) -> Self {
        self.changed(self.shared_definition(), Some(Arc::new(handler)))
    }

    /// This function tool with a handler, sync or async, in place of any that it had. The handler
    /// takes the generated `Params`, a [`Value`], or any type that the arguments deserialize to.
    ///
    /// # Errors
    /// `INVALID_SCHEMA` if it is not a function tool.
    pub fn bind<P, O, Kind>(&self, handler: impl HandlerFn<P, O, Kind>) -> Result<Self>
    where
        P: DeserializeOwned + Send + 'static,
        O: Serialize + Send + 'static,
    {
        if !self.definition().execution.needs_handler() {
            let message = format!("`{}` is not a function tool, so it takes no handler", self.name());
            return Err(Error::new(ErrorCode::InvalidSchema, message));
        }
        Ok(self.handled_by(Handler::new(handler)))
    }
}

impl ClientBuilder {
    /// Handles the function tool `name`, in place of any handler that it has, for typed calls and
    /// calls by name alike.
    pub fn handler<P, O, Kind>(mut self, name: impl Into<String>, handler: impl HandlerFn<P, O, Kind>) -> Self
    where
        P: DeserializeOwned + Send + 'static,
        O: Serialize + Send + 'static,
    {
        self.0.handlers.insert(name.into(), Arc::new(Handler::new(handler)));
        self
    }
}
