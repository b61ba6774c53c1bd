//! Tools for models: what a model is told about them, its calls, and what it is shown in return.

mod calls;
mod continuation;
mod dialect;
mod image;
#[cfg(feature = "search")]
mod intent;
mod names;
mod pending;
#[cfg(feature = "search")]
mod route;
mod schema;
mod shown;
mod stop_reason;

pub use dialect::Dialect;
pub use image::Image;
pub use pending::{Answers, PendingCall, Resumed};
#[cfg(feature = "search")]
pub use route::Routed;
pub use schema::{NotStrict, StrictSchemas};
pub use shown::Shown;
