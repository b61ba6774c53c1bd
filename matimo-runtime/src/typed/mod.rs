//! The shared code behind generated types.
//!
//! A generated struct only lists its fields. Encoding, decoding, `Debug` and serde are written
//! here once, over trait objects, and not derived for each struct, which is where the time to
//! compile would go.

mod data;
mod decode;
mod encode;
mod macros;
mod values;

pub use data::{Choice, Data, Found, List, Place, Reader, Record, Shape, View, Writable, Writer};
pub(crate) use decode::decode;
pub use decode::deserialize;
pub(crate) use encode::take_fields;
pub use encode::{debug, serialize};
pub use values::{Binary, Nullable, Number};

/// The argument of a setter for a list, as the list.
pub fn list<T>(items: impl IntoIterator<Item = impl Into<T>>) -> Vec<T> {
    items.into_iter().map(Into::into).collect()
}

/// The error of a generated enum's `FromStr`.
pub fn unknown_choice(text: &str, choices: &[&str]) -> crate::Error {
    crate::Error::new(crate::ErrorCode::ValidationFailed, format!("`{text}` is not one of {choices:?}"))
}
