//! Where one call looks for a credential.

use std::fmt;

use matimo_spec::Definition;

#[cfg(feature = "oauth")]
use super::oauth::vault::Tokens;
use super::source::{CredentialRequest, CredentialSource};
use crate::call_info::Principal;
use crate::error::{Error, Result};
use crate::secret::Secret;
use crate::variables::{Variables, same_name};

/// Credentials that code supplied by name.
#[derive(Clone, Default)]
pub(crate) struct Given(Vec<(String, Secret)>);

impl Given {
    pub fn set(&mut self, name: String, value: String) {
        self.0.retain(|(earlier, _)| !same_name(earlier, &name));
        self.0.push((name, value.trim().into()));
    }

    /// These, and those of `inherited` that they don't replace.
    #[cfg(feature = "handlers")]
    pub fn over(&self, inherited: Option<&Self>) -> Self {
        Self(self.0.iter().chain(inherited.iter().flat_map(|given| &given.0)).cloned().collect())
    }

    fn get(&self, name: &str) -> Option<&Secret> {
        self.0.iter().find(|(given, _)| same_name(given, name)).map(|(_, value)| value)
    }
}

impl fmt::Debug for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}

pub(crate) struct Lookup<'a> {
    pub definition: &'a Definition,
    pub principal: Option<&'a Principal>,
    pub on_call: &'a Given,
    pub on_parent: Option<&'a Given>,
    pub on_client: &'a Given,
    pub sources: &'a [Box<dyn CredentialSource>],
    /// One for each credential, unless the client ignores the environment.
    pub variables: Option<&'a [Variables]>,
    /// A step answers to the variables of the tool that the operator knows.
    pub step_of: Option<&'a str>,
    #[cfg(feature = "oauth")]
    pub tokens: Tokens<'a>,
}

/// A credential's value.
pub(super) struct Found {
    pub value: Secret,
    pub origin: Origin,
}

/// Who is told if a service refuses a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Nobody,
    /// The client's source at this position.
    Source(usize),
    #[cfg(feature = "oauth")]
    OAuth,
}

impl Lookup<'_> {
    pub(super) fn on_the_call(&self, name: &str) -> Result<Option<Found>> {
        let given = self.on_call.get(name).or_else(|| self.on_parent?.get(name));
        given.map(|value| supplied(name, value.clone(), Origin::Nobody)).transpose()
    }

    pub(super) async fn in_sources(&self, name: &str) -> Result<Option<Found>> {
        for (position, source) in self.sources.iter().enumerate() {
            if let Some(value) = source.get(self.request(name)).await? {
                return supplied(name, value.trim().into(), Origin::Source(position)).map(Some);
            }
        }
        Ok(None)
    }

    /// Looks wherever a value can be set. `position` is that among the tool's credentials, if it is one.
    pub(super) async fn find(&self, name: &str, position: Option<usize>) -> Result<Option<Found>> {
        if let Some(found) = self.on_the_call(name)? {
            return Ok(Some(found));
        }
        if let Some(value) = self.on_client.get(name) {
            return supplied(name, value.clone(), Origin::Nobody).map(Some);
        }
        if let Some(found) = self.in_sources(name).await? {
            return Ok(Some(found));
        }
        let value = match (self.variables, self.step_of, position) {
            (None, ..) => None,
            (Some(variables), None, Some(position)) => variables[position].read()?,
            (Some(_), parent, _) => Variables::new(parent.unwrap_or(&self.definition.name), name).read()?,
        };
        Ok(value.map(|value| Found { value, origin: Origin::Nobody }))
    }

    pub(super) fn request(&self, name: &str) -> CredentialRequest {
        CredentialRequest { principal: self.principal.cloned(), ..CredentialRequest::new(&self.definition.name, name) }
    }

    /// A mistyped name on a call must not let the call go out with someone else's token.
    pub(super) fn refuse_stray_name(&self) -> Result<()> {
        let needed = &self.definition.credentials;
        let given = self.on_call;
        let is_needed = |name: &str| needed.iter().any(|credential| same_name(&credential.name, name));
        let Some((stray, _)) = given.0.iter().find(|(name, _)| !is_needed(name)) else {
            return Ok(());
        };
        let secrets: Vec<_> = needed.iter().filter(|credential| !credential.setting).map(|c| c.name.as_str()).collect();
        if secrets.is_empty() || secrets.iter().any(|name| given.get(name).is_some()) {
            return Ok(());
        }
        let tool = &self.definition.name;
        Err(Error::credential(stray, format!("`{tool}` has no credential `{stray}`; it uses {}", secrets.join(", "))))
    }
}

fn supplied(name: &str, value: Secret, origin: Origin) -> Result<Found> {
    match value.as_str() {
        "" => Err(Error::credential(name, format!("the value supplied for the credential `{name}` is empty"))),
        _ => Ok(Found { value, origin }),
    }
}
