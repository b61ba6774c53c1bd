//! [Cedar](https://www.cedarpolicy.com) policies over Matimo tools.
//!
//! This crate knows definitions but not the runtime, so that the macro and build scripts can check
//! a policy too. Programs use it through `matimo::policy`.

mod cache;
mod check;
mod entities;
mod evaluate;
mod lint;
mod reads;
mod schema;
mod shape;
mod source;

pub use check::{PolicyFile, check_file};
pub use evaluate::{Question, ToolPolicy, User, Verdict};
pub use schema::schema_text;
pub use source::read;
