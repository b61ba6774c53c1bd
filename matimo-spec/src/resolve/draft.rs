//! A schema as it was written, before its references and combinations are resolved.

use serde_json::{Number, Value};

use crate::{Field, Pattern, TypeId};

/// A draft's position in its resolver.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct DraftId(pub usize);

/// Where something was written. Only the checker has files to point into.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "load"), expect(dead_code))]
pub(crate) struct Place {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

/// A value of `type`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Type {
    String,
    Number,
    Integer,
    Boolean,
    Array,
    Object,
    Any,
    Null,
}

impl Type {
    const ALL: [Self; 8] =
        [Self::String, Self::Number, Self::Integer, Self::Boolean, Self::Array, Self::Object, Self::Any, Self::Null];
    pub const NAMES: [&str; 8] = ["string", "number", "integer", "boolean", "array", "object", "any", "null"];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(number) if number.is_f64() => Self::Number,
            Value::Number(_) => Self::Integer,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    /// The type of the values that have both types.
    pub fn intersect(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Any, only) | (only, Self::Any) => Some(only),
            (Self::Number, Self::Integer) | (Self::Integer, Self::Number) => Some(Self::Integer),
            _ => (self == other).then_some(self),
        }
    }

    /// Which of a draft's bounds apply.
    pub fn measure(self) -> Option<Measure> {
        match self {
            Self::Number | Self::Integer => Some(Measure::Value),
            Self::String => Some(Measure::Length),
            Self::Array => Some(Measure::Items),
            _ => None,
        }
    }
}

/// What a bound limits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    Value,
    Length,
    Items,
}

/// JSON Schema's keywords for bounds, each with what it limits and whether it is an upper one.
pub(crate) const BOUND_KEYWORDS: [(&str, Measure, bool); 6] = [
    ("minimum", Measure::Value, false),
    ("maximum", Measure::Value, true),
    ("minLength", Measure::Length, false),
    ("maxLength", Measure::Length, true),
    ("minItems", Measure::Items, false),
    ("maxItems", Measure::Items, true),
];

pub(crate) struct Bound {
    pub measure: Measure,
    pub is_upper: bool,
    pub is_exclusive: bool,
    pub number: Number,
}

/// `additionalProperties`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Additional {
    #[default]
    Unstated,
    Forbidden,
    Allowed(DraftId),
}

/// `discriminator`, as OpenAPI has it.
pub(crate) struct Tag {
    pub at: Place,
    pub property: String,
    pub mapping: Vec<(String, TypeId)>,
}

/// The keywords of one schema. `oneOf` and `anyOf` are each a draft of their own under `all_of`,
/// with nothing but `forms` and a `tag`.
#[derive(Default)]
pub(crate) struct Draft {
    pub at: Place,
    /// Empty if none is stated.
    pub types: Vec<Type>,
    pub reference: Option<TypeId>,
    pub all_of: Vec<DraftId>,
    pub forms: Vec<DraftId>,
    pub tag: Option<Box<Tag>>,
    /// Each field still lacks its schema.
    pub properties: Vec<(Field, DraftId)>,
    pub required: Vec<(String, Place)>,
    pub additional: Additional,
    pub items: Option<DraftId>,
    pub choices: Vec<Value>,
    pub is_const: bool,
    pub bounds: Vec<Bound>,
    pub pattern: Option<Pattern>,
    pub format: Option<String>,
    pub title: String,
    pub description: String,
    pub nullable: bool,
    pub default: Option<(Value, Place)>,
    pub examples: Vec<(Value, Place)>,
}

impl Draft {
    /// Whether it limits a value by more than its type and the keys of an object.
    pub fn limits_values(&self) -> bool {
        self.items.is_some()
            || self.pattern.is_some()
            || !self.choices.is_empty()
            || !self.bounds.is_empty()
            || matches!(self.additional, Additional::Allowed(_))
    }

    pub fn describes_keys(&self) -> bool {
        !self.properties.is_empty() || !self.required.is_empty()
    }

    pub fn allows_null(&self) -> bool {
        self.nullable || self.types.contains(&Type::Null) || self.choices.contains(&Value::Null)
    }

    pub fn is_only_null(&self) -> bool {
        self.types == [Type::Null] || self.choices == [Value::Null]
    }

    /// About how many bytes a copy takes, without the schemas inside it.
    pub fn size(&self) -> usize {
        fn size(value: &Value) -> usize {
            size_of::<Value>()
                + match value {
                    Value::String(text) => text.len(),
                    Value::Array(items) => items.iter().map(size).sum(),
                    Value::Object(entries) => entries.iter().map(|(key, value)| key.len() + size(value)).sum(),
                    _ => 0,
                }
        }
        let literals = self.default.iter().chain(&self.examples).map(|(value, _)| value).chain(&self.choices);
        let names = self.properties.iter().map(|(field, _)| &field.name).chain(self.required.iter().map(|it| &it.0));
        let texts = names.chain([&self.title, &self.description]).chain(&self.format).map(String::as_str);
        let texts = texts.chain(self.pattern.as_ref().map(Pattern::as_str));
        size_of::<Self>()
            + literals.map(size).sum::<usize>()
            + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
            + (self.all_of.len() + self.forms.len()) * size_of::<DraftId>()
    }
}
