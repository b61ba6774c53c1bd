//! Finding the provider files that apply to a tool.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::check::Provider;
use super::file::{self, Files};
use super::findings::Findings;
use super::source::Span;
use super::yaml::Node;
use super::{Diagnostic, Report};
use crate::find;

/// What each folder's tools share. Each provider file is checked once, when it is first needed.
#[derive(Default)]
pub(super) struct Providers {
    by_folder: HashMap<PathBuf, Shared>,
    /// The real paths of the provider files, good or bad.
    files: HashSet<PathBuf>,
}

#[derive(Clone, Default)]
pub(super) struct Shared {
    pub provider: Rc<Provider>,
    /// A provider file has an error, so the tools below it are incomplete.
    pub is_broken: bool,
    /// Two files that apply from one folder, which is a fault only if there is a tool to apply to.
    pub rivals: Option<[PathBuf; 2]>,
}

impl Providers {
    /// What applies to `file`, which is under `root` or is `root` itself.
    pub fn for_file(&mut self, files: &Files<'_>, root: &Path, file: &Path, report: &mut Report) -> Shared {
        match file.parent().filter(|_| file != root) {
            Some(folder) => {
                self.in_folder(files, folder, report, |this, report| this.for_file(files, root, folder, report), true)
            }
            None if matches!(files, Files::Memory { .. }) => Shared::default(),
            None => self.above(&root.canonicalize().unwrap_or_default(), report),
        }
    }

    pub fn is_provider(&self, real_path: &Path) -> bool {
        self.files.contains(real_path)
    }

    /// A tool means the same whichever of its folders is the root, so the search goes on upward,
    /// as far as the folder of the package or repository.
    fn above(&mut self, path: &Path, report: &mut Report) -> Shared {
        let is_top = ["Cargo.toml", ".git"].iter().any(|marker| path.join(marker).exists());
        match path.parent().filter(|folder| !is_top && !is_open_to_all(folder)) {
            Some(folder) => {
                self.in_folder(&Files::Disk, folder, report, |this, report| this.above(folder, report), false)
            }
            None => Shared::default(),
        }
    }

    fn in_folder(
        &mut self,
        files: &Files<'_>,
        folder: &Path,
        report: &mut Report,
        outer: impl FnOnce(&mut Self, &mut Report) -> Shared,
        takes_any_name: bool,
    ) -> Shared {
        if let Some(shared) = self.by_folder.get(folder) {
            return shared.clone();
        }
        let outer = outer(self, report);
        let (mut shared, mut applied) = (outer.clone(), None);
        for file in candidates(files, folder, takes_any_name) {
            let Some((provider, diagnostics)) = check(files, &file, &outer.provider) else { continue };
            shared.is_broken |= diagnostics.iter().any(Diagnostic::is_error);
            if self.files.insert(files.real_path(&file).unwrap_or_else(|| file.clone())) {
                report.files.push(file.clone());
                report.diagnostics.extend(diagnostics);
            }
            if let Some(provider) = provider.filter(|provider| *provider != *outer.provider) {
                shared.rivals = applied.replace(file.clone()).map(|first| [first, file]).or(shared.rivals);
                shared.provider = Rc::new(provider);
            }
        }
        self.by_folder.insert(folder.to_owned(), shared.clone());
        shared
    }
}

/// The provider, unless the file does not parse, and its diagnostics. `None` if it is no provider after all.
fn check(files: &Files<'_>, file: &Path, outer: &Provider) -> Option<(Option<Provider>, Vec<Diagnostic>)> {
    let source = match files.read(file) {
        Ok(source) => source,
        Err(unreadable) => return Some((None, vec![*unreadable])),
    };
    let findings = Findings::new(file, &source);
    let provider = match file::parse(file, &source, &findings).as_deref() {
        None => None,
        Some([document, others @ ..]) if file::is_provider(document) => {
            for other in others {
                findings.error(other.at, "the file holds more than one YAML document", "give each a file of its own");
            }
            if let Some(at) = file::find_tool(document) {
                findings.error(at, file::MISPLACED.0, file::MISPLACED.1);
            }
            Some(Provider::read(document, file, outer, &findings))
        }
        Some([]) if has_usual_name(file) => {
            findings.error(Span::at(0), "the provider file is empty", "start it with `type: provider`, or delete it");
            None
        }
        Some([document]) if lacks_its_type(file, document) => {
            let message = "this looks like a provider file, but it does not say so, and its tools would get nothing";
            findings.error(document.at, message, "add the line `type: provider`, or give the file another name");
            None
        }
        Some(_) => return None,
    };
    Some((provider, findings.finish()))
}

fn has_usual_name(file: &Path) -> bool {
    file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("provider"))
}

fn lacks_its_type(file: &Path, document: &Node<'_>) -> bool {
    let has = |key: &&str| document.get(key).is_some();
    let shared = ["authentication", "error_handling", "errors", "headers", "mcp", "oauth", "success_when"];
    has_usual_name(file) && shared.iter().any(has) && !["execution", "parameters"].iter().any(has)
}

/// The files in a folder that seem to be providers, sorted.
fn candidates(files: &Files<'_>, folder: &Path, takes_any_name: bool) -> Vec<PathBuf> {
    if let Files::Memory { providers, .. } = files {
        return providers.iter().filter(|file| file.parent() == Some(folder)).map(PathBuf::from).collect();
    }
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.map(|entry| PathBuf::from(entry.file_name())).filter(|name| {
        let is_usual = has_usual_name(name) || find::is_definition(name);
        let is_hidden = name.as_os_str().as_encoded_bytes().starts_with(b".");
        find::has_extension(name, &["yaml", "yml", "json"]) && (is_usual || takes_any_name && !is_hidden)
    });
    let mut files: Vec<_> = names
        .map(|name| folder.join(name))
        .filter(|file| takes_any_name && has_usual_name(file) || find::is_provider(file))
        .collect();
    files.sort();
    files
}

/// Anyone could put a file in a folder such as `/tmp`, and so choose where tokens are sent.
fn is_open_to_all(folder: &Path) -> bool {
    #[cfg(unix)]
    let is_open = |metadata: fs::Metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o002 != 0;
    #[cfg(not(unix))]
    let is_open = |_| folder.parent().is_none();
    fs::metadata(folder).map_or(true, is_open)
}
