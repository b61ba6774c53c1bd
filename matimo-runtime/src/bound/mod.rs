//! Tools for code that can't be introspected, such as a vendor's SDK: an explicit [`Spec`], bound
//! to a trusted [`Invoker`].

mod binding;
mod contract;
mod invoker;
mod replaceable;
mod spec;

pub use binding::{Binding, Revision};
pub use invoker::{Invocation, Invoker};
pub use spec::{Access, Endpoint, Spec};

use crate::error::{Error, ErrorCode};

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidSchema, message)
}
