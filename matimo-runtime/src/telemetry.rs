//! Spans, named as OpenTelemetry's semantic conventions name them for tools and HTTP clients.

use reqwest::{Method, StatusCode};
use tracing::Span;
use tracing::field::Empty;
use url::{Position, Url};

use crate::call_info::CallInfo;
use crate::error::{Effect, Error};
use crate::hooks::{Ending, Outcome};
use crate::secret::Redactor;

pub(crate) fn call_span(call: &CallInfo) -> Span {
    tracing::info_span!(
        "call",
        tool = call.tool(),
        otel.name = format_args!("execute_tool {}", call.tool()),
        otel.status_code = Empty,
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = call.tool(),
        gen_ai.tool.call.id = call.id(),
        enduser.id = call.principal().map(|principal| principal.id()),
        "error.type" = Empty,
        matimo.outcome = Empty,
        matimo.attempts = Empty,
    )
}

pub(crate) fn end_call_span(span: &Span, call: &CallInfo, outcome: &Outcome<'_>) {
    let Outcome { ending, error, status, effect, attempts, duration, .. } = *outcome;
    span.record("matimo.outcome", ending.as_str()).record("matimo.attempts", i64::from(attempts));
    if ending != Ending::Succeeded {
        mark_failed(span, error.map_or(ending.as_str(), |error| error.code().as_str()));
    }
    let duration_ms = duration.as_secs_f64() * 1000.0;
    if ending == Ending::Dropped && effect == Effect::Unknown {
        // No caller is left to be told.
        tracing::warn!(parent: span, tool = call.tool(), attempts, duration_ms, "dropped; the outcome is unknown");
    } else {
        let (code, error) = (error.map(|error| error.code().as_str()), error.map(Error::message));
        tracing::info!(parent: span, status, code, error, attempts, duration_ms, "{}", ending.as_str());
    }
}

/// The query is left out of the URL, since it holds arguments and may hold a signature.
pub(crate) fn http_span(method: &Method, url: &Url, resends: u32, redactor: Redactor<'_>) -> Span {
    let masked = |text: &str| redactor.replaced(text).unwrap_or_else(|| text.to_owned());
    tracing::info_span!(
        "request",
        otel.name = method.as_str(),
        otel.kind = "client",
        otel.status_code = Empty,
        http.request.method = method.as_str(),
        http.request.resend_count = (resends > 0).then_some(i64::from(resends)),
        http.response.status_code = Empty,
        server.address = url.host_str().map(masked),
        server.port = url.port_or_known_default().map(i64::from),
        url.full = masked(&url[..Position::AfterPath]),
        "error.type" = Empty,
    )
}

pub(crate) fn end_http_span(span: &Span, outcome: Result<StatusCode, &Error>) {
    match outcome {
        Ok(status) if status.as_u16() >= 400 => mark_failed(span, status.as_str()),
        Ok(_) => {}
        Err(error) => mark_failed(span, error.code().as_str()),
    }
    span.record("http.response.status_code", outcome.ok().map(|status| i64::from(status.as_u16())));
}

fn mark_failed(span: &Span, kind: &str) {
    span.record("error.type", kind).record("otel.status_code", "error");
}

/// Tells the service which trace the request belongs to.
#[cfg(feature = "opentelemetry")]
pub(crate) fn propagate(span: &Span, headers: &mut reqwest::header::HeaderMap) {
    use opentelemetry::propagation::TextMapPropagator;
    use tracing_opentelemetry::OpenTelemetrySpanExt;

    let mut fields = std::collections::HashMap::new();
    opentelemetry_sdk::propagation::TraceContextPropagator::new().inject_context(&span.context(), &mut fields);
    let fields = fields.into_iter().filter(|(_, value)| !value.is_empty());
    headers.extend(
        fields.filter_map(|(name, value)| {
            Some((name.parse::<reqwest::header::HeaderName>().ok()?, value.try_into().ok()?))
        }),
    );
}
