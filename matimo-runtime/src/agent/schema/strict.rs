//! Whether a tool fits an API's strict form, and its limits.

use std::collections::HashMap;

use matimo_spec::{Definition, Field, Kind, Schema, TypeId, Types};
use serde_json::Value;

use super::input::Form;
use crate::agent::Dialect;
use crate::agent::names::aliases;

/// OpenAI counts the characters of an enum with more values than this.
const LARGE_ENUM: usize = 250;

/// No API compiles a grammar for more than this, and counting stops there.
const MAX_TYPES: usize = 200;
const MAX_LEVELS: usize = 40;

/// What the strict tools of one request have used.
pub(super) struct Allowance {
    dialect: Dialect,
    tools: usize,
    optional: usize,
    unions: usize,
}

impl Allowance {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, tools: 0, optional: 0, unions: 0 }
    }

    /// Takes the tool's share and gives its form, or says why it can't be strict.
    pub(super) fn admit(&mut self, definition: &Definition) -> Result<Form, String> {
        let form = match self.dialect {
            Dialect::OpenAiChat | Dialect::OpenAiResponses => Form::OpenAiStrict,
            Dialect::Anthropic | Dialect::Bedrock => Form::AnthropicStrict,
            Dialect::Gemini | Dialect::Mcp => return Err(format!("{} has no strict form", self.dialect)),
        };
        let mut size = Size::default();
        size.add_fields(&definition.types, form, &definition.parameters, "", 1)?;
        if form == Form::OpenAiStrict {
            let limits = [
                (size.properties, 5_000, "properties"),
                (size.levels, 10, "levels of nesting"),
                (size.choices, 1_000, "enum values"),
                (size.characters, 120_000, "characters of names and enum values"),
                (size.large_enum_characters, 15_000, "characters in one large enum"),
            ];
            return within("a strict tool", &limits).map(|()| form);
        }
        let (tools, optional, unions) = (self.tools + 1, self.optional + size.optional, self.unions + size.unions);
        let limits = [
            (tools, 20, "strict tools"),
            (optional, 24, "optional parameters in strict tools"),
            (unions, 16, "parameters of several types in strict tools"),
        ];
        within("a request", &limits)?;
        *self = Self { dialect: self.dialect, tools, optional, unions };
        Ok(form)
    }
}

fn within(scope: &str, limits: &[(usize, usize, &str)]) -> Result<(), String> {
    match limits.iter().find(|(used, max, _)| used > max) {
        Some((_, max, what)) => Err(format!("{scope} may have at most {max} {what}")),
        None => Ok(()),
    }
}

#[derive(Default)]
struct Size {
    properties: usize,
    optional: usize,
    unions: usize,
    levels: usize,
    choices: usize,
    characters: usize,
    large_enum_characters: usize,
    /// The named types that were counted, and whether each is still being counted.
    is_open: HashMap<TypeId, bool>,
}

impl Size {
    fn add_fields(
        &mut self,
        types: &Types,
        form: Form,
        fields: &[Field],
        parent: &str,
        level: usize,
    ) -> Result<(), String> {
        self.levels = self.levels.max(level);
        for (field, alias) in fields.iter().zip(aliases(fields)).filter(|(field, _)| !field.read_only) {
            let path = if parent.is_empty() { field.name.clone() } else { format!("{parent}.{}", field.name) };
            // The model would have to send `null` to leave it alone, and that would clear it.
            if form == Form::OpenAiStrict && (field.schema.nullable && !field.required || field.merge_patch) {
                return Err(format!("`{path}` tells `null` from being left out"));
            }
            self.properties += 1;
            self.optional += usize::from(!field.required);
            self.characters += alias.len();
            self.add(types, form, &field.schema, &path, level)?;
        }
        Ok(())
    }

    fn add(&mut self, types: &Types, form: Form, schema: &Schema, path: &str, level: usize) -> Result<(), String> {
        let target = types.resolve(schema);
        self.unions += usize::from(schema.nullable || matches!(target.kind, Kind::Union(_) | Kind::Any));
        let (Kind::Ref(id), Some(_)) = (&schema.kind, target.children().next()) else {
            return self.add_insides(types, form, target, path, level);
        };
        match self.is_open.get(id) {
            Some(true) if form == Form::AnthropicStrict => Err(format!("`{path}` is a recursive type")),
            Some(_) => Ok(()),
            None if self.is_open.len() >= MAX_TYPES => Err(format!("it has more than {MAX_TYPES} named types")),
            None => {
                self.is_open.insert(*id, true);
                self.add_insides(types, form, target, path, level)?;
                self.is_open.insert(*id, false);
                Ok(())
            }
        }
    }

    fn add_insides(
        &mut self,
        types: &Types,
        form: Form,
        schema: &Schema,
        path: &str,
        level: usize,
    ) -> Result<(), String> {
        if level > MAX_LEVELS {
            return Err(format!("it has more than {MAX_LEVELS} levels of nesting"));
        }
        if !schema.choices.is_empty() {
            self.add_choices(schema, path)?;
        }
        match &schema.kind {
            Kind::Any if !schema.choices.is_empty() => Ok(()),
            Kind::Any | Kind::Map(_) => Err(format!("`{path}` is free-form JSON")),
            Kind::Object(_) if schema.additional.is_some() => Err(format!("`{path}` may have any keys")),
            Kind::Object(fields) => self.add_fields(types, form, fields, path, level + 1),
            Kind::Array(item) => {
                self.levels = self.levels.max(level + 1);
                self.add(types, form, item, &format!("{path}[]"), level + 1)
            }
            Kind::Union(variants) => {
                variants.iter().try_for_each(|variant| self.add(types, form, variant, path, level))
            }
            _ => Ok(()),
        }
    }

    fn add_choices(&mut self, Schema { kind, choices, .. }: &Schema, path: &str) -> Result<(), String> {
        let is_scalar = |choice: &Value| !choice.is_array() && !choice.is_object();
        let is_uniform = choices.iter().all(|it| std::mem::discriminant(it) == std::mem::discriminant(&choices[0]));
        if matches!(kind, Kind::Union(_)) || !is_uniform || !choices.iter().all(is_scalar) {
            return Err(format!("`{path}` has an enum that is not of one plain type"));
        }
        let characters = choices.iter().filter_map(Value::as_str).map(|text| text.chars().count()).sum();
        // One more, for the `null` that may join them.
        let count = choices.len() + 1;
        self.choices += count;
        self.characters += characters;
        if count > LARGE_ENUM {
            self.large_enum_characters = self.large_enum_characters.max(characters);
        }
        Ok(())
    }
}
