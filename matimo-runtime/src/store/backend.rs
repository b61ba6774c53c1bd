//! What a store must provide.

use std::sync::Arc;
use std::time::Duration;

use crate::util::BoxFuture;

/// Why a [`Store`] could not answer.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Values by key, shared by every process that must agree on limits, approvals and tokens.
///
/// A value that has expired counts as absent. If a method fails, so does the call that needed it.
pub trait Store: Send + Sync + 'static {
    /// The value under `key`.
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>, StoreError>>;

    /// Atomically replaces the value under `key` with `new` if it is still `expected`, and says
    /// whether it did. `None` stands for no value. The new one expires after `ttl`, if that is given.
    fn compare_and_swap<'a>(
        &'a self,
        key: &'a str,
        expected: Option<&'a [u8]>,
        new: Option<&'a [u8]>,
        ttl: Option<Duration>,
    ) -> BoxFuture<'a, Result<bool, StoreError>>;
}

impl<S: Store + ?Sized> Store for Arc<S> {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>, StoreError>> {
        (**self).get(key)
    }

    fn compare_and_swap<'a>(
        &'a self,
        key: &'a str,
        expected: Option<&'a [u8]>,
        new: Option<&'a [u8]>,
        ttl: Option<Duration>,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        (**self).compare_and_swap(key, expected, new, ttl)
    }
}
