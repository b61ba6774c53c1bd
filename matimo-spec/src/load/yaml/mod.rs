//! YAML as a tree in which every node knows its place and every scalar its spelling.
//!
//! The OpenAPI importer reads with this too, so that the limits on nesting and aliases are in one place.

mod parse;
mod scalar;
mod syntax;

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::{Number, Value};

use super::source::Span;
pub use parse::parse;

#[derive(Clone)]
pub struct Node<'t> {
    /// A scalar's own place. For anything else, that of its key or of its first child.
    pub at: Span,
    pub value: Yaml<'t>,
}

#[derive(Clone)]
pub enum Yaml<'t> {
    Null,
    /// As it is spelled.
    Bool(Cow<'t, str>),
    /// As it is spelled, and as JSON unless that would change its value.
    Number(Cow<'t, str>, Option<Number>),
    Text(Cow<'t, str>),
    /// `{name}` without quotes, which to YAML is a map.
    Unquoted(Cow<'t, str>),
    List(Rc<[Node<'t>]>),
    /// Without duplicates, and with merge keys applied.
    Map(Rc<[Entry<'t>]>),
}

#[derive(Clone)]
pub struct Entry<'t> {
    pub key: Cow<'t, str>,
    pub at: Span,
    pub value: Node<'t>,
}

/// Why text is not YAML, or a node not JSON.
pub struct Mistake {
    pub at: Span,
    pub message: String,
    pub help: String,
}

impl Mistake {
    fn new(at: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { at, message: message.into(), help: help.into() }
    }
}

impl<'t> Node<'t> {
    /// A copy that does not borrow the file's text.
    pub(crate) fn to_static(&self) -> Node<'static> {
        let own = |text: &str| Cow::Owned(text.to_owned());
        let entry = |entry: &Entry<'_>| Entry { key: own(&entry.key), at: entry.at, value: entry.value.to_static() };
        let value = match &self.value {
            Yaml::Null => Yaml::Null,
            Yaml::Bool(text) => Yaml::Bool(own(text)),
            Yaml::Number(text, number) => Yaml::Number(own(text), number.clone()),
            Yaml::Text(text) => Yaml::Text(own(text)),
            Yaml::Unquoted(text) => Yaml::Unquoted(own(text)),
            Yaml::List(items) => Yaml::List(items.iter().map(Self::to_static).collect()),
            Yaml::Map(entries) => Yaml::Map(entries.iter().map(entry).collect()),
        };
        Node { at: self.at, value }
    }

    /// A map's entries. Anything else has none.
    pub fn entries(&self) -> &[Entry<'t>] {
        match &self.value {
            Yaml::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let entry = self.entries().iter().find(|entry| entry.key == key)?;
        Some(&entry.value)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Yaml::Null)
    }

    /// A scalar as text, so that `1.10` and `+1` stay as they were written.
    pub fn spelling(&self) -> Option<&str> {
        match &self.value {
            Yaml::Bool(text) | Yaml::Number(text, _) | Yaml::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The node where a boolean is expected, and so `yes` and `no` count.
    pub fn as_flag(&self) -> Option<bool> {
        match self.spelling()?.to_ascii_lowercase().as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        }
    }

    /// The node as a message names it.
    pub fn describe(&self) -> String {
        match &self.value {
            Yaml::Null => "empty".to_owned(),
            Yaml::List(_) => "a list".to_owned(),
            Yaml::Map(_) | Yaml::Unquoted(_) => "a map".to_owned(),
            Yaml::Bool(text) | Yaml::Number(text, _) | Yaml::Text(text) => format!("`{text:.60}`"),
        }
    }

    /// The node as JSON. What JSON can't hold is `null`, and is passed to `refuse`.
    pub fn to_json(&self, refuse: &mut dyn FnMut(Mistake)) -> Value {
        let (message, help) = match &self.value {
            Yaml::Null => return Value::Null,
            Yaml::Bool(_) => return self.as_flag().into(),
            Yaml::Number(_, Some(number)) => return number.clone().into(),
            Yaml::Text(text) => return Value::from(&**text),
            Yaml::List(items) => return items.iter().map(|item| item.to_json(refuse)).collect(),
            Yaml::Map(entries) => {
                let convert = |entry: &Entry| (entry.key.to_string(), entry.value.to_json(refuse));
                return entries.iter().map(convert).collect();
            }
            Yaml::Number(text, None) => (
                format!("`{text:.60}` can't be kept exactly as a 64-bit JSON number"),
                "put it in quotes if it is text, such as an id; otherwise write fewer digits".into(),
            ),
            Yaml::Unquoted(name) => (
                format!("YAML reads an unquoted `{{{name}}}` as a map, not as a placeholder"),
                format!("put it in quotes: `'{{{name}}}'`"),
            ),
        };
        refuse(Mistake { at: self.at, message, help });
        Value::Null
    }
}
