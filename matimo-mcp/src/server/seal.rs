//! State that a client carries and can't forge, so that any replica with the key can read it.

use std::time::Duration;

use matimo_runtime::{Principal, Result};
use rmcp::model::{RequestStateCodec, RequestStateError, SealOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use super::{KEY_VARIABLE, misconfigured};

/// What can be sealed. One kind never opens as another.
pub trait Sealed: Serialize + DeserializeOwned {
    const KIND: &[u8];
}

pub struct Seal(RequestStateCodec);

impl Seal {
    pub fn new(key: Option<Vec<u8>>) -> Result<Self> {
        let random = || std::iter::repeat_with(Uuid::new_v4).take(3).flat_map(Uuid::into_bytes).collect();
        RequestStateCodec::try_new(key.unwrap_or_else(random)).map(Self).map_err(|_| {
            let least = RequestStateCodec::MIN_KEY_LENGTH;
            misconfigured(format!("the sealing key ({KEY_VARIABLE}) must be at least {least} bytes long"))
        })
    }

    pub fn close<T: Sealed>(&self, state: &T, lifetime: Option<Duration>) -> Result<String> {
        let options = SealOptions::new().associated_data(T::KIND);
        Ok(self.0.seal_with(&serde_json::to_vec(state)?, &lifetime.map_or(options, |lifetime| options.ttl(lifetime))))
    }

    pub fn open<T: Sealed>(&self, sealed: &str) -> Result<T, RequestStateError> {
        self.0.open_json_with(sealed, T::KIND)
    }

    /// A short text that only this key makes from this text, for this purpose.
    pub fn digest(&self, purpose: &str, text: &str) -> String {
        self.0.seal_with(&[], &SealOptions::new().associated_data(format!("{purpose}\0{text}").as_bytes()))
    }

    /// Ties sealed state, which its holder can read, to a user without naming them.
    pub fn owner(&self, user: Option<&Principal>) -> Option<String> {
        user.map(|user| self.digest("owner", user.id()))
    }
}
