//! Collecting the problems of one file.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;

use super::source::{Source, Span};
use super::yaml::Mistake;
use super::{Diagnostic, Severity};

/// More errors, or more warnings, than this in one file help no reader.
pub(super) const MAX_OF_A_SEVERITY: usize = 200;
/// Messages quote the file, whose text may be of any length.
const MAX_MESSAGE_BYTES: usize = 600;

/// The kinds of warning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Warning {
    UnknownKey,
    UnsentParameter,
    InvalidExample,
    OptionalInPath,
    UnportableName,
    Shell,
    UnusedAuthentication,
    DroppedQueryText,
    HostArgument,
    MissingHandler,
    DollarPlaceholder,
    TemplateExpression,
    UndeclaredCredential,
    OptionalIdempotencyKey,
    NoEffect,
}

impl Warning {
    /// The names for `allow`, in the order of the variants.
    pub const NAMES: [&str; 15] = [
        "unknown-key",
        "unsent-parameter",
        "invalid-example",
        "optional-in-path",
        "unportable-name",
        "shell",
        "unused-authentication",
        "dropped-query-text",
        "host-argument",
        "missing-handler",
        "dollar-placeholder",
        "template-expression",
        "undeclared-credential",
        "optional-idempotency-key",
        "no-effect",
    ];
}

/// The accumulator that every check reports to. A check that fails reports, and carries on with a
/// stand-in, so that one run shows every problem.
pub(super) struct Findings<'a> {
    file: &'a Path,
    source: &'a Source,
    found: RefCell<Vec<Diagnostic>>,
    allowed: RefCell<BTreeSet<&'static str>>,
    /// How many errors and how many warnings there are, shown or not.
    counts: [Cell<usize>; 2],
    searches: Cell<usize>,
}

impl<'a> Findings<'a> {
    pub fn new(file: &'a Path, source: &'a Source) -> Self {
        Self {
            file,
            source,
            found: RefCell::default(),
            allowed: RefCell::default(),
            counts: Default::default(),
            searches: Cell::default(),
        }
    }

    pub fn error(&self, at: Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(None, at, message.into(), help.into());
    }

    pub fn mistake(&self, mistake: Mistake) {
        self.error(mistake.at, mistake.message, mistake.help);
    }

    pub fn warn(&self, kind: Warning, at: Span, message: impl Into<String>, help: impl Into<String>) {
        let name = Warning::NAMES[kind as usize];
        if !self.allowed.borrow().contains(&name) {
            self.add(Some(name), at, message.into(), help.into());
        }
    }

    pub fn allow(&self, name: &'static str) {
        self.allowed.borrow_mut().insert(name);
    }

    pub fn errors(&self) -> usize {
        self.counts[Severity::Error as usize].get()
    }

    /// Whether no more errors will be shown, so that working out a suggestion is wasted.
    pub fn is_full(&self) -> bool {
        self.errors() > MAX_OF_A_SEVERITY
    }

    /// Where `needle` first stands in the scalar at `within`, or else that scalar.
    pub fn narrow(&self, within: Span, needle: &str) -> Span {
        // One long scalar may hold any number of problems, and each search reads all of it.
        if self.searches.replace(self.searches.get() + 1) > 2 * MAX_OF_A_SEVERITY {
            return within;
        }
        let found = self.source.text().get(within.start..within.end).and_then(|scalar| scalar.find(needle));
        found.map_or(within, |offset| Span::new(within.start + offset, needle.len()))
    }

    fn add(&self, name: Option<&'static str>, at: Span, mut message: String, mut help: String) {
        let severity = name.map_or(Severity::Error, |_| Severity::Warning);
        let count = &self.counts[severity as usize];
        let earlier = count.replace(count.get() + 1);
        if earlier > MAX_OF_A_SEVERITY {
            return;
        }
        if earlier == MAX_OF_A_SEVERITY {
            message = "this file has more problems than are shown".to_owned();
            help = "fix the others, and check again".to_owned();
        }
        let mut diagnostic = Diagnostic::new(severity, self.file, cut(message), cut(help));
        diagnostic.name = name;
        (self.found.borrow_mut()).push(diagnostic.pointing_at(self.source, at));
    }

    /// The diagnostics in the order of the file. A node that aliases repeat is reported once.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut found = self.found.into_inner();
        found.sort_by(|a, b| (a.place(), &a.message).cmp(&(b.place(), &b.message)));
        found.dedup_by(|a, b| a.place() == b.place() && a.message == b.message);
        found
    }
}

fn cut(mut text: String) -> String {
    if text.len() > MAX_MESSAGE_BYTES {
        text.truncate(text.floor_char_boundary(MAX_MESSAGE_BYTES));
        text.push('…');
    }
    text
}
