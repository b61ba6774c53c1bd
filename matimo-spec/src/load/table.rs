//! Reading values of the expected shape out of the tree, and reporting the rest.

use serde_json::Value;

use super::findings::{Findings, Warning};
use super::keys::{Section, Shape};
use super::source::Span;
use super::yaml::{Entry, Node, Yaml};
use crate::suggest::{fold, near_miss};
use crate::{Kind, Types, nearest, validate};

/// Each is compared with every known key, and a map with more is not the section at all.
const MAX_UNKNOWN_KEYS: usize = 100;

/// A node under the name that messages call it. A reader that gives nothing has reported why.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub name: &'a str,
    pub node: &'a Node<'a>,
    pub findings: &'a Findings<'a>,
    shape: &'static Shape,
}

impl<'a> Item<'a> {
    pub fn new(name: &'a str, node: &'a Node<'a>, findings: &'a Findings<'a>) -> Self {
        Self { name, node, findings, shape: &Shape::Any }
    }

    pub fn error(self, message: impl Into<String>, help: impl Into<String>) {
        self.findings.error(self.node.at, message, help);
    }

    pub fn warn(self, kind: Warning, message: impl Into<String>, help: impl Into<String>) {
        self.findings.warn(kind, self.node.at, message, help);
    }

    pub fn mismatch<T>(self, expected: &str, help: impl Into<String>) -> Option<T> {
        if let Yaml::Unquoted(_) = self.node.value {
            self.json();
        } else {
            let (name, found) = (self.name, self.node.describe());
            self.error(format!("`{name}` must be {expected}, but is {found}"), help);
        }
        None
    }

    pub fn text(self) -> Option<&'a str> {
        self.node.spelling().or_else(|| {
            let help = "write one value, in quotes if it starts with `{`, `[` or `#`, or holds `: `";
            self.mismatch("text", help)
        })
    }

    /// Text that is not blank, without the space around it.
    pub fn word(self) -> Option<&'a str> {
        let word = self.text()?.trim();
        if word.is_empty() {
            self.error(format!("`{}` is empty", self.name), "give it a value");
        }
        Some(word).filter(|word| !word.is_empty())
    }

    pub fn flag(self) -> Option<bool> {
        self.node.as_flag().or_else(|| {
            let help = format!("write `{0}: true` or `{0}: false`", self.name);
            self.mismatch("true or false", help)
        })
    }

    /// A whole number in the range that the key's table gives, or else any above 0.
    pub fn count<T: TryFrom<u64>>(self) -> Option<T> {
        let (least, most) = match self.shape {
            Shape::Count(least, most) => (*least, *most),
            _ => (1, u64::MAX),
        };
        let mut value = self.node.to_json(&mut |_| {});
        let is_whole = validate::value(&Types::default(), &Kind::Integer.into(), &mut value).is_ok();
        let count = value.as_u64().filter(|count| (least..=most).contains(count));
        count.and_then(|it| it.try_into().ok()).or_else(|| {
            let unit = match self.name == "timeout" || self.name.ends_with("_ms") {
                true => " of milliseconds",
                false => "",
            };
            let help = match most {
                u64::MAX => format!("write just the digits of a number from {least} up"),
                _ => format!("write just the digits of a number from {least} to {most}"),
            };
            let range = if is_whole { " in range" } else { "" };
            self.mismatch(&format!("a whole number{unit}{range}"), help)
        })
    }

    /// One of the words that the key's table lists.
    pub fn choice(self) -> Option<&'static str> {
        match self.shape {
            Shape::OneOf(choices) => self.choice_of(choices),
            _ => None,
        }
    }

    /// One of these words. Those in capitals, as methods are, may be written in any case.
    pub fn choice_of(self, choices: &[&'static str]) -> Option<&'static str> {
        let listed = || quoted(choices.iter().copied());
        let Some(word) = self.node.spelling() else {
            return self.mismatch("one word", format!("write one of {}", listed()));
        };
        let capitals = word.to_ascii_uppercase();
        let found = choices.iter().find(|it| **it == word || **it == capitals);
        found.copied().or_else(|| {
            let meant = nearest(word, choices.iter().copied())
                .or_else(|| choices.iter().copied().find(|it| is_synonym(word, it)));
            let help = match meant {
                Some(meant) => format!("did you mean `{meant}`? The choices are {}", listed()),
                None => format!("write one of {}", listed()),
            };
            self.error(format!("unknown {} `{word}`", self.name), help);
            None
        })
    }

    /// The items of a list, each under this item's name.
    pub fn list(self) -> impl Iterator<Item = Item<'a>> {
        let items = match &self.node.value {
            Yaml::List(items) => Some(&**items),
            _ => {
                let help = format!("write `{}: [a, b]`, or a `- ` line for each item", self.name);
                self.mismatch("a list", help)
            }
        };
        let shape = match self.shape {
            Shape::List(shape) => shape,
            _ => &Shape::Any,
        };
        let items = items.unwrap_or_default().iter();
        items.map(move |node| Item { node, shape, ..self })
    }

    /// The items of a list, or else this item alone.
    pub fn one_or_more(self) -> Vec<Item<'a>> {
        match self.node.value {
            Yaml::List(_) => self.list().collect(),
            _ => vec![self],
        }
    }

    /// The place of each key of a map, and its value under that name.
    pub fn map(self) -> impl Iterator<Item = (Span, Item<'a>)> {
        let entries = self.entries().unwrap_or_default().iter();
        entries.map(move |entry| (entry.at, Item::new(&entry.key, &entry.value, self.findings)))
    }

    pub fn entries(self) -> Option<&'a [Entry<'a>]> {
        match &self.node.value {
            Yaml::Map(entries) => Some(entries),
            Yaml::List(items) if items.is_empty() => Some(&[]),
            _ => self.mismatch("a map", "write indented `key: value` lines under it, with a space after each colon"),
        }
    }

    pub fn json(self) -> Value {
        (self.node).to_json(&mut |why| self.findings.mistake(why))
    }

    /// The map as a section, after reporting its unknown and its missing keys.
    pub fn table(self, section: &'static Section) -> Option<Table<'a>> {
        let table = Table { item: self, section };
        let mut mistyped = Vec::new();
        let entries = self.entries()?.iter();
        let mut unknown = entries.filter(|it| section.key(&it.key).is_none() && !it.key.starts_with("x-"));
        for entry in unknown.by_ref().take(MAX_UNKNOWN_KEYS) {
            mistyped.extend(table.unknown_key(entry));
        }
        if let Some(entry) = unknown.next() {
            let message = format!("more than {MAX_UNKNOWN_KEYS} unknown keys {}", section.place);
            let help = "check their indentation, or move them under a key that starts with `x-`";
            self.findings.error(entry.at, message, help);
        }
        for key in section.keys.iter().filter(|key| key.required.is_some()) {
            let given = self.node.get(key.name);
            let is_missing = given.is_none_or(|it| it.is_null() && !matches!(key.shape, Shape::Any));
            if let Some(sample) = key.required
                && is_missing
                && !mistyped.contains(&key.name)
            {
                table.missing(key.name, sample);
            }
        }
        Some(table)
    }
}

/// What other languages and formats call a type.
fn is_synonym(word: &str, choice: &str) -> bool {
    let synonyms: &[&str] = match choice {
        "string" => &["str", "text"],
        "number" => &["float", "double", "decimal"],
        "integer" => &["int", "long"],
        "boolean" => &["bool"],
        "array" => &["list"],
        "object" => &["dict", "map"],
        _ => &[],
    };
    synonyms.contains(&word)
}

/// Names as a message lists them.
pub(super) fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    names.join(", ")
}

/// A map with the keys of a [`Section`].
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub item: Item<'a>,
    section: &'static Section,
}

impl<'a> Table<'a> {
    /// The value of a key, even if it is `null`.
    pub fn entry(self, name: &'static str) -> Option<Item<'a>> {
        let node = self.item.node.get(name)?;
        Some(Item { name, node, shape: &self.section.key(name)?.shape, ..self.item })
    }

    /// The value of a key. One with nothing after it counts as absent.
    pub fn get(self, name: &'static str) -> Option<Item<'a>> {
        self.entry(name).filter(|item| !item.node.is_null())
    }

    /// The value of a key that has two names.
    pub fn either(self, name: &'static str, alias: &'static str) -> Option<Item<'a>> {
        if let (Some(_), Some(second)) = (self.get(name), self.get(alias)) {
            let message = format!("`{alias}` is another name for `{name}`, which is given too");
            second.error(message, format!("put everything under `{name}`"));
        }
        self.get(name).or_else(|| self.get(alias))
    }

    pub fn text(self, name: &'static str) -> Option<&'a str> {
        self.get(name)?.text()
    }

    pub fn flag(self, name: &'static str) -> Option<bool> {
        self.get(name)?.flag()
    }

    pub fn count<T: TryFrom<u64>>(self, name: &'static str) -> Option<T> {
        self.get(name)?.count()
    }

    pub fn choice(self, name: &'static str) -> Option<&'static str> {
        self.get(name)?.choice()
    }

    pub fn list(self, name: &'static str) -> impl Iterator<Item = Item<'a>> {
        self.get(name).into_iter().flat_map(Item::list)
    }

    pub fn table(self, name: &'static str, section: &'static Section) -> Option<Self> {
        self.get(name)?.table(section)
    }

    pub fn missing(self, name: &str, sample: &str) {
        let message = format!("`{name}` is missing {}", self.section.place);
        let help = format!("add it, as in `{name}: {sample}`");
        self.item.error(message, help);
    }

    /// Reports a key that the section lacks, and gives the one that it is a typo of, if any.
    fn unknown_key(self, entry: &Entry<'_>) -> Option<&'static str> {
        let (Self { item, section }, key) = (self, &*entry.key);
        let unknown = format!("unknown key `{key}` {}", section.place);
        let misplaced = format!("`{key}` does not belong {}", section.place);
        let folded = fold(key);
        let has_it = |other: &&Section| other.names().any(|name| fold(name) == folded);
        let run_on = key.split_once(':').and_then(|(name, _)| section.key(name));
        let typo_of = near_miss(key, section.names()).or(run_on.map(|key| key.name));
        let (message, help) = if run_on.is_some() {
            (unknown, "put a space after the colon".to_owned())
        } else if key.starts_with(['\u{a0}', '\u{200b}', '\u{3000}']) {
            let help = "it starts with an invisible character: indent with plain spaces only";
            (unknown, help.to_owned())
        } else if let Some(meant) = typo_of {
            (unknown, format!("did you mean `{meant}`?"))
        } else if let Some(parent) = section.parent.filter(has_it) {
            (misplaced, format!("indent it less: it goes {}", parent.place))
        } else if let Some(child) = children(section).into_iter().find(has_it) {
            (misplaced, format!("move it: it goes {}", child.place))
        } else if folded.contains("approv") {
            let help = "approval is set only by `requires_approval: true`, at the top level";
            (unknown, help.to_owned())
        } else if section.key("properties").is_some()
            && entry.value.get("type").is_some()
            && !is_json_schema_keyword(key)
        {
            let help = "if it is a parameter, indent it less; if a property, put it under `properties`";
            (misplaced, help.to_owned())
        } else {
            let help = match nearest(key, section.names()) {
                Some(meant) => format!("it is ignored; did you mean `{meant}`?"),
                None if entry.value.is_null() => {
                    "it is ignored; if it is the rest of a text with a comma, quote that text".into()
                }
                None => format!("it is ignored; remove it, or call it `x-{key}` to keep it"),
            };
            (item.findings).warn(Warning::UnknownKey, entry.at, unknown, help);
            return None;
        };
        item.findings.error(entry.at, message, help);
        typo_of
    }
}

/// Keys that hold a schema in JSON Schema, and so only look like a parameter.
fn is_json_schema_keyword(key: &str) -> bool {
    matches!(key, "additionalProperties" | "contains" | "not" | "propertyNames" | "schema")
}

/// The sections that stand directly under this one's keys.
fn children(section: &Section) -> Vec<&'static Section> {
    fn collect(shape: &Shape, found: &mut Vec<&'static Section>) {
        match shape {
            Shape::Object(section) => found.push(section),
            Shape::List(item) => collect(item, found),
            Shape::Either(shapes) => shapes.iter().for_each(|shape| collect(shape, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    for key in section.keys {
        collect(&key.shape, &mut found);
    }
    found
}
