//! Removing secrets from what a service echoes: plain, percent-encoded, JSON-escaped or in base64.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use memchr::memmem::Finder;
use serde_json::Value;

use crate::reply::json_text;

pub(crate) const MASK: &str = "***";

/// Anything shorter occurs inside ordinary words, so it is matched only as a whole word.
const DISTINCTIVE: usize = 8;
const MOST_BACKSLASHES: usize = 64;

/// A credential's value. Clones share its spellings, so a client works them out once for all calls.
#[derive(Clone)]
pub(crate) struct Secret(Arc<(String, OnceLock<Vec<Needle>>)>);

impl Secret {
    pub fn as_str(&self) -> &str {
        &self.0.0
    }

    fn needles(&self) -> &[Needle] {
        self.0.1.get_or_init(|| {
            let secret = self.as_str().as_bytes();
            let base64 = |bytes| Needle::new(STANDARD_NO_PAD.encode(bytes).into_bytes());
            // Inside longer base64, the spelling depends on where the secret starts. Each needle
            // is the whole groups of three bytes at one of the three alignments.
            let aligned = |skipped: usize| base64(secret[skipped..].as_chunks::<3>().0.as_flattened());
            match secret.len() {
                0 => Vec::new(),
                1..DISTINCTIVE => vec![Needle::new(secret.to_vec()), base64(secret)],
                _ => vec![Needle::new(secret.to_vec()), aligned(0), aligned(1), aligned(2)],
            }
        })
    }
}

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(Arc::new((text.into(), OnceLock::new())))
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

/// One spelling of a secret.
struct Needle {
    bytes: Vec<u8>,
    /// Its longest run of letters and digits. Encoders leave those alone, so a text without the
    /// run can't hold the secret, and most texts are cleared by one fast search.
    anchor: Finder<'static>,
}

pub(crate) struct Redactor<'a>(pub &'a [Secret]);

impl Redactor<'_> {
    fn needles_in(&self, text: &[u8]) -> impl Iterator<Item = &Needle> {
        self.0.iter().flat_map(Secret::needles).filter(|needle| needle.may_occur_in(text))
    }

    /// The bytes without their secrets, if they hold any.
    pub fn bytes(&self, text: &[u8]) -> Option<Vec<u8>> {
        let needles: Vec<_> = self.needles_in(text).collect();
        if needles.is_empty() {
            return None;
        }
        let (mut clean, mut copied) = (Vec::new(), 0);
        for start in 0..text.len() {
            // Overlapping secrets are all found, and become one mask.
            let Some(end) = needles.iter().filter_map(|needle| needle.end_of_match(text, start)).max() else {
                continue;
            };
            if start >= copied {
                clean.extend_from_slice(&text[copied..start]);
                clean.extend_from_slice(MASK.as_bytes());
            }
            copied = copied.max(end);
        }
        (copied > 0).then(|| [&clean, &text[copied..]].concat())
    }

    pub fn replaced(&self, text: &str) -> Option<String> {
        self.bytes(text.as_bytes()).map(|clean| String::from_utf8_lossy(&clean).into_owned())
    }

    pub fn text(&self, text: &mut String) {
        if let Some(clean) = self.replaced(text) {
            *text = clean;
        }
    }

    /// Redacts JSON text, which stays valid and otherwise unchanged.
    pub fn json(&self, json: &mut String) {
        if self.needles_in(json.as_bytes()).next().is_none() {
            return;
        }
        if !json_text::is_valid(json) {
            return self.text(json);
        }
        *json = json_text::rewrite_scalars(json, |token| {
            let text = if token.starts_with('"') { json_text::unquote(token) } else { token.into() };
            self.replaced(&text).map(|clean| Value::String(clean).to_string())
        });
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(entries) => {
                for (mut key, mut entry) in std::mem::take(entries) {
                    self.text(&mut key);
                    self.value(&mut entry);
                    entries.insert(key, entry);
                }
            }
            _ => {}
        }
    }
}

impl Needle {
    fn new(bytes: Vec<u8>) -> Self {
        let longest = bytes.split(|byte| !byte.is_ascii_alphanumeric()).max_by_key(|run| run.len());
        Self { anchor: Finder::new(longest.unwrap_or_default()).into_owned(), bytes }
    }

    fn may_occur_in(&self, text: &[u8]) -> bool {
        text.len() >= self.bytes.len() && self.anchor.find(text).is_some()
    }

    fn end_of_match(&self, text: &[u8], start: usize) -> Option<usize> {
        let exact = text[start..].starts_with(&self.bytes).then_some(start + self.bytes.len());
        let spelled = || self.bytes.iter().try_fold(start, |at, byte| Some(at + spelling_length(*byte, &text[at..])?));
        let end = exact.or_else(spelled)?;
        let is_word = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
        let after_escape = start >= 3 && text[start - 3] == b'%';
        let stands_alone = (after_escape || !is_word(start.checked_sub(1))) && !is_word(Some(end));
        (self.bytes.len() >= DISTINCTIVE || stands_alone).then_some(end)
    }
}

/// How many bytes at the start of `text` spell `byte`, if they do.
fn spelling_length(byte: u8, text: &[u8]) -> Option<usize> {
    if byte.is_ascii_alphanumeric() {
        return (text.first() == Some(&byte)).then_some(1);
    }
    // JSON inside JSON multiplies backslashes, so any number may stand before a symbol, and a
    // backslash of the secret's own may have been counted with an earlier one.
    let backslashes = text.iter().take(MOST_BACKSLASHES).take_while(|next| **next == b'\\').count();
    let text = &text[backslashes..];
    let hex = |prefix: &[u8]| {
        let digits = str::from_utf8(text.strip_prefix(prefix)?.get(..2)?).ok()?;
        (u8::from_str_radix(digits, 16).ok()? == byte).then_some(prefix.len() + 2)
    };
    let stand_ins = [(b' ', b'+'), (b'+', b'-'), (b'/', b'_'), (b'\n', b'n'), (b'\r', b'r'), (b'\t', b't')];
    let alike = text.first().is_some_and(|first| *first == byte || stand_ins.contains(&(byte, *first)));
    let length = hex(b"%25").or(hex(b"%")).or(hex(b"u00")).or(alike.then_some(1)).or((byte == b'\\').then_some(0));
    Some(backslashes + length?)
}

/// Where the password is in a URL such as `postgres://user:password@host/db`.
pub(crate) fn url_password(url: &str) -> Option<Range<usize>> {
    // A password may hold an unescaped `/` or `@`, so it runs to the last `@`.
    let before_host = &url[..url.rfind('@')?];
    let start = before_host.find("://")? + 3;
    let user_info = &before_host[start..];
    let colon = user_info.find(':').filter(|colon| !user_info[..*colon].contains('/'))?;
    Some(start + colon + 1..start + user_info.len())
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::{STANDARD, URL_SAFE};

    use super::*;

    fn redacted(secret: &str, text: &str) -> String {
        let mut text = text.to_owned();
        Redactor(&[secret.into()]).json(&mut text);
        text
    }

    #[test]
    fn every_spelling_goes() {
        for spelling in ["ab/cd+ef gh=", "ab%2Fcd%2Bef%20gh%3D", "ab/cd%2bef+gh%3d", "ab%252Fcd%252Bef%2520gh%253D"] {
            assert_eq!(redacted("ab/cd+ef gh=", &format!("key {spelling}!")), "key ***!");
        }
        assert_eq!(redacted("ab/cd+ef gh=", r#"{"a": "ab\/cd\u002Bef gh=", "n": 1.10}"#), r#"{"a": "***", "n": 1.10}"#);
    }

    #[test]
    fn base64_goes_at_every_alignment() {
        for prefix in ["", "a", "ab", "Bearer "] {
            for engine in [STANDARD, URL_SAFE] {
                let left = redacted("s3cret>>>???value", &engine.encode(format!("{prefix}s3cret>>>???value")));
                let after_mask = left.split_once(MASK).expect("a mask").1;
                assert!(after_mask.len() <= 4 && left.len() <= prefix.len() * 4 / 3 + 11, "{left}");
            }
        }
    }

    #[test]
    fn a_short_secret_spares_longer_words_and_json() {
        assert_eq!(redacted("pass", "passport pass"), "passport ***");
        assert_eq!(redacted("1234", r#"{"pin": 1234, "id": 12345}"#), r#"{"pin": "***", "id": 12345}"#);
    }
}
