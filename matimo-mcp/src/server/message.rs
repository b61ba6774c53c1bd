//! JSON-RPC framing that rmcp leaves out: batches, and an answer to every unreadable request.

use std::fmt;

use axum::body::Bytes;
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage, GetExtensions, JsonRpcError,
    JsonRpcMessage, JsonRpcVersion2_0, ProtocolVersion, RequestId,
};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer as _};
use serde_json::value::RawValue;
use serde_json::{Deserializer, json};

use super::verbatim::Sent;

/// A batch is answered as a whole, so all of its results are in memory at once.
const MAX_BATCH_MESSAGES: usize = 256;

/// The error to send back, unless the input was blank or a notification.
pub type Refusal = Option<Box<JsonRpcError>>;

pub fn read(json: Bytes) -> Result<ClientJsonRpcMessage, Refusal> {
    let parsed = serde_json::from_slice(&json).map(Call::into_message).or_else(|_| serde_json::from_slice(&json));
    let mut message = parsed.or_else(|error| unreadable(&json, &error))?;
    match &mut message {
        JsonRpcMessage::Request(request) => drop(request.request.extensions_mut().insert(Sent(json))),
        // rmcp reads a request whose id is not valid as a notification.
        JsonRpcMessage::Notification(_) if !Envelope::read(&json).is_notification => {
            return Err(Some(invalid("a request's id must be a string or an integer").into()));
        }
        _ => {}
    }
    Ok(message)
}

fn unreadable(json: &[u8], error: &serde_json::Error) -> Result<ClientJsonRpcMessage, Refusal> {
    if json.trim_ascii().is_empty() {
        return Err(None);
    }
    let (envelope, problem) = (Envelope::read(json), error.to_string());
    if serde_json::from_slice::<IgnoredAny>(json).is_err() && !envelope.is_answer {
        return Err(Some(JsonRpcError::new(None, ErrorData::parse_error(problem, None)).into()));
    }
    // This is JSON, so its id can be trusted, but a value in it may be out of range, as 1e999 is.
    envelope.refuse(if error.is_data() {
        ErrorData::invalid_request(problem, None)
    } else {
        ErrorData::parse_error(problem, None)
    })
}

/// Refuses a message of which only the two ends were kept.
pub fn too_long(start: &[u8], end: &[u8], limit: usize) -> Result<ClientJsonRpcMessage, Refusal> {
    let mut envelope = Envelope::read(start);
    envelope.id = envelope.id.or_else(|| closing_id(end));
    envelope.refuse(ErrorData::invalid_request(format!("the message is over the limit of {limit} bytes"), None))
}

pub fn is_batch(json: &[u8]) -> bool {
    json.trim_ascii_start().starts_with(b"[")
}

/// The messages of a batch. Revision 2025-06-18 removed batches from the protocol.
pub fn split_batch(json: &Bytes, revision: Option<&ProtocolVersion>) -> Result<Vec<Bytes>, Box<JsonRpcError>> {
    let count = serde_json::from_slice::<Vec<IgnoredAny>>(json).map_err(parse_error)?.len();
    let problem = match revision {
        None => "a batch can only follow `initialize`".to_owned(),
        Some(revision) if *revision > ProtocolVersion::V_2025_03_26 => format!("revision {revision} has no batches"),
        Some(_) if !(1..=MAX_BATCH_MESSAGES).contains(&count) => {
            format!("a batch must hold from 1 to {MAX_BATCH_MESSAGES} messages, not {count}")
        }
        Some(_) => {
            let messages: Vec<&RawValue> = serde_json::from_slice(json).map_err(parse_error)?;
            return Ok(messages.iter().map(|message| json.slice_ref(message.get().as_bytes())).collect());
        }
    };
    Err(invalid(problem).into())
}

/// The answer to a batch. One that held no request has none.
pub fn join_batch(replies: &[Vec<u8>]) -> Option<Vec<u8>> {
    (!replies.is_empty()).then(|| [b"[", replies.join(&b',').as_slice(), b"]"].concat())
}

/// JSON-RPC gives `"id": null` to an error about an unreadable request. Revision 2026-07-28 leaves
/// the id out instead, and that is all that rmcp can write.
pub fn serialize_refusal(refusal: &JsonRpcError, revision: Option<&ProtocolVersion>) -> Vec<u8> {
    let mut message = json!(refusal);
    if revision.is_none_or(ProtocolVersion::has_initialize) {
        message["id"] = json!(refusal.id);
    }
    message.to_string().into_bytes()
}

fn invalid(problem: impl Into<String>) -> JsonRpcError {
    JsonRpcError::new(None, ErrorData::invalid_request(problem.into(), None))
}

fn parse_error(error: serde_json::Error) -> JsonRpcError {
    JsonRpcError::new(None, ErrorData::parse_error(error.to_string(), None))
}

/// `tools/call`. As any message, it would be copied and then tried as each kind of request in turn.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    #[serde(rename = "method")]
    _method: CallToolRequestMethod,
    id: RequestId,
    params: CallToolRequestParams,
}

impl Call {
    fn into_message(mut self) -> ClientJsonRpcMessage {
        let meta = self.params.meta.take();
        let mut request = CallToolRequest::new(self.params);
        if let Some(meta) = meta {
            request.extensions.insert(meta);
        }
        JsonRpcMessage::request(request.into(), self.id)
    }
}

/// What could be read of a message before it broke off.
#[derive(Default)]
struct Envelope {
    id: Option<RequestId>,
    is_answer: bool,
    is_notification: bool,
}

impl Envelope {
    fn read(json: &[u8]) -> Self {
        let mut envelope = Self::default();
        // The failure is already known.
        let _ = Deserializer::from_slice(json).deserialize_map(&mut envelope);
        envelope
    }

    /// An answer becomes an error, so that the call which asked stops waiting.
    fn refuse(self, error: ErrorData) -> Result<ClientJsonRpcMessage, Refusal> {
        if self.is_answer {
            return Ok(JsonRpcMessage::error(error, self.id));
        }
        Err((!self.is_notification).then(|| JsonRpcError::new(self.id, error).into()))
    }
}

impl<'a> Visitor<'a> for &mut Envelope {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a message")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut has_method = false;
        while let Some(key) = entries.next_key::<String>()? {
            has_method |= key == "method";
            self.is_answer |= key == "result" || key == "error";
            match key.as_str() {
                "id" => self.id = Some(entries.next_value()?),
                _ => drop(entries.next_value::<IgnoredAny>()?),
            }
        }
        self.is_notification = has_method && self.id.is_none();
        Ok(())
    }
}

/// The `id` that follows the parameters, where the TypeScript SDK writes it.
fn closing_id(end: &[u8]) -> Option<RequestId> {
    let object = [b"{", &end[memchr::memmem::rfind(end, b"\"id\"")?..]].concat();
    // One inside the parameters leaves brackets over.
    serde_json::from_slice::<IgnoredAny>(&object).ok().and(Envelope::read(&object).id)
}
