//! Finding a tool's credentials: on the call, on the client, in its sources, then in the
//! environment.

mod environment;
mod oauth;
mod source;

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use matimo_spec::{Definition, Execution, Field, validate};
use serde_json::Value;

pub(crate) use environment::Variables;
pub use oauth::{OAuthRefresh, OAuthRefreshBuilder};
pub use source::{CredentialRequest, CredentialSource, CredentialStatus};

use crate::pipeline::Options;
use crate::secret::{Redactor, Secret, url_secrets};
use crate::{Client, Error, ErrorCode, Result, Tool};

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

/// Names that the environment would treat alike are one name in code too.
pub(crate) fn same_name(left: &str, right: &str) -> bool {
    unprefixed(left).eq_ignore_ascii_case(unprefixed(right))
}

fn unprefixed(name: &str) -> &str {
    name.strip_prefix("MATIMO_").unwrap_or(name)
}

/// Where one call looks.
pub(crate) struct Lookup<'a> {
    pub tool: &'a Tool,
    pub client: &'a Client,
    pub options: &'a Options,
}

/// A credential's value, and the client's source that it came from, if one.
#[derive(Clone)]
pub(crate) struct Found {
    pub value: Secret,
    source: Option<usize>,
}

impl Lookup<'_> {
    async fn find(&self, index: usize) -> Result<Option<Found>> {
        let name = &self.tool.definition().credentials[index].name;
        let parent = self.options.parent.as_ref();
        let given = self.options.credentials.get(name).or_else(|| parent?.given().get(name));
        if let Some(value) = given.or_else(|| self.client.0.credentials.get(name)) {
            return supplied(name, value.clone(), None).map(Some);
        }
        for (position, source) in self.client.0.sources.iter().enumerate() {
            if let Some(value) = source.get(CredentialRequest::new(self.tool.name(), name)).await? {
                return supplied(name, value.trim().into(), Some(position)).map(Some);
            }
        }
        if !self.client.reads_environment() {
            return Ok(None);
        }
        // A step answers to the variables of the tool that the operator knows.
        let value = match parent {
            Some(parent) => Variables::new(parent.tool().name(), name).read()?,
            None => self.tool.variables()[index].read()?,
        };
        Ok(value.map(|value| Found { value, source: None }))
    }

    /// A mistyped name on a call must not let the call go out with someone else's token.
    fn refuse_stray_name(&self) -> Result<()> {
        let needed = &self.tool.definition().credentials;
        let given = &self.options.credentials;
        let is_needed = |name: &str| needed.iter().any(|credential| same_name(&credential.name, name));
        let Some((stray, _)) = given.0.iter().find(|(name, _)| !is_needed(name)) else {
            return Ok(());
        };
        let secrets: Vec<_> = needed.iter().filter(|credential| !credential.setting).map(|c| c.name.as_str()).collect();
        if secrets.is_empty() || secrets.iter().any(|name| given.get(name).is_some()) {
            return Ok(());
        }
        let tool = self.tool.name();
        Err(auth_failed(stray, format!("`{tool}` has no credential `{stray}`; it uses {}", secrets.join(", "))))
    }
}

fn supplied(name: &str, value: Secret, source: Option<usize>) -> Result<Found> {
    match value.as_str() {
        "" => Err(auth_failed(name, format!("the value supplied for the credential `{name}` is empty"))),
        _ => Ok(Found { value, source }),
    }
}

pub(crate) fn auth_failed(name: &str, message: String) -> Error {
    Error::new(ErrorCode::AuthFailed, message).with_detail("credential", name)
}

/// The credentials of one call, in the definition's order.
#[derive(Clone, Default)]
pub(crate) struct Credentials {
    values: Vec<Option<Found>>,
    /// Everything that must not be shown: secrets, earlier values of them, and their derivatives.
    secrets: Vec<Secret>,
}

impl Credentials {
    pub fn new(definition: &Definition) -> Self {
        Self { values: vec![None; definition.credentials.len()], secrets: Vec::new() }
    }

    /// Looks up either the settings or the secrets.
    pub async fn fetch(&mut self, lookup: &Lookup<'_>, settings: bool) -> Result<()> {
        let definition = lookup.tool.definition();
        for (index, credential) in definition.credentials.iter().enumerate() {
            if credential.setting != settings {
                continue;
            }
            self.values[index] = lookup.find(index).await?;
            let Some(Found { value, .. }) = &self.values[index] else {
                continue;
            };
            let name = &credential.name;
            if credential.setting || value.as_str().contains("://") {
                self.secrets.extend(url_secrets(name, value.as_str(), credential.presumed || !credential.setting));
            }
            if !credential.setting {
                self.secrets.push(if credential.presumed { value.presumed(name) } else { value.named(name) });
            }
        }
        if let Execution::Http(http) = &definition.execution
            && let Some((user, password)) = http.basic
            && let Some(found) = &self.values[user]
            && let Some(text) = password.map_or(Some(""), |it| Some(self.values[it].as_ref()?.value.as_str()))
        {
            let name = &definition.credentials[password.unwrap_or(user)].name;
            self.secrets.push(Secret::from(basic_token(found.value.as_str(), text)).named(name));
        }
        Ok(())
    }

    /// A setting in place of an argument that was left out, held to that parameter's rules.
    pub fn as_argument(&self, definition: &Definition, position: usize, field: &Field) -> Result<Value> {
        let name = &definition.credentials[position].name;
        let refuse = |problem| auth_failed(name, format!("`{}` was left out, and {name} {problem}", field.name));
        let mut value = self.values[position].as_ref().ok_or_else(|| refuse("is not set"))?.value.as_str().into();
        validate::value(&field.schema, &mut value).map_err(|_| refuse("is not a valid value for it"))?;
        Ok(value)
    }

    /// Fails unless every credential that the tool can't do without was found.
    pub fn require(&self, lookup: &Lookup<'_>) -> Result<()> {
        lookup.refuse_stray_name()?;
        let declared = lookup.tool.definition().credentials.iter().zip(&self.values);
        let missing = declared.filter(|(credential, value)| !credential.optional && value.is_none());
        let names: Vec<_> = missing.map(|(credential, _)| credential.name.as_str()).collect();
        let Some(first) = names.first() else {
            return Ok(());
        };
        let place = match lookup.client.reads_environment() {
            true => "in the environment, on the client or on the call",
            false => "on the client or on the call",
        };
        let tool = lookup.options.parent.as_ref().map_or(lookup.tool, |parent| parent.tool()).name();
        Err(auth_failed(first, format!("`{tool}` needs {}, which is not set {place}", names.join(" and "))))
    }

    /// Tells the sources that the service refused their values. True if one can do better.
    pub async fn report_rejected(&self, tool: &Tool, client: &Client) -> bool {
        let mut renewed = false;
        for (credential, found) in tool.definition().credentials.iter().zip(&self.values) {
            if let Some(Found { value, source: Some(source) }) = found {
                let request = CredentialRequest::new(tool.name(), &credential.name);
                renewed |= client.0.sources[*source].rejected(request, value.as_str()).await;
            }
        }
        renewed
    }

    pub fn values(&self) -> &[Option<Found>] {
        &self.values
    }

    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    pub fn keep_secrets(&mut self, more: Vec<impl Into<Secret>>) {
        self.secrets.extend(more.into_iter().map(Into::into));
    }

    /// Keeps only the secrets that are too long to stand in ordinary data by chance.
    pub fn forget_short_secrets(&mut self) {
        self.secrets.retain(|secret| secret.as_str().len() >= 16);
    }

    pub fn redactor(&self) -> Redactor<'_> {
        Redactor::for_errors(&self.secrets)
    }

    pub fn data_redactor(&self) -> Redactor<'_> {
        Redactor::for_data(&self.secrets)
    }
}

/// What follows `Basic ` in an `Authorization` header.
pub(crate) fn basic_token(user: &str, password: &str) -> String {
    STANDARD.encode(format!("{user}:{password}"))
}

impl Client {
    /// Which credentials a tool needs, and whether this client can find each.
    pub async fn credential_status(&self, tool: &Tool) -> Result<Vec<CredentialStatus>> {
        let lookup = Lookup { tool, client: self, options: &Options::default() };
        let mut statuses = Vec::new();
        for (index, credential) in tool.definition().credentials.iter().enumerate() {
            let found = lookup.find(index).await?.is_some();
            statuses.push(CredentialStatus { name: credential.name.clone(), required: !credential.optional, found });
        }
        Ok(statuses)
    }
}
