//! Typed tools for programs and AI agents, compiled from Matimo YAML.
//!
//! A tool is one file. This one is `examples/tools/notes/create.yaml`, shortened:
//!
//! ```yaml
//! name: notes_create
//! description: Write a new note.
//! parameters:
//!   title: {type: string, required: true}
//! execution:
//!   type: http
//!   method: POST
//!   url: https://notes.example/v1/notes
//!   headers: {Authorization: 'Bearer {NOTES_TOKEN}'}
//!   body: {title: '{title}'}
//! output_schema: {type: object, properties: {id: {type: integer}}}
//! ```
//!
//! # Typed calls
//!
//! [`matimo_tools!`] reads a folder of such files at compile time, and generates a function for each.
//! A mistake in a file, or a missing argument, is a compile error. The function returns a [`Call`],
//! which you can adjust and then await.
//!
//! ```no_run
//! matimo::matimo_tools!("examples/tools/");
//!
//! # #[tokio::main] async fn main() -> matimo::Result<()> {
//! let note = notes::create(notes::create::Params::new().title("Buy milk")).await?;
//! println!("created {:?}", note.id);
//!
//! let mut all = notes::list(notes::list::Params::new()).items(); // follows every page
//! while let Some(note) = all.next().await {
//!     println!("{:?}", note?.title);
//! }
//! # Ok(()) }
//! ```
//!
//! # Clients
//!
//! A [`Client`] holds what is yours to decide: credentials, rules, an approver and HTTP settings. A call
//! that names none reads its credentials from the environment.
//!
//! ```
//! # matimo::matimo_tools!("examples/tools/");
//! use matimo::{Client, Decision, ErrorCode};
//!
//! # #[tokio::main] async fn main() -> matimo::Result<()> {
//! let client = Client::builder()
//!     .credential("NOTES_TOKEN", "…")
//!     .rule(notes::delete, |params, _call| match params.id {
//!         1 => Decision::Deny("the first note stays".into()),
//!         _ => Decision::Allow,
//!     })
//!     .build()?;
//!
//! let refused = notes::delete(notes::delete::Params::new().id(1)).with(&client).await;
//! assert_eq!(refused.unwrap_err().code(), ErrorCode::PolicyDenied);
//! # Ok(()) }
//! ```
//!
//! # Agents
//!
//! A [`Toolset`] holds the same tools by name. It writes their schemas for a model's API, and runs the
//! calls in the model's reply under the same validation, rules and approval. With the feature `mcp`,
//! `matimo::mcp::serve(toolset())` serves them to any MCP client instead.
//!
//! ```no_run
//! # matimo::matimo_tools!("examples/tools/");
//! # async fn ask_the_model(_: Vec<matimo::Value>) -> matimo::Value { matimo::Value::Null }
//! use matimo::Dialect;
//!
//! # #[tokio::main] async fn main() -> matimo::Result<()> {
//! let tools = toolset();
//! let reply = ask_the_model(tools.schemas(Dialect::Anthropic)?).await;
//! let results = tools.answer(Dialect::Anthropic, &reply).await?; // append these to the conversation
//! # Ok(()) }
//! ```
//!
//! # Errors
//!
//! Every failure is an [`Error`] with an [`ErrorCode`], and holds no secret. A write that fails may
//! still have happened: [`Error::effect`] says so, and such a write is never retried.
//!
//! # Where to go next
//!
//! The manual, in the repository's `docs` folder, has a tutorial, the definition format and the list of
//! features. [`tools`] has the ready-made packs.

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
mod type_impls;

#[doc(hidden)]
pub use matimo_macros::expand_tools as __expand_tools;
#[cfg(feature = "functions")]
pub use matimo_macros::tool;
#[cfg(any(feature = "mcp", feature = "mcp-client"))]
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

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use matimo_runtime::__private::*;
    pub use matimo_types::*;

    pub use crate::{__choices as choices, __newtype as newtype, __record as record, __union as union};
}
