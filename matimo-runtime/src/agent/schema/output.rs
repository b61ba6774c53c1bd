//! The JSON Schema of a tool's output. An MCP client fails a call whose result breaks it, so MCP
//! gets a loose schema.

use matimo_spec::{Kind, Schema};
use serde_json::{Map, Value};

use super::input::Form;

/// Most revisions of MCP want an object, so any other output stands under this key.
pub(super) const WRAPPER: &str = "result";

/// The schema as it was declared, except that objects are open, as replies are read.
pub(super) fn declared(schema: &Schema) -> Value {
    let mut written = Form::Plain.value(schema);
    open_objects(&mut written);
    written
}

fn open_objects(written: &mut Value) {
    let Value::Object(keywords) = written else { return };
    keywords.retain(|keyword, value| keyword != "additionalProperties" || value.is_object());
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(open_objects),
            ("anyOf", Value::Array(variants)) => variants.iter_mut().for_each(open_objects),
            ("items" | "additionalProperties", inner) => open_objects(inner),
            _ => {}
        }
    }
}

pub(super) fn is_object(schema: &Schema) -> bool {
    matches!(schema.kind, Kind::Object(_) | Kind::Map(_))
}

/// An object in which nothing is required or bounded, anything may be `null`, and enums are open.
pub(super) fn loosened(schema: &Schema) -> Value {
    if !is_object(schema) {
        let properties = Value::from_iter([(WRAPPER, loose(schema))]);
        return Value::from_iter([("type", "object".into()), ("properties", properties)]);
    }
    described(schema, Some("object".into()))
}

fn loose(schema: &Schema) -> Value {
    described(schema, loose_type(&schema.kind).map(|name| [name, "null"].into()))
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

pub(super) fn loose_type(kind: &Kind) -> Option<&'static str> {
    match kind {
        Kind::Any | Kind::Union(_) => None,
        Kind::Integer => Some("number"),
        kind => Some(kind.name()),
    }
}
