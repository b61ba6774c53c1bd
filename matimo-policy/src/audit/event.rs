//! What the log says about a call.

use std::time::SystemTime;

use matimo_runtime::__private::mask_in_message;
use matimo_runtime::{
    Approval, CallInfo, Caller, Decision, Effect, Ending, Error, ErrorCode, Outcome, Principal, Value,
};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::canonical::{self, Secrets};
use super::chain::sha256;

const FORMAT_VERSION: u32 = 1;
const MAX_ERROR_BYTES: usize = 2000;
/// The annotation that saves a call's ending from hashing its arguments again.
const DIGEST_NOTE: &str = "matimo.audit.digest";

/// What happened. The endings are named as in Matimo's other SDKs.
#[derive(Clone, Copy, Serialize)]
enum EventKind {
    #[serde(rename = "tool:started")]
    Started,
    #[serde(rename = "tool:approval_pending")]
    ApprovalPending,
    #[serde(rename = "tool:approval_denied")]
    ApprovalDenied,
    #[serde(rename = "tool:execution_denied")]
    Denied,
    #[serde(rename = "tool:executed")]
    Executed,
    #[serde(rename = "tool:execution_failed")]
    Failed,
}

/// One moment of one call. The manual's page on the log explains the fields.
// The fields are in the order of their JSON names, so that this is canonical JSON as it is.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approver: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments_digest: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    budget: Option<Value>,
    caller: Caller,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<Effect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_before: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Ending>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent_trace_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    policies: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    risk_level: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    roles: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    success: Option<bool>,
    #[serde(serialize_with = "rfc3339")]
    timestamp: SystemTime,
    tool_name: &'a str,
    trace_id: &'a str,
    #[serde(rename = "type")]
    kind: EventKind,
    version: u32,
}

fn rfc3339<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&timestamp(*time))
}

pub(super) fn timestamp(time: SystemTime) -> impl std::fmt::Display {
    humantime::format_rfc3339_millis(time.max(SystemTime::UNIX_EPOCH))
}

impl<'a> Event<'a> {
    /// The event for a call that is about to be sent.
    pub fn started(call: &'a CallInfo, keeps_arguments: bool) -> Self {
        let noted_digest = call.annotation(DIGEST_NOTE);
        let needs_text = (keeps_arguments || noted_digest.is_none()) && !call.arguments().is_null();
        let text = needs_text.then(|| canonical::to_vec(call.arguments(), Secrets::Redacted));
        let digest = noted_digest.or_else(|| {
            let digest = Value::from(sha256(&[text.as_ref()?]));
            call.annotate(DIGEST_NOTE, digest.clone());
            Some(digest)
        });
        let (decision, reason) = match call.decision() {
            None => (None, None),
            Some(Decision::Allow) => (Some("allow"), None),
            Some(Decision::Ask(reason)) => (Some("ask"), Some(reason.as_str())),
            Some(Decision::Deny(reason)) => (Some("deny"), Some(reason.as_str())),
        };
        let (principal, approval) = (call.principal(), call.approval());
        Self {
            agent_id: principal.map(Principal::id),
            approval_reason: approval.and_then(Approval::reason),
            approved: approval.map(Approval::is_granted),
            approver: approval.and_then(Approval::approver),
            arguments_digest: digest,
            arguments: text.filter(|_| keeps_arguments).and_then(|text| serde_json::from_slice(&text).ok()),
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
            parent_trace_id: call.parent_id(),
            policies: call.annotation("policies").filter(is_list_of_ids),
            reason,
            risk_level: call.definition().risk_level(),
            roles: principal.iter().flat_map(|user| user.roles()).collect(),
            status: None,
            success: None,
            timestamp: SystemTime::now(),
            tool_name: call.tool(),
            trace_id: call.id(),
            kind: EventKind::Started,
            version: FORMAT_VERSION,
        }
    }

    pub fn ended(call: &'a CallInfo, outcome: &Outcome<'a>, keeps_arguments: bool) -> Self {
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
            (event.decision, event.reason) = (Some("ask"), Some(request.reason.as_str()));
        } else if let (EventKind::Denied, Some(error)) = (event.kind, outcome.error) {
            let reason = error.details().get("reason").and_then(|reason| reason.as_str());
            (event.decision, event.reason) = (Some("deny"), reason);
            event.budget = call.annotation("budget").filter(Value::is_string);
            if event.budget.is_some() {
                event.policies = None;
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

fn is_list_of_ids(note: &Value) -> bool {
    note.as_array().is_some_and(|ids| !ids.is_empty() && ids.iter().all(Value::is_string))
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
