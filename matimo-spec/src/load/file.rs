//! One file, from its bytes to a definition and its diagnostics.

use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::check::Provider;
use super::findings::Findings;
use super::source::{Source, Span};
use super::yaml::{self, Node};
use super::{Diagnostic, Severity, check};
use crate::suggest::near_miss;
use crate::{Definition, find};

/// A definition travels as JSON, at up to three levels for each of these, and serde_json stops
/// at 128.
const DEEPEST: usize = 40;

/// A file that is a tool or a provider, or that is too broken to say.
#[derive(Default)]
pub(super) struct ToolFile {
    /// Incomplete if any diagnostic is an error. The name is empty if it could not be read.
    pub definition: Definition,
    pub handler: Option<PathBuf>,
    /// Present for a provider file, which has no definition.
    pub provider: Option<Provider>,
    pub is_parsed: bool,
    pub diagnostics: Vec<Diagnostic>,
    source: Source,
    name_at: Span,
}

impl ToolFile {
    /// `None` for other YAML, unless the file `must_be_a_tool`.
    pub fn read(file: &Path, must_be_a_tool: bool, provider: &Provider) -> Option<Self> {
        match find::read(file) {
            Ok(bytes) => Self::check(file, &bytes, must_be_a_tool, provider),
            Err(error) => Some(Self::unread(
                file,
                format!("cannot read the file: {error}"),
                "check that it is a file that you may read, and not a broken link",
            )),
        }
    }

    pub fn check(file: &Path, bytes: &[u8], must_be_a_tool: bool, provider: &Provider) -> Option<Self> {
        if bytes.len() > find::MOST_BYTES {
            let message = format!("the file is over {} MiB", find::MOST_BYTES >> 20);
            let help = "shorten it, or if it is not a tool, move it out of the tools folder";
            return Some(Self::unread(file, message, help));
        }
        let utf8 = str::from_utf8(bytes);
        let source = Source::new(&utf8.map_or_else(|_| String::from_utf8_lossy(bytes), Into::into));
        let findings = Findings::new(file, &source);
        let mut tool = Self::default();
        let documents = match utf8 {
            Ok(_) => {
                let parsed = yaml::parse(source.text(), DEEPEST, &mut |mistake| findings.mistake(mistake));
                parsed.map_err(|mistake| findings.mistake(mistake)).ok()
            }
            Err(_) => {
                let start = source.text().find('\u{fffd}').unwrap_or_default();
                let help = "save it again with the encoding UTF-8";
                findings.error(Span::at(start), "the file is not UTF-8", help);
                None
            }
        };
        if documents.is_some() && find::has_extension(file, &["json"]) {
            check_json(&source, &findings);
        }
        tool.is_parsed = documents.is_some();
        match documents.as_deref() {
            None => tool.definition.name = written_name(source.text()),
            Some([document]) if is_provider(document) => {
                tool.provider = Some(Provider::read(document, file, provider, &findings))
            }
            Some(documents) if !must_be_a_tool && !documents.iter().any(is_tool) => return None,
            Some([]) => {
                findings.error(Span::at(0), "the file is empty", "a tool needs at least `name` and `execution`")
            }
            Some([document, others @ ..]) => {
                for other in others {
                    let message = "the file holds more than one YAML document";
                    findings.error(other.at, message, "put each tool in a file of its own");
                }
                (tool.definition, tool.handler) = check::definition(document, file, provider, &findings);
                tool.name_at = document.get("name").unwrap_or(document).at;
            }
        }
        tool.diagnostics = findings.finish();
        drop(documents);
        tool.source = source;
        Some(tool)
    }

    fn unread(file: &Path, message: String, help: &str) -> Self {
        Self { diagnostics: vec![Diagnostic::about_file(file, message, help)], ..Self::default() }
    }

    /// Adds an error that points at the tool's name.
    pub fn refuse_name(&mut self, file: &Path, message: String, help: String) {
        let diagnostic = Diagnostic::new(Severity::Error, file, message, help);
        self.diagnostics.push(diagnostic.pointing_at(&self.source, self.name_at));
        self.diagnostics.sort_by_key(Diagnostic::place);
    }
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

fn is_provider(document: &Node<'_>) -> bool {
    document.get("type").and_then(Node::spelling) == Some("provider")
}

/// A tool without parameters whose `execution` is mistyped must not vanish as some other YAML.
fn is_tool(document: &Node<'_>) -> bool {
    let is_named = document.get("name").is_some();
    document.entries().iter().any(|entry| {
        matches!(&*entry.key, "execution" | "parameters") || is_named && near_miss(&entry.key, ["execution"]).is_some()
    })
}

/// The name in a file that does not parse, so that a filter can still leave the file out.
fn written_name(text: &str) -> String {
    let rest = text.lines().find_map(|line| line.strip_prefix("name:"));
    let word = rest.and_then(|rest| rest.split_whitespace().next());
    word.unwrap_or_default().replace(['"', '\''], "")
}
