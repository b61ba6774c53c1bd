//! The issuer's metadata and signing keys, fetched when they are needed.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use matimo_runtime::{Client, Error, Request, Result, Value};
use matimo_spec::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;
use url::Url;

use super::public_url::secure_url;
use crate::server::lock;

/// How long a key that the issuer has withdrawn may still be accepted.
const REFRESH_AFTER: Duration = Duration::from_secs(5 * 60);
/// How long the last keys are used while the issuer can't be reached.
const MAX_AGE: Duration = Duration::from_secs(60 * 60);
/// Anyone can send a token that names an unknown key, and that must not flood the issuer.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(2);
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
pub struct Metadata {
    issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: Option<String>,
    pub token_endpoint: Option<String>,
}

pub struct Published {
    pub metadata: Metadata,
    keys: Vec<(Jwk, DecodingKey)>,
    fetched_at: Instant,
}

impl Published {
    /// The keys that could have signed a token with this header. A key that the header carries or
    /// links to is never used.
    pub fn keys_for<'a>(&'a self, header: &'a Header) -> impl Iterator<Item = &'a DecodingKey> {
        let fits = |(jwk, key): &&(Jwk, DecodingKey)| {
            key.family().algorithms().contains(&header.alg)
                && jwk.common.key_algorithm.is_none_or(|algorithm| algorithm == KeyAlgorithm::from(header.alg))
                && (header.kid.is_none() || header.kid == jwk.common.key_id)
        };
        self.keys.iter().filter(fits).map(|(_, key)| key)
    }
}

pub struct Issuer {
    name: String,
    url: Url,
    client: Client,
    published: Mutex<Option<Arc<Published>>>,
    /// Held while fetching, so that one fetch serves all who wait.
    last_attempt: Arc<tokio::sync::Mutex<Option<Instant>>>,
}

impl Issuer {
    pub fn new(name: &str, client: Client) -> Result<Self> {
        let url = secure_url(name, "the token issuer")?;
        Ok(Self { name: name.to_owned(), url, client, published: Mutex::default(), last_attempt: Default::default() })
    }

    /// What the issuer publishes. It is fetched again when it is old or not `enough`, as after the
    /// issuer has added a key. `None` means that the issuer can't be reached.
    pub async fn published(self: &Arc<Self>, enough: impl Fn(&Published) -> bool) -> Option<Arc<Published>> {
        let cached = |max_age| lock(&self.published).clone().filter(|known| known.fetched_at.elapsed() < max_age);
        let usable = |max_age| cached(max_age).filter(|known| enough(known));
        if let Some(fresh) = usable(REFRESH_AFTER) {
            return Some(fresh);
        }
        let last_attempt = match (self.last_attempt.clone().try_lock_owned(), usable(MAX_AGE)) {
            (Ok(last_attempt), _) => last_attempt,
            (Err(_), Some(old)) => return Some(old),
            (Err(_), None) => self.last_attempt.clone().lock_owned().await,
        };
        if last_attempt.is_none_or(|at| at.elapsed() >= MIN_FETCH_INTERVAL) {
            // In a task of its own, since others wait for it and this request may be dropped.
            tokio::spawn(self.clone().refresh(last_attempt)).await.ok()?;
        }
        cached(MAX_AGE)
    }

    async fn refresh(self: Arc<Self>, mut last_attempt: OwnedMutexGuard<Option<Instant>>) {
        match self.fetch().await {
            Ok(published) => *lock(&self.published) = Some(Arc::new(published)),
            Err(error) => tracing::error!("can't get the keys of the token issuer {}: {error}", self.name),
        }
        *last_attempt = Some(Instant::now());
    }

    async fn fetch(&self) -> Result<Published> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<Value>,
        }
        let metadata = self.discover().await?;
        let KeySet { keys } = self.get(secure_url(&metadata.jwks_uri, "its `jwks_uri`")?).await?;
        Ok(Published { metadata, keys: keys.into_iter().filter_map(signing_key).collect(), fetched_at: Instant::now() })
    }

    /// Tries the places that the MCP specification lists, in its order.
    async fn discover(&self) -> Result<Metadata> {
        let path = self.url.path().trim_end_matches('/');
        let mut places = vec![
            format!("/.well-known/oauth-authorization-server{path}"),
            format!("/.well-known/openid-configuration{path}"),
            format!("{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let mut problems = Vec::new();
        for place in places {
            let mut url = self.url.clone();
            url.set_path(&place);
            match self.get::<Metadata>(url).await {
                Ok(metadata) if metadata.issuer == self.name => return Ok(metadata),
                Ok(other) => problems.push(format!("{place} names the issuer `{:.200}`", other.issuer)),
                Err(error) => problems.push(format!("{place}: {:.200}", error.message())),
            }
        }
        Err(Error::failed(problems.join("; ")))
    }

    async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        self.send(Request::new(Method::Get, url)).await
    }

    /// A redirect could lead from HTTPS to plain HTTP, so none is followed.
    pub async fn send<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        let request = request.header("accept", "application/json").follow_redirects(false);
        let sending = self.client.send(request.trusted(true).max_size(MAX_DOCUMENT_BYTES));
        let reply = tokio::time::timeout(FETCH_TIMEOUT, sending).await.map_err(Error::failed)??;
        Ok(serde_json::from_str(reply.raw())?)
    }
}

/// Keys of other kinds, or for encryption, are passed over.
fn signing_key(json: Value) -> Option<(Jwk, DecodingKey)> {
    let jwk: Jwk = serde_json::from_value(json).ok()?;
    let key = DecodingKey::from_jwk(&jwk).ok()?;
    let is_for_signing = jwk.common.public_key_use.as_ref().is_none_or(|usage| *usage == PublicKeyUse::Signature);
    // A symmetric key that is published lets anyone sign.
    (is_for_signing && key.family() != AlgorithmFamily::Hmac).then_some((jwk, key))
}
