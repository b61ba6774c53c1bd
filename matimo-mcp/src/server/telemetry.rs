//! A span for each request, as OpenTelemetry's conventions for MCP describe it.

use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tracing::Span;
use tracing::field::{Empty, display};

use super::result::Stop;

/// Names and ids are the client's text, of any length.
const MAX_FIELD_CHARS: usize = 128;

/// The span has no parent in this process, where the current one lasts as long as the connection.
pub fn request_span(method: &str, tool: Option<&str>, context: &RequestContext<RoleServer>) -> Span {
    let span = tracing::info_span!(
        parent: None,
        "mcp",
        otel.name = %match tool {
            Some(tool) => format!("{method} {tool:.MAX_FIELD_CHARS$}"),
            None => method.to_owned(),
        },
        otel.kind = "server",
        otel.status_code = Empty,
        mcp.method.name = method,
        mcp.protocol.version = context.protocol_version().map(display),
        jsonrpc.request.id = %format_args!("{:.MAX_FIELD_CHARS$}", context.id.to_string()),
        gen_ai.operation.name = tool.map(|_| "execute_tool"),
        gen_ai.tool.name = tool.map(|tool| format!("{tool:.MAX_FIELD_CHARS$}")),
        network.transport = if context.extensions.get::<axum::http::request::Parts>().is_some() { "tcp" } else { "pipe" },
        rpc.response.status_code = Empty,
        "error.type" = Empty,
    );
    #[cfg(feature = "opentelemetry")]
    if !span.is_disabled() {
        continue_trace(&span, context);
    }
    span
}

pub fn record_stop(span: &Span, stop: &Stop) {
    match stop {
        Stop::Failed(_) => span.record("error.type", "tool_error"),
        Stop::Invalid(ErrorData { code, .. }) => {
            span.record("error.type", display(code.0)).record("rpc.response.status_code", display(code.0))
        }
        Stop::Question(_) => return,
    }
    .record("otel.status_code", "error");
}

/// Makes the client's span the parent. It is named in `_meta`, or else in the HTTP headers.
#[cfg(feature = "opentelemetry")]
fn continue_trace(span: &Span, context: &RequestContext<RoleServer>) {
    use opentelemetry::propagation::TextMapPropagator;
    use opentelemetry_sdk::propagation::TraceContextPropagator;
    use tracing_opentelemetry::OpenTelemetrySpanExt;

    let headers = context.extensions.get::<axum::http::request::Parts>().map(|http| &http.headers);
    let header = |name| headers?.get(name)?.to_str().ok();
    let (parent, state) = match (context.meta.get_traceparent(), header("traceparent")) {
        (Some(parent), _) => (parent, context.meta.get_tracestate()),
        (None, Some(parent)) => (parent, header("tracestate")),
        (None, None) => return,
    };
    let fields = [("traceparent", parent), ("tracestate", state.unwrap_or_default())];
    let carrier: std::collections::HashMap<_, _> = fields.map(|(key, value)| (key.to_owned(), value.to_owned())).into();
    // It fails if no OpenTelemetry layer is installed, and then there is no trace to continue.
    let _ = span.set_parent(TraceContextPropagator::new().extract(&carrier));
}
