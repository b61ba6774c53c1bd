//! Streamable HTTP.

mod access;
mod activity;
mod endpoint;
mod listener;
mod sessions;

pub(super) use self::access::{Access, Authentication};
pub(super) use self::endpoint::routes;
pub(super) use self::listener::ConnectionLimits;
pub use self::listener::Listener;
pub(super) use self::sessions::Handshake;
