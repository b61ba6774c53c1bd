//! Reading JSON Schema that someone else wrote: 2020-12 and the drafts before it, and OpenAPI's
//! and Swagger's dialects. A keyword that is malformed or unknown is passed over.

use serde_json::{Number, Value};

use super::draft::{Additional, BOUND_KEYWORDS, Bound, Draft, DraftId, Measure, Place, Tag, Type};
use super::{IssueKind, Resolver};
use crate::{Field, NamedType, Pattern, Schema, TypeId, pointer_keys};

/// Schemas and literals that are nested deeper than this are read as any JSON.
const MAX_DEPTH: usize = 100;
/// No reader needs more sample values of one schema.
pub(crate) const MAX_EXAMPLES: usize = 20;

/// A tree of JSON values.
pub trait Json: Sized {
    /// This value, with its children in the order that properties should have.
    fn view(&self) -> JsonView<'_, Self>;

    /// An object's member. Each distinct reference looks up a few, so large objects want an index.
    fn member(&self, key: &str) -> Option<&Self> {
        let JsonView::Object(members) = self.view() else { return None };
        members.into_iter().find(|(name, _)| *name == key).map(|(_, member)| member)
    }
}

/// One level of a [`Json`] tree.
#[expect(missing_docs, reason = "these are JSON's own types")]
pub enum JsonView<'a, J> {
    Null,
    Bool(bool),
    Number(Number),
    String(&'a str),
    Array(Vec<&'a J>),
    Object(Vec<(&'a str, &'a J)>),
}

impl Json for Value {
    fn view(&self) -> JsonView<'_, Self> {
        match self {
            Self::Null => JsonView::Null,
            Self::Bool(flag) => JsonView::Bool(*flag),
            Self::Number(number) => JsonView::Number(number.clone()),
            Self::String(text) => JsonView::String(text),
            Self::Array(items) => JsonView::Array(items.iter().collect()),
            Self::Object(members) => {
                // Sorted, since a map's order depends on whether any crate turns on `preserve_order`.
                let mut members: Vec<_> = members.iter().map(|(key, member)| (key.as_str(), member)).collect();
                members.sort_unstable_by_key(|(key, _)| *key);
                JsonView::Object(members)
            }
        }
    }

    fn member(&self, key: &str) -> Option<&Self> {
        self.get(key)
    }
}

impl Resolver {
    /// Reads the schema `node`, whose references point into `document`. Each schema that they reach
    /// becomes a named type, once for all calls, so a resolver serves one document.
    pub fn read_json<J: Json>(&mut self, document: &J, node: &J) -> Schema {
        let mut reader = Reader { resolver: self, document, unread: Vec::new(), within: None };
        let draft = reader.schema(node, 0);
        while let Some((id, target)) = reader.unread.pop() {
            reader.within = Some(id);
            let draft = reader.schema(target, 0);
            reader.resolver.define(id, draft);
        }
        self.resolve(draft)
    }
}

struct Reader<'a, J> {
    resolver: &'a mut Resolver,
    document: &'a J,
    unread: Vec<(TypeId, &'a J)>,
    within: Option<TypeId>,
}

impl<'a, J: Json> Reader<'a, J> {
    fn report(&mut self, message: String, help: &str) {
        self.resolver.registry.report(IssueKind::Error, Place::default(), self.within, message, help);
    }

    fn schema(&mut self, node: &J, depth: usize) -> DraftId {
        let mut draft = Draft::default();
        if depth > MAX_DEPTH {
            self.report(format!("a schema is nested more than {MAX_DEPTH} levels deep"), "name its inner parts");
        } else if matches!(node.view(), JsonView::Object(_)) {
            self.read_annotations(node, &mut draft);
            self.read_constraints(node, &mut draft);
            self.read_insides(node, &mut draft, depth + 1);
            self.read_combinations(node, &mut draft, depth + 1);
        }
        self.resolver.add(draft)
    }

    fn read_annotations(&mut self, node: &J, draft: &mut Draft) {
        draft.title = text(node, "title").unwrap_or_default().trim().to_owned();
        draft.description = text(node, "description").unwrap_or_default().to_owned();
        draft.format = text(node, "format").map(str::to_owned);
        draft.nullable = flag(node, "nullable") == Some(true) || flag(node, "x-nullable") == Some(true);
        let placed = |value| (literal(value, 0), Place::default());
        draft.default = node.member("default").map(placed).filter(|(value, _)| !value.is_null());
        draft.examples =
            node.member("example").into_iter().chain(list(node, "examples")).take(MAX_EXAMPLES).map(placed).collect();
    }

    fn read_constraints(&mut self, node: &J, draft: &mut Draft) {
        for stated in node.member("type").into_iter().chain(list(node, "type")) {
            match stated.view() {
                JsonView::Null => draft.types.push(Type::Null),
                JsonView::String("file") => (draft.types, draft.format) = (vec![Type::String], Some("binary".into())),
                JsonView::String(name) => draft.types.push(Type::named(name).unwrap_or(Type::Any)),
                _ => {}
            }
        }
        draft.is_const = node.member("const").is_some();
        let listed = node.member("const").map_or_else(|| list(node, "enum"), |only| vec![only]);
        draft.choices = listed.into_iter().map(|choice| literal(choice, 0)).collect();
        for (keyword, measure, is_upper) in BOUND_KEYWORDS {
            let exclusive =
                (measure == Measure::Value).then_some(if is_upper { "exclusiveMaximum" } else { "exclusiveMinimum" });
            // Before draft 6, the exclusive keyword was a flag on the other.
            let is_flagged = exclusive.is_some_and(|exclusive| flag(node, exclusive) == Some(true));
            for (keyword, is_exclusive) in [(Some(keyword), is_flagged), (exclusive, true)] {
                if let Some(JsonView::Number(number)) = keyword.and_then(|keyword| node.member(keyword)).map(J::view)
                    && (measure == Measure::Value || number.is_u64())
                {
                    draft.bounds.push(Bound { measure, is_upper, is_exclusive, number });
                }
            }
        }
        if let Some(source) = text(node, "pattern") {
            let refuse = |why| self.report(format!("the pattern `{source:.200}` can't be used: {why}"), "simplify it");
            draft.pattern = Pattern::new(source).map_err(refuse).ok();
        }
    }

    fn read_insides(&mut self, node: &J, draft: &mut Draft, depth: usize) {
        for (name, property) in members(node, "properties").into_iter().filter(|(_, property)| !is_false(*property)) {
            let is = |keyword| flag(property, keyword) == Some(true);
            let field = Field {
                name: name.to_owned(),
                required: is("required"),
                read_only: is("readOnly"),
                write_only: is("writeOnly"),
                deprecated: is("deprecated"),
                ..Field::default()
            };
            draft.properties.push((field, self.schema(property, depth)));
        }
        let required = list(node, "required").into_iter().filter_map(as_text);
        draft.required = required.map(|name| (name.to_owned(), Place::default())).collect();

        let others = node.member("additionalProperties").or(node.member("unevaluatedProperties"));
        let patterned = members(node, "patternProperties").into_iter().map(|(_, values)| values);
        let values: Vec<_> = patterned.chain(others.filter(|others| !is_false(*others))).collect();
        draft.additional = match self.any_of(&values, depth) {
            Some(values) => Additional::Allowed(values),
            None if others.is_some() => Additional::Forbidden,
            None => Additional::Unstated,
        };

        // A tuple's places all get the union of their schemas.
        let (mut places, mut rest) = (list(node, "items"), node.member("additionalItems"));
        if places.is_empty() {
            (places, rest) = (list(node, "prefixItems"), node.member("items"));
        }
        let is_full = node.member("maxItems").is_some_and(|most| literal(most, 0) == places.len());
        let has_rest = places.is_empty() || !is_full && !rest.is_some_and(is_false);
        draft.items = match rest {
            None if has_rest && !places.is_empty() => Some(self.resolver.add(Draft::default())),
            _ => {
                places.extend(rest.filter(|_| has_rest));
                self.any_of(&places, depth)
            }
        };
    }

    fn read_combinations(&mut self, node: &J, draft: &mut Draft, depth: usize) {
        draft.reference = text(node, "$ref").and_then(|reference| self.reference(reference, true));
        draft.all_of = list(node, "allOf").into_iter().map(|part| self.schema(part, depth)).collect();
        for keyword in ["oneOf", "anyOf"] {
            let forms = list(node, keyword).into_iter().filter(|form| !is_false(*form));
            let forms: Vec<_> = forms.map(|form| self.schema(form, depth)).collect();
            if !forms.is_empty() {
                let tag = node.member("discriminator").and_then(|tag| self.tag(tag, &forms));
                draft.all_of.push(self.resolver.add(Draft { forms, tag, ..Draft::default() }));
            }
        }
    }

    fn any_of(&mut self, nodes: &[&J], depth: usize) -> Option<DraftId> {
        let forms: Vec<_> = nodes.iter().map(|node| self.schema(*node, depth)).collect();
        if forms.len() < 2 {
            return forms.first().copied();
        }
        Some(self.resolver.add(Draft { forms, ..Draft::default() }))
    }

    fn tag(&mut self, node: &J, forms: &[DraftId]) -> Option<Box<Tag>> {
        let property = text(node, "propertyName").or(as_text(node))?.to_owned();
        let mapping = members(node, "mapping").into_iter().filter_map(|(value, target)| {
            let target = match as_text(target)? {
                name if !name.contains('#') => {
                    let mut targets = forms.iter().filter_map(|form| self.resolver.draft(*form).reference);
                    targets.find(|id| self.resolver.types().get(*id).is_some_and(|named| named.name == name))
                }
                reference => self.reference(reference, false),
            };
            Some((value.to_owned(), target?))
        });
        Some(Box::new(Tag { at: Place::default(), property, mapping: mapping.collect() }))
    }

    /// The named type that a reference points to. Only with `may_add` is it made one.
    fn reference(&mut self, reference: &str, may_add: bool) -> Option<TypeId> {
        let pointer = reference.strip_prefix('#').map(percent_decoded);
        let pointer = pointer.filter(|pointer| pointer.is_empty() || pointer.starts_with('/'));
        let known = pointer.as_ref().and_then(|pointer| self.resolver.pointers.get(pointer));
        if known.is_some() || !may_add {
            return known.copied();
        }
        let step = |node: &'a J, key: String| {
            node.member(&key).or_else(|| match node.view() {
                JsonView::Array(items) => items.get(key.parse::<usize>().ok()?).copied(),
                _ => None,
            })
        };
        let target = pointer.as_ref().and_then(|pointer| pointer_keys(pointer).try_fold(self.document, step));
        let Some((pointer, target)) = pointer.zip(target) else {
            self.report(format!("`{reference:.200}` points to nothing in the document"), "correct the reference");
            return None;
        };
        let name = pointer_keys(&pointer).last().unwrap_or_else(|| text(target, "title").unwrap_or("Root").to_owned());
        let id = self.resolver.declare(NamedType { name, ..NamedType::default() }, true);
        self.resolver.pointers.insert(pointer, id);
        self.unread.push((id, target));
        Some(id)
    }
}

/// A reference is a URI, so a name such as `Page<User>` may be escaped in it.
pub(crate) fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn as_text<J: Json>(node: &J) -> Option<&str> {
    if let JsonView::String(text) = node.view() { Some(text) } else { None }
}

/// Whether no value fits. Zod and Go's generators spell `false` as `{"not": {}}`.
fn is_false<J: Json>(node: &J) -> bool {
    match node.member("not").map(J::view) {
        Some(JsonView::Bool(flag)) => flag,
        Some(JsonView::Object(members)) => members.is_empty(),
        _ => matches!(node.view(), JsonView::Bool(false)),
    }
}

fn text<'a, J: Json>(node: &'a J, keyword: &str) -> Option<&'a str> {
    as_text(node.member(keyword)?)
}

fn flag<J: Json>(node: &J, keyword: &str) -> Option<bool> {
    if let JsonView::Bool(flag) = node.member(keyword)?.view() { Some(flag) } else { None }
}

fn list<'a, J: Json>(node: &'a J, keyword: &str) -> Vec<&'a J> {
    if let Some(JsonView::Array(items)) = node.member(keyword).map(J::view) { items } else { Vec::new() }
}

fn members<'a, J: Json>(node: &'a J, keyword: &str) -> Vec<(&'a str, &'a J)> {
    if let Some(JsonView::Object(members)) = node.member(keyword).map(J::view) { members } else { Vec::new() }
}

fn literal<J: Json>(node: &J, depth: usize) -> Value {
    match node.view() {
        JsonView::Bool(flag) => flag.into(),
        JsonView::Number(number) => number.into(),
        JsonView::String(text) => text.into(),
        JsonView::Array(items) if depth < MAX_DEPTH => items.into_iter().map(|item| literal(item, depth + 1)).collect(),
        JsonView::Object(members) if depth < MAX_DEPTH => {
            members.into_iter().map(|(key, member)| (key, literal(member, depth + 1))).collect()
        }
        _ => Value::Null,
    }
}
