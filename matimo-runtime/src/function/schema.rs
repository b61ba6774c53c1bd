//! The schema of a Rust type.

use matimo_spec::{Schema, Types};
use schemars::JsonSchema;
use schemars::generate::{Contract, SchemaGenerator, SchemaSettings};
use schemars::transform::RecursiveTransform;
use serde_json::Value;

pub(super) fn of<T: JsonSchema>(contract: Contract) -> (Schema, Types) {
    Schema::from_json_schema(generator(contract).into_root_schema_for::<T>().as_value())
}

fn generator(contract: Contract) -> SchemaGenerator {
    let is_output = contract.is_serialize();
    let adjust = move |schema: &mut schemars::Schema| {
        widths_to_bounds(schema);
        // A default says nothing about an output, and would make a field that is always there optional.
        if is_output {
            schema.remove("default");
        }
    };
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.contract = contract);
    settings.with_transform(RecursiveTransform(adjust)).into_generator()
}

/// schemars names a number's width in `format`, which model APIs refuse and no validator checks.
/// It bounds the narrower integers itself, and JSON arguments hold no more than 64 bits.
fn widths_to_bounds(schema: &mut schemars::Schema) {
    let format = schema.get("format").and_then(Value::as_str).unwrap_or_default();
    let range = match format.trim_end_matches(|c: char| c.is_ascii_digit()) {
        _ if format == "int32" => Some((i64::from(i32::MIN), i64::from(i32::MAX))),
        _ if format == "uint32" => Some((0, i64::from(u32::MAX))),
        "int" | "uint" | "float" | "double" => None,
        _ => return,
    };
    schema.remove("format");
    if let Some((least, greatest)) = range {
        let keywords = schema.ensure_object();
        keywords.entry("minimum").or_insert(least.into());
        keywords.entry("maximum").or_insert(greatest.into());
    }
}
