use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Field;

/// Text with placeholders, split once so that a value is never scanned for more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Template(pub Vec<Part>);

/// A piece of a [`Template`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// What the author wrote.
    Text(String),
    /// An argument, by slot. Slots are the positions in `Definition::parameters`, followed by one
    /// for each encoding target that is not a parameter and one for each [`Member`].
    Argument(usize),
    /// A credential, by its position in `Definition::credentials`.
    Credential(usize),
}

/// A field of an object argument that a placeholder such as `{user.email}` names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The slot by which templates refer to it.
    pub slot: usize,
    /// The slot of the argument that holds it.
    pub parameter: usize,
    /// The keys that lead to it from there.
    pub keys: Vec<String>,
    /// The field, named as in the placeholder.
    pub field: Field,
}

impl Template {
    /// A template with no placeholder.
    pub fn text(text: impl Into<String>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// The text, if there is no placeholder.
    pub fn as_text(&self) -> Option<&str> {
        match self.0.as_slice() {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// The slot, if the template is exactly one argument.
    pub fn as_argument(&self) -> Option<usize> {
        match self.0.as_slice() {
            [Part::Argument(slot)] => Some(*slot),
            _ => None,
        }
    }

    /// The slots of the arguments in it.
    pub fn arguments(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|part| match part {
            Part::Argument(slot) => Some(*slot),
            _ => None,
        })
    }
}

/// A JSON value with placeholders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    /// What the author wrote, sent as it is, even when empty.
    Literal(Value),
    /// Text with placeholders. Exactly one argument keeps that argument's type.
    Template(Template),
    /// A list with a placeholder somewhere inside.
    List(Vec<Node>),
    /// An object with a placeholder somewhere inside.
    Object(Vec<(String, Node)>),
}
