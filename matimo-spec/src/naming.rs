//! The rules that turn names in definitions into Rust identifiers.
//!
//! Identifiers here are bare: [`is_keyword`] says which need `r#` in code.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::Field;

const KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else", "enum",
    "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move",
    "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// Keywords that not even `r#` makes usable.
const PATH_KEYWORDS: [&str; 4] = ["crate", "self", "super", "Self"];

/// A module with one of these names would hide a crate that the surrounding code relies on, and
/// `toolset` is generated in every module.
const TAKEN_ITEMS: [&str; 5] = ["alloc", "core", "matimo", "std", "toolset"];

/// Whether the identifier must be written with `r#`.
pub fn is_keyword(identifier: &str) -> bool {
    KEYWORDS.contains(&identifier)
}

/// The modules and then the function for a tool, given the folders between its root and its own
/// folder. The path depends on no other tool, so adding a tool never renames one.
pub fn tool_path<'a>(folders: impl IntoIterator<Item = &'a str>, name: &str) -> Vec<String> {
    let mut path: Vec<_> = folders.into_iter().filter(|folder| *folder != "tools").map(snake_case).collect();
    let name = snake_case(name);
    let rest = path.iter().fold(name.as_str(), |rest, module| {
        let after = rest.strip_prefix(module.as_str()).and_then(|after| after.strip_prefix('_'));
        after.unwrap_or(rest)
    });
    path.push(snake_case(rest));
    for item in path.iter_mut().filter(|item| TAKEN_ITEMS.contains(&item.as_str())) {
        item.push('_');
    }
    path
}

/// The identifiers of a struct's fields, which are also its setters. A setter must not hide `new`
/// or `clone`.
pub fn field_names(fields: &[Field]) -> Vec<String> {
    let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
    distinct(&names, snake_case, &["new", "clone"])
}

/// A name as a field, function or module.
pub fn snake_case(name: &str) -> String {
    identifier(&spell_symbols(name).to_snake_case(), "_", "empty")
}

/// A name as a type or variant.
pub fn camel_case(name: &str) -> String {
    identifier(&spell_symbols(name).to_upper_camel_case(), "V", "Empty")
}

/// Distinct identifiers for `names`, in their order. Of several that `convert` makes alike, the
/// one that is already spelled so keeps the plain identifier, and the others are numbered in
/// sorted order, so reordering a file renames nothing. A `reserved` identifier gains a `_`.
pub fn distinct(names: &[&str], convert: fn(&str) -> String, reserved: &[&str]) -> Vec<String> {
    let mut identifiers: Vec<_> = names.iter().map(|name| convert(name)).collect();
    for identifier in identifiers.iter_mut().filter(|identifier| reserved.contains(&identifier.as_str())) {
        identifier.push('_');
    }
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by_key(|&index| (names[index] != identifiers[index], names[index]));
    let mut taken = HashSet::new();
    order.retain(|&index| !taken.insert(identifiers[index].clone()));
    let mut numbers = HashMap::new();
    for index in order {
        let stem = identifiers[index].trim_end_matches('_');
        let joint = if stem.starts_with(char::is_uppercase) { "" } else { "_" };
        let numbers = numbers.entry(stem.to_owned()).or_insert(2..);
        let numbered = numbers.map(|number| format!("{stem}{joint}{number}")).find(|name| taken.insert(name.clone()));
        identifiers[index] = numbered.unwrap_or_default();
    }
    identifiers
}

/// Spells out the symbols that carry meaning, so that `+1` and `-1`, or `DateSent<` and
/// `DateSent>`, get names that tell them apart.
fn spell_symbols(name: &str) -> String {
    let mut spelled = String::new();
    for (index, c) in name.char_indices() {
        match c {
            '-' if index == 0 => spelled.push_str("minus "),
            '+' => spelled.push_str(" plus "),
            '<' => spelled.push_str(" lt "),
            '>' => spelled.push_str(" gt "),
            '=' => spelled.push_str(" eq "),
            '!' => spelled.push_str(" not "),
            '*' => spelled.push_str(" star "),
            c => spelled.push(c),
        }
    }
    spelled
}

fn identifier(cased: &str, prefix: &str, when_empty: &str) -> String {
    let name: String = cased.chars().filter(|c| unicode_ident::is_xid_continue(*c)).collect();
    let name = name.trim_matches('_');
    match name.chars().next() {
        None => when_empty.to_owned(),
        Some(first) if !unicode_ident::is_xid_start(first) => format!("{prefix}{name}"),
        Some(_) if PATH_KEYWORDS.contains(&name) => format!("{name}_"),
        Some(_) => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_loses_its_modules_names() {
        assert_eq!(tool_path(["slack", "tools"], "slack-send-dm"), ["slack", "send_dm"]);
        assert_eq!(tool_path(["slack"], "slack"), ["slack", "slack"]);
        assert_eq!(tool_path(["slack"], "slacker_news"), ["slack", "slacker_news"]);
        assert_eq!(tool_path(["core"], "core.2fa"), ["core_", "_2fa"]);
        assert_eq!(tool_path([], "toolset"), ["toolset_"]);
    }

    #[test]
    fn clashes_do_not_depend_on_order() {
        assert_eq!(distinct(&["pageToken", "page_token"], snake_case, &[]), ["page_token_2", "page_token"]);
        assert_eq!(distinct(&["page_token", "pageToken"], snake_case, &[]), ["page_token", "page_token_2"]);
        assert_eq!(distinct(&["aB", "a_b", "a_b_2"], snake_case, &[]), ["a_b_3", "a_b", "a_b_2"]);
        assert_eq!(distinct(&["new", "self"], snake_case, &["new"]), ["new_", "self_"]);
    }

    #[test]
    fn awkward_values_become_variants() {
        let variants = distinct(&["+1", "-1", "2xl", "", "a-b", "a_b", "self"], camel_case, &[]);
        assert_eq!(variants, ["Plus1", "Minus1", "V2xl", "Empty", "AB", "AB2", "Self_"]);
    }
}
