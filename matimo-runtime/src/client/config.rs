//! A client's settings.

use std::any::{Any, TypeId};
use std::collections::HashMap;

use crate::approval::Approver;
use crate::auth::{CredentialSource, Given};
use crate::call_info::CallInfo;
use crate::error::Result;
use crate::execute::Network;
use crate::hooks::Hooks;
use crate::preview::Preview;
use crate::reply::Output;
use crate::secret::Secret;
use crate::tool::Opaque;

/// Answers every call, in place of the network, a program or a handler.
pub(crate) type Stub = Box<dyn Fn(&CallInfo, Preview) -> Result<Output> + Send + Sync>;

/// Sees each call that was really made, with its request and the secrets that its outcome may hold.
pub(crate) type Recorder = Box<dyn Fn(&CallInfo, Option<Preview>, &Result<Output>, &[Secret]) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Config {
    pub credentials: Given,
    pub sources: Vec<Box<dyn CredentialSource>>,
    pub ignores_environment: bool,
    pub approver: Option<Approver>,
    pub risky_words: Option<Vec<String>>,
    pub hooks: Hooks,
    pub handlers: HashMap<String, Opaque>,
    pub network: Network,
    #[cfg(feature = "store")]
    pub storage: crate::store::Storage,
    #[cfg(feature = "store")]
    pub build_steps: std::collections::VecDeque<super::store::BuildStep>,
    #[cfg(feature = "oauth")]
    pub tokens: crate::auth::oauth::TokenSettings,
    pub stub: Option<Stub>,
    pub recorder: Option<Recorder>,
    pub state: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
}
