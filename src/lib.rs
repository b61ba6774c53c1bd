//! Typed tools for programs and AI agents, compiled from Matimo YAML.
//!
//! [`matimo_tools!`] reads definitions at compile time and generates a typed function for each.
//! A [`Toolset`] calls the same tools by name and gives them to agents. A [`Client`] holds what the
//! operator supplies: credentials, an approver and base URLs.

// Bundled handlers and derived code name this crate as its users do.
extern crate self as matimo;

#[cfg(any(feature = "builtin", feature = "gmail", feature = "mailchimp"))]
mod approval_text;
#[cfg(feature = "builtin")]
mod builtin;
#[cfg(feature = "gmail")]
mod gmail;
mod macros;
#[cfg(feature = "mailchimp")]
mod mailchimp;
#[cfg(doctest)]
mod manual;
#[cfg(feature = "microsoft")]
mod microsoft;
#[cfg(any(feature = "builtin", feature = "postgres"))]
mod reply_size;
#[cfg(feature = "rig")]
pub mod rig;
#[cfg(any(feature = "github", feature = "gmail", feature = "microsoft"))]
mod step_reply;
pub mod tools;

#[doc(hidden)]
pub use matimo_macros::expand_tools as __expand_tools;
#[cfg(feature = "functions")]
pub use matimo_macros::tool;
#[cfg(feature = "mcp")]
#[doc(inline)]
pub use matimo_mcp as mcp;
#[cfg(feature = "audit")]
#[doc(inline)]
pub use matimo_policy::audit;
#[cfg(feature = "budget")]
#[doc(inline)]
pub use matimo_policy::budget;
#[cfg(feature = "policy")]
#[doc(inline)]
pub use matimo_policy::policy;
pub use matimo_runtime::*;
#[cfg(any(feature = "redis", feature = "sqlite"))]
#[doc(inline)]
pub use matimo_store as store;
