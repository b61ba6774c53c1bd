//! The default store.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::backend::{Store, StoreError};
use crate::util::{BoxFuture, unpoisoned};

/// A [`Store`] in this process's memory. Clones share their values.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<Values>>);

#[derive(Default)]
struct Values {
    by_key: HashMap<String, (Vec<u8>, Option<Instant>)>,
    /// How many more writes until expired values are swept out.
    writes_until_sweep: usize,
}

impl Values {
    fn get(&self, key: &str, now: Instant) -> Option<&[u8]> {
        let (value, expiry) = self.by_key.get(key)?;
        expiry.is_none_or(|expiry| now < expiry).then_some(value)
    }

    fn insert(&mut self, key: &str, value: &[u8], ttl: Option<Duration>, now: Instant) {
        // One sweep for as many writes as there are values keeps the cost of a write constant.
        self.writes_until_sweep = self.writes_until_sweep.checked_sub(1).unwrap_or_else(|| {
            self.by_key.retain(|_, (_, expiry)| expiry.is_none_or(|expiry| now < expiry));
            self.by_key.shrink_to_fit();
            self.by_key.len()
        });
        self.by_key.insert(key.to_owned(), (value.to_vec(), ttl.and_then(|ttl| now.checked_add(ttl))));
    }
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Store for MemoryStore {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>, StoreError>> {
        Box::pin(async { Ok(unpoisoned(self.0.lock()).get(key, Instant::now()).map(<[u8]>::to_vec)) })
    }

    fn compare_and_swap<'a>(
        &'a self,
        key: &'a str,
        expected: Option<&'a [u8]>,
        new: Option<&'a [u8]>,
        ttl: Option<Duration>,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        Box::pin(async move {
            let (mut values, now) = (unpoisoned(self.0.lock()), Instant::now());
            let is_current = values.get(key, now) == expected;
            match new {
                _ if !is_current => {}
                Some(new) => values.insert(key, new, ttl, now),
                None => drop(values.by_key.remove(key)),
            }
            Ok(is_current)
        })
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}
