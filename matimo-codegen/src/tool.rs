//! One tool: a function, and in the module of the same name its definition.

use matimo_spec::Execution;
use matimo_spec::load::CheckedTool;

use crate::embed::json_literal;
use crate::types::{Plan, ToolSchemas};
use crate::{docs, ident};

/// The tool's function, and what its module has beside its types.
pub(crate) fn generate<'a>(
    checked: &CheckedTool,
    schemas: &'a ToolSchemas<'a>,
    plan: &Plan<'a>,
    has_named_types: bool,
) -> (String, String) {
    let (definition, name) = (&checked.definition, ident(checked.path.last().map_or("", String::as_str)));
    let (is_foreign, item) = plan.reply_types(schemas);
    let mut function = docs::tool(definition);
    match definition.deprecated.as_ref().map(|note| docs::escape(note).join(" ")) {
        Some(note) if note.is_empty() => function.push_str("#[deprecated]\n"),
        Some(note) => emit!(function, "#[deprecated = {note:?}]\n"),
        None => {}
    }
    // Deeper down, a module around it allows this.
    if checked.path.len() == 1 {
        function.push_str("#[allow(dead_code, private_interfaces)]\n");
    }
    let paging = if item.is_some() { format!(", __matimo::Paged<{name}::Item>") } else { String::new() };
    emit!(function, "#[inline]\npub fn {name}(params: {name}::Params) -> __matimo::Call<{name}::Output{paging}> {{\n");
    let through = |is_foreign| if is_foreign { "_serde" } else { "" };
    let call = format!("{name}::TOOL.call{}(&params)", through(is_foreign));
    match &item {
        Some(item) => emit!(function, "__matimo::__private::paged{}({call})\n}}\n", through(item.is_foreign)),
        None => emit!(function, "{call}\n}}\n"),
    }

    let mut items = String::new();
    for feature in definition.features() {
        emit!(items, "__matimo::__private::require::{feature}!({:?});\n", definition.missing_feature_message(feature));
    }
    if let Some(item) = item {
        emit!(items, "/// What `.items()` yields.\npub type Item = {};\n", item.text);
    }
    let mut embedded =
        format!("__matimo::__private::Embedded::new({})", json_literal(serde_json::to_string(definition)));
    if has_named_types {
        embedded.push_str(".with_types(__types)");
    }
    if let Some(file) = &checked.handler {
        emit!(items, "#[path = {:?}]\n#[warn(dead_code)]\nmod handler;\n", file.to_string_lossy());
        embedded.push_str(".with_handler(|| __matimo::__private::Handler::new::<Params, Output, _>(handler::run))");
    }
    if matches!(definition.execution, Execution::Mcp(_)) {
        embedded.push_str(".with_handler(__matimo::__mcp_handler!())");
    }
    emit!(items, "#[doc(hidden)]\npub static TOOL: __matimo::__private::Embedded = {embedded};\n");
    (function, items)
}
