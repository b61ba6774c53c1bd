//! Keeping tokens in a store, encrypted.

use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};

use super::folder::FolderStore;
use super::record::Record;
use crate::error::{Error, ErrorCode, Result};
use crate::execute::Network;
use crate::store::{Entry, Storage};

const FORMAT_VERSION: u32 = 1;
const MIN_KEY_BYTES: usize = 16;

/// For tokens that never leave this process.
static PROCESS_KEY: LazyLock<String> = LazyLock::new(|| STANDARD.encode(random::<32>()));

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

/// What a client has for getting and keeping tokens.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a> {
    pub network: &'a Network,
    pub storage: &'a Storage,
    pub settings: &'a TokenSettings,
}

/// Where a client keeps tokens, and what it encrypts them with.
#[derive(Default)]
pub(crate) struct TokenSettings {
    pub key: Option<String>,
    /// The client was given a store, which others may read.
    has_shared_store: bool,
    folder: Option<Storage>,
    /// Without a key, tokens stay here, in this client's memory.
    private: OnceLock<Storage>,
}

impl TokenSettings {
    pub fn note_shared_store(&mut self) {
        self.has_shared_store = true;
    }

    pub fn set_folder(&mut self, folder: PathBuf) {
        self.folder = Some(Storage::new(FolderStore(folder)));
    }

    pub fn check(&self) -> Result<()> {
        if self.key.as_ref().is_some_and(|key| key.len() < MIN_KEY_BYTES) {
            return Err(Error::invalid_parameter(
                "token_key",
                format!("must be at least {MIN_KEY_BYTES} random bytes"),
            ));
        }
        Ok(())
    }

    /// The place for one account's tokens, under `name` in the client's `storage` or its folder.
    pub(super) fn vault(&self, storage: &Storage, name: String, is_replaceable: bool) -> Vault {
        let given = self.key.clone().map(KeySource::Given);
        let (storage, key) = match (&self.folder, given) {
            (_, Some(key)) if self.has_shared_store => (storage, key),
            (Some(folder), key) => (folder, key.unwrap_or(KeySource::Folder)),
            (None, Some(key)) => (storage, key),
            (None, None) if self.has_shared_store && !is_replaceable => (storage, KeySource::Missing),
            (None, None) => (self.private.get_or_init(Storage::default), KeySource::Given(PROCESS_KEY.clone())),
        };
        Vault { storage: storage.clone(), name, key }
    }
}

#[derive(Clone)]
enum KeySource {
    Given(String),
    /// It is made on first use, and kept with the tokens.
    Folder,
    Missing,
}

/// The place of one [`Record`].
#[derive(Clone)]
pub(crate) struct Vault {
    storage: Storage,
    pub name: String,
    key: KeySource,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    version: u32,
    /// The nonce and then the ciphertext, in base64.
    data: String,
}

impl Vault {
    /// Fails unless tokens can be kept here.
    pub async fn cipher(&self) -> Result<Cipher<'_>> {
        let secret = match &self.key {
            KeySource::Given(secret) => secret.clone(),
            KeySource::Folder => {
                let keep_or_make = |key: Option<String>| match key {
                    Some(key) => (Entry::Keep, key),
                    None => {
                        let key = STANDARD.encode(random::<32>());
                        (Entry::Set(key.clone(), None), key)
                    }
                };
                self.storage.update(&Storage::key("oauth-key:1", &[]), keep_or_make).await?
            }
            KeySource::Missing => {
                let message = "keeping OAuth tokens in a store needs a key: set `ClientBuilder::token_key`";
                return Err(Error::new(ErrorCode::AuthFailed, message));
            }
        };
        let derived = Salt::new(HKDF_SHA256, b"matimo oauth tokens").extract(secret.as_bytes());
        let key = derived.expand(&[], &CHACHA20_POLY1305).expect("one key is not too long");
        Ok(Cipher { key: LessSafeKey::new(UnboundKey::from(key)), name: &self.name })
    }

    pub async fn get(&self) -> Result<Option<Record>> {
        self.opened(self.storage.get(&self.name).await?).await
    }

    pub async fn take(&self) -> Result<Option<Record>> {
        self.opened(self.storage.take(&self.name).await?).await
    }

    async fn opened(&self, sealed: Option<Sealed>) -> Result<Option<Record>> {
        let Some(sealed) = sealed else { return Ok(None) };
        self.cipher().await?.open(&sealed).map(Some)
    }

    /// Replaces whatever is there, even if that can't be read.
    pub async fn set(&self, record: &Record) -> Result<()> {
        let sealed = self.cipher().await?.seal(record);
        self.storage.set(&self.name, &sealed, None).await
    }

    /// Changes the record atomically. `change` runs again if another process got in between.
    pub async fn update<R>(&self, mut change: impl FnMut(Option<Record>) -> (Entry<Record>, R)) -> Result<R> {
        let cipher = self.cipher().await?;
        let change = |sealed: Option<Sealed>| match sealed.map(|it| cipher.open(&it)).transpose().map(&mut change) {
            Err(error) => (Entry::Keep, Err(error)),
            Ok((Entry::Keep, result)) => (Entry::Keep, Ok(result)),
            Ok((Entry::Remove, result)) => (Entry::Remove, Ok(result)),
            Ok((Entry::Set(record, ttl), result)) => (Entry::Set(cipher.seal(&record), ttl), Ok(result)),
        };
        self.storage.update(&self.name, change).await?
    }
}

/// A record is bound to its name, so that one who can write the store can't give it to another user.
pub(crate) struct Cipher<'a> {
    key: LessSafeKey,
    name: &'a str,
}

impl Cipher<'_> {
    fn seal(&self, record: &Record) -> Sealed {
        let (nonce, mut data) = (random::<NONCE_LEN>(), serde_json::json!(record).to_string().into_bytes());
        let sealed =
            self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(self.name), &mut data);
        sealed.expect("a record is far below the cipher's limit");
        Sealed { version: FORMAT_VERSION, data: STANDARD.encode([&nonce[..], &data].concat()) }
    }

    fn open(&self, sealed: &Sealed) -> Result<Record> {
        let unreadable = |why| Error::new(ErrorCode::AuthFailed, format!("the stored tokens can't be read: {why}"));
        if sealed.version != FORMAT_VERSION {
            return Err(unreadable("a newer release wrote them"));
        }
        let record = STANDARD.decode(&sealed.data).ok().and_then(|mut data| {
            let (nonce, rest) = data.split_first_chunk_mut()?;
            let plain =
                self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(self.name), rest).ok()?;
            serde_json::from_slice(plain).ok()
        });
        record.ok_or_else(|| {
            unreadable("they were saved with another key, or changed since; use that key, or sign in again")
        })
    }
}
