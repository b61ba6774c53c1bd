use serde::{Deserialize, Serialize};

use super::is_default;

/// How a reply of server-sent events is read. The tool's output is the array of their data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EventStream {
    /// The data of a last event that only marks the end, such as `[DONE]`.
    #[serde(skip_serializing_if = "is_default")]
    pub end_data: Option<String>,
    /// The names of the events that may come last.
    #[serde(skip_serializing_if = "is_default")]
    pub end_events: Vec<String>,
    /// The names of the events that report a failure.
    #[serde(skip_serializing_if = "is_default")]
    pub error_events: Vec<String>,
    /// The names of the events that are left out, such as `ping`.
    #[serde(skip_serializing_if = "is_default")]
    pub skip_events: Vec<String>,
}
