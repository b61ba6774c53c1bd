//! "Did you mean" for names.

/// Comparing takes time that grows with the product of the lengths, and no real name is longer.
const MAX_NAME_LENGTH: usize = 200;

/// The candidate that `name` was most likely meant to be, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(name, candidates, |length| (length / 3).max(1))
}

/// The candidate that is at most one edit from `name`, ignoring case, `_` and `-`.
#[cfg(feature = "load")]
pub(crate) fn near_miss<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(name, candidates, |_| 1)
}

/// `most_edits` is given the name's length.
fn closest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    most_edits: fn(usize) -> usize,
) -> Option<&'a str> {
    if name.len() > MAX_NAME_LENGTH {
        return None;
    }
    let name = fold(name);
    let length = name.chars().count();
    let allowed = most_edits(length);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= MAX_NAME_LENGTH)
        .map(|candidate| (fold(candidate), candidate))
        .filter(|(folded, _)| folded.chars().count().abs_diff(length) <= allowed)
        .map(|(folded, candidate)| (strsim::osa_distance(&name, &folded), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A name without the differences that people don't notice: case, `_` and `-`.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-')).flat_map(char::to_lowercase).collect()
}
