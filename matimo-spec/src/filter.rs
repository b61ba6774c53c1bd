//! Choosing tools by name or by path.

use glob::{MatchOptions, Pattern};

/// Which tools are wanted: those that an include matches (all, if there is none) and no exclude
/// does. A glob with a `/` matches a file's path under its root, or a folder on that path. Any
/// other matches the tool's name.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub(crate) include: Vec<Glob>,
    pub(crate) exclude: Vec<Glob>,
}

impl Filter {
    /// Compiles the globs, or says which one is malformed.
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self, String> {
        let compile = |globs: &[String]| -> Result<_, String> { globs.iter().map(|glob| Glob::new(glob)).collect() };
        Ok(Self { include: compile(include)?, exclude: compile(exclude)? })
    }

    /// Whether a tool from outside the roots is wanted. An include that matches it no longer has to
    /// match a tool under them.
    pub fn offer(&mut self, path: &str, name: &str) -> bool {
        for glob in &mut self.include {
            glob.has_matched |= glob.matches(path, Some(name));
        }
        self.allows(path, name)
    }

    /// The includes that have matched none of the tools that were [offered](Self::offer).
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        self.include.iter().filter(|glob| !glob.has_matched).map(|glob| glob.written.as_str())
    }

    pub(crate) fn allows(&self, path: &str, name: &str) -> bool {
        let matches = |glob: &Glob| glob.matches(path, Some(name));
        (self.include.is_empty() || self.include.iter().any(matches)) && !self.exclude.iter().any(matches)
    }

    /// Whether the file at this path might be wanted, depending on the name inside it.
    #[cfg(feature = "load")]
    pub(crate) fn may_allow(&self, path: &str) -> bool {
        let matches = |glob: &Glob| glob.matches(path, None);
        let may_match = |glob: &Glob| !glob.is_path() || matches(glob);
        (self.include.is_empty() || self.include.iter().any(may_match)) && !self.exclude.iter().any(matches)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Glob {
    pub(crate) written: String,
    pub(crate) has_matched: bool,
    pattern: Pattern,
}

impl Glob {
    fn new(written: &str) -> Result<Self, String> {
        let pattern = Pattern::new(written.trim_start_matches("./").trim_end_matches('/'))
            .map_err(|error| format!("`{written}` is not a glob: {}", error.msg))?;
        Ok(Self { written: written.to_owned(), has_matched: false, pattern })
    }

    fn is_path(&self) -> bool {
        self.written.contains('/')
    }

    /// `path` is written with `/` on every system.
    pub(crate) fn matches(&self, path: &str, name: Option<&str>) -> bool {
        if !self.is_path() {
            return name.is_some_and(|name| self.pattern.matches(name));
        }
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|part| self.pattern.matches_with(part, options))
    }
}
