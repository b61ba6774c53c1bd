//! The parameters that callers pass.

use super::credentials::Credentials;
use super::is_portable;
use super::schema::{Position, Reader, Usage, limited, read_types, report_issues};
use crate::load::findings::Warning;
use crate::load::library::{Library, ToolFile};
use crate::load::source::Span;
use crate::load::table::{Item, Table};
use crate::load::yaml::Node;
use crate::resolve::draft::{Additional, Draft};
use crate::{Field, Kind};

/// The parameters that callers pass, each with the place of its name. Those that are credentials
/// go to `credentials` instead.
pub(super) fn read<'a>(
    top: Table<'a>,
    tool: &ToolFile<'_>,
    library: &mut Library<'_>,
    credentials: &mut Credentials<'a>,
) -> Vec<(Field, Span)> {
    let Some(parameters) = top.get("parameters") else {
        return Vec::new();
    };
    let is_json_schema = parameters.node.get("type").and_then(Node::spelling) == Some("object");
    let parameters = match parameters.node.get("properties") {
        Some(properties) if is_json_schema => {
            parameters.error(
                "`parameters` is a map of names, not a JSON Schema",
                "move what is under `properties` up here, and mark each with `required: true`",
            );
            Item::new("properties", properties, parameters.findings)
        }
        _ => parameters,
    };
    let mut reader = Reader::of_tool(library, tool, Usage::Parameter);
    let (mut properties, mut written) = (Vec::new(), Vec::new());
    for (at, item) in limited(parameters, Usage::Parameter) {
        let table = reader.table(item);
        let (mut field, draft) = reader.field(item.name, table, Position::Parameter);
        let is_secret = table.and_then(|table| table.flag("secret")) == Some(true);
        if credentials.take_parameter(item.name, at, is_secret) {
            if let Some(default) = table.and_then(|table| table.get("default")) {
                default.warn(
                    Warning::NoEffect,
                    format!("`{}` is a credential, so its default is not used", item.name),
                    "remove the default; a value that never changes can go in the template",
                );
            }
            continue;
        }
        if item.name.is_empty() {
            (item.findings).error(at, "a parameter has no name", "give it one");
        } else if !is_portable(item.name, "_-.") {
            item.findings.warn(
                Warning::UnportableName,
                at,
                format!("some model APIs refuse a parameter named `{}`", item.name),
                "use ASCII letters, digits and `_`; the key that it is sent under can stay as it is",
            );
        }
        let setting = table.and_then(|table| table.get("default_setting"));
        field.default_setting = setting.and_then(|setting| credentials.setting(setting));
        properties.push((field, draft));
        written.push((at, setting));
    }
    let all = Draft { at: reader.place(parameters), properties, additional: Additional::Forbidden, ..Draft::default() };
    let all = library.resolver.add(all);
    read_types(library, Some(tool));
    let resolved = library.resolver.resolve(all);
    report_issues(library, Some(tool));
    let Kind::Object(fields) = resolved.kind else { return Vec::new() };
    let placed = fields.into_iter().zip(written).map(|(field, (at, setting))| {
        if let Some(setting) = setting.filter(|_| field.required || field.schema.default.is_some()) {
            setting.error("this setting would never be used", "remove `required` and `default`");
        }
        (field, at)
    });
    placed.collect()
}
