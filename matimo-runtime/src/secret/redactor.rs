//! Replacing secrets with masks.

use std::ops::Range;

use matimo_types::json_text;
use serde_json::Value;

use super::spelling::{Needle, Rarity, stands_alone};
use super::{Secret, mask};

/// How far JSON inside JSON strings is read as JSON. Beyond that it is masked as text.
const MAX_JSON_IN_JSON: u8 = 4;

/// What is being masked, which decides how much may be taken for a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    /// Any secret goes. One of under 8 bytes must be a whole word.
    Error,
    /// A secret of under 16 bytes must be a whole word.
    Data,
    /// A key, a number or a file's bytes, where only a secret of 16 bytes or more is recognized.
    Structure,
}

/// Masks one call's secrets.
#[derive(Clone, Copy)]
pub(crate) struct Redactor<'a> {
    pub(super) secrets: &'a [Secret],
    pub(super) subject: Subject,
}

impl<'a> Redactor<'a> {
    /// For errors, logs and whatever else is only read. The mask is `***`.
    pub fn for_errors(secrets: &'a [Secret]) -> Self {
        Self { secrets, subject: Subject::Error }
    }

    /// For a successful reply. The mask is `[redacted:NAME]`.
    pub fn for_data(secrets: &'a [Secret]) -> Self {
        Self { secrets, subject: Subject::Data }
    }

    /// For what a mask would break: a key, a number, or bytes that are not text.
    pub fn for_structure(self) -> Self {
        if self.subject == Subject::Data { Self { subject: Subject::Structure, ..self } } else { self }
    }

    pub(super) fn needles(self) -> impl Iterator<Item = (&'a Secret, &'a Needle)> {
        let secrets = self.secrets.iter().filter(move |secret| self.subject == Subject::Error || secret.name.is_some());
        let needles = secrets.flat_map(|secret| secret.needles().iter().map(move |needle| (secret, needle)));
        needles.filter(move |(_, needle)| self.subject != Subject::Structure || needle.rarity == Rarity::Unique)
    }

    fn may_find(self, text: &str) -> bool {
        self.needles().any(|(_, needle)| needle.may_occur_in(text.as_bytes()))
    }

    /// Where the secrets are, in order. Overlapping ones count as one.
    pub(super) fn find(self, text: &[u8]) -> Vec<(Range<usize>, &'a Secret)> {
        let inside_words = if self.subject == Subject::Error { Rarity::Uncommon } else { Rarity::Unique };
        let mut found = Vec::new();
        for (secret, needle) in self.needles() {
            let matches = needle.matches(text).filter(|at| !at.is_empty());
            let matches = matches.filter(|at| needle.rarity >= inside_words || stands_alone(text, at));
            found.extend(matches.map(|at| (at, secret)));
        }
        found.sort_by_key(|(at, _)| at.start);
        found.dedup_by(|(next, _), (kept, _)| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        found
    }

    pub(super) fn masked(self, text: &[u8], found: &[(Range<usize>, &Secret)]) -> Vec<u8> {
        let (mut clean, mut copied) = (Vec::with_capacity(text.len()), 0);
        for (at, secret) in found {
            clean.extend_from_slice(&text[copied..at.start]);
            match secret.name.as_ref().filter(|_| self.subject != Subject::Error) {
                Some(name) => clean.extend_from_slice(mask::named(name).as_bytes()),
                None => clean.extend_from_slice(mask::MASK.as_bytes()),
            }
            copied = at.end;
        }
        clean.extend_from_slice(&text[copied..]);
        clean
    }

    /// The bytes without their secrets, if they hold any.
    pub fn bytes(self, text: &[u8]) -> Option<Vec<u8>> {
        let found = self.find(text);
        (!found.is_empty()).then(|| self.masked(text, &found))
    }

    /// The text without its secrets, if it holds any. A JSON object or array stays one.
    pub fn replaced(self, text: &str) -> Option<String> {
        self.replaced_at(text, 0)
    }

    fn replaced_at(self, text: &str, depth: u8) -> Option<String> {
        if depth < MAX_JSON_IN_JSON
            && text.trim_start().starts_with(['{', '['])
            && self.may_find(text)
            && json_text::is_valid(text)
        {
            return Some(self.rewritten(text, depth)).filter(|clean| clean != text);
        }
        self.bytes(text.as_bytes()).map(|clean| String::from_utf8_lossy(&clean).into_owned())
    }

    fn rewritten(self, json: &str, depth: u8) -> String {
        let present: Vec<_> = self.needles().filter(|(_, needle)| needle.may_occur_in(json.as_bytes())).collect();
        json_text::rewrite_scalars(json, |token| {
            present.iter().find(|(_, needle)| needle.may_occur_in(token.as_bytes()))?;
            let is_string = token.starts_with('"') && !json_text::is_key(json, token);
            let redactor = if is_string { self } else { self.for_structure() };
            redactor.replaced_at(&json_text::unquote(token), depth + 1).map(|clean| Value::String(clean).to_string())
        })
    }

    pub fn text(self, text: &mut String) {
        if let Some(clean) = self.replaced(text) {
            *text = clean;
        }
    }

    /// Masks JSON text, which stays valid and otherwise unchanged.
    pub fn json(self, json: &mut String) {
        match self.may_find(json) {
            true if json_text::is_valid(json) => *json = self.rewritten(json, 0),
            true => self.text(json),
            false => {}
        }
    }

    pub fn value(self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(entries) => {
                for (mut key, mut entry) in std::mem::take(entries) {
                    self.for_structure().text(&mut key);
                    self.value(&mut entry);
                    entries.insert(key, entry);
                }
            }
            _ => {}
        }
    }
}
