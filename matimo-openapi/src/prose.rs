//! Descriptions, kept short enough for a model to be shown many.

pub const TOOL: usize = 1_000;
pub const PARAMETER: usize = 600;
pub const OUTPUT: usize = 160;

/// Tidy text of at most about `room` bytes, ending with a whole paragraph or sentence if it can.
pub fn clip(text: &str, room: usize) -> String {
    let text = text.trim();
    let mut tidy = String::new();
    for line in text[..text.floor_char_boundary(room * 2)].lines().map(str::trim_end) {
        if !(line.is_empty() && tidy.ends_with("\n\n")) {
            let indent = line.len() - line.trim_start_matches(' ').len();
            let words = line.split(|c: char| c == ' ' || c.is_control()).filter(|word| !word.is_empty());
            tidy += &line[..indent];
            tidy += &words.collect::<Vec<_>>().join(" ");
            tidy.push('\n');
        }
    }
    let tidy = tidy.trim_end();
    if tidy.len() <= room {
        return tidy.to_owned();
    }
    let head = &tidy[..tidy.floor_char_boundary(room)];
    let last = |ending: &str| head.rfind(ending).filter(|end| *end > room / 4);
    match last("\n\n").or(last(". ").max(last(".\n")).map(|end| end + 1)) {
        Some(end) => head[..end].trim_end().to_owned(),
        None => format!("{}…", head[..last(" ").unwrap_or(head.len())].trim_end()),
    }
}

/// Adds a sentence.
pub fn append(text: &mut String, sentence: &str) {
    if text.contains('\n') {
        text.push_str("\n\n");
    } else if !text.is_empty() {
        text.push_str(if text.trim_end_matches(['_', '*', ')']).ends_with(['.', '!', '?', '…', ':']) {
            " "
        } else {
            ". "
        });
    }
    text.push_str(sentence);
}

/// The text on one line, for a comment or a terminal.
pub fn one_line(text: &str) -> String {
    text.chars().take(500).map(|c| if crate::yaml::is_printable(c) { c } else { ' ' }).collect()
}

/// As in `` `a`, `b` and 3 more ``.
pub fn names<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const MAX_NAMES: usize = 20;
    let more = names.len().saturating_sub(MAX_NAMES);
    let listed = names.take(MAX_NAMES).map(|name| format!("`{name:.64}`")).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{listed} and {more} more") } else { listed }
}
