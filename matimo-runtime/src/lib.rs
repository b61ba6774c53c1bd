//! The runtime of `matimo`, which re-exports it.
//!
//! Typed calls and calls by name share one pipeline: validate, decide, approve, fetch the
//! secrets, render, sign, send, respond.

#[cfg(feature = "agent")]
mod agent;
mod approval;
mod auth;
mod blocking;
#[cfg(feature = "bound")]
pub mod bound;
mod call;
mod call_info;
mod cleanup;
mod client;
#[cfg_attr(not(feature = "handlers"), allow(dead_code, reason = "only a handler has a context"))]
mod context;
mod embedded;
mod error;
mod execute;
mod features;
#[cfg(feature = "functions")]
mod function;
#[cfg(feature = "handlers")]
mod handler;
mod hooks;
#[cfg(feature = "logging")]
mod logging;
#[cfg(feature = "mcp-client")]
mod mcp_endpoint;
#[cfg(feature = "oauth")]
pub mod oauth;
#[cfg(feature = "paging")]
mod paging;
mod pipeline;
mod preview;
mod register_pack;
mod render;
mod reply;
mod rule;
#[cfg(feature = "search")]
mod search;
mod secret;
pub mod spec;
#[cfg(feature = "store")]
mod store;
#[cfg(feature = "streaming")]
mod stream;
mod telemetry;
#[cfg(feature = "testing")]
pub mod testing;
mod tool;
#[cfg(any(feature = "agent", feature = "bound"))]
mod tool_options;
mod toolset;
mod util;
mod variables;

#[cfg(all(feature = "agent", feature = "search"))]
pub use agent::Routed;
#[cfg(feature = "agent")]
pub use agent::{Answers, Dialect, Image, NotStrict, PendingCall, Resumed, Shown, StrictSchemas};
pub use auth::{CredentialRequest, CredentialSource, CredentialStatus};
#[cfg(feature = "streaming")]
pub use bytes::Bytes;
pub use call::{Call, DryRun, NotPaged, Paged};
pub use call_info::{Approval, CallInfo, Caller, Decision, Principal};
pub use cleanup::{CleanupGuard, spawn_cleanup, wait_for_cleanup};
pub use client::{Client, ClientBuilder};
#[cfg(feature = "handlers")]
pub use context::{Context, Progress};
pub use error::{Effect, Error, ErrorCode, Result};
#[cfg(any(feature = "handlers", feature = "oauth"))]
pub use execute::Request;
#[cfg(feature = "handlers")]
pub use handler::HandlerFn;
pub use hooks::{Ending, Outcome};
#[cfg(feature = "logging")]
pub use logging::{init_logging, init_logging_with};
pub use matimo_types::{Binary, Nullable, Number};
#[cfg(feature = "oauth")]
pub use oauth::{OAuthRefresh, OAuthRefreshBuilder};
#[cfg(feature = "paging")]
pub use paging::{Items, NextPage, Pages};
pub use pipeline::MAX_ARGUMENT_BYTES;
pub use preview::{ApprovalRequest, Preview};
pub use reply::Response;
pub use reqwest;
pub use reqwest::header::HeaderMap;
pub use rule::ToolRef;
#[cfg(feature = "functions")]
pub use schemars;
pub use serde_json::{Value, json};
#[cfg(feature = "store")]
pub use store::{Entry, MemoryStore, Storage, Store, StoreError};
#[cfg(feature = "streaming")]
pub use stream::{ByteStream, Event, Events};
pub use tool::Tool;
#[cfg(any(feature = "agent", feature = "bound"))]
pub use tool_options::ToolOptions;
pub use toolset::Toolset;
pub use util::BoxFuture;

/// What generated code and matimo's other crates use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "discover")]
    pub use inventory;
    pub use serde;

    pub use crate::embedded::{Embedded, EmbeddedType, Source, paged, paged_serde, toolset, unknown_choice};
    pub use crate::features::require;
    #[cfg(feature = "handlers")]
    pub use crate::handler::Handler;
    #[cfg(feature = "mcp-client")]
    pub use crate::mcp_endpoint::{Address, Endpoint};
    pub use crate::secret::mask_in_message;
    #[cfg(feature = "discover")]
    pub use crate::toolset::Pack;

    #[cfg(feature = "functions")]
    pub mod function {
        pub use crate::function::*;
    }
    pub use crate::util::unpoisoned;
}
