//! Taking turns at a file with other calls and other processes. The system's lock is on the file
//! itself, so it leaves nothing behind and ends with the process that held it.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use matimo::{Context, Result};

use crate::builtin::{Place, open_file, stop_if_cancelled};

const RETRY_INTERVAL: Duration = Duration::from_millis(5);

/// A file that is open for writing, and that no other edit has.
pub struct Locked {
    pub file: File,
    pub place: Place,
    pub _turn: MutexGuard<'static, ()>,
}

/// Calls in this process queue here, where they hold no file descriptor.
pub fn turn() -> MutexGuard<'static, ()> {
    static EDITING: Mutex<()> = Mutex::new(());
    EDITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for the file until the call is cancelled. Other files can be edited meanwhile.
pub fn open(context: &Context, path: &str) -> Result<Locked> {
    loop {
        let turn = turn();
        let place = Place::find(context, "filePath", path)?;
        if let Some(file) = try_open(&place).map_err(|error| place.error(error))? {
            return Ok(Locked { file, place, _turn: turn });
        }
        drop((place, turn));
        std::thread::sleep(RETRY_INTERVAL);
        stop_if_cancelled(context)?;
    }
}

fn try_open(place: &Place) -> io::Result<Option<File>> {
    if place.root.metadata(&place.relative)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let file = open_file(&place.root, &place.relative, true)?;
    match file.try_lock() {
        // The last holder may have renamed a new file into its place.
        Ok(()) => Ok(is_at(place, &file)?.then_some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(io::Error::new(error.kind(), format!("it can't be locked: {error}"))),
    }
}

/// Whether the path still leads to this file.
#[cfg(unix)]
pub fn is_at(place: &Place, file: &File) -> io::Result<bool> {
    use cap_std::fs::{Metadata, MetadataExt};
    let (named, open) = (place.root.metadata(&place.relative)?, Metadata::from_file(file)?);
    Ok((named.dev(), named.ino()) == (open.dev(), open.ino()))
}

/// Here files are edited in place, so no edit changes where a path leads.
#[cfg(not(unix))]
pub fn is_at(_: &Place, _: &File) -> io::Result<bool> {
    Ok(true)
}
