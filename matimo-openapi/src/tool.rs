//! One operation, as the text of a definition.

use matimo_spec::{Schema, TypeId};

use crate::draft::Draft;
use crate::json::Json;
use crate::names::Name;
use crate::operation::Operation;
use crate::schema_writer::{SchemaWriter, TYPES_FOLDER};
use crate::schemas::Schemas;
use crate::{Document, Options, body, parameters, prose, reply, security, server, yaml};

pub struct Context<'a> {
    pub document: &'a Document,
    pub options: &'a Options,
    /// What the names of credentials start with.
    pub service: &'a str,
    pub operation: &'a Operation<'a>,
    pub schemas: &'a Schemas,
}

impl Context<'_> {
    /// The schema under a `schema` key of the description. What was passed over in it is noted.
    pub fn schema(&self, node: &Json, draft: &mut Draft) -> Schema {
        let read = self.schemas.of(node);
        draft.notes.extend(read.notes);
        read.schema
    }
}

pub struct Expressed {
    pub text: String,
    /// The shared types that it needs, directly or not.
    pub types: Vec<TypeId>,
    pub notes: Vec<String>,
}

pub fn express(context: &Context<'_>, name: &Name) -> Result<Expressed, String> {
    let operation = context.operation;
    let mut draft = Draft::new(context.schemas.stated.clone());
    for (name, value) in &context.options.headers {
        draft.header(name, value.as_str());
    }
    security::apply(context, &mut draft)?;
    let path = parameters::apply(context, &mut draft)?;
    body::apply(context, &mut draft).map_err(|cause| format!("`requestBody`: {cause}"))?;
    draft.url = server::base(context, &mut draft)? + &path;
    let output = reply::apply(context, &mut draft).unwrap_or_else(|cause| {
        draft.notes.push(format!("the reply is not described: {cause}"));
        None
    });
    if operation.node["callbacks"].entries().next().is_some() {
        draft.notes.push("its callbacks are requests from the service, so they are not tools".to_owned());
    }
    let types = &context.schemas.written;
    let up = if name.folder.is_some() { "../" } else { "" };
    let mut writer = SchemaWriter::new(types, format!("{up}{TYPES_FOLDER}/"), "Nested");
    let text = yaml::document(&Json::object([
        ("name", name.tool.as_str().into()),
        ("description", description(operation, &draft.hints).into()),
        ("version", "1.0.0".into()),
        ("tags", operation.tags().take(20).map(|tag| prose::one_line(&tag)).collect::<Json>().unless_empty()),
        (
            "notes",
            Json::object([("docs", operation.node["externalDocs"]["url"].as_str().map(prose::one_line).into())])
                .unless_empty(),
        ),
        ("deprecated", Json::flag(operation.node["deprecated"].is_true())),
        // A DELETE requires approval of every caller unless its file says otherwise.
        ("requires_approval", matches!(operation.method.as_str(), "POST" | "PUT" | "PATCH").then_some("model").into()),
        ("parameters", draft.parameters(&mut writer)),
        ("requires_one_of", Json::Array(draft.combinations.clone()).unless_empty()),
        ("execution", draft.execution(&operation.method)),
        ("authentication", draft.authentication.clone()),
        ("credentials", draft.credentials()),
        ("output_schema", output.as_ref().map(|output| writer.schema(output)).into()),
        ("$defs", Json::object(writer.definitions).unless_empty()),
    ]));
    let types = types.reachable(draft.schemas().chain(&output));
    Ok(Expressed { text, types, notes: draft.notes })
}

fn description(operation: &Operation<'_>, hints: &[String]) -> String {
    let text = |key| {
        let mut texts = [operation.node, operation.item].into_iter().filter_map(|level| level[key].as_str());
        texts.next().map(|text| prose::clip(text, prose::TOOL)).unwrap_or_default()
    };
    let (summary, details) = (text("summary"), text("description"));
    let mut description = if details.starts_with(summary.trim_end_matches('.')) {
        details
    } else {
        prose::clip(&format!("{summary}\n\n{details}"), prose::TOOL)
    };
    if description.is_empty() {
        description = prose::one_line(&operation.label());
    }
    for hint in hints {
        prose::append(&mut description, hint);
    }
    description
}
