//! What a model is shown of a reply or an error.

mod advice;
mod cut;
mod project;

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

use super::schema::conforming;
use crate::error::shortened;
use crate::error::{Error, ErrorCode};
use crate::reply::Response;

/// How many bytes of an error's message, and of a service's body.
const MAX_ERROR_BYTES: usize = 8 << 10;
/// A command has already shortened what it printed to less than this, keeping both ends.
const MAX_PRINTED_BYTES: usize = 40 << 10;
/// In structured content that is only a part of the reply, this key holds the notes.
pub(super) const CUT_KEY: &str = "_truncated";

/// A reply as a model is shown it. It displays as the data, and then a line for each note.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shown {
    /// Valid JSON text within the tool's limit, with no secret in it and every number as it came.
    pub data: String,
    /// What was left out of the data, and how to get the next page.
    pub notes: Vec<String>,
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.data)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n\nNote: {note}"))
    }
}

impl<T> Response<T> {
    /// The reply for a model, cut to 256 KiB or the definition's `max_response_size`.
    pub fn for_model(&self) -> Shown {
        self.show(self.without_secrets(self.json()), Vec::new()).0
    }

    /// Like [`for_model`](Self::for_model), with only the fields that [`project`](Self::project)
    /// keeps. A note names any that the reply lacks.
    pub fn fields_for_model(&self, fields: &[impl AsRef<str>]) -> Shown {
        let json = self.without_secrets(self.output_json());
        let projection = project::project(&json, fields);
        let notes = projection.complaint(&json).into_iter().collect();
        self.show(projection.json.into(), notes).0
    }

    /// For MCP's `structuredContent`: the output as an object that satisfies the `outputSchema` of
    /// [`Dialect::Mcp`](crate::Dialect::Mcp), if the tool has one. Output that is not declared as an
    /// object goes under `result`, and a value of the wrong type under `"<key> (unexpected type)"`.
    /// If the output was cut, the key `_truncated` says what is missing and how to get it.
    pub fn structured_for_model(&self) -> Option<Shown> {
        let schema = self.tool().definition().output_schema()?;
        let (mut shown, is_part) = self.show(self.without_secrets(self.output_json()), Vec::new());
        if let Cow::Owned(data) = conforming(&self.tool().definition().types, &schema, &shown.data) {
            shown.data = data;
        }
        if is_part && let Some(open) = shown.data.strip_suffix('}') {
            let comma = if open.trim_end().ends_with('{') { "" } else { "," };
            shown.data = format!(r#"{open}{comma}"{CUT_KEY}":{}}}"#, Value::from(shown.notes.join(" ")));
        }
        Some(shown)
    }

    /// The JSON text of the output with only these fields, each a key or a path such as
    /// `user.login`. Arrays are passed through, so `items.title` keeps the title of every item. No
    /// fields means all of them.
    pub fn project(&self, fields: &[impl AsRef<str>]) -> String {
        project::project(&self.output_json(), fields).json
    }

    /// Also says whether the data is only a part of `json`.
    fn show(&self, json: Cow<'_, str>, mut notes: Vec<String>) -> (Shown, bool) {
        let start = &self.reply.continuation.position;
        let cut = cut::cut(json, self.tool().max_response_size(), start);
        notes.extend(advice::notes(self, &cut));
        let is_part = !cut.omissions.is_empty() || !start.is_empty();
        (Shown { data: cut.json, notes }, is_part)
    }
}

impl Error {
    /// The failure as text that a model can act on: the code, the message, and what to do next.
    pub fn for_model(&self) -> String {
        let mut text = format!("Error {}: {}", self.code(), shortened(self.message(), MAX_ERROR_BYTES));
        // A service explains itself in its body, and a program in what it prints.
        let printed = ["stdout", "stderr"].map(|name| (name, self.details().get(name).and_then(Value::as_str)));
        for (name, output) in [("body", self.body())].into_iter().chain(printed) {
            if let Some(output) = output.map(str::trim_end).filter(|output| !self.message().contains(output.trim())) {
                let limit = if name == "body" { MAX_ERROR_BYTES } else { MAX_PRINTED_BYTES };
                text += &format!("\n{name}: {}", shortened(output, limit));
            }
        }
        match self.advice() {
            Some(advice) => text + "\n" + advice,
            None => text,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        Some(match self.code() {
            ErrorCode::ValidationFailed | ErrorCode::InvalidParameter => "Correct the arguments and call again.",
            ErrorCode::ApprovalRequired => "Only a person can approve this, and no argument can. Tell the user.",
            ErrorCode::ApprovalDenied | ErrorCode::PolicyDenied => "Don't try again or work around it. Tell the user.",
            ErrorCode::AuthFailed => "Credentials come from the operator, and no argument supplies them.",
            _ if self.is_retryable() => "The same call may work later.",
            _ => return None,
        })
    }
}
