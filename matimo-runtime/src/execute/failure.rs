//! Turning failed HTTP exchanges into errors.

use matimo_spec::{Definition, SuccessWhen};
use matimo_types::json_text;
use reqwest::header::LOCATION;
use serde_json::Value;

use super::verdict::{FailedReply, Verdict};
use crate::error::{Effect, Error, ErrorCode, Repeat, Result, shortened};
use crate::reply::Output;
use crate::secret::Redactor;

/// How much of a body goes into an error's message.
const MESSAGE_BYTES: usize = 1_000;

/// Passes a reply that succeeded, and turns any other into an error that keeps its status and body.
pub(super) fn judge(mut output: Output, definition: Option<&Definition>, redactor: Redactor<'_>) -> Result<Output> {
    let http = definition.and_then(Definition::http);
    let failed_graphql =
        http.and_then(|http| http.graphql_success.as_ref()).filter(|test| !passes(test, output.body.raw()));
    let success_when = failed_graphql.or(http.and_then(|http| http.success_when.as_ref()));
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
    let rules = definition.map_or(&[][..], |definition| &definition.errors);
    let reply = FailedReply { status, headers: &output.headers, body, reason: &reason };
    let Verdict { status: meant, is_final, is_doubtful, wait } = reply.verdict(rules);
    let code = match meant {
        429 => ErrorCode::RateLimitExceeded,
        401 | 403 => ErrorCode::AuthFailed,
        _ => ErrorCode::ExecutionFailed,
    };
    let is_unreadable = is_2xx && meant == status && !json_text::is_valid(body);
    // Many frameworks answer a form that they have accepted with a 302.
    let may_have_run = is_unreadable
        || is_doubtful
        || (failed_graphql.is_some() && has_partial_data(body))
        || matches!(status, 301..=303);
    let summary = match status {
        _ if is_unreadable => "the reply is not JSON, so it does not report a success".to_owned(),
        _ if is_2xx => "the service reported a failure".to_owned(),
        300..400 if output.headers.contains_key(LOCATION) => {
            format!("HTTP {status}, a redirect that this request may not follow")
        }
        _ => format!("HTTP {status}"),
    };
    let message = if reason.is_empty() { summary } else { format!("{summary}: {}", shortened(&reason, MESSAGE_BYTES)) };
    let retry_statuses = definition.and_then(|it| it.retry.as_ref()).map_or(&[][..], |retry| &retry.statuses);
    let is_listed = retry_statuses.contains(&status) || retry_statuses.contains(&meant);
    let repeat = match meant {
        _ if is_final => Repeat::Never,
        429 if is_listed || retry_statuses.is_empty() => Repeat::Safely,
        // "Overloaded": the services that send it have turned the request away.
        529 if is_listed => Repeat::Safely,
        500.. if retry_statuses.is_empty() => Repeat::IfIdempotent,
        _ if is_listed => Repeat::IfIdempotent,
        _ => Repeat::Never,
    };
    let repeat = if may_have_run && repeat == Repeat::Safely { Repeat::IfIdempotent } else { repeat };
    // A gateway answers 502, 503 or 504 whether or not the service behind it did the work.
    let effect = if may_have_run || (meant >= 500 && !matches!(meant, 501 | 505 | 511)) {
        Effect::Unknown
    } else {
        Effect::None
    };
    let mut error =
        Error::new(code, message).with_effect(effect).with_repeat(repeat).with_status(status).with_body(body);
    error.0.unauthorized = meant == 401 && (!may_have_run || definition.is_some_and(Definition::is_repeatable));
    if meant != status {
        error = error.with_detail("treatedAs", meant);
    }
    Err(match wait.filter(|_| meant == 429 || repeat != Repeat::Never) {
        Some(delay) => error.with_retry_after(delay),
        None => error,
    })
}

/// Whether some of a GraphQL operation's fields ran, though others failed.
fn has_partial_data(body: &str) -> bool {
    json_text::pointer(body, "/data")
        .is_some_and(|data| json_text::entries(data).iter().any(|(_, value)| *value != "null"))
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
