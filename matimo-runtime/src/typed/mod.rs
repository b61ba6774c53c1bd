//! The shared code behind generated types.
//!
//! A generated type only lists its fields or variants. Encoding, decoding, `Debug`, `PartialEq` and
//! serde are written here once, over trait objects, and not derived for each type, which is where
//! the time to compile would go.

mod blank;
mod data;
mod decode;
mod encode;
mod fields;
mod foreign;
mod inspect;
mod keys;
mod macros;
mod misfit;
mod values;

pub use blank::blank;
pub use data::{Builder, Data, Place, Reader, Show, Union, View, Writer, build_choice, build_union};
pub(crate) use decode::{Decoded, Decoder, decode_any, decoder};
pub use decode::{UnknownKeys, deserialize};
pub(crate) use encode::argument_slots;
pub use encode::serialize;
pub use fields::{Join, build_fields};
pub(crate) use foreign::serde_decoder;
pub use foreign::{OptionalSerde, Serde};
pub use inspect::{debug, equal};
pub(crate) use misfit::Misfit;
pub use values::{Binary, Nullable, Number};

use crate::error::{Error, ErrorCode};

/// The argument of a setter for a list, as the list.
pub fn list<T>(items: impl IntoIterator<Item = impl Into<T>>) -> Vec<T> {
    items.into_iter().map(Into::into).collect()
}

/// The argument of a setter for a map, as the map.
pub fn map<T>(
    entries: impl IntoIterator<Item = (impl Into<String>, impl Into<T>)>,
) -> std::collections::BTreeMap<String, T> {
    entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

/// The error of a generated enum's `FromStr`.
pub fn unknown_choice(text: &str, choices: &[&str]) -> Error {
    Error::new(ErrorCode::ValidationFailed, format!("`{text}` is not one of {choices:?}"))
}
