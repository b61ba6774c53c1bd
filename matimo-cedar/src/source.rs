//! A policy file's text, and the places of problems in it.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use matimo_spec::load::Diagnostic;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The text of a policy file.
///
/// # Errors
/// If it can't be read, is not UTF-8, or is over 1 MiB.
pub fn read(file: &Path) -> io::Result<String> {
    let text = std::fs::File::open(file).and_then(|opened| io::read_to_string(opened.take(MAX_FILE_BYTES + 1)));
    let text = text.and_then(|text| {
        if text.len() as u64 > MAX_FILE_BYTES { Err(io::Error::other("it is over 1 MiB")) } else { Ok(text) }
    });
    text.map_err(|error| io::Error::new(error.kind(), format!("can't read the policy {}: {error}", file.display())))
}

pub(crate) struct Source<'a> {
    pub file: &'a Path,
    pub text: String,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a Path, text: &str) -> Self {
        Self { file, text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n") }
    }

    pub fn error(&self, bytes: Range<usize>, message: String, help: String) -> Diagnostic {
        Diagnostic::error_at(self.file, &self.text, bytes, message, help)
    }

    /// One of Cedar's own errors, with its place and advice if it gives them.
    pub fn cedar_error(&self, error: &dyn miette::Diagnostic, policy: Range<usize>) -> Diagnostic {
        let label = error.labels().and_then(|mut labels| labels.next());
        let bytes = label.as_ref().map_or(policy, |label| label.offset()..label.offset() + label.len());
        let message = error.to_string();
        let message = message
            .strip_prefix("for policy `")
            .and_then(|rest| rest.split_once("`, "))
            .map_or(&*message, |(_, rest)| rest);
        let help = match error.help().map(|help| help.to_string()).or_else(|| label?.label().map(str::to_owned)) {
            _ if message.contains("decimal") => {
                "compare a `number` as a decimal, as in `.greaterThan(decimal(\"100.0\"))`".to_owned()
            }
            _ if message.contains("Opaque") => {
                "a policy can only ask with `has` about a map, a free-form value or a union of different types"
                    .to_owned()
            }
            Some(help) => help,
            None => "`matimo schema --cedar` lists every action and attribute, with its type".to_owned(),
        };
        self.error(bytes, message.to_owned(), help)
    }
}
