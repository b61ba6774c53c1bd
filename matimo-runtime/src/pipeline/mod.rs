//! The path of every call, whoever makes it:
//!
//! validate, decide, approve, fetch the secrets, render, sign, send with retries, respond.

mod attempt;
#[cfg(feature = "streaming")]
mod download;
mod ending;
#[cfg(feature = "handlers")]
mod handling;
mod invocation;
mod job;
mod review;
mod run;
mod validate;

#[cfg(feature = "streaming")]
pub(crate) use download::Download;
pub(crate) use invocation::{Arguments, Invocation, Options};
pub(crate) use run::{decide, dry_run, run};
pub use validate::MAX_ARGUMENT_BYTES;
