//! Tests of the `matimo` binary, in one binary so that they link once.

mod audit;
mod builtin;
mod config;
mod credentials;
mod diff;
mod doctor;
mod import;
mod mcp;
mod mistakes;
mod new;
#[cfg(feature = "otlp")]
mod otlp;
mod policy;
mod refresh;
mod schema;
#[path = "../../../tests/suite/support/server.rs"]
#[allow(dead_code, reason = "the library's tests use the rest")]
mod server;
mod signals;
mod streaming;
mod support;

fn parse(json: &str) -> matimo::Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}
