//! Passing an import's files through the checker before any is written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use matimo_spec::Definition;
use matimo_spec::load::{Diagnostic, Severity, check_sources};

/// What the checker made of a set of files.
pub struct Verdict {
    definitions: HashMap<PathBuf, Definition>,
    diagnostics: HashMap<PathBuf, Vec<Diagnostic>>,
}

impl Verdict {
    pub fn of(files: &[(PathBuf, String)]) -> Self {
        let report = check_sources(files);
        let mut diagnostics = HashMap::<_, Vec<_>>::new();
        for diagnostic in report.diagnostics {
            diagnostics.entry(diagnostic.file.clone()).or_default().push(diagnostic);
        }
        Self { definitions: report.tools.into_iter().map(|tool| (tool.file, tool.definition)).collect(), diagnostics }
    }

    /// The first error in a file, with the line of `text` that it is on.
    pub fn error(&self, file: &Path, text: &str) -> Option<String> {
        let error = self.diagnostics.get(file)?.iter().find(|diagnostic| diagnostic.severity == Severity::Error)?;
        let line = error.line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        Some(format!("{} (in `{:.120}`)", error.message, line.trim()))
    }

    pub fn warnings(&self, file: &Path) -> impl Iterator<Item = &str> {
        let warnings = self
            .diagnostics
            .get(file)
            .into_iter()
            .flatten()
            .filter(|diagnostic| diagnostic.severity != Severity::Error);
        warnings.map(|warning| warning.message.as_str())
    }

    pub fn take_definition(&mut self, file: &Path) -> Option<Definition> {
        self.definitions.remove(file)
    }
}
