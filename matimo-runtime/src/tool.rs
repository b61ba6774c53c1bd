//! A tool that is ready to call.

use std::fmt;
use std::sync::{Arc, OnceLock};

use matimo_spec::{Definition, Execution};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::credentials::Variables;
use crate::handler::Handler;
use crate::pipeline::{Arguments, Invocation};
use crate::replaceable::Seat;
use crate::{Call, Error, ErrorCode, HandlerFn, Paged, Result};

/// A definition and, for a function tool, its handler. Clones are cheap.
#[derive(Clone)]
pub struct Tool(Arc<Inner>);

struct Inner {
    definition: Definition,
    handler: Option<Handler>,
    /// Set on the stand-in for a bound tool, which has no handler of its own.
    seat: Option<Seat>,
    variables: OnceLock<Vec<Variables>>,
}

impl Tool {
    /// A tool from a definition that the checker made.
    pub fn new(definition: Definition) -> Self {
        Self::from_parts(definition, None)
    }

    pub(crate) fn from_parts(definition: Definition, handler: Option<Handler>) -> Self {
        Self(Arc::new(Inner { definition, handler, seat: None, variables: OnceLock::new() }))
    }

    pub(crate) fn standing_in(definition: Definition, seat: Seat) -> Self {
        Self(Arc::new(Inner { definition, handler: None, seat: Some(seat), variables: OnceLock::new() }))
    }

    pub(crate) fn seat(&self) -> Option<&Seat> {
        self.0.seat.as_ref()
    }

    /// This function tool with a handler, sync or async, in place of any that it had. The handler
    /// takes the generated `Params`, a [`Value`], or any type that the arguments deserialize to.
    pub fn bind<P, O, Kind>(&self, handler: impl HandlerFn<P, O, Kind>) -> Result<Self>
    where
        P: DeserializeOwned + Send + 'static,
        O: Serialize + Send + 'static,
    {
        if !matches!(self.definition().execution, Execution::Function { .. }) {
            let message = format!("`{}` is not a function tool, so it takes no handler", self.name());
            return Err(Error::new(ErrorCode::InvalidSchema, message));
        }
        Ok(Self::from_parts(self.definition().clone(), Some(Handler::new(handler))))
    }

    /// The name that agents and calls by name use.
    pub fn name(&self) -> &str {
        &self.0.definition.name
    }

    /// What the tool does.
    pub fn description(&self) -> &str {
        &self.0.definition.description
    }

    /// Everything that is known about the tool.
    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    /// Calls the tool with a JSON object of arguments, or with JSON text that holds one.
    pub fn execute(&self, arguments: Value) -> Call<Value, Paged<Value>> {
        let mut invocation = Invocation::new(self.clone(), Arguments::Json(arguments));
        invocation.options.redact_reply = true;
        Call::new(Ok(invocation))
    }

    pub(crate) fn handler(&self) -> Option<&Handler> {
        self.0.handler.as_ref()
    }

    /// For each credential, the environment variables that may hold it.
    pub(crate) fn variables(&self) -> &[Variables] {
        self.0.variables.get_or_init(|| {
            let all = self.definition().credentials.iter();
            all.map(|credential| Variables::new(self.name(), &credential.name)).collect()
        })
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tool").field(&self.name()).finish()
    }
}
