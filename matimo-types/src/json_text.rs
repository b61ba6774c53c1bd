//! Looking into JSON text without building a tree, so that no number changes.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;

use matimo_spec::pointer_keys;
use matimo_spec::validate::scalar_ranges;
use serde::Deserializer as _;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

/// Whether the text is one JSON value.
pub fn is_valid(json: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(json).is_ok()
}

/// The text itself if it should be JSON and is, and else a JSON string of it.
pub fn or_quoted(text: Cow<'_, str>, should_be_json: bool) -> Cow<'_, str> {
    if should_be_json && is_valid(&text) { text } else { Value::from(text).to_string().into() }
}

/// The JSON text of the value at a pointer.
pub fn pointer<'a>(json: &'a str, pointer: &str) -> Option<&'a str> {
    pointer_keys(pointer).try_fold(json, |parent, wanted| {
        let index = wanted.parse::<usize>().ok().filter(|_| parent.trim_start().starts_with('['));
        let mut position = 0..;
        each_child(parent, |key, child| {
            let found = if index.is_some() { index == position.next() } else { key == wanted };
            if found { ControlFlow::Break(child) } else { ControlFlow::Continue(()) }
        })
    })
}

/// The JSON text of each item of an array, or `None` for anything else.
pub fn items(json: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

/// Each key of an object with its value's JSON text; none for anything else.
pub fn entries(json: &str) -> Vec<(String, &str)> {
    let mut entries = Vec::new();
    if json.trim_start().starts_with('{') {
        each_child(json, |key, child| {
            entries.push((key.to_owned(), child));
            ControlFlow::<()>::Continue(())
        });
    }
    entries
}

/// Visits an object's entries, or an array's items with an empty key, and reads no further than
/// the one at which `visit` breaks.
pub fn each_child<'a, B>(json: &'a str, mut visit: impl FnMut(&str, &'a str) -> ControlFlow<B>) -> Option<B> {
    let mut result = None;
    let mut goes_on = |key: &str, child| {
        result = visit(key, child).break_value();
        result.is_none()
    };
    // Stopping early leaves the rest unread, which the parser reports as an error.
    let _ = Deserializer::from_str(json).deserialize_any(Children(&mut goes_on));
    result
}

struct Children<'v, 'a>(&'v mut dyn FnMut(&str, &'a str) -> bool);

impl<'a> Visitor<'a> for Children<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, child)) = map.next_entry_seed(LossyString, std::marker::PhantomData::<&RawValue>)?
            && self.0(&key, child.get())
        {}
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(child) = items.next_element::<&RawValue>()?
            && self.0("", child.get())
        {}
        Ok(())
    }
}

/// Reads a string even if it holds half a surrogate pair, as text cut short in JavaScript does.
struct LossyString;

impl<'a> DeserializeSeed<'a> for LossyString {
    type Value = Cow<'a, str>;

    fn deserialize<D: de::Deserializer<'a>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_bytes(self)
    }
}

impl<'a> Visitor<'a> for LossyString {
    type Value = Cow<'a, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'a [u8]) -> Result<Self::Value, E> {
        Ok(String::from_utf8_lossy(bytes))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        // Half a pair is three invalid bytes, but one lost character.
        Ok(String::from_utf8_lossy(bytes).replace("\u{fffd}\u{fffd}\u{fffd}", "\u{fffd}").into())
    }
}

/// The text of a JSON string; any other JSON as it is.
pub fn unquote(json: &str) -> Cow<'_, str> {
    LossyString.deserialize(&mut Deserializer::from_str(json)).unwrap_or(json.into())
}

/// Valid JSON text with the strings (keys too) and numbers that `replace` has other text for.
pub fn rewrite_scalars(json: &str, mut replace: impl FnMut(&str) -> Option<String>) -> String {
    let (mut rewritten, mut copied) = (String::with_capacity(json.len()), 0);
    for range in scalar_ranges(json) {
        if let Some(replacement) = replace(&json[range.clone()]) {
            rewritten.extend([&json[copied..range.start], &replacement]);
            copied = range.end;
        }
    }
    rewritten + &json[copied..]
}

/// Whether a token that [`rewrite_scalars`] found in `json` is an object's key.
pub fn is_key(json: &str, token: &str) -> bool {
    json[token.as_ptr().addr() - json.as_ptr().addr() + token.len()..].trim_start().starts_with(':')
}
