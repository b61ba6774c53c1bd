//! From generated types to JSON and serde.

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::data::{Show, View, view};
use crate::keys::{Key, Keys, Role};

/// One slot for each of a tool's parameters, from its `Params`. An error names the parameter that
/// has no JSON, and says why.
pub fn argument_slots(params: &dyn Show) -> Result<Vec<Option<Value>>, (&'static str, serde_json::Error)> {
    view(params, |params| {
        let View::Record(_, keys, fields) = params else { return Ok(Vec::new()) };
        let slot = |key: Key| match key.role {
            Role::Const { json, .. } => serde_json::from_str(json).map(Some),
            _ if is_left_out(&key, fields) => Ok(None),
            _ => serde_json::to_value(Encoded { value: fields[key.index], is_argument: true, tag: None }).map(Some),
        };
        Keys::new(keys).map(|key| slot(key).map_err(|error| (key.name, error))).collect()
    })
}

/// Serializes a generated type as its JSON looks: with its own keys, and without absent fields.
pub fn serialize<S: Serializer>(value: &dyn Show, to: S) -> Result<S::Ok, S::Error> {
    Encoded { value, is_argument: false, tag: None }.serialize(to)
}

/// A required field that is `None` is `null`, and an optional one is left out.
fn is_left_out(key: &Key, fields: &[&dyn Show]) -> bool {
    key.role == Role::Optional && view(fields[key.index], |field| matches!(field, View::Absent))
}

#[derive(Clone, Copy)]
struct Encoded<'a> {
    value: &'a dyn Show,
    /// NaN and the infinities become text, which validation then refuses with the other problems.
    is_argument: bool,
    /// The discriminator of the union that this is a form of, and its value as JSON.
    tag: Option<(&'static str, &'static str)>,
}

impl Encoded<'_> {
    fn part<'a>(&self, value: &'a dyn Show) -> Encoded<'a> {
        Encoded { value, is_argument: self.is_argument, tag: None }
    }

    fn record<S: Serializer>(&self, keys: &'static str, fields: &[&dyn Show], to: S) -> Result<S::Ok, S::Error> {
        let present = || Keys::new(keys).filter(|key| !is_left_out(key, fields));
        let has = |name: &str| present().any(|key| key.name == name && key.role != Role::Others);
        let mut object = to.serialize_map(None)?;
        let added_tag = self.tag.filter(|(name, _)| !has(name));
        if let Some((name, json)) = added_tag {
            object.serialize_entry(name, &Constant(json))?;
        }
        for key in present() {
            match key.role {
                Role::Const { json, .. } => object.serialize_entry(key.name, &Constant(json))?,
                Role::Others => {
                    let others = serde_json::to_value(self.part(fields[key.index])).map_err(S::Error::custom)?;
                    for (name, value) in others.as_object().into_iter().flatten() {
                        if has(name) || added_tag.is_some_and(|(tag, _)| tag == name) {
                            return Err(S::Error::custom(format_args!("`{name}` is set as a field and as an entry")));
                        }
                        object.serialize_entry(name, value)?;
                    }
                }
                _ => object.serialize_entry(key.name, &self.part(fields[key.index]))?,
            }
        }
        object.end()
    }
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        view(self.value, |view| match view {
            View::Absent | View::Null => to.serialize_none(),
            View::Inside(_, value) => Encoded { value, ..*self }.serialize(to),
            View::Form(_, value, discriminator, tags) => {
                let tag = tags.first().map(|json| (discriminator, *json)).or(self.tag);
                Encoded { value, is_argument: self.is_argument, tag }.serialize(to)
            }
            View::Const(_, json) => Constant(json).serialize(to),
            View::Text(text) | View::Choice(text, _) => to.serialize_str(text),
            View::Boolean(flag) => to.serialize_bool(flag),
            View::Number(number) if self.is_argument => Value::from(number).serialize(to),
            View::Number(number) => number.serialize(to),
            View::Binary(bytes) => bytes.serialize(to),
            View::Json(value) => value.serialize(to),
            View::Invalid(reason) => Err(S::Error::custom(reason)),
            View::List(items) => to.collect_seq(items.map(|item| self.part(item))),
            View::Map(entries) => to.collect_map(entries.map(|(key, value)| (key, self.part(value)))),
            View::Record(_, keys, fields) => self.record(keys, fields, to),
        })
    }
}

/// JSON text from generated code.
struct Constant(&'static str);

impl Serialize for Constant {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<Value>(self.0).map_err(S::Error::custom)?.serialize(to)
    }
}
