//! How risky it is to run a tool, as Matimo's other SDKs rate it.

use super::{Definition, Execution, Method};

/// The levels of risk, from the least.
pub const RISK_LEVELS: [&str; 4] = ["low", "medium", "high", "critical"];

impl Definition {
    /// The level that the tool's kind and method imply. A label can raise it, but only a function's can lower it.
    pub fn risk_level(&self) -> &'static str {
        let declared = RISK_LEVELS.iter().position(|level| self.risk.as_deref() == Some(*level));
        let least = match &self.execution {
            _ if self.requires_approval => 2,
            Execution::Http(http) if http.method == Method::Get => 0,
            Execution::Http(http) if http.method != Method::Delete => 1,
            Execution::Function { .. } => declared.unwrap_or(2),
            _ => 2,
        };
        RISK_LEVELS[least.max(declared.unwrap_or(0))]
    }
}
