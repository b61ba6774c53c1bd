mod walk;

use std::collections::VecDeque;

use matimo::{Context, Error, Result};
use regex::{Regex, RegexBuilder};

use super::{Output, OutputMatchesItem as Match, Params};
use crate::builtin::text::{Encoding, Text};
use crate::builtin::{Place, count, read_file, size, stop_if_cancelled};
use crate::reply_size::{json_size, room_for_model};

const MAX_LINE_CHARS: usize = 500;

pub fn run(params: Params, context: Context) -> Result<Output> {
    let pattern = if params.is_regex == Some(true) { params.query.clone() } else { regex::escape(&params.query) };
    let query = RegexBuilder::new(&pattern).case_insensitive(params.case_sensitive != Some(true)).build();
    let query = query.map_err(|error| Error::invalid_parameter("query", format_args!("is not valid: {error}")))?;
    let place = Place::find(&context, "directory", params.directory.as_deref().unwrap_or("."))?;
    context.confirm(format!("Search {}", place.describe()))?;
    let (max_results, around) = (params.max_results.map_or(usize::MAX, size), params.context_lines.map_or(0, size));
    let (offset, room) = (params.offset.map_or(0, size), room_for_model(&context).unwrap_or(usize::MAX));
    let mut files = walk::Walk::new(&place, &params)?;
    let (mut matches, mut searched, mut skipped) = (Vec::new(), 0, 0);
    let (mut seen, mut used, mut truncated) = (0, 0, false);
    while !truncated && let Some(path) = files.next_file(&context)? {
        let Ok(text) = read_file(&place.root, &path).and_then(|bytes| Text::decode(bytes, Encoding::Utf8)) else {
            skipped += 1;
            continue;
        };
        searched += 1;
        for found in matches_in(&text.content, &query, around, &context) {
            seen += 1;
            if seen <= offset {
                continue;
            }
            let found = Match { file_path: place.spell(&path), ..found };
            used += json_size(&found) + ",".len();
            truncated = matches.len() == max_results || (used > room && !matches.is_empty());
            if truncated {
                break;
            }
            matches.push(found);
        }
        stop_if_cancelled(&context)?;
    }
    Ok(Output {
        next_offset: truncated.then(|| count(offset + matches.len())),
        matches,
        truncated,
        files_searched: count(searched),
        files_skipped: count(skipped + files.unreadable),
    })
}

fn matches_in(text: &str, query: &Regex, around: usize, context: &Context) -> impl Iterator<Item = Match> {
    let (mut rest, mut recent) = ((1..).zip(text.lines()), VecDeque::new());
    std::iter::from_fn(move || {
        loop {
            let (number, line) = rest.next().filter(|_| !context.is_cancelled())?;
            let found = query.find(line).map(|found| line[..found.start()].chars().count()).map(|index| Match {
                file_path: String::new(),
                line_number: number,
                line_content: excerpt(line, index),
                match_index: count(index),
                before: recent.iter().map(|line: &&str| excerpt(line, 0)).collect(),
                after: rest.clone().take(around).map(|(_, line)| excerpt(line, 0)).collect(),
            });
            recent.push_back(line);
            if recent.len() > around {
                recent.pop_front();
            }
            if found.is_some() {
                return found;
            }
        }
    })
}

/// A short line whole, and of a long one the part around this character.
fn excerpt(line: &str, index: usize) -> String {
    if line.chars().nth(MAX_LINE_CHARS).is_none() {
        return line.to_owned();
    }
    let start = index.saturating_sub(MAX_LINE_CHARS / 2);
    let mut chars = line.chars().skip(start);
    let kept: String = chars.by_ref().take(MAX_LINE_CHARS).collect();
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{kept}{}", mark(start > 0), mark(chars.next().is_some()))
}
