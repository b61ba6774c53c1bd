//! The format as a JSON Schema, for completion and hints in editors.

use serde_json::{Map, Value, json};

use super::keys::{PARAMETER, SCHEMA, Section, Shape, TOP};

/// A JSON Schema (draft 7) of a definition or a file of types, made from the checker's own tables of keys.
///
/// It knows the keys and their shapes. Rules that join one key to another, such as what a
/// placeholder may name, are the checker's alone.
pub fn format_schema() -> Value {
    let mut schema = section(&TOP);
    let required = schema.as_object_mut().and_then(|schema| schema.remove("required"));
    schema["anyOf"] = json!([{ "required": required }, { "required": ["$defs"], "not": { "required": ["name"] } }]);
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Matimo tool definition".into();
    schema["definitions"] = json!({ "parameter": section(&PARAMETER), "schema": section(&SCHEMA) });
    schema
}

fn section(section: &Section) -> Value {
    let properties = section.keys.iter().map(|key| {
        let mut schema = shape(&key.shape);
        schema["description"] = key.about.into();
        (key.name.to_owned(), schema)
    });
    let required = section.keys.iter().filter(|key| key.required.is_some());
    json!({
        "type": "object",
        "properties": properties.collect::<Map<_, _>>(),
        "required": required.map(|key| key.name).collect::<Value>(),
        "patternProperties": { "^x-": {} },
        "additionalProperties": false,
    })
}

fn shape(of: &Shape) -> Value {
    match of {
        Shape::Any => json!({}),
        Shape::Text => json!({ "type": ["string", "number", "boolean"] }),
        Shape::Flag => json!({ "enum": [true, false, "yes", "no"] }),
        Shape::Number => json!({ "type": "number" }),
        Shape::Count(least, most) => {
            json!({ "type": "integer", "minimum": least, "maximum": most })
        }
        Shape::OneOf(words) => {
            let lower_case = words.iter().map(|word| word.to_lowercase());
            let also = lower_case.filter(|word| !words.contains(&word.as_str()));
            let words = words.iter().map(|word| (*word).to_owned());
            json!({ "enum": words.chain(also).collect::<Value>() })
        }
        Shape::List(item) => json!({ "type": "array", "items": shape(item) }),
        Shape::Map(value) => json!({ "type": "object", "additionalProperties": shape(value) }),
        // A parameter holds parameters. In draft 7, nothing may stand beside a `$ref`.
        Shape::Object(inner) if std::ptr::eq(*inner, &PARAMETER) => {
            json!({ "allOf": [{ "$ref": "#/definitions/parameter" }] })
        }
        Shape::Object(inner) if std::ptr::eq(*inner, &SCHEMA) => {
            json!({ "anyOf": [{ "$ref": "#/definitions/schema" }, { "const": true }] })
        }
        Shape::Object(inner) => section(inner),
        Shape::Either(shapes) => json!({ "anyOf": shapes.iter().map(shape).collect::<Value>() }),
    }
}
