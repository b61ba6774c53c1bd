//! One run of the checker over its roots.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::file::{self, Files, Role};
use super::findings::{Findings, Warning};
use super::library::{Library, ToolFile};
use super::providers::{Providers, Shared};
use super::source::{Source, Span};
use super::yaml::Node;
use super::{CheckedTool, Diagnostic, Filter, Report, Severity, check};
use crate::find::{self, Found};
use crate::{Execution, TypeId, naming};

pub(super) struct Run<'a> {
    filter: Filter,
    report: Report,
    /// For each tool of the report, the named types that its file refers to.
    uses: Vec<Vec<TypeId>>,
    library: Library<'a>,
    claims: Claims,
    providers: Providers,
    /// The warnings about tools in other tools' folders.
    shadowed: Vec<Diagnostic>,
    /// The real paths of the files read so far.
    seen: HashSet<PathBuf>,
}

/// A file to check.
pub(super) struct Candidate {
    /// As it is opened and shown.
    pub file: PathBuf,
    pub found: Found,
    /// It was named by itself, and not found in a folder.
    pub is_root: bool,
    /// How messages about two files call it.
    pub label: String,
}

impl<'a> Run<'a> {
    pub fn new(files: Files<'a>, filter: Filter) -> Self {
        let (report, claims, library) = (Report::default(), Claims::default(), Library::new(files));
        Self {
            filter,
            report,
            uses: Vec::new(),
            library,
            claims,
            providers: Providers::default(),
            shadowed: Vec::new(),
            seen: HashSet::new(),
        }
    }

    pub fn root(&mut self, root: &Path) {
        let found = match find::walk(root) {
            Ok(found) => found,
            Err(error) => {
                let help = "give a folder of tool definitions, or one definition file";
                let message = format!("cannot read the tools: {error}");
                return self.report.diagnostics.push(Diagnostic::about_file(root, message, help));
            }
        };
        let (is_root, root_name) = (!root.is_dir(), Path::new(root.file_name().unwrap_or_default()));
        self.library.enter(if is_root { root.parent().unwrap_or(root) } else { root });
        let mut is_empty = true;
        for found in found {
            let (file, label) = match is_root {
                true => (root.to_owned(), slashed(root_name)),
                false => (root.join(&found.relative), slashed(&root_name.join(&found.relative))),
            };
            is_empty &= !self.file(root, Candidate { file, found, is_root, label });
        }
        if is_empty {
            self.report.diagnostics.push(Diagnostic::about_file(
                root,
                "there are no tools here".to_owned(),
                "a tool is a `NAME/definition.yaml`, or any YAML or JSON file with an `execution` key",
            ));
        }
    }

    /// Checks a file. False if it surely holds no tool, and is not a root of types.
    pub fn file(&mut self, root: &Path, candidate: Candidate) -> bool {
        let Candidate { file, found, is_root, .. } = &candidate;
        let may_be_wanted = self.filter.offer_file(&slashed(&found.relative));
        if !may_be_wanted && !self.filter.seeks_a_name() {
            return !found.is_inside_a_tool;
        }
        let shared = self.providers.for_file(&self.library.files, root, file, &mut self.report);
        if self.providers.is_provider(&found.real) || self.library.has_opened(&found.real) {
            return false;
        }
        if find::is_misnamed(file) && !is_root {
            self.report_misnamed(&candidate);
            return false;
        }
        let must_be_a_tool = *is_root || find::is_definition(file);
        let source = match self.library.files.read(file) {
            Ok(source) => source,
            // Large data is no mistake, and nor is anything that a tool keeps for itself.
            Err(_) if found.is_inside_a_tool || find::is_json(file) && !must_be_a_tool && is_large(file) => {
                return false;
            }
            Err(unreadable) => {
                if self.is_wanted(&candidate, "", may_be_wanted) {
                    self.report.diagnostics.push(*unreadable);
                }
                return true;
            }
        };
        let findings = Findings::new(file, &source);
        let documents = file::parse(file, &source, &findings);
        match Role::of(file, &source, documents.as_deref(), must_be_a_tool) {
            Role::Tool if found.is_inside_a_tool => self.report_shadowed(&candidate, &source, documents.as_deref()),
            Role::Misplaced(_) if found.is_inside_a_tool => {}
            Role::Tool => {
                self.tool(&candidate, &shared, may_be_wanted, &source, documents.as_deref(), findings);
                return true;
            }
            Role::Misplaced(at) => {
                findings.error(at, file::MISPLACED.0, file::MISPLACED.1);
                if self.is_wanted(&candidate, "", may_be_wanted) {
                    self.report.diagnostics.extend(findings.finish());
                }
                return true;
            }
            // With a filter, only the types that the wanted tools refer to are read.
            Role::Types if self.filter.is_empty() && !found.is_inside_a_tool => {
                let (node, diagnostics) = (documents.iter().flatten().map(Node::to_static).next(), findings.finish());
                drop(documents);
                self.library.add_document(found, source, node, diagnostics, None);
                check::schema::read_types(&mut self.library, None);
                return *is_root;
            }
            Role::Types | Role::Other => {}
        }
        if !found.is_inside_a_tool {
            self.note_read(file, &found.real);
        }
        false
    }

    fn tool(
        &mut self,
        candidate: &Candidate,
        shared: &Shared,
        may_be_wanted: bool,
        source: &Source,
        documents: Option<&[Node<'_>]>,
        findings: Findings<'_>,
    ) {
        let Candidate { file, found, .. } = candidate;
        let document = documents.and_then(<[_]>::first);
        let written = document.and_then(|document| document.get("name"));
        let name = match documents {
            Some(_) => written.and_then(Node::spelling).unwrap_or_default().trim().to_owned(),
            None => file::written_name(source.text()),
        };
        if !self.is_wanted(candidate, &name, may_be_wanted) {
            return;
        }
        let under_root = slashed(&found.relative);
        let mut folders: Vec<_> = under_root.split('/').collect();
        folders.truncate(folders.len().saturating_sub(1 + usize::from(find::is_definition(file))));
        let path = naming::tool_path(if candidate.is_root { &[][..] } else { &folders }.iter().copied(), &name);
        if documents.is_some_and(<[_]>::is_empty) {
            findings.error(Span::at(0), "the file is empty", "a tool needs at least `name` and `execution`");
        }
        for other in documents.into_iter().flatten().skip(1) {
            let message = "the file holds more than one YAML document";
            findings.error(other.at, message, "put each tool in a file of its own");
        }
        let checked = document.map(|node| {
            let tool = ToolFile { file, relative: &found.relative, module: &path, node, findings: &findings };
            self.library.start_tool(&tool);
            (check::definition(&tool, &shared.provider, &mut self.library), self.library.finish_tool())
        });
        let name_at = written.map(|name| name.at).unwrap_or_default();
        if let Some([first, second]) = &shared.rivals {
            let message = format!("both {} and {} would apply to this tool", first.display(), second.display());
            findings.error(name_at, message, "give each provider file a folder of its own, with its tools");
        }
        if !name.is_empty()
            && let Err((message, help)) = self.claims.claim_tool(&name, &path, candidate.label.clone())
        {
            findings.error(name_at, message, help);
        }
        if let Some(((definition, handler), uses)) = checked.filter(|_| findings.errors() == 0 && !shared.is_broken) {
            self.report.tools.push(CheckedTool { definition, file: file.clone(), path, handler });
            self.uses.push(uses);
        }
        self.report.diagnostics.extend(findings.finish());
    }

    fn report_misnamed(&mut self, Candidate { file, found, .. }: &Candidate) {
        let is_tool = self.library.files.read(file).is_ok_and(|source| source.text().contains("execution"));
        if is_tool && !found.is_inside_a_tool && self.filter.is_empty() {
            let ending = file.extension().unwrap_or_default().display();
            let message = format!("this file looks like a tool, but is not loaded, since its name ends in `.{ending}`");
            let help = "end its name in `.yaml`, `.yml` or `.json`, or move it out of the tools folder";
            self.report.diagnostics.push(Diagnostic::new(Severity::Warning, file, message, help.to_owned()));
        }
    }

    /// A tool's folder is its own, so another tool's file is not loaded from it.
    fn report_shadowed(&mut self, candidate: &Candidate, source: &Source, documents: Option<&[Node<'_>]>) {
        let Some([document]) = documents else { return };
        let (Some(name), Some(_)) = (document.get("name"), document.get("execution")) else { return };
        let findings = Findings::new(&candidate.file, source);
        check::allow_warnings(document, &findings);
        let help = "move it out of that folder, or into a folder of its own as `definition.yaml`";
        findings.warn(
            Warning::NoEffect,
            name.at,
            "this tool is not loaded, since it is in another tool's folder",
            help,
        );
        if self.filter.is_empty() {
            self.shadowed.extend(findings.finish());
        }
    }

    /// Whether to check the tool of this name, and lists its file in the report.
    fn is_wanted(&mut self, Candidate { file, found, .. }: &Candidate, name: &str, may_be_wanted: bool) -> bool {
        // A file too broken to tell its name may be the very one that was asked for.
        if self.filter.offer(&slashed(&found.relative), name) || may_be_wanted && name.is_empty() {
            return self.note_read(file, &found.real);
        }
        self.report.files.push(file.clone());
        false
    }

    /// Lists the file in the report. False if it was reached before, perhaps by another path.
    fn note_read(&mut self, file: &Path, real: &Path) -> bool {
        let is_new = self.seen.insert(real.to_owned());
        if is_new {
            self.report.files.push(file.to_owned());
        }
        is_new
    }

    /// `root` is where a glob that matched nothing is reported.
    pub fn finish(mut self, root: Option<&Path>) -> Report {
        let shared = self.library.finish(&mut self.claims);
        let mut report = self.report;
        // A function tool's handler may load the tools in its folder as its steps.
        let without_handler =
            report.tools.iter().filter(|tool| !matches!(tool.definition.execution, Execution::Function { .. }));
        let owners: HashSet<_> = without_handler
            .filter(|tool| find::is_definition(&tool.file))
            .filter_map(|tool| tool.file.parent())
            .collect();
        self.shadowed.retain(|warning| warning.file.ancestors().any(|folder| owners.contains(folder)));
        report.diagnostics.append(&mut self.shadowed);
        let mut uses = self.uses.iter();
        report.tools.retain(|_| uses.next().is_some_and(|uses| !uses.iter().any(|id| shared.failed.contains(id))));
        for tool in &mut report.tools {
            tool.definition.types = shared.types.clone();
        }
        report.types = shared.types;
        report.files.extend(
            shared
                .files
                .into_iter()
                .filter(|(_, real)| !self.seen.contains(real) && !self.providers.is_provider(real))
                .map(|(file, _)| file),
        );
        // A file that does not parse is reported both when it is found and when it is referred to.
        let key = |it: &Diagnostic| (it.file.clone(), it.place(), it.message.clone());
        let mut reported: HashSet<_> = report.diagnostics.iter().map(key).collect();
        report.diagnostics.extend(shared.diagnostics.into_iter().filter(|it| reported.insert(key(it))));
        for (root, glob) in root.into_iter().flat_map(|root| self.filter.unmatched().map(move |glob| (root, glob))) {
            report.diagnostics.push(Diagnostic::about_file(
                root,
                format!("no tool matches `{glob}`"),
                "a glob with a `/` matches a path under the root, and any other a tool's `name`",
            ));
        }
        report
    }
}

fn is_large(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() > find::MAX_FILE_BYTES as u64)
}

pub(super) fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
