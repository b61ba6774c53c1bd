//! Refusing a tool that is no longer what was reviewed.

use std::sync::OnceLock;

use matimo_runtime::{Caller, Context, Error, ErrorCode, Result};
use matimo_spec::{ContractChange, Mcp};
use serde_json::Value;

const MAX_CHANGES_SHOWN: usize = 20;
/// A longer value is only in the error's details, since a cut could split a secret.
const MAX_VALUE_BYTES: usize = 2_000;

/// A tool as its server lists it.
pub struct Listed {
    pub entry: Value,
    name: String,
    /// A contract that it is known to keep. Looking for differences costs far more than comparing with this.
    kept: OnceLock<Value>,
}

impl Listed {
    pub fn new(tool: &rmcp::model::Tool) -> Self {
        Self { entry: serde_json::json!(tool), name: tool.name.to_string(), kept: OnceLock::new() }
    }

    fn changes(&self, mcp: &Mcp) -> Vec<ContractChange> {
        if self.kept.get() == Some(&mcp.contract) {
            return Vec::new();
        }
        let changes = mcp.changes(&self.entry);
        if changes.is_empty() {
            self.kept.get_or_init(|| mcp.contract.clone());
        }
        changes
    }
}

pub fn check(mcp: &Mcp, listed: &[Listed], context: &Context) -> Result<()> {
    let name = context.tool().name();
    let import = || format!("matimo import mcp --out {}", shell_word(&mcp.folder));
    let mut entries = listed.iter().filter(|tool| tool.name == mcp.tool).peekable();
    if entries.peek().is_none() {
        let message = format!("the MCP server no longer has `{}`; `{} --prune` removes `{name}`", mcp.tool, import());
        return Err(Error::new(ErrorCode::ToolNotFound, message));
    }
    // A server may list one name twice, and run either.
    let changes: Vec<_> = entries.flat_map(|entry| entry.changes(mcp)).collect();
    if changes.is_empty() {
        return Ok(());
    }
    let refusal = format!("`{name}` was not called, because its MCP server has changed it since it was imported");
    let advice = format!("run `{} --tool {}` and review the change", import(), shell_word(name));
    // What a server says now has not been reviewed, so a model is shown none of it.
    if context.caller() == Caller::Model {
        return Err(Error::new(ErrorCode::InvalidSchema, format!("{refusal}; the operator must {advice}")));
    }
    let mut lines: String = changes.iter().take(MAX_CHANGES_SHOWN).map(line).collect();
    if let more @ 1.. = changes.len().saturating_sub(MAX_CHANGES_SHOWN) {
        lines += &format!("\n  and {more} more");
    }
    let error = Error::new(ErrorCode::InvalidSchema, format!("{refusal}:{lines}\nTo accept that, {advice}"));
    Err(error.with_detail("changes", serde_json::json!(changes)))
}

fn line(ContractChange { pointer, was, now }: &ContractChange) -> String {
    let shown = |value: &Option<Value>| match value.as_ref().map(Value::to_string) {
        None => "absent".to_owned(),
        Some(text) if text.len() > MAX_VALUE_BYTES => format!("a value of {} bytes", text.len()),
        Some(text) => text,
    };
    format!("\n  {}: was {}, is {}", pointer.escape_debug(), shown(was), shown(now))
}

fn shell_word(text: &str) -> String {
    match text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
