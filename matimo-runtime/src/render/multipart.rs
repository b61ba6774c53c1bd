//! `multipart/form-data` bodies.

use std::borrow::Cow;

use matimo_spec::{FormPart, Kind, Node, Style, Template};
use serde_json::Value;

use super::body::{Rendered, bytes_of, fill, lone_argument, spread};
use super::{Values, item_text, style, text_of};
use crate::error::Result;

pub(super) fn render<'a>(parts: &'a [FormPart], values: &Values<'a>) -> Result<Rendered> {
    // No content can hold a boundary that its author can't guess. A preview's stays the same, so
    // that two previews of one call are equal.
    let boundary = if values.masked { "boundary".to_owned() } else { uuid::Uuid::new_v4().simple().to_string() };
    let mut bytes = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let siblings = style::others(parts.iter().map(|part| &part.name), index);
        let fields = match spread(&part.content, siblings, values)? {
            Some(entries) => entries.iter().map(|(name, value)| (name, (Cow::Borrowed(value), None))).collect(),
            None => Vec::from_iter(
                fill(&part.content, values)?.map(|it| it.styled()).transpose()?.map(|it| (&part.name, it)),
            ),
        };
        let is_file = is_binary(&part.content, values);
        for (name, (value, style)) in fields {
            let is_joined = style.is_some_and(|style| style.delimiter().is_some());
            for (name, item) in items(name, &value, style) {
                let is_json = (item.is_object() || item.is_array()) && !is_joined;
                let head = part_head(part, &name, is_file, is_json, values)?;
                bytes.extend(format!("--{boundary}\r\n{head}\r\n").bytes());
                match is_file {
                    true => bytes.extend(bytes_of(item)),
                    false if is_joined => bytes.extend(text_of(item, style).bytes()),
                    false => bytes.extend(item_text(item).bytes()),
                }
                bytes.extend(b"\r\n");
            }
        }
    }
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    Ok(Rendered { bytes, content_type: Some(format!("multipart/form-data; boundary={boundary}")) })
}

/// The name and content of each part that a field gives.
fn items<'v>(name: &str, value: &'v Value, style: Option<Style>) -> Vec<(String, &'v Value)> {
    match (value, style) {
        (Value::Array(list), None | Some(Style::Repeat)) => list.iter().map(|item| (name.to_owned(), item)).collect(),
        (Value::Array(list), Some(Style::Brackets)) => {
            list.iter().enumerate().flat_map(|(index, item)| items(&format!("{name}[{index}]"), item, style)).collect()
        }
        (Value::Object(entries), Some(Style::Brackets)) => {
            entries.iter().flat_map(|(key, entry)| items(&format!("{name}[{key}]"), entry, style)).collect()
        }
        _ => vec![(name.to_owned(), value)],
    }
}

fn is_binary(node: &Node, values: &Values<'_>) -> bool {
    lone_argument(node).and_then(|slot| values.parameter(slot)).is_some_and(|field| {
        match &values.definition.resolve(&field.schema).kind {
            Kind::Array(item) | Kind::Map(item) => values.definition.resolve(item).kind == Kind::Binary,
            kind => *kind == Kind::Binary,
        }
    })
}

fn part_head<'a>(part: &'a FormPart, name: &str, is_file: bool, is_json: bool, values: &Values<'a>) -> Result<String> {
    let header_text = |template: Option<&'a Template>| -> Result<Option<Cow<'a, str>>> {
        let Some(template) = template.filter(|template| !values.is_absent(template)) else {
            return Ok(None);
        };
        let problem = "is used in a part's header, so it can't hold a line break or control character";
        values.refuse_characters(template, char::is_control, problem)?;
        Ok(Some(values.text(template)))
    };
    // Browsers write a quote so, and servers differ on whether a backslash escapes one.
    let quoted = |text: &str| text.replace('"', "%22").replace('\\', "%5C").replace('\r', "%0D").replace('\n', "%0A");
    let mut head = format!("Content-Disposition: form-data; name=\"{}\"", quoted(name));
    if let Some(filename) = header_text(part.filename.as_ref())?.or(is_file.then_some(name.into())) {
        head += &format!("; filename=\"{}\"", quoted(&filename));
    }
    let usual = is_file.then_some("application/octet-stream").or(is_json.then_some("application/json"));
    if let Some(content_type) = header_text(part.content_type.as_ref())?.or(usual.map(Cow::Borrowed)) {
        head += &format!("\r\nContent-Type: {content_type}");
    }
    for (header, template) in &part.headers {
        head.extend(header_text(Some(template))?.map(|value| format!("\r\n{header}: {value}")));
    }
    Ok(head + "\r\n")
}
