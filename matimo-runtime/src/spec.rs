//! What is known about a tool, and helpers for handlers.
//!
//! Only the checker makes a [`Definition`]. Its fields can be read, but the types of its parts
//! belong to the crate `matimo-spec`, which changes with the format.

pub use matimo_spec::{DEFAULT_TIMEOUT_MS, Definition, Method};
// Generated code names these.
#[doc(hidden)]
pub use matimo_spec::{NamedType, TypeId};

/// Reading text as arguments are read.
pub mod validate {
    pub use matimo_spec::validate::{decode_base64, parse_exact};
}
