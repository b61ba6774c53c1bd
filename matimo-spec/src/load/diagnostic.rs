//! A problem in a file, and how it is shown.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde::{Serialize, Serializer};

use super::source::{Source, Span};

/// Drawing a problem reads its whole line, and a file that is one line may hold hundreds.
const MAX_EXCERPT_BYTES: usize = 2_000;

/// Whether a problem stops its tool from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The tool is left out.
    Error,
    /// The tool works, but perhaps not as its author meant.
    Warning,
}

/// A problem, its place and a suggested fix.
///
/// `Display` shows all that without the severity, which rustc and Cargo add themselves.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The file, shown as it stands here.
    #[serde(serialize_with = "lossy_path")]
    pub file: PathBuf,
    /// The line, from 1; absent when the problem is with a whole file or folder.
    pub line: Option<usize>,
    /// The column, in characters from 1.
    pub column: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// A suggested fix.
    pub help: String,
    /// A warning's name, which a file can list under `allow`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'static str>,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
}

/// A line of a file.
#[derive(Clone, Debug)]
struct Excerpt {
    line: String,
    /// Counted from the start of the line.
    marked: Range<usize>,
}

impl Diagnostic {
    pub(super) fn new(severity: Severity, file: &Path, message: String, help: String) -> Self {
        Self { severity, file: file.to_owned(), line: None, column: None, message, help, name: None, excerpt: None }
    }

    /// An error about a whole file or folder.
    pub fn about_file(file: &Path, message: String, help: &str) -> Self {
        Self::new(Severity::Error, file, message, help.to_owned())
    }

    pub(super) fn pointing_at(mut self, source: &Source, span: Span) -> Self {
        let text = source.text();
        // What is missing at the end of a file is shown on its last line of text.
        let start = text.floor_char_boundary(span.start.min(source.end));
        let (number, column, line) = source.locate(start);
        let end = text.ceil_char_boundary(span.end.clamp(start, line.end));
        (self.line, self.column) = (Some(number), Some(column));
        if line.len() <= MAX_EXCERPT_BYTES {
            self.excerpt =
                Some(Excerpt { line: text[line.clone()].into(), marked: start - line.start..end - line.start });
        }
        self
    }

    /// An error at these bytes of a file's `text`, which must have no BOM and `\n` line ends.
    pub fn error_at(file: &Path, text: &str, bytes: Range<usize>, message: String, help: String) -> Self {
        let span = Span { start: bytes.start, end: bytes.end };
        Self::new(Severity::Error, file, message, help).pointing_at(&Source::new(text.as_bytes()), span)
    }

    pub(super) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(super) fn place(&self) -> (Option<usize>, Option<usize>) {
        (self.line, self.column)
    }

    /// The diagnostic for a terminal, starting with its severity.
    pub fn render(&self, colour: bool) -> String {
        let renderer = match colour {
            true => Renderer::styled(),
            false => Renderer::plain(),
        };
        self.draw(self.level(), &renderer)
    }

    fn level(&self) -> Level<'static> {
        match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        }
    }

    fn draw(&self, level: Level<'_>, renderer: &Renderer) -> String {
        let file = self.file.to_string_lossy();
        let title = level.primary_title(&self.message);
        let group = match (&self.excerpt, self.line) {
            (Some(excerpt), Some(line)) => title.element(
                Snippet::source(&excerpt.line)
                    .path(file)
                    .line_start(line)
                    .annotation(AnnotationKind::Primary.span(excerpt.marked.clone())),
            ),
            (None, Some(line)) => title.element(Origin::path(file).line(line).char_column(self.column.unwrap_or(1))),
            _ => title.element(Origin::path(file)),
        };
        // Unlike a title, a message is printed as it is, and the help may quote the file.
        let help = self.help.replace(char::is_control, " ");
        let allow = self.name.map(|name| Level::NOTE.message(format!("`allow: [{name}]` in the file silences this")));
        renderer.render(&[group.element(Level::HELP.message(help)).elements(allow)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.draw(self.level().no_name(), &Renderer::plain()))
    }
}

fn lossy_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
