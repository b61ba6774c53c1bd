//! Checking a log.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use matimo_runtime::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::chain::{CONTINUED, Entry, Head, Key, is_torn};

/// Arguments of 100 MiB, each byte escaped, fit in this.
const MAX_LINE_BYTES: u64 = 1 << 30;

/// Checks that no line of a log was changed, removed, added or moved.
///
/// ```no_run
/// let checked = matimo_policy::audit::Verifier::new(None).verify(&["audit.jsonl"])?;
/// println!("{} entries, ending in {}", checked.entries, checked.last_hash);
/// # Ok::<(), matimo_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier {
    key: Option<Key>,
    required: Vec<String>,
}

/// What a log that passed holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verification {
    /// How many entries the files have.
    pub entries: u64,
    /// The hash of the newest. Keep it elsewhere, to [require](Verifier::require) it later.
    pub last_hash: String,
    /// What breaks no chain but should be known, such as a last line that a crash cut short.
    pub warnings: Vec<String>,
}

/// An event that names where the log stood before it.
#[derive(Deserialize)]
struct Link {
    #[serde(rename = "type")]
    kind: String,
    previous: Head,
    timestamp: String,
}

impl Link {
    fn of(entry: &Entry<'_>) -> Option<Self> {
        let event = Some(entry.event.get()).filter(|event| event.contains(CONTINUED))?;
        serde_json::from_str::<Self>(event).ok().filter(|link| link.kind == CONTINUED)
    }
}

impl Verifier {
    /// Takes the key that the log was written with, if it was.
    pub fn new(key: Option<Key>) -> Self {
        Self { key, required: Vec::new() }
    }

    /// Requires an entry with this hash. Nothing else can show that a log's end was cut off.
    pub fn require(mut self, hash: impl Into<String>) -> Self {
        self.required.push(hash.into().to_ascii_lowercase());
        self
    }

    /// Checks one file, or the files of a rotated log in any order.
    ///
    /// # Errors
    /// `VALIDATION_FAILED` for the first bad line, with the details `file` and `line`, and for a gap
    /// between files. Another code if a file can't be read.
    pub fn verify(&self, files: &[impl AsRef<Path>]) -> Result<Verification> {
        let files = files.iter().map(|file| Ok((file.as_ref(), first_link(file.as_ref())?)));
        let mut files = files.collect::<Result<Vec<_>>>()?;
        files.sort_by_key(|(_, link)| link.as_ref().map(|link| link.timestamp.clone()));
        let linked = files.iter().filter_map(|(_, link)| Some(link.as_ref()?.previous.hash.clone()));
        let linked: HashSet<_> = linked.collect();
        let mut unseen: HashSet<_> = linked.iter().chain(&self.required).cloned().collect();
        let mut checked = Verification { entries: 0, last_hash: Head::genesis().hash, warnings: Vec::new() };
        let mut starts = Vec::new();
        for (file, link) in &files {
            let head = self.verify_file(file, &mut unseen, &mut checked.warnings)?;
            checked.entries += head.seq;
            starts.extend((head.seq > 0).then_some((file, link)));
            if head.seq > 0 && !linked.contains(&head.hash) {
                checked.last_hash = head.hash;
            }
        }
        starts.retain(|(_, link)| link.as_ref().is_none_or(|link| unseen.contains(&link.previous.hash)));
        if let [_, (file, _), ..] = starts[..] {
            return Err(broken(
                file,
                1,
                "it continues none of the other files, so a file or the end of one is missing",
            ));
        }
        if let Some((file, Some(_))) = starts.first() {
            checked.warnings.push(format!("{} continues an earlier file, which was not checked", file.display()));
        }
        match self.required.iter().find(|hash| unseen.contains(*hash)) {
            Some(hash) => Err(Error::new(ErrorCode::ValidationFailed, format!("no entry has the hash {hash}"))),
            None => Ok(checked),
        }
    }

    /// Gives the last entry, and takes each hash out of `unseen`.
    fn verify_file(&self, file: &Path, unseen: &mut HashSet<String>, warnings: &mut Vec<String>) -> Result<Head> {
        let mut head = Head::genesis();
        for (number, line) in (1..).zip(lines(file)?) {
            let line = line?;
            if line.trim_ascii().is_empty() {
                continue;
            }
            if !line.ends_with(b"\n") && is_torn(&line) {
                warnings.push(format!("{}:{number}: the last line is incomplete, as after a crash", file.display()));
                break;
            }
            let entry = self.next_entry(&line, &head).map_err(|problem| broken(file, number, &problem))?;
            if let Some(Link { previous, .. }) = Link::of(&entry).filter(|_| entry.seq > 1) {
                let gap = format!("the log had reached entry {}, so its end was lost or removed here", previous.seq);
                warnings.push(format!("{}:{number}: {gap}", file.display()));
            }
            unseen.remove(&entry.hash);
            head = Head { hash: entry.hash, seq: entry.seq };
        }
        Ok(head)
    }

    fn next_entry<'a>(&self, line: &'a [u8], head: &Head) -> Result<Entry<'a>, String> {
        let entry: Entry<'_> = serde_json::from_slice(line).map_err(|_| "it is not an audit entry")?;
        let problem: &str = match &self.key {
            _ if entry.seq != head.seq + 1 => &format!("it is entry {}, where {} should be", entry.seq, head.seq + 1),
            _ if entry.prev_hash != head.hash => "its `prevHash` is not the hash of the entry before it",
            key if entry.has_right_hash(key.as_ref()) => return Ok(entry),
            Some(_) if entry.has_right_hash(None) => "it was hashed without the key",
            Some(_) if head.seq == 0 => "its hash is wrong, or the log has another key",
            None if head.seq == 0 => "its hash is wrong, or the log has a key",
            _ => "its hash is wrong",
        };
        Err(problem.to_owned())
    }
}

/// Where the file says that the one before it ended.
fn first_link(file: &Path) -> Result<Option<Link>> {
    let line = lines(file)?.next().transpose()?.unwrap_or_default();
    Ok(serde_json::from_slice(&line).ok().as_ref().and_then(Link::of))
}

/// Each with its line end, if it has one.
fn lines(file: &Path) -> Result<impl Iterator<Item = Result<Vec<u8>>>> {
    let unreadable = move |error: std::io::Error| {
        let message = format!("can't read {}: {error}", file.display());
        Error::new(Error::from(error).code(), message)
    };
    let mut reader = BufReader::with_capacity(64 << 10, File::open(file).map_err(unreadable)?);
    Ok(std::iter::from_fn(move || {
        let mut line = Vec::new();
        match (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) => None,
            Ok(length) if length as u64 == MAX_LINE_BYTES => {
                Some(Err(unreadable(std::io::Error::other("a line is over 1 GiB"))))
            }
            read => Some(read.map(|_| line).map_err(unreadable)),
        }
    }))
}

fn broken(file: &Path, line: u64, problem: &str) -> Error {
    let error = Error::new(ErrorCode::ValidationFailed, format!("{}: line {line} is bad: {problem}", file.display()));
    error.with_detail("file", file.display().to_string()).with_detail("line", line)
}
