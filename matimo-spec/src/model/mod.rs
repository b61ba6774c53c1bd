//! The checked form of a tool. It travels from compiler to program as JSON, so fields at their
//! default are left out.

mod authentication;
mod combination;
mod definition;
mod error_rule;
mod events;
mod features;
mod http;
mod inline;
mod mcp;
mod pattern;
mod risk;
mod schema;
mod style;
mod template;
mod types;

pub use authentication::*;
pub use combination::*;
pub use definition::*;
pub use error_rule::*;
pub use events::*;
pub use http::*;
pub use mcp::*;
pub use pattern::*;
pub use risk::*;
pub use schema::*;
pub use style::*;
pub use template::*;
pub use types::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
