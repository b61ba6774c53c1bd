//! An MCP server on stdio that does as little as it can, so that its clients' costs show.

use std::collections::HashMap;
use std::io::Write;

use matimo_spec::Execution;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Result, mock};

matimo::matimo_tools!("upstream");

/// The flag with which the benchmark's own program is this server.
pub const FLAG: &str = "--upstream";

#[derive(Deserialize)]
struct Request {
    id: Option<Value>,
    method: String,
    #[serde(default)]
    params: Params,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Params {
    arguments: Arguments,
}

#[derive(Default, Deserialize)]
struct Arguments {
    bytes: Option<usize>,
}

pub fn serve() -> Result<()> {
    let about = json!({"name": "upstream", "version": "1"});
    let opened = json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about});
    let (opened, listed, mut results) = (opened.to_string(), listing().to_string(), HashMap::new());
    for line in std::io::stdin().lines() {
        let Request { id: Some(id), method, params } = serde_json::from_str(&line?)? else { continue };
        let (key, answer) = match method.as_str() {
            "initialize" => ("result", opened.as_str()),
            "tools/list" => ("result", listed.as_str()),
            "tools/call" => ("result", &**results.entry(params.arguments.bytes).or_insert_with_key(call_result)),
            _ => ("error", r#"{"code":-32601,"message":"no such method"}"#),
        };
        std::io::stdout().write_all(format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"{key}\":{answer}}}\n").as_bytes())?;
    }
    Ok(())
}

fn listing() -> Value {
    let entry = |tool: &matimo::Tool| {
        let Execution::Mcp(mcp) = &tool.definition().execution else { return None };
        let mut entry = mcp.contract.clone();
        entry["name"] = mcp.tool.as_str().into();
        Some(entry)
    };
    json!({"tools": toolset().iter().filter_map(entry).collect::<Vec<_>>()})
}

/// Like real servers, it repeats the structured content as text.
fn call_result(bytes: &Option<usize>) -> String {
    let output = bytes.map_or_else(|| mock::POSTED.to_owned(), mock::issues);
    format!(r#"{{"content":[{}],"structuredContent":{output}}}"#, json!({"type": "text", "text": output}))
}
