//! The parts of a `multipart/form-data` body.

use matimo_spec::load::literal_template;
use matimo_spec::{Field, Kind, Schema, Style, Types};

use crate::draft::{Draft, Place};
use crate::json::Json;
use crate::schemas::{FILE_FORMAT, forms};
use crate::tool::Context;
use crate::{parameters, prose};

/// A property as a part, given its Encoding Object.
pub fn part(context: &Context<'_>, mut field: Field, encoding: &Json, draft: &mut Draft) -> Result<Json, String> {
    let types = &context.schemas.stated;
    let listed = encoding["contentType"].as_str();
    let is_text = listed.is_some_and(|listed| listed.contains("json") || listed.starts_with("text/plain"));
    let files = files(types, &field.schema, !is_text);
    let is_file = files.is_some();
    if let Some(kind) = files {
        field.schema = Schema { description: types.description(&field.schema).to_owned(), ..kind.into() };
    } else if !encoding["style"].is_null() || !encoding["explode"].is_null() {
        field.style = parameters::pair_style(context, &field.schema, encoding)?;
    } else if listed.is_some_and(|it| it.contains("json"))
        && matches!(context.schemas.kind(&field.schema), Kind::Array(_))
    {
        field.style = Some(Style::Json);
    }
    let name = field.name.clone();
    let content = draft.template(Place::Body, field);
    let mut attribute = |suffix: &str, description: String, required: bool| {
        let schema = Schema { description, ..Kind::String.into() };
        draft.declare(Place::Body, Field { name: format!("{name} {suffix}"), required, schema, ..Field::default() })
    };
    // Many services tell a file's type by the end of its name.
    let filename = is_file.then(|| attribute("filename", format!("The file name to send with `{name:.64}`."), false));
    let content_type = listed.map(|listed| match listed.contains([',', '*']) {
        true => attribute("content type", format!("The media type of `{name:.64}`, one of `{listed:.200}`."), false),
        false => literal_template(listed),
    });
    let mut headers = Vec::new();
    for (header, node) in encoding["headers"].entries().filter(|(header, _)| !is_written_for_us(header)).take(20) {
        let node = context.document.resolve(node)?;
        let mut description = prose::clip(node["description"].as_str().unwrap_or_default(), prose::PARAMETER);
        prose::append(&mut description, &format!("The header `{header:.64}` of `{name:.64}`."));
        headers.push((literal_template(header), attribute(header, description, node["required"].is_true()).into()));
    }
    let described = Json::object([
        ("content", content.clone()),
        ("filename", filename.into()),
        ("content_type", content_type.into()),
        ("headers", Json::object(headers).unless_empty()),
    ]);
    Ok(if described.entries().count() > 1 { described } else { content })
}

fn is_written_for_us(header: &str) -> bool {
    header.eq_ignore_ascii_case("content-type") || header.eq_ignore_ascii_case("content-disposition")
}

/// Bytes or a list of bytes, if that is what a part may hold. By the specification, a part with no
/// type is bytes too, unless `untyped_is_file` is false.
fn files(types: &Types, schema: &Schema, untyped_is_file: bool) -> Option<Kind> {
    let is_file =
        |form: &&Schema| form.format.as_deref() == Some(FILE_FORMAT) || untyped_is_file && form.kind == Kind::Any;
    let is_list = |form: &&Schema| matches!(&form.kind, Kind::Array(item) if is_file(&types.resolve(item)));
    let forms = forms(types, schema);
    match forms.iter().any(is_list) {
        true => Some(Kind::Array(Schema::from(Kind::Binary).into())),
        false => forms.iter().any(is_file).then_some(Kind::Binary),
    }
}

/// A body whose schema names no parts. Services that are described so call the upload `file`.
pub fn unnamed(context: &Context<'_>, schema: &Schema, required: bool, draft: &mut Draft) -> Json {
    let types = &context.schemas.stated;
    let (file, others) = match context.schemas.kind(schema) {
        Kind::Array(_) => (Some(Kind::Array(Schema::from(Kind::Binary).into())), None),
        Kind::Map(values) if values.kind != Kind::Any => {
            (None, Some(files(types, values, false).map_or((**values).clone(), Schema::from)))
        }
        Kind::Map(_) | Kind::Any => (Some(Kind::Binary), Some(Schema::default())),
        _ => (Some(Kind::Binary), None),
    };
    let mut entries = Vec::new();
    if let Some(kind) = file {
        draft.notes.push("the multipart body names no parts, so its file is sent as `file`".to_owned());
        let schema = Schema { description: types.description(schema).to_owned(), ..kind.into() };
        let field =
            Field { name: "file".to_owned(), required: required && others.is_none(), schema, ..Field::default() };
        let description = "The file name to send with `file`.".to_owned();
        let name = Field {
            name: "file filename".to_owned(),
            schema: Schema { description, ..Kind::String.into() },
            ..Field::default()
        };
        let part = [("content", field), ("filename", name)]
            .map(|(key, field)| (key, draft.declare(Place::Body, field).into()));
        entries.push(("file", Json::object(part)));
    }
    if let Some(values) = others {
        let schema =
            Schema { description: "The parts to send, by name.".to_owned(), ..Kind::Map(values.into()).into() };
        let field = Field { name: "parts".to_owned(), schema, style: Some(Style::Spread), ..Field::default() };
        entries.push(("parts", draft.declare(Place::Body, field).into()));
    }
    Json::object(entries)
}
