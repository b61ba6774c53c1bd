//! `key=value` text, for queries and forms.

use std::borrow::Cow;

use matimo_spec::Style;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{item_text, style};

/// What is encoded in a value: everything that could mean something in any part of a URL.
pub(super) const VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'*');

/// What is encoded in the author's own text: only what would break the pair, so that
/// `fields=a,b` and `$top` go out as they were written.
pub(super) const LITERAL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'+')
    .add(b'<')
    .add(b'=')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// Writes pairs at the end of a string.
pub(super) struct Pairs<'a> {
    text: &'a mut String,
    /// What goes before the next pair.
    separator: &'static str,
    is_form: bool,
}

impl<'a> Pairs<'a> {
    pub fn query(url: &'a mut String) -> Self {
        Self { separator: if url.contains('?') { "&" } else { "?" }, text: url, is_form: false }
    }

    pub fn form(text: &'a mut String) -> Self {
        Self { text, separator: "", is_form: true }
    }

    pub fn key(&mut self, key: &str, encoded: &'static AsciiSet) {
        self.text.push_str(std::mem::replace(&mut self.separator, "&"));
        self.push(key, encoded);
    }

    pub fn start_value(&mut self) {
        self.text.push('=');
    }

    pub fn push(&mut self, text: &str, encoded: &'static AsciiSet) {
        self.text.push_str(&encode(text, encoded, self.is_form));
    }

    /// Writes a whole value in its style; by default a query joins an array and a form repeats it.
    pub fn value(&mut self, key: &str, value: &Value, style: Option<Style>) {
        let usual = if !value.is_array() {
            Style::Json
        } else if self.is_form {
            Style::Repeat
        } else {
            Style::Comma
        };
        match (value, style.unwrap_or(usual)) {
            (_, Style::Brackets) => self.brackets(key, value, LITERAL),
            (Value::Array(items), Style::Repeat | Style::Spread) => {
                items.iter().for_each(|item| self.pair(key, item, LITERAL))
            }
            (Value::Object(entries), Style::Spread) => {
                for (key, entry) in entries {
                    let items = entry.as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
                    items.iter().for_each(|item| self.pair(key, item, VALUE));
                }
            }
            (_, style) => {
                let separator = encode(style::delimiter(Some(style)), LITERAL, self.is_form && style != Style::Comma);
                let is_form = self.is_form;
                match style::delimited(value, Some(style), &separator, |text| encode(text, VALUE, is_form)) {
                    Some(delimited) => {
                        self.key(key, LITERAL);
                        self.start_value();
                        self.text.push_str(&delimited);
                    }
                    None => self.pair(key, value, LITERAL),
                }
            }
        }
    }

    fn pair(&mut self, key: &str, value: &Value, key_encoding: &'static AsciiSet) {
        self.key(key, key_encoding);
        self.start_value();
        self.push(&item_text(value), VALUE);
    }

    fn brackets(&mut self, key: &str, value: &Value, key_encoding: &'static AsciiSet) {
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.brackets(&format!("{key}[{index}]"), item, VALUE);
                }
            }
            Value::Object(entries) => {
                for (name, entry) in entries {
                    self.brackets(&format!("{key}[{name}]"), entry, VALUE);
                }
            }
            scalar => self.pair(key, scalar, key_encoding),
        }
    }
}

fn encode<'t>(text: &'t str, encoded: &'static AsciiSet, is_form: bool) -> Cow<'t, str> {
    match is_form {
        true => url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().into(),
        false => utf8_percent_encode(text, encoded).into(),
    }
}
