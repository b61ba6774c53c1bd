//! Exporting spans to an OpenTelemetry collector.

use matimo::{Error, ErrorCode, Result};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, SpanExporter};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::{LevelFilter, filter_fn};

use crate::config_flags::variable;

/// Sends the spans that are still waiting when it is dropped.
pub struct Export(SdkTracerProvider);

/// Starts logging, and exporting too if the standard variables name an endpoint.
pub fn init() -> Result<Option<Export>> {
    let is_disabled = variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    if is_disabled || variable(OTEL_EXPORTER_OTLP_ENDPOINT).or(variable(OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)).is_none() {
        return matimo::init_logging().map(|()| None);
    }
    // The exporter's reqwest client takes its cryptography from the process.
    #[allow(deprecated, reason = "the CLI's calls run on ring too")]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    let exporter = SpanExporter::builder().with_http().build();
    let exporter =
        exporter.map_err(|error| Error::new(ErrorCode::InvalidParameter, format!("can't export traces: {error}")))?;
    let resource =
        Resource::builder().with_service_name(variable("OTEL_SERVICE_NAME").unwrap_or_else(|| "matimo".into()));
    let provider = SdkTracerProvider::builder().with_resource(resource.build()).with_batch_exporter(exporter).build();
    // Only our own spans: events and other libraries' spans may hold a request's data.
    let ours =
        filter_fn(|span| span.is_span() && span.target().starts_with("matimo")).with_max_level_hint(LevelFilter::INFO);
    matimo::init_logging_with(tracing_opentelemetry::layer().with_tracer(provider.tracer("matimo")).with_filter(ours))?;
    Ok(Some(Export(provider)))
}

impl Drop for Export {
    fn drop(&mut self) {
        if let Err(error) = self.0.shutdown() {
            eprintln!("warning: some traces were not exported: {error}");
        }
    }
}
