//! The client itself.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::{Arc, LazyLock, RwLock};

use super::config::Config;
use crate::auth::{self, CredentialStatus, Given, Lookup};
use crate::call_info::Principal;
use crate::error::Result;
use crate::tool::Tool;
use crate::util::unpoisoned;

static DEFAULT: LazyLock<RwLock<Client>> = LazyLock::new(RwLock::default);

/// The operator's side of a call: credentials, rules, an approver and HTTP settings.
///
/// Clients are cheap to make and to clone. All that don't configure [`http`](crate::ClientBuilder::http)
/// share the process's connections, so a server can have one for each tenant.
///
/// ```
/// use matimo_runtime::{Client, Decision, Principal};
///
/// let client = Client::builder()
///     .before(|call| async move {
///         let is_admin = call.principal().is_some_and(|user| user.has_role("admin"));
///         if call.definition().read_only || is_admin { Decision::Allow } else { Decision::Deny("read only".into()) }
///     })
///     .after(|call, outcome| println!("{} {:?}", call.tool(), outcome.ending))
///     .build()?;
/// let ada = client.for_principal(Principal::new("ada").role("admin"));
/// # Ok::<(), matimo_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Client(Arc<Inner>);

#[derive(Default)]
struct Inner {
    config: Arc<Config>,
    principal: Option<Arc<Principal>>,
}

impl Client {
    /// A client that reads credentials from the environment and has no approver.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn from_config(config: Config) -> Self {
        Self(Arc::new(Inner { config: config.into(), principal: None }))
    }

    /// Makes this the client of every later call that names none.
    pub fn set_default(client: Self) {
        *unpoisoned(DEFAULT.write()) = client;
    }

    /// The client of calls that name none.
    pub fn current() -> Self {
        unpoisoned(DEFAULT.read()).clone()
    }

    /// This client, acting for one user. It shares the connections, the rules and the store, while
    /// credential sources, rate limits and tokens tell users apart.
    #[must_use]
    pub fn for_principal(&self, principal: Principal) -> Self {
        Self(Arc::new(Inner { config: self.0.config.clone(), principal: Some(principal.into()) }))
    }

    /// The user that this client acts for.
    pub fn principal(&self) -> Option<&Principal> {
        self.0.principal.as_deref()
    }

    /// The value of this type that [`ClientBuilder::state`](crate::ClientBuilder::state) was given.
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.config().state.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// The client's [store](crate::ClientBuilder::store).
    #[cfg(feature = "store")]
    pub fn storage(&self) -> &crate::store::Storage {
        &self.config().storage
    }

    /// Whether credentials, approvals and other settings may come from environment variables.
    pub fn reads_environment(&self) -> bool {
        !self.config().ignores_environment
    }

    /// Whether the client has an [approver](crate::ClientBuilder::approver).
    pub fn has_approver(&self) -> bool {
        self.config().approver.is_some()
    }

    /// Which credentials a tool needs, and whether this client can find each.
    ///
    /// # Errors
    /// A credential source's error, or `AUTH_FAILED` for a value that is empty or not UTF-8.
    pub async fn credential_status(&self, tool: &Tool) -> Result<Vec<CredentialStatus>> {
        auth::statuses(&self.lookup(tool, &Given::default())).await
    }

    /// Where a call that was `given` these credentials looks for the tool's.
    pub(crate) fn lookup<'a>(&'a self, tool: &'a Tool, given: &'a Given) -> Lookup<'a> {
        Lookup {
            definition: tool.definition(),
            principal: self.principal(),
            on_call: given,
            on_parent: None,
            on_client: &self.config().credentials,
            sources: &self.config().sources,
            variables: self.reads_environment().then(|| tool.variables()),
            step_of: None,
            #[cfg(feature = "oauth")]
            tokens: auth::oauth::Tokens {
                network: &self.config().network,
                storage: self.storage(),
                settings: &self.config().tokens,
            },
        }
    }

    pub(crate) fn config(&self) -> &Config {
        &self.0.config
    }

    pub(crate) fn shared_principal(&self) -> Option<Arc<Principal>> {
        self.0.principal.clone()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Tool {
    /// This tool, making its calls with `client`.
    #[must_use]
    pub fn with(mut self, client: &Client) -> Self {
        self.client = Some(client.0.clone());
        self
    }

    /// The client that this tool's calls use: its own, or else the default one.
    pub fn client(&self) -> Client {
        self.own_client().unwrap_or_else(Client::current)
    }

    pub(crate) fn own_client(&self) -> Option<Client> {
        Some(Client(self.client.clone()?.downcast().expect("only `Tool::with` sets it")))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut client = f.debug_struct("Client");
        client.field("credentials", &self.config().credentials).field("principal", &self.principal());
        client.finish_non_exhaustive()
    }
}
