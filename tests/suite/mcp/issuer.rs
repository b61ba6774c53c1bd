//! An authorization server whose keys the tests hold.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};

use super::*;
use crate::support::Reply;

pub const AUDIENCE: &str = "https://tools.example/mcp";

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

pub struct Key(&'static str, EcdsaKeyPair);

impl Key {
    pub fn new(id: &'static str) -> Self {
        let secret = EcdsaKeyPair::generate_pkcs8(&P256, &SystemRandom::new()).unwrap();
        Self(id, EcdsaKeyPair::from_pkcs8(&P256, secret.as_ref(), &SystemRandom::new()).unwrap())
    }

    pub fn public(&self) -> Value {
        let (x, y) = self.1.public_key().as_ref()[1..].split_at(32);
        json!({"kty": "EC", "crv": "P-256", "kid": self.0, "x": BASE64.encode(x), "y": BASE64.encode(y)})
    }

    pub fn sign(&self, claims: &Value) -> String {
        token(&json!({"alg": "ES256", "kid": self.0}), claims, |text| self.1.sign(&SystemRandom::new(), text).unwrap())
    }
}

pub fn token<S: AsRef<[u8]>>(header: &Value, claims: &Value, sign: impl FnOnce(&[u8]) -> S) -> String {
    let text = format!("{}.{}", BASE64.encode(header.to_string()), BASE64.encode(claims.to_string()));
    format!("{text}.{}", BASE64.encode(sign(text.as_bytes())))
}

pub struct Issuer {
    pub server: Mock,
    pub key: Key,
    pub published: Arc<Mutex<Vec<Value>>>,
}

impl Issuer {
    /// Its token endpoint gives back the code as the access token.
    pub fn start() -> Self {
        Self::giving_keys_after(Duration::ZERO)
    }

    pub fn giving_keys_after(delay: Duration) -> Self {
        let key = Key::new("first");
        let published = Arc::new(Mutex::new(vec![json!({"kty": "new kind"}), key.public()]));
        let keys = published.clone();
        let server = Mock::answering(move |request| {
            let url = format!("http://{}/realm", request.header("host").unwrap());
            match request.path() {
                "/realm/.well-known/openid-configuration" => Reply::json(json!({
                    "issuer": url, "jwks_uri": format!("{url}/keys"),
                    "authorization_endpoint": format!("{url}/authorize"), "token_endpoint": format!("{url}/token"),
                })),
                "/realm/keys" => Reply::json(json!({"keys": *keys.lock().unwrap()})).after(delay),
                "/realm/token" => {
                    let code = request.form().into_iter().find(|(name, _)| name == "code").unwrap().1;
                    Reply::json(json!({"access_token": code, "token_type": "Bearer", "expires_in": 3600}))
                }
                _ => Reply::empty(404),
            }
        });
        Self { server, key, published }
    }

    pub fn url(&self) -> String {
        format!("{}/realm", self.server.origin)
    }

    pub fn claims(&self, user: &str) -> Value {
        json!({"iss": self.url(), "sub": user, "aud": AUDIENCE, "exp": now() + 600, "scope": "profile tools"})
    }

    pub fn token(&self, user: &str) -> String {
        self.key.sign(&self.claims(user))
    }
}
