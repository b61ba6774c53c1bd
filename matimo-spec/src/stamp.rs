//! Telling whether a folder of definitions is still as it was compiled.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

/// A digest of the names and sizes of the files under `root` that may be definitions. Reading them
/// would slow a program's start, and their dates would make builds differ.
pub fn stamp(root: &Path) -> io::Result<u64> {
    let (mut digest, is_folder) = (DefaultHasher::new(), root.is_dir());
    for name in crate::find::candidates(root)? {
        let size = fs::metadata(if is_folder { root.join(&name) } else { root.to_owned() })?.len();
        digest.write(name.as_os_str().as_encoded_bytes());
        digest.write(&size.to_le_bytes());
    }
    Ok(digest.finish())
}
