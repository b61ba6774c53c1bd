//! The Model Context Protocol, revisions 2024-11-05 to 2026-07-28. The `matimo` crate re-exports
//! this one as `matimo::mcp`.
//!
//! ```no_run
//! # use matimo_mcp as mcp;
//! # #[cfg(feature = "server")]
//! # async fn run(tools: matimo_runtime::Toolset) -> matimo_runtime::Result<()> {
//! mcp::serve(tools).await
//! # }
//! ```

#[cfg(feature = "client")]
mod client;
#[cfg(feature = "server")]
mod server;

#[cfg(feature = "client")]
pub use client::{bind_servers, call, list_tools, run_servers_on, stop_servers};
/// The SDK underneath, for [`Server::into_handler`].
#[cfg(feature = "server")]
pub use rmcp;
#[cfg(feature = "oauth")]
pub use server::OAuth;
#[cfg(feature = "server")]
pub use server::{Listener, Reloader, Server, TOKEN_VARIABLE, generate_token, serve};
