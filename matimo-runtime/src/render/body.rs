//! Request bodies: no argument changes their structure.

use std::borrow::Cow;

use matimo_spec::validate::decode_base64;
use matimo_spec::{Body, Escape, Node, Part, Style, Template};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::pairs::Pairs;
use super::{Values, style};
use crate::error::{Error, ErrorCode, Result};

pub(super) struct Rendered {
    pub bytes: Vec<u8>,
    /// Only a multipart body knows its own type, which holds the boundary.
    pub content_type: Option<String>,
}

/// `None` if the body is one argument that was left out.
pub(super) fn render<'a>(body: &'a Body, values: &Values<'a>) -> Result<Option<Rendered>> {
    if is_left_out(body, values) {
        return Ok(None);
    }
    let bytes = match body {
        Body::Json(node) => {
            let mut json = Vec::with_capacity(128);
            serde_json::to_writer(&mut json, &fill(node, values)?.unwrap_or(Filled::Object(Vec::new())))?;
            json
        }
        Body::Form(node) => form(node, values)?.into_bytes(),
        Body::Text(template, escape) => text(template, *escape, values)?.into_bytes(),
        Body::Bytes(slot) => values.argument(*slot).map(bytes_of).unwrap_or_default(),
        #[cfg(feature = "multipart")]
        Body::Multipart(parts) => return super::multipart::render(parts, values).map(Some),
        #[cfg(not(feature = "multipart"))]
        Body::Multipart(_) => unreachable!("`features::check` refuses the tool"),
    };
    Ok(Some(Rendered { bytes, content_type: None }))
}

/// An absent object is sent as `{}`, which services take more readily than no body at all.
fn is_left_out(body: &Body, values: &Values<'_>) -> bool {
    let slot = match body {
        Body::Json(Node::Template(template)) | Body::Text(template, _) => template.as_argument(),
        Body::Bytes(slot) => Some(*slot),
        _ => None,
    };
    let is_object = |slot| {
        values.parameter(slot).is_some_and(|field| values.definition.resolve(&field.schema).kind.name() == "object")
    };
    slot.is_some_and(|slot| values.argument(slot).is_none() && !is_object(slot))
}

/// A node with its placeholders filled. It borrows the arguments, which may be large.
pub(super) enum Filled<'a> {
    Value(&'a Value, Option<Style>),
    Text(Cow<'a, str>),
    List(Vec<Filled<'a>>),
    Object(Vec<(&'a str, Filled<'a>)>),
}

/// `None` for an absent value, and for a list or object that absent values have emptied.
pub(super) fn fill<'a>(node: &'a Node, values: &Values<'a>) -> Result<Option<Filled<'a>>> {
    Ok(match node {
        Node::Literal(value) => Some(Filled::Value(value, None)),
        Node::Template(template) => match template.as_argument() {
            Some(slot) => values.argument(slot).map(|value| Filled::Value(value, values.style(slot))),
            None => (!values.lacks_credential(template)).then(|| Filled::Text(values.text(template))),
        },
        Node::List(nodes) => {
            let items = nodes.iter().filter_map(|node| fill(node, values).transpose()).collect::<Result<Vec<_>>>()?;
            (nodes.is_empty() || !items.is_empty()).then_some(Filled::List(items))
        }
        Node::Object(nodes) => {
            let mut entries = Vec::with_capacity(nodes.len());
            for (index, (key, node)) in nodes.iter().enumerate() {
                match spread(node, style::others(nodes.iter().map(|(key, _)| key), index), values)? {
                    Some(spread) => {
                        entries.extend(spread.iter().map(|(key, it)| (key.as_str(), Filled::Value(it, None))))
                    }
                    None => entries.extend(fill(node, values)?.map(|filled| (key.as_str(), filled))),
                }
            }
            (nodes.is_empty() || !entries.is_empty()).then_some(Filled::Object(entries))
        }
    })
}

pub(super) fn lone_argument(node: &Node) -> Option<usize> {
    match node {
        Node::Template(template) => template.as_argument(),
        _ => None,
    }
}

/// The entries that take the place of a node that is one argument with `style: spread`.
pub(super) fn spread<'a, 'k>(
    node: &Node,
    siblings: impl Iterator<Item = &'k str>,
    values: &Values<'a>,
) -> Result<Option<&'a Map<String, Value>>> {
    lone_argument(node).map_or(Ok(None), |slot| style::spread(slot, siblings, values))
}

impl Serialize for Filled<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Value(value, _) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Object(entries) => serializer.collect_map(entries.iter().map(|(key, entry)| (key, entry))),
        }
    }
}

impl<'a> Filled<'a> {
    pub fn styled(&self) -> Result<(Cow<'a, Value>, Option<Style>)> {
        Ok(match self {
            Self::Value(value, style) => (Cow::Borrowed(value), *style),
            built => (Cow::Owned(serde_json::to_value(built)?), None),
        })
    }
}

fn form<'a>(node: &'a Node, values: &Values<'a>) -> Result<String> {
    let mut text = String::new();
    let mut pairs = Pairs::form(&mut text);
    match fill(node, values)? {
        None => {}
        Some(Filled::Object(entries)) => {
            for (key, entry) in entries {
                let (value, style) = entry.styled()?;
                pairs.value(key, &value, style);
            }
        }
        Some(Filled::Value(Value::Object(entries), style)) => {
            entries.iter().for_each(|(key, value)| pairs.value(key, value, style));
        }
        Some(_) => {
            return Err(Error::new(ErrorCode::InvalidParameter, "a form body must be an object"));
        }
    }
    Ok(text)
}

fn text<'a>(template: &'a Template, escape: Escape, values: &Values<'a>) -> Result<String> {
    let mut body = String::new();
    let mut in_json_string = false;
    for part in &template.0 {
        let value = values.part(part).unwrap_or_default();
        match (part, escape) {
            (Part::Text(literal), Escape::Json) => {
                in_json_string = ends_in_string(literal, in_json_string);
                body.push_str(literal);
            }
            (Part::Text(_), _) | (_, Escape::Raw) => body.push_str(&value),
            (_, Escape::Form) => body.extend(url::form_urlencoded::byte_serialize(value.as_bytes())),
            (_, Escape::Xml) => escape_xml(&value, &mut body)
                .ok_or_else(|| values.refuse(part, "holds a control character, which XML can't carry"))?,
            (Part::Argument(slot), Escape::Json) if !in_json_string => {
                body.push_str(&serde_json::to_string(&values.argument(*slot))?);
            }
            (_, Escape::Json) => {
                let quoted = serde_json::to_string(&value)?;
                body.push_str(if in_json_string { &quoted[1..quoted.len() - 1] } else { &quoted });
            }
        }
    }
    Ok(body)
}

fn ends_in_string(json: &str, mut in_string: bool) -> bool {
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    in_string
}

fn escape_xml(text: &str, xml: &mut String) -> Option<()> {
    for c in text.chars() {
        match c {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' => xml.push_str("&quot;"),
            '\'' => xml.push_str("&apos;"),
            // A parser would turn a plain CR into LF.
            '\r' => xml.push_str("&#13;"),
            '\t' | '\n' => xml.push(c),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => return None,
            c => xml.push(c),
        }
    }
    Some(())
}

/// The validator has seen that a binary argument is base64.
pub(super) fn bytes_of(value: &Value) -> Vec<u8> {
    value.as_str().and_then(decode_base64).unwrap_or_default()
}
