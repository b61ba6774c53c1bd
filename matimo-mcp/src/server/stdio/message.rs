//! Reading a line as a message, or finding whom to tell that it is none.

use std::fmt;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage, GetExtensions, JsonRpcMessage,
    JsonRpcVersion2_0, RequestId, ServerJsonRpcMessage,
};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer as _};
use serde_json::Deserializer;

use super::lines::Line;
use crate::server::verbatim::Sent;

/// PowerShell starts its output with one.
const BOM: &[u8] = "\u{feff}".as_bytes();

/// The error to send back, unless the line was blank or a notification.
type Refusal = Option<Box<ServerJsonRpcMessage>>;

pub fn read(line: Line) -> Result<ClientJsonRpcMessage, Refusal> {
    let mut line = match line {
        Line::Whole(line) => line,
        Line::TooLong { start, end, limit } => {
            let mut envelope = Envelope::read(&start);
            envelope.id = envelope.id.or_else(|| closing_id(&end));
            let message = format!("the message is over the limit of {limit} bytes");
            return envelope.refuse(ErrorData::invalid_request(message, None));
        }
    };

    if line.starts_with(BOM) {
        line.drain(..BOM.len());
    }
    let json = line.as_slice();
    let parsed = serde_json::from_slice(json).map(Call::into_message).or_else(|_| serde_json::from_slice(json));
    let mut message = parsed.or_else(|error| match json.trim_ascii() {
        [] => Err(None),
        _ if error.is_data() => Envelope::read(json).refuse(ErrorData::invalid_request(error.to_string(), None)),
        _ => Envelope::read(json).refuse(ErrorData::parse_error(error.to_string(), None)),
    })?;
    if let JsonRpcMessage::Request(request) = &mut message {
        request.request.extensions_mut().insert(Sent(line.into()));
    }
    Ok(message)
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
        Err((!self.is_notification).then(|| JsonRpcMessage::error(error, self.id).into()))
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
