//! Working out what an edit does to a text.

use std::ops::Range;

use matimo::{Error, Result};

use super::{Operation, Params};
use crate::approval_text::marked_lines;
use crate::builtin::size;
use crate::builtin::text::lines;

/// How many lines an approver is shown on each side of a change.
const CONTEXT_LINES: usize = 3;

/// Whole lines of a text, and what takes their place.
pub struct Change<'a> {
    text: &'a str,
    /// Empty for an addition.
    span: Range<usize>,
    pub added: &'a str,
}

/// The new text, once it is clear that the arguments fit the operation.
pub fn added_text(params: &Params) -> Result<&str> {
    let operation = &params.operation;
    let removes = matches!(operation, Operation::Replace | Operation::Delete);
    let has_position = removes || *operation == Operation::Insert;
    let needed = |name| Err(Error::invalid_parameter(name, format_args!("is needed for `{operation}`")));
    let stray = |name| Err(Error::invalid_parameter(name, format_args!("does not apply to `{operation}`")));
    match (operation, params.content.as_deref()) {
        _ if params.end_line.is_some() && !removes => stray("endLine"),
        _ if params.expected_content.is_some() && !has_position => stray("expectedContent"),
        _ if params.start_line.is_none() && has_position => needed("startLine"),
        _ if params.end_line.is_some_and(|last| Some(last) < params.start_line) => {
            Err(Error::invalid_parameter("endLine", "is before `startLine`"))
        }
        _ if params.expected_content.is_none() && removes => Err(needs_expected_content("the lines that it acts on")),
        (Operation::Delete, None | Some("")) => Ok(""),
        (Operation::Delete, _) => Err(Error::invalid_parameter("content", "does not apply to `delete`; use `replace`")),
        (_, None) => needed("content"),
        (_, Some(content)) if content.contains('\0') => {
            Err(Error::invalid_parameter("content", "holds a NUL character"))
        }
        (Operation::Create, Some(content)) => Ok(content),
        // Only `delete` leaves no line behind.
        (_, Some("")) => Ok("\n"),
        (_, Some(content)) => Ok(content),
    }
}

fn needs_expected_content(lines: &str) -> Error {
    let problem = format!("is needed, since line numbers shift when a file changes: give the text of {lines}");
    Error::invalid_parameter("expectedContent", problem)
}

impl<'a> Change<'a> {
    /// Fails unless the text has the lines that the arguments expect.
    pub fn new(params: &Params, text: &'a str, added: &'a str) -> Result<Self> {
        if params.operation == Operation::Append {
            return Ok(Self { text, span: text.len()..text.len(), added });
        }
        let (first, is_insertion) = (params.start_line.map_or(1, size), params.operation == Operation::Insert);
        let (last, line_count) = (params.end_line.map_or(first, size), lines(text).count());
        if last > line_count + usize::from(is_insertion) {
            let name = if first > line_count { "startLine" } else { "endLine" };
            return Err(Error::invalid_parameter(name, format_args!("is past the file's {line_count} lines")));
        }
        let end_of = |line| lines(text).take(line).map(str::len).sum();
        let Range { start, end } = end_of(first - 1)..end_of(last);
        match &params.expected_content {
            Some(expected) if !same_lines(expected, &text[start..end]) => {
                let held = &text[start..end];
                let problem = format!("is not what those lines hold, so nothing was changed; they hold: {held:.2000}");
                Err(Error::invalid_parameter("expectedContent", problem))
            }
            None if start > 0 && start < text.len() => Err(needs_expected_content("the line at `startLine`")),
            _ => Ok(Self { text, span: start..if is_insertion { start } else { end }, added }),
        }
    }

    pub fn removed(&self) -> &'a str {
        &self.text[self.span.clone()]
    }

    /// Where the change is, and its diff.
    pub fn describe(&self) -> String {
        let (before, after) = (&self.text[..self.span.start], &self.text[self.span.end..]);
        let shown_before: usize = before.split_inclusive('\n').rev().take(CONTEXT_LINES).map(str::len).sum();
        let shown_after: usize = lines(after).take(CONTEXT_LINES).map(str::len).sum();
        let diff = [
            (' ', &before[before.len() - shown_before..]),
            ('-', self.removed()),
            ('+', self.added),
            (' ', &after[..shown_after]),
        ];
        format!("at line {}:{}", lines(before).count() + 1, diff.map(|(mark, text)| marked_lines(mark, text)).concat())
    }

    /// New lines end as their neighbours do, and a file whose last line has no ending stays so.
    pub fn result(&self) -> String {
        let Self { text, span, added } = self;
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let nearest = text[span.start..].find('\n').map(|at| span.start + at).or_else(|| before.rfind('\n'));
        let ending = if nearest.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" };
        let mut edited = before.to_owned();
        if !before.is_empty() && !before.ends_with('\n') {
            edited += ending;
        }
        edited.extend(added.lines().flat_map(|line| [line, ending]));
        edited += after;
        let ends_open = after.is_empty() && !text.is_empty() && !text.ends_with('\n');
        // An empty last line exists only by its ending.
        if let Some(last) = edited.lines().next_back().filter(|last| ends_open && !last.is_empty()) {
            let ending_length = lines(&edited).last().map_or(0, str::len) - last.len();
            edited.truncate(edited.len() - ending_length);
        }
        edited
    }
}

fn same_lines(left: &str, right: &str) -> bool {
    left.lines().eq(right.lines()) || left.is_empty() && right.lines().eq([""])
}
