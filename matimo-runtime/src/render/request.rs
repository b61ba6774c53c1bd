//! A whole HTTP request.

use hyper::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue};
use matimo_spec::{Body, Escape, Http, Part};
use serde_json::Value;

use super::{Preview, Values, address, body, cookies};
use crate::credentials::basic_token;
use crate::execute::{Outgoing, Target};
use crate::pipeline::Job;
use crate::secret::{MASK, url_password};
use crate::{Client, Error, ErrorCode, Result};

pub(crate) fn request(http: &Http, job: &Job) -> Result<Outgoing> {
    let values = job.values(false);
    let mut target = target(&address::render(http, &values)?, http, &values, &job.client)?;
    if let Some(link) = &job.options.page_url {
        let next = Target::new(&address::with_credential_pairs(link, http, &values), false, &job.client)?;
        if next.url.origin() != target.url.origin() {
            let origin = next.url.origin().ascii_serialization();
            return Err(Error::failed(format!("the link to the next page leads to another origin, {origin}")));
        }
        target.url = next.url;
    }
    let mut headers = headers(http, &values)?;
    let body = with_body(http, &values, &mut headers)?;
    Ok(Outgoing { method: http.method, target, headers, body: body.map(Into::into) })
}

pub(super) fn preview(http: &Http, values: &Values<'_>, client: &Client) -> Result<Preview> {
    let mut url = address::render(http, values)?;
    // An origin with a masked or missing credential in it is no URL yet.
    if http.origin.0.iter().any(|part| matches!(part, Part::Credential(_))) {
        url = client.rebase(&url).unwrap_or(url);
    } else {
        url = target(&url, http, values, client)?.url.into();
    }
    if let Some(password) = url_password(&url[..url.find('?').unwrap_or(url.len())])
        && !url[password.clone()].contains('/')
    {
        url.replace_range(password, MASK);
    }
    let mut headers = headers(http, values)?;
    let is_json = matches!(http.body, Some(Body::Json(_) | Body::Text(_, Escape::Json)));
    let body = with_body(http, values, &mut headers)?.map_or(Value::Null, |bytes| match String::from_utf8(bytes) {
        Ok(text) => is_json.then(|| serde_json::from_str(&text).ok()).flatten().unwrap_or(Value::String(text)),
        Err(binary) => format!("<{} bytes>", binary.as_bytes().len()).into(),
    });
    let shown = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    let headers = headers.iter().map(|(name, value)| (name.to_string(), shown(value))).collect();
    Ok(Preview::Http { method: http.method.as_str().to_owned(), url, headers, body })
}

fn target(url: &str, http: &Http, values: &Values<'_>, client: &Client) -> Result<Target> {
    Target::new(url, address::caller_picks_host(http, values), client)
}

fn with_body(http: &Http, values: &Values<'_>, headers: &mut HeaderMap) -> Result<Option<Vec<u8>>> {
    let Some(template) = &http.body else {
        return Ok(None);
    };
    let Some(body::Rendered { bytes, content_type }) = body::render(template, values)? else {
        headers.remove(CONTENT_TYPE);
        return Ok(None);
    };
    headers.extend(content_type.and_then(|text| HeaderValue::try_from(text).ok()).map(|value| (CONTENT_TYPE, value)));
    Ok(Some(bytes))
}

fn headers(http: &Http, values: &Values<'_>) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, template) in http.headers.iter().filter(|(_, template)| !values.is_absent(template)) {
        let invalid = || Error::new(ErrorCode::InvalidSchema, format!("`{name}` is not a valid header"));
        let Ok(mut value) = HeaderValue::from_bytes(values.text(template).as_bytes()) else {
            let problem = format!("stands in the header {name}, so it can't hold a line break or control character");
            values.refuse_characters(template, |c| c.is_ascii_control() && c != '\t', &problem)?;
            return Err(invalid());
        };
        value.set_sensitive(template.0.iter().any(|part| matches!(part, Part::Credential(_))));
        headers.insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
    }
    let mut cookies = cookies::render(&http.cookies, values)?;
    if !cookies.is_empty() {
        cookies.splice(..0, headers.get(COOKIE).map(|own| String::from_utf8_lossy(own.as_bytes()).into_owned()));
        let mut value = HeaderValue::from_bytes(cookies.join("; ").as_bytes()).map_err(Error::failed)?;
        value.set_sensitive(true);
        headers.insert(COOKIE, value);
    }
    if let Some((user, password)) = http.basic
        && let (Some(user), Some(password)) =
            (values.credential(user), password.map_or(Some("".into()), |it| values.credential(it)))
    {
        let token = if values.masked { MASK.to_owned() } else { basic_token(&user, &password) };
        headers.extend(crate::execute::basic_header(&token).map(|value| (AUTHORIZATION, value)));
    }
    Ok(headers)
}
