//! What the tests share.

mod server;
mod store;

use std::fmt::Debug;

use matimo::{Client, ClientBuilder, Error, ErrorCode, Tool, Value};
pub use server::{Received, Reply, Server};
pub use store::Down;

/// A tool named `t` from the rest of a definition, in which `MOCK` stands for the server's origin.
pub fn tool(server: &Server, yaml: &str) -> Tool {
    let source = format!("name: t\ndescription: A tool.\n{}", yaml.replace("MOCK", &server.origin));
    Tool::from_yaml(&source).unwrap_or_else(|error| panic!("{error}"))
}

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

/// A client that sends the fixtures' requests to the server, and reads no variables.
pub fn client(server: &Server) -> ClientBuilder {
    Client::builder().environment(false).base_url("https://api.example", &server.origin)
}

/// The error of a call that must fail with this code.
#[track_caller]
pub fn failure<T: Debug>(outcome: matimo::Result<T>, code: ErrorCode) -> Error {
    let error = outcome.expect_err("the call should fail");
    assert_eq!(error.code(), code, "{error}");
    error
}

#[allow(deprecated, reason = "tests need no post-quantum key exchange")]
pub fn crypto_provider() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

/// TLS settings for a test's own reqwest client that speaks plain HTTP.
#[cfg(feature = "mcp")]
pub fn tls_without_roots() -> rustls::ClientConfig {
    let tls = rustls::ClientConfig::builder_with_provider(crypto_provider()).with_safe_default_protocol_versions();
    tls.unwrap().with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth()
}
