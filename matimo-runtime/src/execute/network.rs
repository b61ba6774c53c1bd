//! A client's settings for HTTP.

use super::address::Addressing;
use super::pool::Pools;

/// The most that is read of a reply, after decompression, unless the client says otherwise.
const DEFAULT_MAX_REPLY_BYTES: usize = 50 << 20;

#[derive(Clone)]
pub(crate) struct Network {
    pub addressing: Addressing,
    pub pools: Pools,
    pub max_reply_bytes: usize,
}

impl Default for Network {
    fn default() -> Self {
        Self { addressing: Addressing::default(), pools: Pools::shared(), max_reply_bytes: DEFAULT_MAX_REPLY_BYTES }
    }
}
