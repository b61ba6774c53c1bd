//! Finding a tool's credentials: on the call, on the client, in its sources, then in the
//! environment.

mod credentials;
mod lookup;
mod source;

pub(crate) use credentials::Credentials;
pub(crate) use lookup::{Given, Lookup};
pub use source::{CredentialRequest, CredentialSource, CredentialStatus};
