//! `output_schema`.

use super::schema::{Position, Reader, Usage, read_types, report_issues};
use crate::load::keys;
use crate::load::library::{Library, ToolFile};
use crate::load::table::{Item, Table};
use crate::{Definition, Execution, Field, Kind};

const ENVELOPE_KEYS: [&str; 4] = ["success", "data", "statusCode", "headers"];

/// Reads the schema as it is declared.
pub(super) fn read(top: Table<'_>, tool: &ToolFile<'_>, library: &mut Library<'_>, definition: &mut Definition) {
    let Some(table) = top.table("output_schema", &keys::OUTPUT) else { return };
    definition.max_response_size = table.get("max_response_size").and_then(Item::count);
    let draft = Reader::of_tool(library, tool, Usage::Output).draft(Some(table), Position::Value);
    read_types(library, Some(tool));
    definition.output = Some(library.resolver.resolve(draft).binary_as_text());
    report_issues(library, Some(tool));
}

/// The TypeScript SDK wraps an HTTP reply, and its tools describe the wrapper.
pub(super) fn unwrap_envelope(definition: &mut Definition) {
    let Some(output) = definition.output.as_ref().map(|output| definition.resolve(output)) else { return };
    if matches!(&output.kind, Kind::Object(fields) if is_envelope(fields))
        && matches!(definition.execution, Execution::Http(_))
    {
        definition.output = output.field("data").map(|field| field.schema.clone());
        definition.enveloped = definition.output.is_some();
    }
}

fn is_envelope(fields: &[Field]) -> bool {
    let mut names = fields.iter().map(|field| field.name.as_str());
    names.clone().any(|name| name == "success") && names.all(|name| ENVELOPE_KEYS.contains(&name))
}
