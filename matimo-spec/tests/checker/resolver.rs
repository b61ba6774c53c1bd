//! The resolver and the validator against a whole JSON Schema validator, on random schemas.

use fastrand::Rng;
use matimo_spec::{Schema, validate};
use serde_json::{Value, json};

const TYPES: usize = 3;
const KEYS: [&str; 3] = ["a", "b", "c"];

/// `first` is the first type that may be referred to without a property or item between.
fn schema(random: &mut Rng, depth: usize, first: usize) -> Value {
    let parts = |random: &mut Rng| Value::from_iter((0..2).map(|_| schema(random, depth + 1, first)));
    match random.u8(..if depth < 3 { 14 } else { 7 }) {
        0 => json!({"type": "string", "minLength": random.u8(..3)}),
        1 => json!({"type": "integer", "exclusiveMaximum": random.u8(..4)}),
        2 => json!({"type": ["number", "string"], "minimum": random.u8(..3)}),
        3 => json!({"enum": [scalar(random), scalar(random)]}),
        4 => json!({"const": scalar(random)}),
        5..7 if first < TYPES => json!({"$ref": format!("#/$defs/T{}", random.usize(first..TYPES))}),
        5..7 => json!({}),
        7 => json!({"type": "array", "items": schema(random, depth + 1, 0)}),
        8 | 9 => object(random, depth),
        10 | 11 => json!({"anyOf": parts(random)}),
        12 => json!({"allOf": [object(random, depth), schema(random, depth + 1, first)]}),
        _ => json!({"allOf": parts(random)}),
    }
}

/// Objects are open, since only then do the two agree on keys that are not listed.
fn object(random: &mut Rng, depth: usize) -> Value {
    let keys = random.choose_multiple(KEYS, 2);
    let properties = Value::from_iter(keys.iter().map(|key| (*key, schema(random, depth + 1, 0))));
    json!({"type": "object", "properties": properties, "required": keys[..random.usize(..2)], "additionalProperties": true})
}

fn scalar(random: &mut Rng) -> Value {
    random.choice([json!(0), json!(2), json!(1.5), json!(""), json!("xy"), json!(true)]).unwrap()
}

fn value(random: &mut Rng, depth: usize) -> Value {
    match random.u8(..if depth < 3 { 5 } else { 2 }) {
        0 | 1 => scalar(random),
        2 => (0..random.u8(..3)).map(|_| value(random, depth + 1)).collect(),
        _ => {
            let count = random.usize(..=KEYS.len());
            random.choose_multiple(KEYS, count).into_iter().map(|key| (key, value(random, depth + 1))).collect()
        }
    }
}

#[test]
fn a_value_that_json_schema_allows_is_sent_as_it_is() {
    let random = &mut Rng::with_seed(7);
    let (mut allowed, mut refused) = (0, 0);
    for _ in 0..400 {
        let types = Value::from_iter((0..TYPES).map(|n| (format!("T{n}"), schema(random, 0, n + 1))));
        let document = json!({"allOf": [schema(random, 0, 0)], "$defs": types});
        let judge = jsonschema::draft202012::new(&document).unwrap();
        let (schema, types) = Schema::from_json_schema(&document);
        for given in (0..40).map(|_| value(random, 0)) {
            let mut checked = given.clone();
            let outcome = validate::value(&types, &schema, &mut checked);
            if judge.is_valid(&given) {
                assert!(outcome.is_ok() && checked == given, "{given} gave {checked} {outcome:?} for {document}");
                allowed += 1;
            } else {
                refused += usize::from(outcome.is_err());
            }
        }
    }
    assert!(allowed > 1_000 && refused > 5_000, "{allowed} were allowed and {refused} refused");
}
