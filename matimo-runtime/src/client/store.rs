//! Giving a client its store.

use super::builder::ClientBuilder;
use crate::error::Result;
use crate::store::{Storage, Store};

pub(crate) type BuildStep = Box<dyn FnOnce(ClientBuilder, &Storage) -> Result<ClientBuilder> + Send + Sync>;

impl ClientBuilder {
    /// Keeps rate limits, budgets, approvals and tokens here instead of in this client's own memory,
    /// so that several clients or processes share them.
    pub fn store(mut self, store: impl Store) -> Self {
        self.0.storage = Storage::new(store);
        #[cfg(feature = "oauth")]
        self.0.tokens.note_shared_store();
        self
    }

    /// Runs `step` during [`build`](Self::build), to add hooks that need the client's final store.
    pub fn on_build(mut self, step: impl FnOnce(Self, &Storage) -> Result<Self> + Send + Sync + 'static) -> Self {
        self.0.build_steps.push_back(Box::new(step));
        self
    }
}
