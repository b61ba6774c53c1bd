//! Refusing a tool that is no longer what was reviewed.

use matimo_runtime::{Caller, Context, Error, ErrorCode, Result};
use matimo_spec::{ContractChange, Mcp};
use serde_json::Value;

const MAX_CHANGES_SHOWN: usize = 20;
/// A longer value is only in the error's details, since a cut could split a secret.
const MAX_VALUE_BYTES: usize = 2_000;

pub fn check(mcp: &Mcp, listed: &[Value], context: &Context) -> Result<()> {
    let name = context.tool().name();
    let import = format!("matimo import mcp --out {}", shell_word(&mcp.folder));
    let mut entries = listed.iter().filter(|tool| tool["name"] == mcp.tool.as_str()).peekable();
    if entries.peek().is_none() {
        let message = format!("the MCP server no longer has `{}`; `{import} --prune` removes `{name}`", mcp.tool);
        return Err(Error::new(ErrorCode::ToolNotFound, message));
    }
    // A server may list one name twice, and run either.
    let changes: Vec<_> = entries.flat_map(|entry| mcp.changes(entry)).collect();
    if changes.is_empty() {
        return Ok(());
    }
    let refusal = format!("`{name}` was not called, because its MCP server has changed it since it was imported");
    let advice = format!("run `{import} --tool {}` and review the change", shell_word(name));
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
