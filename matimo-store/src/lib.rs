//! Stores that several processes share, for rate limits, budgets, approvals and tokens.
//!
//! Give one to `ClientBuilder::store`, or let [`open`] pick one by its URL.

#[cfg(feature = "redis")]
mod redis;
#[cfg(feature = "sqlite")]
mod sqlite;
mod url;
#[cfg(any(feature = "redis", feature = "sqlite"))]
mod worker;

#[cfg(feature = "redis")]
pub use crate::redis::RedisStore;
#[cfg(feature = "sqlite")]
pub use crate::sqlite::SqliteStore;
pub use crate::url::{open, open_in};
