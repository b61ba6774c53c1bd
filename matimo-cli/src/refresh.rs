//! OAuth2 refresh for the services whose access tokens last an hour, set up by variables.

use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use matimo::__private::unpoisoned;
use matimo::{
    BoxFuture, Client, ClientBuilder, CredentialRequest, CredentialSource, Error, ErrorCode, OAuthRefresh,
    OAuthRefreshBuilder, Result,
};

use crate::commands::run_until_interrupted;
use crate::config_flags::variable;

struct Service {
    /// What the service's variables start with.
    prefix: &'static str,
    preset: fn(&Service) -> OAuthRefreshBuilder,
}

const SERVICES: [Service; 2] = [
    Service { prefix: "GMAIL", preset: |service| OAuthRefresh::google(service.credential()) },
    Service {
        prefix: "MICROSOFT_GRAPH",
        preset: |service| {
            OAuthRefresh::microsoft(service.credential(), service.value("TENANT_ID").as_deref().unwrap_or("common"))
        },
    },
];

const SUFFIXES: [&str; 5] = ["REFRESH_TOKEN", "REFRESH_TOKEN_FILE", "CLIENT_ID", "CLIENT_SECRET", "TENANT_ID"];

/// The sources that write to a file, which the program waits for before it exits.
static STORING: Mutex<Vec<OAuthRefresh>> = Mutex::new(Vec::new());

/// Adds a source for each service that has a refresh token. Their requests go by `routes`.
pub fn add_sources(mut client: ClientBuilder, routes: &Client) -> ClientBuilder {
    for service in &SERVICES {
        client = match service.source(routes) {
            Ok(None) => client,
            Ok(Some(source)) => client.credential_source(OperatorOnly(source)),
            // A mistake in one service's variables fails only the tools that need it.
            Err(error) => client.credential_source(move |request: CredentialRequest| {
                std::future::ready(if request.name == service.credential() { Err(error.clone()) } else { Ok(None) })
            }),
        };
    }
    client
}

/// The variables hold the operator's own sign-in, which is not shared with the users of a server.
struct OperatorOnly(OAuthRefresh);

impl CredentialSource for OperatorOnly {
    fn get(&self, request: CredentialRequest) -> BoxFuture<'_, Result<Option<String>>> {
        if request.principal.is_some() { Box::pin(async { Ok(None) }) } else { self.0.get(request) }
    }

    fn rejected<'a>(&'a self, request: CredentialRequest, value: &'a str) -> BoxFuture<'a, bool> {
        self.0.rejected(request, value)
    }
}

/// The variables that are set for refreshing this credential.
pub fn variables_for(credential: &str) -> Vec<String> {
    let services = SERVICES.iter().filter(|service| service.credential() == credential);
    services.flat_map(|service| SUFFIXES.map(|suffix| service.find(suffix))).flatten().map(|(name, _)| name).collect()
}

/// Lets a refresh that a dropped call started write its new token.
pub fn settle() -> Result<()> {
    let sources = std::mem::take(&mut *unpoisoned(STORING.lock()));
    let outcomes: Vec<_> = sources.iter().map(|source| run_until_interrupted(source.settle())).collect();
    outcomes.into_iter().collect()
}

impl Service {
    fn credential(&self) -> String {
        format!("{}_ACCESS_TOKEN", self.prefix)
    }

    /// The variable's name and value. As for any credential, `MATIMO_` wins and empty is unset.
    fn find(&self, suffix: &str) -> Option<(String, String)> {
        ["MATIMO_", ""].iter().find_map(|start| {
            let name = format!("{start}{}_{suffix}", self.prefix);
            let value = variable(&name)?;
            Some((name, value))
        })
    }

    fn value(&self, suffix: &str) -> Option<String> {
        self.find(suffix).map(|(_, value)| value)
    }

    fn source(&self, routes: &Client) -> Result<Option<OAuthRefresh>> {
        let prefix = self.prefix;
        let refused = |problem: String| {
            Error::new(ErrorCode::AuthFailed, format!("can't refresh {}: {problem}", self.credential()))
        };
        let builder = (self.preset)(self).with(routes);
        let (builder, stores) = match (self.value("REFRESH_TOKEN"), self.value("REFRESH_TOKEN_FILE")) {
            (None, None) => return Ok(None),
            (Some(token), None) => (builder.refresh_token(token), false),
            // The path is not shown, in case the token itself was put there.
            (None, Some(path)) => match from_file(builder, Path::new(&path)) {
                Ok(builder) => (builder, true),
                Err(error) => return Err(refused(format!("{prefix}_REFRESH_TOKEN_FILE can't be read: {error}"))),
            },
            _ => return Err(refused(format!("set {prefix}_REFRESH_TOKEN or {prefix}_REFRESH_TOKEN_FILE, not both"))),
        };
        let id = self.value("CLIENT_ID").ok_or_else(|| refused(format!("{prefix}_CLIENT_ID is not set")))?;
        let secret = self.value("CLIENT_SECRET");
        let source = secret.into_iter().fold(builder.client_id(id), OAuthRefreshBuilder::client_secret).build()?;
        unpoisoned(STORING.lock()).extend(stores.then(|| source.clone()));
        Ok(Some(source))
    }
}

fn from_file(builder: OAuthRefreshBuilder, path: &Path) -> std::io::Result<OAuthRefreshBuilder> {
    // So that a link's target is replaced, and not the link.
    let path = path.canonicalize()?;
    let builder = builder.refresh_token(std::fs::read_to_string(&path)?.trim_start_matches('\u{feff}'));
    Ok(builder.on_rotation(move |token| std::future::ready(replace_file(&path, &token))))
}

/// All at once, so that a crash leaves one whole token. On Unix only the owner can read the new file.
fn replace_file(path: &Path, token: &str) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    writeln!(file, "{token}")?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_user_of_a_server_is_not_lent_the_operators_token() {
        let source = OAuthRefresh::builder("API_TOKEN", "http://127.0.0.1:0/token").client_id("app").refresh_token("r");
        let mut request = CredentialRequest::new("t", "API_TOKEN");
        request.principal = Some(matimo::Principal::new("ada"));
        assert_eq!(OperatorOnly(source.build().unwrap()).get(request).await.unwrap(), None);
    }
}
