//! Writing files so that a failure leaves nothing half done.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};

use super::{access, lock};
use crate::builtin::{Place, read_all};

const MAX_NUMBERED_COPIES: usize = 10_000;

pub fn create(place: &Place, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = place.relative.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        place.root.create_dir_all(folder)?;
    }
    write_new(&place.root, &place.relative, bytes, false).map(drop)
}

pub fn backup(place: &Place, original: &File, bytes: &[u8]) -> io::Result<PathBuf> {
    let (path, copy) = write_beside(place, "backup", bytes)?;
    // If it fails, the copy stays private.
    let _ = access::copy(original, &copy);
    Ok(path)
}

/// A rename is atomic, so a reader sees the old file or the new one. But it makes a new file, so
/// one that has other names, or whose access can't be copied, is overwritten instead.
pub fn replace(place: &Place, file: &File, old: &[u8], new: &[u8]) -> io::Result<()> {
    if cfg!(target_os = "linux") && other_names(file)? == 0 {
        let (path, draft) = write_beside(place, "matimo-draft", new)?;
        let is_renamed = access::copy(file, &draft).is_ok()
            && ensure_unchanged(place, file, old).is_ok()
            && place.root.rename(&path, &place.root, &place.relative).is_ok();
        if is_renamed {
            return Ok(());
        }
        place.root.remove_file(&path)?;
    }
    overwrite(place, file, old, new)
}

/// Until the new text is on disk the old one is kept beside it, in case of a crash.
fn overwrite(place: &Place, file: &File, old: &[u8], new: &[u8]) -> io::Result<()> {
    let (original, _) = write_beside(place, "matimo-original", old)?;
    let permissions = file.metadata()?.permissions();
    let mut outcome = ensure_unchanged(place, file, old);
    if outcome.is_ok() {
        outcome = set_content(file, new);
        if let Err(error) = &outcome
            && set_content(file, old).is_err()
        {
            let original = place.spell(&original);
            return Err(io::Error::new(error.kind(), format!("{error}; its old content is in `{original}`")));
        }
        // Writing clears the set-user-ID bit, which only the owner can set again.
        let _ = file.set_permissions(permissions);
    }
    let _ = place.root.remove_file(&original);
    outcome
}

/// Editors take no lock, and writing the copy takes long enough for one to save.
fn ensure_unchanged(place: &Place, mut file: &File, old: &[u8]) -> io::Result<()> {
    file.rewind()?;
    if read_all(file)? == old && lock::is_at(place, file)? {
        return Ok(());
    }
    Err(io::Error::other("another program changed it just now, so this edit was not made"))
}

fn set_content(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// How many more hard links the file has, where the system says.
pub fn other_names(file: &File) -> io::Result<u64> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?).saturating_sub(1));
    #[cfg(not(unix))]
    return file.metadata().map(|_| 0);
}

/// Writes `NAME.extension`, or the first numbered name that is free, for our own user alone.
fn write_beside(place: &Place, extension: &str, bytes: &[u8]) -> io::Result<(PathBuf, File)> {
    for number in 1..=MAX_NUMBERED_COPIES {
        let mut path = place.relative.with_added_extension(extension);
        if number > 1 {
            path.add_extension(number.to_string());
        }
        match write_new(&place.root, &path, bytes, true) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|file| (path, file)),
        }
    }
    Err(io::Error::other(format!("it already has {MAX_NUMBERED_COPIES} `.{extension}` files")))
}

/// Never overwrites a file, or follows a link at `path`.
fn write_new(root: &Dir, path: &Path, bytes: &[u8], is_private: bool) -> io::Result<File> {
    let mut options = OpenOptions::new();
    if is_private {
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let file = root.open_with(path, options.write(true).create_new(true))?.into_std();
    set_content(&file, bytes).map(|()| file).inspect_err(|_| drop(root.remove_file(path)))
}
