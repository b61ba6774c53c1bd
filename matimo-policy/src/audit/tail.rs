//! Finding where a log ends, without reading all of it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::chain::{Entry, Head, Key, is_torn};

const BLOCK_BYTES: u64 = 8 << 10;

pub(super) struct Tail {
    pub head: Head,
    /// Where the last whole entry ends. What follows is a line that a crash cut short.
    pub end: u64,
    pub lacks_line_end: bool,
}

pub(super) fn read(file: &mut File, length: u64, key: Option<&Key>) -> io::Result<Tail> {
    let (start, unended) = line_before(file, length)?;
    let end = if is_torn(&unended) { start } else { length };
    let (mut tail, mut position) = (Tail { head: Head::genesis(), end, lacks_line_end: end > start }, end);
    loop {
        let (start, line) = line_before(file, position)?;
        if !line.trim_ascii().is_empty() {
            tail.head = head_of(&line, key)?;
            return Ok(tail);
        }
        let Some(line_end) = start.checked_sub(1) else { return Ok(tail) };
        position = line_end;
    }
}

/// A writer with the key would otherwise vouch for a forged line, and one without it would break the chain.
fn head_of(line: &[u8], key: Option<&Key>) -> io::Result<Head> {
    let problem = match serde_json::from_slice::<Entry<'_>>(line) {
        Ok(entry) if entry.has_right_hash(key) => return Ok(Head { hash: entry.hash, seq: entry.seq }),
        Ok(entry) if entry.has_right_hash(None) => "it was written without a key",
        Ok(_) if key.is_some() => "its last entry was changed, or written with another key",
        Ok(_) => "its last entry was changed, or written with a key",
        Err(_) => "its last line is not an audit entry",
    };
    Err(io::Error::other(format!("{problem}; to start a new file, move this one away")))
}

/// The bytes from the last line end before `end` up to it, and where they start.
fn line_before(file: &mut File, end: u64) -> io::Result<(u64, Vec<u8>)> {
    let mut size = BLOCK_BYTES;
    loop {
        let start = end.saturating_sub(size);
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        (&mut *file).take(end - start).read_to_end(&mut bytes)?;
        match bytes.iter().rposition(|byte| *byte == b'\n') {
            Some(at) => return Ok((start + at as u64 + 1, bytes.split_off(at + 1))),
            None if start == 0 => return Ok((0, bytes)),
            None => size *= 4,
        }
    }
}
