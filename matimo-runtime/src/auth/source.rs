//! Credentials that are fetched when a call needs them.

use serde::Serialize;

use crate::call_info::Principal;
use crate::error::Result;
use crate::util::BoxFuture;

/// The credential that a [`CredentialSource`] is asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CredentialRequest {
    /// The tool that is being called.
    pub tool: String,
    /// The credential's name, such as `SLACK_BOT_TOKEN`.
    pub name: String,
    /// The user that the client acts for, whose own credential this should be.
    pub principal: Option<Principal>,
}

impl CredentialRequest {
    /// A request for the credential `name` on behalf of `tool`.
    pub fn new(tool: &str, name: &str) -> Self {
        Self { tool: tool.to_owned(), name: name.to_owned(), principal: None }
    }
}

/// A vault, a token service or the like. An async closure from a [`CredentialRequest`] to
/// `Result<Option<String>>` is one.
///
/// Secrets are asked for on every call, after it has been approved.
pub trait CredentialSource: Send + Sync + 'static {
    /// The credential, or `None` to let the next source or the environment answer. An error ends
    /// the call.
    fn get(&self, request: CredentialRequest) -> BoxFuture<'_, Result<Option<String>>>;

    /// The service answered 401 to `value`. Return `true` if [`get`](Self::get) can now do
    /// better, and the request is sent once more.
    fn rejected<'a>(&'a self, request: CredentialRequest, value: &'a str) -> BoxFuture<'a, bool> {
        let _ = (request, value);
        Box::pin(async { false })
    }
}

impl<F, Fut> CredentialSource for F
where
    F: Fn(CredentialRequest) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<Option<String>>> + Send + 'static,
{
    fn get(&self, request: CredentialRequest) -> BoxFuture<'_, Result<Option<String>>> {
        Box::pin(self(request))
    }
}

/// Whether a credential that a tool uses is at hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CredentialStatus {
    /// Its name.
    pub name: String,
    /// A call fails without it.
    pub required: bool,
    /// It has a value.
    pub found: bool,
}
