//! Two helpers that the standard library lacks.

use std::pin::Pin;
use std::sync::{LockResult, PoisonError};

/// A boxed future, as the methods of this crate's traits return.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A poisoned lock only means that a caller's code panicked; what we guard stays consistent.
pub fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
