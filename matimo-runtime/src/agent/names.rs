//! Aliases for the names that model APIs refuse, and the way back.
//!
//! A parameter has the same alias in every dialect, because an MCP client may hand its schema to
//! any model. A call may use an alias or the real name.

use std::borrow::Cow;
use std::collections::HashSet;

use matimo_spec::{Field, Kind, Schema, validate};
use serde_json::{Map, Value};

use super::continuation;
use crate::{Call, Dialect, Paged, Result, Tool, Toolset};

const LONGEST_NAME: usize = 64;

impl Tool {
    /// The tool's name in this dialect: its own, unless the API would refuse that. An alias ends in
    /// a hash of the name, so that it depends on no other tool.
    pub fn name_for_model(&self, dialect: Dialect) -> Cow<'_, str> {
        let name = self.name();
        let (symbols, longest) = match dialect {
            Dialect::OpenAiChat | Dialect::OpenAiResponses | Dialect::Bedrock => ("-", LONGEST_NAME),
            Dialect::Anthropic => ("-", 128),
            Dialect::Gemini => ("-.:", 128),
            Dialect::Mcp => ("-.", 128),
        };
        let starts_well = dialect != Dialect::Gemini || starts_like_identifier(name);
        if starts_well && is_made_of(name, symbols, longest) { name.into() } else { tool_alias(name).into() }
    }

    /// A model's arguments with the real name of each parameter in place of its alias.
    pub fn arguments_from_model(&self, mut arguments: Value) -> Value {
        let parameters = &self.definition().parameters;
        if have_aliases(parameters) {
            Direction::FromModel.parse_text(&mut arguments);
            if let Value::Object(object) = &mut arguments {
                Direction::FromModel.rename_fields(parameters, object);
            }
        }
        arguments
    }
}

impl Toolset {
    /// The [offered](Self::offered) tool that a model means by this name or alias.
    pub fn find_for_model(&self, name: &str) -> Result<&Tool> {
        let is_aliased = |tool: &&Tool| {
            let is_portable = starts_like_identifier(tool.name()) && is_made_of(tool.name(), "-", LONGEST_NAME);
            !is_portable && tool_alias(tool.name()) == name
        };
        let found = self.get(name).or_else(|| self.list().find(is_aliased));
        found.filter(|tool| self.offers(tool)).ok_or_else(|| self.not_found(name, |tool| self.offers(tool)))
    }

    /// [`execute`](Self::execute) for a call that a model made: it reaches only offered tools, and
    /// understands the aliases in their schemas and the `_continue` that a note on a cut reply gives.
    pub fn execute_for_model(&self, name: &str, arguments: Value) -> Call<Value, Paged<Value>> {
        match self.find_for_model(name) {
            Ok(tool) => continuation::call(tool.definition(), arguments, |arguments| {
                self.execute(tool.name(), tool.arguments_from_model(arguments)).made_by(crate::Caller::Model)
            }),
            Err(error) => Call::new(Err(error)),
        }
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
    starts_like_identifier(name) && is_made_of(name, "", LONGEST_NAME)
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
        *name = format!("{stem:.LONGEST_NAME$}").into();
        while !taken.insert(name.clone()) {
            *name = format!("{stem:.55}_{}", numbers.next().unwrap_or_default()).into();
        }
    }
    names
}

fn have_aliases(fields: &[Field]) -> bool {
    fields.iter().any(|field| !is_portable_parameter(&field.name) || holds_aliases(&field.schema))
}

fn holds_aliases(schema: &Schema) -> bool {
    match &schema.kind {
        Kind::Object(fields) => have_aliases(fields),
        Kind::Array(inner) | Kind::Map(inner) => holds_aliases(inner),
        Kind::Union(variants) => variants.iter().any(holds_aliases),
        _ => false,
    }
}

/// Which way the keys of a value are renamed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    ToModel,
    FromModel,
}

impl Direction {
    pub(super) fn rename(self, schema: &Schema, value: &mut Value) {
        if !holds_aliases(schema) {
            return;
        }
        if !matches!(schema.kind, Kind::Union(_)) {
            self.parse_text(value);
        }
        match (&schema.kind, &mut *value) {
            (Kind::Object(fields), Value::Object(object)) => self.rename_fields(fields, object),
            (Kind::Map(inner), Value::Object(entries)) => entries.values_mut().for_each(|it| self.rename(inner, it)),
            (Kind::Array(inner), Value::Array(items)) => items.iter_mut().for_each(|it| self.rename(inner, it)),
            (Kind::Union(variants), Value::Object(_) | Value::Array(_)) => {
                if let Some(renamed) = variants.iter().find_map(|variant| self.renamed_if_valid(variant, value)) {
                    *value = renamed;
                }
            }
            _ => {}
        }
    }

    /// One variant's alias may be another's real name, so the variant that fits decides.
    fn renamed_if_valid(self, variant: &Schema, value: &Value) -> Option<Value> {
        let mut renamed = value.clone();
        self.rename(variant, &mut renamed);
        let mut real = if self == Self::FromModel { renamed.clone() } else { value.clone() };
        validate::value(variant, &mut real).is_ok().then_some(renamed)
    }

    pub(super) fn rename_fields(self, fields: &[Field], object: &mut Map<String, Value>) {
        for (field, alias) in fields.iter().zip(aliases(fields)) {
            let (from, to) = if self == Self::FromModel { (&*alias, &*field.name) } else { (&*field.name, &*alias) };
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
    }

    /// The validator takes JSON text for an array or object, so aliases may hide in it.
    fn parse_text(self, value: &mut Value) {
        let parsed = value.as_str().filter(|_| self == Self::FromModel).map(validate::parse_exact);
        if let Some(Ok(parsed @ (Value::Object(_) | Value::Array(_)))) = parsed {
            *value = parsed;
        }
    }
}
