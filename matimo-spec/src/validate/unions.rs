//! Finding the form of a union that a value has.
//!
//! A discriminator or a look at the value's own keys mostly leaves one form, which is then checked
//! in place. Only otherwise are forms tried on copies, and that work is bounded, since unions inside
//! unions would multiply it at each level.

use serde_json::Value;

use super::problems::{Path, Problems, excerpt};
use super::{Validator, convert};
use crate::{Discriminator, Kind, Schema, Types};

/// How many values may be copied to try forms: this many for a call, and for each union
/// [`TRIAL_FACTOR`] times its own size.
pub(super) const TRIAL_ALLOWANCE: usize = 100_000;
const TRIAL_FACTOR: usize = 256;
/// A message names no more forms than this.
const MAX_NAMED_FORMS: usize = 8;

impl Validator<'_> {
    pub(super) fn union(&mut self, union: &Schema, forms: &[Schema], value: &mut Value, path: &Path<'_>) {
        if let Some(tag) = &union.discriminator {
            if let Err(reason) = self.convert(&Kind::Map(Box::default()), value) {
                return self.problems.add(path, || reason);
            }
            if let Some(given) = value.get(&tag.property).filter(|given| !given.is_null()) {
                let given = given.clone();
                return self.tagged(tag, forms, &given, value, path);
            }
        }
        let mut ranked: Vec<_> = forms.iter().map(|form| (distance(self.types, form, value), form)).collect();
        ranked.sort_by_key(|(distance, _)| *distance);
        let possible = ranked.iter().take_while(|(distance, _)| distance.misfits == 0).count();
        if possible > 1 && self.try_forms(ranked[..possible].iter().map(|(_, form)| *form), value, path) {
            return;
        }
        let (types, (nearness, closest)) = (self.types, ranked[0]);
        let listed = || {
            let names: Vec<_> = forms.iter().take(MAX_NAMED_FORMS).map(|form| label(types, form)).collect();
            format!("{}{}", names.join("; "), if forms.len() > MAX_NAMED_FORMS { "; and more" } else { "" })
        };
        if nearness.misfits == usize::MAX {
            return self
                .problems
                .add(path, || format!("fits none of its forms ({}): it is {}", listed(), excerpt(value)));
        }
        self.check_form(closest, value, path, || {
            format!("fits none of its forms ({}); the closest is {}", listed(), label(types, closest))
        });
    }

    fn tagged(&mut self, tag: &Discriminator, forms: &[Schema], given: &Value, value: &mut Value, path: &Path<'_>) {
        let Discriminator { property, values } = tag;
        let position = values.iter().position(|values| values.contains(given));
        let converted = || values.iter().position(|values| values.iter().any(|it| is_spelled_alike(it, given)));
        match position.or_else(converted).and_then(|position| forms.get(position)) {
            Some(form) => {
                self.check_form(form, value, path, || format!("does not fit its form, where `{property}` is {given}"))
            }
            None => self.problems.add(&Path::Key(path, property), || super::not_one_of(values.iter().flatten(), given)),
        }
    }

    /// Checks the value in place. If it does not fit, `heading` goes before its problems, unless a
    /// union further in has said where the trouble is.
    fn check_form(&mut self, form: &Schema, value: &mut Value, path: &Path<'_>, heading: impl FnOnce() -> String) {
        let (problems, headings) = (self.problems.count(), self.headings);
        self.check(form, value, path);
        if self.problems.count() > problems && self.headings == headings {
            self.headings += 1;
            self.problems.insert(problems, path, heading);
        }
    }

    /// Whether the matter is settled. A form that takes the value as it is wins over one that converts it.
    fn try_forms<'s>(&mut self, forms: impl Iterator<Item = &'s Schema>, value: &mut Value, path: &Path<'_>) -> bool {
        let size = size(value);
        if self.trial_depth == 0 && !self.is_exhausted {
            self.allowance = self.allowance.saturating_add(size.saturating_mul(TRIAL_FACTOR));
        }
        let (outer, conversions, headings) = (std::mem::take(&mut self.problems), self.conversions, self.headings);
        let mut fitting = None;
        self.trial_depth += 1;
        for form in forms {
            self.is_exhausted |= self.allowance < size;
            if self.is_exhausted {
                break;
            }
            self.allowance -= size;
            let mut copy = value.clone();
            (self.problems, self.conversions) = (Problems::counting(), 0);
            self.check(form, &mut copy, path);
            if self.problems.count() == 0 && (fitting.is_none() || self.conversions == 0) {
                fitting = Some((copy, self.conversions));
                if self.conversions == 0 {
                    break;
                }
            }
        }
        self.trial_depth -= 1;
        (self.problems, self.conversions, self.headings) = (outer, conversions, headings);
        match fitting {
            Some((copy, converted)) => (*value, self.conversions) = (copy, conversions + converted),
            None if self.is_exhausted => {
                self.problems.add(path, || "has too many forms that look alike to be checked".to_owned());
            }
            // In a trial no one reads why.
            None if self.trial_depth > 0 => self.problems.add(path, String::new),
            None => return false,
        }
        true
    }
}

/// How far a value is from a form, by what can be seen without going into its children.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    /// If this is not 0, the form surely refuses the value. The greatest stands for another type.
    misfits: usize,
    is_converted: bool,
}

/// A wrong constant says more about a form than any number of wrong keys that a caller would write.
const WRONG_CONSTANT: usize = 100;

fn distance(types: &Types, form: &Schema, value: &Value) -> Distance {
    let form = types.resolve(form);
    let is_converted = !convert::has_kind(&form.kind, value);
    let misfits = match (&form.kind, value) {
        (Kind::Union(forms), _) => {
            let nearest = forms.iter().map(|form| distance(types, form, value)).min();
            return nearest.unwrap_or(Distance { misfits: usize::MAX, is_converted });
        }
        (Kind::Object(fields), Value::Object(given)) => {
            let (mut known, mut misfits) = (0, 0);
            for field in fields {
                let entry = given.get(&field.name);
                known += usize::from(entry.is_some());
                let schema = types.resolve(&field.schema);
                misfits += match entry {
                    None => usize::from(field.required),
                    Some(Value::Null) => 0,
                    Some(entry) if is_unlisted(schema, entry) && schema.choices.len() == 1 => WRONG_CONSTANT,
                    Some(entry) => {
                        usize::from(is_unlisted(schema, entry) || !convert::may_convert(&schema.kind, entry))
                    }
                };
            }
            misfits + if form.additional.is_some() { 0 } else { given.len() - known }
        }
        (kind, _) if !convert::may_convert(kind, value) => usize::MAX,
        _ => usize::from(is_unlisted(form, value)),
    };
    Distance { misfits, is_converted }
}

/// Whether text is none of the texts that an enum lists.
fn is_unlisted(schema: &Schema, value: &Value) -> bool {
    schema.kind == Kind::String && value.is_string() && !schema.choices.is_empty() && !schema.choices.contains(value)
}

/// Whether one is the other as text, as `"1"` is `1`.
fn is_spelled_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(text), other) | (other, Value::String(text)) => {
            !other.is_string() && text.parse::<Value>().is_ok_and(|parsed| parsed == *other)
        }
        _ => false,
    }
}

fn size(value: &Value) -> usize {
    let (mut size, mut waiting) = (0, vec![value]);
    while let Some(value) = waiting.pop() {
        size += 1;
        match value {
            Value::String(text) => size += text.len() / 1_024,
            Value::Array(items) => waiting.extend(items),
            Value::Object(entries) => waiting.extend(entries.values()),
            _ => {}
        }
    }
    size
}

/// A form as a message names it.
fn label(types: &Types, form: &Schema) -> String {
    let name = match form.kind {
        Kind::Ref(id) => types.get(id).map_or("", |named| &named.name),
        _ => &form.title,
    };
    let form = types.resolve(form);
    let shape = match &form.kind {
        Kind::Object(fields) => {
            let has_required = fields.iter().any(|field| field.required);
            let telling = fields.iter().filter(|field| field.required == has_required).take(5);
            let keys = telling.map(|field| match &types.resolve(&field.schema).choices[..] {
                [only] => format!("`{}` {only}", field.name),
                _ => format!("`{}`", field.name),
            });
            match keys.collect::<Vec<_>>() {
                keys if keys.is_empty() => "an empty object".to_owned(),
                keys => format!("an object with {}", keys.join(", ")),
            }
        }
        _ if (1..=5).contains(&form.choices.len()) => {
            form.choices.iter().map(Value::to_string).collect::<Vec<_>>().join(" or ")
        }
        kind => convert::expected(kind).to_owned(),
    };
    if name.is_empty() { shape } else { format!("`{name}`, {shape}") }
}
