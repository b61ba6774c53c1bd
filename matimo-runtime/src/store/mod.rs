//! State that outlives a call: rate limits, budgets, approvals and tokens.

mod backend;
mod memory;
pub(crate) mod rate_limit;
mod storage;

pub use backend::{Store, StoreError};
pub use memory::MemoryStore;
pub use storage::{Entry, Storage};
