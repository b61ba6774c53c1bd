//! Tools that an MCP server runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Command, Http, child_pointer};

/// The parts of a server's entry for a tool that say what the tool means.
const CONTRACT_KEYS: [&str; 4] = ["description", "annotations", "inputSchema", "outputSchema"];

/// A tool of an MCP server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mcp {
    /// How to reach the server.
    pub server: McpServer,
    /// The server's name for the tool.
    pub tool: String,
    /// What the server said of the tool when it was imported.
    pub contract: Value,
    /// The output is the result's structured content, and not the whole result.
    pub structured: bool,
    /// The folder of the provider file, for the command that imports the tool again.
    pub folder: String,
}

/// How to reach an MCP server. Its templates hold credentials, and never an argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum McpServer {
    /// A program that speaks the protocol on its standard streams.
    Stdio(Command),
    /// The URL and headers of a Streamable HTTP endpoint.
    Http(Box<Http>),
}

/// A value in a contract that is not as it was.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ContractChange {
    /// Where it is, as a JSON pointer.
    pub pointer: String,
    /// What the definition has.
    pub was: Option<Value>,
    /// What the server has.
    pub now: Option<Value>,
}

impl Mcp {
    /// In structured output, this key holds the content blocks that do not merely repeat it.
    pub const CONTENT_KEY: &str = "mcp_content";

    /// The contract of a tool as `tools/list` gives it.
    pub fn contract_of(listed: &Value) -> Value {
        let parts = CONTRACT_KEYS.into_iter().filter_map(|key| Some((key.to_owned(), listed.get(key)?.clone())));
        Value::Object(parts.collect::<Map<_, _>>())
    }

    /// How a tool as `tools/list` gives it differs from the contract. The order of keys, of
    /// `required` and of `enum` does not count, and a key that is `null` counts as absent.
    pub fn changes(&self, listed: &Value) -> Vec<ContractChange> {
        let mut values = BTreeMap::<String, [Option<Value>; 2]>::new();
        for (side, contract) in [&self.contract, listed].into_iter().enumerate() {
            for key in CONTRACT_KEYS {
                for_each_leaf(format!("/{key}"), &contract[key], &mut |pointer, value| {
                    values.entry(pointer).or_default()[side] = Some(value);
                });
            }
        }
        let changed = values.into_iter().filter(|(_, [was, now])| was != now);
        changed.map(|(pointer, [was, now])| ContractChange { pointer, was, now }).collect()
    }
}

fn for_each_leaf(pointer: String, value: &Value, visit: &mut dyn FnMut(String, Value)) {
    match value {
        Value::Null => {}
        Value::Object(entries) if entries.values().all(Value::is_null) => visit(pointer, Map::new().into()),
        Value::Object(entries) => {
            for (key, inner) in entries {
                for_each_leaf(child_pointer(&pointer, key), inner, visit);
            }
        }
        Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => {
            for (index, inner) in items.iter().enumerate() {
                for_each_leaf(format!("{pointer}/{index}"), inner, visit);
            }
        }
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(without_zero_fraction).collect();
            if pointer.ends_with("/required") || pointer.ends_with("/enum") {
                items.sort_by_cached_key(Value::to_string);
            }
            visit(pointer, items.into());
        }
        scalar => visit(pointer, without_zero_fraction(scalar)),
    }
}

/// `1.0` and `1` are one number in JSON.
fn without_zero_fraction(value: &Value) -> Value {
    match value.as_f64() {
        Some(number) if value.is_f64() && number.fract() == 0.0 && number.abs() < 9e15 => (number as i64).into(),
        _ => value.clone(),
    }
}
