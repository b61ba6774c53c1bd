//! Configuring a client.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use matimo_spec::Definition;

use super::config::Config;
use super::handle::Client;
use crate::auth::CredentialSource;
use crate::call_info::{Approval, CallInfo, Decision, Principal};
use crate::error::Result;
use crate::hooks::Outcome;
use crate::preview::ApprovalRequest;

impl Client {
    /// Starts configuring a client.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }
}

/// Configures a [`Client`].
#[derive(Default)]
#[must_use]
pub struct ClientBuilder(pub(crate) Config);

impl ClientBuilder {
    /// Supplies a credential, ahead of any source and the environment.
    pub fn credential(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.credentials.set(name.into(), value.into());
        self
    }

    /// Adds a source, such as a vault, that is asked for credentials ahead of the environment.
    pub fn credential_source(mut self, source: impl CredentialSource) -> Self {
        self.0.sources.push(Box::new(source));
        self
    }

    /// Whether credentials and advance approval may come from environment variables, as they do
    /// by default. Turn it off for a tenant's client, so that it never falls back on your tokens.
    pub fn environment(mut self, read: bool) -> Self {
        self.0.ignores_environment = !read;
        self
    }

    /// Sends requests for URLs under `from` to the same place under `to`: a mock, a proxy or an
    /// enterprise host. The longest match wins.
    pub fn base_url(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.0.network.addressing.add_base_url(&from.into(), &to.into());
        self
    }

    /// Configures reqwest: a private CA, a client certificate, a proxy or anything else. The closure
    /// runs once for each connection pool. Matimo's rules for redirects and private addresses are
    /// applied after it, so it can't undo them.
    ///
    /// reqwest takes its cryptography from the process's default rustls provider, so this installs
    /// ring as that if the program has installed none.
    ///
    /// ```no_run
    /// use matimo_runtime::{Client, reqwest::Certificate};
    ///
    /// let ca = Certificate::from_pem(&std::fs::read("ca.pem")?)?;
    /// let client = Client::builder().http(move |builder| builder.tls_certs_merge([ca.clone()])).build()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn http(
        mut self,
        configure: impl Fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder + Send + Sync + 'static,
    ) -> Self {
        self.0.network.pools = self.0.network.pools.configured(configure);
        self
    }

    /// The most bytes of a reply that are read into memory, after decompression; 50 MiB by default.
    pub fn max_reply_size(mut self, bytes: usize) -> Self {
        self.0.network.max_reply_bytes = bytes;
        self
    }

    /// Signs each request just before it is sent, again for each retry and each redirect within its
    /// origin. A request to a host that an argument or a redirect picked is never signed.
    ///
    /// An `Authorization` header that it sets is masked like any secret, and so is a header value that
    /// it marks as sensitive.
    pub fn sign<F>(mut self, signer: impl Fn(CallInfo, reqwest::Request) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<reqwest::Request>> + Send + 'static,
    {
        self.0.hooks.signers.push(Box::new(move |call, request| Box::pin(signer(call, request))));
        self
    }

    /// Decides every call, after its arguments have been validated and before it is approved.
    /// Hooks run in the order that they were added, after the typed [rules](Self::rule), until one denies.
    pub fn before<F>(mut self, hook: impl Fn(CallInfo) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Decision> + Send + 'static,
    {
        self.0.hooks.before.push(Box::new(move |call| Box::pin(hook(call))));
        self
    }

    /// Runs once a call has been allowed and approved, before its secrets are fetched: the place to
    /// reserve a budget or write a log ahead. An error ends the call, and nothing is sent.
    pub fn before_send<F>(mut self, hook: impl Fn(CallInfo) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.0.hooks.before_send.push(Box::new(move |call| Box::pin(hook(call))));
        self
    }

    /// Sees how every call ends: succeeded, denied, failed or dropped. It runs on the caller's task,
    /// or in the call's destructor, so it should be quick and must not panic.
    pub fn after(mut self, hook: impl Fn(&CallInfo, &Outcome<'_>) + Send + Sync + 'static) -> Self {
        self.0.hooks.after.push(Box::new(hook));
        self
    }

    /// Like [`after`](Self::after), for a call that stops to [wait for an approver](crate::Error::deferred).
    pub fn on_deferred(mut self, hook: impl Fn(&CallInfo, &Outcome<'_>) + Send + Sync + 'static) -> Self {
        self.0.hooks.on_deferred.push(Box::new(hook));
        self
    }

    /// Offers agents only the tools for which `filter` is true. Code can still call the others.
    pub fn offer_if(
        mut self,
        filter: impl Fn(Option<&Principal>, &Definition) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.0.hooks.offer_filters.push(Box::new(filter));
        self
    }

    /// Decides the calls that require approval. It returns `true`, `false`, or an [`Approval`] that
    /// names who answered and why.
    pub fn approver<F>(mut self, approver: impl Fn(ApprovalRequest) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output: Into<Approval>> + Send + 'static,
    {
        self.0.approver = Some(Arc::new(move |request| {
            let answer = approver(request);
            Box::pin(async { Ok(answer.await.into()) })
        }));
        self
    }

    /// Replaces the words, such as `DROP`, that make an `sql` or `command` argument require approval.
    pub fn risky_words(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.risky_words = Some(words.into_iter().map(Into::into).collect());
        self
    }

    /// Lets a URL that an argument picks reach private and loopback addresses. Unless this is
    /// called, `MATIMO_ALLOW_PRIVATE_ADDRESSES=true` does too.
    pub fn allow_private_addresses(mut self, allow: bool) -> Self {
        self.0.network.addressing.allows_private = Some(allow);
        self
    }

    /// Keeps a value, one of each type, that handlers reach through [`Context::state`](crate::Context::state).
    pub fn state<T: Any + Send + Sync>(mut self, value: T) -> Self {
        self.0.state.insert(TypeId::of::<T>(), Box::new(value));
        self
    }

    /// Makes the client.
    ///
    /// # Errors
    /// `INVALID_PARAMETER` if a base URL is not an HTTP URL, or reqwest refuses the [`http`](Self::http) settings.
    pub fn build(mut self) -> Result<Client> {
        #[cfg(feature = "store")]
        while let Some(step) = self.0.build_steps.pop_front() {
            let storage = self.0.storage.clone();
            self = step(self, &storage)?;
        }
        self.0.network.addressing.check_base_urls()?;
        self.0.network.pools.check()?;
        #[cfg(feature = "oauth")]
        self.0.tokens.check()?;
        if self.0.ignores_environment {
            self.0.network.addressing.allows_private.get_or_insert(false);
        }
        Ok(Client::from_config(self.0))
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder").finish_non_exhaustive()
    }
}
