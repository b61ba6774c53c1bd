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
    let mut root = Value::Null;
    *(if is_object(schema) { &mut root } else { &mut root["properties"][WRAPPER] }) = loose(schema);
    root["type"] = "object".into();
    root
}

fn loose(schema: &Schema) -> Value {
    let mut node = Value::Object(Map::new());
    if let Some(name) = loose_type(&schema.kind) {
        node["type"] = [name, "null"].into();
    }
    if !schema.description.is_empty() {
        node["description"] = schema.description.trim().into();
    }
    match &schema.kind {
        Kind::Array(item) => node["items"] = loose(item),
        Kind::Object(fields) => {
            node["properties"] = fields.iter().map(|field| (&field.name, loose(&field.schema))).collect();
        }
        _ => {}
    }
    node
}

pub(super) fn loose_type(kind: &Kind) -> Option<&'static str> {
    match kind {
        Kind::Any | Kind::Union(_) => None,
        Kind::Integer => Some("number"),
        kind => Some(kind.name()),
    }
}
