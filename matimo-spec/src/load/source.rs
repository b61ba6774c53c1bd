//! A file's text, and positions in it.

use std::cell::OnceCell;
use std::ops::Range;

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub(super) fn new(start: usize, length: usize) -> Self {
        let end = start + length;
        Self { start, end }
    }

    pub(super) fn at(start: usize) -> Self {
        Self::new(start, 1)
    }
}

/// Text without a BOM and with `\n` line ends.
pub(super) struct Source {
    text: String,
    /// Where each line starts. Only a diagnostic needs to know.
    lines: OnceCell<Vec<usize>>,
    /// Where the text ends, without the blank space after it.
    pub end: usize,
    /// If it was not, each bad byte is U+FFFD in the text.
    pub is_utf8: bool,
}

impl Source {
    pub fn new(bytes: &[u8]) -> Self {
        let utf8 = str::from_utf8(bytes);
        let text = utf8.map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let text = match text.trim_start_matches('\u{feff}') {
            text if text.contains('\r') => text.replace("\r\n", "\n").replace('\r', "\n"),
            text => text.to_owned(),
        };
        Self { end: text.trim_end().len(), text, lines: OnceCell::new(), is_utf8: utf8.is_ok() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of an offset, from 1, and the bytes of that line.
    pub fn locate(&self, offset: usize) -> (usize, usize, Range<usize>) {
        let breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
        let lines = self.lines.get_or_init(|| [0].into_iter().chain(breaks).collect());
        let line = lines.partition_point(|start| *start <= offset);
        let start = lines[line - 1];
        let end = lines.get(line).map_or(self.text.len(), |at| at - 1);
        (line, self.text[start..offset].chars().count() + 1, start..end)
    }
}
