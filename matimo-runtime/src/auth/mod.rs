//! Finding a tool's credentials: on the call, on the client, in its sources, in the environment,
//! and then from its OAuth server.

#[cfg(feature = "aws")]
pub(crate) mod aws;
mod credentials;
mod lookup;
#[cfg(feature = "oauth")]
pub(crate) mod oauth;
mod search;
mod source;

pub(crate) use credentials::Credentials;
pub(crate) use lookup::{Given, Lookup};
pub(crate) use search::statuses;
pub use source::{CredentialRequest, CredentialSource, CredentialStatus};
