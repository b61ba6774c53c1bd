use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{Style, is_default};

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
}

/// What a value may be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schema {
    /// The type.
    pub kind: Kind,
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
    /// The least number, or the fewest characters or items.
    #[serde(skip_serializing_if = "is_default")]
    pub min: Option<Number>,
    /// The greatest number, or the most characters or items.
    #[serde(skip_serializing_if = "is_default")]
    pub max: Option<Number>,
    /// What a string must contain.
    #[serde(skip_serializing_if = "is_default")]
    pub pattern: Option<Pattern>,
    /// A hint such as `date-time`, which is not checked.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// Sample values.
    #[serde(skip_serializing_if = "is_default")]
    pub examples: Vec<Value>,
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
    /// An object with these properties and no others.
    Object(Vec<Field>),
    /// An object with any keys and these values.
    Map(Box<Schema>),
    /// Any one of these. Only a JSON Schema gives rise to it.
    Union(Vec<Schema>),
}

impl Kind {
    /// The type's name in a definition.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Any | Self::Union(_) => "any",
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
    /// The part of this schema that a JSON pointer names, if it is described.
    pub fn at(&self, pointer: &str) -> Option<&Self> {
        pointer_keys(pointer).try_fold(self, |schema, key| match &schema.kind {
            Kind::Object(fields) => Some(&fields.iter().find(|field| field.name == key)?.schema),
            Kind::Array(inner) | Kind::Map(inner) => Some(&**inner),
            _ => None,
        })
    }
}

/// The keys that a JSON pointer passes through.
pub fn pointer_keys(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"))
}

/// A regular expression that runs in linear time, compiled on first use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Option<regex_lite::Regex>>,
}

impl Pattern {
    /// A pattern, or why it can't be compiled. Look-around, back-references and Unicode classes
    /// are not supported.
    pub fn new(source: &str) -> Result<Self, String> {
        // Not kept, since a few bytes such as `a{99}{99}{9}` compile to megabytes.
        regex_lite::Regex::new(source).map_err(|error| error.to_string())?;
        Ok(Self { source: source.to_owned(), compiled: OnceLock::new() })
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether the pattern matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| regex_lite::Regex::new(&self.source).ok());
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}
