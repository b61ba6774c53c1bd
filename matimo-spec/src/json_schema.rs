//! Reading a JSON Schema, as found in `output_schema` and as Rust types describe themselves.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Number, Value};

use crate::{Field, Kind, Pattern, Schema};

/// References can fan out without bound, so what lies beyond this many nodes is any JSON.
const MOST_NODES: usize = 20_000;
/// And they copy what they point to, so the same goes for what lies beyond this much text.
const MOST_BYTES: usize = 16 << 20;
/// A schema travels as JSON, at four levels for each of these, and serde_json stops at 128.
const DEEPEST: usize = 24;

impl Schema {
    /// Reads a JSON Schema. Whatever the model can't express is widened, as far as to any JSON:
    /// recursion, remote references, and keywords such as `not`. An object that lists properties
    /// has only those, unless `additionalProperties` gives the others a schema.
    pub fn from_json_schema(root: &Value) -> Self {
        Reader { root, is_input: false, open_references: vec!["#"], nodes: 0, bytes: 0 }.schema(root, 0)
    }

    /// Reads the JSON Schema of what a caller passes. A reply's other properties are only left
    /// untyped, but a caller's would be refused, so here `additionalProperties: true` lets them in.
    pub fn from_input_json_schema(root: &Value) -> Self {
        Reader { root, is_input: true, open_references: vec!["#"], nodes: 0, bytes: 0 }.schema(root, 0)
    }
}

struct Reader<'a> {
    root: &'a Value,
    is_input: bool,
    open_references: Vec<&'a str>,
    nodes: usize,
    bytes: usize,
}

impl<'a> Reader<'a> {
    fn schema(&mut self, node: &'a Value, depth: usize) -> Schema {
        self.nodes += 1;
        if depth > DEEPEST || self.nodes > MOST_NODES || self.bytes > MOST_BYTES {
            return Schema::default();
        }
        self.bytes += own_size(node);
        let mut schema = self.base(node, depth + 1);
        let text = |key| node[key].as_str().map(str::to_owned);
        let listed = node["enum"].as_array().map(Vec::as_slice).or(node.get("const").map(std::slice::from_ref));
        if let Some(choices) = listed {
            schema.nullable |= choices.iter().any(Value::is_null);
            schema.choices = choices.iter().filter(|choice| !choice.is_null()).cloned().collect();
            if schema.kind == Kind::Any && !schema.choices.is_empty() && schema.choices.iter().all(Value::is_string) {
                schema.kind = Kind::String;
            }
        }
        schema.nullable |= node["nullable"] == true;
        schema.description = text("description").unwrap_or(schema.description);
        schema.format = text("format").or(schema.format);
        schema.default = node.get("default").filter(|value| !value.is_null()).cloned().or(schema.default);
        schema.pattern = text("pattern").and_then(|source| Pattern::new(&source).ok()).or(schema.pattern);
        if schema.kind == Kind::Number && schema.format.as_deref() == Some("integer") {
            (schema.kind, schema.format) = (Kind::Integer, None);
        }
        // Inside JSON, bytes are base64. A whole reply that is binary is not.
        if schema.kind == Kind::String && schema.format.as_deref() == Some("binary") && !std::ptr::eq(node, self.root) {
            (schema.kind, schema.format) = (Kind::Binary, None);
        }
        let (min, max) = bounds(node, &schema.kind);
        Schema { min: min.or(schema.min), max: max.or(schema.max), ..schema }
    }

    /// The schema before this node's own annotations and bounds.
    fn base(&mut self, node: &'a Value, depth: usize) -> Schema {
        if let Some(reference) = node["$ref"].as_str() {
            let target = self.reference(reference, depth);
            // An internally tagged variant lists its tag beside the reference.
            return if node.get("properties").is_some() { all_of(self.typed(node, depth), [target]) } else { target };
        }
        let variants = node["anyOf"].as_array().or(node["oneOf"].as_array());
        if let Some(variants) = variants.filter(|_| node.get("properties").is_none()) {
            let nullable = variants.iter().any(|variant| variant["type"] == "null");
            let others = variants.iter().filter(|variant| variant["type"] != "null");
            return union(others.map(|variant| self.schema(variant, depth)).collect(), nullable);
        }
        if let Some(parts) = node["allOf"].as_array() {
            let own = self.typed(node, depth);
            return all_of(own, parts.iter().map(|part| self.schema(part, depth)));
        }
        self.typed(node, depth)
    }

    fn reference(&mut self, reference: &'a str, depth: usize) -> Schema {
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let Some(target) = target.filter(|_| !self.open_references.contains(&reference)) else {
            return Schema::default();
        };
        self.open_references.push(reference);
        let schema = self.schema(target, depth);
        self.open_references.pop();
        schema
    }

    fn typed(&mut self, node: &'a Value, depth: usize) -> Schema {
        let mut names: Vec<&str> = match &node["type"] {
            Value::String(name) => vec![name],
            Value::Array(names) => names.iter().map(|name| name.as_str().unwrap_or("null")).collect(),
            _ if node.get("properties").is_some() => vec!["object"],
            _ if node.get("items").is_some() => vec!["array"],
            _ => Vec::new(),
        };
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
        let kinds = names.iter().filter(|name| **name != "null").map(|name| match *name {
            "string" => Kind::String,
            "number" => Kind::Number,
            "integer" => Kind::Integer,
            "boolean" => Kind::Boolean,
            "array" => Kind::Array(Box::new(self.item(node, depth))),
            "object" => self.object(node, depth),
            _ => Kind::Any,
        });
        union(kinds.map(Schema::from).collect(), names.contains(&"null"))
    }

    /// A tuple's places all get the union of their schemas.
    fn item(&mut self, node: &'a Value, depth: usize) -> Schema {
        let Some(places) = node["prefixItems"].as_array() else {
            return self.schema(&node["items"], depth);
        };
        let has_rest = node["items"] != false && node["maxItems"] != places.len();
        self.any_of(places.iter().chain(has_rest.then(|| &node["items"])), depth)
    }

    fn any_of(&mut self, nodes: impl Iterator<Item = &'a Value>, depth: usize) -> Schema {
        let mut variants: Vec<_> = nodes.map(|node| self.schema(node, depth)).collect();
        variants.dedup();
        union(variants, false)
    }

    fn object(&mut self, node: &'a Value, depth: usize) -> Kind {
        let others = node.get("additionalProperties").unwrap_or(&node["unevaluatedProperties"]);
        let patterned = node["patternProperties"].as_object().filter(|patterns| !patterns.is_empty());
        let Some(properties) = node["properties"].as_object().filter(|properties| !properties.is_empty()) else {
            if *others == false && patterned.is_none() {
                return Kind::Object(Vec::new());
            }
            let values = patterned.into_iter().flat_map(Map::values).chain((*others != false).then_some(others));
            return Kind::Map(Box::new(self.any_of(values, depth)));
        };
        let is_open = others.is_object() || (self.is_input && (*others == true || patterned.is_some()));
        if is_open || node.get("anyOf").or(node.get("oneOf")).is_some() {
            return Kind::Map(Box::default());
        }
        let required: HashSet<_> =
            node["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        // Sorted, since a map's order depends on whether any crate turns on serde_json's `preserve_order`.
        let fields = BTreeMap::from_iter(properties).into_iter().map(|(name, property)| {
            let schema = self.schema(property, depth);
            let listed = property["required"] == true || required.contains(name.as_str());
            Field { name: name.clone(), required: listed && schema.default.is_none(), schema, ..Field::default() }
        });
        Kind::Object(fields.collect())
    }
}

/// About what reading a node costs, without the schemas inside it.
fn own_size(node: &Value) -> usize {
    fn size(value: &Value, levels: usize) -> usize {
        size_of::<Value>()
            + match value {
                Value::String(text) => text.len(),
                Value::Array(items) if levels > 0 => items.iter().map(|item| size(item, levels - 1)).sum(),
                Value::Object(map) if levels > 0 => map.iter().map(|(key, it)| key.len() + size(it, levels - 1)).sum(),
                _ => 0,
            }
    }
    let levels = |keyword: &str| if matches!(keyword, "const" | "default" | "enum") { usize::MAX } else { 1 };
    node.as_object().into_iter().flatten().map(|(keyword, value)| size(value, levels(keyword))).sum()
}

/// The bounds that apply to this kind of value. Only an integer has a nearest value inside an
/// exclusive one.
fn bounds(node: &Value, kind: &Kind) -> (Option<Number>, Option<Number>) {
    let (least, most) = match kind {
        Kind::Number | Kind::Integer => ("minimum", "maximum"),
        Kind::String => ("minLength", "maxLength"),
        Kind::Array(_) => ("minItems", "maxItems"),
        _ => return (None, None),
    };
    let inside = |key: &str, step| {
        let edge = node[key].as_number().filter(|_| *kind == Kind::Integer)?.as_i128()?;
        Number::from_i128(edge + step)
    };
    let bound = |key: &str| node[key].as_number().cloned();
    (bound(least).or(inside("exclusiveMinimum", 1)), bound(most).or(inside("exclusiveMaximum", -1)))
}

fn union(mut variants: Vec<Schema>, nullable: bool) -> Schema {
    let is_string_enum = |variant: &Schema| variant.kind == Kind::String && !variant.choices.is_empty();
    let mut schema = match variants.len() {
        0 | 1 => variants.pop().unwrap_or_default(),
        _ if variants.iter().all(is_string_enum) => Schema {
            choices: variants.into_iter().flat_map(|variant| variant.choices).collect(),
            ..Kind::String.into()
        },
        _ => Kind::Union(variants).into(),
    };
    schema.nullable |= nullable;
    schema
}

/// `allOf`. Of two properties with one name, the later stands.
fn all_of(first: Schema, others: impl IntoIterator<Item = Schema>) -> Schema {
    let mut schema = others.into_iter().fold(first, intersect);
    if let Kind::Object(fields) = &mut schema.kind {
        let mut names = HashSet::new();
        fields.reverse();
        fields.retain(|field| names.insert(field.name.clone()));
        fields.reverse();
    }
    schema
}

/// Objects pool their properties; otherwise the more specific schema stands for both.
fn intersect(mut left: Schema, right: Schema) -> Schema {
    match (&mut left.kind, right.kind) {
        (Kind::Object(fields), Kind::Object(more)) => {
            fields.extend(more);
            left
        }
        // Each variant has properties of its own, which a closed object would refuse.
        (Kind::Object(_), Kind::Union(_)) => Schema { kind: Kind::Map(Box::default()), ..left },
        (Kind::Any, kind) | (Kind::Map(_), kind @ Kind::Object(_)) => Schema { kind, ..right },
        _ => left,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::validate;

    #[test]
    fn an_input_takes_what_its_json_schema_does() {
        let listed = json!({"a": {"type": "integer"}});
        let cases = [
            (
                json!({"type": "integer", "exclusiveMinimum": 0, "exclusiveMaximum": 2}),
                json!(1),
                vec![json!(0), json!(2)],
            ),
            (json!({"type": ["string", "integer"], "minimum": 5}), json!("ab"), vec![json!([])]),
            (json!({"type": "integer", "minLength": 5}), json!(1), vec![json!(0.5)]),
            (json!({"properties": listed, "additionalProperties": true}), json!({"b": 1}), vec![json!(1)]),
            (json!({"properties": listed}), json!({"a": 1}), vec![json!({"b": 1})]),
            (
                json!({"type": "array", "prefixItems": [{"type": "boolean"}], "items": {"type": "integer"}}),
                json!([true, 1]),
                vec![json!([true, {}])],
            ),
        ];
        for (declared, good, bad) in cases {
            let schema = Schema::from_input_json_schema(&declared);
            let mut checked = good.clone();
            assert!(validate::value(&schema, &mut checked).is_ok() && checked == good, "{declared}");
            assert!(bad.into_iter().all(|mut value| validate::value(&schema, &mut value).is_err()), "{declared}");
        }
    }
}
