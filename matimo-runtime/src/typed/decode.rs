//! From JSON and serde into generated types.

use std::fmt;

use matimo_spec::validate::decode_base64;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::data::is_absent;
use super::{Binary, Data, Found, List, Number, Place, Shape, Writable};
use crate::json_text;

/// Fills `output` from JSON text, keeping whatever fits. False if the text is not JSON.
pub(crate) fn decode(json: &str, output: &mut dyn Data) -> bool {
    let mut fill = |json: &str| {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        Fill { data: output, strict: false }.deserialize(&mut deserializer).and_then(|_| deserializer.end()).is_ok()
    };
    fill(json) || (json_text::is_valid(json) && fill(&representable(json)))
}

/// JSON allows half a surrogate pair and `1e999`, but Rust's types don't, and one such value must
/// not cost the caller the fields after it.
fn representable(json: &str) -> String {
    json_text::rewrite_scalars(json, |token| {
        let stand_in = || {
            if token.starts_with('"') { json_text::unquote(token).into() } else { Value::Null }
        };
        serde_json::from_str::<Value>(token).is_err().then(|| stand_in().to_string())
    })
}

/// Deserializes a generated type: an input strictly, and an output as leniently as a reply.
pub fn deserialize<'de, T: Data, D: Deserializer<'de>>(from: D, name: &str, strict: bool) -> Result<T, D::Error> {
    let mut value = T::blank();
    fill_whole(Fill { data: &mut value, strict }, from, name).map(|()| value)
}

/// Out of line, so that it is not compiled again for each type.
#[inline(never)]
fn fill_whole<'de, D: Deserializer<'de>>(fill: Fill<'_>, from: D, name: &str) -> Result<(), D::Error> {
    match (fill.strict, fill.deserialize(from)?) {
        (true, false) => Err(D::Error::custom(format_args!("not a valid `{name}`"))),
        _ => Ok(()),
    }
}

/// Reads one value into `data`, and says whether it fitted. As with arguments, what has one meaning
/// is converted: services do send `"5"` for 5, and 5 for `"5"`.
struct Fill<'a> {
    data: &'a mut dyn Writable,
    strict: bool,
}

impl Fill<'_> {
    fn put<E>(self, mut writer: impl FnMut(Place<'_>) -> Found) -> Result<bool, E> {
        Ok(matches!(self.data.write(&mut writer), Found::Fit | Found::JsonNull))
    }

    /// The same for a list or an object, which can be read only once and may fail midway.
    fn put_nested<E>(self, writer: impl FnOnce(Place<'_>) -> Result<Found, E>) -> Result<bool, E> {
        let (mut writer, mut failure) = (Some(writer), None);
        let fitted = self.put(|place| {
            let found = writer.take().map(|writer| writer(place));
            found.and_then(|found| found.map_err(|error| failure = Some(error)).ok()).unwrap_or(Found::Misfit)
        });
        failure.map_or(fitted, Err)
    }
}

fn set<T>(place: &mut T, value: Option<T>) -> Found {
    value.map_or(Found::Misfit, |value| {
        *place = value;
        Found::Fit
    })
}

fn put_number(place: Place<'_>, number: Number, json: impl Into<Value>) -> Found {
    match place {
        Place::Integer(place) => set(place, number.as_i64()),
        Place::Number(place) => set(place, Some(number)),
        Place::Text(place) => set(place, number.is_integer().then(|| number.to_string())),
        Place::Json(place) => set(place, Some(json.into())),
        _ => Found::Misfit,
    }
}

fn put_text(place: Place<'_>, text: &str) -> Found {
    match place {
        Place::Text(place) => set(place, Some(text.to_owned())),
        Place::Json(place) => set(place, Some(text.into())),
        Place::Choice(place) => place.choose(text),
        Place::Boolean(place) => set(place, text.to_ascii_lowercase().parse().ok()),
        Place::Binary(place) => set(place, decode_base64(text).map(Binary)),
        Place::Integer(_) | Place::Number(_) => {
            serde_json::from_str(text).map_or(Found::Misfit, |number| put_number(place, number, number))
        }
        _ => Found::Misfit,
    }
}

impl<'de> DeserializeSeed<'de> for Fill<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Fill<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<bool, E> {
        self.put(|place| {
            let Place::Json(place) = place else { return Found::Null };
            *place = Value::Null;
            Found::JsonNull
        })
    }

    fn visit_none<E: Error>(self) -> Result<bool, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<bool, E> {
        self.put(|place| match place {
            Place::Boolean(place) => set(place, Some(flag)),
            Place::Json(place) => set(place, Some(flag.into())),
            _ => Found::Misfit,
        })
    }

    fn visit_i64<E>(self, number: i64) -> Result<bool, E> {
        self.put(|place| put_number(place, number.into(), number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<bool, E> {
        self.put(|place| put_number(place, number.into(), number))
    }

    fn visit_f64<E>(self, number: f64) -> Result<bool, E> {
        self.put(|place| put_number(place, Number::parsed(number), number))
    }

    fn visit_str<E>(self, text: &str) -> Result<bool, E> {
        self.put(|place| put_text(place, text))
    }

    fn visit_string<E>(self, mut text: String) -> Result<bool, E> {
        self.put(|place| match place {
            Place::Text(place) => set(place, Some(std::mem::take(&mut text))),
            Place::Json(place) => set(place, Some(std::mem::take(&mut text).into())),
            place => put_text(place, &text),
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<bool, A::Error> {
        let strict = self.strict;
        self.put_nested(|place| match place {
            Place::List(list) => fill_list(list, items, strict),
            Place::Json(place) => Ok(set(place, Some(Value::deserialize(SeqAccessDeserializer::new(items))?))),
            _ => IgnoredAny.visit_seq(items).map(|_| Found::Misfit),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<bool, A::Error> {
        self.put_nested(|place| match place {
            Place::Record(shape, fields) => fill_record(shape, fields, entries),
            // A float comes as a map too, if any crate turns on serde_json's `arbitrary_precision`.
            place => Ok(match (place, Value::deserialize(MapAccessDeserializer::new(entries))?) {
                (Place::Json(place), value) => set(place, Some(value)),
                (place, Value::Number(number)) => put_number(place, Number::from_json(&number), number),
                _ => Found::Misfit,
            }),
        })
    }
}

fn fill_list<'de, A: SeqAccess<'de>>(list: &mut dyn List, mut items: A, strict: bool) -> Result<Found, A::Error> {
    while list.item(0).is_some() {
        list.shrink();
    }
    loop {
        let fitted = items.next_element_seed(Fill { data: list.grow(), strict });
        if !matches!(fitted, Ok(Some(true))) {
            list.shrink();
        }
        match fitted? {
            None => return Ok(Found::Fit),
            Some(false) if strict => {
                return Err(A::Error::custom("a list has an item of the wrong type"));
            }
            Some(_) => {}
        }
    }
}

fn fill_record<'de, A: MapAccess<'de>>(
    shape: &'static Shape,
    fields: &mut [&mut dyn Data],
    mut entries: A,
) -> Result<Found, A::Error> {
    let (strict, key) = (shape.strict, |index| shape.keys().nth(index).unwrap_or_default());
    // In a blank struct, exactly the required fields are present.
    let is_required = |index: &usize| !is_absent(fields[*index]);
    let mut missing: Vec<usize> = if strict { (0..fields.len()).filter(is_required).collect() } else { Vec::new() };
    while let Some(position) = entries.next_key_seed(Key(shape))? {
        let Some(index) = position else {
            entries.next_value::<IgnoredAny>()?;
            continue;
        };
        let fitted = entries.next_value_seed(Fill { data: fields[index], strict })?;
        if strict {
            if !fitted {
                return Err(A::Error::custom(format_args!("`{}` has a value that its type can't hold", key(index))));
            }
            missing.retain(|required| *required != index);
        }
    }
    missing.first().map_or(Ok(Found::Fit), |index| Err(A::Error::missing_field(key(*index))))
}

/// Finds a key's position among a struct's fields.
struct Key(&'static Shape);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<usize>, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Option<usize>, E> {
        match self.0.position(key) {
            None if self.0.strict => Err(unknown_field(key, self.0)),
            position => Ok(position),
        }
    }
}

#[cold]
fn unknown_field<E: Error>(key: &str, shape: &Shape) -> E {
    E::custom(format_args!("unknown field `{key}`, expected one of {:?}", shape.keys().collect::<Vec<_>>()))
}
