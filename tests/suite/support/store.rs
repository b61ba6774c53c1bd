//! A store that can't be reached.

use std::time::Duration;

use matimo::{BoxFuture, Store, StoreError};

/// Fails every operation with this reason.
pub struct Down(pub &'static str);

impl Store for Down {
    fn get<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>, StoreError>> {
        Box::pin(async { Err(self.0.into()) })
    }

    fn compare_and_swap<'a>(
        &'a self,
        _: &'a str,
        _: Option<&'a [u8]>,
        _: Option<&'a [u8]>,
        _: Option<Duration>,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        Box::pin(async { Err(self.0.into()) })
    }
}
