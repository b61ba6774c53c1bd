//! From files to checked tools: find, parse, check.
//!
//! [`check`] reports every problem in every file at once. The tools that it returns need no
//! further checks before they run.

mod braces;
mod check;
mod diagnostic;
mod editor;
mod file;
mod findings;
mod keys;
mod providers;
mod source;
mod table;
#[doc(hidden)]
pub mod yaml;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

pub use crate::Filter;
use crate::find::Found;
use crate::{Definition, find, naming};
pub use braces::literal_template;
pub use diagnostic::{Diagnostic, Severity};
pub use editor::format_schema;
use file::ToolFile;
use providers::Providers;

/// What the checker found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The tools without errors, by root and then by path.
    pub tools: Vec<CheckedTool>,
    /// Errors and warnings, by file and then by line.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read, tool or not, good or bad.
    pub files: Vec<PathBuf>,
}

impl Report {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn add(&mut self, tool: ToolFile, file: &Path, path: Vec<String>) {
        let failed = tool.diagnostics.iter().any(Diagnostic::is_error);
        self.diagnostics.extend(tool.diagnostics);
        if !failed && tool.provider.is_none() {
            self.tools.push(CheckedTool {
                definition: tool.definition,
                file: file.to_owned(),
                path,
                handler: tool.handler,
            });
        }
    }
}

/// A tool without errors, and where it came from.
#[derive(Clone, Debug)]
pub struct CheckedTool {
    /// The tool.
    pub definition: Definition,
    /// Its file: the root joined with the path under it.
    pub file: PathBuf,
    /// Its Rust modules and then its function, from [`naming::tool_path`].
    pub path: Vec<String>,
    /// A function tool's `.rs` file, if that exists.
    pub handler: Option<PathBuf>,
}

/// Checks the wanted tools under these roots, each a folder or a single file. A file that is
/// reached twice counts once.
pub fn check(roots: &[PathBuf], filter: &Filter) -> Report {
    let mut run = Run {
        filter: filter.clone(),
        report: Report::default(),
        claims: Claims::default(),
        providers: Providers::default(),
        seen: HashSet::new(),
    };
    for root in roots {
        run.root(root);
    }

    if let Some(root) = roots.first() {
        for glob in run.filter.unmatched() {
            run.report.diagnostics.push(Diagnostic::about_file(
                root,
                format!("no tool matches `{glob}`"),
                "a glob with a `/` matches a path under the root, and any other a tool's `name`",
            ));
        }
    }
    run.report
}

/// Checks one definition given as text. `file` names it in diagnostics, and the disk is touched
/// only to look for a handler beside it.
pub fn check_source(file: &Path, source: &str) -> Report {
    let mut report = Report { files: vec![file.to_owned()], ..Report::default() };
    if let Some(tool) = ToolFile::check(file, source.as_bytes(), true, &Default::default()) {
        let path = naming::tool_path([], &tool.definition.name);
        report.add(tool, file, path);
    }
    report
}

struct Run {
    filter: Filter,
    report: Report,
    claims: Claims,
    providers: Providers,
    /// The real paths of the files read so far.
    seen: HashSet<PathBuf>,
}

impl Run {
    fn root(&mut self, root: &Path) {
        let found = match find::walk(root) {
            Ok(found) => found,
            Err(error) => {
                let help = "give a folder of tool definitions, or one definition file";
                let message = format!("cannot read the tools: {error}");
                let diagnostic = Diagnostic::about_file(root, message, help);
                return self.report.diagnostics.push(diagnostic);
            }
        };
        let is_folder = root.is_dir();
        let mut is_empty = true;
        for Found { relative, real } in found {
            is_empty &= !self.file(root, is_folder.then_some(&relative), real);
        }
        if is_empty {
            self.report.diagnostics.push(Diagnostic::about_file(
                root,
                "there are no tools here".to_owned(),
                "a tool is a `NAME/definition.yaml`, or any YAML file with an `execution` key",
            ));
        }
    }

    /// Checks the file at `relative`, or else the root itself. False if it is surely not a tool.
    fn file(&mut self, root: &Path, relative: Option<&PathBuf>, real: PathBuf) -> bool {
        let file = relative.map_or_else(|| root.to_owned(), |relative| root.join(relative));
        let root_name = Path::new(root.file_name().unwrap_or_default());
        let under_root = slashed(relative.map_or(root_name, PathBuf::as_path));
        let may_be_wanted = self.filter.offer_file(&under_root);
        if !may_be_wanted && !self.filter.seeks_a_name() {
            return true;
        }
        let is_definition = find::is_definition(&file);
        let shared = self.providers.for_file(root, &file, &mut self.report);
        if self.providers.is_provider(&real) {
            return false;
        }
        let Some(mut tool) = ToolFile::read(&file, is_definition || relative.is_none(), &shared.provider) else {
            self.note_read(&file, real);
            return false;
        };
        let name = tool.definition.name.clone();
        // A file too broken to tell its name may be the very one that was asked for.
        let wanted = self.filter.offer(&under_root, &name) || may_be_wanted && name.is_empty();
        if !wanted {
            self.report.files.push(file);
            return true;
        }
        if !self.note_read(&file, real) {
            return true;
        }
        let mut folders: Vec<_> = under_root.split('/').collect();
        folders.truncate(folders.len().saturating_sub(1 + usize::from(is_definition)));
        let path = naming::tool_path(folders, &name);
        if !name.is_empty() {
            let shown = match relative {
                Some(relative) => slashed(&root_name.join(relative)),
                None => under_root,
            };
            if let Err((message, help)) = self.claims.claim(&name, &path, shown) {
                tool.refuse_name(&file, message, help);
            }
        }
        if let Some([first, second]) = &shared.rivals {
            let message = format!("both {} and {} would apply to this tool", first.display(), second.display());
            tool.refuse_name(&file, message, "give each provider file a folder of its own, with its tools".to_owned());
        }
        if shared.is_broken {
            self.report.diagnostics.extend(tool.diagnostics);
        } else {
            self.report.add(tool, &file, path);
        }
        true
    }

    /// Lists the file in the report. False if it was reached before, perhaps by another path.
    fn note_read(&mut self, file: &Path, real: PathBuf) -> bool {
        let is_new = self.seen.insert(real);
        if is_new {
            self.report.files.push(file.to_owned());
        }
        is_new
    }
}

fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// The file that first took each name and each Rust path.
#[derive(Default)]
struct Claims {
    names: HashMap<String, String>,
    tools: HashMap<String, String>,
    modules: HashMap<String, String>,
}

impl Claims {
    /// Takes a name and a path for `file`, or gives the message and help for the clash.
    fn claim(&mut self, name: &str, path: &[String], file: String) -> Result<(), (String, String)> {
        if let Some(first) = self.names.get(name) {
            return Err((
                format!("the name `{name}` is used by both {first} and {file}"),
                "rename one of the two tools, or remove one".to_owned(),
            ));
        }
        self.names.insert(name.to_owned(), file.clone());
        let tool = path.join("::");
        let modules: Vec<_> = (1..path.len()).map(|end| path[..end].join("::")).collect();
        // A tool is a module too, so it can't share its path with a folder.
        let clash = (self.tools.get_key_value(&tool))
            .or_else(|| self.modules.get_key_value(&tool))
            .or_else(|| modules.iter().find_map(|it| self.tools.get_key_value(it)));
        if let Some((path, first)) = clash {
            return Err((
                format!("the Rust path `{path}` is needed by both {first} and {file}"),
                "rename one of the two tools, or move it to another folder".to_owned(),
            ));
        }
        for module in modules {
            self.modules.entry(module).or_insert_with(|| file.clone());
        }
        self.tools.insert(tool, file);
        Ok(())
    }
}
