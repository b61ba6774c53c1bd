//! Choosing how a body is written, from its shape and its `Content-Type`.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::graphql;
use super::http::{KEY_HELP, header, header_value, headers};
use super::provider::Provider;
use super::scope::{Scope, leading_text};
use crate::load::keys;
use crate::load::table::Item;
use crate::load::yaml::{Entry, Yaml};
use crate::suggest::near_miss;
use crate::{Body, EncodingFormat, Escape, FormPart, Http, Kind, Node, Part, Style, Template};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Media {
    Unstated,
    /// A placeholder gives the content type.
    Variable,
    Json,
    /// JSON values, one to a line.
    JsonLines,
    Form,
    Multipart,
    Xml,
    Other,
}

impl Media {
    fn of(http: &Http) -> Self {
        let Some(header) = header(http, "content-type") else {
            return Self::Unstated;
        };
        let written = leading_text(header).to_ascii_lowercase();
        let essence = written.split(';').next().unwrap_or_default().trim();
        match essence {
            FORM => Self::Form,
            "multipart/form-data" => Self::Multipart,
            _ if essence.ends_with("ndjson") || essence.contains("jsonl") => Self::JsonLines,
            _ if essence.contains("json") => Self::Json,
            _ if essence.ends_with("/xml") || essence.ends_with("+xml") => Self::Xml,
            _ if header.as_text().is_none() && !written.contains(';') => Self::Variable,
            _ => Self::Other,
        }
    }
}

pub(super) fn read(item: Item<'_>, scope: &mut Scope<'_>, http: &mut Http) {
    let media = Media::of(http);
    http.body = match (&item.node.value, media) {
        (Yaml::Map(_), Media::Multipart) => Some(multipart(item, scope)),
        (Yaml::Map(_), Media::Form) => Some(Body::Form(object(item, scope, form_value))),
        (_, Media::Multipart) => {
            item.mismatch("a map, to be multipart", "write a key for each field, as in `file: '{file}'`")
        }
        (Yaml::Text(_), _) | (Yaml::Bool(_) | Yaml::Number(..), Media::Other | Media::Xml | Media::Form) => {
            Some(text(item, media, scope))
        }
        (_, Media::Form) => item.mismatch("a map, to be a form", "write a key for each field"),
        (_, Media::Xml | Media::Other | Media::JsonLines) => item.mismatch(
            "text for this `Content-Type`",
            "write the body as one text, or remove the `Content-Type` to send JSON",
        ),
        _ => Some(Body::Json(node(item, scope))),
    };
    let is_merge_patch =
        header(http, "content-type").is_some_and(|it| leading_text(it).to_ascii_lowercase().contains("merge-patch"));
    if let Some(Body::Json(root)) = http.body.as_ref().filter(|_| is_merge_patch) {
        mark_merge_patch(root, true, scope);
    }
}

/// In a merge patch, `null` removes a key. A list is replaced whole, so inside one it is no command.
fn mark_merge_patch(node: &Node, is_root: bool, scope: &mut Scope<'_>) {
    match node {
        Node::Object(entries) => entries.iter().for_each(|(_, entry)| mark_merge_patch(entry, false, scope)),
        Node::Template(template) => {
            if let Some(slot) = template.as_argument() {
                let holder = scope.members.iter().find(|member| member.slot == slot).map(|member| member.parameter);
                let is_whole = is_root || holder.is_some() || scope.field(slot).style == Some(Style::Spread);
                scope.send_as_merge_patch(holder.unwrap_or(slot), is_whole);
            }
        }
        Node::List(_) | Node::Literal(_) => {}
    }
}

/// Adds a `Content-Type` if the author gave none. A multipart one is left to the runtime, which
/// knows the boundary.
pub(super) fn settle_content_type(http: &mut Http, scope: &Scope<'_>) {
    let encoded = match &http.body {
        Some(Body::Text(text, _)) => text.as_argument().and_then(|it| scope.slots[it].encoded),
        _ => None,
    };
    let implied = match &http.body {
        None => return,
        _ if encoded == Some(EncodingFormat::JsonCompact) => JSON,
        _ if encoded == Some(EncodingFormat::UrlEncoded) => FORM,
        Some(Body::Multipart(_)) => {
            return (http.headers).retain(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
        }
        Some(Body::Json(_) | Body::Text(_, Escape::Json)) => JSON,
        Some(Body::Form(_)) => FORM,
        Some(Body::Text(..)) => "text/plain; charset=utf-8",
        Some(Body::Bytes(_)) => "application/octet-stream",
    };
    if Media::of(http) == Media::Unstated {
        (http.headers).push(("Content-Type".to_owned(), Template::text(implied)));
    }
}

fn text(item: Item<'_>, media: Media, scope: &mut Scope<'_>) -> Body {
    let errors = item.findings.errors();
    let mut template = template(item, scope);
    // A block scalar ends in a line break, which does not make a lone placeholder into text.
    if let [Part::Argument(_), Part::Text(rest)] = template.0.as_slice()
        && rest == "\n"
        && media != Media::JsonLines
    {
        template.0.pop();
    }
    if let Some(slot) = template.as_argument() {
        return whole(slot, template, media, scope);
    }
    let start = leading_text(&template).trim_start();
    let looks_like_json =
        start.starts_with(['{', '[']) && (start.contains('"') || json_fault(&template, false).is_none());
    let escape = match media {
        Media::Json | Media::JsonLines => Escape::Json,
        Media::Unstated | Media::Variable if looks_like_json => Escape::Json,
        Media::Form => Escape::Form,
        Media::Xml => Escape::Xml,
        _ => Escape::Raw,
    };
    if escape == Escape::Json
        && item.findings.errors() == errors
        && let Some(fault) = json_fault(&template, media == Media::JsonLines)
    {
        item.error(
            format!("the body is not valid JSON: {fault}"),
            "write it as a YAML map, or give a `Content-Type` such as `text/plain` if it is not JSON",
        );
    }
    Body::Text(template, escape)
}

/// A body that is exactly one argument. There is no text around it for a value to break out of.
fn whole(slot: usize, template: Template, media: Media, scope: &Scope<'_>) -> Body {
    let kind = &scope.schema(slot).kind;
    match (kind, media) {
        (Kind::Binary, _) => Body::Bytes(slot),
        _ if scope.slots[slot].encoded.is_some() => Body::Text(template, Escape::Raw),
        (_, Media::Unstated | Media::Json) => Body::Json(Node::Template(template)),
        (Kind::Object(_) | Kind::Map(_) | Kind::Union(_) | Kind::Any, Media::Form) => {
            Body::Form(Node::Template(template))
        }
        (Kind::Object(_) | Kind::Map(_) | Kind::Array(_), Media::Variable) => Body::Json(Node::Template(template)),
        _ => Body::Text(template, Escape::Raw),
    }
}

/// Why the text would not be JSON, with `null` for each placeholder. That is a whole value outside
/// a string, and plain letters inside one.
fn json_fault(template: &Template, many: bool) -> Option<String> {
    let mut sample = String::new();
    for part in &template.0 {
        let is_escaped = || (sample.len() - sample.trim_end_matches('\\').len()) % 2 == 1;
        match part {
            Part::Text(text) => sample.push_str(text),
            _ if is_escaped() => {
                return Some("a `\\` stands right before a placeholder".to_owned());
            }
            _ => sample.push_str("null"),
        }
    }
    let error = match many {
        true => (serde_json::Deserializer::from_str(&sample).into_iter::<IgnoredAny>()).find_map(Result::err),
        false => serde_json::from_str::<IgnoredAny>(&sample).err(),
    };
    error.map(|error| format!("{error} of the body"))
}

/// A JSON value with placeholders. Whatever has none is one literal.
pub(super) fn node(item: Item<'_>, scope: &mut Scope<'_>) -> Node {
    match &item.node.value {
        Yaml::Text(_) => text_node(item, scope),
        Yaml::List(_) => list(item, scope, node),
        Yaml::Map(_) => object(item, scope, node),
        _ => Node::Literal(item.json()),
    }
}

/// A form has only text, so there a number keeps its spelling.
fn form_value(item: Item<'_>, scope: &mut Scope<'_>) -> Node {
    match &item.node.value {
        Yaml::Number(..) => text_node(item, scope),
        Yaml::List(_) => list(item, scope, form_value),
        _ => node(item, scope),
    }
}

type Convert = fn(Item<'_>, &mut Scope<'_>) -> Node;

/// A template in a body or query, where the text may be GraphQL.
pub(super) fn template(item: Item<'_>, scope: &mut Scope<'_>) -> Template {
    let errors = item.findings.errors();
    match graphql::check_template(item, scope) {
        true if item.findings.errors() > errors => Template::default(),
        true => scope.split_quietly(item.text().unwrap_or_default(), item.node.at),
        false => scope.template(item),
    }
}

fn text_node(item: Item<'_>, scope: &mut Scope<'_>) -> Node {
    let template = template(item, scope);
    match template.as_text() {
        Some(text) => Node::Literal(text.into()),
        None => Node::Template(template),
    }
}

fn list(item: Item<'_>, scope: &mut Scope<'_>, convert: Convert) -> Node {
    let items: Vec<_> = item.list().map(|item| convert(item, scope)).collect();
    let literals: Option<Value> = items.iter().map(literal).collect();
    literals.map_or(Node::List(items), Node::Literal)
}

fn object(item: Item<'_>, scope: &mut Scope<'_>, convert: Convert) -> Node {
    let entries = item.map().map(|(at, item)| {
        let key = scope.literal(item.name, at, "a body key", KEY_HELP);
        (key, convert(item, scope))
    });
    let entries: Vec<_> = entries.collect();
    let literals = entries.iter().map(|(key, it)| Some((key.clone(), literal(it)?)));
    let literals: Option<Value> = literals.collect();
    literals.map_or(Node::Object(entries), Node::Literal)
}

fn literal(node: &Node) -> Option<Value> {
    match node {
        Node::Literal(value) => Some(value.clone()),
        _ => None,
    }
}

fn multipart(item: Item<'_>, scope: &mut Scope<'_>) -> Body {
    let parts = item.map().map(|(at, item)| {
        let name = scope.literal(item.name, at, "a field's name", KEY_HELP);
        let describes = |entry: &Entry<'_>| near_miss(&entry.key, ["filename", "content_type", "headers"]).is_some();
        // Any other map is a part that holds JSON.
        let is_described = item.node.get("content").is_some() && item.node.entries().iter().any(describes);
        let table = is_described.then(|| item.table(&keys::FORM_PART)).flatten();
        let content = table.and_then(|table| table.entry("content"));
        let mut attribute = |key| Some(header_value(table?.get(key)?, scope));
        FormPart {
            name,
            filename: attribute("filename"),
            content_type: attribute("content_type"),
            headers: headers(table.and_then(|table| table.get("headers")), &Provider::default(), scope),
            content: form_value(content.unwrap_or(item), scope),
        }
    });
    Body::Multipart(parts.collect())
}

/// Adds a field to the body, or starts one. False if the body has no fields to add to.
pub(super) fn add_field(http: &mut Http, name: &str, value: Template) -> bool {
    let empty = Node::Object(Vec::new());
    let new_body = match Media::of(http) {
        Media::Form => Body::Form(empty),
        Media::Multipart => Body::Multipart(Vec::new()),
        _ => Body::Json(empty),
    };
    let (name, content) = (name.to_owned(), Node::Template(value));
    match http.body.get_or_insert(new_body) {
        Body::Multipart(parts) => {
            parts.push(FormPart { name, content, filename: None, content_type: None, headers: Vec::new() })
        }
        Body::Json(root) | Body::Form(root) => {
            if let Node::Literal(Value::Object(entries)) = root {
                let entries = std::mem::take(entries).into_iter();
                *root = Node::Object(entries.map(|(key, it)| (key, Node::Literal(it))).collect());
            }
            let Node::Object(entries) = root else {
                return false;
            };
            entries.push((name, content));
        }
        Body::Text(..) | Body::Bytes(_) => return false,
    }
    true
}

pub(super) fn has_field(body: &Body, name: &str) -> bool {
    match body {
        Body::Multipart(parts) => parts.iter().any(|part| part.name == name),
        Body::Json(root) | Body::Form(root) => match root {
            Node::Object(entries) => entries.iter().any(|(key, _)| key == name),
            Node::Literal(value) => value.get(name).is_some(),
            _ => false,
        },
        Body::Text(..) | Body::Bytes(_) => false,
    }
}

pub(super) fn sends(body: &Body, slot: usize) -> bool {
    fn holds(node: &Node, slot: usize) -> bool {
        match node {
            Node::Literal(_) => false,
            Node::Template(template) => template.arguments().any(|it| it == slot),
            Node::List(items) => items.iter().any(|item| holds(item, slot)),
            Node::Object(entries) => entries.iter().any(|(_, value)| holds(value, slot)),
        }
    }
    match body {
        Body::Json(root) | Body::Form(root) => holds(root, slot),
        Body::Multipart(parts) => parts.iter().any(|part| holds(&part.content, slot)),
        Body::Text(template, _) => template.arguments().any(|it| it == slot),
        Body::Bytes(sent) => *sent == slot,
    }
}
