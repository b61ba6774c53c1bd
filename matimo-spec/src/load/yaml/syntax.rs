//! Turning the parser's errors into a place and a suggested fix.

use granit_parser::ErrorKind as Cause;

use super::Mistake;
use crate::load::source::Span;

pub(super) fn explain(cause: &Cause, text: &str, offset: usize) -> Mistake {
    let offset = text.floor_char_boundary(offset);
    let (above, rest) = text.split_at(text[..offset].rfind('\n').map_or(0, |end| end + 1));
    let line = rest.lines().next().unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let has_line = |test: fn(&str) -> bool| test(line) || above.lines().rev().take(2).any(test);
    let reason = cause.to_string();
    let help = match cause {
        _ if indentation.contains(|c| c != ' ') => "indent with plain spaces only, not with tabs or other blanks",
        _ if has_line(|line| line.starts_with("```")) => "remove the Markdown fence, the lines of ``` around the text",
        _ if has_line(|line| line.trim_start().starts_with("//")) => {
            "remove the `//` comment; in YAML, a comment starts with `#`"
        }
        _ if has_line(|line| line.contains(":\u{a0}")) => {
            "a colon here or just above is followed by a no-break space: retype it as a plain one"
        }
        Cause::UnexpectedCharacter { character, .. } if !character.is_ascii_graphic() => INVISIBLE,
        Cause::BomInsideDocument => INVISIBLE,
        Cause::UnknownAnchor => "define the anchor first with `&name`, or quote text that starts with `*`",
        Cause::UnknownQuotedScalarEscape | Cause::InvalidQuotedScalarHexEscape | Cause::InvalidUnicodeEscape => {
            "use single quotes, inside which a `\\` is just itself"
        }
        Cause::UnclosedQuotedScalar
        | Cause::DocumentIndicatorInQuotedScalar
        | Cause::InvalidTrailingSingleQuotedScalar
        | Cause::InvalidTrailingDoubleQuotedScalar => {
            "close the quote where the value ends; inside single quotes, an apostrophe is written twice"
        }
        Cause::SimpleKeyExpected | Cause::InvalidSimpleKey => {
            "write `key: value`, with a space after the colon; or indent text that continues"
        }
        Cause::MappingValueNotAllowed => "put text that holds `: ` in quotes, and line the key up with those beside it",
        Cause::CommentNotSeparated => "put a space before the `#`",
        Cause::PlainScalarStartsWithDashFlowIndicator | Cause::BlockEntryInFlowCollection => {
            "inside `[ ]` or `{ }`, write a lone dash as `'-'`, and put commas between items"
        }
        _ if has_bare_placeholder(line) => {
            "put the text in quotes, as in `'{name}/x'`: to YAML, a bare `{` starts a map"
        }
        _ if reason.contains("flow") || reason.contains("bracket") => {
            "close each `[` and `{`, put commas between items, and quote text that holds them"
        }
        _ => "line the key up with those beside it, and quote text that starts with a symbol",
    };
    // What the parser was reading is seldom the cause.
    let reason = reason.split_once(", ").filter(|_| reason.starts_with("while ")).map_or(&*reason, |(_, rest)| rest);
    Mistake::new(Span::at(offset), format!("the file is not valid YAML: {reason}"), help)
}

const INVISIBLE: &str = "remove the invisible character, and save the file as UTF-8";

fn has_bare_placeholder(line: &str) -> bool {
    let mut inside = line.split('{').skip(1).filter_map(|it| it.split_once('}'));
    inside.any(|(name, _)| !name.is_empty() && !name.contains([':', ' ']))
}
