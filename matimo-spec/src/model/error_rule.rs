use serde::{Deserialize, Serialize};

use super::is_default;

/// One way in which a service words a failure, and what it means. A reply must meet every
/// condition that is not empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ErrorRule {
    /// The status is one of these.
    #[serde(skip_serializing_if = "is_default")]
    pub statuses: Vec<u16>,
    /// A JSON pointer to the text that is tested. Without it, that is the reason that
    /// `success_when` points to, or else the whole body.
    #[serde(skip_serializing_if = "is_default")]
    pub pointer: Option<String>,
    /// The text is one of these.
    #[serde(skip_serializing_if = "is_default")]
    pub equals: Vec<String>,
    /// The text holds one of these, in any case. They are in lower case.
    #[serde(skip_serializing_if = "is_default")]
    pub contains: Vec<String>,
    /// What the failure is.
    pub means: Failure,
    /// A header that says how long to wait.
    #[serde(skip_serializing_if = "is_default")]
    pub wait_header: Option<String>,
    /// The words in the body that a time or a duration follows, in lower case.
    #[serde(skip_serializing_if = "is_default")]
    pub wait_after: Option<String>,
    /// How long to wait when the reply does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub wait_ms: Option<u64>,
}

/// A kind of failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Failure {
    /// The credential is not valid, as with a 401.
    Unauthorized,
    /// The credential lacks a permission, as with a 403.
    Forbidden,
    /// The request was turned away for now, as with a 429.
    Throttled,
    /// An allowance is used up, so trying again soon is of no use.
    Quota,
    /// The service failed, perhaps after acting, as with a 500.
    ServerError,
    /// The service is down for now, as with a 503.
    Unavailable,
    /// Trying again would fail again.
    #[default]
    Failed,
}
