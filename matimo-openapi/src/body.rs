//! The request body. An object's properties become parameters of their own.

use matimo_spec::load::literal_template;
use matimo_spec::{Field, Kind, Schema, Style};

use crate::draft::{Draft, Place};
use crate::json::Json;
use crate::media::{self, Content, JSON_PATCH, Media};
use crate::schemas::{FILE_FORMAT, forms};
use crate::tool::Context;
use crate::variants::Variants;
use crate::{multipart, parameters, prose, security};

pub fn apply(context: &Context<'_>, draft: &mut Draft) -> Result<(), String> {
    let node = &context.operation.node["requestBody"];
    if node.is_null() {
        return Ok(());
    }
    let node = context.document.resolve(node)?;
    let required = node["required"].is_true();
    let Some(Content { mut media, mut content_type, content }) = media::choose(context.document, &node["content"])
    else {
        return match required || !node["schema"].is_null() {
            true => Err("it has no `content`".to_owned()),
            false => Ok(()),
        };
    };
    let types = &context.schemas.stated;
    let mut schema = context.schema(&content["schema"], draft);
    if matches!(context.operation.method.as_str(), "GET" | "HEAD") && !required {
        if *context.schemas.kind(&schema) != Kind::Object(Vec::new()) {
            let note = "the optional body is left out, since many servers refuse a GET or HEAD that has one";
            draft.notes.push(note.to_owned());
        }
        return Ok(());
    }
    if let Some(description) = node["description"].as_str() {
        schema.description = prose::clip(description, prose::PARAMETER);
    }
    if content_type == JSON_PATCH && matches!(context.schemas.kind(&schema), Kind::Map(_) | Kind::Any) {
        schema.kind = Kind::Array(Box::default());
    }
    let is_bytes = types.resolve(&schema).format.as_deref() == Some(FILE_FORMAT);
    if media == Media::Unstated && !is_bytes && !content["schema"].is_null() {
        (media, content_type) = (Media::Json, "application/json");
    }
    let whole = |draft: &mut Draft, schema| {
        Json::from(draft.declare(Place::Body, Field { name: "body".to_owned(), required, schema, ..Field::default() }))
    };
    let variants = Variants::of(types, &schema, media == Media::Multipart);
    draft.body = match (media, variants) {
        (Media::Json | Media::JsonDialect | Media::Form | Media::Multipart, Some(variants)) => {
            if forms(types, &schema).iter().any(|form| !matches!(form.kind, Kind::Object(_) | Kind::Map(_))) {
                draft.notes.push("the body has several forms, and is always sent as an object".to_owned());
            }
            if variants.can_be_mixed() {
                draft.notes.push(
                    "the body's forms share one set of parameters, so the service checks which go together".to_owned(),
                );
            }
            let body = object(context, &variants, media, &content["encoding"], draft)?;
            variants.require_one(draft);
            body
        }
        (Media::Multipart, None) => multipart::unnamed(context, &schema, required, draft),
        (Media::Json | Media::JsonDialect | Media::Form, None) if !is_bytes => whole(draft, schema),
        _ => {
            let kind = if media == Media::Text && !is_bytes { Kind::String } else { Kind::Binary };
            let mut description = types.description(&schema).to_owned();
            prose::append(&mut description, &format!("The request's content, as `{content_type:.100}`."));
            whole(draft, Schema { description, ..kind.into() })
        }
    };
    match content_type {
        "application/json" if media == Media::Json && !is_bytes => {}
        _ if content_type.contains('*') || content_type.starts_with("multipart/") && media != Media::Multipart => {
            if !draft.has_header("content-type") {
                let description = format!("The body's media type, one of `{content_type:.100}`.");
                let schema = Schema { description, ..Kind::String.into() };
                let field = Field { name: "content_type".to_owned(), required, schema, ..Field::default() };
                let value = draft.declare(Place::Header, field);
                draft.header("Content-Type", value);
            }
        }
        _ if media == Media::Multipart => draft.header("Content-Type", "multipart/form-data"),
        _ => draft.header("Content-Type", literal_template(content_type)),
    }
    Ok(())
}

fn object(
    context: &Context<'_>,
    variants: &Variants<'_>,
    media: Media,
    encodings: &Json,
    draft: &mut Draft,
) -> Result<Json, String> {
    let mut entries = Vec::new();
    for mut field in variants.fields() {
        let (name, required) = (field.name.clone(), field.required);
        if security::repeats_token(&name, context.schemas.stated.description(&field.schema), draft) {
            continue;
        }
        let encoding = &encodings[&name];
        // Only JSON has a `null`.
        field.schema.nullable &= media.is_json();
        let sent = match media {
            Media::Multipart => multipart::part(context, field, encoding, draft).map(|part| vec![(name.clone(), part)]),
            Media::Form => form_fields(context, field, encoding).map(|fields| {
                fields.into_iter().map(|it| (it.name.clone(), draft.template(Place::Body, it))).collect()
            }),
            _ => Ok(vec![(name.clone(), draft.template(Place::Body, field))]),
        };
        match sent {
            Ok(sent) => entries.extend(sent.into_iter().map(|(name, value)| (literal_template(&name), value))),
            Err(cause) if required => return Err(format!("the property `{name:.100}`: {cause}")),
            Err(cause) => draft.notes.push(format!("the body's `{name:.100}` is left out: {cause}")),
        }
    }
    if let Some(values) = variants.other_values() {
        let is_free = |key: &String| entries.iter().all(|(taken, _)| taken != key);
        let key = (0..)
            .map(|count| "additional_properties".to_owned() + &"_".repeat(count))
            .find(is_free)
            .unwrap_or_default();
        let description = "More properties to send, beyond those that are parameters.".to_owned();
        let schema = Schema { description, ..Kind::Map(values.into()).into() };
        let field = Field { name: key.clone(), schema, style: Some(Style::Spread), ..Field::default() };
        entries.push((key, draft.declare(Place::Body, field).into()));
    }
    Ok(Json::object(entries))
}

/// Unless its encoding says otherwise, a form repeats an array's key and sends an object as JSON.
fn form_fields(context: &Context<'_>, mut field: Field, encoding: &Json) -> Result<Vec<Field>, String> {
    if !encoding["style"].is_null() || !encoding["explode"].is_null() {
        return parameters::styled(context, field, encoding);
    }
    let is_json = encoding["contentType"].as_str().is_some_and(|media| media.contains("json"));
    field.style = (is_json && matches!(context.schemas.kind(&field.schema), Kind::Array(_))).then_some(Style::Json);
    Ok(vec![field])
}
