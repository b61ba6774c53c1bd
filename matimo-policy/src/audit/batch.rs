//! Events that wait to be written. They are kept as one run of text, since passing many small
//! allocations to another thread costs more than all the rest of logging.

use std::io;

use super::event::Event;

/// More than this is given back to the allocator after a burst.
const MAX_IDLE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Batch {
    /// A line of JSON for each event.
    lines: Vec<u8>,
    count: usize,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn push(&mut self, event: &Event<'_>) {
        serde_json::to_writer(&mut self.lines, event).expect("an event is JSON, and writing to memory can't fail");
        self.lines.push(b'\n');
        self.count += 1;
    }

    /// Moves `later`'s events behind these.
    pub fn append(&mut self, later: &mut Self) {
        if self.is_empty() {
            return std::mem::swap(self, later);
        }
        self.lines.append(&mut later.lines);
        self.count += std::mem::take(&mut later.count);
    }

    pub fn clear(&mut self) {
        self.lines.clear();
        self.lines.shrink_to(MAX_IDLE_BYTES);
        self.count = 0;
    }

    pub fn texts(&self) -> io::Result<Vec<&str>> {
        Ok(str::from_utf8(&self.lines).map_err(io::Error::other)?.lines().collect())
    }
}
