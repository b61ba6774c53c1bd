//! Checks values against their schemas. The checker uses this for defaults and examples, and the
//! runtime for every call.
//!
//! Models are sloppy, so a value that has only one meaning is converted in place.

mod combinations;
mod convert;
mod problems;
mod unions;

use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

pub use combinations::combinations;
pub use convert::{decode_base64, parse_exact, scalar_ranges};
pub use problems::Problem;
use problems::{Path, Problems, excerpt};

use crate::{Field, Kind, Schema, Types, nearest};

/// The deepest nesting allowed in an argument.
const MAX_DEPTH: usize = 100;
/// The most references, unions and levels that may be open at once, which bounds the stack.
const MAX_STEPS: usize = 4 * MAX_DEPTH;

/// Checks one value, converting it in place and filling in the defaults inside it.
///
/// # Errors
/// What is wrong with the value, up to 50 problems.
pub fn value(types: &Types, schema: &Schema, value: &mut Value) -> Result<(), Vec<Problem>> {
    let mut validator = Validator::new(types);
    validator.check(schema, value, &Path::Root);
    validator.problems.finish()
}

/// Checks a JSON object of arguments, and returns one slot for each parameter.
///
/// # Errors
/// What is wrong with the arguments, up to 50 problems.
pub fn arguments(
    types: &Types,
    parameters: &[Field],
    mut arguments: Value,
) -> Result<Vec<Option<Value>>, Vec<Problem>> {
    let mut validator = Validator::new(types);
    let mut slots = Vec::new();
    if arguments.is_null() {
        arguments = Value::Object(Map::new());
    }
    match convert::to_kind(&Kind::Object(Vec::new()), &mut arguments).map(|_| arguments) {
        Ok(Value::Object(mut object)) => slots = validator.take_fields(parameters, None, &mut object, &Path::Root),
        Ok(_) => {}
        Err(reason) => validator.problems.add(&Path::Root, || format!("the arguments {reason}")),
    }
    validator.problems.finish().map(|()| slots)
}

/// Checks arguments that are already in their parameters' slots.
///
/// # Errors
/// What is wrong with the arguments, up to 50 problems.
pub fn slots(types: &Types, parameters: &[Field], slots: &mut [Option<Value>]) -> Result<(), Vec<Problem>> {
    let mut validator = Validator::new(types);
    validator.slots(parameters, slots, &Path::Root);
    validator.problems.finish()
}

/// The object that holds these slots under their fields' names.
pub fn object(fields: &[Field], slots: impl IntoIterator<Item = Option<Value>>) -> Value {
    Value::Object(entries(fields, slots).collect())
}

fn entries(fields: &[Field], slots: impl IntoIterator<Item = Option<Value>>) -> impl Iterator<Item = (String, Value)> {
    fields.iter().zip(slots).filter_map(|(field, slot)| slot.map(|value| (field.name.clone(), value)))
}

struct Validator<'a> {
    types: &'a Types,
    problems: Problems,
    /// How many objects and arrays are around the value.
    depth: usize,
    /// How many schemas are being checked, one inside another.
    steps: usize,
    /// The value is part of a merge patch, and not inside an array.
    is_patch: bool,
    /// How many values were given another type.
    conversions: usize,
    /// How many unions have said which form they expected.
    headings: usize,
    /// How many unions around the value are trying a form.
    trial_depth: usize,
    /// How many more values may be copied for trials.
    allowance: usize,
    is_exhausted: bool,
}

impl<'a> Validator<'a> {
    fn new(types: &'a Types) -> Self {
        Self {
            types,
            problems: Problems::default(),
            depth: 0,
            steps: 0,
            is_patch: false,
            conversions: 0,
            headings: 0,
            trial_depth: 0,
            allowance: unions::TRIAL_ALLOWANCE,
            is_exhausted: false,
        }
    }

    fn convert(&mut self, kind: &Kind, value: &mut Value) -> Result<(), String> {
        convert::to_kind(kind, value).map(|is_converted| self.conversions += usize::from(is_converted))
    }

    /// Moves the fields' values into slots. The entries that are left must fit `additional`.
    fn take_fields(
        &mut self,
        fields: &[Field],
        additional: Option<&Schema>,
        object: &mut Map<String, Value>,
        path: &Path<'_>,
    ) -> Vec<Option<Value>> {
        let mut slots: Vec<_> = fields.iter().map(|field| object.remove(&field.name)).collect();
        match additional {
            Some(values) => self.entries(values, object, path),
            None => {
                for key in object.keys() {
                    self.problems.add(&Path::Key(path, key), || unknown(key, fields, path));
                }
            }
        }
        self.slots(fields, &mut slots, path);
        slots
    }

    fn slots(&mut self, fields: &[Field], slots: &mut [Option<Value>], path: &Path<'_>) {
        let (types, is_patch) = (self.types, self.is_patch);
        for (field, slot) in fields.iter().zip(slots) {
            let (path, schema) = (Path::Key(path, &field.name), &field.schema);
            let is_null = matches!(slot, Some(Value::Null));
            if is_null && is_patch {
                continue;
            }
            // Models send `null` for what they leave out. Only inside an argument may it be data.
            if is_null && !schema.nullable && !(types.resolve(schema).is_any() && (field.required || self.steps > 0)) {
                *slot = None;
            }
            self.is_patch = is_patch || field.merge_patch;
            match slot {
                Some(value) => self.child(schema, value, &path),
                None if field.required => self.problems.add(&path, || missing(types.resolve(schema))),
                // A patch leaves alone what it does not name.
                None if is_patch => {}
                None => slot.clone_from(&schema.default),
            }
            self.is_patch = is_patch;
        }
    }

    fn entries(&mut self, values: &Schema, entries: &mut Map<String, Value>, path: &Path<'_>) {
        for (key, entry) in entries {
            if !(self.is_patch && entry.is_null()) {
                self.child(values, entry, &Path::Key(path, key));
            }
        }
    }

    fn child(&mut self, schema: &Schema, value: &mut Value, path: &Path<'_>) {
        self.depth += 1;
        self.check(schema, value, path);
        self.depth -= 1;
    }

    fn check(&mut self, schema: &Schema, value: &mut Value, path: &Path<'_>) {
        if value.is_null() && schema.nullable {
            return;
        }
        if self.depth > MAX_DEPTH + 1 || self.steps > MAX_STEPS {
            return self.problems.add(path, too_deep);
        }
        let schema = self.types.resolve(schema);
        if let Err(reason) = self.convert(&schema.kind, value) {
            return self.problems.add(path, || reason);
        }
        self.steps += 1;
        match (&schema.kind, &mut *value) {
            (Kind::Union(forms), value) => self.union(schema, forms, value, path),
            (Kind::Any, value) => self.any(value, self.depth.saturating_sub(1), path),
            (Kind::Object(fields), Value::Object(given)) => {
                let slots = self.take_fields(fields, schema.additional.as_deref(), given, path);
                let others = std::mem::replace(given, entries(fields, slots).collect());
                given.extend(others);
            }
            (Kind::Map(values), Value::Object(entries)) => self.entries(values, entries, path),
            (Kind::Array(inner), Value::Array(items)) => {
                // A patch replaces an array whole.
                let is_patch = std::mem::take(&mut self.is_patch);
                for (index, item) in items.iter_mut().enumerate() {
                    self.child(inner, item, &Path::Index(path, index));
                }
                self.is_patch = is_patch;
            }
            _ => {}
        }
        self.steps -= 1;
        self.constraints(schema, value, path);
    }

    /// Free-form JSON has no type to check, but its numbers must be exact and its depth bounded.
    fn any(&mut self, value: &mut Value, depth: usize, path: &Path<'_>) {
        match value {
            _ if depth > MAX_DEPTH => self.problems.add(path, too_deep),
            Value::Array(items) => items.iter_mut().for_each(|item| self.any(item, depth + 1, path)),
            Value::Object(entries) => entries.values_mut().for_each(|entry| self.any(entry, depth + 1, path)),
            Value::Number(_) => {
                if let Err(reason) = convert::to_kind(&Kind::Number, value) {
                    self.problems.add(path, || reason);
                }
            }
            _ => {}
        }
    }

    fn constraints(&mut self, schema: &Schema, value: &Value, path: &Path<'_>) {
        if !schema.choices.is_empty() && !schema.choices.contains(value) {
            self.problems.add(path, || not_one_of(schema.choices.iter(), value));
        }
        if let (Some(pattern), Value::String(text)) = (&schema.pattern, value)
            && !pattern.is_match(text)
        {
            self.problems.add(path, || format!("must match the pattern `{}`", pattern.as_str()));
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
        for (bound, is_exclusive, beyond, words) in [
            (&schema.min, schema.exclusive_min, Ordering::Less, ["at least", "more than"]),
            (&schema.max, schema.exclusive_max, Ordering::Greater, ["at most", "less than"]),
        ] {
            if let Some(bound) = bound
                && compare(&size, bound).is_some_and(|order| order == beyond || is_exclusive && order.is_eq())
            {
                let words = words[usize::from(is_exclusive)];
                self.problems.add(path, || format!("must {verb} {words} {bound}{unit}, not {size}"));
            }
        }
    }
}

fn unknown(key: &str, fields: &[Field], path: &Path<'_>) -> String {
    let names = fields.iter().map(|field| field.name.as_str());
    match nearest(key, names.clone()) {
        Some(name) => format!("is unknown; did you mean `{name}`?"),
        None if !fields.is_empty() => format!("is unknown; the names are {}", names.collect::<Vec<_>>().join(", ")),
        None if matches!(path, Path::Root) => "is unknown; there are no parameters".to_owned(),
        None => "is unknown; the object has no properties".to_owned(),
    }
}

fn missing(schema: &Schema) -> String {
    match &schema.kind {
        _ if schema.choices.len() == 1 => format!("is required ({})", schema.choices[0]),
        Kind::Union(_) => "is required".to_owned(),
        kind => format!("is required ({})", kind.name()),
    }
}

fn not_one_of<'v>(choices: impl Iterator<Item = &'v Value>, given: &Value) -> String {
    let choices: Vec<_> = choices.map(Value::to_string).collect();
    format!("must be one of {}, not {}", choices.join(", "), excerpt(given))
}

fn too_deep() -> String {
    format!("is nested more than {MAX_DEPTH} levels deep")
}

/// Orders two numbers, exactly when both are integers.
pub fn compare(left: &Number, right: &Number) -> Option<Ordering> {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}
