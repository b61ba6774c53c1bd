//! Configuring an [`OAuthRefresh`].

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::source::{Config, Inner, OAuthRefresh, STEP_TIMEOUT};
use super::state::State;
use crate::auth::oauth::{Server, private_url};
use crate::client::Client;
use crate::error::{Error, Result};

const DEFAULT_MAX_WAIT: Duration = Duration::from_secs(30);
/// A tenant is a GUID, a domain name or a word such as `common`.
const NOT_IN_TENANT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// Configures an [`OAuthRefresh`], which needs at least a client id and a refresh token.
#[must_use]
pub struct OAuthRefreshBuilder {
    config: Config,
    token_url: String,
    client_id: String,
    client_secret: Option<String>,
    uses_basic: bool,
    client: Client,
    refresh_token: String,
}

impl OAuthRefresh {
    /// A source for the credential of this name, from any standard token endpoint.
    pub fn builder(credential: impl Into<String>, token_url: impl Into<String>) -> OAuthRefreshBuilder {
        OAuthRefreshBuilder {
            config: Config {
                credential: credential.into(),
                scope: String::new(),
                max_wait: DEFAULT_MAX_WAIT,
                on_rotation: None,
            },
            token_url: token_url.into(),
            client_id: String::new(),
            client_secret: None,
            uses_basic: false,
            client: Client::new(),
            refresh_token: String::new(),
        }
    }

    /// A source for the credential of this name, such as `GMAIL_ACCESS_TOKEN`, from Google.
    pub fn google(credential: impl Into<String>) -> OAuthRefreshBuilder {
        Self::builder(credential, "https://oauth2.googleapis.com/token")
    }

    /// A source for the credential of this name, such as `MICROSOFT_GRAPH_ACCESS_TOKEN`, from the
    /// Microsoft identity platform. `tenant` is an id, a domain or `common`.
    pub fn microsoft(credential: impl Into<String>, tenant: &str) -> OAuthRefreshBuilder {
        let tenant = utf8_percent_encode(tenant.trim(), NOT_IN_TENANT);
        Self::builder(credential, format!("https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"))
    }
}

impl OAuthRefreshBuilder {
    /// The application's id at the service.
    pub fn client_id(mut self, id: impl AsRef<str>) -> Self {
        self.client_id = id.as_ref().trim().to_owned();
        self
    }

    /// The application's secret, unless it is a public client.
    pub fn client_secret(mut self, secret: impl AsRef<str>) -> Self {
        self.client_secret = Some(secret.as_ref().trim().to_owned());
        self
    }

    /// The refresh token to start from.
    pub fn refresh_token(mut self, token: impl AsRef<str>) -> Self {
        self.refresh_token = token.as_ref().trim().to_owned();
        self
    }

    /// Asks for these scopes, separated by spaces, instead of all that were granted.
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.config.scope = scope.into();
        self
    }

    /// Sends the id and secret in an `Authorization: Basic` header instead of the body.
    pub fn basic_auth(mut self) -> Self {
        self.uses_basic = true;
        self
    }

    /// Sends token requests by this client's base URLs and HTTP settings.
    pub fn with(mut self, client: &Client) -> Self {
        self.client = client.clone();
        self
    }

    /// How long a call waits for a refresh; 30 s by default. The refresh itself goes on.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.config.max_wait = timeout;
        self
    }

    /// Stores each new refresh token that the service issues, in order, on a thread where it may
    /// block. Calls wait for it; if it fails they fail too, until a later try succeeds.
    pub fn on_rotation<F, E>(mut self, store: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), E>> + Send + 'static,
        E: Display,
    {
        self.config.on_rotation = Some(Box::new(move |token| {
            let stored = store(token);
            Box::pin(async { stored.await.map_err(|error| format!("{error:#}")) })
        }));
        self
    }

    /// Makes the source, which sends nothing until a call needs it.
    ///
    /// # Errors
    /// `AUTH_FAILED` without a client id or a refresh token, or if the token URL is not HTTPS.
    pub fn build(self) -> Result<OAuthRefresh> {
        let Self { config, token_url, client_id, client_secret, uses_basic, client, refresh_token } = self;
        let lacking =
            |need| Error::credential(&config.credential, format!("refreshing {} needs {need}", config.credential));
        let needs = [
            (refresh_token.is_empty(), "a refresh token"),
            (client_id.is_empty(), "a client id"),
            (client_secret.as_deref() == Some(""), "a client secret that is not empty, or none"),
        ];
        if let Some((_, need)) = needs.into_iter().find(|(is_lacking, _)| *is_lacking) {
            return Err(lacking(need));
        }
        let server = Server {
            network: client.config().network.clone(),
            token_url: private_url(&token_url).ok_or_else(|| lacking("a token URL that starts with https://"))?,
            client_id,
            client_secret: client_secret.or(uses_basic.then(String::new)),
            uses_basic,
            token_types: Vec::new(),
            timeout: STEP_TIMEOUT,
        };
        Ok(OAuthRefresh(Arc::new(Inner { config, server, state: Mutex::new(State::new(refresh_token)) })))
    }
}

impl fmt::Debug for OAuthRefreshBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuthRefreshBuilder").field("credential", &self.config.credential).finish_non_exhaustive()
    }
}
