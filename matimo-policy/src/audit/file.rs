//! The sink that writes Matimo's hash-chained JSON lines.
//!
//! Beside the log lies a small hidden file. Writers lock it, since the log itself may be renamed,
//! and keep the last entry's hash in it, so that a new log can name the end of the old one.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use matimo_runtime::{Error, Result, Value, json};
use serde::{Deserialize, Serialize};

use super::canonical::{self, Secrets};
use super::chain::{CONTINUED, Head, Key};
use super::event::timestamp;
use super::sink::AuditSink;
use super::tail::{self, Tail};

const MARK_VERSION: u32 = 1;
/// A mark is padded to this, so that each overwrites all of the last.
const MARK_BYTES: usize = 256;

/// A file of JSON lines, each with the hash of the one before. Several processes can write to one.
///
/// The file may be renamed at any time to rotate it. The next file then starts by naming its last hash.
#[derive(Debug)]
pub struct AuditFile {
    path: PathBuf,
    mark_path: PathBuf,
    key: Option<Key>,
    max_bytes: Option<u64>,
    /// How this process left the log. If it is still so, the log need not be read.
    last_mark: Option<Mark>,
    unsynced: Option<File>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Mark {
    version: u32,
    head: Head,
    length: u64,
}

/// The log, while this process has the lock.
struct Locked {
    log: File,
    mark_file: File,
    length: u64,
    head: Head,
    /// What is to be appended.
    lines: Vec<u8>,
}

impl AuditFile {
    /// Continues the log at `path`, or creates it and its folder. On Unix only its owner can read a new file.
    ///
    /// # Errors
    /// If it can't be written, is not an audit log, or was written with another `key`.
    pub fn open(path: impl AsRef<Path>, key: Option<Key>) -> Result<Self> {
        let open = |path: &Path| {
            let path = std::path::absolute(path)?;
            path.parent().map(std::fs::create_dir_all).transpose()?;
            if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Err(io::Error::other("it is not a regular file"));
            }
            private_file().append(true).open(&path)?;
            // However processes spell the path, they must take one lock.
            let path = path.canonicalize()?;
            let mark_path = path.with_file_name(format!(".{}.head", path.file_name().unwrap_or_default().display()));
            let file = Self { path, mark_path, key, max_bytes: None, last_mark: None, unsynced: None };
            file.lock()?;
            Ok(file)
        };
        let path = path.as_ref();
        open(path).map_err(|error| Error::failed(format!("can't use the audit log {}: {error}", path.display())))
    }

    /// Once the file has this many bytes, renames it to `NAME.TIME` and starts another.
    #[must_use]
    pub fn rotate_at(self, bytes: u64) -> Self {
        Self { max_bytes: Some(bytes.max(1)), ..self }
    }

    /// Opens the log under the lock, with the lines that account for a crash or a rotation.
    fn lock(&self) -> io::Result<Locked> {
        let mut mark_file = private_file().write(true).open(&self.mark_path)?;
        mark_file.lock()?;
        let mut text = Vec::with_capacity(MARK_BYTES);
        (&mut mark_file).take(MARK_BYTES as u64).read_to_end(&mut text)?;
        let mark = serde_json::from_slice::<Mark>(&text).ok();
        let mut log = private_file().append(true).open(&self.path)?;
        let length = log.metadata()?.len();
        let Tail { head, end, lacks_line_end } = match &mark {
            Some(mark) if mark.length == length && self.last_mark.as_ref() == Some(mark) => {
                Tail { head: mark.head.clone(), end: length, lacks_line_end: false }
            }
            _ => tail::read(&mut log, length, self.key.as_ref())?,
        };
        let lines = if lacks_line_end { b"\n".to_vec() } else { Vec::new() };
        let mut locked = Locked { log, mark_file, length: end, head, lines };
        // A log that is ahead of the mark was written by a process that died before it could move the mark.
        if let Some(mark) = mark.filter(|mark| mark.head.seq >= locked.head.seq && mark.head != locked.head) {
            self.note(&mut locked, json!({"type": CONTINUED, "previous": mark.head}))?;
        }
        if end < length {
            self.note(&mut locked, json!({"type": "audit:recovered", "discardedBytes": length - end}))?;
        }
        Ok(locked)
    }

    fn note(&self, locked: &mut Locked, mut event: Value) -> io::Result<()> {
        event["timestamp"] = timestamp(SystemTime::now()).to_string().into();
        locked.head.append(&canonical::to_vec(&event, Secrets::Kept), self.key.as_ref(), &mut locked.lines)
    }

    fn rotate(&self, locked: &mut Locked) -> io::Result<()> {
        locked.commit(&self.path)?;
        locked.log.sync_data()?;
        let mut names = (0..).map(|later| {
            let time = timestamp(SystemTime::now() + Duration::from_millis(later)).to_string();
            self.path.with_added_extension(time.replace(['-', ':', '.'], ""))
        });
        std::fs::rename(&self.path, names.find(|name| !name.exists()).unwrap_or_default())?;
        (locked.log, locked.length) = (private_file().append(true).open(&self.path)?, 0);
        let previous = std::mem::replace(&mut locked.head, Head::genesis());
        self.note(locked, json!({"type": CONTINUED, "previous": previous}))
    }

    fn append(&mut self, events: &[&str]) -> io::Result<()> {
        let mut locked = self.lock()?;
        if self.max_bytes.is_some_and(|max| locked.length >= max) {
            self.rotate(&mut locked)?;
        }
        for event in events {
            locked.head.append(event.as_bytes(), self.key.as_ref(), &mut locked.lines)?;
        }
        self.last_mark = Some(locked.commit(&self.path)?);
        // The lock ends here, so that processes don't wait for each other's syncs.
        self.unsynced = Some(locked.log);
        Ok(())
    }
}

impl Locked {
    /// Appends all of the lines or none.
    fn commit(&mut self, path: &Path) -> io::Result<Mark> {
        if self.log.metadata()?.len() > self.length {
            truncate(path, self.length)?;
        }
        #[cfg(unix)]
        if self.length == 0 {
            // A new file's name is durable only once its folder is.
            File::open(path.parent().unwrap_or(path))?.sync_all()?;
        }
        let mark =
            Mark { version: MARK_VERSION, head: self.head.clone(), length: self.length + self.lines.len() as u64 };
        let mut text = serde_json::to_vec(&mark)?;
        text.resize(MARK_BYTES, b' ');
        let written = self.log.write_all(&self.lines).and_then(|()| {
            self.mark_file.seek(SeekFrom::Start(0))?;
            self.mark_file.write_all(&text)
        });
        written.inspect_err(|_| drop(truncate(path, self.length)))?;
        (self.length, self.lines) = (mark.length, Vec::new());
        Ok(mark)
    }
}

impl AuditSink for AuditFile {
    fn write(&mut self, events: &[&str]) -> io::Result<()> {
        self.append(events).map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.path.display())))
    }

    fn sync(&mut self) -> io::Result<()> {
        self.unsynced.take().map_or(Ok(()), |log| log.sync_data())
    }
}

/// Windows can't shorten a file through a handle that appends.
fn truncate(path: &Path, length: u64) -> io::Result<()> {
    let file = OpenOptions::new().write(true).open(path)?;
    // A file that has just been rotated into this name must not grow.
    if file.metadata()?.len() > length { file.set_len(length) } else { Ok(()) }
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
