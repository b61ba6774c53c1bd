//! Lending a client's HTTP settings to a library that sends its own requests.

use super::address::Target;
use super::pool::{Pools, Purpose};
use crate::error::Result;

/// The connections that requests for one URL use.
#[derive(Clone)]
pub struct Connections {
    pools: Pools,
    purpose: Purpose,
}

impl Connections {
    pub(crate) fn new(pools: &Pools, target: &Target) -> Self {
        let uses_tls = target.url.scheme() == "https";
        Self { pools: pools.clone(), purpose: Purpose { route: target.route(), uses_tls, reuses_connections: true } }
    }

    /// The reqwest client for the current tokio runtime. It follows no redirect.
    pub fn client(&self) -> Result<reqwest::Client> {
        self.pools.client(self.purpose)
    }
}

/// Other settings may hold another client certificate.
impl PartialEq for Connections {
    fn eq(&self, other: &Self) -> bool {
        self.pools.is(&other.pools) && self.purpose == other.purpose
    }
}
