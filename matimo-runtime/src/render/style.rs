//! Arrays and objects as delimited text.

use std::borrow::Cow;

use matimo_spec::{Part, Style};
use serde_json::{Map, Value};

use super::{Values, item_text};
use crate::error::Result;

/// The items of an array, or the keys and values of an object, each escaped and then joined.
/// `None` for a value that its style writes whole.
pub(super) fn delimited(
    value: &Value,
    style: Option<Style>,
    separator: &str,
    escape: impl Fn(&str) -> Cow<'_, str>,
) -> Option<String> {
    let text = |item| escape(&item_text(item)).into_owned();
    let entries = |entries: &'_ Map<String, Value>, joint: &str| -> Vec<_> {
        entries.iter().map(|(key, entry)| [&escape(key), joint, &escape(&item_text(entry))].concat()).collect()
    };
    let pieces = match (value, style) {
        (_, Some(Style::Json)) => return None,
        (Value::Array(items), _) => items.iter().map(text).collect(),
        (Value::Object(object), Some(Style::Spread)) => entries(object, "="),
        (Value::Object(object), Some(style)) if style.delimiter().is_some() => entries(object, separator),
        _ => return None,
    };
    Some(pieces.join(separator))
}

pub(super) fn delimiter(style: Option<Style>) -> &'static str {
    style.and_then(Style::delimiter).unwrap_or(",")
}

/// A space, `|` or tab is encoded alike in an item and between items, so the item would become two.
pub(super) fn refuse_delimiters_in_items(values: &Values<'_>) -> Result<()> {
    for (slot, parameter) in values.definition.parameters.iter().enumerate() {
        if matches!(parameter.style, Some(Style::Space | Style::Pipe | Style::Tab))
            && let Some(value) = values.argument(slot)
            && let delimiter = delimiter(parameter.style)
            && delimited(value, parameter.style, "", |text| text.into()).is_some_and(|text| text.contains(delimiter))
        {
            let problem = format!("is sent with {delimiter:?} between its items, so no item may hold one");
            return Err(values.refuse(&Part::Argument(slot), &problem));
        }
    }
    Ok(())
}

/// The entries of an argument that is spread among the `siblings`, none of which it may replace.
pub(super) fn spread<'a, 'k>(
    slot: usize,
    siblings: impl Iterator<Item = &'k str>,
    values: &Values<'a>,
) -> Result<Option<&'a Map<String, Value>>> {
    let entries = values.argument(slot).and_then(Value::as_object);
    let Some(entries) = entries.filter(|_| values.style(slot) == Some(Style::Spread)) else {
        return Ok(None);
    };
    for sibling in siblings {
        // Many servers ignore the case of a key.
        if let Some(key) = entries.keys().find(|key| key.eq_ignore_ascii_case(sibling)) {
            let problem = format!("can't hold the key `{key}`, which the tool sends itself");
            return Err(values.refuse(&Part::Argument(slot), &problem));
        }
    }
    Ok(Some(entries))
}

/// The keys of all entries but the one at `index`.
pub(super) fn others<'k>(keys: impl Iterator<Item = &'k String>, index: usize) -> impl Iterator<Item = &'k str> {
    keys.enumerate().filter(move |(other, _)| *other != index).map(|(_, key)| key.as_str())
}
