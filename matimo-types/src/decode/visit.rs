//! Putting what a deserializer finds into a place.
//!
//! As with arguments, a value that has only one meaning is converted: services do send `"5"` for 5,
//! and 5 for `"5"`.

use std::fmt::{self, Display};

use matimo_spec::validate::{decode_base64, parse_exact};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::{Decoding, Read};
use crate::data::Place;
use crate::values::{Binary, Number};

/// What a place takes, to follow "must be".
pub(super) fn expected(place: &Place<'_>) -> &'static str {
    match place {
        Place::Text(_) => "a string",
        Place::Choice(_) => "one of the strings that its enum lists",
        Place::Boolean(_) => "a boolean",
        Place::Integer(_) => "an integer (i64)",
        Place::Number(_) => "a number",
        Place::Binary(_) => "base64 text",
        Place::List(_) => "an array",
        Place::Map(..) | Place::Record(..) => "an object",
        Place::Const(json) => json,
        Place::Json(_) | Place::Foreign(_) | Place::Union(..) => "a value",
    }
}

pub(super) struct Put<'a, 'p> {
    pub place: Place<'p>,
    pub decoding: &'a mut Decoding,
}

fn set<T>(place: &mut T, value: Option<T>) -> bool {
    value.map(|value| *place = value).is_some()
}

impl Put<'_, '_> {
    /// `found` is never a string's own text, which may hold a secret.
    #[inline]
    fn finish<E: Error>(self, fits: bool, found: &dyn Display) -> Result<Read, E> {
        if fits { Ok(Read::Value) } else { Err(self.decoding.mismatch(expected(&self.place), found)) }
    }

    fn put_number(&mut self, number: Number, json: impl Into<Value>) -> bool {
        match &mut self.place {
            Place::Integer(place) => set(*place, number.as_i64()),
            Place::Number(place) => set(*place, Some(number)),
            Place::Json(place) => set(*place, Some(json.into())),
            Place::Text(_) | Place::Choice(_) if number.is_integer() => {
                self.decoding.search.cost.converted += 1;
                self.put_text(&number.to_string())
            }
            _ => false,
        }
    }

    fn put_text(&mut self, text: &str) -> bool {
        let cost = &mut self.decoding.search.cost;
        match &mut self.place {
            Place::Text(place) => set(*place, Some(text.to_owned())),
            Place::Json(place) => set(*place, Some(text.into())),
            Place::Choice(choose) => choose(text).map(|is_listed| cost.unlisted += usize::from(!is_listed)).is_some(),
            Place::Binary(place) => set(*place, decode_base64(text).map(Binary)),
            Place::Boolean(place) => {
                cost.converted += 1;
                set(*place, text.to_ascii_lowercase().parse().ok())
            }
            Place::Integer(_) | Place::Number(_) => {
                cost.converted += 1;
                let Ok(Value::Number(number)) = parse_exact(text) else { return false };
                self.put_number(Number::from_json(&number), number)
            }
            _ => false,
        }
    }

    fn number<E: Error>(mut self, number: Number, json: impl Into<Value>) -> Result<Read, E> {
        let fits = self.put_number(number, json);
        self.finish(fits, &number)
    }
}

impl<'de> Visitor<'de> for Put<'_, '_> {
    type Value = Read;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(expected(&self.place))
    }

    fn visit_unit<E>(self) -> Result<Read, E> {
        Ok(Read::Null { expected: expected(&self.place) })
    }

    fn visit_none<E: Error>(self) -> Result<Read, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Read, D::Error> {
        from.deserialize_any(self)
    }

    fn visit_bool<E: Error>(mut self, flag: bool) -> Result<Read, E> {
        let fits = match &mut self.place {
            Place::Boolean(place) => set(*place, Some(flag)),
            Place::Json(place) => set(*place, Some(flag.into())),
            _ => false,
        };
        self.finish(fits, &flag)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Read, E> {
        self.number(number.into(), number)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Read, E> {
        self.number(number.into(), number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Read, E> {
        self.number(Number::parsed(number), number)
    }

    fn visit_str<E: Error>(mut self, text: &str) -> Result<Read, E> {
        let fits = self.put_text(text);
        self.finish(fits, &"this string")
    }

    fn visit_string<E: Error>(self, text: String) -> Result<Read, E> {
        match self.place {
            Place::Text(place) => *place = text,
            Place::Json(place) => *place = text.into(),
            _ => return self.visit_str(&text),
        }
        Ok(Read::Value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Read, A::Error> {
        match self.place {
            Place::List(slot) => self.decoding.nested(|decoding| decoding.fill_list(slot, items)),
            Place::Json(place) => Value::deserialize(SeqAccessDeserializer::new(items)).map(|value| {
                *place = value;
                Read::Value
            }),
            _ => self.finish(false, &"an array"),
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, entries: A) -> Result<Read, A::Error> {
        match self.place {
            Place::Record(keys, fields) => self.decoding.nested(|decoding| decoding.fill_record(keys, fields, entries)),
            Place::Map(keys, slot) => self.decoding.nested(|decoding| decoding.fill_map(keys, slot, entries)),
            // A float comes as a map too, if any crate turns on serde_json's `arbitrary_precision`.
            _ => match Value::deserialize(MapAccessDeserializer::new(entries))? {
                Value::Number(number) => self.number(Number::from_json(&number), number),
                value => {
                    let fits = if let Place::Json(place) = &mut self.place { set(*place, Some(value)) } else { false };
                    self.finish(fits, &"an object")
                }
            },
        }
    }
}
