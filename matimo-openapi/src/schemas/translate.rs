//! From OpenAPI's dialect of JSON Schema, in any number of files, to one plain document.
//!
//! Nothing is resolved here. A reference gets a type's name, and every other keyword is copied,
//! respelled or left out.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::{IndexMap, IndexSet};
use matimo_spec::pointer_keys;

use super::hierarchy::{Hierarchy, components, discriminator};
use super::keywords::{self, annotate, choices, format, is_file, is_nullable};
use crate::json::Json;
use crate::{Document, names, prose};

/// How many references and wrappers in a row are searched for a flag.
const MAX_ALIASES: usize = 8;

/// Which way a value travels, which decides what is worth saying of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// In a request, and perhaps in replies too.
    Request,
    /// Only in replies.
    Reply,
}

/// Which part of a schema a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aspect {
    Whole,
    /// A parent's own keywords, without its children.
    Base,
}

pub struct Translation {
    /// The named types under `$defs`, and the schemas that were added under `uses`.
    pub document: Json,
    /// What was passed over in each named type.
    pub type_notes: HashMap<String, IndexSet<String>>,
    /// The types' names, in lower case.
    pub taken: HashSet<String>,
}

pub struct Translator<'a> {
    document: &'a Document,
    hierarchy: Hierarchy<'a>,
    direction: Direction,
    /// What the description calls each schema that is referred to, and the name of its type.
    names: HashMap<(*const Json, Aspect), (String, String)>,
    /// The names so far in lower case, since they name files too.
    taken: HashSet<String>,
    definitions: IndexMap<String, Json>,
    waiting: VecDeque<(&'a Json, Aspect)>,
    uses: Vec<Json>,
    notes: IndexSet<String>,
    type_notes: HashMap<String, IndexSet<String>>,
}

impl<'a> Translator<'a> {
    pub fn new(document: &'a Document) -> Self {
        let mut translator = Self {
            document,
            hierarchy: Hierarchy::new(document),
            direction: Direction::Request,
            names: HashMap::new(),
            taken: HashSet::new(),
            definitions: IndexMap::new(),
            waiting: VecDeque::new(),
            uses: Vec::new(),
            notes: IndexSet::new(),
            type_notes: HashMap::new(),
        };
        // In the description's order, so that of two alike names the same one is always numbered.
        for component in components(document) {
            translator.name(component.node, Aspect::Whole, component.name);
        }
        translator
    }

    /// Adds a schema to `uses`, and what it refers to to `$defs`. Gives what was passed over in it.
    pub fn add(&mut self, node: &'a Json, direction: Direction) -> IndexSet<String> {
        self.direction = direction;
        let translated = self.schema(node);
        self.uses.push(translated);
        let notes = std::mem::take(&mut self.notes);
        while let Some((node, aspect)) = self.waiting.pop_front() {
            let translated = match aspect {
                Aspect::Base => self.keywords(node, Aspect::Base),
                Aspect::Whole if self.hierarchy.is_parent(self.document, node) => self.family(node),
                Aspect::Whole => self.schema(node),
            };
            let name = self.name(node, aspect, "");
            self.type_notes.insert(name.clone(), std::mem::take(&mut self.notes));
            self.definitions.insert(name, translated);
        }
        notes
    }

    pub fn finish(self) -> Translation {
        let document =
            Json::object([("$defs", Json::Object(Box::new(self.definitions))), ("uses", Json::Array(self.uses))]);
        Translation { document, type_notes: self.type_notes, taken: self.taken }
    }

    fn name(&mut self, node: &Json, aspect: Aspect, written: &str) -> String {
        let entry = self.names.entry((std::ptr::from_ref(node), aspect));
        let entry = entry.or_insert_with(|| (written.to_owned(), names::type_name(written, &mut self.taken)));
        entry.1.clone()
    }

    /// The `$ref` of a schema, which is translated in its turn.
    fn refer(&mut self, node: &'a Json, aspect: Aspect, written: &str) -> String {
        let name = self.name(node, aspect, written);
        if !self.definitions.contains_key(&name) {
            self.definitions.insert(name.clone(), Json::Null);
            self.waiting.push_back((node, aspect));
        }
        format!("#/$defs/{name}")
    }

    fn follow(&mut self, reference: &str) -> Option<(&'a Json, String)> {
        let target =
            self.document.target(reference).map_err(|cause| self.note(format!("{cause}, so any value is allowed")));
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let file = file.rsplit('/').next().unwrap_or_default();
        let is_telling = |key: &String| !["schema", "items", "content"].contains(&key.as_str()) && !key.contains('/');
        let written = pointer_keys(pointer).filter(is_telling).filter(|key| key.parse::<usize>().is_err()).last();
        Some((target.ok()?, written.unwrap_or_else(|| file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned())))
    }

    fn note(&mut self, note: String) {
        self.notes.insert(note);
    }

    fn schema(&mut self, node: &'a Json) -> Json {
        if *node == Json::Bool(false) || node["not"].is_object() && node["not"].entries().next().is_none() {
            return Json::Bool(false);
        }
        if let Json::String(_) | Json::Number(_) = node {
            self.note(format!("a schema must be a map, not {}, so any value is allowed", node.kind()));
        }
        self.keywords(node, Aspect::Whole)
    }

    /// A parent as the union of its children.
    fn family(&mut self, node: &'a Json) -> Json {
        let (mut forms, mut mapping) = (Vec::new(), self.mapping(node));
        let listed = node["oneOf"].items().iter().chain(node["anyOf"].items());
        forms.extend(listed.map(|form| self.schema(form)));
        if forms.is_empty() {
            let (own, _) = self.names[&(std::ptr::from_ref(node), Aspect::Whole)].clone();
            let mut members = Vec::new();
            for child in self.hierarchy.descendants(node) {
                let value = ["x-discriminator-value", "x-ms-discriminator-value"]
                    .iter()
                    .find_map(|key| child.node[key].to_text());
                members
                    .push((value.unwrap_or_else(|| child.name.to_owned()), self.own_keywords(child.node, child.name)));
            }
            members.push((own.clone(), self.own_keywords(node, &own)));
            for (value, reference) in members {
                if !mapping.values().any(|mapped| mapped.as_str() == Some(&reference)) {
                    mapping.entry(value).or_insert(reference.as_str().into());
                }
                forms.push(Json::object([("$ref", reference.into())]));
            }
        }
        Json::object([
            ("description", self.description(node)),
            ("nullable", Json::flag(is_nullable(node))),
            ("oneOf", Json::Array(forms)),
            ("discriminator", tag(node, mapping)),
        ])
    }

    /// The `$ref` by which a schema is extended or is one form among others.
    fn own_keywords(&mut self, node: &'a Json, written: &str) -> String {
        match self.hierarchy.is_parent(self.document, node) {
            true => self.refer(node, Aspect::Base, &format!("{written} base")),
            false => self.refer(node, Aspect::Whole, written),
        }
    }

    /// The `$ref` of each value of a discriminator. Without a `mapping`, a value is a schema's name.
    fn mapping(&mut self, node: &'a Json) -> IndexMap<String, Json> {
        let mut mapping = IndexMap::new();
        if discriminator(node).is_none() {
            return mapping;
        }
        let forms = || node["oneOf"].items().iter().chain(node["anyOf"].items());
        for (value, target) in node["discriminator"]["mapping"].entries() {
            let target = target.as_str().unwrap_or_default();
            let reference =
                if target.contains(['#', '/']) { target } else { &format!("#/components/schemas/{target}") };
            if let Some((target, written)) = self.document.target(reference).ok().and_then(|_| self.follow(reference)) {
                let is_listed = forms().next().is_some();
                let reference = if is_listed {
                    self.refer(target, Aspect::Whole, &written)
                } else {
                    self.own_keywords(target, &written)
                };
                mapping.insert(value.to_owned(), reference.into());
            }
        }
        for reference in forms().filter_map(|form| form["$ref"].as_str()) {
            let Some((target, written)) = self.follow(reference) else { continue };
            let reference = Json::from(self.refer(target, Aspect::Whole, &written));
            if !mapping.values().any(|mapped| *mapped == reference) {
                mapping.entry(written).or_insert(reference);
            }
        }
        mapping
    }

    fn keywords(&mut self, node: &'a Json, aspect: Aspect) -> Json {
        let mut out = IndexMap::<&str, Json>::new();
        let mut nullable = is_nullable(node);
        if let Some((target, written)) = node["$ref"].as_str().and_then(|reference| self.follow(reference)) {
            let twin = self.twin(target, &written);
            nullable |= twin.is_some();
            out.insert("$ref", self.refer(twin.unwrap_or(target), Aspect::Whole, &written).into());
        }
        let types = keywords::types(node, &mut self.notes);
        out.insert("enum", choices(node, &types));
        // A `type` that only repeats that of a reference would make a copy of it.
        let is_alias = out.contains_key("$ref") || matches!(node["allOf"].items(), [only] if !only["$ref"].is_null());
        nullable |= types.contains(&"null");
        let types = if is_alias && node["properties"].is_null() { Vec::new() } else { types };
        out.insert("type", types.into_iter().collect::<Json>().unless_empty());
        out.insert("const", node["const"].to_scalar().as_ref().into());
        out.insert("nullable", Json::flag(nullable));
        out.insert("title", node["title"].as_str().filter(|title| title.len() <= names::MAX_NAME).into());
        out.insert("description", self.description(node));
        out.insert("format", format(node).into());
        if is_file(node) && out["type"].is_null() {
            out.insert("type", "string".into());
        }
        self.children(node, &mut out);
        let parts = node["allOf"].items().iter().map(|part| self.extended(part, node["allOf"].items().len(), node));
        out.insert("allOf", parts.collect::<Json>().unless_empty());
        if aspect == Aspect::Whole {
            for key in ["oneOf", "anyOf"] {
                out.insert(
                    key,
                    node[key].items().iter().map(|form| self.schema(form)).collect::<Json>().unless_empty(),
                );
            }
            if !out["oneOf"].is_null() || !out["anyOf"].is_null() {
                out.insert("discriminator", tag(node, self.mapping(node)));
            }
        }
        if self.direction == Direction::Request {
            keywords::constraints(node, &mut out, &mut self.notes);
            for key in ["readOnly", "writeOnly"] {
                out.insert(key, Json::flag(is_marked(self.document, node, key)));
            }
        }
        Json::object(out)
    }

    /// A part of an `allOf`. Alone in one that adds nothing, a parent still stands for its children.
    fn extended(&mut self, part: &'a Json, parts: usize, whole: &Json) -> Json {
        let is_wrapper = parts == 1
            && whole["properties"].is_null()
            && !self.names.contains_key(&(std::ptr::from_ref(whole), Aspect::Whole));
        match part["$ref"].as_str().and_then(|reference| self.follow(reference)) {
            Some((target, written)) if !is_wrapper && self.hierarchy.is_parent(self.document, target) => {
                Json::object([("$ref", self.own_keywords(target, &written).into())])
            }
            _ => self.schema(part),
        }
    }

    /// OpenAPI 3.0 can't make a reference nullable, so descriptions keep a nullable copy of a schema.
    fn twin(&self, copy: &Json, written: &str) -> Option<&'a Json> {
        let name = written.get(..8).filter(|start| start.eq_ignore_ascii_case("nullable")).map(|_| &written[8..])?;
        let original = &self.document.root["components"]["schemas"][name.trim_start_matches(['-', '_', '.'])];
        let is_copy = |a: &Json, b: &Json| a.entries().all(|(key, value)| key == "nullable" || b[key] == *value);
        (is_nullable(copy) && original.is_object() && is_copy(copy, original) && is_copy(original, copy))
            .then_some(original)
    }

    fn children(&mut self, node: &'a Json, out: &mut IndexMap<&str, Json>) {
        let (document, is_request) = (self.document, self.direction == Direction::Request);
        let is_sent = |schema: &Json| is_request || !is_marked(document, schema, "writeOnly");
        let mut properties: IndexMap<_, _> = node["properties"].entries().collect();
        // What a condition adds may be sent, and is never required.
        let dependent = node["dependentSchemas"].entries().chain(node["dependencies"].entries()).map(|(_, it)| it);
        let conditional = [&node["then"], &node["else"]].into_iter().chain(dependent);
        for (name, schema) in conditional.flat_map(|part| part["properties"].entries()) {
            properties.entry(name).or_insert(schema);
        }
        let required = node["required"].items().iter().filter_map(Json::as_str);
        let required: IndexSet<_> = required.filter(|name| properties.get(name).is_none_or(|it| is_sent(it))).collect();
        properties.retain(|_, schema| is_sent(schema));
        out.insert("required", required.into_iter().collect::<Json>().unless_empty());
        let properties = properties.into_iter().map(|(name, schema)| (name, self.schema(schema)));
        out.insert("properties", Json::object(properties.collect::<Vec<_>>()).unless_empty());
        let others = match (&node["additionalProperties"], &node["unevaluatedProperties"]) {
            (Json::Null, unevaluated) if unevaluated.as_bool() != Some(false) => unevaluated,
            (additional, _) => additional,
        };
        let others = match others.as_bool() {
            _ if !node["patternProperties"].is_null() => Json::Bool(true),
            None if others.is_object() => self.schema(others),
            allowed => allowed.map(Json::Bool).into(),
        };
        out.insert("additionalProperties", others);
        if node["items"].is_object() && node["prefixItems"].is_null() {
            out.insert("items", self.schema(&node["items"]));
        }
    }

    /// The schema's description, with words for what a definition has no key for.
    fn description(&self, node: &Json) -> Json {
        let is_request = self.direction == Direction::Request;
        let room = if is_request { prose::PARAMETER } else { prose::OUTPUT };
        let mut text = prose::clip(node["description"].as_str().unwrap_or_default(), room);
        annotate(&mut text, node, is_request);
        Json::from(text).unless_empty()
    }
}

/// Whether a flag such as `readOnly` is set on a schema, or on one that it only stands for.
fn is_marked<'a>(document: &'a Document, mut node: &'a Json, key: &str) -> bool {
    for _ in 0..MAX_ALIASES {
        // OpenAPI 3.0 allows nothing beside a `$ref`, so a flag goes in a second part.
        let (inner, beside) = match node["allOf"].items() {
            [inner] => (Some(inner), None),
            [inner, beside] if beside["properties"].is_null() => (Some(inner), beside[key].as_bool()),
            _ => (None, None),
        };
        if let Some(is_set) = node[key].as_bool().or(beside) {
            return is_set;
        }
        let target = node["$ref"].as_str().and_then(|reference| document.target(reference).ok());
        match target.or(inner).filter(|_| node["properties"].is_null()) {
            Some(next) => node = next,
            None => break,
        }
    }
    false
}

fn tag(node: &Json, mapping: IndexMap<String, Json>) -> Json {
    let tag = |property: &str| {
        Json::object([("propertyName", property.into()), ("mapping", Json::object(mapping).unless_empty())])
    };
    discriminator(node).map(tag).into()
}
