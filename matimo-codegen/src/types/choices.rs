//! String enums. One that a reply can hold is open, since services add values.

use std::collections::HashSet;

use matimo_spec::naming::{camel_case, distinct};
use serde_json::Value;

use super::Item;
use super::usage::Usage;
use crate::docs;

pub(super) fn write(item: &Item<'_>, code: &mut String) {
    let (name, is_open) = (&item.name, item.usage.has(Usage::RECEIVED));
    let mut seen = HashSet::new();
    let texts: Vec<_> =
        item.schema.choices.iter().filter_map(Value::as_str).filter(|text| seen.insert(*text)).collect();
    let variants = distinct(&texts, camel_case, if is_open { &["Other"] } else { &[] });
    let (copy, other) = if is_open { ("", " else Other") } else { ("Copy, ", "") };
    emit!(code, "#[derive(Clone, {copy}Debug, PartialEq, Hash)]\npub enum {name} {{\n");
    let mut listed = Vec::new();
    for (variant, text) in variants.iter().zip(texts) {
        emit!(code, "{}{variant},\n", docs::comment(&format!("`{text:?}`")));
        listed.push(format!("{variant} {text:?}"));
    }
    if is_open {
        code.push_str("/// A value that the definition does not list.\nOther(String),\n");
    }
    let (word, listed, origin) = (item.usage.word(), listed.join(", "), item.origin());
    emit!(code, "}}\n__matimo::__private::choices!({word} {name} {{ {listed} }}{other} {origin});\n");
}
