//! Choosing tools by name or by path.

use glob::{MatchOptions, Pattern};

/// Which tools are wanted: those that an include matches (all, if there is none) and no exclude
/// does. A glob with a `/` matches a file's path under its root, or a folder on that path. Any
/// other matches the tool's name.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    include: Vec<Glob>,
    exclude: Vec<Glob>,
}

impl Filter {
    /// Compiles the globs, or says which one is malformed.
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self, String> {
        let compile = |globs: &[String]| -> Result<_, String> { globs.iter().map(|glob| Glob::new(glob)).collect() };
        Ok(Self { include: compile(include)?, exclude: compile(exclude)? })
    }

    /// Whether this tool is wanted. Each glob that matches it is noted.
    pub fn offer(&mut self, path: &str, name: &str) -> bool {
        let is_included = note_matches(&mut self.include, path, Some(name)) || self.include.is_empty();
        !note_matches(&mut self.exclude, path, Some(name)) && is_included
    }

    /// Whether the file at this path might be wanted, depending on the name inside it.
    #[cfg(feature = "load")]
    pub(crate) fn offer_file(&mut self, path: &str) -> bool {
        let may_match = |glob: &Glob| !glob.is_path() || glob.matches(path, None);
        let may_be_included = self.include.is_empty() || self.include.iter().any(may_match);
        !note_matches(&mut self.exclude, path, None) && may_be_included
    }

    /// Whether it has no globs, and so wants every tool.
    #[cfg(feature = "load")]
    pub(crate) fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// Whether an exclude by name has yet to match, perhaps a tool that a path has ruled out.
    #[cfg(feature = "load")]
    pub(crate) fn seeks_a_name(&self) -> bool {
        self.exclude.iter().any(|glob| !glob.is_path() && !glob.has_matched)
    }

    /// The globs that have matched nothing that was [offered](Self::offer). Each is a mistake: a
    /// mistyped exclude would leave in the very tool that it was meant to keep out.
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        self.include.iter().chain(&self.exclude).filter(|glob| !glob.has_matched).map(|glob| glob.written.as_str())
    }
}

fn note_matches(globs: &mut [Glob], path: &str, name: Option<&str>) -> bool {
    let mut any = false;
    for glob in globs.iter_mut().filter(|glob| glob.matches(path, name)) {
        (glob.has_matched, any) = (true, true);
    }
    any
}

#[derive(Clone, Debug)]
struct Glob {
    written: String,
    has_matched: bool,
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
    fn matches(&self, path: &str, name: Option<&str>) -> bool {
        if !self.is_path() {
            return name.is_some_and(|name| self.pattern.matches(name));
        }
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|part| self.pattern.matches_with(part, options))
    }
}
