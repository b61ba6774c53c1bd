//! Keeping the file tools inside the operator's folders.
//!
//! A path is first resolved in the ordinary way, to learn which root it is under. It is then opened
//! through a handle on that root, which refuses to leave it, so a link that is swapped in between
//! the two steps leads nowhere.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::{env, fmt};

use cap_std::fs::{Dir, OpenOptions};

use crate::{Context, Error, Result};

const VARIABLE: &str = "MATIMO_FILE_ROOTS";
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_PATH_BYTES: usize = 4096;

/// The folders that the `builtin` pack's file tools may use. Give it to
/// [`ClientBuilder::state`](crate::ClientBuilder::state).
///
/// A client without one uses the folders in `MATIMO_FILE_ROOTS`, or else the working folder.
///
/// ```
/// let client = matimo::Client::builder().state(matimo::tools::Roots::new(["docs", "src"])).build()?;
/// # Ok::<(), matimo::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roots(Vec<PathBuf>);

impl Roots {
    /// These folders and everything under them. Relative arguments start at the first.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self(folders.into_iter().map(Into::into).collect())
    }

    fn of(context: &Context) -> Result<Self> {
        if let Some(roots) = context.state::<Self>() {
            return Ok(roots.clone());
        }
        if let Some(list) = env::var_os(VARIABLE).filter(|it| !it.is_empty() && context.client().reads_environment()) {
            return Ok(Self::new(env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty())));
        }
        let folder = env::current_dir()?;
        // Desktop programs start their servers at `/`, which no one chose to share.
        match folder.parent() {
            Some(_) => Ok(Self(vec![folder])),
            None => Err(Error::failed(format!("the working folder is the whole file system; set {VARIABLE}"))),
        }
    }

    fn resolved(&self) -> Result<Vec<PathBuf>> {
        let unusable = |root: &Path, error| Error::failed(format!("can't use the root `{}`: {error}", root.display()));
        self.0.iter().map(|root| root.canonicalize().map_err(|error| unusable(root, error))).collect()
    }
}

/// A path under a root. It need not exist.
pub(crate) struct Place {
    pub root: Dir,
    /// From the root, without links; `.` for the root itself.
    pub relative: PathBuf,
    root_path: PathBuf,
    is_in_first_root: bool,
    is_behind_link: bool,
}

impl Place {
    /// Where the path in the argument `parameter` leads.
    pub fn find(context: &Context, parameter: &str, path: &str) -> Result<Self> {
        if path.len() > MAX_PATH_BYTES || path.contains('\0') {
            return Err(Error::invalid_parameter(parameter, "is too long for a path, or holds a NUL character"));
        }
        let roots = Roots::of(context)?.resolved()?;
        let outside = || {
            Error::invalid_parameter(
                parameter,
                format_args!("is outside the folders that this tool may use: {roots:?}"),
            )
        };
        let given = match (Path::new(path).strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.into(),
        };
        let given = roots.first().ok_or_else(outside)?.join(given);
        let real = without_links(&given).ok_or_else(outside)?;
        let (index, relative) = (0..)
            .zip(&roots)
            .find_map(|(index, root)| Some((index, real.strip_prefix(root).ok()?)))
            .ok_or_else(outside)?;
        Ok(Self {
            root: Dir::open_ambient_dir(&roots[index], cap_std::ambient_authority())?,
            relative: if relative.as_os_str().is_empty() { ".".into() } else { relative.into() },
            root_path: roots[index].clone(),
            is_in_first_root: index == 0,
            is_behind_link: given.ancestors().any(Path::is_symlink),
        })
    }

    pub fn absolute(&self) -> PathBuf {
        self.root_path.join(&self.relative).components().collect()
    }

    /// For an approver, who must see where a link leads.
    pub fn describe(&self) -> String {
        format!("{:?}{}", self.absolute(), if self.is_behind_link { " (reached through a link)" } else { "" })
    }

    /// A path from this place's root, written so that it can be given back as an argument.
    pub fn spell(&self, relative: &Path) -> String {
        let relative = relative.strip_prefix(".").ok().filter(|it| !it.as_os_str().is_empty()).unwrap_or(relative);
        let is_plain = self.is_in_first_root && !relative.starts_with("~");
        if is_plain { relative.into() } else { self.root_path.join(relative) }.display().to_string()
    }

    /// An error that names this place.
    pub fn error(&self, error: io::Error) -> Error {
        io::Error::new(error.kind(), format!("`{self}`: {error}")).into()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(&self.relative))
    }
}

/// Resolves the part of a path that exists, and keeps the rest if it only goes down.
fn without_links(path: &Path) -> Option<PathBuf> {
    let (existing, real) = path.ancestors().find_map(|it| Some((it, it.canonicalize().ok()?)))?;
    let rest = path.strip_prefix(existing).ok()?;
    rest.components().all(|part| matches!(part, Component::Normal(_))).then(|| real.iter().chain(rest).collect())
}

/// The whole of a regular file.
pub(crate) fn read_file(folder: &Dir, path: &Path) -> io::Result<Vec<u8>> {
    read_all(&open_file(folder, path, false)?)
}

/// Opens a regular file that is not too large to read.
pub(crate) fn open_file(folder: &Dir, path: &Path, to_write: bool) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // Opening a named pipe would wait for ever.
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = folder.open_with(path, options.read(true).write(to_write))?.into_std();
    match file.metadata()? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > MAX_FILE_BYTES => Err(too_large()),
        _ => Ok(file),
    }
}

pub(crate) fn read_all(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20))
}
