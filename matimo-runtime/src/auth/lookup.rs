//! Where one call looks for a credential.

use std::fmt;

use matimo_spec::Definition;

use super::source::{CredentialRequest, CredentialSource, CredentialStatus};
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
}

/// A credential's value, and the client's source that it came from, if one.
pub(super) struct Found {
    pub value: Secret,
    pub source: Option<usize>,
}

impl Lookup<'_> {
    pub(super) async fn find(&self, index: usize) -> Result<Option<Found>> {
        let name = &self.definition.credentials[index].name;
        let given = self.on_call.get(name).or_else(|| self.on_parent?.get(name));
        if let Some(value) = given.or_else(|| self.on_client.get(name)) {
            return supplied(name, value.clone(), None).map(Some);
        }
        for (position, source) in self.sources.iter().enumerate() {
            if let Some(value) = source.get(self.request(name)).await? {
                return supplied(name, value.trim().into(), Some(position)).map(Some);
            }
        }
        let value = match (self.variables, self.step_of) {
            (None, _) => None,
            (Some(_), Some(parent)) => Variables::new(parent, name).read()?,
            (Some(variables), None) => variables[index].read()?,
        };
        Ok(value.map(|value| Found { value, source: None }))
    }

    pub(super) fn request(&self, name: &str) -> CredentialRequest {
        CredentialRequest { principal: self.principal.cloned(), ..CredentialRequest::new(&self.definition.name, name) }
    }

    pub async fn statuses(&self) -> Result<Vec<CredentialStatus>> {
        let mut statuses = Vec::new();
        for (index, credential) in self.definition.credentials.iter().enumerate() {
            let found = self.find(index).await?.is_some();
            statuses.push(CredentialStatus { name: credential.name.clone(), required: !credential.optional, found });
        }
        Ok(statuses)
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

fn supplied(name: &str, value: Secret, source: Option<usize>) -> Result<Found> {
    match value.as_str() {
        "" => Err(Error::credential(name, format!("the value supplied for the credential `{name}` is empty"))),
        _ => Ok(Found { value, source }),
    }
}
