//! What policies read of a call. Only that is converted for Cedar, and only that tells two calls apart.

use std::collections::BTreeSet;

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    /// A condition uses `context` or `context.input` as a whole.
    all_arguments: bool,
    arguments: BTreeSet<String>,
    /// A condition names the principal or another `User`, whose attributes it may read.
    pub user: bool,
}

impl Reads {
    /// Adds what a policy's conditions, or a part of them, read. They are in Cedar's JSON form.
    pub fn add(&mut self, node: &Value) {
        match context_path(node).as_deref() {
            Some([] | ["input"]) => self.all_arguments = true,
            Some(["input", name, ..]) => drop(self.arguments.insert((*name).to_owned())),
            Some(_) => {}
            None => match node {
                Value::Array(items) => items.iter().for_each(|item| self.add(item)),
                Value::Object(entries) => {
                    self.user |= node["Var"] == "principal" || node["type"] == "User";
                    entries.values().for_each(|entry| self.add(entry));
                }
                _ => {}
            },
        }
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.all_arguments |= other.all_arguments;
        self.arguments.extend(other.arguments.iter().cloned());
        self.user |= other.user;
        self
    }

    pub fn argument(&self, name: &str) -> bool {
        self.all_arguments || self.arguments.contains(name)
    }
}

/// The attributes in an expression such as `context.input.fee` or `context has input.fee`.
fn context_path(expression: &Value) -> Option<Vec<&str>> {
    if expression["Var"] == "context" {
        return Some(Vec::new());
    }
    let access = expression.get(".").or_else(|| expression.get("has"))?;
    let (mut path, names) = (context_path(&access["left"])?, &access["attr"]);
    path.extend(names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice).iter().filter_map(Value::as_str));
    Some(path)
}
