//! Keeping every clone of a set up to date when a bound tool's definition is replaced.
//!
//! A set lends out references, so what it has shown can't be changed. Newer contents are chained
//! behind the older instead, and reading follows the chain to its end.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::Shared;
use crate::Toolset;
use crate::tool::{Tool, VERSIONS};

#[derive(Clone, Default)]
pub(super) struct Current(Arc<Link>);

#[derive(Default)]
struct Link {
    shared: Shared,
    /// How many links come before this one.
    position: u64,
    /// The count of versions when the tools were last found up to date.
    checked: AtomicU64,
    next: OnceLock<Arc<Link>>,
}

impl From<IndexMap<String, Tool>> for Current {
    fn from(tools: IndexMap<String, Tool>) -> Self {
        Self(Link::new(tools, 0))
    }
}

impl Current {
    /// The tools, without a copy if no other set shares them. Stale stand-ins among them are
    /// renewed when their next set is read.
    pub fn take_tools(&mut self) -> IndexMap<String, Tool> {
        match Arc::get_mut(&mut self.0) {
            Some(link) => std::mem::take(&mut link.shared.tools),
            None => self.tools.clone(),
        }
    }

    fn last(&self) -> &Link {
        let mut link = &*self.0;
        while let Some(next) = link.successor() {
            link = next;
        }
        link
    }
}

impl Deref for Current {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.last().shared
    }
}

impl Link {
    fn new(tools: IndexMap<String, Tool>, position: u64) -> Arc<Self> {
        Arc::new(Self { shared: tools.into(), position, checked: AtomicU64::new(0), next: OnceLock::new() })
    }

    fn successor(&self) -> Option<&Self> {
        if let Some(next) = self.next.get() {
            return Some(next);
        }
        let (versions, tools) = (VERSIONS.load(Ordering::SeqCst), &self.shared.tools);
        if self.checked.load(Ordering::SeqCst) == versions {
            return None;
        }
        if tools.values().all(|tool| tool.renewed().is_none()) {
            self.checked.store(versions, Ordering::SeqCst);
            return None;
        }
        let renewed = tools.iter().map(|(name, tool)| (name.clone(), tool.renewed().unwrap_or_else(|| tool.clone())));
        Some(self.next.get_or_init(|| Self::new(renewed.collect(), self.position + 1)))
    }
}

/// In a loop, since a long chain would overflow the stack.
impl Drop for Link {
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(mut link) = next.and_then(Arc::into_inner) {
            next = link.next.take();
        }
    }
}

impl Toolset {
    /// A number that grows when the definition of one of this set's bound tools is replaced. Code
    /// that keeps the set's schemas reads it first, and makes them again when it has moved.
    pub fn generation(&self) -> u64 {
        self.shared.last().position
    }
}
