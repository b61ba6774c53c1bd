//! The credentials of one call, and the secrets that must not be shown.

use matimo_spec::{Definition, Execution, Field, validate};
use serde_json::Value;

use super::lookup::{Lookup, Origin};
#[cfg(feature = "oauth")]
use super::oauth::Account;
use super::search;
use crate::error::{Error, Result};
use crate::render::basic_token;
use crate::secret::{Redactor, Secret, url_secrets};

/// The credentials of one call, in the definition's order.
#[derive(Clone, Default)]
pub(crate) struct Credentials {
    values: Vec<Option<Secret>>,
    /// Where the values that could be renewed came from, and their positions.
    origins: Vec<(Origin, usize)>,
    /// Everything that must not be shown: secrets, earlier values of them, and their derivatives.
    secrets: Vec<Secret>,
}

impl Credentials {
    pub fn new(definition: &Definition) -> Self {
        Self { values: vec![None; definition.credentials.len()], ..Self::default() }
    }

    /// Looks up either the settings or the secrets.
    pub async fn fetch(&mut self, lookup: &Lookup<'_>, settings: bool) -> Result<()> {
        let definition = lookup.definition;
        for (index, credential) in definition.credentials.iter().enumerate() {
            if credential.setting != settings {
                continue;
            }
            let found = search::find(lookup, index).await?;
            self.origins.retain(|(_, given)| *given != index);
            self.origins.extend(found.iter().filter(|it| it.origin != Origin::Nobody).map(|it| (it.origin, index)));
            self.values[index] = found.map(|found| found.value);
            let Some(value) = &self.values[index] else {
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
            && let Some(text) = password.map_or(Some(""), |it| Some(self.values[it].as_ref()?.as_str()))
        {
            let name = &definition.credentials[password.unwrap_or(user)].name;
            self.secrets.push(Secret::from(basic_token(found.as_str(), text)).named(name));
        }
        Ok(())
    }

    /// A setting in place of an argument that was left out, held to that parameter's rules.
    pub fn as_argument(&self, definition: &Definition, position: usize, field: &Field) -> Result<Value> {
        let name = &definition.credentials[position].name;
        let refuse = |problem| Error::credential(name, format!("`{}` was left out, and {name} {problem}", field.name));
        let mut value = self.values[position].as_ref().ok_or_else(|| refuse("is not set"))?.as_str().into();
        validate::value(&definition.types, &field.schema, &mut value)
            .map_err(|_| refuse("is not a valid value for it"))?;
        Ok(value)
    }

    /// Fails unless every credential that the tool can't do without was found.
    pub fn require(&self, lookup: &Lookup<'_>) -> Result<()> {
        lookup.refuse_stray_name()?;
        let declared = lookup.definition.credentials.iter().zip(&self.values);
        let missing = declared.filter(|(credential, value)| !credential.optional && value.is_none());
        let names: Vec<_> = missing.map(|(credential, _)| credential.name.as_str()).collect();
        let Some(first) = names.first() else {
            return Ok(());
        };
        let place = match lookup.variables.is_some() {
            true => "in the environment, on the client or on the call",
            false => "on the client or on the call",
        };
        let tool = lookup.step_of.unwrap_or(&lookup.definition.name);
        let error =
            Error::credential(first, format!("`{tool}` needs {}, which is not set {place}", names.join(" and ")));
        #[cfg(feature = "oauth")]
        if let Some(account) = Account::of(lookup).filter(|account| names.contains(&account.credential())) {
            return Err(account.advise(error));
        }
        Err(error)
    }

    /// Says that the service refused the values. True if a source can do better. If none can, and
    /// a user had signed in, `refusal` comes to say that they must do so again.
    #[cfg_attr(not(feature = "oauth"), expect(unused_variables))]
    pub async fn report_rejected(&self, lookup: &Lookup<'_>, refusal: &mut Error) -> bool {
        let mut renewed = false;
        for &(origin, index) in &self.origins {
            let value = self.values[index].as_ref().map_or("", Secret::as_str);
            match origin {
                Origin::Source(source) => {
                    let request = lookup.request(&lookup.definition.credentials[index].name);
                    renewed |= lookup.sources[source].rejected(request, value).await;
                }
                #[cfg(feature = "oauth")]
                Origin::OAuth => {
                    let Some(account) = Account::of(lookup) else { continue };
                    match Box::pin(account.reject(value)).await {
                        Ok(true) => renewed = true,
                        Ok(false) if account.needs_user() => *refusal = account.advise(refusal.clone()),
                        _ => {}
                    }
                }
                Origin::Nobody => {}
            }
        }
        renewed
    }

    pub fn values(&self) -> &[Option<Secret>] {
        &self.values
    }

    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    pub fn keep_secrets(&mut self, more: Vec<impl Into<Secret>>) {
        self.secrets.extend(more.into_iter().map(Into::into));
    }

    /// Keeps only the secrets that are too long to stand in ordinary data by chance.
    #[cfg(feature = "handlers")]
    pub fn forget_short_secrets(&mut self) {
        self.secrets.retain(|secret| secret.as_str().len() >= 16);
    }

    pub fn redactor(&self) -> Redactor<'_> {
        Redactor::for_errors(&self.secrets)
    }

    pub fn into_secrets(self) -> Vec<Secret> {
        self.secrets
    }
}
