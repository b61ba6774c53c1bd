//! What many calls share: credentials, rules, an approver, connections and a store.

mod builder;
mod config;
mod handle;

pub use builder::ClientBuilder;
pub use handle::Client;
