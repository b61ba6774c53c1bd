//! Putting other people's text into what an approver reads.

/// The text with a mark before every line, so that none can pass for a line of ours. It starts with a line break.
pub(crate) fn marked_lines(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("\n{mark} {line}")).collect()
}
