//! What the log says about a call.

use std::time::SystemTime;

use matimo_runtime::__private::mask_in_message;
use matimo_runtime::{CallInfo, Caller, Decision, Effect, Ending, Error, ErrorCode, Outcome, Value};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::canonical::{self, Secrets};
use super::chain::sha256;

const FORMAT_VERSION: u32 = 1;
const MAX_ERROR_BYTES: usize = 2000;
/// The annotation that saves a call's ending from hashing its arguments again.
const DIGEST_NOTE: &str = "matimo.audit.digest";

/// What happened. The endings are named as in Matimo's other SDKs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum EventKind {
    /// A call that may write has been allowed, and is about to be sent.
    #[serde(rename = "tool:started")]
    Started,
    /// The call waits for an approver, and will be made again under the same id.
    #[serde(rename = "tool:approval_pending")]
    ApprovalPending,
    /// An approver refused the call, or there was none to ask.
    #[serde(rename = "tool:approval_denied")]
    ApprovalDenied,
    /// A policy, rule or budget refused the call.
    #[serde(rename = "tool:execution_denied")]
    Denied,
    /// The call succeeded.
    #[serde(rename = "tool:executed")]
    Executed,
    /// The call failed, or was dropped.
    #[serde(rename = "tool:execution_failed")]
    Failed,
}

/// One moment of one call. It holds no credential, and serializes as the log's `event`.
// The fields are in the order of their JSON names, so that this is canonical JSON as it is.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Event {
    /// The principal's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// The reason that the approver gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_reason: Option<String>,
    /// The approver's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<bool>,
    /// Who answered, if they were named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approver: Option<String>,
    /// The valid arguments, if the log keeps them, without the values of keys that name secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Box<RawValue>>,
    /// The SHA-256 of that text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments_digest: Option<String>,
    /// How many attempts were started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempts: Option<u32>,
    /// The budget that refused the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<String>,
    /// Whether code or a model made the call.
    pub caller: Caller,
    /// `allow`, `ask` or `deny`; none if the arguments were not valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<&'static str>,
    /// The time since the call began, or was resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// Whether the call changed anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The error's message if the log keeps arguments, which a message may quote, and else its code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The error's code, or `DROPPED`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<&'static str>,
    /// How many events before this one were lost because the sink stayed down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_before: Option<u64>,
    /// How the call ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Ending>,
    /// The id of the call whose step this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_trace_id: Option<String>,
    /// The ids of the policies that decided.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<String>,
    /// Why the call was refused, or required approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// `low`, `medium`, `high` or `critical`.
    pub risk_level: &'static str,
    /// The principal's roles.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// The HTTP status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Whether a call that has ended succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub success: Option<bool>,
    /// When it happened.
    #[serde(serialize_with = "rfc3339")]
    pub timestamp: SystemTime,
    /// The tool's name.
    pub tool_name: String,
    /// The call's id.
    pub trace_id: String,
    /// What happened.
    #[serde(rename = "type")]
    pub kind: EventKind,
    /// The version of this format.
    pub version: u32,
}

fn rfc3339<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&timestamp(*time))
}

pub(super) fn timestamp(time: SystemTime) -> impl std::fmt::Display {
    humantime::format_rfc3339_millis(time.max(SystemTime::UNIX_EPOCH))
}

impl Event {
    /// The event for a call that is about to be sent.
    pub(super) fn started(call: &CallInfo, keeps_arguments: bool) -> Self {
        let valid = || Some(call.arguments()).filter(|arguments| !arguments.is_null());
        let text = || valid().map(|arguments| canonical::to_vec(arguments, Secrets::Redacted));
        let (decision, reason) = match call.decision() {
            None => (None, None),
            Some(Decision::Allow) => (Some("allow"), None),
            Some(Decision::Ask(reason)) => (Some("ask"), Some(reason.clone())),
            Some(Decision::Deny(reason)) => (Some("deny"), Some(reason.clone())),
        };
        let (principal, approval) = (call.principal(), call.approval());
        Self {
            agent_id: principal.map(|user| user.id().to_owned()),
            approval_reason: approval.and_then(|approval| approval.reason()).map(str::to_owned),
            approved: approval.map(|approval| approval.is_granted()),
            approver: approval.and_then(|approval| approval.approver()).map(str::to_owned),
            arguments_digest: match call.annotation(DIGEST_NOTE) {
                Some(Value::String(digest)) => Some(digest),
                _ => text().map(|text| sha256(&[&text])).inspect(|digest| call.annotate(DIGEST_NOTE, digest.as_str())),
            },
            arguments: keeps_arguments.then(text).flatten().and_then(|text| serde_json::from_slice(&text).ok()),
            attempts: None,
            budget: None,
            caller: call.caller(),
            decision,
            duration_ms: None,
            effect: None,
            error: None,
            error_code: None,
            lost_before: None,
            outcome: None,
            parent_trace_id: call.parent_id().map(str::to_owned),
            policies: call.annotation("policies").and_then(|ids| serde_json::from_value(ids).ok()).unwrap_or_default(),
            reason,
            risk_level: call.definition().risk_level(),
            roles: principal.iter().flat_map(|user| user.roles()).map(str::to_owned).collect(),
            status: None,
            success: None,
            timestamp: SystemTime::now(),
            tool_name: call.tool().to_owned(),
            trace_id: call.id().to_owned(),
            kind: EventKind::Started,
            version: FORMAT_VERSION,
        }
    }

    pub(super) fn ended(call: &CallInfo, outcome: &Outcome<'_>, keeps_arguments: bool) -> Self {
        let mut event = Self::started(call, keeps_arguments);
        let (ending, code) = (outcome.ending, outcome.error.map(Error::code));
        event.kind = match ending {
            Ending::Succeeded => EventKind::Executed,
            Ending::Deferred => EventKind::ApprovalPending,
            Ending::Denied if code == Some(ErrorCode::PolicyDenied) => EventKind::Denied,
            Ending::Denied => EventKind::ApprovalDenied,
            _ => EventKind::Failed,
        };
        (event.outcome, event.attempts) = (Some(ending), Some(outcome.attempts));
        event.duration_ms = Some(outcome.duration.as_millis().try_into().unwrap_or(u64::MAX));
        // A reservation can refuse a call, and a handler can ask for approval, after the decision was made.
        if let Some(request) = outcome.error.and_then(Error::approval_request) {
            (event.decision, event.reason) = (Some("ask"), Some(request.reason.clone()));
        } else if let (EventKind::Denied, Some(error)) = (event.kind, outcome.error) {
            let reason = error.details().get("reason").and_then(|reason| reason.as_str());
            (event.decision, event.reason) = (Some("deny"), reason.map(str::to_owned));
            event.budget = call.annotation("budget").and_then(|name| Some(name.as_str()?.to_owned()));
            if event.budget.is_some() {
                event.policies.clear();
            }
        }
        if ending == Ending::Deferred {
            return event;
        }
        (event.effect, event.status) = (Some(outcome.effect), outcome.status);
        event.success = Some(ending == Ending::Succeeded);
        event.error_code = code.map(ErrorCode::as_str).or((ending == Ending::Dropped).then_some("DROPPED"));
        let message = outcome.error.filter(|_| keeps_arguments).and_then(|error| safe_message(error, call.arguments()));
        event.error = message.or(event.error_code.map(str::to_owned));
        event
    }
}

/// The error's message without the arguments that the log leaves out, which a service may have echoed.
fn safe_message(error: &Error, arguments: &Value) -> Option<String> {
    // Invalid arguments are not kept, so a secret that the complaint quotes beside its name can't be found.
    if arguments.is_null() && canonical::is_secret_key(error.message()) {
        return None;
    }
    let mut message = error.message().to_owned();
    mask_in_message(&mut message, canonical::secret_values(arguments, false));
    message.truncate(message.floor_char_boundary(MAX_ERROR_BYTES));
    Some(message)
}
