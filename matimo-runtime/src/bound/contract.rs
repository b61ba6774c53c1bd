//! Holding calls and outputs to the schemas that a spec declares.
//!
//! Our own model of a schema widens what it can't express, and its validator converts values. A
//! contract is neither widened nor converted, so it gets a whole JSON Schema validator.

use jsonschema::Validator;
use matimo_spec::validate::Problem;
use matimo_spec::{Field, Kind, Schema, Types, pointer_keys};
use serde_json::Value;

use super::{Endpoint, invalid};
use crate::error::{Error, Result};

/// More than this helps no reader.
const MAX_PROBLEMS: usize = 10;

pub(super) struct Contract {
    tool: String,
    input: Validator,
    output: Option<Validator>,
}

impl Contract {
    pub fn new(tool: &str, endpoint: &Endpoint) -> Result<Self> {
        let compile = |which: &str, schema: &Value| {
            let compiled = jsonschema::options().offline().build(schema);
            compiled.map_err(|error| invalid(format!("the {which} schema of `{tool}` is not valid: {error}")))
        };
        Ok(Self {
            tool: tool.to_owned(),
            input: compile("input", &endpoint.input)?,
            output: endpoint.output.as_ref().map(|schema| compile("output", schema)).transpose()?,
        })
    }

    pub fn check_arguments(&self, arguments: &Value) -> Result<()> {
        let problems = problems(&self.input, arguments);
        if problems.is_empty() { Ok(()) } else { Err(Error::validation(&self.tool, &problems)) }
    }

    /// Passes the text on untouched. An output that is refused stays reachable as the error's body.
    pub fn check_output(&self, json: String) -> Result<String> {
        let Some(schema) = &self.output else {
            return Ok(json);
        };
        let problems = match serde_json::from_str(&json) {
            Ok(output) => problems(schema, &output),
            Err(error) => vec![Problem { path: String::new(), message: format!("it can't be checked: {error}") }],
        };
        if problems.is_empty() {
            return Ok(json);
        }
        let list: Vec<_> = problems.iter().map(Problem::to_string).collect();
        let message = format!("`{}` ran, but its output breaks its schema: {}", self.tool, list.join("; "));
        let mut error = Error::failed(message).with_detail("problems", serde_json::json!(problems));
        error.0.body = Some(json);
        Err(error)
    }
}

/// No value is quoted, as an output that breaks its contract may hold anything.
fn problems(schema: &Validator, value: &Value) -> Vec<Problem> {
    let problem = |error: jsonschema::ValidationError<'_>| Problem {
        path: pointer_keys(&error.instance_path().to_string()).collect::<Vec<_>>().join("."),
        message: format!("{:.300}", error.masked().to_string()),
    };
    if schema.is_valid(value) {
        Vec::new()
    } else {
        schema.iter_errors(value).take(MAX_PROBLEMS).map(problem).collect()
    }
}

/// The arguments that an input schema names.
pub(super) fn parameters(tool: &str, input: &Value) -> Result<(Vec<Field>, Types)> {
    let is_open = input.get("additionalProperties").is_some_and(|others| *others != false);
    let lists_none = input["properties"].as_object().is_some_and(serde_json::Map::is_empty);
    let (schema, types) = Schema::from_json_schema(input);
    let schema = types.resolve(&schema);
    let fields = match &schema.kind {
        Kind::Object(fields) if !is_open && schema.additional.is_none() => fields.clone(),
        Kind::Map(_) if lists_none && !is_open => Vec::new(),
        _ => {
            return Err(invalid(format!(
                "the input schema of `{tool}` must be an object that names every argument under `properties`; \
                 put a free-form object or a choice of shapes inside one"
            )));
        }
    };
    // The resolver makes a free-form property of a name that is only required.
    let is_undeclared = |name: &str| {
        input["properties"].get(name).is_none()
            && schema.field(name).is_none_or(|field| field.schema == Schema::default())
    };
    let required = input["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.into_iter().find(|name| is_undeclared(name)) {
        Some(name) => Err(invalid(format!("`{tool}` requires `{name}`, which is not among its `properties`"))),
        None => Ok((fields, types)),
    }
}
