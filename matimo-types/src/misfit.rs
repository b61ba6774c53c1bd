//! Why JSON does not fit a type, and where.

use std::fmt::{self, Display};

/// A value that does not fit its type.
#[derive(Debug, Default)]
pub struct Misfit {
    /// The JSON path without its `$`, such as `.lines[1].sku`.
    path: String,
    problem: String,
    /// The Rust type of the whole value.
    pub type_name: &'static str,
}

impl Misfit {
    /// `problem` continues a sentence that starts with the path.
    pub(crate) fn new(problem: impl Display) -> Self {
        Self { problem: problem.to_string(), ..Self::default() }
    }

    /// The same misfit, seen from the object that holds the value under `key`.
    pub fn under_key(mut self, key: &str) -> Self {
        let is_plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
        let step = if is_plain { format!(".{key}") } else { format!("[{}]", serde_json::Value::from(key)) };
        self.path.insert_str(0, &step);
        self
    }

    /// The same misfit, seen from the array that holds the value at `index`.
    pub fn under_index(mut self, index: usize) -> Self {
        self.path.insert_str(0, &format!("[{index}]"));
        self
    }

    /// The misfit of a list of one `T`, seen from that item.
    pub fn in_only_item<T>(self) -> Self {
        Self { path: self.path.replacen("[0]", "", 1), ..self }.of::<T>()
    }

    pub(crate) fn of<T>(self) -> Self {
        Self { type_name: std::any::type_name::<T>(), ..self }
    }

    /// The JSON path of the value, such as `$.lines[1].sku`.
    pub fn path(&self) -> String {
        format!("${}", self.path)
    }
}

impl Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`${}` {}", self.path, self.problem)
    }
}
