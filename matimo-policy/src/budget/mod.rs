//! Limits on how many calls are made, or on the sum of an argument, for each principal and period.
//!
//! ```
//! use std::time::Duration;
//!
//! use matimo_policy::budget::{Budget, BudgetExt};
//!
//! let hour = Duration::from_secs(3600);
//! let client = matimo_runtime::Client::builder()
//!     .budget(Budget::calls("writes", 20, hour).writes_only())
//!     .budget(Budget::sum("refunds", "amount", 500.0, 24 * hour).tools(["billing_refund"]))
//!     .build()?;
//! # Ok::<(), matimo_runtime::Error>(())
//! ```

mod amount;
mod definition;
mod enforce;
mod ledger;

pub use definition::Budget;
pub use enforce::BudgetExt;
