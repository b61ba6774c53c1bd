//! `Debug` and `PartialEq` for generated types, as the derives would have them. A field of the
//! user's own type is shown and compared as its JSON.

use std::fmt::{self, Debug};

use crate::data::{Show, View, view};

/// Formats a generated type.
pub fn debug(value: &dyn Show, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    view(value, |view| match view {
        View::Absent => f.write_str("None"),
        View::Null => f.write_str("Null"),
        View::Inside(name, inner) | View::Form(name, inner, ..) => f.debug_tuple(name).field(&Shown(inner)).finish(),
        View::Const(name, _) => f.write_str(name),
        View::Text(text) => text.fmt(f),
        View::Choice(_, choice) => choice.fmt(f),
        View::Boolean(flag) => flag.fmt(f),
        View::Number(number) => number.fmt(f),
        View::Binary(bytes) => bytes.fmt(f),
        View::Json(value) => value.fmt(f),
        View::Invalid(reason) => write!(f, "<{reason}>"),
        View::List(items) => f.debug_list().entries(items.map(Shown)).finish(),
        View::Map(entries) => f.debug_map().entries(entries.map(|(key, value)| (key, Shown(value)))).finish(),
        View::Record(names, _, fields) => {
            let mut names = names.split_whitespace().map(|name| name.trim_start_matches("r#"));
            let mut shown = f.debug_struct(names.next().unwrap_or_default());
            for (name, field) in names.zip(fields) {
                shown.field(name, &Shown(*field));
            }
            shown.finish()
        }
    })
}

/// Compares two values of one generated type.
pub fn equal(left: &dyn Show, right: &dyn Show) -> bool {
    view(left, |left| view(right, |right| are_equal(left, right)))
}

fn are_equal(left: View<'_>, right: View<'_>) -> bool {
    match (left, right) {
        (View::Absent, View::Absent) | (View::Null, View::Null) => true,
        (
            View::Inside(name, left) | View::Form(name, left, ..),
            View::Inside(other, right) | View::Form(other, right, ..),
        ) => name == other && equal(left, right),
        (View::Const(left, _), View::Const(right, _)) => left == right,
        (View::Text(left), View::Text(right)) | (View::Choice(left, _), View::Choice(right, _)) => left == right,
        (View::Boolean(left), View::Boolean(right)) => left == right,
        (View::Number(left), View::Number(right)) => left == right,
        (View::Binary(left), View::Binary(right)) => left == right,
        (View::Json(left), View::Json(right)) => left == right,
        (View::List(left), View::List(right)) => are_pairwise(left, right, equal),
        (View::Map(left), View::Map(right)) => {
            are_pairwise(left, right, |left, right| left.0 == right.0 && equal(left.1, right.1))
        }
        (View::Record(.., left), View::Record(.., right)) => left.iter().zip(right).all(|(a, b)| equal(*a, *b)),
        _ => false,
    }
}

fn are_pairwise<A, B>(
    mut left: impl Iterator<Item = A>,
    mut right: impl Iterator<Item = B>,
    are_equal: impl Fn(A, B) -> bool,
) -> bool {
    left.all(|left| right.next().is_some_and(|right| are_equal(left, right))) && right.next().is_none()
}

struct Shown<'a>(&'a dyn Show);

impl Debug for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug(self.0, f)
    }
}
