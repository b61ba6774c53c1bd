//! The tokens of one user, or of the application itself, at one provider.

use matimo_spec::{Grant, OAuth};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::folder::hex_digest;
use super::renewal::{self, REQUEST_TIMEOUT, Renewal};
use super::server::{Server, private_url};
use super::vault::Vault;
use crate::auth::lookup::{Found, Lookup, Origin};
use crate::error::{Error, Result};
use crate::store::Storage;

/// A setting inside a URL is a tenant or a host, and must not change the URL's shape.
const NOT_IN_SETTING: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

pub(crate) struct Account<'a> {
    pub oauth: &'a OAuth,
    pub lookup: &'a Lookup<'a>,
}

impl<'a> Account<'a> {
    /// The account that the tool's token comes from, if it has one.
    pub fn of(lookup: &'a Lookup<'a>) -> Option<Self> {
        Some(Self { oauth: lookup.definition.oauth()?, lookup })
    }

    pub fn credential(&self) -> &'a str {
        &self.lookup.definition.credentials[self.oauth.credential].name
    }

    pub fn needs_user(&self) -> bool {
        self.oauth.grant != Grant::ClientCredentials
    }

    async fn value(&self, name: &str) -> Result<Option<String>> {
        Ok(self.lookup.find(name, None).await?.map(|found| found.value.as_str().to_owned()))
    }

    /// The application's id, which is set once the operator has registered it with the provider.
    pub async fn client_id(&self) -> Result<Option<String>> {
        self.value(&self.oauth.client_id).await
    }

    pub fn missing(&self, name: &str) -> Error {
        Error::credential(name, format!("signing in to {} needs {name}, which is not set", self.oauth.provider))
    }

    /// An endpoint with its settings filled in.
    pub async fn url(&self, template: &str) -> Result<Url> {
        let (mut url, mut rest) = (String::new(), template);
        while let Some((before, (name, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            let default = self.oauth.defaults.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone());
            let value = self.value(name).await?.or(default).ok_or_else(|| self.missing(name))?;
            url += before;
            match url.is_empty() {
                true => url += value.trim_end_matches('/'),
                false => url.extend(utf8_percent_encode(&value, NOT_IN_SETTING)),
            }
            rest = after;
        }
        let unsafe_url =
            || Error::credential(self.credential(), format!("`{template}` must give a URL that starts with https://"));
        private_url(&(url + rest)).ok_or_else(unsafe_url)
    }

    pub async fn server(&self, client_id: String) -> Result<Server> {
        Ok(Server {
            network: self.lookup.tokens.network.clone(),
            token_url: self.url(&self.oauth.token_url).await?,
            client_id,
            client_secret: self.value(&self.oauth.client_secret).await?,
            uses_basic: self.oauth.basic,
            token_types: self.oauth.token_types.clone(),
            timeout: REQUEST_TIMEOUT,
        })
    }

    /// The token URL is part of the name, so that another file that claims the same provider can't
    /// have the refresh token sent elsewhere. A base URL that replaces it leads to another server.
    fn vault(&self, token_url: &Url, application: &str) -> Vault {
        let user = self.lookup.principal.map(|user| format!("user {}", user.id())).unwrap_or_default();
        let rebased = self.lookup.tokens.network.addressing.rebase(token_url.as_str());
        let server = rebased.as_deref().unwrap_or(token_url.as_str());
        let name = Storage::key("oauth-tokens:1", &[&user, &self.oauth.provider, server, application]);
        self.lookup.tokens.settings.vault(self.lookup.tokens.storage, name, !self.needs_user())
    }

    /// Where the user's tokens are.
    pub async fn user_vault(&self) -> Result<Vault> {
        Ok(self.vault(&self.url(&self.oauth.token_url).await?, ""))
    }

    /// Where the user's or the application's tokens are. An application without an id has none.
    pub async fn vault_in_use(&self) -> Result<Option<Vault>> {
        Ok(match self.needs_user() {
            true => Some(self.user_vault().await?),
            false => self.application().await?.map(|renewal| renewal.vault),
        })
    }

    /// How the application gets a token for itself, if it has an id.
    async fn application(&self) -> Result<Option<Renewal>> {
        let Some(client_id) = self.client_id().await? else { return Ok(None) };
        let server = self.server(client_id).await?;
        let secret = server.client_secret.as_ref().ok_or_else(|| self.missing(&self.oauth.client_secret))?;
        let OAuth { scope, token_params, .. } = self.oauth;
        // Only a caller who knows the secret finds the token.
        let identity = hex_digest(&serde_json::json!([server.client_id, secret, scope, token_params]).to_string());
        Ok(Some(Renewal {
            vault: self.vault(&server.token_url, &identity),
            server,
            credential: self.credential().to_owned(),
            application: Some(scope.clone()),
            token_params: token_params.clone(),
        }))
    }

    /// The token for a call. A principal's own comes first, and once users can sign in, none of
    /// them gets the operator's. Otherwise a token that was set by hand wins.
    pub(in crate::auth) async fn find(&self) -> Result<Option<Found>> {
        let (name, lookup) = (self.credential(), self.lookup);
        let issued = async || {
            Ok::<_, Error>(self.access_token().await?.map(|token| Found { value: token.into(), origin: Origin::OAuth }))
        };
        if lookup.principal.is_none() || !self.needs_user() {
            return match lookup.find(name, Some(self.oauth.credential)).await? {
                None => issued().await,
                found => Ok(found),
            };
        }
        if let Some(found) = lookup.on_the_call(name)? {
            return Ok(Some(found));
        }
        if self.client_id().await?.is_none() {
            return lookup.find(name, Some(self.oauth.credential)).await;
        }
        match issued().await? {
            None => lookup.in_sources(name).await,
            found => Ok(found),
        }
    }

    /// Adds to the error for a missing or refused token what would bring a new one.
    pub fn advise(&self, mut error: Error) -> Error {
        let OAuth { provider, client_id, client_secret, .. } = self.oauth;
        error.0.message += &match (self.needs_user(), self.lookup.principal) {
            (false, _) => format!("; with {client_id} and {client_secret}, it is fetched from {provider}"),
            (true, Some(_)) => format!("; the user must sign in to {provider}"),
            (true, None) => format!("; `matimo login {provider}` gets one"),
        };
        error.0.login = self.needs_user().then(|| provider.clone());
        error
    }

    /// An access token, unless the user must sign in first or the application has no id.
    pub async fn access_token(&self) -> Result<Option<String>> {
        if !self.needs_user() {
            let Some(renewal) = self.application().await? else { return Ok(None) };
            return match renewal.vault.get().await?.and_then(|record| record.fresh_token()) {
                None => renewal.access_token().await,
                token => Ok(token),
            };
        }
        let vault = self.user_vault().await?;
        let Some(record) = vault.get().await? else { return Ok(None) };
        if let Some(token) = record.fresh_token() {
            return Ok(Some(token));
        }
        let server = self.server(record.client_id).await?;
        let (credential, token_params) = (self.credential().to_owned(), self.oauth.token_params.clone());
        Renewal { vault, server, credential, application: None, token_params }.access_token().await
    }

    /// Forgets a token that the service refused, and says whether another is worth trying.
    pub async fn reject(&self, value: &str) -> Result<bool> {
        let Some(vault) = self.vault_in_use().await? else { return Ok(false) };
        renewal::reject(&vault, value, !self.needs_user()).await
    }
}
