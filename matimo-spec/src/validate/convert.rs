//! The conversions that have only one meaning.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};
use serde_json::{Number, Value};

use super::problems::excerpt;
use crate::Kind;

/// 2^53: from here on, a float no longer holds every integer.
const EXACT_FLOATS: f64 = 9_007_199_254_740_992.0;
/// Any decimal with this many significant digits survives the trip through a float.
const EXACT_DIGITS: usize = 15;

/// Makes `value` a `kind`, and says whether that changed its type; or says what it should have been.
pub(super) fn to_kind(kind: &Kind, value: &mut Value) -> Result<bool, String> {
    let converted = from_other_type(kind, value)?;
    let is_converted = converted.is_some();
    if let Some(converted) = converted {
        *value = converted;
    }
    if let (Kind::Number | Kind::Integer, Value::Number(number)) = (kind, &mut *value) {
        normalize(number)?;
    }
    let fits = match (kind, &*value) {
        (Kind::Integer, Value::Number(number)) => !number.is_f64(),
        (Kind::Binary, Value::String(text)) => decode_base64(text).is_some(),
        _ => has_kind(kind, value),
    };
    if fits { Ok(is_converted) } else { Err(format!("must be {}, not {}", expected(kind), excerpt(value))) }
}

/// Whether the value has the JSON type of this kind.
pub(super) fn has_kind(kind: &Kind, value: &Value) -> bool {
    matches!(
        (kind, value),
        (Kind::Any | Kind::Union(_) | Kind::Ref(_), _)
            | (Kind::String | Kind::Binary, Value::String(_))
            | (Kind::Number | Kind::Integer, Value::Number(_))
            | (Kind::Boolean, Value::Bool(_))
            | (Kind::Array(_), Value::Array(_))
            | (Kind::Object(_) | Kind::Map(_), Value::Object(_))
    )
}

/// False if [`to_kind`] is sure to refuse the value. Nothing large is parsed to find out.
pub(super) fn may_convert(kind: &Kind, value: &Value) -> bool {
    let starts_with = |bracket| value.as_str().is_some_and(|text| text.trim_start().starts_with(bracket));
    has_kind(kind, value)
        || match kind {
            Kind::Array(_) => starts_with('['),
            Kind::Object(_) | Kind::Map(_) => starts_with('{'),
            _ => !starts_with('[') && !starts_with('{') && from_other_type(kind, value) != Ok(None),
        }
}

/// A kind as a message names it.
pub(super) fn expected(kind: &Kind) -> &'static str {
    match kind {
        Kind::Any | Kind::Ref(_) => "any value",
        Kind::Union(_) => "one of several forms",
        Kind::Binary => "base64 text",
        Kind::String => "a string",
        Kind::Number => "a number",
        Kind::Integer => "an integer",
        Kind::Boolean => "a boolean (true or false)",
        Kind::Array(_) => "an array",
        Kind::Object(_) | Kind::Map(_) => "an object",
    }
}

fn from_other_type(kind: &Kind, value: &Value) -> Result<Option<Value>, String> {
    let parsed = |text: &str, fits: fn(&Value) -> bool| match serde_json::from_str(text) {
        Ok(value) if fits(&value) => inexact_number(text).map_or(Ok(Some(value)), Err),
        _ => Ok(None),
    };
    match (kind, value) {
        (Kind::String, Value::Number(number)) => {
            let mut number = number.clone();
            normalize(&mut number)?;
            Ok((!number.is_f64()).then(|| number.to_string().into()))
        }
        (Kind::Boolean, Value::String(text)) if text.eq_ignore_ascii_case("true") => Ok(Some(true.into())),
        (Kind::Boolean, Value::String(text)) if text.eq_ignore_ascii_case("false") => Ok(Some(false.into())),
        (Kind::Number | Kind::Integer, Value::String(text)) => parsed(text, Value::is_number),
        (Kind::Array(_), Value::String(text)) => parsed(text, Value::is_array),
        (Kind::Object(_) | Kind::Map(_), Value::String(text)) => parsed(text, Value::is_object),
        _ => Ok(None),
    }
}

/// Writes a whole number as an integer, and refuses one that a JSON parser has already rounded.
fn normalize(number: &mut Number) -> Result<(), String> {
    let Some(float) = number.as_f64().filter(|float| number.is_f64() && float.fract() == 0.0) else {
        return Ok(());
    };
    if float.abs() >= EXACT_FLOATS && significant_digits(&format!("{float:e}")).len() > EXACT_DIGITS {
        return Err(too_precise(&number.to_string()));
    }
    // Through its shortest decimal form, which is the number that the caller wrote.
    if let Some(integer) = float.to_string().parse().ok().and_then(Number::from_i128) {
        *number = integer;
    }
    Ok(())
}

/// Parses JSON text, refusing a number that would be rounded on the way.
pub fn parse_exact(text: &str) -> Result<Value, String> {
    let value = serde_json::from_str(text).map_err(|error| format!("is not valid JSON: {error}"))?;
    inexact_number(text).map_or(Ok(value), Err)
}

/// Where each string, key and number stands in valid JSON text, with its quotes.
pub fn scalar_ranges(json: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + json.get(end..)?.find(|c: char| c == '"' || c == '-' || c.is_ascii_digit())?;
        let mut values = serde_json::Deserializer::from_str(&json[start..]).into_iter::<serde::de::IgnoredAny>();
        values.next();
        end = start + values.byte_offset().max(1);
        Some(start..end)
    })
}

/// The complaint about the first number in valid JSON text that a [`Value`] can't hold.
fn inexact_number(json: &str) -> Option<String> {
    let mut numbers = scalar_ranges(json).map(|range| &json[range]).filter(|scalar| !scalar.starts_with('"'));
    numbers.find(|number| number.len() > EXACT_DIGITS && !is_exact(number)).map(too_precise)
}

fn is_exact(literal: &str) -> bool {
    let digits = significant_digits(literal);
    let is_float_printed_in_full = |float: f64| {
        let decimals = digits.len().saturating_sub(1);
        [format!("{float:e}"), format!("{float:.*e}", decimals.min(800))]
            .iter()
            .any(|printed| significant_digits(printed) == digits)
    };
    literal.parse::<i64>().is_ok()
        || literal.parse::<u64>().is_ok()
        || literal.parse().is_ok_and(is_float_printed_in_full)
}

fn significant_digits(literal: &str) -> String {
    let mantissa = literal.split(['e', 'E']).next().unwrap_or(literal);
    mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
}

fn too_precise(literal: &str) -> String {
    format!("holds {literal:.60}, which has more digits than a 64-bit number can keep")
}

/// The bytes of base64 text in either alphabet, padded or not.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text).or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(text)).ok()
}
