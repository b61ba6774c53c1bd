//! Random definitions, and random values that nearly fit a JSON Schema.

use fastrand::Rng;
use matimo_runtime::{Value, json};
use matimo_spec::{Definition, Discriminator, Field, Kind, NamedType, Pattern, Schema, TypeId, Types, validate};

const NAMES: [&str; 14] =
    ["id", "top", "$top", "top_2", "Sent<", "Sent>", "per-page", "2fa", "名前", "住所", "a.b", "type", "items", "_"];
const TEXTS: [&str; 10] = ["", "a", "A", "ab", "abc", "é", "12", "true", "aGk=", "a longer text"];

/// How many named types each tool has. They are objects, and may hold one another.
const TYPES: u32 = 2;

fn pick<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}

fn one_in(random: &mut Rng, chances: u8) -> bool {
    random.u8(..chances) == 0
}

pub fn definition(random: &mut Rng, number: usize) -> Definition {
    let long = "long".repeat(40);
    let named =
        |_| NamedType { name: "a type".into(), schema: Kind::Object(fields(random, 2)).into(), ..Default::default() };
    let mut definition = Definition::default();
    definition.types = Types::new((0..TYPES).map(named).collect());
    definition.name = format!("{}{number}", pick(random, &["get_", "a-b", "a.b", "", "a b/", "検索", &long]));
    definition.description = pick(random, &["Does it.", "", " "]).to_owned();
    definition.parameters = fields(random, 0);
    definition.output = random.bool().then(|| schema(random, 0));
    definition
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
            && Types::default().reachable([&schema]).is_empty()
            && validate::value(&Default::default(), &schema, &mut default).is_ok()
        {
            schema.default = Some(default);
        }
        Field { name: name.to_owned(), required: schema.default.is_none() && random.bool(), schema, ..Field::default() }
    };
    names.into_iter().map(field).collect()
}

fn schema(random: &mut Rng, depth: usize) -> Schema {
    let kind = match random.u8(..if depth < 3 { 19 } else { 11 }) {
        0..4 => Kind::String,
        4..6 => Kind::Integer,
        6..8 => Kind::Number,
        8 => Kind::Boolean,
        9 => Kind::Binary,
        10 => Kind::Any,
        11..13 => Kind::Array(Box::new(schema(random, depth + 1))),
        13..15 => Kind::Object(fields(random, depth + 1)),
        15 => Kind::Map(Box::new(schema(random, depth + 1))),
        16 => Kind::Ref(TypeId(random.u32(..TYPES))),
        17 => return tagged_union(random, depth),
        _ => Kind::Union((0..2).map(|_| Schema { nullable: false, ..schema(random, depth + 1) }).collect()),
    };
    let mut schema = Schema { nullable: one_in(random, 8), ..kind.into() };
    match schema.kind {
        Kind::Ref(_) | Kind::Union(_) => return schema,
        Kind::Object(_) => schema.additional = one_in(random, 6).then(|| Box::new(Kind::Integer.into())),
        Kind::Number => (schema.exclusive_min, schema.exclusive_max) = (random.bool(), random.bool()),
        _ => {}
    }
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

/// Its tags are stated in the forms, or only in the discriminator.
fn tagged_union(random: &mut Rng, depth: usize) -> Schema {
    let values = vec![vec![json!("a")], vec![json!("ab")]];
    let form = |values: &Vec<Value>| {
        let schema = Schema { choices: if random.bool() { values.clone() } else { Vec::new() }, ..Kind::String.into() };
        let mut fields = fields(random, depth + 2);
        fields.push(Field { name: "@kind".into(), required: true, schema, ..Field::default() });
        Kind::Object(fields).into()
    };
    let kind = Kind::Union(values.iter().map(form).collect());
    Schema { discriminator: Some(Box::new(Discriminator { property: "@kind".into(), values })), ..kind.into() }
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
    part(random, schema, schema, 4)
}

fn part(random: &mut Rng, root: &Value, schema: &Value, references: u8) -> Value {
    if let Some(reference) = schema["$ref"].as_str() {
        let target = root.pointer(&reference[1..]).unwrap();
        return references.checked_sub(1).map_or(json!({}), |left| part(random, root, target, left));
    }
    let value = |random: &mut Rng, schema: &Value| part(random, root, schema, references);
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
