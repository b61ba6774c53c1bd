//! JSON text that passes through rmcp unchanged.
//!
//! rmcp's messages hold a `Value`, which rounds long numbers. So a request keeps its text beside
//! it. On our own transports, a result's structured content travels as a string in a marked
//! object, and is put back in that object's place as the message is written.

use std::sync::LazyLock;

use axum::body::Bytes;
use axum::http::request::Parts;
use matimo_spec::validate;
use memchr::memmem::Finder;
use rmcp::model::{Extensions, JsonRpcMessage, JsonRpcResponse, ServerJsonRpcMessage, ServerResult};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::generate_token;

/// A request as the client wrote it.
#[derive(Clone)]
pub struct Sent(pub Bytes);

/// The complaint about a number in a call's arguments that was rounded as they were read.
pub fn rounded_number(arguments: &Value, extensions: &Extensions) -> Option<String> {
    #[derive(Deserialize)]
    struct Request<'a> {
        #[serde(borrow)]
        params: &'a RawValue,
    }
    if !has_float(arguments) {
        return None;
    }
    let Sent(text) = sent(extensions)?;
    let request = serde_json::from_slice::<Request>(text).map_err(|error| error.to_string());
    request.and_then(|request| validate::parse_exact(request.params.get())).err()
}

/// Only our own transports keep a request's text.
fn sent(extensions: &Extensions) -> Option<&Sent> {
    extensions.get().or_else(|| extensions.get::<Parts>()?.extensions.get())
}

fn has_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(entries) => entries.values().any(has_float),
        other => other.is_f64(),
    }
}

/// Random, and never written out, so that no one's data can pass for it.
static MARK: LazyLock<String> = LazyLock::new(generate_token);
static OPENING: LazyLock<Finder<'static>> =
    LazyLock::new(|| Finder::new(&format!(r#"{{"name":"{}""#, *MARK)).into_owned());

/// This valid JSON text as the structured content of the reply to a request, and whether a number
/// in it had to be rounded.
pub fn structured_content(mut json: String, request: &Extensions) -> (Value, bool) {
    replace_half_pairs(&mut json);
    if sent(request).is_some() {
        let stand_in = [("name".to_owned(), MARK.as_str().into()), ("text".to_owned(), json.into())];
        return (Map::from_iter(stand_in).into(), false);
    }
    let rounded = |_| (serde_json::from_str(&json).unwrap_or_else(|_| Map::new().into()), true);
    validate::parse_exact(&json).map_or_else(rounded, |exact| (exact, false))
}

#[derive(Deserialize)]
struct StandIn {
    text: String,
}

/// Half a surrogate pair, as in text cut short in JavaScript, is valid JSON. But strict clients
/// drop the whole message for it, and then wait for ever.
fn replace_half_pairs(json: &mut String) {
    let unit = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut next = 0;
    while let Some(at) = json.get(next..).and_then(|rest| rest.find('\\')).map(|offset| next + offset) {
        next = at + 2;
        match (unit(json, at), unit(json, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 12,
            (Some(0xd800..0xe000), _) => json.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
}

/// A message's bytes. Its text is taken out first, which spares escaping it and reading it back.
pub fn serialize(mut message: ServerJsonRpcMessage) -> serde_json::Result<Vec<u8>> {
    let held = match &mut message {
        JsonRpcMessage::Response(JsonRpcResponse { result, .. }) => text_in(result),
        _ => None,
    };
    let text = held.map(std::mem::take).unwrap_or_default();
    let mut bytes = Vec::with_capacity(256 + text.len() * 5 / 2);
    serde_json::to_writer(&mut bytes, &message)?;
    put_back(bytes, Some(text))
}

fn text_in(result: &mut ServerResult) -> Option<&mut String> {
    let ServerResult::CallToolResult(call) = result else { return None };
    match call.structured_content.as_mut()?.get_mut("text")? {
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// A message that rmcp has serialized, with its stand-in replaced by the text.
pub fn restore(message: Vec<u8>) -> serde_json::Result<Vec<u8>> {
    put_back(message, None)
}

fn put_back(mut message: Vec<u8>, taken: Option<String>) -> serde_json::Result<Vec<u8>> {
    let Some(start) = OPENING.find(&message) else { return Ok(message) };
    let mut objects = serde_json::Deserializer::from_slice(&message[start..]).into_iter::<StandIn>();
    let held = objects.next().transpose()?.map(|stand_in| stand_in.text);
    let end = start + objects.byte_offset();
    let mut json = taken.or(held).unwrap_or_default().into_bytes();
    // A line break ends a message on either transport, and in JSON it is only spacing.
    json.iter_mut().for_each(|byte| *byte = if matches!(byte, b'\n' | b'\r') { b' ' } else { *byte });
    let rest = message.split_off(end);
    message.truncate(start);
    message.extend_from_slice(&json);
    message.extend_from_slice(&rest);
    Ok(message)
}
