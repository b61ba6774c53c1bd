//! Choosing among the media types of a body or reply.

use crate::Document;
use crate::json::Json;
use crate::operation::Operation;

pub const JSON_PATCH: &str = "application/json-patch+json";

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

    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonDialect | Self::Unstated)
    }
}

/// An entry of a `content` map.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    pub media: Media,
    pub content_type: &'a str,
    /// The Media Type Object.
    pub content: &'a Json,
}

/// The best entry of a `content` map.
pub fn choose<'a>(document: &Document, content: &'a Json) -> Option<Content<'a>> {
    let entries = content.entries().map(|(content_type, content)| Content {
        media: Media::of(content_type),
        content_type,
        content,
    });
    entries.min_by_key(|entry| {
        // A JSON Patch is a list. One schema for all of an operation's patch types is that of the others.
        let is_list =
            || document.resolve(&entry.content["schema"]).is_ok_and(|it| it["type"].as_str() == Some("array"));
        (entry.media, entry.content_type == JSON_PATCH && !is_list())
    })
}

/// A reply to an operation that succeeded.
pub struct Reply<'a> {
    pub status: &'a str,
    /// The Response Object.
    pub node: &'a Json,
    pub json: Option<Content<'a>>,
}

pub fn replies<'a>(document: &'a Document, operation: &Operation<'a>) -> Result<Vec<Reply<'a>>, String> {
    let successes =
        operation.node["responses"].entries().filter(|(status, node)| status.starts_with('2') && !node.is_null());
    let reply = |(status, node)| {
        let node = document.resolve(node).map_err(|cause| format!("`responses.{status:.10}` {cause}"))?;
        Ok(Reply { status, node, json: choose(document, &node["content"]).filter(|chosen| chosen.media.is_json()) })
    };
    successes.map(reply).collect()
}

/// The examples of a Media Type Object, by name.
pub fn examples<'a>(document: &'a Document, content: &'a Json) -> impl Iterator<Item = (&'a str, &'a Json)> {
    let value = |node| {
        let value = &document.resolve(node).ok()?["value"];
        // Some descriptions give a reference to another example as the value.
        let other = value["$ref"].as_str().and_then(|_| document.resolve(value).ok());
        Some(other.map(|other| &other["value"]).filter(|value| !value.is_null()).unwrap_or(value))
    };
    let named = content["examples"].entries().filter_map(move |(name, node)| Some((name, value(node)?)));
    let of_schema = document.resolve(&content["schema"]).ok().map(|schema| ("schema", &schema["example"]));
    named.chain([("example", &content["example"])]).chain(of_schema).filter(|(_, example)| !example.is_null())
}
