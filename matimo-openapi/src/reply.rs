//! What a successful reply holds, and how a listing continues.

use matimo_spec::load::literal_template;
use matimo_spec::{Kind, Schema};

use crate::body::Media;
use crate::draft::Draft;
use crate::flatten::{Flattener, Source, types};
use crate::json::Json;
use crate::names;
use crate::shape::{Use, shape};
use crate::tool::Context;

const ITEM_NAMES: [&str; 4] = ["items", "data", "results", "value"];
const NEXT_URL_NAMES: [&str; 4] = ["next_page_uri", "next_page_url", "next_link", "odata_next_link"];
/// A reply's property, and the parameter that takes its value.
const CURSOR_NAMES: [(&str, &str); 4] = [
    ("next_cursor", "cursor"),
    ("next_cursor", "start_cursor"),
    ("next_page_token", "page_token"),
    ("next_token", "next_token"),
];

/// Adds `Accept` and paging, and gives the output's schema.
pub fn apply(context: &Context<'_>, draft: &mut Draft) -> Result<Option<Schema>, String> {
    let responses = &context.operation.node["responses"];
    let mut sources = Vec::new();
    let mut has_link = false;
    for (status, response) in
        responses.entries().filter(|(status, response)| status.starts_with('2') && !response.is_null())
    {
        let response =
            context.document.resolve(response).map_err(|cause| format!("`responses.{status:.10}` {cause}"))?;
        has_link |= response["headers"].entries().any(|(name, _)| name.eq_ignore_ascii_case("link"));
        let Some((media @ (Media::Json | Media::JsonDialect | Media::Unstated), content_type, content)) =
            Media::choose(&response["content"])
        else {
            continue;
        };
        if media != Media::Unstated {
            draft.header("Accept", literal_template(content_type));
        }
        let schema = &content["schema"];
        if schema.is_object() {
            sources.push(Source::Node(schema));
        }
    }
    if sources.is_empty() {
        return Ok(None);
    }
    let source = Source::Any(sources);
    let mut flattener = Flattener::new(context.document, context.ledger);
    let mut describe = |fields| {
        let mut flat = flattener.flatten(&source)?;
        if flat.format == Some("binary") {
            flat.set_types(types::ANY);
        }
        shape(&mut flattener, flat, Use::Output(fields))
    };
    let outline = describe(0)?;
    draft.pagination = pagination(&outline, has_link && context.operation.method == "GET", draft).into();
    match context.options.output_fields {
        0 => Ok(None),
        fields => Ok(Some(describe(fields)?).filter(|schema| schema.kind != Kind::Any)),
    }
}

fn pagination(reply: &Schema, has_link: bool, draft: &mut Draft) -> Option<Json> {
    let fields = match &reply.kind {
        Kind::Array(_) if has_link => return Some(Json::object([("type", "link".into())])),
        Kind::Object(fields) => fields.as_slice(),
        _ => &[],
    };
    let pointer = |name: &str| format!("/{}", name.replace('~', "~0").replace('/', "~1"));
    let named = |wanted: &str, kind: Kind| {
        let fits = |name: &str| names::identifier(name).is_some_and(|name| name == wanted);
        fields.iter().find(|field| field.schema.kind == kind && fits(&field.name)).map(|field| pointer(&field.name))
    };
    let cursor = || {
        CURSOR_NAMES.iter().find_map(|(next, parameter)| Some((named(next, Kind::String)?, draft.sent_as(parameter)?)))
    };
    // A `Link` is often declared on a single object too, but that takes no query.
    let (kind, next, parameter) = if has_link && !draft.query.is_empty() {
        ("link", None, None)
    } else if let Some(next) = NEXT_URL_NAMES.iter().find_map(|name| named(name, Kind::String)) {
        ("next_url", Some(next), None)
    } else {
        cursor().map(|(next, parameter)| ("cursor", Some(next), Some(parameter.to_owned())))?
    };
    let lists: Vec<_> = fields.iter().filter(|field| matches!(field.schema.kind, Kind::Array(_))).collect();
    let items = match lists[..] {
        [only] => Some(only),
        _ => lists.into_iter().find(|field| ITEM_NAMES.contains(&field.name.as_str())),
    };
    let Some(items) = items else {
        draft.notes.push("it is not paged, since its reply has no single list of items".to_owned());
        return None;
    };
    Some(Json::object([
        ("type", kind.into()),
        ("items", pointer(&items.name).into()),
        ("next", next.into()),
        ("parameter", parameter.into()),
        ("has_more", named("has_more", Kind::Boolean).into()),
    ]))
}
