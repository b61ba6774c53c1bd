//! Reading a reply while it arrives: as bytes, or as server-sent events.

mod bytes;
mod events;
mod mask;
mod reading;

pub use self::bytes::ByteStream;
pub use self::events::{Event, Events};
