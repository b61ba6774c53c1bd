//! Writing a reply out while it arrives.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use matimo::{ByteStream, Error, Events, Result, json};

use crate::output::printable;

/// Prints a line of JSON for each event. A reader that has had enough, as `head` has, is no failure.
pub async fn print_events(mut events: Events) -> Result<()> {
    while let Some(event) = events.next().await.transpose()? {
        // In JSON text, a line end is only ever white space.
        let data = event.json().replace(['\r', '\n'], " ");
        let line = format!(r#"{{"name":{},"id":{},"data":{data}}}"#, json!(event.name), json!(event.id));
        let line = if io::stdout().is_terminal() { printable(&line) } else { line };
        match writeln!(io::stdout(), "{line}") {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}

/// Writes the body to a new file, or to stdout for `-`, and gives the number of bytes. `may_be_masked`
/// says that secrets in it have been replaced, if it had any.
pub async fn download(chunks: ByteStream, path: &Path, may_be_masked: bool) -> Result<u64> {
    let unwritable = |error: io::Error| Error::failed(format!("can't write {}: {error}", path.display()));
    if path == Path::new("-") {
        if io::stdout().is_terminal() {
            return Err(Error::failed("a download's bytes could drive the terminal; name a file, or redirect stdout"));
        }
        return copy(chunks, io::stdout().lock(), may_be_masked, unwritable).await;
    }
    // Before the call, so that it is not made for nothing.
    let file = File::create_new(path).map_err(unwritable)?;
    let mut partial = RemoveOnDrop(Some(path));
    let size = copy(chunks, file, may_be_masked, unwritable).await?;
    partial.0 = None;
    Ok(size)
}

async fn copy(
    mut chunks: ByteStream,
    mut sink: impl Write,
    may_be_masked: bool,
    unwritable: impl Fn(io::Error) -> Error,
) -> Result<u64> {
    let (mut size, mut has_mask) = (0, false);
    while let Some(chunk) = chunks.next().await.transpose()? {
        has_mask = has_mask || (may_be_masked && holds_mask(&chunk));
        sink.write_all(&chunk).map_err(&unwritable)?;
        size += chunk.len() as u64;
    }
    if has_mask {
        eprintln!(
            "warning: a secret in the download was replaced by `[redacted:NAME]`; --unmasked saves the exact bytes"
        );
    }
    sink.flush().map(|()| size).map_err(unwritable)
}

fn holds_mask(chunk: &[u8]) -> bool {
    memchr::memmem::find(chunk, b"[redacted:").is_some()
}

/// A download that failed or was interrupted must not pass for the whole file.
struct RemoveOnDrop<'a>(Option<&'a Path>);

impl Drop for RemoveOnDrop<'_> {
    fn drop(&mut self) {
        let _already_failing = self.0.map(std::fs::remove_file);
    }
}
