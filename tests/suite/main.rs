//! The integration tests, in one binary so that they link once.

mod agent_advice;
mod agent_calls;
mod agent_results;
mod agent_search;
mod approval;
#[cfg(feature = "audit")]
mod audit;
#[cfg(feature = "bound")]
mod bound;
#[cfg(feature = "budget")]
mod budgets;
mod commands;
mod credentials;
#[cfg(feature = "discover")]
mod discover;
mod functions;
mod generated;
mod hooks;
mod idempotency;
mod login;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(all(unix, feature = "mcp-client"))]
mod mcp_client;
mod mock;
mod oauth;
mod packs;
mod paging;
mod pending;
#[cfg(feature = "policy")]
mod policy;
mod properties;
mod recordings;
#[cfg(all(feature = "audit", feature = "budget", feature = "redis", feature = "sqlite"))]
mod replicas;
mod replies;
mod requests;
mod retries;
mod runtimes;
mod shared_params;
mod shared_types;
#[cfg(all(feature = "redis", feature = "sqlite"))]
mod stores;
mod streams;
mod support;
mod tenants;
#[cfg(feature = "functions")]
mod tool_attribute;
mod toolsets;
mod transport;

/// The definitions that the tests call through generated code.
mod tools {
    matimo::matimo_tools!("tests/tools", warnings = deny);
}
