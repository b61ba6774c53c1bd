//! The order in which a credential is looked for.

use super::lookup::{Found, Lookup};
use super::source::CredentialStatus;
use crate::error::Result;

/// The tool's credential at this position.
pub(super) async fn find(lookup: &Lookup<'_>, position: usize) -> Result<Option<Found>> {
    #[cfg(feature = "oauth")]
    if let Some(account) = super::oauth::Account::of(lookup).filter(|account| account.oauth.credential == position) {
        return Box::pin(account.find()).await;
    }
    lookup.find(&lookup.definition.credentials[position].name, Some(position)).await
}

pub(crate) async fn statuses(lookup: &Lookup<'_>) -> Result<Vec<CredentialStatus>> {
    let mut statuses = Vec::new();
    for (position, credential) in lookup.definition.credentials.iter().enumerate() {
        let found = find(lookup, position).await?.is_some();
        statuses.push(CredentialStatus { name: credential.name.clone(), required: !credential.optional, found });
    }
    Ok(statuses)
}
