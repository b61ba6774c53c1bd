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

/// Appends to generated code. It is written as text, which rustc then lexes in one call: a macro
/// runs unoptimized, and would take seconds to make a large API's tokens one by one.
///
/// Text from a definition goes in only through `naming`, `docs` or `{:?}`.
macro_rules! emit {
    ($code:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        write!($code, $($format)*).expect("a string takes any text")
    }};
}

#[cfg(feature = "build")]
mod build;
mod docs;
mod embed;
mod expand;
mod modules;
mod options;
#[cfg(test)]
mod size;
mod substitutes;
mod tool;
mod types;

#[cfg(feature = "build")]
pub use build::{build, source};
pub use options::{Options, Warnings};
#[doc(hidden)]
pub use types::type_names;

/// A name from `matimo_spec::naming` as it is written in code.
fn ident(name: &str) -> String {
    if matimo_spec::naming::is_keyword(name) { format!("r#{name}") } else { name.to_owned() }
}

/// What stands before a name for one module to reach another's item, such as `super::types::`.
fn path_to(from: &[String], to: &[String]) -> String {
    let shared = from.iter().zip(to).take_while(|(from, to)| from == to).count();
    to[shared..].iter().fold("super::".repeat(from.len() - shared), |path, module| path + &ident(module) + "::")
}
