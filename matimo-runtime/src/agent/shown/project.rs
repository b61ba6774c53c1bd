//! Keeping only named fields of JSON text.

use std::collections::HashMap;
use std::ops::ControlFlow;

use indexmap::IndexSet;
use matimo_types::json_text;
use serde_json::Value;

use super::cut::key_in_note;

/// Each level is read again, so nothing is looked for below this depth.
const MAX_DEPTH: usize = 32;
const MAX_NAMES_IN_NOTE: usize = 60;

pub(super) struct Projection<'f> {
    pub json: String,
    missing: Vec<&'f str>,
}

pub(super) fn project<'f>(json: &str, fields: &'f [impl AsRef<str>]) -> Projection<'f> {
    let fields: IndexSet<_> = fields.iter().map(AsRef::as_ref).collect();
    if fields.is_empty() {
        return Projection { json: json.to_owned(), missing: Vec::new() };
    }
    let mut paths = HashMap::new();
    for (position, field) in fields.iter().enumerate() {
        paths.insert(*field, Some(position));
        for (dot, _) in field.match_indices('.').take(MAX_DEPTH) {
            paths.entry(&field[..dot]).or_insert(None);
        }
    }
    let mut projector = Projector { paths, found: vec![false; fields.len()], kept: String::new() };
    projector.value(json.trim(), "", 0);
    let Projector { paths, found, kept } = projector;
    let is_kept = |path: &str| paths.get(path).copied().flatten().is_some_and(|position| found[position]);
    let is_inside_kept = |field: &str| field.match_indices('.').take(MAX_DEPTH).any(|(dot, _)| is_kept(&field[..dot]));
    let missing = fields.into_iter().filter(|field| !is_kept(field) && !is_inside_kept(field));
    Projection { missing: missing.collect(), json: kept }
}

impl Projection<'_> {
    /// Which fields were not found in `json`, and some that would be.
    pub(super) fn complaint(&self, json: &str) -> Option<String> {
        let missing: Vec<_> = self.missing.iter().take(MAX_NAMES_IN_NOTE).map(|it| format!("`{it:.100}`")).collect();
        let mut note = Some(format!("The reply has no {}.", missing.join(", "))).filter(|_| !missing.is_empty())?;
        let outer = keys(json);
        let mut known: Vec<_> = outer.iter().map(|(key, _)| key_in_note(key)).collect();
        for (key, child) in &outer {
            known.extend(keys(child).iter().map(|(inner, _)| format!("{}.{}", key_in_note(key), key_in_note(inner))));
        }
        known.truncate(MAX_NAMES_IN_NOTE);
        if !known.is_empty() {
            note += &format!(" Its fields include {}.", known.join(", "));
        }
        Some(note)
    }
}

/// The first entries of an object, or of an array's first item.
fn keys(json: &str) -> Vec<(String, &str)> {
    let first_item = json.trim_start().starts_with('[').then(|| json_text::pointer(json, "/0")).flatten();
    let mut entries = json_text::entries(first_item.unwrap_or(json));
    entries.truncate(MAX_NAMES_IN_NOTE);
    entries
}

struct Projector<'f> {
    /// Each field with its position, and each path that leads to one. Paths are compared whole, so
    /// a key may itself hold dots, as `@odata.count` does.
    paths: HashMap<&'f str, Option<usize>>,
    found: Vec<bool>,
    kept: String,
}

impl Projector<'_> {
    fn value(&mut self, json: &str, prefix: &str, depth: usize) {
        let (open, close) = match json.as_bytes().first() {
            Some(b'[') => ('[', ']'),
            Some(b'{') => ('{', '}'),
            _ => return self.kept.push_str(json),
        };
        self.kept.push(open);
        if depth < MAX_DEPTH {
            json_text::each_child(json, |key, child| {
                if open == '[' {
                    self.separate();
                    self.value(child, prefix, depth + 1);
                } else {
                    self.entry(key, child, prefix, depth + 1);
                }
                ControlFlow::<()>::Continue(())
            });
        }
        self.kept.push(close);
    }

    fn entry(&mut self, key: &str, child: &str, prefix: &str, depth: usize) {
        let path = [prefix, key].concat();
        let Some(&field) = self.paths.get(path.as_str()) else { return };
        if field.is_none() && !child.starts_with(['[', '{', 'n']) {
            return;
        }
        self.separate();
        self.kept += &format!("{}:", Value::from(key));
        match field {
            Some(position) => {
                self.found[position] = true;
                self.kept.push_str(child);
            }
            None => self.value(child, &(path + "."), depth),
        }
    }

    fn separate(&mut self) {
        if !self.kept.ends_with(['[', '{']) {
            self.kept.push(',');
        }
    }
}
