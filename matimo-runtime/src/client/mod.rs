//! What many calls share: credentials, rules, an approver, connections and a store.

mod builder;
mod config;
mod handle;
#[cfg(feature = "store")]
mod store;

pub use builder::ClientBuilder;
pub use handle::Client;
