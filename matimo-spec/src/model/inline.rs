//! Replacing references with copies of their types, for readers that know no references.

use std::collections::VecDeque;

use super::{Kind, Schema, TypeId, Types};

/// Beyond this many levels a type is no longer copied in, so that the result stays parseable JSON.
const MAX_DEPTH: usize = 20;

impl Types {
    /// The schema without references. Types are copied in level by level, until about `max_schemas`
    /// schemas were added. A type that is left out, or that stands inside itself, is widened to any
    /// object, array or value, and its description says so.
    pub fn inline(&self, schema: &Schema, max_schemas: usize) -> Schema {
        let mut inlined = schema.clone();
        // Each copied type, and the position here of the one that it was copied into.
        let mut copied: Vec<(TypeId, Option<usize>)> = Vec::new();
        let mut added = 0;
        let mut waiting = VecDeque::from([(&mut inlined, None, 0)]);
        while let Some((schema, mut parent, depth)) = waiting.pop_front() {
            if let Kind::Ref(id) = schema.kind {
                let target = self.resolve(schema);
                let mut ancestors = std::iter::successors(parent, |at: &usize| copied[*at].1);
                let is_recursive = ancestors.any(|at| copied[at].0 == id);
                let is_scalar = target.children().next().is_none();
                let is_copied = is_scalar || !is_recursive && added < max_schemas && depth < MAX_DEPTH;
                let mut copy = if is_copied { target.clone() } else { widened(target) };
                copy.description = self.description(schema).to_owned();
                if !is_copied && let Some(named) = self.get(id) {
                    let note = if is_recursive { "like the one that holds it" } else { "not spelled out here" };
                    copy.description = format!("{} (`{}`, {note})", copy.description, named.name).trim_start().into();
                }
                if !schema.examples.is_empty() {
                    copy.examples = std::mem::take(&mut schema.examples);
                }
                added += size(&copy);
                *schema = Schema { nullable: schema.nullable, default: schema.default.take(), ..copy };
                copied.push((id, parent));
                parent = Some(copied.len() - 1);
            }
            waiting.extend(schema.children_mut().map(|child| (child, parent, depth + 1)));
        }
        inlined
    }
}

fn widened(schema: &Schema) -> Schema {
    match schema.kind {
        Kind::Union(_) if schema.discriminator.is_none() => Kind::Any,
        Kind::Array(_) => Kind::Array(Box::default()),
        _ => Kind::Map(Box::default()),
    }
    .into()
}

/// How many schemas there are, where long descriptions and enums count as several.
fn size(schema: &Schema) -> usize {
    1 + schema.description.len() / 1_000 + schema.choices.len() / 20 + schema.children().map(size).sum::<usize>()
}
