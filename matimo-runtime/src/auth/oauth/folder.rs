//! A store of tokens in a folder that only its owner can read.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ring::digest::{SHA256, digest};

use crate::store::{Store, StoreError};
use crate::util::BoxFuture;

/// One file for each key. Nothing expires, since a record holds its own times.
pub(super) struct FolderStore(pub PathBuf);

/// The SHA-256 of the text, in hexadecimal.
pub(super) fn hex_digest(text: &str) -> String {
    digest(&SHA256, text.as_bytes()).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl FolderStore {
    async fn with_file<T: Send + 'static>(
        &self,
        key: &str,
        work: impl FnOnce(&Path, &Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (folder, file) = (self.0.clone(), self.0.join(hex_digest(key)));
        let outcome = tokio::task::spawn_blocking(move || work(&folder, &file)).await?;
        Ok(outcome.map_err(|error| format!("{}: {error}", self.0.display()))?)
    }
}

impl Store for FolderStore {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>, StoreError>> {
        Box::pin(self.with_file(key, |_, file| read(file)))
    }

    fn compare_and_swap<'a>(
        &'a self,
        key: &'a str,
        expected: Option<&'a [u8]>,
        new: Option<&'a [u8]>,
        _ttl: Option<Duration>,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        let (expected, new) = (expected.map(<[u8]>::to_vec), new.map(<[u8]>::to_vec));
        Box::pin(self.with_file(key, move |folder, file| {
            let _lock = lock(folder)?;
            let is_current = read(file)? == expected;
            match new {
                Some(new) if is_current => replace(file, &new)?,
                None if is_current && expected.is_some() => fs::remove_file(file)?,
                _ => {}
            }
            Ok(is_current)
        }))
    }
}

fn read(file: &Path) -> io::Result<Option<Vec<u8>>> {
    fs::read(file).map(Some).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })
}

/// Makes the folder if need be, and keeps other processes from changing it until the file is dropped.
fn lock(folder: &Path) -> io::Result<File> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let lock = private_file().create(true).open(folder.join("lock"))?;
    lock.lock()?;
    Ok(lock)
}

/// All at once, so that a crash leaves the old tokens or the new.
fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let partial = file.with_extension("partial");
    // One that a crash left behind may have been opened up since.
    let _ = fs::remove_file(&partial);
    let mut writer = private_file().create_new(true).open(&partial)?;
    writer.write_all(content)?;
    writer.sync_all()?;
    fs::rename(partial, file)
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}
