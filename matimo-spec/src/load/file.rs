//! One file, from its bytes to its YAML documents, and what kind of file that makes it.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::Diagnostic;
use super::findings::Findings;
use super::source::{Source, Span};
use super::yaml::{self, Node, Yaml};
use crate::find;
use crate::suggest::near_miss;

/// A definition travels as JSON, at up to three levels for each of these, and serde_json stops
/// at 128.
const MAX_DEPTH: usize = 40;
/// How many lists and maps deep a misplaced tool is looked for.
const MAX_SEARCH_DEPTH: usize = 4;

/// The message and help for a tool that stands inside something else.
pub(super) const MISPLACED: (&str, &str) = (
    "a tool is not loaded from here",
    "put each tool in a file of its own, with `name` and `execution` at the top level",
);

/// Where files are read from.
pub(super) enum Files<'a> {
    Disk,
    Memory { files: HashMap<&'a Path, &'a str>, providers: Vec<&'a Path> },
}

impl<'a> Files<'a> {
    pub fn in_memory(files: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Self {
        let files: HashMap<_, _> = files.into_iter().collect();
        let mut providers: Vec<_> =
            files.iter().filter(|(_, text)| find::says_provider(text)).map(|(file, _)| *file).collect();
        providers.sort_unstable();
        Self::Memory { files, providers }
    }

    pub fn read(&self, file: &Path) -> Result<Source, Box<Diagnostic>> {
        let bytes = match self {
            Self::Disk => find::read(file),
            Self::Memory { files, .. } => {
                files.get(file).map(|text| Vec::from(*text)).ok_or(io::ErrorKind::NotFound.into())
            }
        };
        let bytes = bytes.map_err(|error| {
            let help = "check that it is a file that you may read, and not a broken link";
            Diagnostic::about_file(file, format!("cannot read the file: {error}"), help)
        })?;
        if bytes.len() > find::MAX_FILE_BYTES {
            let message = format!("the file is over {} MiB", find::MAX_FILE_BYTES >> 20);
            let help = "shorten it, or if it is not a tool, move it out of the tools folder";
            return Err(Diagnostic::about_file(file, message, help).into());
        }
        Ok(Source::new(&bytes))
    }

    /// The path by which a file is recognised when it is reached again, if the file exists.
    pub fn real_path(&self, file: &Path) -> Option<PathBuf> {
        match self {
            Self::Disk => file.canonicalize().ok(),
            Self::Memory { files, .. } => files.contains_key(file).then(|| file.to_owned()),
        }
    }
}

/// The documents that are not empty, or `None` after reporting why the file can't be parsed.
pub(super) fn parse<'a>(file: &Path, source: &'a Source, findings: &Findings<'_>) -> Option<Vec<Node<'a>>> {
    if !source.is_utf8 {
        let start = source.text().find('\u{fffd}').unwrap_or_default();
        findings.error(Span::at(start), "the file is not UTF-8", "save it again with the encoding UTF-8");
        return None;
    }
    let parsed = yaml::parse(source.text(), MAX_DEPTH, &mut |mistake| findings.mistake(mistake));
    let documents = parsed.map_err(|mistake| findings.mistake(mistake)).ok()?;
    if find::is_json(file) {
        check_json(source, findings);
    }
    Some(documents)
}

/// JSON is read as YAML, to which `NaN`, `None` and `undefined` would be text.
fn check_json(source: &Source, findings: &Findings<'_>) {
    let text = source.text();
    if let Some(error) = serde_json::from_str::<IgnoredAny>(text).err().filter(|_| source.end > 0) {
        let line_start: usize = text.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
        let help = "JSON has no comments, trailing commas, `NaN` or text without double quotes";
        let at = Span::at(line_start + error.column().saturating_sub(1));
        findings.error(at, format!("the file is not valid JSON: {error}"), help);
    }
}

/// What a file is to the checker.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A tool, or a file that is too broken to say.
    Tool,
    /// Nothing but named types.
    Types,
    /// It holds a tool at this place, where none would be loaded.
    Misplaced(Span),
    Other,
}

impl Role {
    pub fn of(file: &Path, source: &Source, documents: Option<&[Node<'_>]>, must_be_a_tool: bool) -> Self {
        let is_json = find::is_json(file);
        let Some(documents) = documents else {
            // Many JSON files that are none of ours have comments, or are nested more deeply.
            let is_foreign = is_json && !must_be_a_tool && !source.text().replace('\0', "").contains("execution");
            return if is_foreign { Self::Other } else { Self::Tool };
        };
        let is_tool = |document: &Node<'_>| is_tool(document, is_json);
        let misplaced = documents.iter().find_map(find_tool);
        match (documents, misplaced) {
            ([document], None) if is_provider(document) => Self::Other,
            _ if documents.iter().any(is_tool) => Self::Tool,
            (_, Some(at)) => Self::Misplaced(at),
            ([document], None) if holds_only_types(document) && !find::is_definition(file) => Self::Types,
            _ if must_be_a_tool => Self::Tool,
            _ => Self::Other,
        }
    }
}

pub(super) fn is_provider(document: &Node<'_>) -> bool {
    document.get("type").and_then(Node::spelling) == Some("provider")
}

fn holds_only_types(document: &Node<'_>) -> bool {
    let is_allowed = |key: &str| matches!(key, "$defs" | "$schema" | "description" | "allow") || key.starts_with("x-");
    document.get("$defs").is_some() && document.entries().iter().all(|entry| is_allowed(&entry.key))
}

/// A tool without parameters whose `execution` is mistyped must not vanish as some other YAML.
/// In JSON, `parameters` alone is more likely a model API's description of a function.
fn is_tool(document: &Node<'_>, is_json: bool) -> bool {
    let is_named = document.get("name").is_some();
    document.entries().iter().any(|entry| match &*entry.key {
        "execution" => is_named || !is_json || is_execution(&entry.value),
        "parameters" => !is_json,
        key => is_named && near_miss(key, ["execution"]).is_some(),
    })
}

fn is_execution(node: &Node<'_>) -> bool {
    let kind = node.get("type").and_then(Node::spelling).unwrap_or_default();
    super::keys::EXECUTION_TYPES.contains(&kind)
        || ["url", "command", "code"].iter().any(|key| node.get(key).is_some_and(|it| it.spelling().is_some()))
}

/// The place of the first map in this tree that is surely meant as a tool.
pub(super) fn find_tool(node: &Node<'_>) -> Option<Span> {
    search(node, MAX_SEARCH_DEPTH)
}

fn search(node: &Node<'_>, depth: usize) -> Option<Span> {
    if node.get("execution").is_some_and(is_execution) {
        return Some(node.at);
    }
    let depth = depth.checked_sub(1)?;
    match &node.value {
        Yaml::List(items) => items.iter().find_map(|item| search(item, depth)),
        _ => {
            let mut entries =
                node.entries().iter().filter(|entry| !entry.key.starts_with("x-") && entry.key != "$defs");
            entries.find_map(|entry| search(&entry.value, depth))
        }
    }
}

/// The name in a file that does not parse, so that a filter can still leave the file out.
pub(super) fn written_name(text: &str) -> String {
    let rest = text.lines().find_map(|line| line.strip_prefix("name:"));
    let word = rest.and_then(|rest| rest.split_whitespace().next());
    word.unwrap_or_default().replace(['"', '\''], "")
}
