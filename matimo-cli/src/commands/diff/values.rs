//! Changes to the values that one schema allows: its enum, bounds and pattern.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use matimo_spec::naming::{camel_case, distinct};
use matimo_spec::{Kind, Schema, validate};
use serde_json::Value;

use super::changes::{CALLERS, Changes, NOBODY, RUST, Side};

pub fn is_enum(schema: &Schema) -> bool {
    schema.kind == Kind::String && !schema.choices.is_empty()
}

pub fn choices(old: &Schema, new: &Schema, label: &str, side: Side, changes: &mut Changes) {
    let matters_in_rust = is_enum(old) || is_enum(new) || side == Side::Input;
    let missing = |from: &Schema, these: &Schema| {
        let held: HashSet<_> = from.choices.iter().collect();
        these
            .choices
            .iter()
            .filter(|choice| !held.contains(choice))
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match (old.choices.is_empty(), new.choices.is_empty()) {
        (true, true) => {}
        (true, false) => {
            changes.add(side.harm(matters_in_rust, true), format!("{label} is now limited to {}", missing(old, new)))
        }
        (false, true) => changes.add(side.harm(is_enum(old), false), format!("{label} is no longer an enum")),
        (false, false) => {
            let (lost, gained) = (missing(new, old), missing(old, new));
            if !lost.is_empty() {
                changes.add(side.harm(matters_in_rust, true), format!("{label} loses {lost}"));
            }
            if !gained.is_empty() {
                changes.add(NOBODY, format!("{label} gains {gained}"));
            }
            let now: HashMap<_, _> = variants(new, side).collect();
            for (value, was) in variants(old, side) {
                if let Some(now) = now.get(value).filter(|now| **now != was) {
                    changes.add(RUST, format!("{label} has {value:?} as `{now}` in Rust, which was `{was}`"));
                }
            }
        }
    }
}

fn variants(schema: &Schema, side: Side) -> impl Iterator<Item = (&str, String)> {
    let texts: Vec<_> = schema.choices.iter().filter_map(Value::as_str).filter(|_| is_enum(schema)).collect();
    let names = distinct(&texts, camel_case, if side == Side::Output { &["Other"] } else { &[] });
    texts.into_iter().zip(names)
}

/// Typed calls are held to bounds and patterns too.
pub fn constraints(old: &Schema, new: &Schema, label: &str, changes: &mut Changes) {
    let mut report = |what: &str, old: Option<String>, new: Option<String>, is_stricter: bool| {
        if old != new {
            let [old, new] = [old, new].map(|it| it.unwrap_or_else(|| "none".to_owned()));
            changes.add(
                if is_stricter { CALLERS } else { NOBODY },
                format!("the {what} of {label} changes from {old} to {new}"),
            );
        }
    };
    for (what, was, now, inward) in [
        ("minimum", (&old.min, old.exclusive_min), (&new.min, new.exclusive_min), Ordering::Greater),
        ("maximum", (&old.max, old.exclusive_max), (&new.max, new.exclusive_max), Ordering::Less),
    ] {
        let is_stricter = now.0.as_ref().is_some_and(|new| {
            let order = was.0.as_ref().and_then(|old| validate::compare(new, old));
            order.is_none_or(|order| order == inward || order.is_eq() && now.1)
        });
        let [was, now] = [was, now].map(|(bound, is_exclusive)| {
            bound.as_ref().map(|bound| format!("{bound}{}", if is_exclusive { " (exclusive)" } else { "" }))
        });
        report(what, was, now, is_stricter);
    }
    let pattern = |schema: &Schema| schema.pattern.as_ref().map(|pattern| format!("`{}`", pattern.as_str()));
    report("pattern", pattern(old), pattern(new), new.pattern.is_some());
}
