use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_default;

/// A set of arguments that makes a call valid, as one entry of `requires_one_of`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Combination {
    /// The slots that decide whether it applies, each with the values for which it does.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Vec<(usize, Vec<Value>)>,
    /// The slots that must have a value.
    pub required: Vec<usize>,
}
