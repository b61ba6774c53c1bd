//! Masking data that arrives in chunks.

use super::Secret;
use super::redactor::{Redactor, Subject};
use super::spelling::Rarity;

impl Redactor<'_> {
    /// Whether it masks anything that [`for_structure`](Self::for_structure) leaves.
    pub fn has_short_secret(self) -> bool {
        self.needles().any(|(_, needle)| needle.rarity != Rarity::Unique)
    }
}

/// Masks data that arrives in chunks, wherever they divide a secret, in constant memory.
pub(crate) struct StreamRedactor {
    secrets: Vec<Secret>,
    subject: Subject,
    /// The end of what was given out, which shows whether a word goes on, and then what is held back.
    buffer: Vec<u8>,
    given_out: usize,
    pub has_masked: bool,
}

impl StreamRedactor {
    /// How many bytes beside a match decide whether it stands alone.
    const CONTEXT: usize = 6;

    /// Masks as `redactor` does.
    pub fn new(redactor: Redactor<'_>) -> Self {
        Self {
            secrets: redactor.secrets.to_vec(),
            subject: redactor.subject,
            buffer: Vec::new(),
            given_out: 0,
            has_masked: false,
        }
    }

    /// What can be given out now. The end of a line that may be the start of a secret is held back.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        self.buffer.extend_from_slice(chunk);
        let redactor = Redactor { secrets: &self.secrets, subject: self.subject };
        let reach = redactor.needles().map(|(_, needle)| needle.max_length() + Self::CONTEXT).max();
        let mut settled = self.buffer.len().saturating_sub(reach.unwrap_or_default());
        if !self.secrets.iter().any(|secret| secret.as_str().contains('\n')) {
            settled += memchr::memrchr(b'\n', &self.buffer[settled..]).map_or(0, |line_end| line_end + 1);
        }
        self.give_out(settled)
    }

    /// What was held back when the data ended.
    pub fn finish(&mut self) -> Vec<u8> {
        self.give_out(self.buffer.len())
    }

    /// Gives out what precedes `settled`, and the rest of any secret that starts there.
    fn give_out(&mut self, settled: usize) -> Vec<u8> {
        let redactor = Redactor { secrets: &self.secrets, subject: self.subject };
        let start = self.given_out;
        let found = redactor.find(&self.buffer).into_iter().filter(|(at, _)| at.end > start && at.start < settled);
        let found: Vec<_> =
            found.map(|(at, secret)| (at.start.saturating_sub(start)..at.end - start, secret)).collect();
        let end = found.last().map_or(start, |(at, _)| start + at.end).max(settled);
        let clean = redactor.masked(&self.buffer[start..end], &found);
        self.has_masked |= !found.is_empty();
        self.given_out = end.min(Self::CONTEXT);
        self.buffer.drain(..end - self.given_out);
        clean
    }
}
