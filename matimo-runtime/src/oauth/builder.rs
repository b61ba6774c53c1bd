//! Configuring an [`OAuthRefresh`].

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::{Host, Url};

use super::state::State;
use super::{Inner, OAuthRefresh};
use crate::error::Error;
use crate::{BoxFuture, Client, Result};

const PATIENCE: Duration = Duration::from_secs(30);
/// A tenant is a GUID, a domain name or a word such as `common`.
const NOT_IN_TENANT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

type Store = Box<dyn Fn(String) -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

#[derive(Default)]
pub(super) struct Config {
    pub credential: String,
    pub token_url: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub uses_basic: bool,
    pub scope: Option<String>,
    pub client: Client,
    pub patience: Duration,
    pub on_rotation: Option<Store>,
}

/// Configures an [`OAuthRefresh`], which needs at least a client id and a refresh token.
#[must_use]
pub struct OAuthRefreshBuilder {
    config: Config,
    refresh_token: String,
}

impl OAuthRefresh {
    /// A source for the credential of this name, from any standard token endpoint.
    pub fn builder(credential: impl Into<String>, token_url: impl Into<String>) -> OAuthRefreshBuilder {
        let (credential, token_url) = (credential.into(), token_url.into());
        let config = Config { credential, token_url, patience: PATIENCE, ..Config::default() };
        OAuthRefreshBuilder { config, refresh_token: String::new() }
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
        self.config.client_id = id.as_ref().trim().to_owned();
        self
    }

    /// The application's secret, unless it is a public client.
    pub fn client_secret(mut self, secret: impl AsRef<str>) -> Self {
        self.config.client_secret = Some(secret.as_ref().trim().to_owned());
        self
    }

    /// The refresh token to start from.
    pub fn refresh_token(mut self, token: impl AsRef<str>) -> Self {
        self.refresh_token = token.as_ref().trim().to_owned();
        self
    }

    /// Asks for these scopes, separated by spaces, instead of all that were granted.
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.config.scope = Some(scope.into());
        self
    }

    /// Sends the id and secret in an `Authorization: Basic` header instead of the body.
    pub fn basic_auth(mut self) -> Self {
        self.config.uses_basic = true;
        self
    }

    /// Sends token requests by this client's base URLs.
    pub fn with(mut self, client: &Client) -> Self {
        self.config.client = client.clone();
        self
    }

    /// How long a call waits for a refresh; 30 s by default. The refresh itself goes on.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.config.patience = timeout;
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
    pub fn build(self) -> Result<OAuthRefresh> {
        let Self { config, refresh_token } = self;
        let lacking = [
            (refresh_token.is_empty(), "a refresh token"),
            (config.client_id.is_empty(), "a client id"),
            (config.client_secret.as_deref() == Some(""), "a client secret that is not empty, or none"),
            (!is_private_channel(&config.token_url), "a token URL that starts with https://"),
        ];
        if let Some((_, need)) = lacking.iter().find(|(lacks, _)| *lacks) {
            return Err(Error::credential(
                &config.credential,
                format!("refreshing {} needs {need}", config.credential),
            ));
        }
        Ok(OAuthRefresh(Arc::new(Inner { config, state: Mutex::new(State::new(refresh_token)) })))
    }
}

/// Plain HTTP will do only where it never leaves the machine.
fn is_private_channel(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match (url.scheme(), url.host()) {
        ("https", _) => true,
        ("http", Some(Host::Domain(name))) => name == "localhost",
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    })
}

impl fmt::Debug for OAuthRefreshBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuthRefreshBuilder").field("credential", &self.config.credential).finish_non_exhaustive()
    }
}
