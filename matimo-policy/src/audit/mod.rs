//! A log of every decision and ending, in which a write is recorded before it is sent.
//!
//! ```no_run
//! use matimo_policy::audit::{AuditExt, AuditFile, AuditLog};
//!
//! let log = AuditLog::new(AuditFile::open("audit.jsonl", None)?)?;
//! let client = matimo_runtime::Client::builder().audit(log).build()?;
//! # Ok::<(), matimo_runtime::Error>(())
//! ```

mod batch;
mod canonical;
mod chain;
mod event;
mod file;
mod log;
mod queue;
mod sink;
mod tail;
mod verify;

pub use chain::Key;
pub use file::AuditFile;
pub use log::{AuditExt, AuditLog};
pub use sink::AuditSink;
pub use verify::{Verification, Verifier};
