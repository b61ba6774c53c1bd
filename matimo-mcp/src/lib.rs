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

#[cfg(feature = "server")]
mod server;

#[cfg(feature = "server")]
pub use server::{Listener, Server, TOKEN_VARIABLE, generate_token, serve};
