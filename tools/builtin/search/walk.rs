//! The files under a folder, in order of name. Every step goes through the root's handle, which
//! the `ignore` crate's own walker would not.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::overrides::{Override, OverrideBuilder};
use matimo::{Context, Error, Result};

use super::Params;
use crate::builtin::{Place, read_file, stop_if_cancelled};

/// The `.gitignore` files that apply to an entry, outermost first.
type Ignores = Rc<[Rc<Gitignore>]>;

struct Entry {
    path: PathBuf,
    is_folder: bool,
    ignores: Ignores,
}

pub struct Walk<'a> {
    place: &'a Place,
    globs: Override,
    obeys_git: bool,
    waiting: Vec<Entry>,
    pub unreadable: usize,
}

impl<'a> Walk<'a> {
    pub fn new(place: &'a Place, params: &Params) -> Result<Self> {
        let mut globs = OverrideBuilder::new(&place.relative);
        let wanted = params.file_pattern.iter().map(|glob| ("filePattern", glob.clone()));
        let unwanted = params.exclude_patterns.iter().flatten().map(|glob| ("excludePatterns", format!("!{glob}")));
        for (name, glob) in wanted.chain(unwanted).filter(|(_, glob)| !matches!(glob.as_str(), "" | "!")) {
            let glob = if glob.trim_start_matches('!').starts_with("./") { glob.replacen("./", "/", 1) } else { glob };
            globs.add(&glob).map_err(|error| Error::invalid_parameter(name, format_args!("is not valid: {error}")))?;
        }
        let globs = globs.build().map_err(Error::failed)?;
        let obeys_git = params.include_ignored != Some(true);
        let mut walk = Self { place, globs, obeys_git, waiting: Vec::new(), unreadable: 0 };
        let is_folder = place.root.metadata(&place.relative).map_err(|error| place.error(error))?.is_dir();
        let above: Vec<_> = place.relative.ancestors().skip(1).filter(|_| place.relative != Path::new(".")).collect();
        let ignores = above.into_iter().rev().filter_map(|folder| walk.gitignore(folder)).collect();
        walk.waiting.push(Entry { path: place.relative.clone(), is_folder, ignores });
        Ok(walk)
    }

    pub fn next_file(&mut self, context: &Context) -> Result<Option<PathBuf>> {
        while let Some(entry) = self.waiting.pop() {
            stop_if_cancelled(context)?;
            if !entry.is_folder {
                return Ok(Some(entry.path));
            }
            match self.children(&entry) {
                Ok(children) => self.waiting.extend(children),
                Err(_) => self.unreadable += 1,
            }
        }
        Ok(None)
    }

    /// Last name first, as they are taken from the end.
    fn children(&self, folder: &Entry) -> io::Result<Vec<Entry>> {
        let ignores: Ignores = folder.ignores.iter().cloned().chain(self.gitignore(&folder.path)).collect();
        let mut children = Vec::new();
        for child in self.place.root.read_dir(&folder.path)? {
            let (name, kind) = child.and_then(|child| Ok((child.file_name(), child.file_type()?)))?;
            let (path, is_folder) = (folder.path.join(&name), kind.is_dir());
            let by_git = ignores.iter().rev().map(|file| file.matched(&path, is_folder)).find(|it| !it.is_none());
            let is_ignored =
                by_git.is_some_and(|it| it.is_ignore()) || self.globs.matched(&path, is_folder).is_ignore();
            if (is_folder || kind.is_file()) && !is_ignored && name != ".git" {
                children.push(Entry { path, is_folder, ignores: ignores.clone() });
            }
        }
        children.sort_by(|left, right| right.path.cmp(&left.path));
        Ok(children)
    }

    fn gitignore(&self, folder: &Path) -> Option<Rc<Gitignore>> {
        let bytes = self.obeys_git.then(|| read_file(&self.place.root, &folder.join(".gitignore")))?.ok()?;
        let mut rules = GitignoreBuilder::new(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // Git too passes over a line that it can't read.
            let _ = rules.add_line(None, line);
        }
        rules.build().ok().map(Rc::new)
    }
}
