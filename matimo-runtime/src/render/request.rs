//! A whole HTTP request.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use matimo_spec::{Body, Escape, Http, Part};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::{Values, address, body, cookies};
use crate::error::{Error, ErrorCode, Result};
use crate::preview::Preview;
use crate::secret::{MASK, url_password};

pub(crate) struct Request {
    pub method: reqwest::Method,
    pub url: String,
    /// A caller's free text picks the host.
    pub caller_picks_host: bool,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
}

pub(crate) fn request<'a>(http: &'a Http, values: &Values<'a>) -> Result<Request> {
    let (url, mut headers) = (address::render(http, values)?, headers(http, values)?);
    let body = with_body(http, values, &mut headers)?;
    let caller_picks_host = address::caller_picks_host(http, values);
    Ok(Request { method: http_method(http.method), url, caller_picks_host, headers, body })
}

impl Request {
    /// How a request that was rendered with masks is shown, going to `url`.
    pub fn preview(self, http: &Http, mut url: String) -> Preview {
        if let Some(password) = url_password(&url[..url.find('?').unwrap_or(url.len())])
            && !url[password.clone()].contains('/')
        {
            url.replace_range(password, MASK);
        }
        let is_json = matches!(http.body, Some(Body::Json(_) | Body::Text(_, Escape::Json)));
        let body = self.body.map_or(Value::Null, |bytes| match String::from_utf8(bytes) {
            Ok(text) => is_json.then(|| serde_json::from_str(&text).ok()).flatten().unwrap_or(Value::String(text)),
            Err(binary) => format!("<{} bytes>", binary.as_bytes().len()).into(),
        });
        let key = http.idempotency_header.iter().map(|name| (name.to_ascii_lowercase(), MASK.to_owned()));
        let shown = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        let headers = key.chain(self.headers.iter().map(|(name, value)| (name.to_string(), shown(value)))).collect();
        Preview::Http { method: self.method.to_string(), url, headers, body }
    }
}

pub(crate) fn http_method(method: matimo_spec::Method) -> reqwest::Method {
    method.as_str().parse().expect("the format has only standard methods")
}

/// What follows `Basic ` in an `Authorization` header.
pub(crate) fn basic_token(user: &str, password: &str) -> String {
    STANDARD.encode(format!("{user}:{password}"))
}

pub(crate) fn basic_header(token: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("Basic {token}")).ok()?;
    value.set_sensitive(true);
    Some(value)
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
            let problem = format!("is used in the header {name}, so it can't hold a line break or control character");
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
        headers.extend(basic_header(&token).map(|value| (AUTHORIZATION, value)));
    }
    Ok(headers)
}
