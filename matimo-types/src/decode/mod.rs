//! From JSON and serde into generated types. A value that its type can't hold is a [`Misfit`].

mod record;
mod union;
mod visit;

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Display;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess};
use serde_json::Value;
use serde_json::value::RawValue;

use super::data::{Data, Place, Slot};
use super::misfit::Misfit;
use crate::json_text;
use union::{Search, is_same_json};
use visit::{Put, expected};

/// serde_json's own limit, which starts afresh wherever a union's text is read again.
const MAX_DEPTH: usize = 128;

/// An output of whichever type a call has.
pub type Decoded = Box<dyn Any + Send + Sync>;

/// Decodes one type from JSON text.
pub type Decoder = fn(&str) -> Result<Decoded, Misfit>;

/// The [`Decoder`] for a generated type.
pub fn decoder<T: Data + Send + Sync + 'static>(json: &str) -> Result<Decoded, Misfit> {
    let mut slot = None::<T>;
    let filled = decode(json, &mut slot);
    match slot {
        Some(output) if filled.is_ok() => Ok(Box::new(output)),
        _ => Err(filled.err().unwrap_or_default().of::<T>()),
    }
}

fn decode(json: &str, slot: &mut dyn Slot) -> Result<(), Misfit> {
    Decoding::default().fill_from_text(json, slot).or_else(|misfit| {
        // JSON allows half a surrogate pair, as in text that JavaScript has cut short. Rust doesn't.
        match json_text::is_valid(json).then(|| representable(json, None)) {
            Some(mended) if mended != json => Decoding::default().fill_from_text(&mended, slot),
            _ => Err(misfit),
        }
    })
}

/// JSON text as a [`Value`], which has `null` for a number such as `1e999`. Any other text is a string.
pub fn decode_any(json: &str) -> Value {
    let mended = || json_text::is_valid(json).then(|| representable(json, Some("null")));
    serde_json::from_str(json).ok().or_else(|| serde_json::from_str(&mended()?).ok()).unwrap_or_else(|| json.into())
}

fn representable(json: &str, huge_number: Option<&str>) -> String {
    json_text::rewrite_scalars(json, |token| match serde_json::from_str::<Value>(token) {
        Ok(_) => None,
        Err(_) if token.starts_with('"') => Some(Value::from(json_text::unquote(token)).to_string()),
        Err(_) => huge_number.map(str::to_owned),
    })
}

/// What deserializing does with a key that no field takes.
#[derive(PartialEq)]
pub enum UnknownKeys {
    /// It is an error, as for a type that is only ever an argument.
    Refuse,
    /// It is skipped, as in a reply.
    Ignore,
}

/// Deserializes a generated type.
pub fn deserialize<'de, T: Data, D: Deserializer<'de>>(from: D, unknown: UnknownKeys) -> Result<T, D::Error> {
    let mut slot = None::<T>;
    fill_from_serde(from, &mut slot, unknown == UnknownKeys::Refuse)?;
    slot.ok_or_else(|| D::Error::custom("no value"))
}

/// Out of line, so that it is not compiled again for each type.
#[inline(never)]
fn fill_from_serde<'de, D: Deserializer<'de>>(from: D, slot: &mut dyn Slot, strict: bool) -> Result<(), D::Error> {
    let mut decoding = Decoding { strict, ..Decoding::default() };
    let filled = Fill { slot, decoding: &mut decoding }.deserialize(from);
    filled.map_err(|error| decoding.misfit.map_or(error, D::Error::custom))
}

/// The state of decoding one value.
#[derive(Default)]
struct Decoding {
    strict: bool,
    /// The deserializer reads JSON text, and so can lend a piece of it.
    is_text: bool,
    depth: usize,
    /// Why decoding failed, with the path from the value that is being left. serde's own errors
    /// can't carry it.
    misfit: Option<Misfit>,
    search: Search,
}

impl Decoding {
    fn fill_from_text(&mut self, json: &str, slot: &mut dyn Slot) -> Result<(), Misfit> {
        let was_text = std::mem::replace(&mut self.is_text, true);
        let mut from = serde_json::Deserializer::from_str(json);
        let filled = Fill { slot, decoding: self }.deserialize(&mut from).and_then(|()| from.end());
        self.is_text = was_text;
        filled.map_err(|error| self.take_misfit(&error))
    }

    fn take_misfit(&mut self, error: &dyn Display) -> Misfit {
        self.misfit.take().unwrap_or_else(|| Misfit::new(format_args!("can't be read: {error}")))
    }

    #[cold]
    fn fail<E: Error>(&mut self, misfit: Misfit) -> E {
        self.misfit = Some(misfit);
        E::custom("")
    }

    #[cold]
    fn mismatch<E: Error>(&mut self, expected: &str, found: &dyn Display) -> E {
        self.fail(Misfit::new(format_args!("must be {expected}, not {found}")))
    }

    /// Passes on an error from inside a value, with one more step in its path.
    #[cold]
    fn leave<E: Error>(&mut self, error: E, step: impl FnOnce(Misfit) -> Misfit) -> E {
        self.misfit = Some(step(self.take_misfit(&error)));
        error
    }

    fn read<'de, D: Deserializer<'de>>(&mut self, place: Place<'_>, from: D) -> Result<Read, D::Error> {
        if !matches!(place, Place::Union(..) | Place::Foreign(_) | Place::Const(_)) {
            return from.deserialize_any(Put { place, decoding: self });
        }
        let json = JsonText { is_text: self.is_text }.deserialize(from)?;
        self.read_text(place, &json).map_err(|misfit| self.fail(misfit))
    }

    /// Fills a place that needs the whole of a value's text.
    fn read_text(&mut self, place: Place<'_>, json: &str) -> Result<Read, Misfit> {
        match place {
            _ if json == "null" => return Ok(Read::Null { expected: expected(&place) }),
            Place::Union(union, build) => union::choose(union, build, json, self)?,
            Place::Foreign(fill) => fill(json)?,
            Place::Const(constant) if !is_same_json(constant, json) => {
                return Err(Misfit::new(format_args!("must be {constant}")));
            }
            _ => {}
        }
        Ok(Read::Value)
    }

    fn nested<E: Error>(&mut self, fill: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<Read, E> {
        if self.depth >= MAX_DEPTH {
            return Err(self.fail(Misfit::new(format_args!("is nested more than {MAX_DEPTH} levels deep"))));
        }
        self.depth += 1;
        let filled = fill(self);
        self.depth -= 1;
        filled.map(|()| Read::Value)
    }

    fn fill_list<'de, A: SeqAccess<'de>>(&mut self, slot: &mut dyn Slot, mut items: A) -> Result<(), A::Error> {
        for index in 0.. {
            let item = items.next_element_seed(Fill { slot, decoding: self });
            if item.map_err(|error| self.leave(error, |misfit| misfit.under_index(index)))?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn fill_map<'de, A: MapAccess<'de>>(
        &mut self,
        keys: &mut Vec<String>,
        slot: &mut dyn Slot,
        mut entries: A,
    ) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            let value = entries.next_value_seed(Fill { slot, decoding: self });
            value.map_err(|error| self.leave(error, |misfit| misfit.under_key(&key)))?;
            keys.push(key);
        }
        Ok(())
    }
}

/// What a deserializer had for a place. Whether `null` fits depends on what is around the place.
enum Read {
    Value,
    Null { expected: &'static str },
}

/// Reads one value into a slot.
struct Fill<'a> {
    slot: &'a mut dyn Slot,
    decoding: &'a mut Decoding,
}

impl<'de> DeserializeSeed<'de> for Fill<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let (mut from, mut read) = (Some(from), Ok(Read::Value));
        self.slot.fill(&mut |place| {
            read = self.decoding.read(place, from.take().expect("a writer is called once"));
            matches!(read, Ok(Read::Value))
        });
        match read? {
            Read::Null { expected } if !self.slot.fill_null() => Err(self.decoding.mismatch(expected, &"null")),
            _ => Ok(()),
        }
    }
}

/// Reads a value as JSON text.
struct JsonText {
    is_text: bool,
}

impl<'de> DeserializeSeed<'de> for JsonText {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        match self.is_text {
            true => <&RawValue>::deserialize(from).map(|raw| raw.get().into()),
            false => Value::deserialize(from).map(|value| value.to_string().into()),
        }
    }
}
