//! A tool that is ready to call.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use matimo_spec::Definition;
use tokio::sync::Notify;

use crate::variables::Variables;

/// A handler or a client. Both know about tools, so a tool holds them without naming their types.
pub(crate) type Opaque = Arc<dyn Any + Send + Sync>;

/// Notified after any tool in the process is replaced.
pub(crate) static REPLACED: Notify = Notify::const_new();

/// Where a tool that can be replaced finds its current version.
pub(crate) trait Replaceable: Send + Sync {
    /// The tool that a call starting now runs.
    fn current(&self, name: &str) -> Tool;
    /// How many times its contract has changed.
    fn generation(&self) -> u64;
    /// A new proxy, if this definition is out of date.
    fn renewed(&self, definition: &Definition) -> Option<Tool>;
}

/// A definition and, for a function tool, its handler. Clones are cheap.
///
/// A tool that comes out of a [`Toolset`](crate::Toolset) keeps the set's client.
#[derive(Clone)]
pub struct Tool {
    inner: Arc<Inner>,
    pub(crate) client: Option<Opaque>,
}

#[derive(Default)]
struct Inner {
    definition: Arc<Definition>,
    handler: Option<Opaque>,
    /// Rules that were written for a tool follow it when it is renamed.
    former_names: Vec<String>,
    /// Set on the proxy for a bound tool, which has no handler of its own.
    replaceable: Option<Box<dyn Replaceable>>,
    variables: OnceLock<Vec<Variables>>,
}

impl Tool {
    /// A tool from a definition that the checker made.
    pub fn new(definition: Definition) -> Self {
        Self::from_inner(Inner { definition: definition.into(), ..Inner::default() })
    }

    fn from_inner(inner: Inner) -> Self {
        Self { inner: inner.into(), client: None }
    }

    #[cfg(feature = "bound")]
    pub(crate) fn proxy(definition: Arc<Definition>, replaceable: impl Replaceable + 'static) -> Self {
        Self::from_inner(Inner { definition, replaceable: Some(Box::new(replaceable)), ..Inner::default() })
    }

    /// This tool, with its client, but with another definition and handler.
    #[cfg(any(feature = "agent", feature = "handlers"))]
    pub(crate) fn changed(&self, definition: Arc<Definition>, handler: Option<Opaque>) -> Self {
        let former_names = self.names().filter(|name| *name != definition.name).map(str::to_owned).collect();
        Self::from_inner(Inner { definition, handler, former_names, ..Inner::default() }).with_client_of(self)
    }

    fn with_client_of(self, other: &Self) -> Self {
        Self { client: other.client.clone(), ..self }
    }

    /// The name that agents and calls by name use.
    pub fn name(&self) -> &str {
        &self.inner.definition.name
    }

    /// What the tool does.
    pub fn description(&self) -> &str {
        &self.inner.definition.description
    }

    /// Everything that is known about the tool.
    pub fn definition(&self) -> &Definition {
        &self.inner.definition
    }

    pub(crate) fn shared_definition(&self) -> Arc<Definition> {
        self.inner.definition.clone()
    }

    /// Its name, and any that it had before it was renamed.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        [self.name()].into_iter().chain(self.inner.former_names.iter().map(String::as_str))
    }

    pub(crate) fn handler(&self) -> Option<&Opaque> {
        self.inner.handler.as_ref()
    }

    pub(crate) fn is_replaceable(&self) -> bool {
        self.inner.replaceable.is_some()
    }

    pub(crate) fn generation(&self) -> u64 {
        self.inner.replaceable.as_ref().map_or(0, |place| place.generation())
    }

    /// The tool that a call starting now runs.
    pub(crate) fn current(self) -> Self {
        let current = self.inner.replaceable.as_ref().map(|place| place.current(self.name()).with_client_of(&self));
        current.unwrap_or(self)
    }

    /// A new proxy, if this one's definition is out of date.
    pub(crate) fn renewed(&self) -> Option<Self> {
        Some(self.inner.replaceable.as_ref()?.renewed(self.definition())?.with_client_of(self))
    }

    /// For each credential, the environment variables that may hold it.
    pub(crate) fn variables(&self) -> &[Variables] {
        self.inner.variables.get_or_init(|| {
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
