//! Generates typed Rust from Matimo tool definitions.
//!
//! Most crates use the `matimo_tools!` macro and never name this one. Use it from `build.rs` to
//! have Cargo notice new files too:
//!
//! ```no_run
//! matimo_codegen::build("tools");
//! ```
//!
//! and write `matimo::include_tools!();` where the tools should appear.

#[cfg(feature = "build")]
mod build;
mod docs;
mod expand;
mod modules;
mod options;
#[cfg(test)]
mod size;
mod tool;
mod types;

#[cfg(feature = "build")]
pub use build::{build, source};
pub use options::{Options, Warnings};
use proc_macro2::{Ident, Span};
#[doc(hidden)]
pub use types::type_names;

/// A name from `matimo_spec::naming` as it is written in code.
fn ident(name: &str) -> Ident {
    if matimo_spec::naming::is_keyword(name) {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}
