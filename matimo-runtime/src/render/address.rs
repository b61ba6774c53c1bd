//! The URL: no argument changes its host, the shape of its path or the keys of its query.

use std::borrow::Cow;

use matimo_spec::{Http, Part, QueryPair, Style, Template};
use percent_encoding::{AsciiSet, utf8_percent_encode};
use serde_json::Value;
use url::{Position, Url};

use super::pairs::{LITERAL, Pairs, VALUE};
use super::{Values, style};
use crate::error::Result;

/// The operator's own values keep these, as in a token `123:abc` or a webhook's `T1/B2/c3`.
const OPERATORS: &AsciiSet = &VALUE.remove(b'/').remove(b':').remove(b'@').remove(b'%').remove(b'{').remove(b'}');
const SEGMENTS: &AsciiSet = &VALUE.remove(b'/');

pub(super) fn render<'a>(http: &'a Http, values: &Values<'a>) -> Result<String> {
    style::refuse_delimiters_in_items(values)?;
    let mut url = String::with_capacity(128);
    origin(http, values, &mut url)?;
    // A placeholder that supplies the scheme may bring a query, which must stay after the path.
    let own_query = url.find(['?', '#']).map(|start| url.split_off(start));
    if !http.path.0.is_empty() {
        url.truncate(url.trim_end_matches('/').len());
    }
    path(&http.path, values, &mut url)?;
    url.extend(own_query.as_deref().and_then(|rest| rest.split('#').next()));
    let mut query = Pairs::query(&mut url);
    for (index, pair) in http.query.iter().enumerate() {
        if let Some(slot) = pair.1.as_ref().and_then(Template::as_argument) {
            style::spread(slot, style::others(http.query.iter().map(|pair| &pair.0), index), values)?;
        }
        query_pair(pair, values, &mut query);
    }
    Ok(url)
}

/// Whether a caller's free text picks the host of this call.
pub(super) fn caller_picks_host(http: &Http, values: &Values<'_>) -> bool {
    http.open_origin && !http.origin.arguments().all(|slot| values.is_authors(slot))
}

fn origin<'a>(http: &'a Http, values: &Values<'a>, url: &mut String) -> Result<()> {
    for part in &http.origin.0 {
        let text = values.part(part).unwrap_or_default();
        let is_start = url.is_empty();
        let problem = match part {
            Part::Text(_) => None,
            Part::Credential(_) if values.masked => None,
            Part::Argument(slot) if values.is_authors(*slot) => None,
            _ if is_start && !has_http_scheme(&text) => Some("must be a URL that starts with https:// or http://"),
            Part::Argument(_) if is_start => {
                let is_followed = http.origin.0.len() > 1 || !http.path.0.is_empty();
                (is_followed && text.contains(['?', '#'])).then_some("must be a base URL, without `?` or `#`")
            }
            Part::Credential(_) => None,
            Part::Argument(_) if http.open_origin => (!is_host(&text)).then_some("must be a host name"),
            Part::Argument(_) => {
                (!is_label(&text)).then_some("must be one DNS label: letters, digits and inner hyphens")
            }
        };
        if let Some(problem) = problem {
            return Err(values.refuse(part, problem));
        }
        url.push_str(&text);
    }
    Ok(())
}

fn has_http_scheme(text: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|scheme| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
}

fn is_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.trim_matches('-').len() == text.len()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn is_host(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-._:[]".contains(c))
}

fn path<'a>(template: &'a Template, values: &Values<'a>, url: &mut String) -> Result<()> {
    let mut filled = Vec::new();
    for part in &template.0 {
        let text = values.part(part).unwrap_or_default();
        let encoded = match part {
            Part::Text(_) => {
                url.push_str(&text);
                continue;
            }
            Part::Credential(_) => OPERATORS,
            Part::Argument(slot) if values.parameter(*slot).is_some_and(|field| field.path_segments) => SEGMENTS,
            Part::Argument(_) => VALUE,
        };
        let start = url.len();
        match delimited_in_path(part, values, url, encoded) {
            Some(delimited) => url.push_str(&delimited),
            None => url.extend(utf8_percent_encode(&text, encoded)),
        }
        if url[start..].split('/').any(|segment| segment.is_empty() || is_dots(segment)) {
            return Err(values.refuse(part, "is used in the URL's path, so no segment of it may be empty, `.` or `..`"));
        }
        filled.push((part, start));
    }
    // Literal text can complete what a value starts, as `%2{x}` would.
    for (part, at) in filled {
        let start = url[..at].rfind('/').map_or(0, |slash| slash + 1);
        if url[start..].split('/').next().is_some_and(is_dots) {
            return Err(values.refuse(part, "would make a segment of the URL's path `.` or `..`"));
        }
    }
    Ok(())
}

/// An array or object in a path. One that is exploded repeats the `;name=`, `;` or `.` before it.
fn delimited_in_path(part: &Part, values: &Values<'_>, before: &str, encoded: &'static AsciiSet) -> Option<String> {
    let Part::Argument(slot) = *part else { return None };
    let style = values.style(slot);
    let segment = before.rsplit('/').next().unwrap_or_default();
    let separator = match (style, segment.rfind(';')) {
        (Some(Style::Repeat | Style::Spread), _) if segment.ends_with('.') => ".".into(),
        (Some(Style::Repeat | Style::Spread), Some(start)) if segment.ends_with([';', '=']) => segment[start..].into(),
        _ => Cow::from(utf8_percent_encode(style::delimiter(style), LITERAL)),
    };
    style::delimited(values.argument(slot)?, style, &separator, |text| {
        let text = Cow::from(utf8_percent_encode(text, encoded));
        if separator == "." { text.replace('.', "%2E").into() } else { text }
    })
}

fn is_dots(segment: &str) -> bool {
    [".", "..", "%2e", "%2e%2e", ".%2e", "%2e."].iter().any(|dots| dots.eq_ignore_ascii_case(segment))
}

fn query_pair<'a>(QueryPair(key, template): &'a QueryPair, values: &Values<'a>, query: &mut Pairs<'_>) {
    let Some(template) = template else {
        return query.key(key, LITERAL);
    };
    if let Some(slot) = template.as_argument() {
        let is_required = values.parameter(slot).is_some_and(|field| field.required);
        if let Some(value) = values.argument(slot).filter(|value| is_required || !is_empty(value)) {
            query.value(key, value, values.style(slot));
        }
    } else if !values.is_absent(template) {
        query.key(key, LITERAL);
        query.start_value();
        for part in &template.0 {
            let encoded = if matches!(part, Part::Text(_)) { LITERAL } else { VALUE };
            query.push(&values.part(part).unwrap_or_default(), encoded);
        }
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

/// A next page's link with the tool's credential pairs, which services tend to leave out of links.
pub(crate) fn with_credential_pairs<'a>(link: &Url, http: &'a Http, values: &Values<'a>) -> String {
    let mut url = link[..Position::AfterQuery].to_owned();
    let mut query = Pairs::query(&mut url);
    for pair @ QueryPair(key, template) in &http.query {
        let has_credential =
            template.iter().flat_map(|template| &template.0).any(|part| matches!(part, Part::Credential(_)));
        if has_credential && !link.query_pairs().any(|(linked, _)| linked == *key) {
            query_pair(pair, values, &mut query);
        }
    }
    url
}
