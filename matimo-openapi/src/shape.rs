//! From a JSON Schema to the bounded tree of types that a definition holds.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};

use matimo_spec::{Field, Kind, Pattern, Schema, validate};
use serde_json::{Number, Value};

use crate::flatten::{Flat, Flattener, Source, types};
use crate::json::{Json, NULL};
use crate::prose;

/// The most fields in one parameter or body, beyond which nested objects are free-form.
const INPUT_FIELDS: usize = 200;
const INPUT_LEVELS: usize = 5;
const OUTPUT_LEVELS: usize = 3;
/// Not even the outermost object is spelled out if it has more properties than this.
pub const WIDEST: usize = 500;
const NESTED_ARRAYS: usize = 3;
const INPUT_CHOICES: usize = 500;
const OUTPUT_CHOICES: usize = 30;
const LONGEST_VALUE: usize = 200;

/// Where a value goes, which decides what is worth saying of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Json,
    /// A path, query, header or form, which has no `null`.
    Text,
    Multipart,
    /// A reply, of which at most this many fields are described.
    Output(usize),
}

impl Use {
    fn is_output(self) -> bool {
        matches!(self, Self::Output(_))
    }
}

/// A schema whose children are still to be described.
struct Pending<'s, 'a> {
    schema: &'s mut Schema,
    flat: Flat<'a>,
    /// The objects around it.
    ancestors: Vec<Vec<*const Json>>,
    arrays: usize,
    place: String,
}

/// Describes a schema breadth first, so that the fields nearest the top get the room.
pub fn shape<'a>(flattener: &mut Flattener<'a>, flat: Flat<'a>, usage: Use) -> Result<Schema, String> {
    let (mut room, levels) = match usage {
        Use::Output(fields) => (fields, OUTPUT_LEVELS),
        _ => (INPUT_FIELDS, INPUT_LEVELS),
    };
    let mut root = Schema::default();
    let mut queue =
        VecDeque::from([Pending { schema: &mut root, flat, ancestors: Vec::new(), arrays: 0, place: String::new() }]);
    while let Some(Pending { schema, mut flat, mut ancestors, arrays, place }) = queue.pop_front() {
        *schema = leaf(&flat, usage);
        // Past the limit on work, what is nested stays free-form.
        let mut child = |source: &Source<'a>, place: &str| match flattener.flatten(source) {
            Err(_) if flattener.is_exhausted() => Ok(Flat::default()),
            flat => flat.map_err(|cause| format!("at `{place:.200}`: {cause}")),
        };
        if flat.types() == types::OBJECT && !flat.properties.is_empty() {
            let width = flat.properties.len();
            let fits = match ancestors.len() {
                0 => width <= WIDEST,
                level => level < levels && width <= room && !ancestors.contains(&flat.origins),
            };
            if !fits || (flat.others.is_some() && !usage.is_output()) {
                if !usage.is_output() {
                    prose::append(&mut schema.description, &keys(&flat));
                }
                continue;
            }
            room = room.saturating_sub(width);
            ancestors.push(std::mem::take(&mut flat.origins));
            let (mut fields, mut children) = (Vec::new(), Vec::new());
            let undescribed =
                flat.required.iter().filter(|name| !flat.properties.contains_key(*name) && !usage.is_output());
            let anything = Source::Node(&NULL);
            let undescribed = undescribed.take(WIDEST).map(|name| (name, &anything));
            for (name, source) in flat.properties.iter().chain(undescribed) {
                let place = format!("{place}/{name}");
                let flat_child = child(source, &place)?;
                if !(if usage.is_output() { flat_child.write_only } else { flat_child.read_only }) {
                    let required = flat.required.contains(name) && !usage.is_output();
                    fields.push(Field { name: (*name).to_owned(), required, ..Field::default() });
                    children.push((flat_child, place));
                }
            }
            schema.kind = Kind::Object(fields);
            let Kind::Object(fields) = &mut schema.kind else { continue };
            for (field, (flat, place)) in fields.iter_mut().zip(children) {
                // A listing's items matter more than the objects beside them.
                let is_list = flat.types() == types::ARRAY && ancestors.len() == 1;
                let at = if is_list {
                    queue.iter().take_while(|next| next.flat.types() == types::ARRAY).count()
                } else {
                    queue.len()
                };
                queue.insert(
                    at,
                    Pending { schema: &mut field.schema, flat, ancestors: ancestors.clone(), arrays: 0, place },
                );
            }
            continue;
        }
        let (inner, source) = match &mut schema.kind {
            Kind::Array(inner) => (inner, flat.items),
            Kind::Map(inner) if usage.is_output() => (inner, flat.others),
            _ => continue,
        };
        if let Some(source) = source.filter(|_| arrays < NESTED_ARRAYS) {
            let place = format!("{place}/*");
            let flat = child(&source, &place)?;
            queue.push_front(Pending { schema: inner, flat, ancestors, arrays: arrays + 1, place });
        }
    }
    Ok(root)
}

/// A schema without its children.
fn leaf(flat: &Flat<'_>, usage: Use) -> Schema {
    let is_text = matches!(usage, Use::Text | Use::Multipart);
    let kind = match flat.types() {
        types::STRING if flat.format == Some("binary") && usage == Use::Multipart => Kind::Binary,
        types::STRING => Kind::String,
        types::INTEGER => Kind::Integer,
        types::NUMBER => Kind::Number,
        types::BOOLEAN => Kind::Boolean,
        types::ARRAY => Kind::Array(Box::default()),
        types::OBJECT => Kind::Map(Box::default()),
        _ if is_text && !flat.allows(types::ARRAY | types::OBJECT) => Kind::String,
        _ => Kind::Any,
    };
    let room = if usage.is_output() { prose::OUTPUT } else { prose::PARAMETER };
    let descriptions = flat.descriptions.iter().map(|text| prose::clip(text, room));
    let mut schema = Schema {
        description: prose::clip(&descriptions.collect::<Vec<_>>().join(" Or: "), room),
        nullable: flat.nullable && !is_text,
        ..kind.into()
    };
    let most_choices = if usage.is_output() { OUTPUT_CHOICES } else { INPUT_CHOICES };
    if let Some(listed) = flat.choices.as_ref().filter(|listed| listed.len() <= most_choices) {
        schema.choices = choices(&schema, listed).unwrap_or_default();
    }
    if !usage.is_output() {
        constrain(&mut schema, flat);
        annotate(&mut schema, flat);
    }
    schema
}

/// The listed values, unless one of them can't be had in the schema's type.
fn choices(schema: &Schema, listed: &[&Json]) -> Option<Vec<Value>> {
    let mut choices: Vec<_> = listed.iter().map(|choice| conforming(schema, choice)).collect::<Option<_>>()?;
    let mut seen = HashSet::new();
    choices.retain(|choice| seen.insert(choice.clone()));
    Some(choices)
}

/// A short scalar as a value of the schema, if it is one.
pub fn conforming(schema: &Schema, json: &Json) -> Option<Value> {
    let mut value = match json {
        Json::String(text) if text.len() > LONGEST_VALUE => return None,
        Json::Bool(value) if schema.kind == Kind::String => value.to_string().into(),
        json => json.to_scalar()?,
    };
    let is_scalar = matches!(schema.kind, Kind::String | Kind::Integer | Kind::Number | Kind::Boolean);
    (is_scalar && validate::value(&Default::default(), schema, &mut value).is_ok()).then_some(value)
}

fn constrain(schema: &mut Schema, flat: &Flat<'_>) {
    for (keyword, number) in flat.bounds.iter().map(|(keyword, number)| (*keyword, number)) {
        let (side, exclusive) = match (&schema.kind, keyword) {
            (Kind::Integer | Kind::Number, "minimum") | (Kind::String, "minLength") | (Kind::Array(_), "minItems") => {
                (Ordering::Greater, false)
            }
            (Kind::Integer | Kind::Number, "maximum") | (Kind::String, "maxLength") | (Kind::Array(_), "maxItems") => {
                (Ordering::Less, false)
            }
            (Kind::Integer | Kind::Number, "exclusiveMinimum") => (Ordering::Greater, true),
            (Kind::Integer | Kind::Number, "exclusiveMaximum") => (Ordering::Less, true),
            _ => continue,
        };
        let Some(bound) = inclusive(number, schema.kind != Kind::Number, if exclusive { side as i128 } else { 0 })
        else {
            continue;
        };
        if exclusive && schema.kind == Kind::Number {
            prose::append(&mut schema.description, &format!("Not {bound} itself."));
        }
        let slot = if side == Ordering::Greater { &mut schema.min } else { &mut schema.max };
        let says_nothing = keyword.starts_with("min") && keyword != "minimum" && bound.as_u64() == Some(0);
        if !says_nothing && slot.as_ref().is_none_or(|held| validate::compare(&bound, held) == Some(side)) {
            *slot = Some(bound);
        }
    }
    if schema.kind != Kind::String {
        return;
    }
    schema.format =
        flat.format.filter(|format| !matches!(*format, "binary" | "integer") && format.len() <= 40).map(str::to_owned);
    if let Some(source) = flat.pattern.filter(|source| source.len() <= prose::PARAMETER && schema.choices.is_empty()) {
        // Taken as it stands, JavaScript's `/^a$/` would refuse every value.
        schema.pattern = Pattern::new(source).ok().filter(|_| !source.starts_with("/^"));
        if schema.pattern.is_none() {
            prose::append(&mut schema.description, &format!("Must match `{source}`."));
        }
    }
}

/// A bound that is itself allowed. One too large to be exact stands for "no bound".
fn inclusive(number: &Number, whole: bool, step: i128) -> Option<Number> {
    let float = number.as_f64()?;
    let integer = match number.as_i128() {
        Some(integer) => integer,
        None if float.abs() >= 2f64.powi(53) => return None,
        None if float.fract() == 0.0 => float as i128,
        None => return Some(number.clone()),
    };
    Number::from_i128(if whole { integer + step } else { integer })
}

/// Says in words what the format has no key for.
fn annotate(schema: &mut Schema, flat: &Flat<'_>) {
    if schema.choices.is_empty() && schema.kind != Kind::Boolean {
        schema.examples.extend(flat.example.and_then(|example| conforming(schema, example)));
    }
    let text = &mut schema.description;
    if schema.kind == Kind::Any && flat.types() != types::ANY && flat.types() != 0 {
        let number = if flat.types() & types::NUMBER == types::INTEGER { "an integer" } else { "a number" };
        let forms = [
            (types::STRING, "a string"),
            (types::NUMBER, number),
            (types::BOOLEAN, "a boolean"),
            (types::ARRAY, "an array"),
            (types::OBJECT, "an object"),
        ];
        let forms: Vec<_> = forms.iter().filter(|(types, _)| flat.allows(*types)).map(|(_, name)| *name).collect();
        prose::append(text, &format!("Takes {}.", forms.join(" or ")));
        if !flat.properties.is_empty() {
            prose::append(text, &keys(flat));
        }
    }
    if let Some(sentence) = alternatives(&flat.alternatives, str::to_owned) {
        prose::append(text, &sentence);
    }
    let default = flat.default.and_then(Json::to_text).filter(|default| (1..=LONGEST_VALUE).contains(&default.len()));
    if let Some(default) = default.filter(|_| !text.to_lowercase().contains("default")) {
        prose::append(text, &format!("The service's default is `{}`.", prose::one_line(&default)));
    }
    if flat.deprecated && !text.to_lowercase().contains("deprecated") {
        prose::append(text, "Deprecated.");
    }
}

fn keys(flat: &Flat<'_>) -> String {
    let mut text = format!("Its keys include {}", prose::names(flat.properties.keys().copied()));
    if !flat.required.is_empty() {
        text += &format!("; it needs {}", prose::names(flat.required.iter().copied()));
    }
    text + "."
}

/// Which properties go together, when each form of a union needs some of its own.
pub fn alternatives(forms: &[Vec<&str>], rename: impl Fn(&str) -> String) -> Option<String> {
    let worth_saying = (2..=6).contains(&forms.len()) && forms.iter().all(|names| (1..=6).contains(&names.len()));
    let form = |names: &Vec<&str>| {
        names.iter().map(|name| format!("`{:.64}`", rename(name))).collect::<Vec<_>>().join(" and ")
    };
    worth_saying.then(|| format!("Give {}.", forms.iter().map(form).collect::<Vec<_>>().join(", or ")))
}
