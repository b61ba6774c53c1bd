//! Credentials in environment variables.

use std::sync::Mutex;

use crate::error::{Error, Result};
use crate::secret::Secret;
use crate::util::unpoisoned;

/// Names that the environment would treat alike are one name in code too.
pub(crate) fn same_name(left: &str, right: &str) -> bool {
    unprefixed(left).eq_ignore_ascii_case(unprefixed(right))
}

fn unprefixed(name: &str) -> &str {
    name.strip_prefix("MATIMO_").unwrap_or(name)
}

/// The variables that may hold one of a tool's credentials.
pub(crate) struct Variables {
    /// In the order that they are read.
    names: Vec<String>,
    /// Handed out again while the value stays the same, so that its spellings are worked out once.
    last: Mutex<Secret>,
}

impl Variables {
    pub fn new(tool: &str, credential: &str) -> Self {
        let tool = tool.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_");
        let mut names = Vec::new();
        for prefix in [&format!("MATIMO_{tool}_"), "MATIMO_", ""] {
            let name = if prefix.is_empty() { credential } else { unprefixed(credential) };
            for variable in [format!("{prefix}{name}"), format!("{prefix}{}", name.to_uppercase())] {
                if !names.contains(&variable) {
                    names.push(variable);
                }
            }
        }
        Self { names, last: Mutex::new("".into()) }
    }

    /// The first value that is not blank.
    pub fn read(&self) -> Result<Option<Secret>> {
        for name in &self.names {
            let value = std::env::var_os(name).unwrap_or_default();
            let value = value.to_str().ok_or_else(|| Error::credential(name, format!("`{name}` is not UTF-8")))?.trim();
            if value.is_empty() {
                continue;
            }
            let mut last = unpoisoned(self.last.lock());
            if last.as_str() != value {
                *last = value.into();
            }
            return Ok(Some(last.clone()));
        }
        Ok(None)
    }
}
