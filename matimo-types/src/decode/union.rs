//! Which variant of a union a value is.
//!
//! A discriminator decides where there is one. Otherwise the forms that could fit are tried, and
//! the one that keeps most of the value wins, so that the order of forms loses no field.

use std::collections::HashMap;
use std::ops::ControlFlow;

use serde_json::Value;

use super::Decoding;
use crate::data::{Place, Slot, Union, Writer};
use crate::json_text;
use crate::keys::Table;
use crate::misfit::Misfit;

type Build<'a> = &'a mut dyn FnMut(usize, Writer<'_>) -> bool;

/// How far a value is from a form that it fits. The fields are in order of weight.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    /// Keys that no field takes.
    pub ignored: usize,
    /// Values that changed type, such as `"5"` to 5.
    pub converted: usize,
    /// Values that became an `Other`.
    pub unlisted: usize,
}

impl Cost {
    fn plus(self, other: Self) -> Self {
        Self {
            ignored: self.ignored + other.ignored,
            converted: self.converted + other.converted,
            unlisted: self.unlisted + other.unlisted,
        }
    }
}

/// The part of a [`Decoding`] that concerns unions.
#[derive(Default)]
pub(super) struct Search {
    /// Of the form that is being tried.
    pub cost: Cost,
    /// How many unions around the current value are trying several forms.
    trials: usize,
    /// What each union inside those chose, by the address of its text. Without it, recursive unions
    /// would take exponential time.
    chosen: HashMap<(usize, &'static str), Option<usize>>,
}

/// Builds the variant that `json` is.
pub(super) fn choose(
    union: &'static Union,
    build: Build<'_>,
    json: &str,
    decoding: &mut Decoding,
) -> Result<(), Misfit> {
    let tag = discriminator_value(union, json);
    let is_selected = |form: &usize| tag.is_some_and(|tag| union.tags[*form].iter().any(|it| is_same_json(it, tag)));
    let mut selected = (0..union.tags.len()).filter(is_selected);
    let (first, second) = (selected.next(), selected.next());
    if let (Some(form), None) = (first, second) {
        return fill(build, form, json, decoding);
    }
    let is_possible = |form: &usize| match first {
        Some(_) => is_selected(form),
        None => tag.is_none() || union.tags[*form].is_empty(),
    };
    let place = (json.as_ptr().addr(), union.path);
    let searched = match decoding.search.chosen.get(&place).copied() {
        Some(Some(form)) => return fill(build, form, json, decoding),
        Some(None) => Err(None),
        None => {
            let candidates = candidates((0..union.tags.len()).filter(is_possible), build, json);
            try_forms(build, &candidates, json, decoding)
        }
    };
    match decoding.search.trials {
        0 => decoding.search.chosen.clear(),
        _ => drop(decoding.search.chosen.insert(place, searched.as_ref().ok().copied())),
    }
    match searched {
        Ok(_) => Ok(()),
        Err(_) if union.is_open && first.is_none() => {
            decoding.search.cost.unlisted += 1;
            fill(build, union.tags.len(), json, decoding)
        }
        Err(closest) => {
            Err(closest.unwrap_or_else(|| Misfit::new(format_args!("fits none of the forms of `{}`", union.path))))
        }
    }
}

fn discriminator_value<'a>(union: &Union, json: &'a str) -> Option<&'a str> {
    if union.discriminator.is_empty() || !json.starts_with('{') {
        return None;
    }
    if let Some(value) = value_before_any_nesting(json, union.discriminator) {
        let mut strings = union.tags.iter().copied().flatten().filter(|tag| tag.starts_with('"'));
        if let Some(tag) = strings.find(|tag| value.starts_with(**tag)) {
            return Some(tag);
        }
    }
    json_text::each_child(json, |key, value| match key == union.discriminator {
        true => ControlFlow::Break(value),
        false => ControlFlow::Continue(()),
    })
}

/// The rest of an object's text from the value of `key` on, in the usual case that needs no parser:
/// the key's first mention is as a key, and no other object opens before it.
fn value_before_any_nesting<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    let bytes = object.as_bytes();
    let start = memchr::memchr2_iter(b'"', b'{', bytes).skip(1).find(|&at| {
        bytes[at] == b'{' || bytes[at + 1..].strip_prefix(key.as_bytes()).is_some_and(|rest| rest.starts_with(b"\""))
    })?;
    let is_key = bytes[start] == b'"' && object[..start].trim_ascii_end().ends_with(['{', ',']);
    let rest = object.get(start + key.len() + 2..).filter(|_| is_key)?;
    Some(rest.trim_ascii_start().strip_prefix(':')?.trim_ascii_start())
}

/// Whether two pieces of JSON text hold the same value.
pub(super) fn is_same_json(left: &str, right: &str) -> bool {
    let is_plain_string = |json: &str| json.starts_with('"') && !json.contains('\\');
    if left == right || (is_plain_string(left) && is_plain_string(right)) {
        return left == right;
    }
    match (serde_json::from_str(left), serde_json::from_str(right)) {
        (Ok(Value::Number(left)), Ok(Value::Number(right))) => {
            matimo_spec::validate::compare(&left, &right).is_some_and(std::cmp::Ordering::is_eq)
        }
        (Ok(left), Ok(right)) => left == right,
        _ => false,
    }
}

/// The forms that a look at the value's type and keys leaves possible, cheapest first, each with
/// the least that it can cost.
fn candidates(forms: impl Iterator<Item = usize>, build: Build<'_>, json: &str) -> Vec<(Cost, usize)> {
    let start = json.as_bytes().first().copied().unwrap_or_default();
    let (mut possible, mut structs) = (Vec::new(), Vec::new());
    for form in forms {
        build(form, &mut |place| {
            let is_converted = match (place, start) {
                (Place::Record(keys, _), b'{') => {
                    structs.push((keys, form));
                    return false;
                }
                (Place::Map(..), b'{') | (Place::List(_), b'[') => false,
                (Place::Json(_) | Place::Const(_) | Place::Foreign(_) | Place::Union(..), _) => false,
                (Place::Record(..) | Place::Map(..) | Place::List(_), _) | (_, b'{' | b'[') => return false,
                (Place::Text(_) | Place::Choice(_) | Place::Binary(_), _) => start != b'"',
                _ => start == b'"',
            };
            possible.push((Cost { converted: is_converted.into(), ..Cost::default() }, form));
            false
        });
    }
    if let ([(_, form)], []) = (&structs[..], &possible[..]) {
        return vec![(Cost::default(), *form)];
    }
    if !structs.is_empty() {
        possible.extend(compare_keys(&structs, json));
    }
    possible.sort_unstable();
    possible
}

/// Those of the structs whose required keys the object has, with how many keys each would ignore.
fn compare_keys(structs: &[(&'static str, usize)], json: &str) -> Vec<(Cost, usize)> {
    let mut tallies: Vec<_> = structs.iter().map(|&(keys, form)| (form, Table::of(keys), 0, 0)).collect();
    json_text::each_child(json, |name, _| {
        for (_, table, required, ignored) in &mut tallies {
            match table.position(name, 0) {
                Some(position) => *required += usize::from(table.named[position].is_required()),
                None => *ignored += usize::from(table.others.is_none()),
            }
        }
        ControlFlow::<()>::Continue(())
    });
    let complete = tallies.into_iter().filter(|(_, table, required, _)| *required >= table.required.len());
    complete.map(|(form, _, _, ignored)| (Cost { ignored, ..Cost::default() }, form)).collect()
}

/// Builds the cheapest form that fits, or gives the misfit of the most likely one.
fn try_forms(
    build: Build<'_>,
    candidates: &[(Cost, usize)],
    json: &str,
    decoding: &mut Decoding,
) -> Result<usize, Option<Misfit>> {
    let (outer_cost, is_trial) = (decoding.search.cost, usize::from(candidates.len() > 1));
    let (mut best, mut last_built, mut closest) = (None::<(Cost, usize)>, None, None);
    decoding.search.trials += is_trial;
    for &(least, form) in candidates {
        if best.is_some_and(|(cost, _)| cost <= least) {
            break;
        }
        decoding.search.cost = Cost::default();
        match fill(build, form, json, decoding) {
            Ok(()) => {
                let tried = (decoding.search.cost, form);
                (best, last_built) = (Some(best.map_or(tried, |best| best.min(tried))), Some(form));
            }
            Err(misfit) => closest = closest.or(Some(misfit)),
        }
    }
    let outcome = match best {
        Some((_, form)) if last_built != Some(form) => fill(build, form, json, decoding).map(|()| form).map_err(Some),
        Some((_, form)) => Ok(form),
        None => Err(closest),
    };
    decoding.search.trials -= is_trial;
    decoding.search.cost = outer_cost.plus(best.unwrap_or_default().0);
    outcome
}

fn fill(build: Build<'_>, form: usize, json: &str, decoding: &mut Decoding) -> Result<(), Misfit> {
    decoding.fill_from_text(json, &mut Variant { build, form })
}

/// One variant, as the slot that a value is read into.
struct Variant<'a> {
    build: Build<'a>,
    form: usize,
}

impl Slot for Variant<'_> {
    fn fill(&mut self, writer: Writer<'_>) {
        (self.build)(self.form, writer);
    }

    fn fill_null(&mut self) -> bool {
        false
    }

    fn is_filled(&self) -> bool {
        true
    }
}
