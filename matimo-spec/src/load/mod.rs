//! From files to checked tools: find, parse, check.
//!
//! [`check`] reports every problem in every file at once. The tools that it returns need no
//! further checks before they run.

mod braces;
mod check;
mod claims;
mod diagnostic;
mod editor;
mod file;
mod findings;
mod keys;
mod library;
mod providers;
mod run;
mod source;
mod table;
#[doc(hidden)]
pub mod yaml;

use std::path::{Path, PathBuf};

pub use crate::Filter;
use crate::find::Found;
use crate::{Definition, Types};
pub use braces::literal_template;
pub use check::sounds_secret;
pub use diagnostic::{Diagnostic, Severity};
pub use editor::format_schema;
use file::Files;
use run::{Candidate, Run, slashed};

/// What the checker found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The tools without errors, by root and then by path.
    pub tools: Vec<CheckedTool>,
    /// Errors and warnings, by file and then by line.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read, tool or not, good or bad.
    pub files: Vec<PathBuf>,
    /// The named types, which all the tools share. Without a filter, those that no tool uses are here too.
    pub types: Types,
}

impl Report {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// A tool without errors, and where it came from.
#[derive(Clone, Debug)]
pub struct CheckedTool {
    /// The tool.
    pub definition: Definition,
    /// Its file: the root joined with the path under it.
    pub file: PathBuf,
    /// Its Rust modules and then its function, from [`tool_path`](crate::naming::tool_path).
    pub path: Vec<String>,
    /// A function tool's `.rs` file, if that exists.
    pub handler: Option<PathBuf>,
}

/// Checks the wanted tools under these roots, each a folder or a single file. A file that is
/// reached twice counts once.
pub fn check(roots: &[PathBuf], filter: &Filter) -> Report {
    let mut run = Run::new(Files::Disk, filter.clone());
    for root in roots {
        run.root(root);
    }
    run.finish(roots.first().map(PathBuf::as_path))
}

/// Checks one definition given as text. `file` names it in diagnostics, and the disk is touched
/// only to look for a handler beside it.
pub fn check_source(file: &Path, source: &str) -> Report {
    check_in_memory([(file, source)], true)
}

/// Checks files given as text, each with its path under a root that need not exist. They may be
/// tools and the files of types that those refer to.
pub fn check_sources(files: &[(PathBuf, String)]) -> Report {
    check_in_memory(files.iter().map(|(file, source)| (&**file, &**source)), false)
}

fn check_in_memory<'a>(files: impl IntoIterator<Item = (&'a Path, &'a str)> + Clone, is_root: bool) -> Report {
    let mut run = Run::new(Files::in_memory(files.clone()), Filter::default());
    for (file, _) in files {
        let found = Found { relative: file.to_owned(), real: file.to_owned(), is_inside_a_tool: false };
        run.file(Path::new(""), Candidate { file: file.to_owned(), found, is_root, label: slashed(file) });
    }
    run.finish(None)
}
