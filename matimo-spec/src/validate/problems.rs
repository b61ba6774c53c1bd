//! Collecting what is wrong with a value.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// More than this helps no reader, and a huge array could have a problem in every item.
const MAX_PROBLEMS: usize = 50;
const EXCERPT_CHARS: usize = 60;

/// One thing that is wrong with a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// Where, as in `labels[2].name`; empty for the whole value.
    pub path: String,
    /// What, as in `must be a number, not "lots"`.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "`{}` ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

/// A place in a value, kept on the stack so that valid input costs no allocation.
pub(super) enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Key(Self::Root, key) => write!(f, "{key:.100}"),
            Self::Key(parent, key) => write!(f, "{parent}.{key:.100}"),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

#[derive(Default)]
pub(super) struct Problems {
    listed: Vec<Problem>,
    /// How many there are, listed or not.
    count: usize,
    only_counts: bool,
}

impl Problems {
    /// For a check of which only the outcome matters.
    pub(super) fn counting() -> Self {
        Self { only_counts: true, ..Self::default() }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn add(&mut self, path: &Path<'_>, message: impl FnOnce() -> String) {
        self.insert(self.count, path, message);
    }

    /// Adds a problem after the first `earlier` ones.
    pub(super) fn insert(&mut self, earlier: usize, path: &Path<'_>, message: impl FnOnce() -> String) {
        self.count += 1;
        if earlier < MAX_PROBLEMS && !self.only_counts {
            self.listed.insert(earlier, Problem { path: path.to_string(), message: message() });
            self.listed.truncate(MAX_PROBLEMS);
        }
    }

    pub(super) fn finish(self) -> Result<(), Vec<Problem>> {
        if self.count == 0 { Ok(()) } else { Err(self.listed) }
    }
}

/// A value as a message shows it.
pub(super) fn excerpt(value: &Value) -> String {
    match value {
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) if text.chars().nth(EXCERPT_CHARS).is_some() => {
            format!("\"{text:.EXCERPT_CHARS$}…\"")
        }
        scalar => scalar.to_string(),
    }
}
