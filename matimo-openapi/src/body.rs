//! The request body. An object's properties become parameters of their own.

use matimo_spec::load::literal_template;
use matimo_spec::{Field, Kind, Schema, Style};

use crate::draft::{Draft, Place};
use crate::flatten::{Flat, Flattener, Source, types};
use crate::json::Json;
use crate::shape::{Use, alternatives, shape};
use crate::tool::Context;
use crate::{parameters, prose};

/// The kinds of content, with the one to prefer first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Media {
    Json,
    /// Such as `application/merge-patch+json`.
    JsonDialect,
    Form,
    Multipart,
    /// `*/*`, which some generators write for JSON.
    Unstated,
    Text,
    Bytes,
}

impl Media {
    fn of(content_type: &str) -> Self {
        let essence = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        match essence.as_str() {
            "application/json" => Self::Json,
            "application/x-www-form-urlencoded" => Self::Form,
            "multipart/form-data" => Self::Multipart,
            "*/*" | "application/*" | "application/*+json" => Self::Unstated,
            other if other.ends_with("+json") || other.ends_with("/json") || other.contains("amz-json") => {
                Self::JsonDialect
            }
            other if other.contains("json") || other.contains('*') => Self::Bytes,
            other
                if other.starts_with("text/")
                    || ["xml", "yaml", "graphql", "sql"].iter().any(|end| other.ends_with(end)) =>
            {
                Self::Text
            }
            _ => Self::Bytes,
        }
    }

    /// The best of a `content` map: its kind, its content type and its Media Type Object.
    pub fn choose(content: &Json) -> Option<(Self, &str, &Json)> {
        content.entries().map(|(name, node)| (Self::of(name), name, node)).min_by_key(|(media, ..)| *media)
    }
}

pub fn apply(context: &Context<'_>, draft: &mut Draft) -> Result<(), String> {
    let node = &context.operation.node["requestBody"];
    if node.is_null() {
        return Ok(());
    }
    let node = context.document.resolve(node)?;
    let required = node["required"].is_true();
    let Some((mut media, mut content_type, content)) = Media::choose(&node["content"]) else {
        return match required || !node["schema"].is_null() {
            true => Err("it has no `content`".to_owned()),
            false => Ok(()),
        };
    };
    if matches!(context.operation.method.as_str(), "GET" | "HEAD") && !required {
        draft
            .notes
            .push("the optional body is left out, since many servers refuse a GET or HEAD that has one".to_owned());
        return Ok(());
    }
    let mut flattener = Flattener::new(context.document, context.ledger);
    let mut flat = flattener.flatten(&Source::Node(&content["schema"]))?;
    flat.descriptions = node["description"].as_str().map_or(flat.descriptions, |text| [text].into());
    let is_bytes = flat.format == Some("binary") && flat.types() == types::STRING;
    if media == Media::Unstated && !is_bytes && !content["schema"].is_null() {
        (media, content_type) = (Media::Json, "application/json");
    }
    let whole = |draft: &mut Draft, schema| {
        let field = Field { name: "body".to_owned(), required, schema, ..Field::default() };
        Json::from(draft.declare(Place::Body, field))
    };
    draft.body = match media {
        Media::Json | Media::JsonDialect | Media::Form | Media::Multipart if !is_bytes => {
            let forms = flat.alternatives.clone();
            match structure(&mut flattener, flat, media, draft)? {
                Schema { kind: Kind::Object(fields), .. } => {
                    let body = object(fields, media, &content["encoding"], draft)?;
                    let rename = |wire: &str| draft.name_of(Place::Body, wire).unwrap_or(wire).to_owned();
                    draft.hints.extend(alternatives(&forms, rename));
                    body
                }
                _ if media == Media::Multipart => {
                    return Err("a multipart body needs `properties` that name its parts".to_owned());
                }
                schema => whole(draft, schema),
            }
        }
        _ => {
            let kind = if media == Media::Text && !is_bytes { Kind::String } else { Kind::Binary };
            let mut description = prose::clip(flat.descriptions.first().unwrap_or(&""), prose::PARAMETER);
            prose::append(&mut description, &format!("The request's content, as `{content_type:.100}`."));
            whole(draft, Schema { description, ..kind.into() })
        }
    };
    match content_type {
        "application/json" if media == Media::Json && !is_bytes => {}
        _ if content_type.contains('*') || content_type.starts_with("multipart/") && media != Media::Multipart => {
            if !draft.has_header("content-type") {
                let schema = Schema {
                    description: format!("The body's media type, one of `{content_type:.100}`."),
                    ..Kind::String.into()
                };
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

/// The body's schema, as an object with properties wherever it can be sent as one.
fn structure<'a>(
    flattener: &mut Flattener<'a>,
    mut flat: Flat<'a>,
    media: Media,
    draft: &mut Draft,
) -> Result<Schema, String> {
    let usage = match media {
        Media::Form => Use::Text,
        Media::Multipart => Use::Multipart,
        _ => Use::Json,
    };
    let is_map = matches!(flat.others, Some(Source::Node(values)) if values.entries().next().is_some());
    if flat.allows(types::OBJECT) && !flat.properties.is_empty() && (!is_map || media == Media::Multipart) {
        if flat.others.take().is_some() {
            draft.notes.push("the body allows properties that it does not list, and those can't be sent".to_owned());
        }
        if flat.types() != types::OBJECT && flat.types() != types::ANY {
            draft.notes.push("the body has several forms, and is always sent as an object".to_owned());
        }
        flat.set_types(types::OBJECT);
    } else if flat.types() == types::OBJECT && flat.closed {
        return Ok(Kind::Object(Vec::new()).into());
    }
    shape(flattener, flat, usage)
}

fn object(fields: Vec<Field>, media: Media, encodings: &Json, draft: &mut Draft) -> Result<Json, String> {
    let mut entries = Vec::new();
    for field in fields {
        let (name, required) = (field.name.clone(), field.required);
        let encoding = &encodings[&name];
        let sent = match media {
            Media::Multipart => {
                entries.push((literal_template(&name), part(field, encoding, draft)));
                continue;
            }
            Media::Form => form_fields(field, encoding),
            _ => Ok(vec![field]),
        };
        match sent {
            Ok(fields) => entries.extend(
                fields.into_iter().map(|field| (literal_template(&field.name), draft.template(Place::Body, field))),
            ),
            Err(cause) if required => return Err(format!("the property `{name:.100}`: {cause}")),
            Err(cause) => draft.notes.push(format!("the body's `{name:.100}` is left out: {cause}")),
        }
    }
    Ok(Json::object(entries))
}

/// Unless its encoding says otherwise, a form repeats an array's key and sends an object as JSON.
fn form_fields(mut field: Field, encoding: &Json) -> Result<Vec<Field>, String> {
    if !encoding["style"].is_null() || !encoding["explode"].is_null() {
        return parameters::styled(field, encoding);
    }
    let is_json = encoding["contentType"].as_str().is_some_and(|media| media.contains("json"));
    field.style = (is_json && matches!(field.schema.kind, Kind::Array(_))).then_some(Style::Json);
    Ok(vec![field])
}

fn part(field: Field, encoding: &Json, draft: &mut Draft) -> Json {
    let is_file = field.schema.kind == Kind::Binary;
    let holds_files = matches!(&field.schema.kind, Kind::Array(items) if items.kind == Kind::Binary);
    let name = field.name.clone();
    let content = draft.template(Place::Body, field);
    let mut attribute = |suffix: &str, description: String| {
        let schema = Schema { description, ..Kind::String.into() };
        draft.declare(Place::Body, Field { name: format!("{name} {suffix}"), schema, ..Field::default() })
    };
    // Many services tell a file's type by the end of its name.
    let filename =
        (is_file || holds_files).then(|| attribute("filename", format!("The file name to send with `{name:.64}`.")));
    let content_type = encoding["contentType"].as_str().map(|listed| match listed.contains([',', '*']) {
        true => attribute("content type", format!("The media type of `{name:.64}`, one of `{listed:.200}`.")),
        false => literal_template(listed),
    });
    match (filename, content_type) {
        (None, None) => content,
        (filename, content_type) => {
            Json::object([("content", content), ("filename", filename.into()), ("content_type", content_type.into())])
        }
    }
}
