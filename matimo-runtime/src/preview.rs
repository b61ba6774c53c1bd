//! What a person is shown of a call before it is made. None of it holds a secret.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::call_info::Principal;
use crate::secret::MASK;

/// Headers that say nothing about what a request does.
const ROUTINE_HEADERS: [&str; 3] = ["accept", "content-type", "user-agent"];

/// What a call would send or run, with its secrets masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Preview {
    /// An HTTP request.
    Http {
        /// The method.
        method: String,
        /// The whole URL.
        url: String,
        /// The headers, by lower-case name.
        headers: BTreeMap<String, String>,
        /// A JSON body as its value, any other as text; `null` when there is none.
        body: Value,
    },
    /// A program.
    Command {
        /// The program and its arguments.
        argv: Vec<String>,
        /// The working folder, if the definition sets one.
        #[serde(skip_serializing_if = "Option::is_none")]
        cwd: Option<String>,
        /// The variables that the definition sets.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        env: BTreeMap<String, String>,
    },
    /// A Rust handler.
    Function {
        /// What it would be given.
        arguments: Value,
    },
}

/// What an approver is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ApprovalRequest {
    /// The call's [id](crate::CallInfo::id).
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// The valid arguments, with their defaults.
    pub arguments: Value,
    /// Why the call requires approval.
    pub reason: String,
    /// What would be sent or run.
    pub request: Preview,
    /// What the handler says it will do, if it [confirms](crate::Context::confirm).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The user on whose behalf the call is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub principal: Option<Principal>,
    /// The tool whose handler makes this call as one of its steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step_of: Option<String>,
}

impl ApprovalRequest {
    fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        lines.extend(self.principal.iter().map(|principal| format!("for {}", principal.id())));
        lines.extend(self.step_of.iter().map(|parent| format!("as a step of `{parent}`")));
        let mut shows_arguments = self.arguments == json!({});
        match &self.request {
            Preview::Http { method, url, headers, body } => {
                lines.push(format!("{method} {url}"));
                let is_telling = |name: &str, value: &str| {
                    !ROUTINE_HEADERS.contains(&name) && (name != "authorization" || !value.ends_with(MASK))
                };
                let headers = headers.iter().filter(|(name, value)| is_telling(name, value));
                lines.extend(headers.map(|(name, value)| format!("{name}: {value}")));
                lines.extend((!body.is_null()).then(|| format!("body {body}")));
                shows_arguments |= *body == self.arguments;
            }
            Preview::Command { argv, cwd, env } => {
                lines.push(format!("run {}", json!(argv)));
                lines.extend(cwd.iter().map(|cwd| format!("in {cwd}")));
                lines.extend(env.iter().map(|(name, value)| format!("env {name}={value}")));
            }
            Preview::Function { .. } => {}
        }
        lines.extend((!shows_arguments).then(|| format!("with {}", self.arguments)));
        // Marked, so that a file's or a message's own text can't pose as one of the lines above.
        lines.extend(self.description.iter().flat_map(|text| text.lines()).map(|line| format!("| {line}")));
        lines
    }
}

/// Lines that are safe to print: an argument can't move the cursor, reorder the text or hide any.
impl fmt::Display for ApprovalRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_visibly(f, &format!("`{}` needs approval: {}", self.tool, self.reason))?;
        self.details().iter().try_for_each(|line| f.write_str("\n  ").and_then(|()| write_visibly(f, line)))
    }
}

fn write_visibly(f: &mut fmt::Formatter<'_>, line: &str) -> fmt::Result {
    line.chars().try_for_each(|c| if is_hidden(c) { write!(f, "{}", c.escape_unicode()) } else { f.write_char(c) })
}

/// Controls, marks of direction, characters with no width, and the tags that can spell invisible text.
fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}
