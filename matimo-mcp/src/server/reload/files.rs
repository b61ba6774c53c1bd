//! Noticing that files have changed.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

/// Changes when a file is added, removed or written.
#[derive(Clone, Copy, PartialEq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Hidden entries are skipped. Links are followed, as a Kubernetes ConfigMap is made of them.
    pub fn of(paths: &[PathBuf]) -> Self {
        let (mut unread, mut seen_folders, mut sum) = (paths.to_vec(), HashSet::new(), 0_u64);
        while let Some(path) = unread.pop() {
            let Ok(metadata) = fs::metadata(&path) else { continue };
            if metadata.is_file() {
                let mut hasher = DefaultHasher::new();
                (&path, metadata.len(), metadata.modified().ok()).hash(&mut hasher);
                // Tools that copy a file's modification time can't copy this.
                #[cfg(unix)]
                std::os::unix::fs::MetadataExt::ctime_nsec(&metadata).hash(&mut hasher);
                sum = sum.wrapping_add(hasher.finish());
            } else if seen_folders.insert(fs::canonicalize(&path).ok()) {
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
                unread.extend(visible.map(|entry| entry.path()));
            }
        }
        Self(sum)
    }
}
