//! From JSON and serde into generated types.
//!
//! As with arguments, a value that has only one meaning is converted: services do send `"5"` for 5,
//! and 5 for `"5"`. Any other value that its type can't hold is a [`Misfit`].

use std::any::Any;
use std::borrow::Cow;
use std::fmt::{self, Display};

use matimo_spec::validate::{decode_base64, parse_exact};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::data::{Data, Place, Slot, Slots};
use super::keys::{Key, Keys, Role};
use super::misfit::Misfit;
use super::union::{self, Search, is_same_json};
use super::values::{Binary, Number};
use crate::json_text;

/// serde_json's own limit, which starts afresh wherever a union's text is read again.
const MAX_DEPTH: usize = 128;

/// An output of whichever type a call has.
pub(crate) type Decoded = Box<dyn Any + Send + Sync>;

/// Decodes one type from JSON text.
pub(crate) type Decoder = fn(&str) -> Result<Decoded, Misfit>;

/// The [`Decoder`] for a generated type.
pub(crate) fn decoder<T: Data + Send + Sync + 'static>(json: &str) -> Result<Decoded, Misfit> {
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
pub(crate) fn decode_any(json: &str) -> Value {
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
pub(super) struct Decoding {
    strict: bool,
    /// The deserializer reads JSON text, and so can lend a piece of it.
    is_text: bool,
    depth: usize,
    /// Why decoding failed, with the path from the value that is being left. serde's own errors
    /// can't carry it.
    misfit: Option<Misfit>,
    pub search: Search,
}

impl Decoding {
    pub fn fill_from_text(&mut self, json: &str, slot: &mut dyn Slot) -> Result<(), Misfit> {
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

    fn fill_record<'de, A: MapAccess<'de>>(
        &mut self,
        keys: &'static str,
        fields: &mut dyn Slots,
        mut entries: A,
    ) -> Result<(), A::Error> {
        let takes_others = Keys::take_others(keys);
        let needs_unknown = takes_others || self.strict;
        let mut find = FindKey { keys, cursor: Keys::new(keys), needs_unknown, unknown: String::new() };
        let (mut constants, mut others) = (0_u64, Vec::new());
        let bit = |constant: &Key| 1 << (constant.index % 64);
        while let Some(found) = entries.next_key_seed(&mut find)? {
            let filled = match found {
                Some(key @ Key { role: Role::Const { json, is_required }, .. }) => {
                    constants |= bit(&key);
                    let given = entries.next_value_seed(JsonText { is_text: self.is_text })?;
                    match is_same_json(json, &given) || (!is_required && given == "null") {
                        true => Ok(()),
                        false => Err(self.fail(Misfit::new(format_args!("must be {json}")))),
                    }
                }
                Some(key) => entries.next_value_seed(Fill { slot: fields.slot(key.index), decoding: self }),
                None if takes_others => entries
                    .next_value_seed(JsonText { is_text: self.is_text })
                    .map(|json| others.push((find.unknown.clone(), json))),
                None if self.strict => Err(self.fail(unknown_key(keys))),
                None => {
                    self.search.cost.ignored += 1;
                    entries.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            let name = found.map_or(find.unknown.as_str(), |key| key.name);
            filled.map_err(|error| self.leave(error, |misfit| misfit.under_key(name)))?;
        }
        for key in Keys::new(keys) {
            let is_missing = match key.role {
                Role::Required => !fields.slot(key.index).is_filled(),
                Role::Const { is_required, .. } => is_required && constants & bit(&key) == 0,
                Role::Optional => false,
                Role::Others => return self.fill_others(fields.slot(key.index), others).map_err(|it| self.fail(it)),
            };
            if is_missing {
                return Err(self.fail(Misfit::new("is required, but is missing").under_key(key.name)));
            }
        }
        Ok(())
    }

    /// Fills a struct's last field with the entries that none of the others took.
    fn fill_others(&mut self, field: &mut dyn Slot, entries: Vec<(String, Cow<'_, str>)>) -> Result<(), Misfit> {
        let mut filled = Ok(());
        field.fill(&mut |place| {
            filled = match place {
                Place::Map(keys, values) => entries.iter().try_for_each(|(key, json)| {
                    keys.push(key.clone());
                    self.fill_from_text(json, values).map_err(|misfit| misfit.under_key(key))
                }),
                place => {
                    let pairs: Vec<_> =
                        entries.iter().map(|(key, json)| format!("{}:{json}", Value::from(&**key))).collect();
                    self.read_text(place, &format!("{{{}}}", pairs.join(","))).map(drop)
                }
            };
            filled.is_ok()
        });
        filled
    }
}

#[cold]
fn unknown_key(keys: &'static str) -> Misfit {
    let names: Vec<_> = Keys::new(keys).map(|key| key.name).collect();
    Misfit::new(format_args!("is an unknown field; expected one of {names:?}"))
}

fn expected(place: &Place<'_>) -> &'static str {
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

/// Puts what the deserializer finds into a place.
struct Put<'a, 'p> {
    place: Place<'p>,
    decoding: &'a mut Decoding,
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

/// Looks a key up among a struct's.
struct FindKey {
    keys: &'static str,
    cursor: Keys,
    needs_unknown: bool,
    /// If it is needed, the last key that the struct didn't have.
    unknown: String,
}

impl<'de> DeserializeSeed<'de> for &mut FindKey {
    type Value = Option<Key>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Option<Key>, D::Error> {
        from.deserialize_str(self)
    }
}

impl Visitor<'_> for &mut FindKey {
    type Value = Option<Key>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E>(self, name: &str) -> Result<Option<Key>, E> {
        let found = self.cursor.seek(self.keys, name);
        if found.is_none() && self.needs_unknown {
            name.clone_into(&mut self.unknown);
        }
        Ok(found)
    }
}
