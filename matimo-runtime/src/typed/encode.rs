//! From generated types to JSON, serde and `Debug`.

use std::fmt::{self, Debug};

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::data::{is_absent, items, view};
use super::{Data, Found, Place, View, Writable};

/// Moves each field of `Params` into its slot, without copying any text.
pub(crate) fn take_fields(params: &mut dyn Writable) -> Vec<Option<Value>> {
    let mut slots = Vec::new();
    params.write(&mut |place| {
        if let Place::Record(_, fields) = place {
            slots = fields.iter_mut().map(|field| take(*field)).collect();
        }
        Found::Fit
    });
    slots
}

fn take(data: &mut dyn Data) -> Option<Value> {
    let mut taken = None;
    if !copy_small(data, &mut taken) {
        data.write(&mut |place| {
            taken = move_large(place);
            Found::Fit
        });
    }
    taken
}

/// False for a value that is better moved.
fn copy_small(data: &dyn Data, copy: &mut Option<Value>) -> bool {
    let mut is_small = true;
    data.read(&mut |view| match view {
        View::Absent => {}
        View::Inside(_, inner) => is_small = copy_small(inner, copy),
        View::Null => *copy = Some(Value::Null),
        View::Choice(text, _) => *copy = Some(text.into()),
        View::Boolean(flag) => *copy = Some(flag.into()),
        View::Number(number) => *copy = Some(number.into()),
        _ => is_small = false,
    });
    is_small
}

fn move_large(place: Place<'_>) -> Option<Value> {
    match place {
        Place::Text(text) => Some(std::mem::take(text).into()),
        Place::Binary(bytes) => serde_json::to_value(bytes).ok(),
        Place::Json(value) => Some(value.take()),
        Place::List(list) => Some((0..).map_while(|index| take(list.item_mut(index)?)).collect()),
        Place::Record(shape, fields) => {
            Some(shape.keys().zip(fields).filter_map(|(key, field)| Some((key, take(*field)?))).collect())
        }
        _ => None,
    }
}

/// Serializes a generated type as its JSON looks: with its own keys, and without absent fields.
pub fn serialize<S: Serializer>(data: &dyn Data, serializer: S) -> Result<S::Ok, S::Error> {
    view(data, |view| match view {
        View::Absent | View::Null => serializer.serialize_none(),
        View::Inside(_, inner) => serialize(inner, serializer),
        View::Text(text) | View::Choice(text, _) => serializer.serialize_str(text),
        View::Boolean(flag) => serializer.serialize_bool(flag),
        View::Number(number) => number.serialize(serializer),
        View::Binary(bytes) => bytes.serialize(serializer),
        View::Json(value) => value.serialize(serializer),
        View::List(list) => serializer.collect_seq(items(list).map(Erased)),
        View::Record(shape, fields) => {
            let present = shape.keys().zip(fields).filter(|(_, field)| !is_absent(**field));
            serializer.collect_map(present.map(|(key, field)| (key, Erased(*field))))
        }
    })
}

/// Formats a generated type as `#[derive(Debug)]` would.
pub fn debug(data: &dyn Data, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    view(data, |view| match view {
        View::Absent => f.write_str("None"),
        View::Null => f.write_str("Null"),
        View::Inside(variant, inner) => f.debug_tuple(variant).field(&Erased(inner)).finish(),
        View::Text(text) => text.fmt(f),
        View::Choice(_, choice) => choice.fmt(f),
        View::Boolean(flag) => flag.fmt(f),
        View::Number(number) => number.fmt(f),
        View::Binary(bytes) => bytes.fmt(f),
        View::Json(value) => value.fmt(f),
        View::List(list) => f.debug_list().entries(items(list).map(Erased)).finish(),
        View::Record(shape, fields) => {
            let mut names = shape.names.split_whitespace().map(|name| name.trim_start_matches("r#"));
            let mut shown = f.debug_struct(names.next().unwrap_or_default());
            for (name, field) in names.zip(fields) {
                shown.field(name, &Erased(*field));
            }
            shown.finish()
        }
    })
}

struct Erased<'a>(&'a dyn Data);

impl Serialize for Erased<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(self.0, serializer)
    }
}

impl Debug for Erased<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug(self.0, f)
    }
}
