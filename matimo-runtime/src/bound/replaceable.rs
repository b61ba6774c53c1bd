//! Tools that can be replaced while sets hold them.
//!
//! A set holds a proxy, with a definition and no handler. Each call swaps it for the tool that
//! is in place when the call starts, and keeps that one to its end.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, RwLock};

use indexmap::IndexMap;

use matimo_spec::Definition;

use crate::tool::{Replaceable, Tool};
use crate::util::unpoisoned;

/// Tools that are replaced together. Every version of them has the same names.
pub(crate) struct Version {
    /// Unique in the process.
    pub number: u64,
    /// How many times the contract has changed.
    pub generation: u64,
    pub tools: IndexMap<String, Tool>,
    pub fingerprint: String,
}

impl Version {
    pub fn new(tools: IndexMap<String, Tool>, fingerprint: String) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self { number: COUNT.fetch_add(1, Ordering::Relaxed), generation: 0, tools, fingerprint }
    }

    /// The version that follows this one.
    pub fn next(&self, tools: IndexMap<String, Tool>, fingerprint: String) -> Self {
        let has_changed = tools.iter().any(|(name, tool)| tool.definition() != self.tools[name].definition());
        Self { generation: self.generation + u64::from(has_changed), ..Self::new(tools, fingerprint) }
    }
}

/// Where a proxy finds the current tool.
struct Target {
    current: Arc<RwLock<Version>>,
    /// The version that its definition came from.
    number: u64,
}

impl Version {
    pub fn proxy(&self, current: &Arc<RwLock<Self>>, name: &str) -> Tool {
        Tool::proxy(self.tools[name].shared_definition(), Target { current: current.clone(), number: self.number })
    }
}

impl Replaceable for Target {
    fn current(&self, name: &str) -> Tool {
        unpoisoned(self.current.read()).tools[name].clone()
    }

    fn generation(&self) -> u64 {
        unpoisoned(self.current.read()).generation
    }

    fn renewed(&self, definition: &Definition) -> Option<Tool> {
        let (version, name) = (unpoisoned(self.current.read()), &definition.name);
        let is_stale = version.number != self.number && version.tools[name].definition() != definition;
        is_stale.then(|| version.proxy(&self.current, name))
    }
}
