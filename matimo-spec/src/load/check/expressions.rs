//! Text in braces that other template languages would evaluate, and that ours sends as it is.

use crate::load::braces::is_identifier;

/// What follows a name in a filter, an index, a fallback, a format or a calculation.
const OPERATORS: [&str; 9] = ["|", "[", "?", "!", "+", "*", "/", "- ", "="];

/// The first `{…}` in a template's literal text that looks like an expression. `is_declared` says
/// whether a name is one of the tool's.
pub(super) fn find(text: &str, is_declared: impl Fn(&str) -> bool) -> Option<&str> {
    let mut end = 0;
    text.split_inclusive('}').find_map(|piece| {
        end += piece.len();
        let (before, inner) = piece.strip_suffix('}')?.rsplit_once('{')?;
        // Doubled braces are meant as text, as in a template for the service to fill.
        let is_doubled = before.ends_with('{') && text[end..].starts_with('}');
        (is_call(inner.trim()) || !is_doubled && is_expression(inner, &is_declared)).then(|| &piece[before.len()..])
    })
}

pub(super) fn is_dotted_name(text: &str) -> bool {
    text.contains('.') && text.split('.').all(is_identifier)
}

/// `uuid()` or `date.now('iso')`, but not GraphQL's `user(id: 1)` or awk's `print($1)`.
fn is_call(text: &str) -> bool {
    let call = text.strip_suffix(')').and_then(|text| text.split_once('('));
    call.is_some_and(|(name, arguments)| {
        name.trim_start_matches('$').split('.').all(is_identifier)
            && (arguments.starts_with(['\'', '"']) || !arguments.contains([':', '$']))
    })
}

fn is_expression(inner: &str, is_declared: impl Fn(&str) -> bool) -> bool {
    let trimmed = inner.trim();
    let name_end = trimmed.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(trimmed.len());
    let (name, mut rest) = trimmed.split_at(name_end);
    // What follows a field counts as it does after a parameter.
    while let Some(field) = rest.strip_prefix('.').filter(|field| field.starts_with(char::is_alphabetic)) {
        rest = field.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    }
    if is_dotted_name(trimmed.trim_start_matches('$')) || trimmed.strip_prefix('$').is_some_and(is_identifier) {
        return true;
    }
    // `{name: .name}` is an object in jq and its like, but `{name:.2f}` and `{NAME:-x}` are not.
    let is_format = rest.strip_prefix(':').is_some_and(|rest| !rest.starts_with([' ', '"', '\'']));
    let has_operator =
        OPERATORS.iter().any(|operator| rest.trim_start().starts_with(operator)) && !rest.starts_with("=\"");
    is_declared(name) && (is_format || has_operator || rest.is_empty() && trimmed != inner)
}
