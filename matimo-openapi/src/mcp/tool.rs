//! One of a server's tools, as the text of a definition.

use std::collections::HashSet;

use matimo_spec::{Field, Kind, Mcp, Schema, Types};
use serde_json::Value;

use super::listed_name;
use crate::json::Json;
use crate::schema_writer::SchemaWriter;
use crate::schemas::{describe_limits, forms};
use crate::{names, prose, yaml};

/// Servers put a tool's whole manual in its description, so little is cut.
const MAX_DESCRIPTION_BYTES: usize = 16_000;

pub const CONTENT_FILE: &str = "types/content.yaml";
pub const CONTENT_TYPE: &str = "\
$defs:
  Content:
    type: object
    description: One block of a result.
    properties:
      type: {type: string, required: true, description: 'text, image, audio, resource or resource_link'}
      text: {type: string}
      data: {type: string, description: 'An image or a sound, in base64'}
      mimeType: {type: string}
      uri: {type: string}
      name: {type: string}
      resource:
        type: object
        properties:
          uri: {type: string}
          mimeType: {type: string}
          text: {type: string}
          blob: {type: string, description: In base64}
        additionalProperties: true
    additionalProperties: true
";

/// The definition, and what the user should know of it.
pub fn express(listed: &Value, name: &str) -> (String, Vec<String>) {
    let (input, output, types) = schemas(listed);
    let mut notes = Vec::new();
    let parameters = parameters(&types, &input, &mut notes);
    let structured = output.as_ref().map(|output| types.resolve(output)).filter(|output| {
        matches!(&output.kind, Kind::Object(fields) if !fields.is_empty()) && output.field(Mcp::CONTENT_KEY).is_none()
    });

    let mut writer = SchemaWriter::with_own_types(&types, "Nested");
    let written_parameters = Json::object(parameters.iter().map(|field| (&field.name, writer.field(field))));
    let written_output = match structured {
        Some(output) => with_other_content(writer.schema(output)),
        None => {
            let structured = output.as_ref().map(|output| writer.schema(output));
            let properties = Json::object([("content", blocks(true)), ("structuredContent", structured.into())]);
            Json::object([("type", "object".into()), ("properties", properties)])
        }
    };
    let used = types.reachable(parameters.iter().map(|field| &field.schema).chain(structured.or(output.as_ref())));
    let named = used.into_iter().filter_map(|id| types.get(id));
    let named: Vec<_> = named.map(|named| (named.name.clone(), writer.schema(&named.schema))).collect();

    let is_read_only = listed["annotations"]["readOnlyHint"] == true;
    let execution = Json::object([
        ("type", "mcp".into()),
        ("tool", listed_name(listed).into()),
        ("structured", Json::flag(structured.is_some())),
        ("contract", Json::from(&Mcp::contract_of(listed))),
    ]);
    let text = yaml::document(&Json::object([
        ("name", name.into()),
        ("description", description(listed).into()),
        ("version", "1.0.0".into()),
        ("read_only", Json::flag(is_read_only)),
        ("requires_approval", (!is_read_only).then_some("model").into()),
        ("parameters", written_parameters.unless_empty()),
        ("output_schema", written_output),
        ("$defs", Json::object(named.into_iter().chain(writer.definitions)).unless_empty()),
        ("execution", execution),
    ]));
    (text, notes)
}

fn description(listed: &Value) -> String {
    let texts = ["description", "title", "name"].into_iter().filter_map(|key| listed[key].as_str());
    texts.map(|text| prose::clip(text, MAX_DESCRIPTION_BYTES)).find(|text| !text.is_empty()).unwrap_or_default()
}

/// The input, the output, and the named types of both.
fn schemas(listed: &Value) -> (Schema, Option<Schema>, Types) {
    let read = |schema: &Value, is_input: bool| {
        let mut adapted = schema.clone();
        adapt(&mut adapted, &Json::from(schema), is_input);
        Schema::from_json_schema(&adapted)
    };
    let (input, mut types) = read(&listed["inputSchema"], true);
    let output = listed.get("outputSchema").filter(|schema| schema.is_object()).map(|schema| {
        let (mut output, more) = read(schema, false);
        types.merge(more, &mut output);
        output
    });
    let mut taken: HashSet<_> = ["params", "output"].map(str::to_owned).into();
    let mut named: Vec<_> = types.iter().map(|(_, named)| named.clone()).collect();
    named.iter_mut().for_each(|named| named.name = names::type_name(&named.name, &mut taken));
    (input, output, Types::new(named))
}

/// Takes out what would refuse valid values, and describes what only the server checks. `stated` is a copy of `schema`.
fn adapt(schema: &mut Value, stated: &Json, is_input: bool) {
    let Value::Object(keys) = schema else { return };
    // Pydantic's `bytes` has this format, and is plain text rather than base64.
    if stated["format"].as_str() == Some("binary") {
        keys.remove("format");
    }
    if stated["pattern"].as_str().is_some_and(|source| source.starts_with("/^")) {
        keys.remove("pattern");
    }
    if is_input {
        let mut description = stated["description"].as_str().unwrap_or_default().to_owned();
        describe_limits(&mut description, stated);
        keys.insert("description".to_owned(), description.into());
    }
    for (key, inner) in keys.iter_mut() {
        let stated = &stated[key.as_str()];
        match (key.as_str(), inner) {
            ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                named.iter_mut().for_each(|(name, it)| adapt(it, &stated[name.as_str()], is_input));
            }
            ("allOf" | "anyOf" | "oneOf" | "items" | "prefixItems", Value::Array(listed)) => {
                listed.iter_mut().zip(stated.items()).for_each(|(it, stated)| adapt(it, stated, is_input));
            }
            ("items" | "additionalProperties", inner) => adapt(inner, stated, is_input),
            _ => {}
        }
    }
}

/// The properties of the input. Those of a union are pooled, and required only if every form says so.
fn parameters(types: &Types, input: &Schema, notes: &mut Vec<String>) -> Vec<Field> {
    let forms = forms(types, input);
    let mut fields: Vec<Field> = Vec::new();
    let mut seen = HashSet::new();
    for field in forms.iter().copied().flat_map(|form| types.fields(form)).filter(|field| seen.insert(&field.name)) {
        if forms.len() == 1 {
            fields.push(field.clone());
            continue;
        }
        let versions: Vec<_> = forms.iter().filter_map(|form| form.field(&field.name)).collect();
        let required = versions.len() == forms.len() && versions.iter().all(|version| version.required);
        let mut schema = crate::schemas::union(versions.iter().map(|version| version.schema.clone()));
        // One form's default would be sent with the others too.
        schema.default.take_if(|_| versions.len() < forms.len());
        fields.push(Field { required, schema, ..field.clone() });
    }
    if forms.len() > 1 {
        notes.push("its input is one of several forms, so the server checks which arguments go together".to_owned());
    }
    let is_open = |form: &&Schema| form.additional.is_some() || matches!(&form.kind, Kind::Map(it) if !it.is_any());
    if forms.iter().any(is_open) {
        notes.push("it takes arguments that it does not name; add those that you need under `parameters`".to_owned());
    }
    fields
}

fn blocks(required: bool) -> Json {
    let items = Json::object([("$ref", format!("{CONTENT_FILE}#/$defs/Content").into())]);
    Json::object([("type", "array".into()), ("required", Json::flag(required)), ("items", items)])
}

fn with_other_content(mut output: Json) -> Json {
    if let Json::Object(keys) = &mut output
        && let Some(Json::Object(properties)) = keys.get_mut("properties")
    {
        properties.insert(Mcp::CONTENT_KEY.to_owned(), blocks(false));
    }
    output
}
