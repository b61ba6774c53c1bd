//! Making a result fit the loose output schema, in one pass over its text.

use std::borrow::Cow;
use std::fmt;

use matimo_spec::{Kind, Schema, Types};
use matimo_types::json_text;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::output::{WRAPPER, is_object, loose_type};

/// A value of an undeclared type moves to its key with this ending, which no schema describes.
const MISMATCH: &str = " (unexpected type)";

/// Valid JSON text as an object that satisfies the loose schema, with nothing lost.
pub(in crate::agent) fn conforming<'a>(types: &Types, schema: &Schema, json: &'a str) -> Cow<'a, str> {
    let schema = types.resolve(schema);
    let (json, mut mismatches) = (json.trim(), Vec::new());
    let fits =
        Fits { types, schema, mismatches: &mut mismatches }.deserialize(&mut serde_json::Deserializer::from_str(json));
    match fits {
        Ok(true) if !is_object(schema) => format!(r#"{{"{WRAPPER}":{}}}"#, renamed(json, &mismatches)).into(),
        Ok(true) if json == "null" => Cow::Owned("{}".to_owned()),
        Ok(true) => renamed(json, &mismatches),
        _ => format!(r#"{{"{WRAPPER}{MISMATCH}":{json}}}"#).into(),
    }
}

/// The text with the ending added to these quoted keys, which are slices of it, in order.
fn renamed<'a>(json: &'a str, keys: &[&str]) -> Cow<'a, str> {
    if keys.is_empty() {
        return json.into();
    }
    let (mut renamed, mut copied) = (String::new(), 0);
    for key in keys {
        let closing_quote = key.as_ptr().addr() - json.as_ptr().addr() + key.len() - 1;
        renamed.extend([&json[copied..closing_quote], MISMATCH]);
        copied = closing_quote;
    }
    (renamed + &json[copied..]).into()
}

/// Reads whether a value fits once the mismatches inside it, whose keys it collects, are moved.
struct Fits<'s, 'a> {
    types: &'s Types,
    /// Never a reference.
    schema: &'s Schema,
    mismatches: &'s mut Vec<&'a str>,
}

impl<'a> DeserializeSeed<'a> for Fits<'_, 'a> {
    type Value = bool;

    fn deserialize<D: Deserializer<'a>>(self, value: D) -> Result<bool, D::Error> {
        if matches!(self.schema.kind, Kind::Array(_) | Kind::Object(_)) {
            return value.deserialize_any(self);
        }
        // As text, since the parser refuses some valid numbers and strings.
        let found = match <&RawValue>::deserialize(value)?.get().as_bytes() {
            b"null" => return Ok(true),
            [b'"', ..] => "string",
            [b'[', ..] => "array",
            [b'{', ..] => "object",
            b"true" | b"false" => "boolean",
            _ => "number",
        };
        Ok(loose_type(self.schema).is_none_or(|expected| expected == found))
    }
}

impl<'a> Visitor<'a> for Fits<'_, 'a> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<bool, A::Error> {
        let Kind::Array(schema) = &self.schema.kind else { return IgnoredAny.visit_seq(items).map(|_| false) };
        let mut all_fit = true;
        while let Some(fits) = items.next_element_seed(Fits {
            types: self.types,
            schema: self.types.resolve(schema),
            mismatches: self.mismatches,
        })? {
            all_fit &= fits;
        }
        Ok(all_fit)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<bool, A::Error> {
        let Kind::Object(fields) = &self.schema.kind else { return IgnoredAny.visit_map(entries).map(|_| false) };
        while let Some(key) = entries.next_key::<&RawValue>()?.map(RawValue::get) {
            let name = if key.contains('\\') { json_text::unquote(key) } else { key[1..key.len() - 1].into() };
            let Some(field) = fields.iter().find(|field| field.name == name) else {
                entries.next_value::<IgnoredAny>()?;
                continue;
            };
            let outside = self.mismatches.len();
            if !entries.next_value_seed(Fits {
                types: self.types,
                schema: self.types.resolve(&field.schema),
                mismatches: self.mismatches,
            })? {
                // It moves whole, so nothing in it needs to.
                self.mismatches.truncate(outside);
                self.mismatches.push(key);
            }
        }
        Ok(true)
    }

    fn visit_unit<E>(self) -> Result<bool, E> {
        Ok(true)
    }

    fn visit_bool<E>(self, _: bool) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_i64<E>(self, _: i64) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_u64<E>(self, _: u64) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_f64<E>(self, _: f64) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_str<E>(self, _: &str) -> Result<bool, E> {
        Ok(false)
    }
}
