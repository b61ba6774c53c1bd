//! What a Matimo tool is.
//!
//! [`Definition`] is a checked tool with its templates already split. The code generator embeds
//! it and the runtime executes it. With the feature `load`, the module `load` makes definitions
//! from files: find, parse, check.

mod filter;
pub mod find;
#[cfg(feature = "load")]
pub mod load;
mod model;
#[cfg(feature = "load")]
pub mod naming;
pub mod resolve;
mod stamp;
mod suggest;
pub mod validate;

pub use filter::Filter;
pub use model::*;
pub use stamp::stamp;
pub use suggest::nearest;
