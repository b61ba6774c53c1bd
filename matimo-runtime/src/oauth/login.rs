//! The flows in which a user consents.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::time::Duration;

use matimo_spec::{Grant, OAuth};
use oauth2::basic::BasicClient;
use oauth2::{
    AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, RedirectUrl, Scope, StandardDeviceAuthorizationResponse,
};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use crate::auth::oauth::{Account, Issued, Record, Server, now_ms, refusal};
use crate::auth::{Given, Lookup};
use crate::client::Client;
use crate::error::{Error, ErrorCode, Result};
use crate::secret::Redactor;
use crate::tool::Tool;
use crate::toolset::Toolset;

const PENDING_VERSION: u32 = 1;
const PENDING_LIFETIME_MS: u64 = 10 * 60 * 1000;

/// Signs a client's user in to one provider, and out again.
///
/// The tokens belong to the client's [principal](Client::for_principal), or without one to the
/// client itself. The application's id and secret are credentials, which the provider file names.
///
/// ```no_run
/// # use matimo_runtime as matimo;
/// use matimo::oauth::Login;
///
/// # async fn example(client: matimo::Client, tools: matimo::Toolset, query: &str) -> matimo::Result<()> {
/// let ada = client.for_principal(matimo::Principal::new("ada"));
/// let login = Login::find(&ada, &tools, "gmail")?;
/// let pending = login.start("https://app.example/callback").await?;
/// // Send Ada's browser to `pending.url()`. It comes back with a query:
/// login.finish(&pending, query).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Login {
    client: Client,
    tool: Tool,
    oauth: OAuth,
    given: Given,
}

/// An authorization-code flow that waits for the user's browser to come back.
///
/// It can be serialized, so that another process finishes it. It holds the PKCE verifier, so keep it
/// on the server. It expires after ten minutes.
#[derive(Clone, Serialize, Deserialize)]
pub struct PendingLogin {
    version: u32,
    provider: String,
    /// The name under which the tokens will be stored, which says whose they are.
    account: String,
    url: String,
    state: String,
    verifier: String,
    redirect_uri: String,
    expires_at: u64,
}

/// A device flow that waits for the user to enter a code.
pub struct DeviceLogin {
    login: Login,
    server: Server,
    code: StandardDeviceAuthorizationResponse,
}

impl Login {
    /// For the provider that issues this tool's token.
    ///
    /// # Errors
    /// `INVALID_PARAMETER` if the tool has no OAuth endpoints.
    pub fn new(client: &Client, tool: &Tool) -> Result<Self> {
        let oauth = tool.definition().oauth().cloned();
        let oauth =
            oauth.ok_or_else(|| Error::invalid_parameter(tool.name(), "has no `oauth` block, nor has its provider"))?;
        Ok(Self { client: client.clone(), tool: tool.clone(), oauth, given: Given::default() })
    }

    /// For the provider of this name among those of `tools`.
    ///
    /// # Errors
    /// `INVALID_PARAMETER` if there is none, or if two providers have the name.
    pub fn find(client: &Client, tools: &Toolset, provider: &str) -> Result<Self> {
        let all: Vec<_> = tools.list().filter_map(|tool| Some((tool, tool.definition().oauth()?))).collect();
        let mut named = all.iter().filter(|(_, oauth)| oauth.provider == provider);
        let Some((tool, first)) = named.next() else {
            let names: BTreeSet<_> = all.iter().map(|(_, oauth)| oauth.provider.as_str()).collect();
            let known = if names.is_empty() {
                "none has an `oauth` block".to_owned()
            } else {
                format!("they have {}", Vec::from_iter(names).join(", "))
            };
            return Err(Error::invalid_parameter(
                provider,
                format!("is not an OAuth provider of these tools; {known}"),
            ));
        };
        match named.find(|(_, other)| other.token_url != first.token_url) {
            Some(_) => Err(Error::invalid_parameter(provider, "is the name of two providers; rename one")),
            None => Self::new(client, tool),
        }
    }

    /// Asks for these scopes in place of the provider file's. Join them as the provider wants,
    /// which is usually with spaces.
    #[must_use]
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.oauth.scope = scope.into();
        self
    }

    /// The provider's name.
    pub fn provider(&self) -> &str {
        &self.oauth.provider
    }

    /// The flow that the provider file prefers.
    pub fn grant(&self) -> Grant {
        self.oauth.grant
    }

    fn lookup(&self) -> Lookup<'_> {
        self.client.lookup(&self.tool, &self.given)
    }

    fn account<'a>(&'a self, lookup: &'a Lookup<'a>) -> Account<'a> {
        Account { oauth: &self.oauth, lookup }
    }

    fn failed(&self, problem: impl fmt::Display) -> Error {
        Error::new(ErrorCode::AuthFailed, format!("can't sign in to {}: {problem}", self.provider()))
    }

    /// Checks all that the end of a flow will need, before a user is troubled.
    async fn prepare(&self, account: &Account<'_>, endpoint: Option<&String>, key: &str) -> Result<(Server, url::Url)> {
        let endpoint = endpoint.filter(|_| account.needs_user());
        let endpoint = endpoint.ok_or_else(|| self.failed(format!("its provider file has no flow with `{key}`")))?;
        let client_id = account.client_id().await?.ok_or_else(|| account.missing(&self.oauth.client_id))?;
        account.user_vault().await?.cipher().await?;
        Ok((account.server(client_id).await?, account.url(endpoint).await?))
    }

    /// Starts the authorization-code flow, with PKCE. Send the user's browser to the result's
    /// [`url`](PendingLogin::url); the provider sends it back to `redirect_uri`.
    ///
    /// # Errors
    /// `AUTH_FAILED` if the provider has no consent page, the application's id is not set, or the
    /// client has a store but no [`token_key`](crate::ClientBuilder::token_key).
    pub async fn start(&self, redirect_uri: &str) -> Result<PendingLogin> {
        let lookup = self.lookup();
        let account = self.account(&lookup);
        let (server, page) = self.prepare(&account, self.oauth.authorization_url.as_ref(), "authorization_url").await?;
        let redirect = RedirectUrl::new(redirect_uri.to_owned());
        let redirect =
            redirect.map_err(|error| Error::invalid_parameter("redirect_uri", format!("is not a URL: {error}")))?;
        let name = account.user_vault().await?.name;
        let client = BasicClient::new(ClientId::new(server.client_id))
            .set_auth_uri(AuthUrl::from_url(page))
            .set_redirect_uri(redirect);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let scope = Some(Scope::new(self.oauth.scope.clone())).filter(|scope| !scope.is_empty());
        let request = client.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge).add_scopes(scope);
        let params = self.oauth.authorization_params.iter();
        let (url, state) = params.fold(request, |request, (name, value)| request.add_extra_param(name, value)).url();
        Ok(PendingLogin {
            version: PENDING_VERSION,
            provider: self.oauth.provider.clone(),
            account: name,
            url: url.into(),
            state: state.into_secret(),
            verifier: verifier.into_secret(),
            redirect_uri: redirect_uri.to_owned(),
            expires_at: now_ms() + PENDING_LIFETIME_MS,
        })
    }

    /// Ends the flow with the query, or the whole URL, that the browser came back with, and stores the tokens.
    ///
    /// Make this `Login` for the user whom your own session says is at that browser. Otherwise one
    /// user could send the link to another and receive that person's tokens.
    ///
    /// # Errors
    /// `AUTH_FAILED` if the flow is another user's or has expired, the `state` differs, the user
    /// refused, or the provider refuses the code.
    pub async fn finish(&self, pending: &PendingLogin, callback: &str) -> Result<()> {
        let lookup = self.lookup();
        let account = self.account(&lookup);
        let (server, _) = self.prepare(&account, self.oauth.authorization_url.as_ref(), "authorization_url").await?;
        if pending.version != PENDING_VERSION || pending.account != account.user_vault().await?.name {
            return Err(self.failed("this sign-in was started by another user, provider or release"));
        }
        if pending.expires_at < now_ms() {
            return Err(self.failed("this sign-in has expired; start again"));
        }
        let query = query_of(callback);
        if !pending.is_answered_by(callback) {
            return Err(self.failed("the callback's `state` is not that of this sign-in"));
        }
        if let Some(reason) = refusal(&serde_json::json!(query), Redactor::for_errors(&[])) {
            return Err(self.failed(reason));
        }
        let code = query.get("code").ok_or_else(|| self.failed("the callback has no `code`"))?;
        let issued = server.redeem_code(code, &pending.verifier, &pending.redirect_uri, &self.oauth.token_params).await;
        self.keep(issued.map_err(|failure| failure.of(&self.action(), account.credential()))?, server.client_id).await
    }

    /// Starts the device flow, for a machine with no browser. Show the user the result's code and
    /// address, and then [`wait`](DeviceLogin::wait).
    ///
    /// # Errors
    /// As for [`start`](Self::start), and the provider's refusal.
    pub async fn start_device(&self) -> Result<DeviceLogin> {
        let lookup = self.lookup();
        let account = self.account(&lookup);
        let endpoint = self.oauth.device_authorization_url.as_ref();
        let (server, url) = self.prepare(&account, endpoint, "device_authorization_url").await?;
        let code = server.device_code(&url, &self.oauth.scope, &self.oauth.token_params).await;
        let code = code.map_err(|failure| failure.of(&self.action(), account.credential()))?;
        Ok(DeviceLogin { login: self.clone(), server, code })
    }

    fn action(&self) -> String {
        format!("sign in to {}", self.provider())
    }

    async fn keep(&self, issued: Issued, client_id: String) -> Result<()> {
        issued.access_token.as_ref().map_err(|error| self.failed(error.message()))?;
        let (mut record, lookup) = (Record { client_id, ..Record::default() }, self.lookup());
        record.accept(&issued, now_ms(), false);
        self.account(&lookup).user_vault().await?.set(&record).await
    }

    /// Whether a call would get a token now. One is fetched or renewed if need be.
    ///
    /// # Errors
    /// The failure of the store or of the provider.
    pub async fn is_signed_in(&self) -> Result<bool> {
        let lookup = self.lookup();
        Ok(self.account(&lookup).access_token().await?.is_some())
    }

    /// Deletes the tokens, and revokes them if the provider has a `revocation_url`. False if there were none.
    ///
    /// # Errors
    /// If the tokens can't be read or a credential source fails, they are kept. If the provider
    /// fails, they are deleted all the same.
    pub async fn logout(&self) -> Result<bool> {
        let lookup = self.lookup();
        let account = self.account(&lookup);
        let Some(vault) = account.vault_in_use().await? else { return Ok(false) };
        let Some(Record { client_id, .. }) = vault.get().await? else { return Ok(false) };
        // Before the tokens are deleted, since they could not be revoked later.
        let revocation = match &self.oauth.revocation_url {
            Some(endpoint) => {
                let issued_to = if account.needs_user() { Some(client_id) } else { account.client_id().await? };
                Some((account.server(issued_to.unwrap_or_default()).await?, account.url(endpoint).await?))
            }
            None => None,
        };
        let Some(record) = vault.take().await? else { return Ok(false) };
        let token = record.refresh_token.as_ref().or(record.access.as_ref().map(|token| &token.value));
        if let (Some((server, url)), Some(token)) = (revocation, token) {
            let action = format!("revoke the tokens at {}, although they were deleted here", self.provider());
            let revoked = server.revoke(&url, token, record.refresh_token.is_some()).await;
            revoked.map_err(|failure| failure.of(&action, account.credential()))?;
        }
        Ok(true)
    }
}

fn query_of(callback: &str) -> HashMap<String, String> {
    let is_url = callback.starts_with(['/', '?']) || url::Url::parse(callback.trim()).is_ok();
    let query = callback.split_once('?').filter(|_| is_url).map_or(callback, |(_, query)| query);
    url::form_urlencoded::parse(query.split('#').next().unwrap_or_default().trim().as_bytes()).into_owned().collect()
}

impl PendingLogin {
    /// The consent page.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The random `state` that the callback will carry, by which to find this again.
    pub fn state(&self) -> &str {
        &self.state
    }

    /// The provider's name.
    pub fn provider(&self) -> &str {
        &self.provider
    }

    /// Whether a callback's query or URL has this flow's `state`.
    pub fn is_answered_by(&self, callback: &str) -> bool {
        // Comparing digests tells an observer nothing by its timing.
        let hashed = |state: &str| digest(&SHA256, state.as_bytes());
        query_of(callback).get("state").is_some_and(|state| hashed(state).as_ref() == hashed(&self.state).as_ref())
    }
}

impl DeviceLogin {
    /// The code that the user must enter.
    pub fn user_code(&self) -> &str {
        self.code.user_code().secret()
    }

    /// Where to enter it.
    pub fn verification_uri(&self) -> &str {
        self.code.verification_uri()
    }

    /// How long the code is good for.
    pub fn expires_in(&self) -> Duration {
        self.code.expires_in()
    }

    /// Waits for the user's answer, and stores the tokens.
    ///
    /// # Errors
    /// `AUTH_FAILED` if the user refuses or the code expires.
    pub async fn wait(self) -> Result<()> {
        let Self { login, server, code } = self;
        let credential = &login.tool.definition().credentials[login.oauth.credential].name;
        let issued = server.await_device(&code, &login.oauth.token_params).await;
        let issued = issued.map_err(|failure| failure.of(&login.action(), credential))?;
        login.keep(issued, server.client_id).await
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login").field("provider", &self.provider()).finish_non_exhaustive()
    }
}

impl fmt::Debug for PendingLogin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingLogin").field("provider", &self.provider).finish_non_exhaustive()
    }
}

impl fmt::Debug for DeviceLogin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceLogin").field("provider", &self.login.provider()).finish_non_exhaustive()
    }
}
