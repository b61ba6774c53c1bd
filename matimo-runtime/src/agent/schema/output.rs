//! The JSON Schema of a tool's output. An MCP client fails a call whose result breaks it, so MCP
//! gets a loose schema.

use matimo_spec::{Kind, Schema, Types};
use serde_json::{Map, Value};

use super::input::without_references;

/// Most revisions of MCP want an object, so any other output goes under this key.
pub(super) const WRAPPER: &str = "result";

/// How many schemas the named types may add to an output's. Every tool's is in each listing.
const MAX_INLINED: usize = 300;

pub(super) fn is_object(schema: &Schema) -> bool {
    loose_type(schema) == Some("object")
}

/// An object in which nothing is required or bounded, anything may be `null`, and enums are open.
pub(super) fn loosened(types: &Types, schema: &Schema) -> Value {
    let schema = &*without_references(types, schema, MAX_INLINED);
    if !is_object(schema) {
        let properties = Value::from_iter([(WRAPPER, loose(schema))]);
        return Value::from_iter([("type", "object".into()), ("properties", properties)]);
    }
    described(schema, Some("object".into()))
}

fn loose(schema: &Schema) -> Value {
    described(schema, loose_type(schema).map(|name| [name, "null"].into()))
}

fn described(schema: &Schema, types: Option<Value>) -> Value {
    let mut node = Map::new();
    let mut set = |keyword: &str, value| node.insert(keyword.to_owned(), value);
    if let Some(types) = types {
        set("type", types);
    }
    if !schema.description.is_empty() {
        set("description", schema.description.trim().into());
    }
    match &schema.kind {
        Kind::Array(item) => set("items", loose(item)),
        Kind::Object(fields) => {
            // Not `collect`, which would sort a copy first.
            let mut properties = Map::new();
            properties.extend(fields.iter().map(|field| (field.name.clone(), loose(&field.schema))));
            set("properties", properties.into())
        }
        _ => None,
    };
    node.into()
}

pub(super) fn loose_type(schema: &Schema) -> Option<&'static str> {
    match &schema.kind {
        Kind::Union(_) if schema.discriminator.is_some() => Some("object"),
        Kind::Any | Kind::Union(_) | Kind::Ref(_) => None,
        Kind::Integer => Some("number"),
        kind => Some(kind.name()),
    }
}
