//! JSON whose keys keep their order, read from JSON or YAML text.
//!
//! `serde_json`'s `preserve_order` would change every crate in a user's build.

use std::fmt;
use std::ops::Index;

use indexmap::IndexMap;
use matimo_spec::load::yaml::{self, Mistake, Node, Yaml};
use matimo_spec::resolve::{self, JsonView};
use serde::de::{self, Deserialize, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};

/// As deep as serde_json reads.
const MAX_DEPTH: usize = 127;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(String),
    Array(Vec<Json>),
    Object(Box<IndexMap<String, Json>>),
}

pub static NULL: Json = Json::Null;

impl Json {
    pub fn from_json(text: &str) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|error| match error.to_string() {
            cause if cause.starts_with("recursion limit") => {
                format!("line {}: the file is nested more than {MAX_DEPTH} levels deep", error.line())
            }
            cause => format!("not valid JSON: {cause}"),
        })
    }

    pub fn from_yaml(text: &str) -> Result<Self, String> {
        let line = |offset| text[..text.floor_char_boundary(offset)].split('\n').count();
        let explain = |Mistake { at, message, help }| format!("line {}: {message}; {help}", line(at.start));
        let mut first = None;
        let documents = yaml::parse(text, MAX_DEPTH, &mut |mistake| _ = first.get_or_insert(mistake));
        match &first.map_or(documents, Err).map_err(explain)?[..] {
            [] => Ok(Self::Null),
            [document] => Ok(document.into()),
            [_, second, ..] => Err(format!("line {}: a second YAML document starts", line(second.at.start))),
        }
    }

    /// An object of the entries that are not `Null`.
    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        let present = entries.into_iter().filter(|(_, value)| !value.is_null());
        Self::Object(Box::new(present.map(|(key, value)| (key.into(), value)).collect()))
    }

    /// `true`, or else `Null`, which [`Json::object`] leaves out.
    pub fn flag(set: bool) -> Self {
        if set { Self::Bool(true) } else { Self::Null }
    }

    /// `Null` in place of empty text, an empty list or an empty object.
    pub fn unless_empty(self) -> Self {
        match &self {
            Self::String(text) if text.is_empty() => Self::Null,
            Self::Array(items) if items.is_empty() => Self::Null,
            Self::Object(entries) if entries.is_empty() => Self::Null,
            _ => self,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// A boolean, also if it is quoted or in YAML 1.1's words.
    pub fn as_bool(&self) -> Option<bool> {
        let is_among = |text: &str, words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        match self {
            Self::String(text) if is_among(text, ["true", "yes"]) => Some(true),
            Self::String(text) if is_among(text, ["false", "no"]) => Some(false),
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// A scalar as text: unquoted YAML makes a number of `port: 8080` and `name: 2024`.
    pub fn to_text(&self) -> Option<String> {
        match self {
            Self::String(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string()),
            Self::Bool(value) => Some(value.to_string()),
            _ => None,
        }
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    /// The entries of an object; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries = match self {
            Self::Object(entries) => Some(entries.iter()),
            _ => None,
        };
        entries.into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    pub fn into_entries(self) -> impl Iterator<Item = (String, Self)> {
        match self {
            Self::Object(entries) => entries.into_iter(),
            _ => Default::default(),
        }
    }

    /// How many values this is, with those inside it.
    pub fn size(&self) -> usize {
        1 + self.items().iter().chain(self.entries().map(|(_, value)| value)).map(Self::size).sum::<usize>()
    }

    /// The list under `key`, where leaving out anything else would lose part of a request.
    pub fn list(&self, key: &str) -> Result<&[Self], String> {
        match &self[key] {
            Self::Null | Self::Array(_) => Ok(self[key].items()),
            other => Err(format!("`{key}` must be a list, not {}", other.kind())),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "text",
            Self::Array(_) => "a list",
            Self::Object(_) => "a map",
        }
    }

    /// A scalar as `serde_json` holds it.
    pub fn to_scalar(&self) -> Option<Value> {
        match self {
            Self::Bool(value) => Some((*value).into()),
            Self::Number(number) => Some(number.clone().into()),
            Self::String(text) => Some(text.as_str().into()),
            _ => None,
        }
    }
}

impl Index<&str> for Json {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        match self {
            Self::Object(entries) => entries.get(key).unwrap_or(&NULL),
            _ => &NULL,
        }
    }
}

impl resolve::Json for Json {
    fn view(&self) -> JsonView<'_, Self> {
        match self {
            Self::Null => JsonView::Null,
            Self::Bool(value) => JsonView::Bool(*value),
            Self::Number(number) => JsonView::Number(number.clone()),
            Self::String(text) => JsonView::String(text),
            Self::Array(items) => JsonView::Array(items.iter().collect()),
            Self::Object(_) => JsonView::Object(self.entries().collect()),
        }
    }

    fn member(&self, key: &str) -> Option<&Self> {
        Some(&self[key]).filter(|value| !value.is_null())
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(*value),
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => items.iter().collect(),
            Value::Object(entries) => Self::object(entries.iter().map(|(key, value)| (key, value.into()))),
        }
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl From<&Node<'_>> for Json {
    fn from(node: &Node<'_>) -> Self {
        match &node.value {
            Yaml::Null => Self::Null,
            Yaml::Bool(_) => Self::Bool(node.as_flag() == Some(true)),
            // Real descriptions give over-long integers as bounds, and JSON's reader rounds them too.
            Yaml::Number(spelling, exact) => {
                let number = exact.clone().or_else(|| Number::from_f64(spelling.parse().ok()?));
                number.map_or(Self::Null, Self::Number)
            }
            Yaml::Text(text) => Self::String(text.to_string()),
            Yaml::Unquoted(key) => Self::Object(Box::new([(key.to_string(), Self::Null)].into())),
            Yaml::List(items) => items.iter().collect(),
            Yaml::Map(entries) => {
                Self::Object(Box::new(entries.iter().map(|it| (it.key.to_string(), (&it.value).into())).collect()))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Json;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON data")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(Number::from_f64(value).map_or(Json::Null, Json::Number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| access.next_element::<Json>().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        let mut entries = IndexMap::new();
        while let Some(key) = access.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key:.100}` is given twice")));
            }
            entries.insert(key, access.next_value()?);
        }
        Ok(Json::Object(Box::new(entries)))
    }
}
