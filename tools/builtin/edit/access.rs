//! Giving a new file all that decides who may use an old one.

use std::fs::File;
use std::io;

/// Copies the owner, the extended attributes, which hold ACLs and security labels, and the mode.
#[cfg(target_os = "linux")]
pub fn copy(from: &File, to: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr};

    let (wanted, own) = (from.metadata()?, to.metadata()?);
    if (own.uid(), own.gid()) != (wanted.uid(), wanted.gid()) {
        fchown(to, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    // A new file may have inherited its folder's default ACL.
    let (kept, inherited) = (attributes(from)?, attributes(to)?);
    for name in inherited.keys().filter(|name| !kept.contains_key(*name)) {
        fremovexattr(to, &name[..])?;
    }
    for (name, value) in kept.iter().filter(|(name, value)| inherited.get(*name) != Some(value)) {
        fsetxattr(to, &name[..], value, XattrFlags::empty())?;
    }
    to.set_permissions(wanted.permissions())
}

/// Other systems keep ACLs where we can't read them.
#[cfg(not(target_os = "linux"))]
pub fn copy(_: &File, _: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
fn attributes(file: &File) -> io::Result<std::collections::BTreeMap<Vec<u8>, Vec<u8>>> {
    use rustix::fs::{fgetxattr, flistxattr};

    /// Linux's limit, both for a value and for the list of names.
    const MAX_BYTES: usize = 64 << 10;

    let (mut names, mut value) = (vec![0; MAX_BYTES], vec![0; MAX_BYTES]);
    let length = match flistxattr(file, &mut names[..]) {
        Err(rustix::io::Errno::NOTSUP) => 0,
        length => length?,
    };
    let read = |name: &[u8]| {
        let length = fgetxattr(file, name, &mut value[..])?;
        Ok((name.to_vec(), value[..length].to_vec()))
    };
    names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(read).collect()
}
