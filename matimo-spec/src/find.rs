//! Finding the files that may be definitions. This needs no YAML parser, so a compiled program
//! can notice files that were added since it was built.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Every file under `root` that may be a tool or hold shared types, sorted and relative to `root`. For a root that
/// is itself a file, that is the file's name.
///
/// Hidden files and folders, `node_modules` and Cargo's `target` are passed over. Links are
/// followed, and each folder is entered once.
pub fn candidates(root: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(walk(root)?.into_iter().filter(|file| !file.is_inside_a_tool).map(|file| file.relative).collect())
}

/// A file or folder under a root.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Found {
    pub relative: PathBuf,
    /// Its path with no link in it, by which it is recognised when it is reached again.
    pub real: PathBuf,
    /// It is in or below a tool's own folder, and is no definition itself.
    pub is_inside_a_tool: bool,
}

impl Found {
    fn new(relative: PathBuf, real: PathBuf) -> Self {
        Self { relative, real, is_inside_a_tool: false }
    }
}

pub(crate) fn walk(root: &Path) -> io::Result<Vec<Found>> {
    if !fs::metadata(root)?.is_dir() {
        return Ok(vec![Found::new(root.file_name().unwrap_or_default().into(), resolved(root.into()))]);
    }
    let mut found = Vec::new();
    let mut entered = HashSet::new();
    let mut waiting = VecDeque::from([(Found::new(PathBuf::new(), root.canonicalize()?), false)]);
    while let Some((folder, inside_a_tool)) = waiting.pop_front() {
        if !entered.insert(folder.real.clone()) {
            continue;
        }
        let listing = Listing::read(&folder).map_err(|error| match folder.relative.as_os_str().is_empty() {
            true => error,
            false => io::Error::new(error.kind(), format!("{}: {error}", folder.relative.display())),
        })?;
        let has_neighbours = listing.loose.len() + listing.folders.len() + listing.links.len() > 0;
        let inside_a_tool =
            inside_a_tool || has_neighbours && listing.definitions.iter().any(|file| !is_provider(&file.real));
        found.extend(listing.definitions);
        let loose = listing.loose.into_iter();
        found.extend(loose.map(|file| Found { is_inside_a_tool: inside_a_tool, ..file }));
        // Links wait until last, so that a folder is known by its real name if it has one here.
        for folder in listing.folders.into_iter().rev() {
            waiting.push_front((folder, inside_a_tool));
        }
        waiting.extend(listing.links.into_iter().map(|link| (link, inside_a_tool)));
    }
    found.sort();
    Ok(found)
}

/// A broken link stays as it is, to be reported when it is read.
fn resolved(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

/// Whether the file's name alone makes it a definition, and its folder that tool's own.
pub(crate) fn is_definition(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    (stem.eq_ignore_ascii_case("definition") || stem.eq_ignore_ascii_case("tool"))
        && has_extension(file, &["yaml", "yml", "json"])
}

#[cfg(feature = "load")]
pub(crate) fn is_json(file: &Path) -> bool {
    has_extension(file, &["json"])
}

/// Whether the name is one that an editor, or a habit from elsewhere, gives a definition by mistake.
pub(crate) fn is_misnamed(file: &Path) -> bool {
    has_extension(file, &["jsonc", "json5", "yam", "ymal", "yalm"])
        || has_extension(file, &["txt"])
            && has_extension(file.file_stem().unwrap_or_default().as_ref(), &["yaml", "yml", "json"])
}

pub(crate) fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    let extension = file.extension().unwrap_or_default();
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// What matters in one folder, each list sorted.
#[derive(Default)]
struct Listing {
    definitions: Vec<Found>,
    loose: Vec<Found>,
    folders: Vec<Found>,
    links: Vec<Found>,
}

impl Listing {
    fn read(folder: &Found) -> io::Result<Self> {
        let mut entries = fs::read_dir(&folder.real)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let mut listing = Self::default();
        for entry in entries {
            let (name, path, kind) = (PathBuf::from(entry.file_name()), entry.path(), entry.file_type()?);
            let list = match kind.is_dir() || kind.is_symlink() && path.is_dir() {
                _ if name.as_os_str().as_encoded_bytes().starts_with(b".") => continue,
                true if is_build_output(&path) => continue,
                true if kind.is_dir() => &mut listing.folders,
                true => &mut listing.links,
                false if is_definition(&name) => &mut listing.definitions,
                false if has_extension(&name, &["yaml", "yml", "json"]) || is_misnamed(&name) => &mut listing.loose,
                false => continue,
            };
            let real = if kind.is_symlink() { resolved(path) } else { path };
            list.push(Found::new(folder.relative.join(name), real));
        }
        Ok(listing)
    }
}

/// A tool or a provider may be called `target`, so the name alone does not decide.
fn is_build_output(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || folder.ends_with("target")
            && (folder.join("CACHEDIR.TAG").exists() || folder.with_file_name("Cargo.toml").exists())
}

/// Whether the file says `type: provider`, which leaves the files around it free to be tools.
pub(crate) fn is_provider(file: &Path) -> bool {
    read(file).is_ok_and(|bytes| says_provider(&String::from_utf8_lossy(&bytes)))
}

pub(crate) fn says_provider(text: &str) -> bool {
    let says_so = |entry: &str| {
        let (key, value) = entry.split_once(':').unwrap_or_default();
        let bare = |c: char| c.is_whitespace() || "\"'\u{feff}".contains(c);
        key.trim_matches(bare) == "type" && value.trim_matches(bare) == "provider"
    };
    let lines = text.split(['\n', '\r']).flat_map(|line| line.split('#').take(1));
    text.contains("provider") && lines.flat_map(|line| line.split([',', '{', '}'])).any(says_so)
}

/// The size of the largest definition file.
pub(crate) const MAX_FILE_BYTES: usize = 4 << 20;

/// Reads a file, but only one byte further than [`MAX_FILE_BYTES`].
pub(crate) fn read(file: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(file)?;
    // Opening a named pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_FILE_BYTES as u64) as usize + 1);
    let mut start = io::Read::take(fs::File::open(file)?, MAX_FILE_BYTES as u64 + 1);
    io::Read::read_to_end(&mut start, &mut bytes)?;
    Ok(bytes)
}
