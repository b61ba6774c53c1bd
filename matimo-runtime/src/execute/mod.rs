//! One attempt at a request or a command, and the rules for making another.

mod address;
mod capacity;
mod cause;
#[cfg(feature = "commands")]
pub(crate) mod command;
mod connect;
#[cfg(feature = "mcp-client")]
mod connections;
mod exchange;
mod failure;
#[cfg(feature = "commands")]
mod group;
mod network;
mod pool;
mod public_address;
mod receive;
#[cfg(any(feature = "handlers", feature = "oauth"))]
mod request;
mod retry;
mod send;
mod verdict;

pub(crate) use capacity::wait_for_room;
#[cfg(feature = "mcp-client")]
pub use connections::Connections;
pub(crate) use exchange::{Exchange, KeepsOpen, Outgoing, Signer};
pub(crate) use network::Network;
#[cfg(any(feature = "handlers", feature = "oauth"))]
pub use request::Request;
pub(crate) use retry::retry_delay;
