//! What stands in for a secret, and recognizing it when it comes back.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

/// The mask in errors and previews.
pub(crate) const MASK: &str = "***";

const OPENING: &str = "[redacted:";
/// [`OPENING`] in base64, at each of the three alignments.
const ENCODED_OPENINGS: [&str; 3] = ["W3JlZGFjdGVk", "cmVkYWN0ZWQ6", "ZWRhY3Rl"];
/// How much of a text shows that it is not base64, unless it nearly is.
const SAMPLE_BYTES: usize = 64;

/// The mask in data.
pub(super) fn named(name: &str) -> String {
    format!("{OPENING}{name}]")
}

/// The first `[redacted:NAME]` in the text.
pub(crate) fn find_mask(text: &str) -> Option<&str> {
    // This search is much the quicker, and nearly every text fails it.
    if !text.contains(OPENING) {
        return None;
    }
    text.match_indices(OPENING).find_map(|(start, _)| {
        let name = &text[start + OPENING.len()..];
        let length = name.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c))?;
        (length > 0 && name[length..].starts_with(']')).then(|| &text[start..=start + OPENING.len() + length])
    })
}

/// The first mask in an argument. Sending it would overwrite the real text at the service.
pub(crate) fn mask_in_argument(argument: &Value) -> Option<String> {
    let in_text = |text: &str| find_mask(text).map(str::to_owned).or_else(|| in_base64(text));
    match argument {
        Value::String(text) => in_text(text),
        Value::Array(items) => items.iter().find_map(mask_in_argument),
        Value::Object(entries) => {
            entries.iter().find_map(|(key, entry)| in_text(key).or_else(|| mask_in_argument(entry)))
        }
        _ => None,
    }
}

/// A file is read and written in base64, where its mask can't be seen.
fn in_base64(text: &str) -> Option<String> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(&byte);
    if text.len() < OPENING.len() || !text.bytes().take(SAMPLE_BYTES).all(is_base64) {
        return None;
    }
    let may_be_wrapped = text.contains('\n') && text.bytes().all(is_base64);
    if !may_be_wrapped && !ENCODED_OPENINGS.iter().any(|opening| text.contains(opening)) {
        return None;
    }
    let standard = text.replace(['\r', '\n', '='], "").replace('-', "+").replace('_', "/");
    find_mask(&String::from_utf8_lossy(&STANDARD_NO_PAD.decode(standard).ok()?)).map(str::to_owned)
}
