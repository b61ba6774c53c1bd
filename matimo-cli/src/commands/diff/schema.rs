//! Changes to parameters and outputs.
//!
//! Typed callers are taken to use setters, so what only a struct literal would notice is harmless.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use matimo_spec::naming::{camel_case, distinct, field_names};
use matimo_spec::{Field, Kind, Schema, validate};
use serde_json::Value;

use super::{AGENTS, CALLERS, Changes, Harm, NOBODY, Pair, RUST, SAFETY, pair_up};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Input,
    /// Agents read whatever comes, so only typed code can break.
    Output,
}

impl Side {
    fn label(self, path: &str) -> String {
        match self {
            Self::Input => format!("the parameter `{path}`"),
            Self::Output if path.is_empty() => "the output".to_owned(),
            Self::Output => format!("the output's `{path}`"),
        }
    }

    fn harm(self, rust: bool, agents: bool) -> &'static [Harm] {
        match (rust, agents && self == Self::Input) {
            (true, true) => CALLERS,
            (true, false) => RUST,
            (false, true) => AGENTS,
            (false, false) => NOBODY,
        }
    }
}

pub fn fields(old: &[Field], new: &[Field], parent: &str, side: Side, changes: &mut Changes) {
    let named = |fields| field_names(fields).into_iter().zip(fields).collect::<Vec<(String, &Field)>>();
    let (old, new) = (named(old), named(new));
    for pair in pair_up(&old, &new, |(_, field)| field.name.clone(), |(rust, _)| rust.clone()) {
        let (Pair::Removed((_, field)) | Pair::Added((_, field)) | Pair::Kept(_, (_, field))) = pair;
        let path = if parent.is_empty() { field.name.clone() } else { format!("{parent}.{}", field.name) };
        let label = side.label(&path);
        match pair {
            Pair::Removed(_) => changes.add(side.harm(true, true), format!("{label} is removed")),
            Pair::Added(_) if field.required && side == Side::Input => {
                changes.add(CALLERS, format!("{label} is new and required"))
            }
            Pair::Added((rust, _)) if side == Side::Input && old.iter().any(|other| clears(rust, other)) => {
                changes.add(RUST, format!("{label} is new, and takes `{rust}` from the setter that sends a `null`"))
            }
            Pair::Added(_) => changes.add(NOBODY, format!("{label} is new")),
            Pair::Kept((old_rust, old), (new_rust, new)) => {
                if old.name != new.name {
                    changes.add(side.harm(false, true), format!("{label} was named `{}`", old.name));
                }
                if old_rust != new_rust {
                    changes.add(RUST, format!("{label} is `{new_rust}` in Rust, and was `{old_rust}`"));
                }
                if side == Side::Input {
                    usage(old, new, &label, changes);
                }
                compare(&old.schema, &new.schema, &path, side, changes);
            }
        }
    }
}

/// Whether this is the name of the setter that makes a field `null`.
fn clears(setter: &str, (rust, field): &(String, &Field)) -> bool {
    field.schema.nullable && setter.strip_prefix("clear_") == Some(rust.trim_start_matches('_'))
}

fn usage(old: &Field, new: &Field, label: &str, changes: &mut Changes) {
    let mut flag = |states, on: (_, &str), off: (_, &str)| {
        changes.flag(states, (on.0, &format!("{label} {}", on.1)), (off.0, &format!("{label} {}", off.1)));
    };
    flag((old.required, new.required), (CALLERS, "is now required"), (NOBODY, "is now optional"));
    flag(
        (old.path_segments, new.path_segments),
        (SAFETY, "may now span path segments"),
        (CALLERS, "is now one path segment"),
    );
    flag(
        (old.default_setting.is_some(), new.default_setting.is_some()),
        (NOBODY, "now defaults to a setting"),
        (CALLERS, "no longer defaults to a setting"),
    );
    flag(
        (old.allow_flag, new.allow_flag),
        (SAFETY, "may now start with `-`"),
        (CALLERS, "may no longer start with `-`"),
    );
    if !old.required && !old.schema.nullable && new.schema.nullable {
        changes.add(AGENTS, format!("{label} now sends a `null` that used to mean \"leave it out\""));
    }
    if old.schema.default != new.schema.default {
        let [was, now] = [old, new].map(|it| it.schema.default.as_ref().map_or("none".to_owned(), Value::to_string));
        // A call that leaves it out now asks for something else.
        let breaks = if old.required { NOBODY } else { CALLERS };
        changes.add(breaks, format!("the default of {label} changes from {was} to {now}"));
    }
    if old.style != new.style {
        changes.add(NOBODY, format!("{label} is written in another style"));
    }
}

pub fn compare(old: &Schema, new: &Schema, path: &str, side: Side, changes: &mut Changes) {
    if old == new {
        return;
    }
    let label = side.label(path);
    if old.description != new.description || old.format != new.format || old.examples != new.examples {
        changes.add(NOBODY, format!("{label} is described differently"));
    }
    if old.nullable != new.nullable {
        // In a list it changes the items' Rust type either way.
        let rust = path.ends_with("[]") || side == Side::Input && old.nullable;
        let now = if new.nullable { "may now" } else { "may no longer" };
        changes.add(side.harm(rust, old.nullable), format!("{label} {now} be `null`"));
    }
    match (&old.kind, &new.kind) {
        (Kind::Array(old), Kind::Array(new)) => compare(old, new, &format!("{path}[]"), side, changes),
        (Kind::Object(old), Kind::Object(new)) if !old.is_empty() && !new.is_empty() => {
            fields(old, new, path, side, changes)
        }
        (old, new) if old == new => {}
        _ => return retyped(old, new, &label, side, changes),
    }
    choices(old, new, &label, side, changes);
    if side == Side::Input {
        constraints(old, new, &label, changes);
    }
}

fn retyped(old: &Schema, new: &Schema, label: &str, side: Side, changes: &mut Changes) {
    let is_value = |kind: &Kind| match kind {
        Kind::Object(fields) => fields.is_empty(),
        kind => matches!(kind, Kind::Any | Kind::Map(_) | Kind::Union(_)),
    };
    let is_bounded = !new.choices.is_empty() || new.pattern.is_some() || new.min.is_some() || new.max.is_some();
    let (setter_takes_it, takes_old_values) = match (&old.kind, &new.kind) {
        (Kind::Integer, Kind::Number) => (true, true),
        (Kind::String | Kind::Integer | Kind::Boolean, Kind::Any) => (!is_enum(old), true),
        (_, Kind::Any) | (Kind::Object(_), Kind::Map(_)) | (Kind::Integer | Kind::Binary, Kind::String) => {
            (false, true)
        }
        _ => (false, false),
    };
    let compiles = is_value(&old.kind) && is_value(&new.kind) || side == Side::Input && setter_takes_it;
    let is_widened_number = old.kind == Kind::Integer && new.kind == Kind::Number;
    let refuses = side == Side::Input && (!takes_old_values || is_bounded && !is_widened_number);
    let message = format!("{label} changes from {} to {}", type_name(&old.kind), type_name(&new.kind));
    changes.add(side.harm(!compiles || refuses, refuses), message);
    if is_widened_number && side == Side::Input {
        choices(old, new, label, side, changes);
        constraints(old, new, label, changes);
    }
}

fn type_name(kind: &Kind) -> &'static str {
    match kind {
        Kind::Binary => "binary",
        Kind::Map(_) => "free-form object",
        kind => kind.name(),
    }
}

fn is_enum(schema: &Schema) -> bool {
    schema.kind == Kind::String && !schema.choices.is_empty()
}

fn choices(old: &Schema, new: &Schema, label: &str, side: Side, changes: &mut Changes) {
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
fn constraints(old: &Schema, new: &Schema, label: &str, changes: &mut Changes) {
    let mut report = |what: &str, old: Option<String>, new: Option<String>, is_stricter: bool| {
        if old != new {
            let [old, new] = [old, new].map(|it| it.unwrap_or_else(|| "none".to_owned()));
            changes.add(
                if is_stricter { CALLERS } else { NOBODY },
                format!("the {what} of {label} changes from {old} to {new}"),
            );
        }
    };
    for (what, old, new, inward) in
        [("minimum", &old.min, &new.min, Ordering::Greater), ("maximum", &old.max, &new.max, Ordering::Less)]
    {
        let is_stricter =
            new.as_ref().is_some_and(|new| old.as_ref().is_none_or(|old| validate::compare(new, old) == Some(inward)));
        report(what, old.as_ref().map(ToString::to_string), new.as_ref().map(ToString::to_string), is_stricter);
    }
    let pattern = |schema: &Schema| schema.pattern.as_ref().map(|pattern| format!("`{}`", pattern.as_str()));
    report("pattern", pattern(old), pattern(new), new.pattern.is_some());
}
