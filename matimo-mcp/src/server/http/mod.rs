//! Streamable HTTP.

mod access;
mod activity;
mod endpoint;
mod listener;
mod relay;
mod sessions;

pub(super) use self::access::{Allowed, Authentication, Identify};
pub(super) use self::endpoint::routes;
pub use self::listener::Listener;
pub(super) use self::listener::{ConnectionLimits, listen};
pub(super) use self::sessions::Handshake;
