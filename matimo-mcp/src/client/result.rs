//! A server's result as a tool's output.

use matimo_runtime::{Effect, Error, ErrorCode, Result};
use matimo_spec::Mcp;
use serde_json::{Map, Value, json};

use super::same_json::is_same;

pub fn output(result: Value, mcp: &Mcp) -> Result<Value> {
    let mut result = match result {
        Value::Object(result) if result.contains_key("task") || result.contains_key("taskId") => {
            let error = Error::failed("the MCP server runs this tool as a task, which Matimo can't follow");
            return Err(error.with_effect(Effect::Unknown));
        }
        Value::Object(result) => result,
        _ => Map::new(),
    };
    let blocks = match result.remove("content") {
        Some(Value::Array(blocks)) => blocks,
        _ => Vec::new(),
    };
    let structured = result.remove("structuredContent").filter(|value| !value.is_null());
    if result.get("isError") == Some(&Value::Bool(true)) {
        return Err(reported_failure(blocks, structured));
    }
    match (structured, mcp.structured) {
        (None, false) => Ok(json!({ "content": blocks })),
        (Some(structured), false) => Ok(json!({ "content": blocks, "structuredContent": structured })),
        (Some(mut structured @ Value::Object(_)), true) => {
            let others: Vec<_> = blocks.into_iter().filter(|block| !repeats(block, &structured)).collect();
            if !others.is_empty() {
                structured[Mcp::CONTENT_KEY] = others.into();
            }
            Ok(structured)
        }
        (other, true) => {
            let body = json!({ "content": blocks, "structuredContent": other }).to_string();
            let message = "the MCP server's result lacks the structured content that its tool declares";
            Err(Error::new(ErrorCode::UnexpectedReply, message).with_body(&body).with_effect(Effect::Applied))
        }
    }
}

fn reported_failure(blocks: Vec<Value>, structured: Option<Value>) -> Error {
    let text = blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
    let error = Error::failed(if text.is_empty() { "the MCP server reported a failure" } else { &text });
    structured
        .into_iter()
        .fold(error.with_detail("content", blocks), |it, value| it.with_detail("structuredContent", value))
}

/// Servers repeat their structured content, or one field of it, as text for older clients.
fn repeats(block: &Value, structured: &Value) -> bool {
    let Some(text) = block["text"].as_str() else {
        return structured["content"].as_array().is_some_and(|blocks| blocks.contains(block));
    };
    let fields = structured.as_object().into_iter().flat_map(Map::values);
    [structured].into_iter().chain(fields).any(|value| value.as_str() == Some(text) || is_same(text, value))
}
