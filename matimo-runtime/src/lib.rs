//! The runtime of `matimo`, which re-exports it.
//!
//! Typed calls and calls by name share one pipeline: validate, render with secrets masked,
//! approve, fetch the secrets, execute, respond.

mod agent;
mod approval;
mod blocking;
#[cfg(feature = "bound")]
pub mod bound;
mod call;
mod call_info;
mod cleanup;
mod client;
mod credentials;
mod embedded;
mod error;
mod execute;
mod finite_json;
#[cfg(any(feature = "bound", feature = "functions"))]
mod foreign_error;
#[cfg(feature = "functions")]
mod function;
mod handler;
mod json_text;
#[cfg(feature = "logging")]
mod logging;
mod paging;
mod pipeline;
mod register_pack;
mod render;
mod replaceable;
mod reply;
mod secret;
#[cfg(feature = "testing")]
pub mod testing;
mod tool;
mod tool_options;
mod toolset;
mod typed;

pub use agent::{Dialect, Image, NotStrict, Shown, StrictSchemas};
pub use approval::ApprovalRequest;
pub use call::{Call, DryRun};
pub use call_info::Caller;
pub use cleanup::{CleanupGuard, wait_for_cleanup};
pub use client::{Client, ClientBuilder};
pub use credentials::{CredentialRequest, CredentialSource, CredentialStatus, OAuthRefresh, OAuthRefreshBuilder};
pub use error::{Effect, Error, ErrorCode, Result};
pub use execute::Request;
pub use handler::{Context, HandlerFn};
pub use hyper::header::HeaderMap;
#[cfg(feature = "logging")]
pub use logging::init_logging;
pub use matimo_spec as spec;
pub use paging::{Items, NextPage, NotPaged, Paged, Pages};
pub use render::Preview;
pub use reply::Response;
#[cfg(feature = "functions")]
pub use schemars;
pub use serde_json::{Value, json};
pub use tool::Tool;
pub use tool_options::ToolOptions;
pub use toolset::{Routed, Toolset};
pub use typed::{Binary, Nullable, Number};

/// A boxed future, as [`CredentialSource`] returns.
pub type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// What generated code and the bundled packs use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "discover")]
    pub use inventory;
    pub use serde;

    pub use crate::embedded::{Embedded, Source, call, toolset};
    pub use crate::execute::tls_config;
    pub use crate::handler::Handler;
    pub use crate::pipeline::MAX_ARGUMENT_BYTES;
    #[cfg(feature = "discover")]
    pub use crate::toolset::Pack;
    pub use crate::typed::*;
    pub use crate::{__choices as choices, __record as record};

    #[cfg(feature = "functions")]
    pub mod function {
        pub use crate::function::*;
    }

    /// A poisoned lock only means that a caller's code panicked; what we guard stays consistent.
    pub fn unpoisoned<T>(result: std::sync::LockResult<T>) -> T {
        result.unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

use __private::unpoisoned;
