//! What a model is shown of a reply or an error.

mod cut;
mod project;

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

use super::names::Direction;
use super::schema::conforming;
use crate::error::shortened;
use crate::{Error, ErrorCode, NextPage, Response};

/// How many bytes of a reply a model is shown, unless the definition has a `max_response_size`.
const DEFAULT_LIMIT: usize = 256 << 10;
/// How many bytes of an error's message, and of each output that goes with it.
const ERROR_LIMIT: usize = 8 << 10;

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
        self.show(self.without_secrets(self.json()), Vec::new())
    }

    /// Like [`for_model`](Self::for_model), with only the fields that [`project`](Self::project)
    /// keeps. A note names any that the reply lacks.
    pub fn fields_for_model(&self, fields: &[impl AsRef<str>]) -> Shown {
        let json = self.without_secrets(self.output_json());
        let projection = project::project(&json, fields);
        let notes = projection.complaint(&json).into_iter().collect();
        self.show(projection.json.into(), notes)
    }

    /// For MCP's `structuredContent`: the output as an object that satisfies the `outputSchema` of
    /// [`Dialect::Mcp`](crate::Dialect::Mcp), if the tool has one. Output that is not declared as an
    /// object stands under `result`, and a value of the wrong type under `"<key> (unexpected type)"`.
    pub fn structured_for_model(&self) -> Option<Shown> {
        let schema = self.tool().definition().output_schema()?;
        let mut shown = self.show(self.without_secrets(self.output_json()), Vec::new());
        if let Cow::Owned(data) = conforming(&schema, &shown.data) {
            shown.data = data;
        }
        Some(shown)
    }

    /// The JSON text of the output with only these fields, each a key or a path such as
    /// `user.login`. Arrays are passed through, so `items.title` keeps the title of every item. No
    /// fields means all of them.
    pub fn project(&self, fields: &[impl AsRef<str>]) -> String {
        project::project(&self.output_json(), fields).json
    }

    fn show(&self, json: Cow<'_, str>, mut notes: Vec<String>) -> Shown {
        let limit = self.tool().definition().max_response_size.unwrap_or(DEFAULT_LIMIT);
        let (data, omissions) = cut::cut(json, limit);
        if let Some(omissions) = &omissions {
            notes.push(format!(
                "The call succeeded, but its reply was cut to {limit} bytes. Left out: {omissions}. {}",
                match self.tool().definition().read_only {
                    true => "To see the rest, ask for less at a time.",
                    false => "Don't repeat the call to see the rest, as it may take effect again.",
                }
            ));
        }
        notes.extend(self.next_page().map(|next| self.paging_note(next, omissions.is_some())));
        Shown { data, notes }
    }

    fn paging_note(&self, next: NextPage, was_cut: bool) -> String {
        let NextPage::Arguments(mut changes) = next else {
            return "There are more pages, which this tool's parameters can't reach; narrow the request.".to_owned();
        };
        Direction::ToModel.rename_fields(&self.tool().definition().parameters, &mut changes);
        let changes = self.without_secrets(Value::from(changes).to_string().into());
        let warning = if was_cut { " It starts after what was left out here." } else { "" };
        format!("For the next page, call again with {changes} and the other arguments unchanged.{warning}")
    }
}

impl Error {
    /// The failure as text that a model can act on: the code, the message, and what to do next.
    pub fn for_model(&self) -> String {
        let mut text = format!("Error {}: {}", self.code(), shortened(self.message(), ERROR_LIMIT));
        // A service explains itself in its body, and a program in what it prints.
        let printed = ["stdout", "stderr"].map(|name| (name, self.details().get(name).and_then(Value::as_str)));
        for (name, output) in [("body", self.body())].into_iter().chain(printed) {
            if let Some(output) = output.map(str::trim).filter(|output| !self.message().contains(output)) {
                text += &format!("\n{name}: {}", shortened(output, ERROR_LIMIT));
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
            ErrorCode::ApprovalDenied => "Don't try again or work around it. Tell the user.",
            ErrorCode::AuthFailed => "Credentials come from the operator, and no argument supplies them.",
            _ if self.is_retryable() => "The same call may work later.",
            _ => return None,
        })
    }
}
