//! `oneOf` and `anyOf`, which both mean any one of their forms.

use std::collections::HashSet;

use serde_json::Value;

use super::IssueKind;
use super::build::{Builder, Parts, Position};
use super::chains::{MAX_FORMS, complaint, too_many_forms};
use super::draft::{Draft, Tag};
use crate::model::MAX_CHAIN;
use crate::{Discriminator, Kind, Schema, TypeId, Types};

impl<'a> Builder<'a> {
    /// A base type may list its subtypes, each of which builds on it. Inside one of them, the
    /// choice is already made.
    pub fn drop_chosen_unions(&self, parts: &mut Parts) {
        let Parts { unions, seen, .. } = parts;
        unions.retain(|(union, owner)| {
            let targets = self.draft(*union).forms.iter().filter_map(|form| self.draft(*form).reference);
            let mut others = targets.filter(|target| owner.is_some_and(|owner| owner != *target));
            !others.any(|target| self.registry.sources[target.index()].iter().any(|source| seen.contains(source)))
        });
    }

    /// Whether a named type already says all that stands beside the union of which it is a form.
    pub fn adds_nothing(&mut self, base: &Parts, form: TypeId) -> bool {
        let constrains = |draft: &Draft| draft.limits_values() || draft.describes_keys();
        if base.unions.is_empty() && !base.plain.iter().any(|draft| constrains(self.draft(*draft))) {
            return true;
        }
        let mut own = Parts::default();
        for source in self.registry.sources[form.index()].clone() {
            self.gather(source, &mut own, Some(form), &mut Vec::new(), true);
        }
        let (mut declared, mut required) = (HashSet::new(), HashSet::new());
        for draft in own.plain.iter().map(|draft| self.draft(*draft)) {
            declared.extend(draft.properties.iter().map(|(field, _)| field.name.as_str()));
            required.extend(required_names(draft));
        }
        // A form's own declaration of a property stands in for a bare type or enum beside the union.
        let is_plain = |id| {
            let draft = self.draft(id);
            draft.bounds.is_empty() && draft.pattern.is_none() && draft.items.is_none() && !draft.describes_keys()
        };
        let mut beside = base.plain.iter().filter(|draft| !own.seen.contains(draft)).map(|draft| self.draft(*draft));
        base.unions.iter().all(|(union, _)| own.seen.contains(union))
            && beside.all(|draft| {
                !draft.limits_values()
                    && draft
                        .properties
                        .iter()
                        .all(|(field, inner)| declared.contains(field.name.as_str()) && is_plain(*inner))
                    && required_names(draft).all(|name| required.contains(name))
            })
    }

    /// The first union of `parts`, with all the other parts applied to each of its forms.
    pub fn union(&mut self, mut parts: Parts, position: Position<'a>) -> Option<Schema> {
        let union = self.draft(parts.unions.remove(0).0);
        parts.decided += 1;
        if parts.decided > MAX_CHAIN {
            let (message, help) = complaint(false);
            self.report(IssueKind::Error, union.at, message, help);
            return Some(Schema::default());
        }
        parts.plain.retain(|draft| {
            let draft = self.draft(*draft);
            draft.limits_values() || draft.describes_keys() || !draft.types.is_empty() || draft.format.is_some()
        });
        let (mut forms, mut targets, mut nullable) = (Vec::new(), Vec::new(), false);
        for form in &union.forms {
            if self.draft(*form).is_only_null() {
                nullable = true;
                continue;
            }
            if !self.spend(parts.seen.len() * size_of::<Draft>(), union.at) {
                return Some(Schema::default());
            }
            let Some(mut schema) = self.combine(&parts, &[*form], Position { depth: position.depth + 1, ..position })
            else {
                continue;
            };
            nullable |= std::mem::take(&mut schema.nullable);
            let inner = match schema.kind {
                Kind::Union(inner) => inner,
                _ => vec![schema],
            };
            // Forms that are alike are compared at length.
            self.spend(inner.len() * forms.len(), union.at);
            for schema in inner {
                if !forms.contains(&schema) {
                    forms.push(schema);
                    targets.push(self.draft(*form).reference);
                }
            }
            if forms.len() > MAX_FORMS && !forms.iter().all(is_string_enum) {
                let (message, help) = too_many_forms();
                self.report(IssueKind::Error, union.at, message, help);
                return Some(Schema::default());
            }
        }
        if forms.is_empty() && nullable {
            forms.push(Schema { choices: vec![Value::Null], ..Schema::default() });
        }
        let mut schema = of(forms)?;
        schema.nullable |= nullable;
        if let Kind::Union(forms) = &mut schema.kind
            && self.is_final
        {
            // A form's default is not the union's.
            forms.iter_mut().for_each(|form| form.default = None);
            let declared = union.tag.as_deref().and_then(|tag| self.declared(tag, forms, &targets));
            schema.discriminator = declared.or_else(|| inferred(&self.registry.types, forms)).map(Box::new);
        }
        Some(schema)
    }

    /// `targets` are the named types that the forms were made from.
    fn declared(&mut self, tag: &Tag, forms: &[Schema], targets: &[Option<TypeId>]) -> Option<Discriminator> {
        let (types, property) = (&self.registry.types, &tag.property);
        let Some(listed) = forms.iter().map(|form| tags(types, form, property, false)).collect::<Option<Vec<_>>>()
        else {
            let message = format!("not every form is an object with the property `{property}`");
            self.report(
                IssueKind::Error,
                tag.at,
                message,
                "add it to each form with a `const`, or correct `propertyName`",
            );
            return None;
        };
        let are_distinct = is_distinct(listed.iter().filter(|values| !values.is_empty()));
        let values = listed.into_iter().zip(targets).map(|(listed, target)| {
            let mapped =
                tag.mapping.iter().filter(|(_, id)| Some(*id) == *target).map(|(value, _)| Value::from(&**value));
            let name = target.and_then(|id| types.get(id)).map(|named| Value::from(&*named.name));
            let allowed = |value: &Value| listed.is_empty() || listed.contains(value);
            match mapped.filter(allowed).collect::<Vec<_>>() {
                _ if are_distinct && !listed.is_empty() => listed,
                mapped if !mapped.is_empty() => mapped,
                _ => name.into_iter().filter(allowed).collect(),
            }
        });
        let values: Vec<_> = values.collect();
        if is_distinct(values.iter()) {
            for (value, id) in tag.mapping.iter().filter(|(_, id)| targets.contains(&Some(*id))) {
                let own = values.iter().zip(targets).filter(|(_, target)| **target == Some(*id));
                let spells = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned) == *value;
                if !own.flat_map(|(listed, _)| listed).any(spells) {
                    let message = format!("`{value}` is mapped to a form whose `{property}` can't have that value");
                    self.report(IssueKind::NoEffect, tag.at, message, "correct the `mapping`, or the form's `const`");
                }
            }
            return Some(Discriminator { property: property.clone(), values });
        }
        let message = format!("`{property}` does not tell the forms apart");
        self.report(IssueKind::NoEffect, tag.at, message, "give it a different `const` in each form");
        None
    }
}

fn required_names(draft: &Draft) -> impl Iterator<Item = &str> {
    let flagged = draft.properties.iter().filter(|(field, _)| field.required).map(|(field, _)| field.name.as_str());
    flagged.chain(draft.required.iter().map(|(name, _)| name.as_str()))
}

fn is_string_enum(form: &Schema) -> bool {
    form.kind == Kind::String && !form.choices.is_empty()
}

/// The schema that takes what any of these forms does, if there is a form.
pub(super) fn of(mut forms: Vec<Schema>) -> Option<Schema> {
    Some(match forms.len() {
        0 | 1 => forms.pop()?,
        _ if forms.iter().any(Schema::is_any) => Schema::default(),
        _ if forms.iter().all(is_string_enum) => {
            let mut seen = HashSet::new();
            let choices = forms.into_iter().flat_map(|form| form.choices).filter(|choice| seen.insert(choice.clone()));
            Schema { choices: choices.collect(), ..Kind::String.into() }
        }
        _ => Kind::Union(forms).into(),
    })
}

/// A property that every form requires, and for which each lists other values.
fn inferred(types: &Types, forms: &[Schema]) -> Option<Discriminator> {
    let mut first = types.resolve(&forms[0]);
    for _ in 0..MAX_CHAIN {
        let Kind::Union(inner) = &first.kind else { break };
        first = types.resolve(&inner[0]);
    }
    let Kind::Object(fields) = &first.kind else { return None };
    let mut candidates = fields.iter().filter(|field| !types.resolve(&field.schema).choices.is_empty());
    candidates.find_map(|field| {
        let values = forms.iter().map(|form| tags(types, form, &field.name, true).filter(|it| !it.is_empty()));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        is_distinct(values.iter()).then(|| Discriminator { property: field.name.clone(), values })
    })
}

/// The values that a form lists for a property: empty if it takes any, and `None` if it lacks it.
fn tags(types: &Types, form: &Schema, property: &str, must_be_required: bool) -> Option<Vec<Value>> {
    let form = types.resolve(form);
    if let Kind::Union(forms) = &form.kind {
        let inner = forms.iter().map(|form| tags(types, form, property, must_be_required));
        let inner: Vec<_> = inner.collect::<Option<_>>()?;
        let mut seen = HashSet::new();
        let is_open = inner.iter().any(Vec::is_empty);
        return Some(inner.into_iter().flatten().filter(|value| !is_open && seen.insert(value.clone())).collect());
    }
    let field =
        form.field(property).filter(|field| !must_be_required || field.required || field.schema.default.is_some())?;
    Some(types.resolve(&field.schema).choices.clone())
}

/// Whether each list has values, and no other list has any of them.
fn is_distinct<'v>(mut lists: impl Iterator<Item = &'v Vec<Value>>) -> bool {
    let mut seen = HashSet::new();
    lists.all(|values| !values.is_empty() && values.iter().all(|value| seen.insert(value)))
}
