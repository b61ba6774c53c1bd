//! Filling templates. Each place has its own rule for keeping a value from becoming syntax.

mod address;
mod body;
#[cfg(feature = "commands")]
mod command;
mod cookies;
mod encoding;
#[cfg(feature = "mail")]
mod mail;
#[cfg(feature = "multipart")]
mod multipart;
mod pairs;
mod request;
mod style;

use std::borrow::Cow;

use matimo_spec::{Definition, Field, Part, Style, Template};
use serde_json::Value;

pub(crate) use address::with_credential_pairs;
#[cfg(feature = "commands")]
pub(crate) use command::{CommandLine, command};
pub(crate) use encoding::encode;
#[cfg(any(feature = "handlers", feature = "oauth"))]
pub(crate) use request::http_method;
pub(crate) use request::{Request, basic_header, basic_token, request};

use crate::error::{Error, Result};
use crate::secret::{MASK, Secret, shown_setting};

/// What placeholders stand for in one call.
pub(crate) struct Values<'a> {
    pub definition: &'a Definition,
    pub slots: &'a [Option<Value>],
    pub encoded: &'a [(usize, Value)],
    pub credentials: &'a [Option<Secret>],
    pub masked: bool,
}

impl<'a> Values<'a> {
    fn argument(&self, slot: usize) -> Option<&'a Value> {
        let given = self.slots.get(slot).and_then(Option::as_ref);
        given.or_else(|| self.encoded.iter().find(|(target, _)| *target == slot).map(|(_, value)| value)).or_else(
            || {
                let member = self.definition.member(slot)?;
                member.keys.iter().try_fold(self.argument(member.parameter)?, |object, key| object.get(key))
            },
        )
    }

    fn parameter(&self, slot: usize) -> Option<&'a Field> {
        self.definition.field(slot)
    }

    fn style(&self, slot: usize) -> Option<Style> {
        self.parameter(slot)?.style
    }

    fn credential(&self, index: usize) -> Option<Cow<'a, str>> {
        let found = self.credentials[index].as_ref().map(Secret::as_str);
        let credential = &self.definition.credentials[index];
        match found {
            _ if !self.masked => found.map(Cow::Borrowed),
            _ if !credential.setting => Some(MASK.into()),
            None => (!credential.optional).then(|| format!("{{{}}}", credential.name).into()),
            Some(value) => Some(shown_setting(value, credential.presumed).into()),
        }
    }

    /// A part as text, unless it is a placeholder with no value.
    fn part(&self, part: &'a Part) -> Option<Cow<'a, str>> {
        match part {
            Part::Text(text) => Some(text.into()),
            Part::Argument(slot) => self.argument(*slot).map(|value| text_of(value, self.style(*slot))),
            Part::Credential(index) => self.credential(*index),
        }
    }

    /// A template as text, in which an absent value is empty.
    fn text(&self, template: &'a Template) -> Cow<'a, str> {
        match template.0.as_slice() {
            [part] => self.part(part).unwrap_or_default(),
            parts => {
                let mut text = String::with_capacity(128);
                text.extend(parts.iter().filter_map(|part| self.part(part)));
                text.into()
            }
        }
    }

    /// Whether what holds this template is left out: it lacks a credential, or every one of its
    /// placeholders is absent.
    fn is_absent(&self, template: &Template) -> bool {
        let mut present = template.0.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Argument(slot) => Some(self.argument(*slot).is_some()),
            Part::Credential(_) => Some(true),
        });
        self.lacks_credential(template) || present.next().is_some_and(|first| !first && !present.any(|next| next))
    }

    fn lacks_credential(&self, template: &Template) -> bool {
        template.0.iter().any(|part| matches!(part, Part::Credential(index) if self.credential(*index).is_none()))
    }

    /// Whether the author wrote this argument's value: as a choice, or as the default.
    fn is_authors(&self, slot: usize) -> bool {
        self.parameter(slot).is_some_and(|Field { schema, .. }| {
            let resolved = self.definition.resolve(schema);
            let listed = match &resolved.kind {
                matimo_spec::Kind::Array(item) => &self.definition.resolve(item).choices,
                _ => &resolved.choices,
            };
            !listed.is_empty() || (schema.default.is_some() && schema.default.as_ref() == self.argument(slot))
        })
    }

    /// The error for a placeholder whose value can't stand where it is put.
    fn refuse(&self, part: &Part, problem: &str) -> Error {
        match part {
            Part::Credential(index) => {
                let name = &self.definition.credentials[*index].name;
                Error::credential(name, format!("the value of {name} {problem}"))
            }
            Part::Argument(slot) => {
                Error::invalid_parameter(self.parameter(*slot).map_or("an encoded value", |field| &field.name), problem)
            }
            Part::Text(text) => Error::new(crate::error::ErrorCode::InvalidSchema, format!("`{text}` {problem}")),
        }
    }

    /// Refuses the first part of a template whose text has a character that `is_bad`.
    fn refuse_characters(&self, template: &'a Template, is_bad: fn(char) -> bool, problem: &str) -> Result<()> {
        let bad = template.0.iter().find(|part| self.part(part).is_some_and(|text| text.contains(is_bad)));
        bad.map_or(Ok(()), |part| Err(self.refuse(part, problem)))
    }
}

/// A value inside text: by default arrays are comma-joined, objects are JSON and `null` is empty.
fn text_of(value: &Value, style: Option<Style>) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => {
            let delimited = style::delimited(other, style, style::delimiter(style), |text| text.into());
            delimited.unwrap_or_else(|| other.to_string()).into()
        }
    }
}

/// An item of an array as text; a nested array stays JSON.
fn item_text(item: &Value) -> Cow<'_, str> {
    text_of(item, Some(Style::Json))
}
