//! Tools as each API's `tools` field takes them.

mod conform;
mod input;
mod output;
mod pattern;
mod strict;

use std::collections::HashMap;

use matimo_spec::Execution;
use serde::Serializer;
use serde_json::{Value, json};

pub(super) use conform::conforming;
use input::Form;
use strict::Allowance;

use crate::agent::Dialect;
use crate::error::{Error, ErrorCode, Result};
use crate::tool::Tool;
use crate::toolset::Toolset;

/// A set's schemas, each strict if it can be.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StrictSchemas {
    /// One for every offered tool.
    pub schemas: Vec<Value>,
    /// The tools whose schema is the ordinary one.
    pub not_strict: Vec<NotStrict>,
}

/// A tool that has no strict schema. Its arguments are still validated when it is called.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotStrict {
    /// The tool's name.
    pub tool: String,
    /// What prevents it, as in `` `filter` is free-form JSON``.
    pub reason: String,
}

impl Toolset {
    /// The [offered](Self::offered) tools as this API takes them.
    ///
    /// # Errors
    /// `INVALID_SCHEMA` if there are more than [`Dialect::max_tools`], or if two would get the same alias.
    pub fn schemas(&self, dialect: Dialect) -> Result<Vec<Value>> {
        Ok(self.latest().expressible(dialect)?.into_iter().map(|tool| tool.schema(dialect)).collect())
    }

    /// The JSON text of the array that [`schemas`](Self::schemas) gives, made in far less memory.
    ///
    /// # Errors
    /// As for [`schemas`](Self::schemas).
    pub fn schemas_json(&self, dialect: Dialect) -> Result<String> {
        let mut json = serde_json::Serializer::new(Vec::new());
        json.collect_seq(self.latest().expressible(dialect)?.into_iter().map(|tool| tool.schema(dialect)))?;
        String::from_utf8(json.into_inner()).map_err(Error::failed)
    }

    /// Like [`schemas`](Self::schemas), but the API holds the model to each schema where it can.
    /// Where it limits a whole request, earlier tools come first.
    ///
    /// # Errors
    /// As for [`schemas`](Self::schemas).
    pub fn strict_schemas(&self, dialect: Dialect) -> Result<StrictSchemas> {
        let mut allowance = Allowance::new(dialect);
        let mut not_strict = Vec::new();
        let latest = self.latest();
        let schemas = latest.expressible(dialect)?.into_iter().map(|tool| match allowance.admit(tool.definition()) {
            Ok(form) => tool.declaration(dialect, form),
            Err(reason) => {
                not_strict.push(NotStrict { tool: tool.name().to_owned(), reason });
                tool.schema(dialect)
            }
        });
        Ok(StrictSchemas { schemas: schemas.collect(), not_strict })
    }

    /// The offered tools, if one request can hold them all.
    fn expressible(&self, dialect: Dialect) -> Result<Vec<&Tool>> {
        let refusal = |message| Err(Error::new(ErrorCode::InvalidSchema, message));
        let tools: Vec<_> = self.list().filter(|tool| self.offers(tool)).collect();
        if let Some(max) = dialect.max_tools().filter(|max| tools.len() > *max) {
            let count = tools.len();
            return refusal(format!("{dialect} takes at most {max} tools in a request, not {count}; offer fewer"));
        }
        let mut aliased = HashMap::new();
        for tool in &tools {
            let (name, alias) = (tool.name(), tool.name_for_model(dialect));
            if alias != name
                && let Some(other) = self.get(&alias).or_else(|| aliased.insert(alias.clone(), *tool))
            {
                return refusal(format!(
                    "{dialect} would know `{name}` and `{}` as `{alias}`; rename one",
                    other.name()
                ));
            }
        }
        Ok(tools)
    }
}

impl Tool {
    /// The JSON Schema (2020-12) of the arguments, under their real names. Named types are
    /// under `$defs`.
    pub fn input_schema(&self) -> Value {
        Form::Plain.arguments(self.definition())
    }

    /// The JSON Schema of the output as it was declared, which a service's replies may not obey.
    pub fn output_schema(&self) -> Option<Value> {
        self.definition().output_schema().map(|schema| Form::output(&self.definition().types, &schema))
    }

    /// The JSON Schema of the arguments that every dialect's ordinary schema holds, for a framework
    /// that writes the rest itself. [`arguments_from_model`](Self::arguments_from_model) undoes its aliases.
    pub fn input_schema_for_model(&self) -> Value {
        Form::Portable.arguments(self.definition())
    }

    /// The description that a model is given: never empty, and with any deprecation.
    pub fn description_for_model(&self) -> String {
        let description = Some(self.description().trim()).filter(|text| !text.is_empty()).unwrap_or(self.name());
        match &self.definition().deprecated {
            Some(note) => format!("{description}\n\nDeprecated. {note}").trim_end().to_owned(),
            None => description.to_owned(),
        }
    }

    /// The tool as this API takes it.
    pub fn schema(&self, dialect: Dialect) -> Value {
        self.declaration(dialect, Form::Portable)
    }

    /// The tool in this API's strict form.
    ///
    /// # Errors
    /// `INVALID_SCHEMA`, with the reason, if the API has no strict form or the tool does not fit it.
    pub fn strict_schema(&self, dialect: Dialect) -> Result<Value> {
        let form = Allowance::new(dialect).admit(self.definition()).map_err(|reason| {
            Error::new(ErrorCode::InvalidSchema, format!("`{}` can't be strict: {reason}", self.name()))
        })?;
        Ok(self.declaration(dialect, form))
    }

    /// Built by moving values in, since `json!` would copy each schema once for every level.
    fn declaration(&self, dialect: Dialect, form: Form) -> Value {
        let parameters = &self.definition().parameters;
        let input = form.arguments(self.definition());
        let mut tool = json!({"name": self.name_for_model(dialect)});
        tool["description"] = self.description_for_model().into();
        // Unless it is told not to, the Responses API makes a tool strict by itself.
        if form.is_strict() || dialect == Dialect::OpenAiResponses {
            tool["strict"] = form.is_strict().into();
        }
        match dialect {
            Dialect::OpenAiChat => {
                tool["parameters"] = input;
                tool = Value::from_iter([("type", "function".into()), ("function", tool)]);
            }
            Dialect::OpenAiResponses => (tool["type"], tool["parameters"]) = ("function".into(), input),
            Dialect::Anthropic => tool["input_schema"] = input,
            Dialect::Gemini if parameters.is_empty() => {}
            Dialect::Gemini => tool["parametersJsonSchema"] = input,
            Dialect::Bedrock => {
                tool["inputSchema"]["json"] = input;
                tool = Value::from_iter([("toolSpec", tool)]);
            }
            Dialect::Mcp => {
                (tool["inputSchema"], tool["annotations"]) = (input, self.annotations());
                if let Some(schema) = self.definition().output_schema() {
                    tool["outputSchema"] = output::loosened(&self.definition().types, &schema);
                }
            }
        }
        tool
    }

    /// MCP's hints. A definition can't promise that a write only adds, so each may be destructive.
    fn annotations(&self) -> Value {
        let definition = self.definition();
        let mut hints = json!({
            "readOnlyHint": definition.read_only,
            "destructiveHint": !definition.read_only,
            "idempotentHint": definition.idempotent,
        });
        if matches!(definition.execution, Execution::Http(_)) {
            hints["openWorldHint"] = true.into();
        }
        hints
    }
}
