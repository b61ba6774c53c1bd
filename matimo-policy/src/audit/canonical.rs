//! The one spelling of a JSON value that Matimo's SDKs hash, and their rule for keys that name secrets.

use std::io::Write;

use serde_json::{Number, Value};

const SECRET_KEY_PARTS: [&str; 11] = [
    "password",
    "passwd",
    "secret",
    "token",
    "apikey",
    "api_key",
    "authorization",
    "credential",
    "cookie",
    "private_key",
    "access_key",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Secrets {
    Kept,
    Redacted,
}

/// Sorted keys, no spaces, and numbers as Python writes them.
pub(super) fn to_vec(value: &Value, secrets: Secrets) -> Vec<u8> {
    let mut text = Vec::with_capacity(256);
    write(&mut text, value, secrets).expect("writing to memory can't fail");
    text
}

fn write(text: &mut Vec<u8>, value: &Value, secrets: Secrets) -> std::io::Result<()> {
    let separator = |index| if index == 0 { &b""[..] } else { b"," };
    match value {
        Value::Array(items) => {
            text.push(b'[');
            for (index, item) in items.iter().enumerate() {
                text.extend(separator(index));
                write(text, item, secrets)?;
            }
            text.write_all(b"]")
        }
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_unstable_by_key(|(key, _)| *key);
            text.push(b'{');
            for (index, (key, value)) in entries.into_iter().enumerate() {
                text.extend(separator(index));
                serde_json::to_writer(&mut *text, key)?;
                text.push(b':');
                match secrets == Secrets::Redacted && is_secret_key(key) {
                    true => text.extend(br#""[REDACTED]""#),
                    false => write(text, value, secrets)?,
                }
            }
            text.write_all(b"}")
        }
        Value::Number(number) => write_number(text, number),
        _ => Ok(serde_json::to_writer(text, value)?),
    }
}

/// The digits are serde_json's, since `Display` rounds a tie in the last one up, where Python rounds to even.
fn write_number(text: &mut Vec<u8>, number: &Number) -> std::io::Result<()> {
    if let Some(whole) = number.as_f64().filter(|float| number.is_f64() && float.fract() == 0.0) {
        // Adding zero turns -0 into 0.
        return write!(text, "{:.0}", whole + 0.0);
    }
    let shortest = number.to_string();
    match (shortest.split_once("e-"), shortest.split_once("0.0000")) {
        (Some((digits, exponent)), _) => write!(text, "{digits}e-{exponent:0>2}"),
        // Python turns to an exponent one place earlier.
        (None, Some((sign @ ("" | "-"), digits))) => match digits.split_at(1) {
            (first, "") => write!(text, "{sign}{first}e-05"),
            (first, rest) => write!(text, "{sign}{first}.{rest}e-05"),
        },
        _ => text.write_all(shortest.as_bytes()),
    }
}

/// The strings and numbers that [`Secrets::Redacted`] leaves out. `is_secret` says that `value` is under such a key.
pub(super) fn secret_values(value: &Value, is_secret: bool) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| secret_values(item, is_secret)).collect(),
        Value::Object(entries) => {
            entries.iter().flat_map(|(key, entry)| secret_values(entry, is_secret || is_secret_key(key))).collect()
        }
        Value::String(text) if is_secret && !text.is_empty() => vec![text.clone()],
        Value::Number(number) if is_secret => vec![number.to_string()],
        _ => Vec::new(),
    }
}

pub(super) fn is_secret_key(key: &str) -> bool {
    let (mut snake_case, mut previous) = (String::with_capacity(key.len() + 4), '_');
    for c in key.chars() {
        if c.is_ascii_uppercase() && (previous.is_ascii_lowercase() || previous.is_ascii_digit()) {
            snake_case.push('_');
        }
        snake_case.push(if c == '-' { '_' } else { c.to_ascii_lowercase() });
        previous = c;
    }
    SECRET_KEY_PARTS.iter().any(|part| snake_case.contains(part))
}
