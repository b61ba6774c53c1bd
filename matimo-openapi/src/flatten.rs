//! One level of a JSON Schema, with `$ref`, `allOf`, `oneOf` and `anyOf` worked out.
//!
//! A definition has no unions, so a union becomes what holds all its forms. The result may accept
//! more than the schema does, and the service has the last word.

use std::cell::{Cell, RefCell};

use indexmap::{IndexMap, IndexSet};
use serde_json::Number;

use crate::Document;
use crate::json::{Json, NULL};

/// References can fan out without bound, so each schema gets this much work.
const MOST_STEPS: usize = 100_000;
/// And a whole import this much.
const MOST_STEPS_IN_ALL: usize = 20_000_000;
/// Each operation gets a copy of what it refers to, so a small description can write a great deal.
const MOST_WRITTEN: usize = 128 << 20;
const DEEPEST: usize = 64;

/// Sets of JSON types. `null` is kept apart, as [`Flat::nullable`].
pub mod types {
    pub const STRING: u8 = 1;
    pub const INTEGER: u8 = 2;
    pub const NUMBER: u8 = 4 | INTEGER;
    pub const BOOLEAN: u8 = 8;
    pub const ARRAY: u8 = 16;
    pub const OBJECT: u8 = 32;
    pub const ANY: u8 = 63;
}

const BOUNDS: [&str; 8] =
    ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"];

/// A schema that has not been looked into yet.
#[derive(Clone)]
pub enum Source<'a> {
    Node(&'a Json),
    All(Vec<Source<'a>>),
    Any(Vec<Source<'a>>),
}

impl<'a> Source<'a> {
    fn and(&mut self, other: Self) {
        match self {
            Self::All(parts) => parts.push(other),
            _ => *self = Self::All(vec![std::mem::replace(self, Self::Node(&NULL)), other]),
        }
    }
}

#[derive(Default)]
pub struct Flat<'a> {
    /// The types ruled out, so that the default allows all.
    excluded: u8,
    pub nullable: bool,
    pub descriptions: IndexSet<&'a str>,
    pub choices: Option<Vec<&'a Json>>,
    pub bounds: Vec<(&'static str, Number)>,
    pub pattern: Option<&'a str>,
    pub format: Option<&'a str>,
    pub default: Option<&'a Json>,
    pub example: Option<&'a Json>,
    pub read_only: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub multi_segment: bool,
    pub items: Option<Source<'a>>,
    pub properties: IndexMap<&'a str, Source<'a>>,
    pub required: IndexSet<&'a str>,
    /// What each form of a union requires beyond `required`.
    pub alternatives: Vec<Vec<&'a str>>,
    /// The schema of the keys beyond `properties`, where it is said that there may be some.
    pub others: Option<Source<'a>>,
    pub closed: bool,
    /// The `properties` maps that went into this, by which recursion is recognised.
    pub origins: Vec<*const Json>,
    /// A schema met inside itself, as a `oneOf` parent is inside each child's `allOf`.
    reentered: bool,
}

impl<'a> Flat<'a> {
    pub fn types(&self) -> u8 {
        types::ANY & !self.excluded
    }

    pub fn allows(&self, types: u8) -> bool {
        self.types() & types != 0
    }

    pub fn set_types(&mut self, types: u8) {
        self.excluded = types::ANY & !types;
    }

    /// What a node says by its own keywords.
    fn own(node: &'a Json) -> Self {
        let present = |key| Some(&node[key]).filter(|value| !value.is_null());
        let listed = Some(node["enum"].items()).filter(|items| !items.is_empty());
        let listed = listed.or(present("const").map(std::slice::from_ref));
        let others = &node["additionalProperties"];
        let is_bytes = node["type"].as_str() == Some("file")
            || (present("contentMediaType").is_some() && present("contentEncoding").is_none());
        let mut flat = Self {
            nullable: node["nullable"].is_true(),
            descriptions: node["description"].as_str().into_iter().collect(),
            choices: listed.map(|listed| listed.iter().filter(|choice| !choice.is_null()).collect()),
            bounds: BOUNDS.into_iter().filter_map(|keyword| bound(node, keyword)).collect(),
            pattern: node["pattern"].as_str(),
            format: node["format"].as_str().or(is_bytes.then_some("binary")),
            default: present("default"),
            example: present("example").or(node["examples"].items().first()),
            read_only: node["readOnly"].is_true(),
            write_only: node["writeOnly"].is_true(),
            deprecated: node["deprecated"].is_true(),
            multi_segment: node["x-multi-segment"].is_true(),
            items: present("items").filter(|_| present("prefixItems").is_none()).map(Source::Node),
            properties: node["properties"].entries().map(|(name, node)| (name, Source::Node(node))).collect(),
            required: node["required"].items().iter().filter_map(Json::as_str).collect(),
            others: match present("patternProperties") {
                Some(_) => Some(Source::Node(&NULL)),
                None => (others.is_true() || others.is_object()).then_some(Source::Node(others)),
            },
            closed: others.as_bool() == Some(false) && present("patternProperties").is_none(),
            origins: present("properties").map(std::ptr::from_ref).into_iter().collect(),
            ..Self::default()
        };
        let named: Vec<_> = type_names(node).iter().map(|name| type_named(name).unwrap_or(types::ANY)).collect();
        flat.nullable |=
            named.contains(&0) || (named.is_empty() && listed.is_some_and(|listed| listed.contains(&NULL)));
        flat.set_types(match &flat.choices {
            _ if !named.is_empty() => named.iter().fold(0, |all, one| all | one),
            Some(choices) => choices.iter().fold(0, |all, choice| all | type_of(choice)),
            None if !flat.origins.is_empty() || flat.others.is_some() => types::OBJECT,
            None if flat.items.is_some() => types::ARRAY,
            None if flat.format == Some("binary") => types::STRING,
            None => types::ANY,
        });
        flat
    }

    /// `allOf`. Where the two differ in an annotation, `self` is nearer to the use and wins.
    fn intersect(&mut self, other: Self) {
        if self.allows(other.types()) || other.types() == 0 {
            self.excluded |= other.excluded;
        }
        if self.descriptions.is_empty() {
            self.descriptions = other.descriptions;
        }
        self.choices = match (self.choices.take(), other.choices) {
            (Some(own), Some(others)) => Some(if others.len() < own.len() { others } else { own }),
            (own, others) => own.or(others),
        };
        self.bounds.extend(other.bounds);
        self.pattern = self.pattern.or(other.pattern);
        self.format = self.format.or(other.format);
        self.default = self.default.or(other.default);
        self.example = self.example.or(other.example);
        self.nullable |= other.nullable;
        self.read_only |= other.read_only;
        self.write_only |= other.write_only;
        self.deprecated |= other.deprecated;
        self.multi_segment |= other.multi_segment;
        self.closed |= other.closed;
        self.reentered |= other.reentered && self.properties.is_empty();
        match (&mut self.items, other.items) {
            (Some(own), Some(items)) => own.and(items),
            (own @ None, items) => *own = items,
            _ => {}
        }
        for (name, source) in other.properties {
            match self.properties.get_mut(name) {
                Some(own) => own.and(source),
                None => drop(self.properties.insert(name, source)),
            }
        }
        self.required.extend(other.required);
        if self.alternatives.is_empty() {
            self.alternatives = other.alternatives;
        }
        self.others = self.others.take().or(other.others).filter(|_| !self.closed);
        self.origins.extend(other.origins);
    }

    /// `oneOf` and `anyOf`.
    fn union(mut forms: Vec<Self>) -> Self {
        if forms.iter().any(|form| form.reentered && form.properties.is_empty()) {
            return Self::default();
        }
        let nullable = forms.iter().any(|form| form.nullable);
        forms.retain(|form| form.types() != 0);
        let [first, _, ..] = &forms[..] else {
            let only = forms.pop().unwrap_or(Self { excluded: types::ANY, ..Self::default() });
            return Self { nullable, ..only };
        };
        let all = |test: &dyn Fn(&Self) -> bool| forms.iter().all(test);
        let objects: Vec<_> = forms.iter().filter(|form| form.allows(types::OBJECT)).collect();
        let mut required = objects.first().map(|form| form.required.clone()).unwrap_or_default();
        for form in &objects {
            required.retain(|name| form.required.contains(name));
        }
        let beyond = |form: &&Self| form.required.difference(&required).copied().collect();
        let alternatives: IndexSet<Vec<_>> = objects.iter().map(beyond).collect();
        let is_free = |form: &&Self| {
            form.others.is_some() || (form.properties.is_empty() && form.required.is_empty() && !form.closed)
        };
        let choices: Option<Vec<_>> = forms.iter().map(|form| form.choices.clone()).collect();
        let mut union = Self {
            excluded: forms.iter().fold(types::ANY, |excluded, form| excluded & form.excluded),
            nullable,
            descriptions: forms.iter().flat_map(|form| form.descriptions.iter().copied()).take(3).collect(),
            choices: choices.map(|choices| choices.concat()),
            bounds: if all(&|form| form.bounds == first.bounds) { first.bounds.clone() } else { Vec::new() },
            pattern: first.pattern.filter(|_| all(&|form| form.pattern == first.pattern)),
            format: first.format.filter(|_| all(&|form| form.format == first.format)),
            read_only: all(&|form| form.read_only),
            write_only: all(&|form| form.write_only),
            others: objects.iter().any(is_free).then_some(Source::Node(&NULL)),
            alternatives: alternatives.into_iter().collect(),
            required,
            ..Self::default()
        };
        let mut items = Vec::new();
        let mut properties = IndexMap::<_, Vec<_>>::new();
        for form in forms {
            if form.allows(types::ARRAY) {
                items.push(form.items.unwrap_or(Source::Node(&NULL)));
            }
            for (name, source) in form.properties {
                properties.entry(name).or_default().push(source);
            }
            union.origins.extend(form.origins);
        }
        union.items = (!items.is_empty()).then_some(Source::Any(items));
        union.properties = properties.into_iter().map(|(name, sources)| (name, Source::Any(sources))).collect();
        union
    }
}

/// A bound, with 3.0's `minimum` and `exclusiveMinimum: true` read as 3.1's `exclusiveMinimum`.
fn bound(node: &Json, keyword: &'static str) -> Option<(&'static str, Number)> {
    let number = match &node[keyword] {
        Json::Number(number) => number.clone(),
        other => other.as_str()?.parse().ok()?,
    };
    let keyword = match keyword {
        "minimum" if node["exclusiveMinimum"].is_true() => "exclusiveMinimum",
        "maximum" if node["exclusiveMaximum"].is_true() => "exclusiveMaximum",
        keyword => keyword,
    };
    Some((keyword, number))
}

fn type_names(node: &Json) -> &[Json] {
    match &node["type"] {
        Json::Null => &[],
        Json::Array(names) => names,
        name => std::slice::from_ref(name),
    }
}

fn type_named(name: &Json) -> Option<u8> {
    Some(match if name.is_null() { "null" } else { name.as_str()? }.trim().to_ascii_lowercase().as_str() {
        "string" | "file" => types::STRING,
        "integer" => types::INTEGER,
        "number" => types::NUMBER,
        "boolean" => types::BOOLEAN,
        "array" => types::ARRAY,
        "object" => types::OBJECT,
        "null" => 0,
        _ => return None,
    })
}

/// The keywords of a node whose values mean nothing, and are passed over.
fn nonsense(node: &Json) -> impl Iterator<Item = (&'static str, &Json)> {
    let types = type_names(node).iter().filter(|name| type_named(name).is_none()).map(|name| ("type", name));
    let is_wrong = |keyword: &&'static str| {
        !node[keyword].is_null() && node[keyword].as_bool().is_none() && bound(node, keyword).is_none()
    };
    types.chain(BOUNDS.into_iter().filter(is_wrong).map(|keyword| (keyword, &node[keyword])))
}

fn type_of(value: &Json) -> u8 {
    match value {
        Json::Null => 0,
        Json::Bool(_) => types::BOOLEAN,
        Json::Number(number) if number.is_f64() => types::NUMBER,
        Json::Number(_) => types::INTEGER,
        Json::String(_) => types::STRING,
        Json::Array(_) => types::ARRAY,
        Json::Object(_) => types::OBJECT,
    }
}

/// What an import keeps from one operation to the next.
#[derive(Default)]
pub struct Ledger {
    steps: Cell<usize>,
    /// The bytes of all the definitions so far.
    pub written: Cell<usize>,
    /// What was passed over, until the operation that it belongs to takes it.
    pub notes: RefCell<IndexSet<String>>,
}

impl Ledger {
    pub fn check_limit(&self) -> Result<(), String> {
        let excess = if self.steps.get() > MOST_STEPS_IN_ALL {
            format!("its schemas take over {MOST_STEPS_IN_ALL} steps to expand")
        } else if self.written.get() > MOST_WRITTEN {
            format!("its definitions come to over {} MiB", MOST_WRITTEN >> 20)
        } else {
            return Ok(());
        };
        Err(format!("{excess}; import it in parts, with filters"))
    }
}

/// Flattens the schemas of one request or reply.
pub struct Flattener<'a> {
    document: &'a Document,
    open: Vec<&'a Json>,
    ledger: &'a Ledger,
    last_step: usize,
}

impl<'a> Flattener<'a> {
    pub fn new(document: &'a Document, ledger: &'a Ledger) -> Self {
        let last_step = (ledger.steps.get() + MOST_STEPS).min(MOST_STEPS_IN_ALL);
        Self { document, open: Vec::new(), ledger, last_step }
    }

    pub fn is_exhausted(&self) -> bool {
        self.ledger.steps.get() > self.last_step
    }

    pub fn flatten(&mut self, source: &Source<'a>) -> Result<Flat<'a>, String> {
        match source {
            Source::Node(node) => self.node(node),
            Source::All(parts) => parts.iter().try_fold(Flat::default(), |mut all, part| {
                all.intersect(self.flatten(part)?);
                Ok(all)
            }),
            Source::Any(forms) => {
                forms.iter().map(|form| self.flatten(form)).collect::<Result<_, _>>().map(Flat::union)
            }
        }
    }

    fn node(&mut self, node: &'a Json) -> Result<Flat<'a>, String> {
        if self.is_exhausted() || self.open.len() > DEEPEST {
            return Err(format!(
                "the schema is too intricate: it takes over {MOST_STEPS} steps or {DEEPEST} nested references"
            ));
        }
        match node {
            Json::Object(_) if self.open.iter().any(|open| std::ptr::eq(*open, node)) => {
                return Ok(Flat { reentered: true, ..Flat::default() });
            }
            Json::String(_) | Json::Number(_) => return Err(format!("a schema must be a map, not {}", node.kind())),
            _ => {}
        }
        let own = Flat::own(node);
        let text = own.descriptions.first().map_or(0, |text| text.len().min(1_000) / 100);
        let size = own.properties.len() + own.required.len() + own.choices.as_ref().map_or(0, Vec::len) + text;
        self.ledger.steps.update(|steps| steps + 1 + size);
        for (keyword, value) in nonsense(node) {
            let value = value.to_text().unwrap_or_else(|| value.kind().to_owned());
            self.ledger
                .notes
                .borrow_mut()
                .insert(format!("a schema's `{keyword}: {value:.40}` is not valid, and is ignored"));
        }
        self.open.push(node);
        let flat = self.combined(node, own);
        self.open.pop();
        flat
    }

    fn combined(&mut self, node: &'a Json, mut flat: Flat<'a>) -> Result<Flat<'a>, String> {
        if let Some(reference) = node["$ref"].as_str() {
            flat.intersect(self.node(self.document.target(reference)?)?);
        }
        for part in node.list("allOf")? {
            flat.intersect(self.node(part)?);
        }
        for forms in [node.list("oneOf")?, node.list("anyOf")?].into_iter().filter(|forms| !forms.is_empty()) {
            flat.intersect(self.flatten(&Source::Any(forms.iter().map(Source::Node).collect()))?);
        }
        // What a condition adds may be sent, and is never required.
        for branch in [&node["then"], &node["else"]].into_iter().filter(|branch| branch.is_object()) {
            for (name, source) in self.node(branch)?.properties {
                flat.properties.entry(name).or_insert(source);
            }
        }
        Ok(flat)
    }
}
