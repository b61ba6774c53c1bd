//! Replies: their bodies, the checks that they pass, and what a caller is given.

mod body;
pub(crate) mod check;
#[cfg(feature = "streaming")]
pub(crate) mod events;
mod media_type;
mod output;
#[cfg(feature = "paging")]
mod paged;
mod received;
mod response;
#[cfg(feature = "streaming")]
mod streamed;
mod typed;

pub(crate) use body::Body;
#[cfg(feature = "streaming")]
pub(crate) use media_type::MediaType;
pub(crate) use output::Output;
#[cfg(feature = "agent")]
pub(crate) use paged::Continuation;
#[cfg(feature = "paging")]
pub(crate) use paged::PagePlace;
pub(crate) use received::{Decoders, Reply};
pub use response::Response;
