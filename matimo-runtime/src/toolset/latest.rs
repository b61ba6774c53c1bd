//! A set is an immutable snapshot. When a bound tool's contract is replaced, a new one is taken.

use super::Toolset;
use crate::tool::{REPLACED, Tool};

impl Toolset {
    /// This set with the current definition of each bound tool. Calls, `offered` and `schemas` use
    /// those in any case, but `get`, `list` and `search` show a set as it was made.
    #[must_use]
    pub fn latest(&self) -> Self {
        let mut latest = self.clone();
        let renewed: Vec<_> = self.shared.tools.values().filter_map(Tool::renewed).collect();
        if !renewed.is_empty() {
            latest.extend(renewed);
        }
        latest
    }

    /// Whether any of these tools is a bound one, whose contract can be replaced.
    pub fn has_replaceable_tools(&self) -> bool {
        self.shared.tools.values().any(Tool::is_replaceable)
    }

    /// A number that grows when the contract of one of this set's bound tools is replaced. Code
    /// that keeps the set's schemas reads it first, and makes them again when it has moved.
    pub fn generation(&self) -> u64 {
        self.shared.tools.values().map(Tool::generation).sum()
    }

    /// Waits until the [generation](Self::generation) is no longer this one.
    pub async fn changed_since(&self, generation: u64) {
        loop {
            let replaced = REPLACED.notified();
            if self.generation() != generation {
                return;
            }
            replaced.await;
        }
    }
}
