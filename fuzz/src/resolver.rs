//! Any JSON as a schema, and as a value for that schema.

use matimo_spec::load::yaml;
use matimo_spec::{Kind, Schema, Types, validate};
use serde_json::Value;

pub fn run(text: &str) {
    let Some(documents) = yaml::parse(text, 100, &mut drop).ok() else { return };
    let Some(mut document) = documents.first().map(|document| document.to_json(&mut drop)) else { return };
    // The seeds are definitions, so their parameters and output are made part of the root schema.
    if document.get("parameters").or(document.get("output_schema")).is_some() {
        document["properties"] = document["parameters"].clone();
        document["items"] = document["output_schema"].clone();
        document["type"] = ["object", "array"].into();
    }
    let (schema, types) = Schema::from_json_schema(&document);
    for schema in types.iter().map(|(_, named)| &named.schema).chain([&schema]) {
        assert_sound(&types, schema);
        let samples = document["x-values"].as_array().into_iter().flatten();
        for mut value in samples.chain([&document]).take(10).cloned() {
            drop(validate::value(&types, schema, &mut value));
        }
    }
    assert!(types.reachable([&types.inline(&schema, 100)]).is_empty());
}

/// What generated code and the runtime rely on without looking.
pub fn assert_sound(types: &Types, schema: &Schema) {
    assert!(!matches!(types.resolve(schema).kind, Kind::Ref(_)), "{schema:?}");
    assert!(!schema.choices.contains(&Value::Null) || schema.kind == Kind::Any, "{schema:?}");
    if let Kind::Union(forms) = &schema.kind {
        assert!(forms.len() > 1 && forms.iter().all(|form| !matches!(form.kind, Kind::Union(_))), "{schema:?}");
        assert!(schema.discriminator.as_ref().is_none_or(|tag| tag.values.len() == forms.len()), "{schema:?}");
    }
    schema.children().for_each(|child| assert_sound(types, child));
}
