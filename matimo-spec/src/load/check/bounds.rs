//! Bounds and patterns, which stand in a schema or under its `validation`.

use std::cmp::Ordering;

use serde_json::Number;

use super::schema::Usage;
use crate::load::findings::Warning;
use crate::load::keys;
use crate::load::table::{Item, Table};
use crate::load::yaml::Yaml;
use crate::resolve::draft::{BOUND_KEYWORDS, Bound, Draft, Measure, Type};
use crate::{Kind, Pattern, Types, validate};

/// For the lower and the upper side, the keyword for any measure and the exclusive one for numbers.
const SIDES: [(bool, &str, &str); 2] = [(false, "min", "exclusiveMinimum"), (true, "max", "exclusiveMaximum")];

pub(super) fn read(schema: Table<'_>, draft: &mut Draft, usage: Usage) {
    let tables = [Some(schema), schema.table("validation", &keys::VALIDATION)];
    let given = |name: &'static str| tables.into_iter().flatten().filter_map(move |table| table.get(name));
    let mut written: Vec<(Item<'_>, Bound)> = Vec::new();
    for (is_upper, general, exclusive) in SIDES {
        let keywords = BOUND_KEYWORDS.into_iter().filter(|keyword| keyword.2 == is_upper);
        // Before draft 6, the exclusive keyword was a flag on the other.
        let flag = schema.get(exclusive).filter(|item| matches!(item.node.value, Yaml::Bool(_)));
        let items = given(general).map(|item| (item, None));
        let items = items.chain(keywords.flat_map(|(name, measure, _)| given(name).map(move |it| (it, Some(measure)))));
        for (item, measure) in
            items.chain(given(exclusive).filter(|_| flag.is_none()).map(|it| (it, Some(Measure::Value))))
        {
            let measures = applicable(item, measure, is_upper, draft);
            let Some(number) = number(item, &measures) else { continue };
            for measure in measures.into_iter().filter(|measure| *measure == Measure::Value || number.is_u64()) {
                let is_flagged = measure == Measure::Value && flag.and_then(Item::flag) == Some(true);
                let bound = Bound {
                    measure,
                    is_upper,
                    is_exclusive: is_flagged || item.name == exclusive,
                    number: number.clone(),
                };
                let same = |other: &Bound| {
                    (other.measure, other.is_upper, other.is_exclusive) == (measure, is_upper, bound.is_exclusive)
                };
                match written.iter().find(|(_, other)| same(other)) {
                    Some((first, _)) => refuse_repeat(item, *first),
                    None => written.push((item, bound)),
                }
            }
        }
        if let Some(flag) = flag.filter(|flag| flag.node.as_flag() == Some(true))
            && !written.iter().any(|(_, bound)| bound.is_upper == is_upper)
        {
            let message = format!("`{exclusive}: true` has no bound to apply to");
            flag.warn(Warning::NoEffect, message, format!("give it the number, as in `{exclusive}: 0`"));
        }
    }
    let is_integer = draft.types == [Type::Integer] || draft.format.as_deref() == Some("integer");
    let pairs = written.iter().flat_map(|lower| written.iter().map(move |upper| (&lower.1, upper)));
    let mut pairs =
        pairs.filter(|(lower, (_, upper))| !lower.is_upper && upper.is_upper && lower.measure == upper.measure);
    match pairs.find(|(lower, (_, upper))| is_empty_range(lower, upper, is_integer)) {
        Some((lower, (item, upper))) => {
            let (least, most) = (
                if lower.is_exclusive { "above" } else { "at least" },
                if upper.is_exclusive { "below" } else { "at most" },
            );
            let message = format!("no value is {least} {} and {most} {}", lower.number, upper.number);
            item.error(message, "swap the bounds, or widen them");
        }
        None => draft.bounds = written.into_iter().map(|(_, bound)| bound).collect(),
    }
    let mut patterns = given("pattern");
    if let Some(first) = patterns.next() {
        patterns.for_each(|again| refuse_repeat(again, first));
        draft.pattern = pattern(first, draft, usage);
    }
}

fn refuse_repeat(again: Item<'_>, first: Item<'_>) {
    again.error(format!("`{}` sets the same bound as `{}`", again.name, first.name), "keep only one of them");
}

fn is_binary(draft: &Draft) -> bool {
    draft.types.contains(&Type::String) && draft.format.as_deref() == Some("binary")
}

/// What a bound limits in this schema. `measure` is what its keyword is for, if that is one thing.
fn applicable(item: Item<'_>, measure: Option<Measure>, is_upper: bool, draft: &Draft) -> Vec<Measure> {
    let all = [Measure::Value, Measure::Length, Measure::Items].into_iter();
    let has = |measure: &Measure| draft.types.is_empty() || draft.types.iter().any(|it| it.measure() == Some(*measure));
    let possible: Vec<_> = all.filter(|measure| has(measure) && !is_binary(draft)).collect();
    let fitting: Vec<_> = possible.iter().copied().filter(|it| measure.is_none_or(|measure| measure == *it)).collect();
    if fitting.is_empty() {
        let keyword = BOUND_KEYWORDS.into_iter().find(|it| possible.contains(&it.1) && it.2 == is_upper);
        let help = keyword.map(|(name, ..)| format!("write `{name}`, or change the type"));
        misfit(item, draft, help.as_deref().unwrap_or("remove it: only numbers, text and arrays have bounds"));
    }
    fitting
}

fn number(item: Item<'_>, measures: &[Measure]) -> Option<Number> {
    let is_value = *measures.first()? == Measure::Value;
    let mut value = item.node.to_json(&mut |_| {});
    let number = validate::value(&Types::default(), &Kind::Number.into(), &mut value).ok();
    match number.and(value.as_number()) {
        Some(number) if is_value || number.is_u64() => Some(number.clone()),
        _ if is_value => item.mismatch("a number", "write a plain number that 64 bits hold exactly"),
        _ => item.mismatch("a length", "write a whole number from 0 up"),
    }
}

fn pattern(item: Item<'_>, draft: &Draft, usage: Usage) -> Option<Pattern> {
    if !draft.types.is_empty() && !draft.types.contains(&Type::String) || is_binary(draft) {
        misfit(item, draft, "only a string has one; for an array, put it under `items`");
        return None;
    }
    let refuse = |reason| {
        // A reply is never matched, so what the matcher lacks is no loss there.
        if usage != Usage::Output {
            let help = "write an ECMA-262 expression without back-references, `\\p{..}`, or look-around other than right after a leading `^`";
            item.error(format!("the pattern can't be used: {reason}"), help);
        }
    };
    let source = item.text()?;
    if source.starts_with("/^") && usage != Usage::Output {
        let help = "remove the slashes around it";
        item.warn(Warning::NoEffect, "`/^` matches nothing, since a slash in a pattern is text", help);
    }
    Pattern::new(source).map_err(refuse).ok()
}

fn misfit(item: Item<'_>, draft: &Draft, help: &str) {
    let stated = if is_binary(draft) { "binary" } else { draft.types.first().map_or("any", |stated| stated.name()) };
    item.error(format!("`{}` does not apply to the type `{stated}`", item.name), help);
}

fn is_empty_range(lower: &Bound, upper: &Bound, is_integer: bool) -> bool {
    let holds_no_integer = lower.number.as_f64().map(f64::ceil) > upper.number.as_f64().map(f64::floor);
    match validate::compare(&lower.number, &upper.number) {
        Some(Ordering::Greater) => true,
        Some(Ordering::Equal) if lower.is_exclusive || upper.is_exclusive => true,
        _ => is_integer && holds_no_integer,
    }
}
