//! Which calls require approval, and asking for it.

mod ask;
mod reason;
mod risky;

pub(crate) use ask::{Approver, approved_in_advance, ask};
pub(crate) use reason::reason;
