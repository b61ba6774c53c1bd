//! Typed, atomic operations on any store.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::backend::{Store, StoreError};
use super::memory::MemoryStore;
use crate::error::{Error, ErrorCode, Repeat, Result};

const LOCK_STRIPES: usize = 64;

/// A client's [`Store`], holding JSON values. Clones are cheap.
///
/// Every method fails with `NETWORK_ERROR` when the store is down, and with `UNKNOWN_ERROR` when
/// a value is not of the type asked for.
#[derive(Clone)]
pub struct Storage(Arc<Inner>);

struct Inner {
    store: Box<dyn Store>,
    /// Updates of one key queue here, so that only other processes can make a swap fail.
    queues: [Mutex<()>; LOCK_STRIPES],
    hasher: RandomState,
}

/// What [`Storage::update`] leaves under a key.
#[derive(Clone, Debug)]
pub enum Entry<T> {
    /// Whatever is there.
    Keep,
    /// Nothing.
    Remove,
    /// This value, until it expires.
    Set(T, Option<Duration>),
}

impl Storage {
    /// Wraps a store.
    pub fn new(store: impl Store) -> Self {
        let queues = std::array::from_fn(|_| Mutex::new(()));
        Self(Arc::new(Inner { store: Box::new(store), queues, hasher: RandomState::new() }))
    }

    /// A key that no other `kind` and `parts` can spell. Put the format's version in `kind`.
    pub fn key(kind: &str, parts: &[&str]) -> String {
        format!("matimo:{kind}:{}", serde_json::json!(parts))
    }

    /// The value under `key`.
    pub async fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        parse(key, self.0.store.get(key).await.map_err(unavailable)?.as_deref())
    }

    /// Sets the value under `key`.
    pub async fn set(&self, key: &str, value: &impl Serialize, ttl: Option<Duration>) -> Result<()> {
        let value = serde_json::to_value(value)?;
        self.update(key, |_: Option<serde_json::Value>| (Entry::Set(value.clone(), ttl), ())).await
    }

    /// Sets the value under `key` unless there is one, and says whether it did.
    pub async fn insert(&self, key: &str, value: &impl Serialize, ttl: Option<Duration>) -> Result<bool> {
        let value = serde_json::to_vec(value)?;
        self.0.store.compare_and_swap(key, None, Some(&value), ttl).await.map_err(unavailable)
    }

    /// Removes the value under `key`. Of several callers at once, one gets it.
    pub async fn take<T: Serialize + DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.update(key, |value| (if value.is_some() { Entry::Remove } else { Entry::Keep }, value)).await
    }

    /// Changes the value under `key` atomically, and returns the second half of what `change` gave.
    /// `change` runs again if another process got in between.
    pub async fn update<T: Serialize + DeserializeOwned, R>(
        &self,
        key: &str,
        mut change: impl FnMut(Option<T>) -> (Entry<T>, R),
    ) -> Result<R> {
        let Inner { store, queues, hasher } = &*self.0;
        let _turn = queues[hasher.hash_one(key) as usize % LOCK_STRIPES].lock().await;
        loop {
            let old = store.get(key).await.map_err(unavailable)?;
            let (new, ttl, result) = match change(parse(key, old.as_deref())?) {
                (Entry::Keep, result) => return Ok(result),
                (Entry::Remove, result) => (None, None, result),
                (Entry::Set(value, ttl), result) => (Some(serde_json::to_vec(&value)?), ttl, result),
            };
            if store.compare_and_swap(key, old.as_deref(), new.as_deref(), ttl).await.map_err(unavailable)? {
                return Ok(result);
            }
        }
    }
}

fn parse<T: DeserializeOwned>(key: &str, bytes: Option<&[u8]>) -> Result<Option<T>> {
    // The parser's message could quote the value.
    let unreadable = |_| Error::new(ErrorCode::UnknownError, format!("the store's value for `{key}` can't be read"));
    bytes.map(serde_json::from_slice).transpose().map_err(unreadable)
}

fn unavailable(error: StoreError) -> Error {
    let message = format!("the store is not available: {error}");
    Error::new(ErrorCode::NetworkError, message).with_repeat(Repeat::Safely).with_source(error)
}

impl Default for Storage {
    fn default() -> Self {
        Self::new(MemoryStore::new())
    }
}

impl fmt::Debug for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Storage").finish_non_exhaustive()
    }
}
