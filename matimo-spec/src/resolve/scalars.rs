//! The enums, bounds and formats that several drafts put on one value.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::{Number, Value};

use super::draft::{Bound, Draft, Type};
use crate::{Kind, Pattern, Schema, Types, validate};

/// The values other than `null` that every enum lists: empty if there is no enum, and `None` if
/// they have none in common.
pub(super) fn common_choices(drafts: &[&Draft]) -> Option<Vec<Value>> {
    let mut enums = drafts.iter().map(|draft| &draft.choices).filter(|choices| choices.iter().any(|it| !it.is_null()));
    let Some(first) = enums.next() else { return Some(Vec::new()) };
    let mut common: Vec<_> = first.iter().filter(|choice| !choice.is_null()).cloned().collect();
    for other in enums {
        let listed: HashSet<_> = other.iter().collect();
        common.retain(|choice| listed.contains(choice));
    }
    Some(common).filter(|common| !common.is_empty())
}

/// The type that the other keywords point to, where none is stated.
pub(super) fn implied_type(drafts: &[&Draft], choices: &[Value]) -> Type {
    let mut listed = choices.iter().map(Type::of);
    match listed.next() {
        _ if drafts.iter().any(|it| it.describes_keys() || it.additional != Default::default()) => Type::Object,
        _ if drafts.iter().any(|draft| draft.items.is_some()) => Type::Array,
        Some(first @ (Type::String | Type::Integer | Type::Boolean)) if listed.all(|other| other == first) => first,
        _ => Type::Any,
    }
}

/// What the draft says that applies to none of these types, as a message names it.
pub(super) fn idle_keyword(draft: &Draft, types: &[Type]) -> Option<&'static str> {
    // `min` and `max` are a bound of each measure, so one that applies is enough.
    let applies = |bound: &Bound| types.iter().any(|stated| stated.measure() == Some(bound.measure));
    let keywords = [
        ("a bound", !draft.bounds.is_empty() && !draft.bounds.iter().any(applies)),
        ("`pattern`", draft.pattern.is_some() && !types.contains(&Type::String)),
        ("`items`", draft.items.is_some() && !types.contains(&Type::Array)),
        ("`properties`", !draft.properties.is_empty() && !types.contains(&Type::Object)),
    ];
    keywords.into_iter().find(|(_, is_idle)| *is_idle).map(|(keyword, _)| keyword)
}

pub(super) fn has_empty_range(schema: &Schema) -> bool {
    let order = schema.min.as_ref().zip(schema.max.as_ref()).and_then(|(least, most)| validate::compare(least, most));
    order.is_some_and(|order| order.is_gt() || order.is_eq() && (schema.exclusive_min || schema.exclusive_max))
}

/// Gives `schema` the constraints that apply to the type, and its kind if that is a scalar. False
/// if none of the choices has that type.
pub(super) fn constrain(schema: &mut Schema, stated: Type, drafts: &[&Draft], choices: &[Value]) -> bool {
    let format = drafts.iter().rev().find_map(|draft| draft.format.as_deref());
    let (kind, format) = match (stated, format) {
        (Type::String, Some("binary")) => (Kind::Binary, None),
        (Type::Number | Type::Integer, Some("integer")) => (Kind::Integer, None),
        (Type::String, _) => (Kind::String, format),
        (Type::Number, _) => (Kind::Number, format),
        (Type::Integer, _) => (Kind::Integer, format),
        (Type::Boolean, _) => (Kind::Boolean, format),
        _ => (std::mem::take(&mut schema.kind), format),
    };
    schema.kind = kind;
    schema.choices = choices_of_type(schema, stated, drafts, choices);
    schema.is_const = schema.choices.len() == 1 && drafts.iter().any(|draft| draft.is_const);
    schema.format = format.map(str::to_owned);
    if schema.kind == Kind::String {
        schema.pattern = Pattern::all(drafts.iter().filter_map(|draft| draft.pattern.as_ref()));
    }
    if schema.kind != Kind::Binary {
        let bounds = drafts.iter().flat_map(|draft| &draft.bounds);
        bounds.filter(|bound| Some(bound.measure) == stated.measure()).for_each(|bound| tighten(schema, bound));
    }
    choices.is_empty() || !schema.choices.is_empty()
}

/// The choices that have the type. Where it is the only type, those that convert to it count too.
fn choices_of_type(schema: &Schema, stated: Type, drafts: &[&Draft], choices: &[Value]) -> Vec<Value> {
    let is_only_type = drafts.iter().all(|draft| draft.types.iter().filter(|it| **it != Type::Null).count() < 2);
    let is_scalar = !matches!(stated, Type::Any | Type::Array | Type::Object);
    let converted = choices.iter().filter_map(|choice| {
        let (mut value, has_type) = (choice.clone(), stated.intersect(Type::of(choice)).is_some());
        if !is_scalar {
            return has_type.then_some(value);
        }
        if stated == Type::String && is_only_type && (value.is_boolean() || value.is_number()) {
            value = value.to_string().into();
        }
        let fits = validate::value(&Types::default(), schema, &mut value).is_ok();
        (fits && (has_type || is_only_type)).then_some(value)
    });
    let mut seen = HashSet::new();
    converted.filter(|choice| seen.insert(choice.clone())).collect()
}

/// Takes the bound if it is tighter than the one that the schema has.
fn tighten(schema: &mut Schema, bound: &Bound) {
    let (mut number, mut is_exclusive) = (bound.number.clone(), bound.is_exclusive);
    if is_exclusive && schema.kind == Kind::Integer {
        let float = number.as_f64().unwrap_or_default();
        let edge = number.as_i128().unwrap_or(if bound.is_upper { float.ceil() } else { float.floor() } as i128);
        let Some(inside) = Number::from_i128(edge.saturating_add(if bound.is_upper { -1 } else { 1 })) else { return };
        (number, is_exclusive) = (inside, false);
    }
    let (current, exclusive, tighter) = match bound.is_upper {
        true => (&mut schema.max, &mut schema.exclusive_max, Ordering::Less),
        false => (&mut schema.min, &mut schema.exclusive_min, Ordering::Greater),
    };
    match current.as_ref().and_then(|current| validate::compare(&number, current)) {
        Some(Ordering::Equal) => *exclusive |= is_exclusive,
        Some(order) if order != tighter => {}
        _ => (*current, *exclusive) = (Some(number), is_exclusive),
    }
}
