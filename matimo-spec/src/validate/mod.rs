//! Checks values against their schemas. The checker uses this for defaults and examples, and the
//! runtime for every call.
//!
//! Models are sloppy, so a value that has only one meaning is converted in place.

mod convert;
mod problems;

use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

pub use convert::{decode_base64, parse_exact};
pub use problems::Problem;
use problems::{Path, Problems, excerpt};

use crate::{Field, Kind, Schema, nearest};

/// The deepest nesting allowed in an argument.
const MAX_DEPTH: usize = 100;

/// Checks one value, converting it in place and filling in the defaults inside it.
pub fn value(schema: &Schema, value: &mut Value) -> Result<(), Vec<Problem>> {
    let mut problems = Problems::default();
    check(schema, value, &Path::Root, &mut problems);
    problems.finish()
}

/// Checks a JSON object of arguments, and returns one slot for each parameter.
pub fn arguments(parameters: &[Field], mut arguments: Value) -> Result<Vec<Option<Value>>, Vec<Problem>> {
    let mut problems = Problems::default();
    let mut slots = Vec::new();
    if arguments.is_null() {
        arguments = Value::Object(Map::new());
    }
    match convert::to_kind(&Kind::Object(Vec::new()), &mut arguments).map(|()| arguments) {
        Ok(Value::Object(object)) => slots = check_object(parameters, object, &Path::Root, &mut problems),
        Ok(_) => {}
        Err(reason) => problems.add(&Path::Root, || format!("the arguments {reason}")),
    }
    problems.finish().map(|()| slots)
}

/// Checks arguments that are already in their parameters' slots.
pub fn slots(parameters: &[Field], slots: &mut [Option<Value>]) -> Result<(), Vec<Problem>> {
    let mut problems = Problems::default();
    check_slots(parameters, slots, &Path::Root, &mut problems);
    problems.finish()
}

/// The object that holds these slots under their fields' names.
pub fn object(fields: &[Field], slots: impl IntoIterator<Item = Option<Value>>) -> Value {
    let given = fields.iter().zip(slots).filter_map(|(field, slot)| Some((field.name.clone(), slot?)));
    Value::Object(given.collect())
}

fn check_object(
    fields: &[Field],
    mut object: Map<String, Value>,
    path: &Path<'_>,
    problems: &mut Problems,
) -> Vec<Option<Value>> {
    let mut slots: Vec<_> = fields.iter().map(|field| object.remove(&field.name)).collect();
    for unknown in object.keys() {
        problems.add(&Path::Key(path, unknown), || {
            let names = fields.iter().map(|field| field.name.as_str());
            match nearest(unknown, names.clone()) {
                Some(name) => format!("is unknown; did you mean `{name}`?"),
                None if fields.is_empty() => "is unknown; there are no parameters".to_owned(),
                None => format!("is unknown; the names are {}", names.collect::<Vec<_>>().join(", ")),
            }
        });
    }
    check_slots(fields, &mut slots, path, problems);
    slots
}

fn check_slots(fields: &[Field], slots: &mut [Option<Value>], path: &Path<'_>, problems: &mut Problems) {
    for (field, slot) in fields.iter().zip(slots) {
        let path = Path::Key(path, &field.name);
        let schema = &field.schema;
        let takes_null = schema.nullable || (field.required && matches!(schema.kind, Kind::Any | Kind::Union(_)));
        if matches!(slot, Some(Value::Null)) && !takes_null {
            *slot = None;
        }
        match slot {
            Some(value) => check(schema, value, &path, problems),
            None if field.required => problems.add(&path, || format!("is required ({})", schema.kind.name())),
            None => slot.clone_from(&schema.default),
        }
    }
}

fn check(schema: &Schema, value: &mut Value, path: &Path<'_>, problems: &mut Problems) {
    if value.is_null() && schema.nullable {
        return;
    }
    if let Err(reason) = convert::to_kind(&schema.kind, value) {
        return problems.add(path, || reason);
    }
    match (&schema.kind, &mut *value) {
        (Kind::Union(variants), value) => check_union(variants, value, path, problems),
        (Kind::Any, value) => check_any(value, 0, path, problems),
        (Kind::Object(fields), Value::Object(given)) => {
            let slots = check_object(fields, std::mem::take(given), path, problems);
            *value = object(fields, slots);
        }
        (Kind::Map(inner), Value::Object(entries)) => {
            for (key, entry) in entries {
                check(inner, entry, &Path::Key(path, key), problems);
            }
        }
        (Kind::Array(inner), Value::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                check(inner, item, &Path::Index(path, index), problems);
            }
        }
        _ => {}
    }
    check_constraints(schema, value, path, problems);
}

/// Free-form JSON has no type to check, but its numbers must be exact and its depth bounded.
fn check_any(value: &mut Value, depth: usize, path: &Path<'_>, problems: &mut Problems) {
    let mut inside = |item| check_any(item, depth + 1, path, problems);
    match value {
        _ if depth > MAX_DEPTH => {
            problems.add(path, || format!("is nested more than {MAX_DEPTH} levels deep"));
        }
        Value::Array(items) => items.iter_mut().for_each(inside),
        Value::Object(entries) => entries.values_mut().for_each(&mut inside),
        Value::Number(_) => {
            if let Err(reason) = convert::to_kind(&Kind::Number, value) {
                problems.add(path, || reason);
            }
        }
        _ => {}
    }
}

/// A variant that takes the value as it is wins over one that would convert it.
fn check_union(variants: &[Schema], given: &mut Value, path: &Path<'_>, problems: &mut Problems) {
    let mut converted = None;
    let mut reasons = Vec::new();
    for variant in variants {
        let mut candidate = given.clone();
        match value(variant, &mut candidate) {
            Ok(()) if std::mem::discriminant(&candidate) == std::mem::discriminant(given) => {
                return *given = candidate;
            }
            Ok(()) => converted = converted.or(Some(candidate)),
            Err(found) => reasons.extend(found.first().map(Problem::to_string)),
        }
    }
    match converted {
        Some(candidate) => *given = candidate,
        None => problems.add(path, || format!("fits none of its forms: {}", reasons.join(", or "))),
    }
}

fn check_constraints(schema: &Schema, value: &Value, path: &Path<'_>, problems: &mut Problems) {
    if !schema.choices.is_empty() && !schema.choices.contains(value) {
        problems.add(path, || {
            let choices: Vec<_> = schema.choices.iter().map(Value::to_string).collect();
            format!("must be one of {}, not {}", choices.join(", "), excerpt(value))
        });
    }
    if let (Some(pattern), Value::String(text)) = (&schema.pattern, value)
        && !pattern.is_match(text)
    {
        problems.add(path, || format!("must match the pattern `{}`", pattern.as_str()));
    }
    if schema.min.is_none() && schema.max.is_none() {
        return;
    }
    let (size, verb, unit) = match value {
        Value::Number(number) => (number.clone(), "be", ""),
        Value::String(text) => (text.chars().count().into(), "have", " characters"),
        Value::Array(items) => (items.len().into(), "have", " items"),
        _ => return,
    };
    for (bound, beyond, word) in [(&schema.min, Ordering::Less, "least"), (&schema.max, Ordering::Greater, "most")] {
        if let Some(bound) = bound
            && compare(&size, bound) == Some(beyond)
        {
            problems.add(path, || format!("must {verb} at {word} {bound}{unit}, not {size}"));
        }
    }
}

/// Orders two numbers, exactly when both are integers.
pub fn compare(left: &Number, right: &Number) -> Option<Ordering> {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}
