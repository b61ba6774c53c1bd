//! Aliases for the names that model APIs refuse, and the way back.
//!
//! A parameter has the same alias in every dialect, because an MCP client may hand its schema to
//! any model. A call may use an alias or the real name.

use std::borrow::Cow;
use std::collections::HashSet;

use matimo_spec::{Definition, Field, Kind, Schema, Types, validate};
use serde_json::{Map, Value};

use super::continuation;
use crate::agent::dialect::Dialect;
use crate::call::{Call, Paged};
use crate::error::Result;
use crate::tool::Tool;
use crate::toolset::Toolset;

const MAX_NAME_BYTES: usize = 64;

impl Tool {
    /// The tool's name in this dialect: its own, unless the API would refuse that. An alias ends in
    /// a hash of the name, so that it depends on no other tool.
    pub fn name_for_model(&self, dialect: Dialect) -> Cow<'_, str> {
        let name = self.name();
        let (symbols, longest) = match dialect {
            Dialect::OpenAiChat | Dialect::OpenAiResponses | Dialect::Bedrock => ("-", MAX_NAME_BYTES),
            Dialect::Anthropic => ("-", 128),
            Dialect::Gemini => ("-.:", 128),
            Dialect::Mcp => ("-.", 128),
        };
        let starts_well = dialect != Dialect::Gemini || starts_like_identifier(name);
        if starts_well && is_made_of(name, symbols, longest) { name.into() } else { tool_alias(name).into() }
    }

    /// [`execute`](Self::execute) with the arguments that a model sent, as
    /// [`Toolset::execute_for_model`] does once it has found an offered tool.
    pub fn execute_for_model(&self, arguments: Value) -> Call<Value, Paged<Value>> {
        let tool = self.clone().current();
        continuation::call(tool.definition(), arguments, |arguments| {
            tool.execute(tool.arguments_from_model(arguments)).made_by(crate::call_info::Caller::Model)
        })
    }

    /// A model's arguments with the real name of each parameter in place of its alias.
    pub fn arguments_from_model(&self, mut arguments: Value) -> Value {
        let Definition { parameters, types, .. } = self.definition();
        if have_aliases(types, parameters) {
            Direction::FromModel.parse_text(&mut arguments);
            if let Value::Object(object) = &mut arguments {
                Direction::FromModel.rename_fields(types, parameters, object);
            }
        }
        arguments
    }
}

impl Toolset {
    /// The [offered](Self::offered) tool that a model means by this name or alias.
    ///
    /// # Errors
    /// `TOOL_NOT_FOUND`, with a suggestion if a name is close.
    pub fn find_for_model(&self, name: &str) -> Result<&Tool> {
        let is_aliased = |tool: &&Tool| {
            let is_portable = starts_like_identifier(tool.name()) && is_made_of(tool.name(), "-", MAX_NAME_BYTES);
            !is_portable && tool_alias(tool.name()) == name
        };
        let found = self.get(name).or_else(|| self.list().find(is_aliased));
        found.filter(|tool| self.offers(tool)).ok_or_else(|| Self::unknown_name(name, self.suggestion(name)))
    }

    /// A model misspells names, and also makes them up from the right words.
    fn suggestion(&self, name: &str) -> Option<&str> {
        let near = matimo_spec::nearest(name, self.list().filter(|tool| self.offers(tool)).map(Tool::name));
        #[cfg(feature = "search")]
        let near = near.or_else(|| self.search(name).into_iter().find(|tool| self.offers(tool)).map(Tool::name));
        near
    }

    /// [`execute`](Self::execute) for a call that a model made: it reaches only offered tools, and
    /// understands the aliases in their schemas and the `_continue` that a note on a cut reply gives.
    pub fn execute_for_model(&self, name: &str, arguments: Value) -> Call<Value, Paged<Value>> {
        self.find_for_model(name).map_or_else(|error| Call::new(Err(error)), |tool| tool.execute_for_model(arguments))
    }
}

/// Whether it has only letters, digits, `_` and these symbols.
fn is_made_of(name: &str, symbols: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || symbols.as_bytes().contains(&byte))
}

fn starts_like_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn is_portable_parameter(name: &str) -> bool {
    starts_like_identifier(name) && is_made_of(name, "", MAX_NAME_BYTES)
}

fn tool_alias(name: &str) -> String {
    // FNV-1a, since the standard hasher may change between releases and stored conversations may not.
    let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{:.55}_{hash:08x}", identifier(name, "tool"))
}

/// The name's ASCII words joined by `_`. Comparisons are spelled out, since they alone tell
/// `DateSent<` from `DateSent>`.
fn identifier(name: &str, noun: &str) -> String {
    let spelled = name.replace('<', " lt ").replace('>', " gt ").replace('=', " eq ");
    let mut words: Vec<_> = spelled.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if !words.first().is_some_and(|first| starts_like_identifier(first)) {
        words.insert(0, noun);
    }
    words.join("_")
}

/// What a model calls each of these fields.
pub(super) fn aliases(fields: &[Field]) -> Vec<Cow<'_, str>> {
    let mut names: Vec<Cow<'_, str>> = fields.iter().map(|field| field.name.as_str().into()).collect();
    if names.iter().all(|name| is_portable_parameter(name)) {
        return names;
    }
    let mut taken: HashSet<_> = names.iter().cloned().collect();
    for (position, name) in names.iter_mut().enumerate().filter(|(_, name)| !is_portable_parameter(name)) {
        let stem = identifier(name, "field");
        let mut numbers = position + 1..;
        *name = format!("{stem:.MAX_NAME_BYTES$}").into();
        while !taken.insert(name.clone()) {
            *name = format!("{stem:.55}_{}", numbers.next().unwrap_or_default()).into();
        }
    }
    names
}

fn have_aliases(types: &Types, fields: &[Field]) -> bool {
    fn holds_aliases(schema: &Schema) -> bool {
        matches!(&schema.kind, Kind::Object(fields) if any_alias(fields)) || schema.children().any(holds_aliases)
    }
    fn any_alias(fields: &[Field]) -> bool {
        fields.iter().any(|field| !is_portable_parameter(&field.name))
    }
    let schemas = || fields.iter().map(|field| &field.schema);
    let named = types.reachable(schemas()).into_iter().filter_map(|id| Some(&types.get(id)?.schema));
    any_alias(fields) || schemas().chain(named).any(holds_aliases)
}

/// Which way the keys of a value are renamed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    ToModel,
    FromModel,
}

/// Trying forms multiplies the work at each level, so further in the first likely one is taken.
const MAX_NESTED_TRIALS: usize = 2;

impl Direction {
    pub(super) fn rename(self, types: &Types, schema: &Schema, value: &mut Value) {
        Renamer { direction: self, types, trials: 0 }.rename(schema, value);
    }

    pub(super) fn rename_fields(self, types: &Types, fields: &[Field], object: &mut Map<String, Value>) {
        Renamer { direction: self, types, trials: 0 }.rename_fields(fields, None, object);
    }

    /// The validator takes JSON text for an array or object, so aliases may hide in it.
    fn parse_text(self, value: &mut Value) {
        let parsed = value.as_str().filter(|_| self == Self::FromModel).map(validate::parse_exact);
        if let Some(Ok(parsed @ (Value::Object(_) | Value::Array(_)))) = parsed {
            *value = parsed;
        }
    }
}

#[derive(Clone, Copy)]
struct Renamer<'a> {
    direction: Direction,
    types: &'a Types,
    /// How many unions around the value are trying a form.
    trials: usize,
}

impl<'a> Renamer<'a> {
    fn rename(self, schema: &'a Schema, value: &mut Value) {
        let schema = self.types.resolve(schema);
        if matches!(schema.kind, Kind::Object(_) | Kind::Map(_) | Kind::Array(_)) || schema.discriminator.is_some() {
            self.direction.parse_text(value);
        }
        match (&schema.kind, &mut *value) {
            (Kind::Object(fields), Value::Object(object)) => {
                self.rename_fields(fields, schema.additional.as_deref(), object);
            }
            (Kind::Map(inner), Value::Object(entries)) => entries.values_mut().for_each(|it| self.rename(inner, it)),
            (Kind::Array(inner), Value::Array(items)) => items.iter_mut().for_each(|it| self.rename(inner, it)),
            (Kind::Union(_), Value::Object(_) | Value::Array(_)) => self.rename_union(schema, value),
            _ => {}
        }
    }

    /// One form's alias may be another's real name, so the form that fits decides.
    fn rename_union(self, union: &'a Schema, value: &mut Value) {
        let mut forms = Vec::new();
        self.likely_forms(union, value, &mut forms);
        if forms.len() > 1 && self.trials < MAX_NESTED_TRIALS {
            let fitting = forms.iter().find_map(|form| {
                let mut renamed = value.clone();
                Self { trials: self.trials + 1, ..self }.rename(form, &mut renamed);
                let mut real = if self.direction == Direction::FromModel { renamed.clone() } else { value.clone() };
                validate::value(self.types, form, &mut real).is_ok().then_some(renamed)
            });
            if let Some(renamed) = fitting {
                return *value = renamed;
            }
        }
        // Even if it does not fit, so that the validator finds the real fault and not unknown keys.
        if let Some(form) = forms.first() {
            self.rename(form, value);
        }
    }

    /// The forms that know each of the value's keys and allow its constants.
    fn likely_forms(self, schema: &'a Schema, value: &Value, forms: &mut Vec<&'a Schema>) {
        let schema = self.types.resolve(schema);
        match (&schema.kind, value) {
            (Kind::Union(inner), _) => inner.iter().for_each(|form| self.likely_forms(form, value, forms)),
            (Kind::Object(fields), Value::Object(object)) => {
                let aliases = aliases(fields);
                let fits = |(key, value): (&String, &Value)| {
                    let found = fields.iter().zip(&aliases).find(|(field, alias)| field.name == *key || *alias == key);
                    found.map_or(schema.additional.is_some(), |(field, _)| {
                        let choices = &self.types.resolve(&field.schema).choices;
                        !value.is_string() || !choices.first().is_some_and(Value::is_string) || choices.contains(value)
                    })
                };
                forms.extend(object.iter().all(fits).then_some(schema));
            }
            (Kind::Map(_), Value::Object(_)) | (Kind::Array(_), Value::Array(_)) | (Kind::Any, _) => forms.push(schema),
            _ => {}
        }
    }

    fn rename_fields(self, fields: &'a [Field], additional: Option<&'a Schema>, object: &mut Map<String, Value>) {
        let aliases = aliases(fields);
        for (field, alias) in fields.iter().zip(&aliases) {
            let (from, to) = match self.direction {
                Direction::FromModel => (&**alias, &*field.name),
                Direction::ToModel => (&*field.name, &**alias),
            };
            // Given under both names, neither wins: the validator refuses the alias.
            if !object.contains_key(to)
                && let Some(value) = object.remove(from)
            {
                object.insert(to.to_owned(), value);
            }
            if let Some(value) = object.get_mut(to) {
                self.rename(&field.schema, value);
            }
        }
        let Some(values) = additional else { return };
        let is_declared =
            |key: &str| fields.iter().zip(&aliases).any(|(field, alias)| field.name == key || alias == key);
        object.iter_mut().filter(|(key, _)| !is_declared(key)).for_each(|(_, value)| self.rename(values, value));
    }
}
