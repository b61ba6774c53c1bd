//! Passing on the content of a result that came from another MCP server.

use matimo_runtime::{Response, Shown};
use matimo_spec::{Execution, Mcp};
use rmcp::model::ContentBlock;
use serde_json::Value;

/// The blocks to send as they came, and whether they hold all of the result. If not, they are its
/// images, which follow the data: as base64 in JSON, a model could not look at them.
pub fn blocks(reply: &Response, shown: &Shown, fields: Option<&[String]>) -> (Vec<ContentBlock>, bool) {
    let (Execution::Mcp(mcp), None | Some([])) = (&reply.tool().definition().execution, fields) else {
        return (Vec::new(), false);
    };
    let is_cut = !shown.notes.is_empty();
    let json = if is_cut { reply.json() } else { shown.data.as_str().into() };
    let key = if mcp.structured { Mcp::CONTENT_KEY } else { "content" };
    // Most structured results have no blocks, and need not be parsed.
    if !json.contains(key) {
        return (Vec::new(), false);
    }
    let output: Value = serde_json::from_str(&json).unwrap_or_default();
    let all = output[key].as_array().map_or(&[][..], Vec::as_slice);
    // Every revision of the protocol has these two kinds.
    let is_plain = |block: &Value| block["type"] == "text" || block["type"] == "image";
    let is_only_content = !mcp.structured && output.get("structuredContent").is_none();
    let is_whole = !is_cut && is_only_content && !all.is_empty() && all.iter().all(is_plain);
    let sent = all.iter().filter(|block| is_whole || block["type"] == "image");
    (sent.filter_map(|block| serde_json::from_value(block.clone()).ok()).collect(), is_whole)
}
