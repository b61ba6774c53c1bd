use std::collections::BTreeMap;

use matimo::spec::validate::parse_exact;
use matimo::{Binary, Context, Error, Request, Response, Result, Value, json, spec};

use super::{Method, Output, OutputFormat, Params};
use crate::builtin::{count, size, within};

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let method = params.method.unwrap_or(Method::Get);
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
    let reply = within(params.timeout, context.send(request)).await?;
    Ok(output(&reply, params.parse_json != Some(false)))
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
    let mut headers = BTreeMap::<&str, String>::new();
    for (name, value) in reply.headers() {
        let value = String::from_utf8_lossy(value.as_bytes());
        headers.entry(name.as_str()).and_modify(|all| all.extend(["\n", &value])).or_insert_with(|| value.to_string());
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
        status_code: Some(reply.status().into()),
        content_type,
        headers: Some(json!(headers)),
        size: count(reply.bytes().len()),
        format: Some(format),
        content: Some(content),
    }
}
