//! Splitting input into lines, in memory that a long line can't grow past the limit.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use super::Input;

/// How much is kept of each end of a line that is too long. Clients put the `id` at one or the other.
const END_BYTES: usize = 1024;
const BUFFER_BYTES: usize = 64 << 10;

pub enum Line {
    Whole(Vec<u8>),
    TooLong { start: Vec<u8>, end: Vec<u8>, limit: usize },
}

pub struct Lines {
    input: BufReader<Input>,
    limit: usize,
    line: Vec<u8>,
    /// Set once the line is too long; from then on `line` has only its latest part.
    start: Option<Vec<u8>>,
}

impl Lines {
    pub fn new(input: Input, limit: usize) -> Self {
        Self { input: BufReader::with_capacity(BUFFER_BYTES, input), limit, line: Vec::new(), start: None }
    }

    /// Nothing is lost if the future is dropped.
    pub async fn next(&mut self) -> io::Result<Option<Line>> {
        loop {
            let read = (&mut self.input).take(BUFFER_BYTES as u64).read_until(b'\n', &mut self.line).await?;
            if self.start.is_none() && self.line.strip_suffix(b"\n").unwrap_or(&self.line).len() > self.limit {
                self.start = Some(self.line[..END_BYTES.min(self.line.len())].to_vec());
            }
            if self.start.is_some() {
                self.line.drain(..self.line.len().saturating_sub(END_BYTES));
            }
            if read == 0 || self.line.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                return Ok(match self.start.take() {
                    Some(start) => Some(Line::TooLong { start, end: line, limit: self.limit }),
                    None => (!line.is_empty()).then_some(Line::Whole(line)),
                });
            }
        }
    }
}
