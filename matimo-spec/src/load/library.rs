//! The named types of one run: the files that hold them, and what each `$ref` points to.
//!
//! A file is parsed once, when it is found or first referred to, and each type in it is read once.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::claims::Claims;
use super::file::{self, Files};
use super::findings::{Findings, MAX_OF_A_SEVERITY};
use super::source::{Source, Span};
use super::table::Item;
use super::yaml::{Entry, Node, Yaml};
use super::{Diagnostic, check};
use crate::find::{self, Found};
use crate::resolve::json::percent_decoded;
use crate::resolve::{Resolver, draft::Place};
use crate::{NamedType, TypeId, Types, child_pointer, naming, nearest, pointer_keys};

/// Stands for the tool that is being checked, where other files have their number.
pub(super) const TOOL: usize = usize::MAX;

/// The tool that is being checked.
pub(super) struct ToolFile<'a> {
    pub file: &'a Path,
    pub relative: &'a Path,
    pub module: &'a [String],
    pub node: &'a Node<'a>,
    pub findings: &'a Findings<'a>,
}

/// A file that holds types, and is no tool.
pub(super) struct Document {
    file: PathBuf,
    /// The root that its references must stay inside, and its path under that.
    root: PathBuf,
    relative: PathBuf,
    real: PathBuf,
    source: Source,
    /// `None` if it does not parse.
    node: Option<Node<'static>>,
    module: Vec<String>,
    /// Its module is a tool's.
    is_private: bool,
    has_errors: bool,
}

impl Document {
    pub fn findings(&self) -> Findings<'_> {
        let findings = Findings::new(&self.file, &self.source);
        self.node.iter().for_each(|node| check::allow_warnings(node, &findings));
        findings
    }
}

/// A type that has its id, and has yet to be read.
pub(super) struct Unread {
    pub id: TypeId,
    pub file: usize,
    pub name: String,
    pub node: Node<'static>,
    /// It stands under a tool's `output_schema`.
    pub is_output: bool,
}

pub(super) struct Library<'a> {
    pub files: Files<'a>,
    pub resolver: Resolver,
    pub unread: Vec<Unread>,
    root: PathBuf,
    documents: Vec<Rc<Document>>,
    /// For each document, what is wrong with it.
    diagnostics: Vec<Vec<Diagnostic>>,
    /// The documents by their real paths, and by each path that led to them.
    opened: HashMap<PathBuf, usize>,
    /// The types by file and pointer.
    ids: HashMap<usize, HashMap<String, TypeId>>,
    /// The file that defines each name of each module.
    definers: HashMap<(Vec<String>, String), usize>,
    /// For each type, those that refer to it.
    users: HashMap<TypeId, Vec<TypeId>>,
    tool_uses: Vec<TypeId>,
    failed: HashSet<TypeId>,
    /// How many names were suggested, each after comparing all of a file's.
    suggestions: usize,
    checkpoint: (usize, usize),
}

/// What a run leaves of its library.
pub(super) struct Shared {
    pub types: Types,
    /// The types that have an error, or refer to one that does.
    pub failed: HashSet<TypeId>,
    pub diagnostics: Vec<Diagnostic>,
    /// Each file's path and real path.
    pub files: Vec<(PathBuf, PathBuf)>,
}

/// Where a `$ref` stands.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub tool: Option<&'a ToolFile<'a>>,
    pub file: usize,
    pub within: Option<TypeId>,
    /// Under `output_schema`, a pointer may also start from there.
    pub is_output: bool,
}

type Refusal = (String, String);

impl<'a> Library<'a> {
    pub fn new(files: Files<'a>) -> Self {
        Self {
            files,
            resolver: Resolver::default(),
            unread: Vec::new(),
            root: PathBuf::new(),
            documents: Vec::new(),
            diagnostics: Vec::new(),
            opened: HashMap::new(),
            ids: HashMap::new(),
            definers: HashMap::new(),
            users: HashMap::new(),
            tool_uses: Vec::new(),
            failed: HashSet::new(),
            suggestions: 0,
            checkpoint: (0, 0),
        }
    }

    /// Sets the folder that the files which follow are under.
    pub fn enter(&mut self, root: &Path) {
        root.clone_into(&mut self.root);
    }

    pub fn has_opened(&self, real: &Path) -> bool {
        self.opened.contains_key(real)
    }

    pub fn document(&self, file: usize) -> Option<Rc<Document>> {
        self.documents.get(file).cloned()
    }

    pub fn start_tool(&mut self, tool: &ToolFile<'_>) {
        self.checkpoint = self.resolver.checkpoint();
        self.resolver.set_home(tool.module.to_vec(), tool.file.to_owned());
    }

    /// The types that the tool's file refers to.
    pub fn finish_tool(&mut self) -> Vec<TypeId> {
        self.ids.remove(&TOOL);
        self.resolver.release(self.checkpoint);
        std::mem::take(&mut self.tool_uses)
    }

    /// Gives an id to each type of the tool's own, so that it is checked even if nothing uses it.
    pub fn declare_own_types(&mut self, tool: &ToolFile<'_>) {
        let output = tool.node.get("output_schema");
        let in_output =
            ["$defs", "definitions"].map(|key| (format!("/output_schema/{key}"), output.and_then(|it| it.get(key))));
        for (pointer, types) in [("/$defs".to_owned(), tool.node.get("$defs"))].into_iter().chain(in_output) {
            let types = types.filter(|types| !types.is_null()).map(|types| Item::new("$defs", types, tool.findings));
            for (_, item) in types.into_iter().flat_map(Item::map) {
                let named = NamedType {
                    name: item.name.into(),
                    module: tool.module.into(),
                    file: tool.file.into(),
                    ..Default::default()
                };
                self.declare(TOOL, child_pointer(&pointer, item.name), named, item.node.to_static(), true);
            }
        }
    }

    /// `tool` is the one that led here, if any.
    pub fn add_document(
        &mut self,
        found: &Found,
        source: Source,
        node: Option<Node<'static>>,
        diagnostics: Vec<Diagnostic>,
        tool: Option<&ToolFile<'_>>,
    ) -> usize {
        let own_folder = |tool: &&ToolFile<'_>| {
            let folder = tool.relative.parent().filter(|folder| !folder.as_os_str().is_empty());
            find::is_definition(tool.file) && folder.is_some_and(|folder| found.relative.starts_with(folder))
        };
        let private = tool.filter(own_folder).map(|tool| tool.module.to_vec());
        let document = Rc::new(Document {
            file: self.root.join(&found.relative),
            root: self.root.clone(),
            relative: found.relative.clone(),
            real: found.real.clone(),
            source,
            node,
            is_private: private.is_some(),
            module: private.unwrap_or_else(|| types_module(&found.relative)),
            has_errors: diagnostics.iter().any(Diagnostic::is_error),
        });
        let index = self.documents.len();
        self.opened.insert(found.real.clone(), index);
        self.documents.push(document.clone());
        self.diagnostics.push(diagnostics);
        let findings = document.findings();
        let types = document.node.iter().filter_map(|node| node.get("$defs")).filter(|types| !types.is_null());
        let types = types.filter(|types| Item::new("$defs", types, &findings).entries().is_some());
        for Entry { key: name, at, value } in types.flat_map(Node::entries) {
            let first = *self.definers.entry((document.module.clone(), name.to_string())).or_insert(index);
            if first != index {
                let message =
                    format!("the type `{}` is also defined in {}", name, self.documents[first].file.display());
                findings.error(*at, message, "rename one of the two: the types of a folder share one Rust module");
            }
            let id = self.declare_shared(index, child_pointer("/$defs", name), name, value, first != index);
            self.failed.extend((first != index).then_some(id));
        }
        self.keep(index, None, findings);
        index
    }

    fn declare_shared(
        &mut self,
        file: usize,
        pointer: String,
        name: &str,
        node: &Node<'static>,
        distinct: bool,
    ) -> TypeId {
        let Document { module, file: path, has_errors, .. } = &*self.documents[file].clone();
        let named =
            NamedType { name: name.to_owned(), module: module.clone(), file: path.clone(), ..Default::default() };
        let id = self.declare(file, pointer, named, node.clone(), distinct);
        self.failed.extend(has_errors.then_some(id));
        id
    }

    fn declare(
        &mut self,
        file: usize,
        pointer: String,
        named: NamedType,
        node: Node<'static>,
        distinct: bool,
    ) -> TypeId {
        let (name, is_output) = (named.name.clone(), file == TOOL && pointer.starts_with("/output_schema"));
        let id = self.resolver.declare(named, distinct);
        self.ids.entry(file).or_default().insert(pointer, id);
        self.unread.push(Unread { id, file, name, node, is_output });
        id
    }

    /// Keeps what was found in a document, while the type `within` was read.
    pub fn keep(&mut self, file: usize, within: Option<TypeId>, findings: Findings<'_>) {
        self.failed.extend(within.filter(|_| findings.errors() > 0));
        let kept = &mut self.diagnostics[file];
        let is_shown =
            |severity| kept.iter().filter(|it: &&Diagnostic| it.severity == severity).count() < MAX_OF_A_SEVERITY;
        let shown: Vec<_> = findings.finish().into_iter().filter(|it| is_shown(it.severity)).collect();
        kept.extend(shown);
    }

    /// The type that a `$ref` names. If there is none, that is reported.
    pub fn reference(&mut self, origin: Origin<'_>, item: Item<'_>, reference: &str) -> Option<TypeId> {
        let id = self.find(origin, reference).map_err(|(message, help)| item.error(message, help)).ok()?;
        match origin.within.filter(|_| origin.file != TOOL) {
            Some(user) => self.users.entry(id).or_default().push(user),
            None => self.tool_uses.push(id),
        }
        Some(id)
    }

    fn find(&mut self, origin: Origin<'_>, reference: &str) -> Result<TypeId, Refusal> {
        let (path, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let pointer = percent_decoded(pointer);
        if !pointer.is_empty() && !pointer.starts_with('/') {
            let name = pointer.rsplit('/').next().unwrap_or_default();
            return Err((format!("`{pointer}` is not a JSON pointer"), format!("write `{path}#/$defs/{name}`")));
        }
        let file = if path.is_empty() { origin.file } else { self.open(origin, &percent_decoded(path))? };
        let from_output = (file == TOOL && origin.is_output).then(|| format!("/output_schema{pointer}"));
        let known = |pointer: &String| self.ids.get(&file)?.get(pointer).copied();
        if let Some(id) = from_output.iter().chain([&pointer]).find_map(known) {
            return Ok(id);
        }
        if let Some(tool) = origin.tool.filter(|_| file == TOOL) {
            let mut pointers = from_output.into_iter().chain([pointer.clone()]).filter(|it| !it.is_empty());
            if let Some((node, pointer)) = pointers.find_map(|pointer| Some((descend(tool.node, &pointer)?, pointer))) {
                let name = pointer_keys(&pointer).last().unwrap_or_default().replace("output_schema", "Root");
                let named =
                    NamedType { name, module: tool.module.into(), file: tool.file.into(), ..Default::default() };
                return Ok(self.declare(TOOL, pointer, named, node.to_static(), true));
            }
        } else if let Some(document) = self.document(file) {
            let Some(root) = &document.node else {
                return Err((format!("`{path}` can't be parsed"), "fix the error that is shown for that file".into()));
            };
            let is_list_of_types = pointer.is_empty() && root.entries().iter().all(|it| it.key.starts_with('$'));
            if let Some(node) = descend(root, &pointer).filter(|_| !is_list_of_types) {
                let stem = || document.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                let name = pointer_keys(&pointer).last().unwrap_or_else(stem);
                return Ok(self.declare_shared(file, pointer, &name, node, true));
            }
        }
        Err((format!("`{reference}` points to nothing"), self.suggest(file, path, &pointer)))
    }

    fn suggest(&mut self, file: usize, path: &str, pointer: &str) -> String {
        self.suggestions += 1;
        let known = self.ids.get(&file).filter(|_| self.suggestions <= MAX_OF_A_SEVERITY).into_iter().flatten();
        let mut pointers: Vec<_> = known.map(|(pointer, _)| pointer.trim_start_matches("/output_schema")).collect();
        pointers.sort_unstable();
        let name = |pointer| str::rsplit(pointer, '/').next().unwrap_or_default();
        let meant = nearest(name(pointer), pointers.iter().map(|pointer| name(pointer)));
        match pointers.iter().find(|pointer| Some(name(pointer)) == meant) {
            Some(meant) => format!("did you mean `{path}#{meant}`?"),
            None if pointers.is_empty() => format!("define the type under `$defs`, and write `{path}#/$defs/NAME`"),
            None => format!(
                "write `{path}#/$defs/NAME`; the types are {}",
                super::table::quoted(pointers.into_iter().take(30).map(name))
            ),
        }
    }

    /// The document at a path that is relative to the file which holds the reference.
    fn open(&mut self, origin: Origin<'_>, path: &str) -> Result<usize, Refusal> {
        let from = self.document(origin.file);
        let (root, from) = match (&from, origin.tool) {
            (Some(document), _) => (document.root.clone(), &*document.relative),
            (None, tool) => (self.root.clone(), tool.map_or(Path::new(""), |tool| tool.relative)),
        };
        let relative = under_root(from, path)?;
        if origin.file == TOOL && relative == from {
            return Ok(TOOL);
        }
        let file = root.join(&relative);
        if let Some(index) = self.opened.get(&file) {
            return Ok(*index);
        }
        let Some(real) = self.files.real_path(&file) else {
            let help = match path.contains(['.', '/']) {
                true => "write the path from this file's folder, as in `../types.yaml#/$defs/NAME`".to_owned(),
                false => format!("for a type in this file, write `#/$defs/{path}`"),
            };
            return Err((format!("there is no file `{path}`"), help));
        };
        let index = match self.opened.get(&real) {
            Some(index) => *index,
            None => {
                let source = self.files.read(&file).map_err(|it| (format!("`{path}`: {}", it.message), it.help))?;
                let findings = Findings::new(&file, &source);
                let documents = file::parse(&file, &source, &findings);
                if documents.iter().flatten().any(|document| document.get("execution").is_some()) {
                    let help = "move the type to a file of its own, such as `types.yaml`, under `$defs`";
                    return Err((format!("`{path}` is a tool, whose types are its own"), help.to_owned()));
                }
                if let Some(second) = documents.iter().flatten().nth(1) {
                    findings.error(
                        second.at,
                        "the file holds more than one YAML document",
                        "put all types under one `$defs`",
                    );
                }
                let empty = Node { at: Span::default(), value: Yaml::Null };
                let node = documents.map(|documents| documents.first().map_or(empty, Node::to_static));
                let (found, diagnostics) = (Found { relative, real, is_inside_a_tool: false }, findings.finish());
                let outer = std::mem::replace(&mut self.root, root);
                let index = self.add_document(&found, source, node, diagnostics, origin.tool);
                self.root = outer;
                index
            }
        };
        self.opened.insert(file, index);
        Ok(index)
    }

    pub fn fail(&mut self, id: TypeId) {
        self.failed.insert(id);
    }

    pub fn finish(mut self, claims: &mut Claims) -> Shared {
        for (document, diagnostics) in self.documents.iter().zip(&mut self.diagnostics) {
            diagnostics.sort_by_key(Diagnostic::place);
            let label = super::run::slashed(&document.relative);
            if let Some((message, _)) =
                claims.claim_module(&document.module, &label).err().filter(|_| !document.is_private)
            {
                let help = "rename the tool, or move the types to another folder";
                diagnostics.insert(0, Diagnostic::about_file(&document.file, message, help));
            }
        }
        let mut waiting: Vec<_> = self.failed.iter().copied().collect();
        while let Some(id) = waiting.pop() {
            waiting.extend(self.users.remove(&id).into_iter().flatten().filter(|user| self.failed.insert(*user)));
        }
        Shared {
            types: self.resolver.types().clone(),
            failed: self.failed,
            diagnostics: self.diagnostics.into_iter().flatten().collect(),
            files: self.documents.iter().map(|document| (document.file.clone(), document.real.clone())).collect(),
        }
    }
}

pub(super) fn place(file: usize, at: Span) -> Place {
    Place { file, start: at.start, end: at.end }
}

/// The path under the root that `path` leads to from the file `from`.
fn under_root(from: &Path, path: &str) -> Result<PathBuf, Refusal> {
    let outside = |help: &str| (format!("`{path}` is outside the root"), help.to_owned());
    let mut relative = from.parent().unwrap_or(from).to_owned();
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) if !name.as_encoded_bytes().contains(&b':') => relative.push(name),
            Component::CurDir => {}
            Component::ParentDir if relative.pop() => {}
            Component::ParentDir => return Err(outside("make the root a folder that holds both files")),
            _ => return Err(outside("copy the file into the root, and write its path from this file's folder")),
        }
    }
    Ok(relative)
}

/// The module of a file's types: `types` in its folder's module, unless the folder is that itself.
fn types_module(relative: &Path) -> Vec<String> {
    let folders: Vec<_> = relative.parent().into_iter().flatten().map(|folder| folder.to_string_lossy()).collect();
    let mut module = naming::tool_path(folders.iter().map(|folder| &**folder), "types");
    if module.ends_with(&["types".to_owned(), "types".to_owned()]) {
        module.pop();
    }
    module
}

fn descend<'n, 't>(root: &'n Node<'t>, pointer: &str) -> Option<&'n Node<'t>> {
    pointer_keys(pointer).try_fold(root, |node, key| match &node.value {
        Yaml::List(items) => items.get(key.parse::<usize>().ok()?),
        _ => node.get(&key),
    })
}
