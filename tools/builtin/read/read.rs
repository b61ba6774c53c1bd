use matimo::{Context, Error, Result};

use super::{Output, Params};
use crate::builtin::text::{Encoding, Text, fitting_length, lines, skip_characters};
use crate::builtin::{Place, count, read_file, size};
use crate::reply_size::{json_size, room_for_model};

/// Of the content as JSON.
const MAX_PART_BYTES: usize = 200_000;

pub fn run(params: Params, context: Context) -> Result<Output> {
    let (first, last) = (params.start_line.map_or(1, size), params.end_line.map_or(usize::MAX, size));
    if last < first {
        return Err(Error::invalid_parameter("endLine", "is before `startLine`"));
    }
    let assumed = match params.encoding {
        Some(super::Encoding::Utf16) => Encoding::Utf16Le,
        Some(super::Encoding::Latin1) => Encoding::Latin1,
        _ => Encoding::Utf8,
    };
    let place = Place::find(&context, "filePath", &params.file_path)?;
    context.confirm(format!("Read {}", place.describe()))?;
    let bytes = read_file(&place.root, &place.relative).map_err(|error| place.error(error))?;
    let file_size = bytes.len();
    let text = Text::decode(bytes, assumed).map_err(|error| place.error(error))?;
    let line_count = lines(&text.content).count();
    if first > line_count.max(1) {
        return Err(Error::invalid_parameter("startLine", format_args!("is past the file's {line_count} lines")));
    }
    let file_path = place.to_string();
    let room_for_model = room_for_model(&context).map(|room| room.saturating_sub(json_size(&file_path)));
    let room = room_for_model.unwrap_or(usize::MAX).min(MAX_PART_BYTES);
    let mut wanted = lines(&text.content).take(last).skip(first - 1).take(params.max_lines.map_or(usize::MAX, size));

    let column = params.start_column.map_or(1, size);
    let first_line = skip_characters(wanted.next().unwrap_or_default(), column - 1)
        .ok_or_else(|| Error::invalid_parameter("startColumn", format_args!("is past the end of line {first}")))?;
    // A program gets a long line whole. A model would be shown only its start.
    let kept = room_for_model.map_or(first_line.len(), |_| fitting_length(first_line.chars(), room));
    let is_split = kept < first_line.len();
    let mut content = first_line[..kept].to_owned();
    let (mut read_lines, mut used) = (line_count.min(1), json_size(&content));
    for line in wanted.take_while(|_| !is_split) {
        used += json_size(line) - r#""""#.len();
        if used > room {
            break;
        }
        content += line;
        read_lines += 1;
    }
    let next_line = if is_split { first } else { first + read_lines };
    Ok(Output {
        next_line: Some(next_line).filter(|next| *next <= last.min(line_count)).map(count),
        next_column: is_split.then(|| column + content.chars().count()).map(count),
        file_path,
        content,
        encoding: text.encoding.name().to_owned(),
        line_count: count(line_count),
        read_lines: count(read_lines),
        size: count(file_size),
    })
}
