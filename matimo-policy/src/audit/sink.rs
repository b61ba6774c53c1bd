//! Where events go.

use std::io;

/// A place for audit events, such as a file, a database or a queue.
///
/// One thread, which belongs to the log, calls these methods, so they may block.
pub trait AuditSink: Send + 'static {
    /// Appends all of the events, or fails and keeps none. Each is a JSON object on one line, as in
    /// the `event` of an [`AuditFile`](super::AuditFile)'s entry.
    ///
    /// # Errors
    /// If this fails, the writes that wait for these events are refused, and the events are offered again later.
    fn write(&mut self, events: &[&str]) -> io::Result<()>;

    /// Returns once all that has been written would survive a power cut.
    ///
    /// # Errors
    /// If this fails, the writes that were waiting for it are refused.
    fn sync(&mut self) -> io::Result<()> {
        Ok(())
    }
}
