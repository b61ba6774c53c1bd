mod write;

use std::ops::Range;
use std::sync::Mutex;

use matimo::__private::unpoisoned;
use matimo::{Context, Error, Result};

use super::{Operation, Output, Params};
use crate::builtin::text::{Encoding, Text, lines};
use crate::builtin::{Place, count, read_file, size, stop_if_cancelled};

/// Agents make calls side by side, and two edits of one file would otherwise lose the first.
static EDITING: Mutex<()> = Mutex::new(());

pub fn run(params: Params, context: Context) -> Result<Output> {
    let added = added_text(&params)?;
    // Finding a file opens it, and Windows may refuse to replace one that is open.
    let _turn = unpoisoned(EDITING.lock());
    let place = Place::find(&context, "filePath", &params.file_path)?;
    let named = |error| place.error(error);
    let mut output = Output { file_path: Some(place.to_string()), ..Output::default() };
    if params.operation == Operation::Create {
        stop_if_cancelled(&context)?;
        write::create(&place, added.as_bytes()).map_err(named)?;
        let line_count = count(lines(added).count());
        return Ok(Output { lines_affected: line_count, new_line_count: line_count, ..output });
    }
    let (bytes, metadata) = read_file(&place.root, &place.relative).map_err(named)?;
    if metadata.permissions().readonly() {
        return Err(Error::failed(format!("`{place}` is read-only")));
    }
    let text = Text::decode(bytes.clone(), Encoding::Utf8).map_err(named)?;
    let span = span(&params, &text.content)?;
    let removed = &text.content[span.clone()];
    if params.expected_content.as_ref().is_some_and(|expected| !same_lines(expected, removed)) {
        let problem = format!("is not what those lines hold, so nothing was changed; they hold: {removed:.2000}");
        return Err(Error::invalid_parameter("expectedContent", problem));
    }
    let edited = spliced(&text.content, span, added);
    stop_if_cancelled(&context)?;
    if params.backup == Some(true) {
        output.backup_path = Some(place.spell(&write::backup(&place, &bytes, &metadata).map_err(named)?));
    }
    write::replace(&place, &text.encode(&edited), &metadata).map_err(named)?;
    Ok(Output {
        lines_affected: count(lines(if removed.is_empty() { added } else { removed }).count()),
        previous_content: (!removed.is_empty()).then(|| removed.to_owned()),
        new_line_count: count(lines(&edited).count()),
        ..output
    })
}

/// The new text, once it is clear that the arguments fit the operation.
fn added_text(params: &Params) -> Result<&str> {
    let operation = &params.operation;
    let removes = matches!(operation, Operation::Replace | Operation::Delete);
    let stray = [("endLine", params.end_line.is_some()), ("expectedContent", params.expected_content.is_some())];
    if let Some((name, _)) = stray.into_iter().find(|(_, is_given)| *is_given && !removes) {
        return Err(Error::invalid_parameter(name, format_args!("does not apply to `{operation}`")));
    }
    match (operation, params.content.as_deref()) {
        (Operation::Delete, None | Some("")) => Ok(""),
        (Operation::Delete, _) => Err(Error::invalid_parameter("content", "does not apply to `delete`; use `replace`")),
        (_, None) => Err(Error::invalid_parameter("content", format_args!("is needed for `{operation}`"))),
        (_, Some(content)) if content.contains('\0') => {
            Err(Error::invalid_parameter("content", "holds a NUL character"))
        }
        (Operation::Create, Some(content)) => Ok(content),
        // Only `delete` leaves no line behind.
        (_, Some("")) => Ok("\n"),
        (_, Some(content)) => Ok(content),
    }
}

/// The bytes that the operation takes out, which for an addition are none.
fn span(params: &Params, text: &str) -> Result<Range<usize>> {
    if params.operation == Operation::Append {
        return Ok(text.len()..text.len());
    }
    let needed = || Error::invalid_parameter("startLine", format_args!("is needed for `{}`", params.operation));
    let first = size(params.start_line.ok_or_else(needed)?);
    let last = if params.operation == Operation::Insert { first - 1 } else { params.end_line.map_or(first, size) };
    if params.end_line.is_some() && last < first {
        return Err(Error::invalid_parameter("endLine", "is before `startLine`"));
    }
    let line_count = lines(text).count();
    if last > line_count {
        let name = if first > line_count { "startLine" } else { "endLine" };
        return Err(Error::invalid_parameter(name, format_args!("is past the file's {line_count} lines")));
    }
    let end_of = |line| lines(text).take(line).map(str::len).sum();
    Ok(end_of(first - 1)..end_of(last))
}

fn same_lines(left: &str, right: &str) -> bool {
    left.lines().eq(right.lines()) || left.is_empty() && right.lines().eq([""])
}

/// New lines end as their neighbours do, and a file whose last line has no ending stays so.
fn spliced(text: &str, span: Range<usize>, added: &str) -> String {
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
