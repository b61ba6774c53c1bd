//! What rules, hooks and logs know about a call.

use serde::{Deserialize, Serialize};

/// Who chose a call's tool and arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    /// The program itself, or a person at the command line.
    #[default]
    Code,
    /// A model, through `answer`, rig or MCP.
    Model,
}
