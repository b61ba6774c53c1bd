//! Building one schema from the drafts that all apply to a value.

use std::collections::HashSet;

use serde_json::Value;

use super::chains::Chain;
use super::draft::{Draft, DraftId, Place, Type};
use super::{IssueKind, Registry, scalars, unions};
use crate::model::MAX_CHAIN;
use crate::{Kind, NamedType, Schema, TypeId};

/// A schema travels as JSON, at up to four levels for each of these, and serde_json stops at 128.
/// What lies deeper becomes a named type.
const MAX_INLINE_DEPTH: usize = 20;

pub(super) struct Builder<'a> {
    drafts: &'a [(Draft, usize)],
    pub registry: &'a mut Registry,
    /// Whether every type has at least its outline. Only then are issues reported.
    pub is_final: bool,
    /// How many more bytes may be copied; `None` once that ran out.
    allowance: Option<usize>,
    /// The named type that is being built.
    within: Option<TypeId>,
}

/// Where in a schema the builder is.
#[derive(Clone, Copy, Default)]
pub(super) struct Position<'a> {
    pub depth: usize,
    /// The named type whose insides are being copied.
    pub copying: Option<TypeId>,
    /// The nearest property's name.
    pub property: &'a str,
}

/// The drafts that apply to one value, with `allOf` spread out.
#[derive(Clone, Default)]
pub(super) struct Parts {
    /// Without unions, and each after those that it builds on.
    pub plain: Vec<DraftId>,
    /// The unions of which no form is chosen yet, each with the named type that it was found in.
    pub unions: Vec<(DraftId, Option<TypeId>)>,
    pub references: Vec<TypeId>,
    pub seen: HashSet<DraftId>,
    /// How many unions were decided on the way here.
    pub decided: usize,
}

impl<'a> Builder<'a> {
    pub fn new(drafts: &'a [(Draft, usize)], registry: &'a mut Registry, is_final: bool, allowance: usize) -> Self {
        Self { drafts, registry, is_final, allowance: Some(allowance), within: None }
    }

    pub fn draft(&self, id: DraftId) -> &'a Draft {
        &self.drafts[id.0].0
    }

    pub fn root(&mut self, draft: DraftId) -> Schema {
        self.schema(&[draft], Position::default())
    }

    /// Builds the types from `start` on, and the merges that they name on the way.
    pub fn named_types(&mut self, start: usize) {
        let mut index = start;
        while let Some(sources) = self.registry.sources.get(index).cloned() {
            if self.registry.chains.get(index) != Some(&Chain::Broken) {
                self.within = Some(TypeId(index as u32));
                self.registry.types.listed_mut()[index].schema = self.schema(&sources, Position::default());
            }
            index += 1;
        }
    }

    pub fn report(&mut self, kind: IssueKind, at: Place, message: String, help: &str) {
        if self.is_final {
            self.registry.report(kind, at, self.within, message, help);
        }
    }

    /// Counts work against the allowance. False once that is used up.
    pub fn spend(&mut self, bytes: usize, at: Place) -> bool {
        let Some(allowance) = self.allowance else { return false };
        self.allowance = allowance.checked_sub(bytes);
        if self.allowance.is_none() {
            let message = "merging this schema's parts makes it too large".to_owned();
            let help = "use `allOf` on fewer or smaller types, and put no union beside another";
            // In either pass, since the final one stops elsewhere or not at all.
            self.registry.report(IssueKind::Error, at, self.within, message, help);
        }
        self.allowance.is_some()
    }

    /// The schema of a value that all these drafts apply to. Later ones win for annotations.
    pub fn schema(&mut self, drafts: &[DraftId], position: Position<'a>) -> Schema {
        self.combine(&Parts::default(), drafts, position).unwrap_or_else(|| {
            let at = drafts.last().map(|draft| self.draft(*draft).at).unwrap_or_default();
            let message = "no value fits this schema, since its parts contradict each other".to_owned();
            self.report(
                IssueKind::Error,
                at,
                message,
                "give the parts the same `type`, and enums with a value in common",
            );
            Schema::default()
        })
    }

    /// The schema for `drafts` on top of `base`, or `None` if no value fits.
    pub fn combine(&mut self, base: &Parts, drafts: &[DraftId], mut position: Position<'a>) -> Option<Schema> {
        let is_alone = base.plain.is_empty() && base.unions.is_empty();
        // Most schemas are one draft that refers to nothing.
        if let ([id], true) = (drafts, is_alone && position.depth < MAX_INLINE_DEPTH) {
            let (draft, size) = &self.drafts[id.0];
            if draft.reference.is_none()
                && draft.all_of.is_empty()
                && draft.forms.is_empty()
                && self.spend(*size, draft.at)
            {
                let mut schema = self.typed(drafts, self.common_types(drafts)?, position, false)?;
                self.annotate(&mut schema, drafts, drafts);
                return Some(schema);
            }
        }
        let mut written = Parts::default();
        for draft in drafts {
            self.gather(*draft, &mut written, None, &mut Vec::new(), false);
        }
        let reference = self.sole_reference(&written);
        let is_typed = written.plain.iter().any(|draft| !self.draft(*draft).types.is_empty());
        if is_alone && let Some(id) = reference.filter(|_| !is_typed) {
            return Some(self.reference(id, &written));
        }
        let (mut all, is_merge) = (base.clone(), !written.references.is_empty());
        for draft in drafts {
            self.gather(*draft, &mut all, None, &mut Vec::new(), true);
        }
        let types = self.common_types(&all.plain)?;
        if let Some(id) = reference.filter(|id| self.adds_nothing(base, *id)) {
            return Some(self.reference(id, &written));
        }
        // A merge inside a copy would be copied again at each level, or without end.
        let is_nested = is_merge && position.copying.is_some() && position.depth > 0;
        let has_insides = |draft: &DraftId| self.draft(*draft).describes_keys() || self.draft(*draft).limits_values();
        let is_deep =
            position.depth >= MAX_INLINE_DEPTH && (!all.unions.is_empty() || all.plain.iter().any(has_insides));
        if is_alone && (is_nested || is_deep) {
            let id = self.name_merge(drafts, position);
            return Some(self.reference(id, &Parts::default()));
        }
        position.copying = written.references.last().copied().or(position.copying);
        self.drop_chosen_unions(&mut all);
        let mut schema = match all.unions.is_empty() {
            true => self.typed(&all.plain, types, position, all.decided > 0)?,
            false => self.union(all.clone(), position)?,
        };
        if let Some(named) = reference.and_then(|id| self.registry.types.get(id)) {
            schema.title.clone_from(&named.name);
        }
        self.annotate(&mut schema, &all.plain[base.plain.len()..], &written.plain);
        Some(schema)
    }

    /// Adds a draft and its `allOf` to `parts`, and with `expand` the types that they refer to.
    /// `open` holds the drafts that led here.
    pub fn gather(
        &mut self,
        id: DraftId,
        parts: &mut Parts,
        owner: Option<TypeId>,
        open: &mut Vec<DraftId>,
        expand: bool,
    ) {
        let (draft, size) = &self.drafts[id.0];
        if open.contains(&id) || open.len() > 2 * MAX_CHAIN {
            let (message, help) = super::chains::complaint(open.contains(&id));
            return self.report(IssueKind::Error, draft.at, message, help);
        }
        if !parts.seen.insert(id) || !self.spend(*size, draft.at) {
            return;
        }
        if !draft.forms.is_empty() {
            return parts.unions.push((id, owner));
        }
        open.push(id);
        if let Some(target) = draft.reference {
            parts.references.push(target);
            if expand {
                for source in self.registry.sources[target.index()].clone() {
                    self.gather(source, parts, Some(target), open, expand);
                }
            }
        }
        for part in &draft.all_of {
            self.gather(*part, parts, owner, open, expand);
        }
        open.pop();
        parts.plain.push(id);
    }

    /// The type that these parts refer to, if they add nothing but annotations to it.
    fn sole_reference(&self, written: &Parts) -> Option<TypeId> {
        let (first, others) = written.references.split_first()?;
        let constrains = |draft: &DraftId| self.draft(*draft).limits_values() || self.draft(*draft).describes_keys();
        let is_sole = others.iter().all(|other| other == first) && written.unions.is_empty();
        (is_sole && !written.plain.iter().any(constrains)).then_some(*first)
    }

    fn reference(&mut self, id: TypeId, written: &Parts) -> Schema {
        let mut schema = Schema::from(Kind::Ref(id));
        if let Some(NamedType { schema: target, .. }) = self.registry.types.get(id) {
            (schema.nullable, schema.default) = (target.nullable, target.default.clone());
        }
        if let (Some(default), Some(draft)) = (&schema.default, written.plain.last())
            && !self.spend(default.to_string().len(), self.draft(*draft).at)
        {
            schema.default = None;
        }
        self.annotate(&mut schema, &written.plain, &written.plain);
        schema
    }

    fn name_merge(&mut self, drafts: &[DraftId], position: Position<'_>) -> TypeId {
        if let Some(id) = self.registry.merges.get(drafts) {
            return *id;
        }
        let holder = position.copying.or(self.within).and_then(|id| self.registry.types.get(id));
        let (name, module, file) = match holder {
            Some(holder) => (holder.name.as_str(), holder.module.clone(), holder.file.clone()),
            None => ("Nested", self.registry.home.0.clone(), self.registry.home.1.clone()),
        };
        let name = format!("{name:.80}_{:.40}", if position.property.is_empty() { "item" } else { position.property });
        let id = self.registry.declare_distinct(NamedType { name, module, file, schema: Schema::default() });
        self.registry.sources[id.index()] = drafts.to_vec();
        self.registry.merges.insert(drafts.to_vec(), id);
        id
    }

    /// The types other than `null` that every draft allows: empty if none states any, and `None`
    /// if they have none in common.
    fn common_types(&self, drafts: &[DraftId]) -> Option<Vec<Type>> {
        let mut common: Vec<Type> = Vec::new();
        for draft in drafts.iter().map(|draft| self.draft(*draft)) {
            let stated = draft.types.iter().copied().filter(|stated| *stated != Type::Null);
            if stated.clone().next().is_none() {
                continue;
            }
            let mut next = Vec::new();
            let earlier: &[Type] = if common.is_empty() { &[Type::Any] } else { &common };
            for both in earlier.iter().flat_map(|a| stated.clone().filter_map(|b| a.intersect(b))) {
                if !next.contains(&both) {
                    next.push(both);
                }
            }
            common = Some(next).filter(|next| !next.is_empty())?;
        }
        Some(common)
    }

    /// The schema of drafts among which there is no union. With `is_form`, some stand beside one, and
    /// may be meant for its other forms.
    fn typed(
        &mut self,
        parts: &[DraftId],
        mut types: Vec<Type>,
        position: Position<'a>,
        is_form: bool,
    ) -> Option<Schema> {
        let drafts: Vec<_> = parts.iter().map(|draft| self.draft(*draft)).collect();
        if drafts.iter().any(|draft| draft.is_only_null()) && types.is_empty() {
            return Some(Schema { nullable: true, choices: vec![Value::Null], ..Schema::default() });
        }
        let choices = scalars::common_choices(&drafts)?;
        if types.is_empty() {
            types.push(scalars::implied_type(&drafts, &choices));
        }
        for draft in drafts.iter().filter(|draft| !is_form && draft.types.is_empty()) {
            if let Some(keyword) = scalars::idle_keyword(draft, &types) {
                let message = format!("{keyword} does not apply to the type `{}`", types[0].name());
                self.report(IssueKind::NoEffect, draft.at, message, "state the `type` that it is for, or remove it");
            }
        }
        let inside = Position { depth: position.depth + types.len().min(2), ..position };
        let mut forms = Vec::new();
        for stated in types {
            let mut form = match stated {
                Type::Object => self.object(&drafts, inside),
                Type::Array => {
                    let items: Vec<_> = drafts.iter().filter_map(|draft| draft.items).collect();
                    Kind::Array(Box::new(self.schema(&items, inside))).into()
                }
                _ => Schema::default(),
            };
            if scalars::constrain(&mut form, stated, &drafts, &choices) {
                // The bounds of one draft are left to its reader.
                let second = drafts.iter().filter(|draft| !draft.bounds.is_empty()).nth(1);
                if let Some(draft) = second.filter(|_| !is_form && scalars::has_empty_range(&form)) {
                    let message = "no value fits this schema, since its parts' bounds contradict each other".to_owned();
                    self.report(IssueKind::Error, draft.at, message, "widen the bounds");
                }
                forms.push(form);
            }
        }
        unions::of(forms)
    }

    /// `applying` are the drafts that apply, and `written` those of them that stand at this place.
    fn annotate(&mut self, schema: &mut Schema, applying: &[DraftId], written: &[DraftId]) {
        let last =
            |ids: &[DraftId], has: fn(&Draft) -> bool| ids.iter().rev().map(|id| self.draft(*id)).find(|it| has(it));
        if let Some(draft) = last(written, |draft| !draft.title.is_empty()) {
            schema.title.clone_from(&draft.title);
        }
        if let Some(draft) = last(applying, |draft| !draft.description.is_empty()) {
            schema.description.clone_from(&draft.description);
        }
        schema.nullable |= last(applying, Draft::allows_null).is_some();
        let default = last(applying, |draft| draft.default.is_some()).and_then(|draft| draft.default.as_ref());
        let examples = last(written, |draft| !draft.examples.is_empty()).map(|draft| &draft.examples[..]);
        self.fit_literals(schema, default, examples.unwrap_or_default());
    }
}
