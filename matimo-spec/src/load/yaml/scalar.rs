//! What a scalar without quotes means, by YAML 1.2's core schema.

use std::borrow::Cow;

use granit_parser::Tag;
use serde_json::Number;

use super::Yaml;
use crate::validate::parse_exact;

/// What the `!!` of a tag stands for.
pub(super) const STANDARD_TAGS: &str = "tag:yaml.org,2002:";

/// Whether a scalar with this tag is other than text, in quotes or not.
pub(super) fn is_typed(tag: &Tag) -> bool {
    matches!(tag.core_suffix(), Some("null" | "bool" | "int" | "float"))
}

pub(super) fn resolve(text: Cow<'_, str>) -> Yaml<'_> {
    match &*text {
        "" | "~" | "null" | "Null" | "NULL" => Yaml::Null,
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Yaml::Bool(text),
        spelling => match number(spelling) {
            Some(exact) => Yaml::Number(text, exact),
            None => Yaml::Text(text),
        },
    }
}

/// For a number, its value if JSON can hold that exactly.
fn number(spelling: &str) -> Option<Option<Number>> {
    let unsigned = spelling.strip_prefix(['+', '-']).unwrap_or(spelling);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (16, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        b".inf" | b".Inf" | b".INF" | b".nan" | b".NaN" | b".NAN" => return Some(None),
        [b'0'..=b'9' | b'.', ..] => (10, unsigned),
        _ => return None,
    };
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        // `007` is octal to YAML 1.1, decimal to 1.2, and an id to its author.
        if radix == 10 && digits.len() > 1 && digits.starts_with('0') {
            return None;
        }
        let sign = if spelling.starts_with('-') { -1 } else { 1 };
        let integer = i128::from_str_radix(digits, radix).ok().and_then(|size| Number::from_i128(sign * size));
        if integer.is_some() || radix != 10 {
            return Some(integer);
        }
    }
    let float = Number::from_f64(spelling.parse().ok()?)?;
    Some((!is_rounded(unsigned, &float)).then_some(float))
}

fn is_rounded(unsigned: &str, float: &Number) -> bool {
    // Only the digits matter, and YAML also allows `1.`, `.5` and `01.5`, which JSON does not.
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let digits = mantissa.trim_start_matches('0');
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let underflowed = float.as_f64() == Some(0.0) && !digits.trim_matches(['.', '0']).is_empty();
    underflowed || parse_exact(&format!("{whole:0>1}.{fraction}0e{exponent}")).is_err()
}
