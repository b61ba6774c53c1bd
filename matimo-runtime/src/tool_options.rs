//! Changing how a tool is named and treated, where it is registered.

use std::time::Duration;

use matimo_spec::{Credential, Definition};

use crate::error::{Error, ErrorCode, Result};
use crate::tool::Tool;
use crate::toolset::Toolset;
use crate::variables::same_name;

/// Overrides for a tool's own options. What is not set stays as it is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ToolOptions {
    name: Option<String>,
    description: Option<String>,
    read_only: Option<bool>,
    idempotent: Option<bool>,
    requires_approval: Option<bool>,
    tags: Option<Vec<String>>,
    retries: Option<u32>,
    retry_delay: Option<Duration>,
    timeout: Option<Duration>,
    credentials: Vec<String>,
}

impl ToolOptions {
    /// Options that change nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name that agents and calls by name use.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// What agents are told that the tool does.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// Whether a call changes nothing. A read-only tool is idempotent, and one that stops being
    /// read-only stops being idempotent unless [`idempotent`](Self::idempotent) says otherwise.
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only: Some(read_only), ..self }
    }

    /// Whether a call may be repeated.
    pub fn idempotent(self, idempotent: bool) -> Self {
        Self { idempotent: Some(idempotent), ..self }
    }

    /// Whether every call asks first.
    pub fn requires_approval(self, requires_approval: bool) -> Self {
        Self { requires_approval: Some(requires_approval), ..self }
    }

    /// Labels for finding the tool, in place of its own.
    pub fn tags(self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tags: Some(tags.into_iter().map(Into::into).collect()), ..self }
    }

    /// How many more attempts follow one that failed. A function is tried again only if it is
    /// read-only or idempotent.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries: Some(retries), ..self }
    }

    /// The wait before the first retry.
    pub fn retry_delay(self, delay: Duration) -> Self {
        Self { retry_delay: Some(delay), ..self }
    }

    /// The limit on one attempt.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// More secrets that the tool needs, and reads through [`Context::credential`](crate::Context::credential).
    pub fn credentials(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.credentials.extend(names.into_iter().map(Into::into));
        self
    }

    pub(crate) fn apply(self, definition: &mut Definition) {
        let milliseconds = |duration: Duration| u64::try_from(duration.as_millis()).unwrap_or(u64::MAX);
        set(&mut definition.name, self.name);
        set(&mut definition.description, self.description);
        set(&mut definition.requires_approval, self.requires_approval);
        set(&mut definition.tags, self.tags);
        set(&mut definition.timeout_ms, self.timeout.map(|timeout| Some(milliseconds(timeout))));
        let changed = self.read_only.filter(|read_only| *read_only != definition.read_only);
        set(&mut definition.read_only, changed);
        set(&mut definition.idempotent, self.idempotent.or(changed));
        if self.retries.is_some() || self.retry_delay.is_some() {
            let policy = definition.retry.get_or_insert_default();
            set(&mut policy.retries, self.retries);
            set(&mut policy.initial_delay_ms, self.retry_delay.map(milliseconds));
        }
        for name in self.credentials {
            if !definition.credentials.iter().any(|known| same_name(&known.name, &name)) {
                definition.credentials.push(Credential { name, ..Credential::default() });
            }
        }
    }
}

fn set<T>(place: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *place = value;
    }
}

/// For a definition that code made, and so no checker has seen.
pub(crate) fn check_labels(Definition { name, description, .. }: &Definition) -> Result<()> {
    let problem = if name.trim().is_empty() || name.contains(char::is_control) {
        format!("{name:?} can't be a tool's name, which is text on one line")
    } else if description.trim().is_empty() {
        format!("`{name}` needs a description, since that is how a model chooses it")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::InvalidSchema, problem))
}

impl Tool {
    /// This tool with other options. A bound tool takes its options in its spec instead.
    pub fn with_options(&self, options: ToolOptions) -> Result<Self> {
        if self.is_replaceable() {
            let message = format!("`{}` is a bound tool, so its options belong in its spec", self.name());
            return Err(Error::new(ErrorCode::InvalidSchema, message));
        }
        let mut definition = self.definition().clone();
        options.apply(&mut definition);
        check_labels(&definition)?;
        Ok(self.changed(definition.into(), self.handler().cloned()))
    }
}

impl Toolset {
    /// Adds a tool with other options than its own.
    pub fn register_with(&mut self, tool: Tool, options: ToolOptions) -> Result<()> {
        self.register(tool.with_options(options)?)
    }
}
