//! What a bound tool promises, apart from the code that keeps the promise.

use std::collections::HashSet;

use matimo_spec::{Definition, Execution, Schema};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::contract::parameters;
use super::invalid;
use crate::error::Result;
use crate::tool_options::{ToolOptions, check_labels};

/// What a call may do to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It changes nothing.
    ReadOnly,
    /// It changes something, and may be repeated.
    Idempotent,
    /// It changes something, so it is never retried.
    Write,
    /// Like `Write`, and every call requires approval.
    Destructive,
}

/// A tool's contract. Each of its endpoints becomes a [`Tool`](crate::Tool).
#[derive(Clone, Debug)]
#[must_use]
pub struct Spec {
    pub(super) name: String,
    provider: String,
    access: Access,
    pub(super) endpoints: Vec<Endpoint>,
    options: ToolOptions,
    pin: Option<String>,
}

/// One operation of a [`Spec`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Endpoint {
    name: Option<String>,
    description: String,
    access: Option<Access>,
    pub(super) input: Value,
    pub(super) output: Option<Value>,
    options: ToolOptions,
}

impl Endpoint {
    /// An endpoint whose tool is named `SPEC_NAME`, with no arguments and any output.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::main(description) }
    }

    /// An endpoint that has the spec's own name, as suits a spec with only one.
    pub fn main(description: impl Into<String>) -> Self {
        let input = json!({"type": "object", "additionalProperties": false});
        Self {
            name: None,
            description: description.into(),
            access: None,
            input,
            output: None,
            options: ToolOptions::new(),
        }
    }

    /// The JSON Schema of the arguments: an object that names them all under `properties`.
    pub fn input(self, schema: Value) -> Self {
        Self { input: schema, ..self }
    }

    /// The JSON Schema that every output must satisfy.
    pub fn output(self, schema: Value) -> Self {
        Self { output: Some(schema), ..self }
    }

    /// This endpoint's access, in place of the spec's.
    pub fn access(self, access: Access) -> Self {
        Self { access: Some(access), ..self }
    }

    /// This endpoint's options, over the spec's.
    pub fn options(self, options: ToolOptions) -> Self {
        Self { options, ..self }
    }

    /// The name that the invoker is given.
    pub(super) fn name<'a>(&'a self, spec: &'a Spec) -> &'a str {
        self.name.as_deref().unwrap_or(&spec.name)
    }
}

impl Spec {
    /// A spec with no endpoints yet. `provider` says whose service it is, and becomes a tag.
    pub fn new(name: impl Into<String>, provider: impl Into<String>, access: Access) -> Self {
        let (name, provider) = (name.into(), provider.into());
        Self { name, provider, access, endpoints: Vec::new(), options: ToolOptions::new(), pin: None }
    }

    /// Adds an endpoint.
    pub fn endpoint(mut self, endpoint: Endpoint) -> Self {
        self.endpoints.push(endpoint);
        self
    }

    /// Options for every endpoint, such as credentials, retries and a timeout.
    pub fn options(self, options: ToolOptions) -> Self {
        Self { options, ..self }
    }

    /// Makes binding fail unless the contract has this fingerprint, such as one that was reviewed.
    pub fn pinned(self, fingerprint: impl Into<String>) -> Self {
        Self { pin: Some(fingerprint.into()), ..self }
    }

    /// `sha256:` and the hash of all that a caller or a model relies on: names, the provider,
    /// descriptions, schemas, access, approval and the names of credentials. It is the same in
    /// every process and release, whatever the order of endpoints and keys.
    pub fn fingerprint(&self) -> String {
        let endpoints = self.endpoints.iter().map(|endpoint| {
            let definition = self.outline(endpoint);
            let mut credentials: Vec<_> = definition.credentials.iter().map(|credential| &credential.name).collect();
            credentials.sort();
            let terms = json!({
                "tool": definition.name,
                "description": definition.description,
                "input": endpoint.input,
                "output": endpoint.output,
                "read_only": definition.read_only,
                "idempotent": definition.idempotent,
                "requires_approval": definition.requires_approval,
                "credentials": credentials,
            });
            (endpoint.name(self).to_owned(), terms)
        });
        let endpoints = Value::Object(endpoints.collect());
        let mut contract = json!({"name": self.name, "provider": self.provider, "endpoints": endpoints});
        contract.sort_all_objects();
        let hash = digest(&SHA256, contract.to_string().as_bytes());
        hash.as_ref().iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
    }

    /// Refuses a spec that is incomplete, or that is not the one that was pinned.
    pub(super) fn check(&self) -> Result<()> {
        let (name, mut seen) = (&self.name, HashSet::new());
        let endpoints = || self.endpoints.iter().map(|endpoint| endpoint.name(self));
        if endpoints().chain([&**name, &*self.provider]).any(|word| word.trim().is_empty()) {
            return Err(invalid(format!("the spec `{name}` has an empty name, provider or endpoint name")));
        }
        if self.endpoints.is_empty() {
            return Err(invalid(format!("the spec `{name}` has no endpoint")));
        }
        if let Some(twice) = endpoints().find(|endpoint| !seen.insert(*endpoint)) {
            return Err(invalid(format!("the spec `{name}` has two endpoints named `{twice}`")));
        }
        match (&self.pin, self.fingerprint()) {
            (Some(pin), actual) if *pin != actual => {
                let message = format!("the contract of `{name}` has changed: it is pinned to {pin}, but is {actual}");
                Err(invalid(message).with_detail("fingerprint", actual))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn definition(&self, endpoint: &Endpoint) -> Result<Definition> {
        let mut definition = self.outline(endpoint);
        check_labels(&definition)?;
        (definition.parameters, definition.types) = parameters(&definition.name, &endpoint.input)?;
        if let Some((output, types)) = endpoint.output.as_ref().map(Schema::from_json_schema) {
            definition.types.merge(types, definition.output.insert(output));
        }
        Ok(definition)
    }

    /// An endpoint's definition, without its schemas.
    fn outline(&self, endpoint: &Endpoint) -> Definition {
        let access = endpoint.access.unwrap_or(self.access);
        let mut definition = Definition::default();
        definition.name = endpoint.name.as_ref().map_or(self.name.clone(), |name| format!("{}_{name}", self.name));
        definition.description = endpoint.description.clone();
        definition.execution = Execution::Function { handler: self.name.clone() };
        definition.read_only = access == Access::ReadOnly;
        definition.idempotent = matches!(access, Access::ReadOnly | Access::Idempotent);
        definition.requires_approval = access == Access::Destructive;
        self.options.clone().apply(&mut definition);
        endpoint.options.clone().apply(&mut definition);
        if !definition.tags.contains(&self.provider) {
            definition.tags.push(self.provider.clone());
        }
        definition
    }
}
