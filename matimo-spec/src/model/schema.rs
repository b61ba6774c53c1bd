use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{Pattern, Style, TypeId, is_default};

/// A parameter, or a property of an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    /// The name in JSON arguments.
    pub name: String,
    /// The caller must give it. Never true for a field with a default.
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    /// What it may hold.
    pub schema: Schema,
    /// How an array is written in a query or form; each place has its own default.
    #[serde(skip_serializing_if = "is_default")]
    pub style: Option<Style>,
    /// In a URL path, the value may hold slashes.
    #[serde(skip_serializing_if = "is_default")]
    pub path_segments: bool,
    /// As a command argument, the value may start with `-`.
    #[serde(skip_serializing_if = "is_default")]
    pub allow_flag: bool,
    /// The position of the credential, always a setting, that stands in when a caller leaves it out.
    #[serde(skip_serializing_if = "is_default")]
    pub default_setting: Option<usize>,
    /// Only replies hold it, so it is never required and models are not offered it.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// Only requests hold it, so it is never required.
    #[serde(skip_serializing_if = "is_default")]
    pub write_only: bool,
    /// It is on its way out.
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated: bool,
    /// It is sent in a JSON merge patch, so `null` is a value of every property inside it.
    #[serde(skip_serializing_if = "is_default")]
    pub merge_patch: bool,
}

/// What a value may be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schema {
    /// The type.
    pub kind: Kind,
    /// A short name, which a union's variant takes.
    #[serde(skip_serializing_if = "is_default")]
    pub title: String,
    /// What the value means.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// `null` is a value of its own, and is sent.
    #[serde(skip_serializing_if = "is_default")]
    pub nullable: bool,
    /// The value of a field that is left out.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<Value>,
    /// The only values allowed, if any are listed.
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Vec<Value>,
    /// The one choice was written as a `const`, so generated code fills it in.
    #[serde(skip_serializing_if = "is_default")]
    pub is_const: bool,
    /// The least number, or the fewest characters or items.
    #[serde(skip_serializing_if = "is_default")]
    pub min: Option<Number>,
    /// The greatest number, or the most characters or items.
    #[serde(skip_serializing_if = "is_default")]
    pub max: Option<Number>,
    /// A number must be greater than `min`. Never set for an integer.
    #[serde(skip_serializing_if = "is_default")]
    pub exclusive_min: bool,
    /// A number must be less than `max`. Never set for an integer.
    #[serde(skip_serializing_if = "is_default")]
    pub exclusive_max: bool,
    /// What a string must contain.
    #[serde(skip_serializing_if = "is_default")]
    pub pattern: Option<Pattern>,
    /// A hint such as `date-time`, which is not checked.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// Sample values.
    #[serde(skip_serializing_if = "is_default")]
    pub examples: Vec<Value>,
    /// What an object's other keys hold. Without it, arguments may have none.
    #[serde(skip_serializing_if = "is_default")]
    pub additional: Option<Box<Schema>>,
    /// How a union's forms are told apart, if one property does that.
    #[serde(skip_serializing_if = "is_default")]
    pub discriminator: Option<Box<Discriminator>>,
}

/// The type of a value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Any JSON.
    #[default]
    Any,
    /// Text.
    String,
    /// Bytes, which are base64 text in JSON: `type: string` with `format: binary`.
    Binary,
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// True or false.
    Boolean,
    /// A list of these.
    Array(Box<Schema>),
    /// An object with these properties, and others only if the schema has `additional`.
    Object(Vec<Field>),
    /// An object with any keys and these values.
    Map(Box<Schema>),
    /// Any one of these forms.
    Union(Vec<Schema>),
    /// A named type. The schema that refers to it has its own annotations, and has `nullable` and
    /// `default` set as they apply there. [`Types::resolve`](super::Types::resolve) gives the rest.
    Ref(TypeId),
}

impl Kind {
    /// The type's name in a definition.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Any | Self::Union(_) | Self::Ref(_) => "any",
            Self::String | Self::Binary => "string",
            Self::Number => "number",
            Self::Integer => "integer",
            Self::Boolean => "boolean",
            Self::Array(_) => "array",
            Self::Object(_) | Self::Map(_) => "object",
        }
    }
}

impl From<Kind> for Schema {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl Schema {
    /// Whether it takes every JSON value.
    pub fn is_any(&self) -> bool {
        self.kind == Kind::Any && self.choices.is_empty()
    }

    /// The one value of a `const`.
    pub fn constant(&self) -> Option<&Value> {
        self.choices.first().filter(|_| self.is_const)
    }

    /// The schemas that stand directly inside this one. A reference is not followed.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (fields, others): (&[Field], &[Self]) = match &self.kind {
            Kind::Object(fields) => (fields, &[]),
            Kind::Array(inner) | Kind::Map(inner) => (&[], std::slice::from_ref(inner)),
            Kind::Union(forms) => (&[], forms),
            _ => (&[], &[]),
        };
        fields.iter().map(|field| &field.schema).chain(others).chain(self.additional.as_deref())
    }

    /// Like [`children`](Self::children), for changing them.
    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (fields, others): (&mut [Field], &mut [Self]) = match &mut self.kind {
            Kind::Object(fields) => (fields, &mut []),
            Kind::Array(inner) | Kind::Map(inner) => (&mut [], std::slice::from_mut(inner)),
            Kind::Union(forms) => (&mut [], forms),
            _ => (&mut [], &mut []),
        };
        fields.iter_mut().map(|field| &mut field.schema).chain(others).chain(self.additional.as_deref_mut())
    }

    /// The property of an object that has this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        match &self.kind {
            Kind::Object(fields) => fields.iter().find(|field| field.name == name),
            _ => None,
        }
    }
}

/// The property whose value tells which form of a union an object has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discriminator {
    /// The property's name. Every form has it.
    pub property: String,
    /// For each form, the values that select it.
    pub values: Vec<Vec<Value>>,
}

/// The keys that a JSON pointer passes through.
pub fn pointer_keys(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"))
}

/// The JSON pointer to `key` in the object at `parent`.
pub fn child_pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}
