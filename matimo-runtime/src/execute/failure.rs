//! Turning failed HTTP exchanges into errors.

use std::time::{Duration, SystemTime};

use matimo_spec::SuccessWhen;
use reqwest::header::{HeaderMap, LOCATION, RETRY_AFTER};
use serde_json::Value;

use crate::error::{Effect, Error, ErrorCode, Repeat, Result, shortened};
use crate::json_text;
use crate::reply::Output;
use crate::secret::Redactor;

/// How much of a body goes into an error's message.
const MESSAGE_BYTES: usize = 1_000;

const SECONDARY_LIMIT: &str = "secondary rate limit";

/// Passes a reply that succeeded, and turns any other into an error that keeps its status and body.
pub(super) fn judge(
    mut output: Output,
    success_when: Option<&SuccessWhen>,
    retry_statuses: &[u16],
    redactor: Redactor<'_>,
) -> Result<Output> {
    let status = output.status;
    let is_2xx = (200..300).contains(&status);
    if is_2xx && success_when.is_none_or(|test| passes(test, output.body.raw())) {
        return Ok(output);
    }
    // Before anything is cut short, since half a secret would no longer be recognized.
    output.body.redact(&redactor);
    let body = output.body.text().unwrap_or_default();
    let reason = success_when.and_then(|test| json_text::pointer(body, test.error.as_ref()?));
    let reason = reason.map_or(body.trim().into(), json_text::unquote);
    // Slack answers 200 to everything, and says in words what others say by their status.
    let meant = match &*reason {
        _ if !is_2xx => status,
        "invalid_auth" | "not_authed" | "token_expired" | "token_revoked" | "account_inactive" => 401,
        "missing_scope" | "no_permission" | "not_allowed_token_type" => 403,
        "ratelimited" | "rate_limited" => 429,
        "internal_error" | "fatal_error" => 500,
        "service_unavailable" => 503,
        _ => status,
    };
    let throttled = is_throttle(meant, &output.headers, body);
    let code = match meant {
        _ if throttled => ErrorCode::RateLimitExceeded,
        401 | 403 => ErrorCode::AuthFailed,
        _ => ErrorCode::ExecutionFailed,
    };
    let summary = match status {
        _ if is_2xx => "the service reported a failure".to_owned(),
        300..400 if output.headers.contains_key(LOCATION) => {
            format!("HTTP {status}, a redirect that this request may not follow")
        }
        _ => format!("HTTP {status}"),
    };
    let message = if reason.is_empty() { summary } else { format!("{summary}: {}", shortened(&reason, MESSAGE_BYTES)) };
    let is_listed = retry_statuses.contains(&status) || retry_statuses.contains(&meant);
    let repeat = match meant {
        _ if throttled && (is_listed || retry_statuses.is_empty() || retry_statuses.contains(&429)) => Repeat::Safely,
        // "Overloaded": the services that send it have turned the request away.
        529 if is_listed => Repeat::Safely,
        500.. if retry_statuses.is_empty() => Repeat::IfIdempotent,
        _ if is_listed => Repeat::IfIdempotent,
        _ => Repeat::Never,
    };
    // A gateway answers 502, 503 or 504 whether or not the service behind it did the work.
    let effect = if meant >= 500 && !matches!(meant, 501 | 505 | 511) { Effect::Unknown } else { Effect::None };
    let mut error =
        Error::new(code, message).with_effect(effect).with_repeat(repeat).with_status(status).with_body(body);
    error.0.unauthorized = meant == 401;
    if meant != status {
        error = error.with_detail("treatedAs", meant);
    }
    // Without a header, GitHub asks for a minute, and may ban an integration that comes back sooner.
    let unsaid = (throttled && body.contains(SECONDARY_LIMIT)).then_some(Duration::from_secs(60));
    Err(match retry_after(&output.headers, throttled).or(unsaid).filter(|_| throttled || repeat != Repeat::Never) {
        Some(delay) => error.with_retry_after(delay),
        None => error,
    })
}

fn passes(test: &SuccessWhen, body: &str) -> bool {
    let found = json_text::pointer(body, &test.pointer).and_then(|json| serde_json::from_str(json).ok());
    match (found.unwrap_or(Value::Null), &test.equals) {
        (Value::Number(found), Value::Number(wanted)) => {
            matimo_spec::validate::compare(&found, wanted).is_some_and(std::cmp::Ordering::is_eq)
        }
        (found, wanted) => found == *wanted,
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn is_exhausted(headers: &HeaderMap) -> bool {
    let names = ["x-ratelimit-remaining", "ratelimit-remaining", "x-rate-limit-remaining"];
    names.iter().any(|name| header(headers, name) == Some("0"))
}

/// Google and GitHub also throttle with a 403 that says so only in its body.
fn is_throttle(status: u16, headers: &HeaderMap, body: &str) -> bool {
    let says_so = || ["ateLimitExceeded\"", SECONDARY_LIMIT].iter().any(|words| body.contains(words));
    status == 429 || (status == 403 && (headers.contains_key(RETRY_AFTER) || is_exhausted(headers) || says_so()))
}

fn retry_after(headers: &HeaderMap, throttled: bool) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |time: SystemTime| time.duration_since(SystemTime::now()).unwrap_or_default();
    if let Some(text) = header(headers, RETRY_AFTER.as_str()) {
        return seconds(text).or_else(|| httpdate::parse_http_date(text).ok().map(until));
    }
    let names = ["x-ratelimit-reset", "ratelimit-reset", "x-rate-limit-reset"];
    let reset =
        names.iter().find_map(|name| seconds(header(headers, name)?)).filter(|_| throttled && is_exhausted(headers))?;
    // Services give either the seconds to wait or the time since 1970; no wait is 30 years long.
    Some(if reset.as_secs() > 1_000_000_000 { until(SystemTime::UNIX_EPOCH.checked_add(reset)?) } else { reset })
}
