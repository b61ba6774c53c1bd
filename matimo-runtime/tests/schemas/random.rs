//! Random definitions, and random values that nearly fit a JSON Schema.

use fastrand::Rng;
use matimo_runtime::spec::{Definition, Field, Kind, Pattern, Schema, validate};
use matimo_runtime::{Value, json};

const NAMES: [&str; 14] =
    ["id", "top", "$top", "top_2", "Sent<", "Sent>", "per-page", "2fa", "名前", "住所", "a.b", "type", "items", "_"];
const TEXTS: [&str; 10] = ["", "a", "A", "ab", "abc", "é", "12", "true", "aGk=", "a longer text"];

fn pick<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}

fn one_in(random: &mut Rng, chances: u8) -> bool {
    random.u8(..chances) == 0
}

pub fn definition(random: &mut Rng, number: usize) -> Definition {
    let long = "long".repeat(40);
    Definition {
        name: format!("{}{number}", pick(random, &["get_", "a-b", "a.b", "", "a b/", "検索", &long])),
        description: pick(random, &["Does it.", "", " "]).to_owned(),
        parameters: fields(random, 0),
        output: random.bool().then(|| schema(random, 0)),
        ..Definition::default()
    }
}

fn fields(random: &mut Rng, depth: usize) -> Vec<Field> {
    let long = "x".repeat(70);
    let count = random.usize(..5);
    let names = random.choose_multiple(NAMES.into_iter().chain([&*long]), count);
    let field = |name: &str| {
        let mut schema = schema(random, depth);
        let mut default = junk(random);
        if one_in(random, 2)
            && !default.is_null()
            && validate::value(&Default::default(), &schema, &mut default).is_ok()
        {
            schema.default = Some(default);
        }
        Field { name: name.to_owned(), required: schema.default.is_none() && random.bool(), schema, ..Field::default() }
    };
    names.into_iter().map(field).collect()
}

fn schema(random: &mut Rng, depth: usize) -> Schema {
    let kind = match random.u8(..if depth < 3 { 17 } else { 11 }) {
        0..4 => Kind::String,
        4..6 => Kind::Integer,
        6..8 => Kind::Number,
        8 => Kind::Boolean,
        9 => Kind::Binary,
        10 => Kind::Any,
        11..13 => Kind::Array(Box::new(schema(random, depth + 1))),
        13..15 => Kind::Object(fields(random, depth + 1)),
        15 => Kind::Map(Box::new(schema(random, depth + 1))),
        _ => Kind::Union(vec![schema(random, depth + 1), schema(random, depth + 1)]),
    };
    let mut schema = Schema { nullable: one_in(random, 8), ..kind.into() };
    if one_in(random, 4) {
        schema.choices = match schema.kind {
            Kind::String => vec![json!("a"), json!("ab")],
            Kind::Integer | Kind::Number => vec![json!(1), json!(2)],
            Kind::Any => pick(random, &[vec![json!(1), json!(2)], vec![json!(1), json!("a"), json!([])]]),
            _ => Vec::new(),
        };
    }
    schema.min = one_in(random, 4).then(|| random.u8(..3).into());
    schema.max = one_in(random, 4).then(|| random.u8(2..5).into());
    if schema.kind == Kind::String {
        let pattern = pick(random, &["^a", "^[a-z]{2,3}$", "(?i)^a", r"\Aab"]);
        schema.pattern = one_in(random, 4).then(|| Pattern::new(pattern).unwrap());
        schema.format = one_in(random, 4).then(|| pick(random, &["uri", "date", "snowflake"]).to_owned());
        schema.examples = one_in(random, 4).then(|| json!("a")).into_iter().collect();
    }
    schema
}

fn junk(random: &mut Rng) -> Value {
    match random.u8(..7) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => random.i8(-2..7).into(),
        3 => (f64::from(random.i8(-4..12)) / 2.0).into(),
        4 => pick(random, &[json!([]), json!([1, "a"]), json!({}), json!({"top": 1})]),
        _ => pick(random, &TEXTS).into(),
    }
}

/// A value of the schema's shape, now and then with a part that is wrong, missing or extra.
pub fn value(random: &mut Rng, schema: &Value) -> Value {
    let mut any_of = |keyword: &str| schema[keyword].as_array().map(|options| pick(random, options));
    let (choice, variant) = (any_of("enum"), any_of("anyOf"));
    let kind = any_of("type").unwrap_or_else(|| schema["type"].clone());
    match (choice, variant, kind.as_str().unwrap_or_default()) {
        _ if one_in(random, 25) => junk(random),
        (Some(choice), ..) => choice,
        (_, Some(variant), _) => value(random, &variant),
        (.., "null") => Value::Null,
        (.., "string") => pick(random, &TEXTS).into(),
        (.., "integer") => random.i8(-1..6).into(),
        (.., "boolean") => random.bool().into(),
        (.., "array") => (0..random.u8(..5)).map(|_| value(random, &schema["items"])).collect(),
        (.., "object") => {
            let mut object = json!({});
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
                if !one_in(random, if is_required { 25 } else { 2 }) {
                    object[name] = value(random, property);
                }
            }
            if one_in(random, if schema["additionalProperties"] == false { 25 } else { 2 }) {
                object[pick(random, &NAMES)] = value(random, &schema["additionalProperties"]);
            }
            object
        }
        (.., "number") => (f64::from(random.i8(-2..12)) / 2.0).into(),
        _ => junk(random),
    }
}
