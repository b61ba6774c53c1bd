//! Whether a model finished its reply. APIs close the JSON of a call that was cut off, so its
//! arguments can be valid and still lack the part that mattered.

use serde_json::Value;

use super::dialect::Dialect;
use crate::error::{Error, ErrorCode};

/// How the APIs, and the servers that copy them, say that the model ended its turn by itself. Any
/// other reason is taken for an interruption, even `stop_sequence`, which may have matched inside a call.
const FINISHED: [&str; 13] = [
    "",
    "complete",
    "completed",
    "end_turn",
    "eos",
    "eos_token",
    "finish_reason_unspecified",
    "function_call",
    "pause_turn",
    "stop",
    "tool_call",
    "tool_calls",
    "tool_use",
];

/// Parts of the reasons that mean a refusal or a filter, which asking again would not get past.
const REFUSED: [&str; 13] = [
    "armor",
    "block",
    "escalation",
    "filter",
    "guardrail",
    "jailbreak",
    "language",
    "prohibited",
    "pup_limited",
    "recitation",
    "refus",
    "safety",
    "spii",
];

impl Error {
    /// The answer to each tool call in a reply that stopped for this reason, in any API's spelling, or
    /// `None` if the model finished and the calls may run. [`Toolset::answer`](crate::Toolset::answer)
    /// does this itself.
    ///
    /// ```
    /// # use matimo_runtime::Error;
    /// assert!(Error::for_stop_reason("max_tokens").is_some());
    /// assert!(Error::for_stop_reason("tool_use").is_none());
    /// ```
    pub fn for_stop_reason(reason: &str) -> Option<Self> {
        let word = reason.to_ascii_lowercase();
        let is_about = |topics: &[&str]| topics.iter().any(|topic| word.contains(topic));
        let (what, advice) = match &*word {
            word if FINISHED.contains(&word) => return None,
            _ if is_about(&["token", "length", "context", "continuation"]) => {
                ("was cut off", " Make fewer calls at once, or split long content over several calls.")
            }
            _ if is_about(&REFUSED) => ("was refused or filtered", " Tell the user."),
            _ => ("did not finish", " Make the calls again if they are still needed."),
        };
        let message = format!(
            "your reply {what} (`{reason:.60}`), so its arguments may be incomplete, and none of its calls ran.{advice}"
        );
        Some(Self::new(ErrorCode::UnexpectedReply, message))
    }
}

/// Why none of a reply's calls may run. `entries` is the list that holds them.
pub(super) fn refusal(dialect: Dialect, reply: &Value, entries: &[Value]) -> Option<Error> {
    let at = |pointer: &str| reply.pointer(pointer).and_then(Value::as_str);
    let reason = match dialect {
        Dialect::OpenAiChat => {
            let refusal = at("/choices/0/message/refusal").or(at("/refusal")).filter(|text| !text.is_empty());
            refusal.map(|_| "refusal").or(at("/choices/0/finish_reason"))
        }
        Dialect::OpenAiResponses => {
            let mut parts = entries.iter().filter_map(|entry| entry["content"].as_array()).flatten();
            // A hosted tool's own failure is no interruption.
            let written = entries.iter().filter(|entry| entry["type"] == "function_call" || entry["type"] == "message");
            let mut statuses = at("/status").into_iter().chain(written.filter_map(|entry| entry["status"].as_str()));
            let refusal = parts.any(|part| part["type"] == "refusal").then_some("refusal");
            refusal.or(at("/incomplete_details/reason")).or(statuses.find(|status| *status != "completed"))
        }
        // It is `null` only in a stream that has not ended.
        Dialect::Anthropic if reply.get("stop_reason").is_some_and(Value::is_null) => Some("null"),
        Dialect::Anthropic => at("/stop_reason"),
        Dialect::Gemini => at("/candidates/0/finishReason").or(at("/promptFeedback/blockReason")),
        Dialect::Bedrock => at("/stopReason"),
        // The client has read the model's reply, and sends only the call.
        Dialect::Mcp => None,
    };
    Error::for_stop_reason(reason?)
}
