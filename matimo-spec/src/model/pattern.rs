use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// A regular expression that runs in linear time, compiled on first use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Option<regex_lite::Regex>>,
}

impl Pattern {
    /// A pattern, or why it can't be compiled. Look-around, back-references and Unicode classes
    /// are not supported.
    pub fn new(source: &str) -> Result<Self, String> {
        // Not kept, since a few bytes such as `a{99}{99}{9}` compile to megabytes.
        regex_lite::Regex::new(source).map_err(|error| error.to_string())?;
        Ok(Self { source: source.to_owned(), compiled: OnceLock::new() })
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether the pattern matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| regex_lite::Regex::new(&self.source).ok());
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}
