//! Comparing JSON text with a value, without building a second value.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// Whether `text` is `value` as JSON, whatever its spacing and order of keys.
pub fn is_same(text: &str, value: &Value) -> bool {
    let mut json = serde_json::Deserializer::from_str(text);
    Expected(value).deserialize(&mut json).and_then(|()| json.end()).is_ok()
}

/// Fails at the first difference.
struct Expected<'a>(&'a Value);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

fn require<E: Error>(is_same: bool) -> Result<(), E> {
    if is_same { Ok(()) } else { Err(E::custom("it differs")) }
}

impl<'de> DeserializeSeed<'de> for Expected<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Expected<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        require(self.0.is_null())
    }

    fn visit_bool<E: Error>(self, found: bool) -> Result<(), E> {
        require(*self.0 == found)
    }

    fn visit_i64<E: Error>(self, found: i64) -> Result<(), E> {
        require(*self.0 == found)
    }

    fn visit_u64<E: Error>(self, found: u64) -> Result<(), E> {
        require(*self.0 == found)
    }

    fn visit_f64<E: Error>(self, found: f64) -> Result<(), E> {
        require(self.0.is_f64() && *self.0 == found)
    }

    fn visit_str<E: Error>(self, found: &str) -> Result<(), E> {
        require(self.0 == found)
    }

    /// serde_json fails if items are left over.
    fn visit_seq<A: SeqAccess<'de>>(self, mut found: A) -> Result<(), A::Error> {
        let Value::Array(items) = self.0 else { return require(false) };
        items.iter().try_for_each(|item| require(found.next_element_seed(Expected(item))?.is_some()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut found: A) -> Result<(), A::Error> {
        let Value::Object(entries) = self.0 else { return require(false) };
        for (name, value) in entries {
            let Some(Key(key)) = found.next_key()? else { return require(false) };
            let Some(value) = (key == *name).then_some(value).or_else(|| entries.get(&*key)) else {
                return require(false);
            };
            found.next_value_seed(Expected(value))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_parsing() {
        let scalars = ["null", "true", "false", "1", "-1", "1.0", "1.5", r#""1""#, r#""\u0031""#];
        let lists = ["[]", "[1]", "[ 1 ]", "[1,2]", "[2,1]", "[[1]]"];
        let objects = ["{}", r#"{"a":1}"#, r#"{"a":1,"b":[2]}"#, r#"{"b":[2], "\u0061":1}"#, r#"{"a":1,"c":[2]}"#];
        let texts = [&scalars[..], &lists, &objects, &["", "1 1", "[1", "text"]].concat();
        for value in texts.iter().filter_map(|text| text.parse::<Value>().ok()) {
            for text in &texts {
                assert_eq!(is_same(text, &value), text.parse().is_ok_and(|it: Value| it == value), "{text} {value}");
            }
        }
    }
}
