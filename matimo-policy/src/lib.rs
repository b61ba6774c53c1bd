//! Controls on what agents do, each behind a feature. `matimo` re-exports them.

#[cfg(feature = "audit")]
pub mod audit;
#[cfg(feature = "budget")]
pub mod budget;
#[cfg(feature = "policy")]
pub mod policy;
