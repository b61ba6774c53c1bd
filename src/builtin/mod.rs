//! What the handlers of the `builtin` pack share.

mod roots;
pub(crate) mod text;

use std::time::Duration;

pub use roots::Roots;
pub(crate) use roots::{Place, open_file, read_all, read_file};

use crate::{Context, Error, Result};

/// A count that the definition's bounds have kept from being negative.
pub(crate) fn size(count: i64) -> usize {
    count.try_into().unwrap_or(usize::MAX)
}

/// A count for an output.
pub(crate) fn count(size: usize) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}

/// Ends a sync handler that no one is waiting for.
pub(crate) fn stop_if_cancelled(context: &Context) -> Result<()> {
    if context.is_cancelled() { Err(Error::failed("the call was cancelled")) } else { Ok(()) }
}

/// A tool's `timeout` argument.
pub(crate) fn timeout(milliseconds: Option<i64>) -> Duration {
    Duration::from_millis(milliseconds.map_or(crate::spec::DEFAULT_TIMEOUT_MS, i64::unsigned_abs))
}
