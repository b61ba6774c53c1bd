//! What recursion and size demand of a type: boxes, and required fields without a type parameter.

use std::cell::Cell;

use matimo_spec::{Field, Kind, Schema};

use super::graph::components;
use super::reference::{Null, Target};
use super::usage::Usage;
use super::{Form, Plan};

/// A type with more values than this in place is boxed, or a few levels of it would fill the stack.
const MAX_INLINE_VALUES: usize = 256;

#[derive(Default)]
pub(super) struct Layout {
    /// The types that each holds in place, and not in a list or map.
    held: Vec<Vec<usize>>,
    /// The cycles of `held`.
    holding: Vec<usize>,
    /// The cycles of structs that name each other in a required field.
    requiring: Vec<usize>,
    /// The structs that require themselves with no list or `null` on the way, and so have no value.
    is_endless: Vec<bool>,
    /// How many values each holds in place; 0 until it is known.
    sizes: Vec<Cell<usize>>,
    /// Whether each has an empty value, once that is known.
    blanks: Vec<Cell<Option<bool>>>,
}

impl Layout {
    pub fn new(plan: &Plan<'_>) -> Self {
        let mut edges: [Vec<Vec<usize>>; 3] = Default::default();
        for item in &plan.items {
            let [mut held, mut required, mut needed] = Default::default();
            if matches!(item.form, Form::Struct | Form::Union) {
                let in_place = item.schema.children().filter(|child| !is_additional(item.schema, child));
                held = in_place.filter_map(|child| plan.target(child).item()).collect();
            }
            if let (Form::Struct, true, Kind::Object(fields)) =
                (item.form, item.usage.has(Usage::BUILT), &item.schema.kind)
            {
                let fields = || fields.iter().filter(|field| field.required);
                required = fields().filter_map(|field| plan.innermost(&field.schema)).collect();
                let never_null = fields().filter(|field| !field.schema.nullable);
                needed = never_null.filter_map(|field| plan.target(&field.schema).item()).collect();
            }
            edges.iter_mut().zip([held, required, needed]).for_each(|(all, own)| all.push(own));
        }
        let [held, required, needed] = edges;
        let needing = components(&needed);
        let is_endless =
            |(index, targets): (usize, &Vec<usize>)| targets.iter().any(|&it| needing[it] == needing[index]);
        Self {
            holding: components(&held),
            requiring: components(&required),
            is_endless: needed.iter().enumerate().map(is_endless).collect(),
            sizes: vec![Cell::new(0); held.len()],
            blanks: vec![Cell::new(None); held.len()],
            held,
        }
    }
}

fn is_additional(parent: &Schema, child: &Schema) -> bool {
    parent.additional.as_deref().is_some_and(|values| std::ptr::eq(values, child))
}

impl<'a> Plan<'a> {
    /// The type inside any lists and maps.
    fn innermost(&self, mut schema: &'a Schema) -> Option<usize> {
        loop {
            match self.target(schema) {
                Target::Plain(Schema { kind: Kind::Array(inner) | Kind::Map(inner), .. }) => schema = inner,
                target => return target.item(),
            }
        }
    }

    /// Whether `owner` has its field or variant of the type `held` in a box. Every cycle passes
    /// through a struct, so a union's variants are left as they are.
    pub(super) fn is_boxed(&self, owner: usize, held: usize) -> bool {
        let is_recursive =
            self.items[owner].form == Form::Struct && self.layout.holding[owner] == self.layout.holding[held];
        is_recursive || self.size(held) > MAX_INLINE_VALUES
    }

    fn size(&self, index: usize) -> usize {
        let (known, item) = (&self.layout.sizes[index], &self.items[index]);
        if known.get() == 0 {
            let held = self.layout.held[index].iter().filter(|&&held| !self.is_boxed(index, held));
            let sizes = held.map(|&held| self.size(held) - 1);
            known.set(match item.form {
                Form::Struct => item.schema.children().count().max(1) + sizes.sum::<usize>(),
                _ => 1 + sizes.max().unwrap_or(0),
            });
        }
        known.get()
    }

    /// Whether the runtime can make an empty value of a type. It can't of the user's own types, of
    /// enums without `Other`, or of a struct that requires itself.
    pub(super) fn has_blank(&self, index: usize) -> bool {
        let (known, item) = (&self.layout.blanks[index], &self.items[index]);
        if let Some(has_blank) = known.replace(known.get().or(Some(false))) {
            return has_blank;
        }
        let is_blank = |field: &'a Field| {
            let can_be_null = field.schema.nullable && item.null() == Null::Option;
            let held = self.target(&field.schema).item();
            let is_ours = || !self.value_type(&field.schema, item).is_foreign;
            !field.required || can_be_null || (is_ours() && held.is_none_or(|held| self.has_blank(held)))
        };
        let has_blank = match (item.form, &item.schema.kind) {
            (Form::Struct, Kind::Object(fields)) => fields.iter().all(is_blank),
            (Form::Enum | Form::Union, _) => item.usage.has(Usage::RECEIVED),
            (form, _) => form == Form::Newtype,
        };
        known.set(Some(has_blank));
        has_blank
    }

    pub(super) fn has_builder(&self, index: usize) -> bool {
        self.items[index].usage.has(Usage::BUILT) && !self.layout.is_endless[index]
    }

    /// Whether a required field starts empty or `null`, in place of having a type parameter. A
    /// parameter's default can't name the struct itself, as a tree's list of children would.
    pub(super) fn starts_empty(&self, owner: usize, field: &'a Field) -> bool {
        let can_be_empty = field.schema.nullable || self.target(&field.schema).item().is_none();
        let requiring = &self.layout.requiring;
        can_be_empty && self.innermost(&field.schema).is_some_and(|inner| requiring[inner] == requiring[owner])
    }
}
