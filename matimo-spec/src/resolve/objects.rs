//! Pooling the properties that several drafts give one object.

use std::collections::HashMap;

use super::IssueKind;
use super::build::{Builder, Position};
use super::draft::{Additional, Draft, DraftId, Place};
use crate::{Field, Kind, Schema, nearest};

/// A suggestion compares a name with every property, so only so many are made.
const MAX_SUGGESTIONS: usize = 200;

impl<'a> Builder<'a> {
    pub fn object(&mut self, drafts: &[&'a Draft], position: Position<'a>) -> Schema {
        let mut positions: HashMap<&str, usize> = HashMap::new();
        let mut pooled: Vec<(&'a str, Field, Vec<DraftId>)> = Vec::new();
        for (field, draft) in drafts.iter().flat_map(|draft| &draft.properties) {
            let Some(&earlier) = positions.get(field.name.as_str()) else {
                positions.insert(&field.name, pooled.len());
                pooled.push((&field.name, field.clone(), vec![*draft]));
                continue;
            };
            let (_, merged, parts) = &mut pooled[earlier];
            merged.required |= field.required;
            merged.read_only |= field.read_only;
            merged.write_only |= field.write_only;
            merged.deprecated |= field.deprecated;
            parts.push(*draft);
        }
        let is_closed = drafts.iter().any(|draft| draft.additional == Additional::Forbidden);
        let others = drafts.iter().filter_map(|draft| match draft.additional {
            Additional::Allowed(values) if !is_closed => Some(values),
            _ => None,
        });
        let others: Vec<_> = others.collect();
        let is_free_form = pooled.is_empty() && others.is_empty() && !is_closed;
        for (name, at) in drafts.iter().flat_map(|draft| &draft.required) {
            if let Some(&position) = positions.get(name.as_str()) {
                pooled[position].1.required = true;
            } else if is_free_form {
                let message = format!("`{name}` can't be required of an object with no `properties`");
                self.report(IssueKind::NoEffect, *at, message, "describe the object's `properties`");
            } else {
                if others.is_empty() {
                    self.report_undeclared(name, *at, pooled.iter().map(|(name, ..)| *name));
                }
                positions.insert(name, pooled.len());
                pooled.push((name, Field { name: name.clone(), required: true, ..Field::default() }, others.clone()));
            }
        }
        let fields = pooled.into_iter().map(|(property, mut field, parts)| {
            field.schema = self.schema(&parts, Position { property, ..position });
            field.required &= field.schema.default.is_none() && !field.read_only && !field.write_only;
            field
        });
        let fields: Vec<_> = fields.collect();
        let additional = (!others.is_empty()).then(|| Box::new(self.schema(&others, position)));
        match fields.is_empty() && !is_closed {
            true => Kind::Map(additional.unwrap_or_default()).into(),
            false => Schema { additional, ..Kind::Object(fields).into() },
        }
    }

    fn report_undeclared<'n>(&mut self, name: &str, at: Place, properties: impl Iterator<Item = &'n str>) {
        let may_suggest = self.is_final && self.registry.issues.len() < MAX_SUGGESTIONS;
        let help = match may_suggest.then(|| nearest(name, properties)).flatten() {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "add it under `properties`, or remove it here".to_owned(),
        };
        self.report(IssueKind::Error, at, format!("`{name}` is required, but is not a property"), &help);
    }
}
