//! The shared code behind the types that `matimo` generates. It does no I/O, and its interface may change
//! in any release: use it through `matimo`.
//!
//! A generated type only lists its fields or variants. Encoding, decoding, `Debug`, `PartialEq` and
//! serde are written here once, over trait objects, and not derived for each type, which is where
//! the time to compile would go.

mod blank;
mod data;
mod decode;
mod encode;
mod fields;
pub mod finite_json;
mod foreign;
mod inspect;
pub mod json_text;
mod keys;
mod misfit;
mod values;

pub use blank::blank;
pub use data::{Builder, Data, Place, Reader, Show, Union, View, Writer, build_choice, build_union};
pub use decode::{Decoded, Decoder, UnknownKeys, decode_any, decoder, deserialize};
pub use encode::{argument_slots, serialize};
pub use fields::{Join, build_fields};
pub use foreign::{OptionalSerde, Serde, decode_serde, serde_decoder};
pub use inspect::{debug, equal};
pub use misfit::Misfit;
pub use values::{Binary, Nullable, Number};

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
