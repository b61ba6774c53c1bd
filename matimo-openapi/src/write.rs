//! Writing an import into a folder that may hold an earlier one, with edits.
//!
//! A file's first line records the API that it came from and a checksum of the rest, so no other
//! record has to be kept in step with the files.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Error;

const STAMP: &str = "# Imported by matimo from ";

/// What writing did with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is new.
    Created,
    /// It was replaced: it was untouched, or the write was forced.
    Updated,
    /// It was already as it should be.
    Unchanged,
    /// It was edited and is kept. Its operation has not changed since.
    Edited,
    /// It is kept, though the import has something else for it: it was edited and its operation
    /// has changed too, or it did not come from this API.
    Conflict,
    /// It came from this API, which no longer has such an operation or type.
    Stale,
    /// It was stale and untouched, and was pruned.
    Removed,
}

/// What writing may do to the files that are there.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overwrite {
    /// Replace edited files too.
    pub force: bool,
    /// Remove the stale files that are untouched.
    pub prune: bool,
}

/// A file that an import wrote.
struct Stamped<'a> {
    api: &'a str,
    checksum: &'a str,
    content: &'a str,
}

impl<'a> Stamped<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (first, content) = text.strip_prefix(STAMP)?.split_once('\n')?;
        let (api, checksum) = first.strip_suffix(')')?.rsplit_once(" (")?;
        Some(Self { api, checksum, content })
    }

    fn is_untouched(&self) -> bool {
        self.checksum == checksum(self.content)
    }
}

fn checksum(content: &str) -> String {
    format!("{:08x}", crc32fast::hash(content.as_bytes()))
}

/// The files of one import, whatever they were imported from.
#[derive(Clone, Debug, Default)]
pub struct FileSet {
    /// The API's name, which marks a file as coming from it.
    pub api: String,
    /// The path of each file under the import's folder, and its text.
    pub files: Vec<(PathBuf, String)>,
    /// The files that an import without filters would write. Any other from this API is stale.
    pub planned: HashSet<PathBuf>,
}

impl FileSet {
    /// Writes the files under `folder`, and says what became of each file, by its path in there.
    ///
    /// # Errors
    ///
    /// If a file can't be read or written. Nothing is written if a file or its folder is a link,
    /// which could lead elsewhere.
    pub fn write(&self, folder: &Path, overwrite: Overwrite) -> Result<Vec<(PathBuf, Outcome)>, Error> {
        let mut outcomes = Vec::new();
        for (file, text) in &self.files {
            let mut parts = file.ancestors().filter(|part| !part.as_os_str().is_empty());
            if let Some(link) = parts.find(|part| folder.join(part).is_symlink()) {
                return Err(Error::at(&folder.join(link), "it is a link, and an import writes only inside its folder"));
            }
            let existing = read(&folder.join(file))?;
            outcomes.push((file.clone(), self.outcome(existing.as_deref(), text, overwrite.force)));
        }
        for ((file, text), (_, outcome)) in self.files.iter().zip(&outcomes) {
            if matches!(outcome, Outcome::Created | Outcome::Updated) {
                let path = folder.join(file);
                let text = format!("{STAMP}{} ({})\n{text}", self.api, checksum(text));
                let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
                written.map_err(|error| Error::at(&path, error))?;
            }
        }
        outcomes.extend(self.sweep(folder, overwrite.prune)?);
        Ok(outcomes)
    }

    /// Finds the stale files. With `prune`, removes those that are untouched, unless a file that stays
    /// still refers to them.
    fn sweep(&self, folder: &Path, prune: bool) -> Result<Vec<(PathBuf, Outcome)>, Error> {
        let (mut stale, mut removable, mut staying) = (Vec::new(), Vec::new(), Vec::new());
        for file in yaml_files(folder).into_iter().filter(|file| prune || !self.planned.contains(file)) {
            let text = read(&folder.join(&file))?.unwrap_or_default();
            let stamped = Stamped::read(&text).filter(|it| it.api == self.api && !self.planned.contains(&file));
            stale.extend(stamped.as_ref().map(|_| file.clone()));
            match stamped.is_some_and(|stamped| prune && stamped.is_untouched()) {
                true => removable.push((file, text)),
                false => staying.push(text),
            }
        }
        while !staying.is_empty() && !removable.is_empty() {
            let named: HashSet<_> = staying.iter().flat_map(|text| referred_files(text)).collect();
            let is_named =
                |file: &Path| file.file_name().and_then(|name| name.to_str()).is_some_and(|name| named.contains(name));
            let needed = removable.extract_if(.., |(file, _)| is_named(file)).map(|(_, text)| text).collect();
            staying = needed;
        }
        let removed: HashSet<_> = removable.into_iter().map(|(file, _)| file).collect();
        for path in removed.iter().map(|file| folder.join(file)) {
            fs::remove_file(&path).map_err(|error| Error::at(&path, error))?;
        }
        let outcome = |file: &PathBuf| if removed.contains(file) { Outcome::Removed } else { Outcome::Stale };
        Ok(stale.iter().map(|file| (file.clone(), outcome(file))).collect())
    }

    fn outcome(&self, existing: Option<&str>, text: &str, force: bool) -> Outcome {
        let Some(existing) = existing else {
            return Outcome::Created;
        };
        match Stamped::read(existing).filter(|stamped| stamped.api == self.api) {
            Some(stamped) if stamped.content == text && stamped.is_untouched() => Outcome::Unchanged,
            Some(stamped) if stamped.content == text || stamped.is_untouched() => Outcome::Updated,
            _ if force => Outcome::Updated,
            Some(stamped) if stamped.checksum == checksum(text) => Outcome::Edited,
            _ => Outcome::Conflict,
        }
    }
}

/// The names of the files that the `$ref`s in a text point into.
fn referred_files(text: &str) -> impl Iterator<Item = &str> {
    text.split("#/").filter_map(|before| before.rsplit(['/', ' ', '\'', '"']).next())
}

/// A file's text, if it exists. What Git or an editor does on Windows is not an edit.
fn read(path: &Path) -> Result<Option<String>, Error> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::at(path, error)),
    }
}

/// The YAML files where an import puts them: in the folder and in those directly below it.
fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let entries = |below: PathBuf| {
        let entries = fs::read_dir(folder.join(&below)).into_iter().flatten().flatten();
        entries.filter_map(move |entry| Some((below.join(entry.file_name()), entry.file_type().ok()?)))
    };
    let folders = entries(PathBuf::new()).filter(|(_, kind)| kind.is_dir()).map(|(path, _)| path);
    let found = folders.chain([PathBuf::new()]).flat_map(entries);
    let is_yaml = |path: &Path| path.extension().is_some_and(|extension| extension == "yaml");
    let mut files: Vec<_> =
        found.filter(|(path, kind)| kind.is_file() && is_yaml(path)).map(|(path, _)| path).collect();
    files.sort();
    files
}
