//! Parameters and their schemas.

use std::collections::HashSet;

use serde_json::Value;

use super::credentials::Credentials;
use super::{bounds, is_portable};
use crate::load::findings::Warning;
use crate::load::keys;
use crate::load::source::Span;
use crate::load::table::{Item, Table};
use crate::load::yaml::{Mistake, Node, Yaml};
use crate::{Field, Kind, Schema, Style, nearest, validate};

/// Names are compared with one another, in time that grows with the square of their number.
const MOST_FIELDS: usize = 2_000;
/// A default takes in the defaults of the properties inside it, so its size can multiply at each level.
const LARGEST_DEFAULT: usize = 64 << 10;
/// No reader needs more sample values of one parameter.
const MOST_SAMPLES: usize = 20;

/// The parameters that callers pass, each with the place of its name. Those that are credentials
/// go to `credentials` instead.
pub(super) fn read<'a>(top: Table<'a>, credentials: &mut Credentials<'a>) -> Vec<(Field, Span)> {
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
    let mut ordinary = Vec::new();
    for (at, item) in limited(parameters) {
        let table = declaration(item);
        let mut field = field(item, table, true);
        let is_secret = table.and_then(|table| table.flag("secret")) == Some(true);
        if credentials.take_parameter(item.name, at, is_secret) {
            if let Some(default) = table.and_then(|table| table.get("default")) {
                default.warn(
                    Warning::NoEffect,
                    format!("`{}` is a credential, so its default is not used", item.name),
                    "remove the default; a value that never changes can stand in the template",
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
        if let Some(setting) = table.and_then(|table| table.get("default_setting")) {
            if field.required || field.schema.default.is_some() {
                setting.error("this setting would never be used", "remove `required` and `default`");
            }
            field.default_setting = credentials.setting(setting);
        }
        ordinary.push((field, at));
    }
    ordinary
}

fn limited(map: Item<'_>) -> impl Iterator<Item = (Span, Item<'_>)> {
    if map.node.entries().len() > MOST_FIELDS {
        let message = format!("`{}` has more than {MOST_FIELDS} entries", map.name);
        map.error(message, "group them into objects, or split the tool");
    }
    map.map().take(MOST_FIELDS)
}

fn declaration(item: Item<'_>) -> Option<Table<'_>> {
    let name = item.name;
    let help = match &item.node.value {
        Yaml::Map(_) => return item.table(&keys::PARAMETER),
        Yaml::Text(kind) if kind.bytes().all(|byte| byte.is_ascii_lowercase()) && keys::TOP.key(name).is_none() => {
            format!("write `{name}: {{type: {kind}}}`")
        }
        _ if keys::PARAMETER.key(name).is_some() => {
            format!("indent it more if it describes the entry above, or write `{name}: {{type: string}}`")
        }
        _ if keys::TOP.key(name).is_some() => "indent it less: it goes at the top level".to_owned(),
        _ => format!("write `{name}: {{type: string}}`"),
    };
    item.mismatch("a map with a `type`", help)
}

fn field(item: Item<'_>, table: Option<Table<'_>>, is_parameter: bool) -> Field {
    let name = item.name.to_owned();
    let Some(table) = table else {
        return Field { name, ..Field::default() };
    };
    let schema = schema(table, is_parameter);
    let required = table.get("required").filter(|it| !lists_properties(*it, &schema.kind));
    Field {
        name,
        required: required.and_then(Item::flag) == Some(true) && schema.default.is_none(),
        style: table.choice("style").and_then(Style::named),
        path_segments: table.flag("path_segments") == Some(true),
        allow_flag: table.flag("allow_flag") == Some(true),
        default_setting: None,
        schema,
    }
}

fn lists_properties(required: Item<'_>, kind: &Kind) -> bool {
    matches!(required.node.value, Yaml::List(_)) && matches!(kind, Kind::Object(_) | Kind::Map(_))
}

fn schema(table: Table<'_>, is_parameter: bool) -> Schema {
    if !is_parameter && table.flag("secret") == Some(true) {
        table.item.error(
            "only a whole parameter can be `secret`",
            "make it a parameter of its own, with a placeholder of its own",
        );
    }
    if let Some(setting) = table.get("default_setting").filter(|_| !is_parameter) {
        setting.error("only a whole parameter can have a `default_setting`", "make it a parameter of its own");
    }
    let mut schema = Schema {
        description: table.text("description").unwrap_or_default().trim().to_owned(),
        nullable: table.flag("nullable") == Some(true),
        format: table.text("format").map(str::to_owned),
        ..Schema::default()
    };
    let Some(type_name) = type_name(table, is_parameter) else {
        return schema;
    };
    schema.kind = kind(table, type_name);
    let refined = match (&schema.kind, schema.format.as_deref()) {
        (Kind::Number | Kind::Integer, Some("integer")) => Some(Kind::Integer),
        (Kind::String, Some("binary")) => Some(Kind::Binary),
        _ => None,
    };
    if let Some(kind) = refined {
        (schema.kind, schema.format) = (kind, None);
    }
    bounds::read(table, &mut schema);
    if let Some(listed) = table.get("enum") {
        schema.choices = choices(listed, &schema);
    }
    schema.default = table.get("default").and_then(|item| {
        let refuse = |reason| {
            let help = "give a value that fits, or remove the default";
            item.error(format!("the default {reason}"), help);
        };
        let is_large = |value: &Value| value.to_string().len() > LARGEST_DEFAULT;
        match fitted(item, &schema) {
            Ok(value) if is_large(&value) => Err(format!("is over {} KiB as JSON", LARGEST_DEFAULT >> 10)),
            fitted => fitted,
        }
        .map_err(refuse)
        .ok()
    });
    schema.examples = samples(table, &schema);
    schema
}

/// Inside `items` and `properties` the type may be left out, as JSON Schema allows.
fn type_name(table: Table<'_>, is_parameter: bool) -> Option<&'static str> {
    match table.get("type") {
        Some(item) if matches!(item.node.value, Yaml::List(_)) => {
            item.mismatch("one word", "write one type, with `nullable: true` if `null` is a value; or `type: any`")
        }
        Some(item) => item.choice(),
        None if is_parameter => {
            table.missing("type", "string");
            None
        }
        None if table.get("properties").is_some() => Some("object"),
        None if table.get("items").is_some() => Some("array"),
        None => Some("any"),
    }
}

fn kind(table: Table<'_>, type_name: &str) -> Kind {
    for (key, owner) in [("items", "array"), ("properties", "object")] {
        if let Some(item) = table.get(key).filter(|_| type_name != owner) {
            let message = format!("`{key}` describes an {owner}, but the type is `{type_name}`");
            item.error(
                message,
                match type_name {
                    "array" => "move it under `items`, with `type: object`".to_owned(),
                    _ => format!("write `type: {owner}`, or remove `{key}`"),
                },
            );
        }
    }
    match type_name {
        "string" => Kind::String,
        "number" => Kind::Number,
        "integer" => Kind::Integer,
        "boolean" => Kind::Boolean,
        "array" => {
            let items = table.get("items").and_then(declaration);
            Kind::Array(Box::new(items.map(|it| schema(it, false)).unwrap_or_default()))
        }
        "object" => object(table),
        _ => Kind::Any,
    }
}

fn object(table: Table<'_>) -> Kind {
    let properties = table.get("properties").into_iter().flat_map(limited);
    let mut fields: Vec<_> = properties.map(|(_, item)| field(item, declaration(item), false)).collect();
    let required = table.get("required");
    let required = required.filter(|item| matches!(item.node.value, Yaml::List(_)));
    for item in required.into_iter().flat_map(Item::list).take(MOST_FIELDS) {
        let Some(name) = item.text() else { continue };
        if let Some(field) = fields.iter_mut().find(|field| field.name == name) {
            field.required = field.schema.default.is_none();
        } else if fields.is_empty() {
            let message = format!("`{name}` can't be required of an object with no `properties`");
            item.warn(Warning::NoEffect, message, "describe the object's `properties`");
        } else if !item.findings.is_full() {
            let help = match nearest(name, fields.iter().map(|field| field.name.as_str())) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "add it under `properties`, or remove it here".to_owned(),
            };
            item.error(format!("`{name}` is required, but is not a property"), help);
        }
    }
    match fields.is_empty() {
        true => Kind::Map(Box::default()),
        false => Kind::Object(fields),
    }
}

fn choices(listed: Item<'_>, schema: &Schema) -> Vec<Value> {
    if matches!(&listed.node.value, Yaml::List(items) if items.iter().all(Node::is_null)) {
        listed.error("`enum` lists no value", "list the values, or remove it");
    }
    let help = match schema.kind {
        Kind::Array(_) => "to limit what the array holds, put `enum` under `items`",
        _ => "change the value or the type; `null` needs `nullable: true`, or quotes if it is text",
    };
    let mut seen = HashSet::new();
    let mut choices = Vec::new();
    for item in listed.list() {
        match fitted(item, schema) {
            Ok(Value::Null) if schema.nullable => {}
            Ok(choice) => choices.extend(seen.insert(choice.to_string()).then_some(choice)),
            Err(reason) => item.error(format!("a value of the enum {reason}"), help),
        }
    }
    choices
}

/// The parameter's `example` and `examples`, without those that would mislead an agent.
fn samples(table: Table<'_>, schema: &Schema) -> Vec<Value> {
    let several = table.get("examples").map(Item::one_or_more);
    let items = table.get("example").into_iter();
    let items = items.chain(several.unwrap_or_default()).take(MOST_SAMPLES);
    let fitting = items.filter_map(|item| {
        let mut value = typed(item.node, schema, &mut |_| {});
        let refuse = |problems: Vec<_>| {
            let message = format!("the example {}", reasons(&problems));
            item.warn(Warning::InvalidExample, message, "give a value that fits");
        };
        validate::value(schema, &mut value).map_err(refuse).ok()?;
        Some(value)
    });
    fitting.collect()
}

/// The value as the runtime would have it after validation, or why it does not fit.
fn fitted(item: Item<'_>, schema: &Schema) -> Result<Value, String> {
    let mut is_json = true;
    let mut value = typed(item.node, schema, &mut |why| {
        item.findings.mistake(why);
        is_json = false;
    });
    match validate::value(schema, &mut value) {
        Err(problems) if is_json => Err(reasons(&problems)),
        _ => Ok(value),
    }
}

fn reasons(problems: &[validate::Problem]) -> String {
    let reasons: Vec<_> = problems.iter().map(ToString::to_string).collect();
    let lead = match problems.first() {
        Some(first) if !first.path.is_empty() => "does not fit: ",
        _ => "",
    };
    format!("{lead}{}", reasons.join("; "))
}

/// A node as JSON, read as the schema expects: a string keeps its spelling, and `yes` is true.
pub(super) fn typed(node: &Node<'_>, schema: &Schema, refuse: &mut dyn FnMut(Mistake)) -> Value {
    match (&schema.kind, &node.value) {
        (Kind::String, Yaml::Bool(text) | Yaml::Number(text, _)) => Value::from(&**text),
        (Kind::Boolean, _) if node.as_flag().is_some() => node.as_flag().into(),
        (Kind::Array(inner), Yaml::List(items)) => items.iter().map(|item| typed(item, inner, refuse)).collect(),
        (Kind::Object(fields), Yaml::Map(_)) => typed_object(node, fields, refuse),
        _ => node.to_json(refuse),
    }
}

pub(super) fn typed_object(map: &Node<'_>, fields: &[Field], refuse: &mut dyn FnMut(Mistake)) -> Value {
    let entries = map.entries().iter().map(|entry| {
        let value = match fields.iter().find(|field| field.name == entry.key) {
            Some(field) => typed(&entry.value, &field.schema, refuse),
            None => entry.value.to_json(refuse),
        };
        (entry.key.to_string(), value)
    });
    entries.collect()
}
