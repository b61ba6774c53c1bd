//! Access tokens for tools whose definitions say where they come from: asking the server for them,
//! keeping them in the store, and renewing them.

mod account;
mod folder;
mod record;
mod renewal;
mod reply;
mod server;
pub(super) mod vault;

pub(crate) use account::Account;
pub(crate) use record::{Record, now_ms};
pub(crate) use reply::{Issued, USUAL_LIFETIME, fresh_for, refusal};
pub(crate) use server::{Failure, Server, private_url};
pub(crate) use vault::{TokenSettings, Tokens};
