//! Finding the replies that only pass for a success.

use encoding_rs::Encoding;
use matimo_spec::{Definition, Kind};
use matimo_types::json_text;
use reqwest::header::{CONTENT_ENCODING, HeaderMap};
use serde::de::IgnoredAny;

use super::body::Body;
use super::media_type::MediaType;

pub(crate) const NOT_EVENTS: &str = "is not a stream of server-sent events";
const PARTIAL_CONTENT: u16 = 206;

/// What is wrong with a successful reply, worded to follow "the reply".
pub(super) fn problem(status: u16, headers: &HeaderMap, body: &Body, definition: &Definition) -> Option<String> {
    if let Some(coding) = remaining_coding(headers).filter(|_| !matches!(body, Body::Empty)) {
        return Some(format!("has the content coding `{coding:.40}`, which can't be undone"));
    }
    if lacks_graphql_data(body, definition) {
        return Some("has no `data`, so it is not the result of a GraphQL operation".to_owned());
    }
    let output = definition.output.as_ref().map(|output| &definition.resolve(output).kind);
    let declared = structure(definition);
    let not_declared = |what: &str| Some(format!("is {what}, where a JSON {} was declared", declared?.name()));
    let media = || MediaType::of(headers);
    match body {
        // A range of a document is not a document.
        _ if status == PARTIAL_CONTENT => None,
        // A mock gives the array itself.
        _ if definition.events().is_some() && !body.raw().starts_with('[') => Some(NOT_EVENTS.to_owned()),
        Body::Json(json) if declared.is_some() && definition.describes_stdout() => {
            let printed = json_text::unquote(json_text::pointer(json, "/stdout")?);
            let is_json = printed.trim().is_empty() || json_text::is_valid(&printed);
            not_declared("output that is not valid JSON").filter(|_| !is_json)
        }
        Body::Empty | Body::Json(_) => None,
        Body::Binary { .. } => {
            not_declared("text in an unknown charset").filter(|_| media().essence().starts_with("text/"))
        }
        Body::Text { text, original } => {
            let media = media();
            if media.is_json() && original.as_ref().is_some_and(|bytes| media.encoding().decode(bytes).2) {
                return Some(format!("is JSON that is not valid {}", media.encoding().name()));
            }
            if media.is_raw_file() || output == Some(&Kind::String) || text.trim().is_empty() {
                return None;
            }
            if text.trim_start().starts_with(['{', '[', '"'])
                && let Some(error) = syntax_error(text)
                && (media.is_json() || declared.is_some() || (media.is_absent() && error.is_eof()))
            {
                let how = if error.is_eof() { "breaks off" } else { "is not valid" };
                return Some(format!("is JSON that {how}: {error}"));
            }
            let what =
                if text.trim_start().starts_with('<') { "HTML or XML, such as a login page" } else { "not JSON" };
            not_declared(what).filter(|_| !json_text::is_valid(text))
        }
    }
}

/// Whether the reply should be the result of a GraphQL operation, and is not.
pub(super) fn lacks_graphql_data(body: &Body, definition: &Definition) -> bool {
    definition.http().is_some_and(|http| http.graphql_success.is_some())
        && definition.events().is_none()
        && json_text::pointer(body.raw(), "/data").is_none_or(|it| it == "null")
}

/// The type of the output, if it is declared as an object, an array or a union of those.
pub(crate) fn structure(definition: &Definition) -> Option<&Kind> {
    let is_structure = |kind: &Kind| matches!(kind, Kind::Object(_) | Kind::Map(_) | Kind::Array(_));
    match &definition.resolve(definition.output.as_ref()?).kind {
        Kind::Union(forms) => {
            let mut kinds = forms.iter().map(|form| &definition.resolve(form).kind);
            kinds.next().filter(|first| is_structure(first) && kinds.all(is_structure))
        }
        kind => is_structure(kind).then_some(kind),
    }
}

/// The HTTP client takes the header away when it undoes a coding. Some servers put a charset there.
pub(crate) fn remaining_coding(headers: &HeaderMap) -> Option<String> {
    let codings =
        headers.get_all(CONTENT_ENCODING).iter().flat_map(|value| value.as_bytes().split(|byte| *byte == b','));
    let is_plain = |coding: &[u8]| {
        ["", "identity", "none", "binary"].iter().any(|plain| coding.eq_ignore_ascii_case(plain.as_bytes()))
            || Encoding::for_label(coding).is_some()
    };
    codings.map(<[u8]>::trim_ascii).find(|coding| !is_plain(coding)).map(|coding| coding.escape_ascii().to_string())
}

/// One value on each line is whole too, though servers label it as a single one.
fn syntax_error(text: &str) -> Option<serde_json::Error> {
    serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().find_map(Result::err)
}
