//! The values that stand in a schema: `enum`, `const`, `default` and examples.

use serde_json::Value;

use super::schema::{Reader, Usage};
use crate::load::table::{Item, Table};
use crate::load::yaml::{Mistake, Node, Yaml};
use crate::resolve::draft::DraftId;
use crate::resolve::json::MAX_EXAMPLES;
use crate::resolve::literals::reasons;
use crate::{Field, Kind, Schema, Types, validate};

/// Adds the values to the draft. The resolver checks defaults and examples, once all types are known.
pub(super) fn read(reader: &mut Reader<'_, '_>, table: Table<'_>, id: DraftId) {
    let (only, listed, default) = (table.entry("const"), table.get("enum"), table.get("default"));
    let several = table.get("examples").map(Item::one_or_more).unwrap_or_default();
    let examples: Vec<_> = table.get("example").into_iter().chain(several).take(MAX_EXAMPLES).collect();
    if only.or(listed).or(default).is_none() && examples.is_empty() {
        return;
    }
    let mut outline = reader.library.resolver.outline(id);
    // A service's own schema often lists `null` without saying so twice.
    outline.nullable |= reader.usage != Usage::Parameter;
    let types = reader.library.resolver.types();
    let choices = match (only, listed) {
        (Some(only), Some(listed)) => {
            listed.error("`enum` says nothing beside `const`", "keep only one of them");
            choices(types, &outline, vec![only])
        }
        (Some(only), None) => choices(types, &outline, vec![only]),
        (None, Some(listed)) => {
            if matches!(&listed.node.value, Yaml::List(items) if items.iter().all(Node::is_null)) {
                listed.error("`enum` lists no value", "list the values, or remove it");
            }
            choices(types, &outline, listed.list().collect())
        }
        (None, None) => Vec::new(),
    };
    let default = default.and_then(|item| Some((exact(types, &outline, item)?, reader.place(item))));
    let examples =
        examples.into_iter().map(|item| (typed(types, item.node, &outline, &mut |_| {}), reader.place(item)));
    let examples = examples.collect();
    reader.library.resolver.amend(id, |draft| {
        (draft.choices, draft.is_const, draft.default, draft.examples) = (choices, only.is_some(), default, examples);
    });
}

fn choices(types: &Types, schema: &Schema, items: Vec<Item<'_>>) -> Vec<Value> {
    let help = match schema.kind {
        Kind::Array(_) => "to limit what the array holds, put `enum` under `items`",
        _ => "change the value or the type; `null` needs `nullable: true`, or quotes if it is text",
    };
    let fitting = items.into_iter().filter_map(|item| {
        let mut value = exact(types, schema, item)?;
        let what = if item.name == "const" { "the constant" } else { "a value of the enum" };
        let refuse = |problems: Vec<_>| item.error(format!("{what} {}", reasons(&problems)), help);
        validate::value(types, schema, &mut value).map_err(refuse).ok().map(|()| value)
    });
    fitting.collect()
}

/// The value, unless JSON can't hold it.
fn exact(types: &Types, schema: &Schema, item: Item<'_>) -> Option<Value> {
    let mut is_json = true;
    let value = typed(types, item.node, schema, &mut |why| {
        item.findings.mistake(why);
        is_json = false;
    });
    is_json.then_some(value)
}

/// A node as JSON, read as the schema expects: a string keeps its spelling, and `yes` is true.
fn typed(types: &Types, node: &Node<'_>, schema: &Schema, refuse: &mut dyn FnMut(Mistake)) -> Value {
    match (&types.resolve(schema).kind, &node.value) {
        (Kind::String, Yaml::Bool(text) | Yaml::Number(text, _)) => Value::from(&**text),
        (Kind::Boolean, _) if node.as_flag().is_some() => node.as_flag().into(),
        (Kind::Array(inner), Yaml::List(items)) => items.iter().map(|item| typed(types, item, inner, refuse)).collect(),
        (Kind::Map(values), Yaml::Map(entries)) => {
            entries.iter().map(|entry| (&*entry.key, typed(types, &entry.value, values, refuse))).collect()
        }
        (Kind::Object(fields), Yaml::Map(_)) => typed_object(types, node, fields, refuse),
        _ => node.to_json(refuse),
    }
}

pub(super) fn typed_object(types: &Types, map: &Node<'_>, fields: &[Field], refuse: &mut dyn FnMut(Mistake)) -> Value {
    let entries = map.entries().iter().map(|entry| {
        let value = match fields.iter().find(|field| field.name == entry.key) {
            Some(field) => typed(types, &entry.value, &field.schema, refuse),
            None => entry.value.to_json(refuse),
        };
        (entry.key.to_string(), value)
    });
    entries.collect()
}
