use std::collections::BTreeMap;

use matimo::spec::validate::parse_exact;
use matimo::{Binary, Context, Error, ErrorCode, Request, Response, Result, Value, json, spec};

use super::{Method, Output, OutputFormat, Params};
use crate::builtin::text::{fitting_length, skip_characters};
use crate::builtin::{count, size, timeout};
use crate::reply_size::{json_size, room_for_model};

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let method = params.method.unwrap_or(Method::Get);
    let (offset, is_repeatable) = (params.offset.map_or(0, size), method == Method::Get);
    if offset > 0 && !is_repeatable {
        return Err(Error::invalid_parameter("offset", "makes the request again, so it is only for GET"));
    }
    let headers = headers(params.headers)?;
    let mut request = Request::new(serde_json::from_value::<spec::Method>(method.as_str().into())?, params.url)
        .follow_redirects(params.follow_redirects != Some(false))
        .max_size(params.max_size.map_or(usize::MAX, size));
    if let Some(body) = params.body.filter(|body| !body.is_empty()) {
        if matches!(method, Method::Get | Method::Head) {
            return Err(Error::invalid_parameter("body", format_args!("can't be sent with {method}")));
        }
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            let is_json = serde_json::from_str::<Value>(&body).is_ok_and(|it| it.is_object() || it.is_array());
            request =
                request.header("content-type", if is_json { "application/json" } else { "text/plain; charset=utf-8" });
        }
        request = request.body(body);
    }
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let timeout = timeout(params.timeout);
    let timed_out =
        |_| Error::new(ErrorCode::Timeout, format!("stopped after the `timeout` of {} ms", timeout.as_millis()));
    let reply = tokio::time::timeout(timeout, context.send(request)).await.map_err(timed_out)??;
    let whole = output(&reply, params.parse_json != Some(false));
    match room_for_model(&context).filter(|room| is_repeatable && json_size(&whole) > *room) {
        None if offset == 0 => Ok(whole),
        room => part(output(&reply, false), offset, room),
    }
}

/// The output with as much of its text, from `offset` on, as fits in `room`.
fn part(mut output: Output, offset: usize, room: Option<usize>) -> Result<Output> {
    let content = output.content.take();
    let rest = skip_characters(content.as_str().unwrap_or_default(), offset)
        .ok_or_else(|| Error::invalid_parameter("offset", "is past the end of the content"))?;
    let mut length =
        room.map_or(rest.len(), |room| fitting_length(rest.chars(), room.saturating_sub(json_size(&output))));
    // So that each part can be decoded alone.
    if output.format == OutputFormat::Base64 && length > 4 {
        length -= length % 4;
    }
    let next_offset = (length < rest.len()).then(|| count(offset + rest[..length].chars().count()));
    Ok(Output { content: rest[..length].into(), next_offset, ..output })
}

fn headers(given: Option<Value>) -> Result<Vec<(String, String)>> {
    let Some(Value::Object(entries)) = given else {
        return Ok(Vec::new());
    };
    let header = |(name, value)| match value {
        Value::String(text) => Ok((name, text)),
        Value::Number(_) | Value::Bool(_) => Ok((name, value.to_string())),
        _ => Err(Error::invalid_parameter("headers", format_args!("must have text as the value of `{name}`"))),
    };
    entries.into_iter().map(header).collect()
}

fn output(reply: &Response, parse_json: bool) -> Output {
    let mut headers = BTreeMap::<String, String>::new();
    for (name, value) in reply.headers() {
        let value = String::from_utf8_lossy(value.as_bytes());
        headers
            .entry(name.to_string())
            .and_modify(|all| all.extend(["\n", &value]))
            .or_insert_with(|| value.to_string());
    }
    let content_type = headers.get("content-type").cloned();
    let media = content_type.as_deref().and_then(|it| it.split(';').next()).unwrap_or_default();
    let is_json = media.trim().to_ascii_lowercase().ends_with("json");
    let (format, content) = match reply.text() {
        None => (OutputFormat::Base64, json!(Binary::from(reply.bytes()))),
        Some(text) => match (parse_json && is_json).then(|| parse_exact(text)) {
            Some(Ok(value)) => (OutputFormat::Json, value),
            _ => (OutputFormat::Text, text.into()),
        },
    };
    Output {
        url: reply.url().map(str::to_owned),
        status_code: reply.status().into(),
        content_type,
        headers,
        size: count(reply.bytes().len()),
        format,
        content,
        next_offset: None,
    }
}
