//! The lines of a log, and the hashes that chain them.

use std::fmt;
use std::io::Write;

use matimo_runtime::{Error, ErrorCode, Result};
use ring::{digest, hmac};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::canonical::{self, Secrets};

const MIN_KEY_BYTES: usize = 16;
/// The event that says where the log stood before this file began, or before lines went missing.
pub(super) const CONTINUED: &str = "audit:continued";

/// A secret that turns the chain's hashes into HMACs, which someone who can only write the file can't make.
#[derive(Clone)]
pub struct Key(hmac::Key);

impl Key {
    /// Takes a random secret, such as the output of `openssl rand -hex 32`.
    ///
    /// # Errors
    /// If it is shorter than 16 bytes.
    pub fn new(secret: impl AsRef<[u8]>) -> Result<Self> {
        if secret.as_ref().len() < MIN_KEY_BYTES {
            let message = format!("the audit log's key must have at least {MIN_KEY_BYTES} bytes");
            return Err(Error::new(ErrorCode::InvalidParameter, message));
        }
        Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, secret.as_ref())))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}

/// The last entry of a chain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub hash: String,
    pub seq: u64,
}

impl Head {
    /// What the first entry follows.
    pub fn genesis() -> Self {
        Self { hash: "0".repeat(64), seq: 0 }
    }

    /// Adds the line for an event, which is given as canonical JSON.
    pub fn append(&mut self, event: &[u8], key: Option<&Key>, lines: &mut Vec<u8>) -> std::io::Result<()> {
        let (seq, previous) = (self.seq.saturating_add(1), &self.hash);
        let hash = hash(previous, seq, event, key);
        lines.extend_from_slice(br#"{"event":"#);
        lines.extend_from_slice(event);
        writeln!(lines, r#","hash":"{hash}","prevHash":"{previous}","seq":{seq}}}"#)?;
        *self = Self { hash, seq };
        Ok(())
    }
}

/// One line. The hash would not cover any further field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Entry<'a> {
    pub seq: u64,
    pub prev_hash: String,
    #[serde(borrow)]
    pub event: &'a RawValue,
    pub hash: String,
}

impl Entry<'_> {
    /// The SDKs write what they hash, but spell a few numbers differently. So the text is tried as it stands first.
    pub fn has_right_hash(&self, key: Option<&Key>) -> bool {
        let is_hashed = |event: &[u8]| hash(&self.prev_hash, self.seq, event, key) == self.hash;
        is_hashed(self.event.get().as_bytes())
            || matimo_spec::validate::parse_exact(self.event.get())
                .is_ok_and(|event| is_hashed(&canonical::to_vec(&event, Secrets::Kept)))
    }
}

/// Whether a last line without its line end is what a crash leaves of an entry. After a power cut,
/// some file systems give zeros for what was not stored.
pub(super) fn is_torn(line: &[u8]) -> bool {
    let written = &line[..line.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)];
    let starts_like = |start: &&[u8]| written.starts_with(start) || start.starts_with(written);
    let is_cut_short = serde_json::from_slice::<serde::de::IgnoredAny>(written).err().is_some_and(|error| {
        // A number that is cut after its `-`, `.` or `e` is reported as invalid.
        error.is_eof()
            || (error.column() >= written.len() && written.last().is_some_and(|last| b"-+.eE".contains(last)))
    });
    [&br#"{"event":"#[..], br#"{"seq":"#].iter().any(starts_like) && is_cut_short
}

fn hash(previous: &str, seq: u64, event: &[u8], key: Option<&Key>) -> String {
    let end = format!(r#","seq":{seq}}}"#);
    let parts = [previous.as_bytes(), br#"{"event":"#, event, end.as_bytes()];
    let Some(Key(key)) = key else { return sha256(&parts) };
    let mut context = hmac::Context::with_key(key);
    parts.iter().for_each(|part| context.update(part));
    hex(context.sign().as_ref())
}

pub(super) fn sha256(parts: &[&[u8]]) -> String {
    let mut context = digest::Context::new(&digest::SHA256);
    parts.iter().for_each(|part| context.update(part));
    hex(context.finish().as_ref())
}

fn hex(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() * 2);
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    text.extend(nibbles.map(|nibble| char::from(b"0123456789abcdef"[usize::from(nibble)])));
    text
}
