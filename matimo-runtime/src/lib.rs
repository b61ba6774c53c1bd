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
mod context;
mod embedded;
mod error;
mod execute;
mod finite_json;
#[cfg(any(feature = "bound", feature = "functions"))]
mod foreign_error;
#[cfg(feature = "functions")]
mod function;
mod handler;
mod hooks;
mod json_text;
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
mod store;
#[cfg(feature = "streaming")]
mod stream;
mod telemetry;
#[cfg(feature = "testing")]
pub mod testing;
mod tool;
mod tool_options;
mod toolset;
mod typed;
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
pub use context::{Context, Progress};
pub use error::{Effect, Error, ErrorCode, Result};
pub use execute::Request;
pub use handler::HandlerFn;
pub use hooks::{Ending, Outcome};
#[cfg(feature = "logging")]
pub use logging::{init_logging, init_logging_with};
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
pub use store::{Entry, MemoryStore, Storage, Store, StoreError};
#[cfg(feature = "streaming")]
pub use stream::{ByteStream, Event, Events};
pub use tool::Tool;
pub use tool_options::ToolOptions;
pub use toolset::Toolset;
pub use typed::{Binary, Nullable, Number};
pub use util::BoxFuture;

/// What generated code and the bundled packs use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "discover")]
    pub use inventory;
    pub use serde;

    pub use crate::embedded::{Embedded, EmbeddedType, Source, paged, paged_serde, toolset};
    pub use crate::handler::Handler;
    #[cfg(feature = "mcp-client")]
    pub use crate::mcp_endpoint::{Address, Endpoint};
    pub use crate::secret::mask_in_message;
    #[cfg(feature = "discover")]
    pub use crate::toolset::Pack;
    pub use crate::typed::*;
    pub use crate::{__choices as choices, __newtype as newtype, __record as record, __union as union};

    #[cfg(feature = "functions")]
    pub mod function {
        pub use crate::function::*;
    }
    pub use crate::util::unpoisoned;
}
