//! Tools that can be replaced while sets hold them.
//!
//! A set holds a stand-in, with a definition and no handler. Each call swaps it for the tool that
//! is in place when the call starts, and keeps that one to its end.

use std::sync::atomic::Ordering;
use std::sync::{Arc, RwLock};

use indexmap::IndexMap;

use matimo_spec::Definition;

use crate::tool::{Replaceable, Tool, VERSIONS};
use crate::util::unpoisoned;

/// Tools that are replaced together. Every version of them has the same names.
pub(crate) struct Version {
    pub number: u64,
    pub tools: IndexMap<String, Tool>,
    pub fingerprint: String,
}

impl Version {
    /// To replace another, call this under the write lock: whoever sees the new count then waits
    /// for the new tools.
    pub fn new(tools: IndexMap<String, Tool>, fingerprint: String) -> Self {
        Self { number: VERSIONS.fetch_add(1, Ordering::SeqCst) + 1, tools, fingerprint }
    }
}

/// What a proxy stands for.
struct Place {
    current: Arc<RwLock<Version>>,
    /// The version that its definition came from.
    number: u64,
}

impl Version {
    pub fn stand_in(&self, place: &Arc<RwLock<Self>>, name: &str) -> Tool {
        Tool::proxy(self.tools[name].shared_definition(), Place { current: place.clone(), number: self.number })
    }
}

impl Replaceable for Place {
    fn current(&self, name: &str) -> Tool {
        unpoisoned(self.current.read()).tools[name].clone()
    }

    fn renewed(&self, definition: &Definition) -> Option<Tool> {
        let (version, name) = (unpoisoned(self.current.read()), &definition.name);
        let is_stale = version.number != self.number && version.tools[name].definition() != definition;
        is_stale.then(|| version.stand_in(&self.current, name))
    }
}
