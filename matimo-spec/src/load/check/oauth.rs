//! The `oauth` block, which says where an access token comes from.

use heck::ToShoutySnakeCase;

use super::credentials::variable;
use crate::load::braces::placeholder_names;
use crate::load::keys;
use crate::load::table::{Item, Table};
use crate::load::yaml::{Node, Yaml};
use crate::{Grant, OAuth};

/// The flows set these themselves, and their safety depends on it.
#[rustfmt::skip]
const RESERVED_PARAMS: [&str; 11] = [
    "client_id", "client_secret", "code", "code_challenge", "code_challenge_method", "code_verifier", "grant_type",
    "redirect_uri", "response_type", "scope", "state",
];

/// The block of the provider `name`, without its credential's position.
pub(super) fn read(top: Table<'_>, name: &str) -> Option<OAuth> {
    let table = top.table("oauth", &keys::OAUTH)?;
    let endpoint = |key| table.get(key).and_then(endpoint);
    let credential = |key| table.get(key).and_then(variable).map(str::to_owned);
    let usual = named(name);
    let mut oauth = OAuth {
        token_url: endpoint("token_url").unwrap_or_default(),
        authorization_url: endpoint("authorization_url"),
        device_authorization_url: endpoint("device_authorization_url"),
        revocation_url: endpoint("revocation_url"),
        scope: words(table, "scopes").join(table.text("scope_separator").unwrap_or(" ")),
        client_id: credential("client_id_env").unwrap_or(usual.client_id),
        client_secret: credential("client_secret_env").unwrap_or(usual.client_secret),
        basic: table.choice("client_authentication") == Some("basic"),
        authorization_params: params(table, "authorization_params"),
        token_params: params(table, "token_params"),
        token_types: words(table, "token_types"),
        grant: grant(table),
        ..usual
    };
    oauth.defaults = defaults(table, &oauth);
    Some(oauth)
}

/// The same from `provider`, as Matimo's other SDKs write it. They allow keys of any name there.
pub(super) fn read_matimo(provider: &Node<'_>, name: &str) -> Option<OAuth> {
    let endpoint = |key| Some(provider.get("endpoints")?.get(key)?.spelling()?.trim().to_owned());
    let scopes: Vec<_> = match provider.get("defaultScopes").map(|scopes| &scopes.value) {
        Some(Yaml::List(scopes)) => scopes.iter().filter_map(Node::spelling).collect(),
        _ => Vec::new(),
    };
    Some(OAuth {
        token_url: endpoint("tokenUrl")?,
        authorization_url: Some(endpoint("authorizationUrl")?),
        revocation_url: endpoint("revokeUrl"),
        scope: scopes.join(" "),
        ..named(provider.get("name").and_then(Node::spelling).unwrap_or(name))
    })
}

fn named(provider: &str) -> OAuth {
    let prefix = provider.to_lowercase().to_shouty_snake_case();
    OAuth {
        provider: provider.to_owned(),
        client_id: format!("{prefix}_CLIENT_ID"),
        client_secret: format!("{prefix}_CLIENT_SECRET"),
        ..OAuth::default()
    }
}

fn endpoint(item: Item<'_>) -> Option<String> {
    let url = item.word()?;
    let host = url.strip_prefix("http://").and_then(|rest| rest.split('/').next());
    let is_loopback = |host: &str| {
        let after = ["localhost", "127.0.0.1", "[::1]"].iter().find_map(|name| host.strip_prefix(name));
        after.is_some_and(|port| port.is_empty() || port.starts_with(':'))
    };
    if !url.starts_with("https://") && !url.starts_with('{') && !host.is_some_and(is_loopback) {
        let help = "write the whole URL, or start it with a setting, as in `'{ISSUER_URL}/token'`";
        item.error(format!("`{}` must start with `https://`, since secrets are sent there", item.name), help);
    } else if url.contains(|c: char| c.is_whitespace() || c == '#') {
        item.error(format!("`{}` holds a space or a `#`", item.name), "write the URL alone");
    } else if let Some(name) = placeholder_names(url).find(|name| name.contains(char::is_lowercase)) {
        let help = format!("write a setting in capitals, as in `{{{}}}`", name.to_uppercase());
        item.error(format!("an argument such as `{{{name}}}` can't be used in an OAuth endpoint"), help);
    }
    Some(url.to_owned())
}

fn grant(table: Table<'_>) -> Grant {
    let needing = |url, grant| {
        if table.get(url).is_none() {
            table.missing(url, "https://example.com/oauth/authorize");
        }
        grant
    };
    match table.choice("grant") {
        Some("authorization_code") => needing("authorization_url", Grant::AuthorizationCode),
        Some("device_code") => needing("device_authorization_url", Grant::DeviceCode),
        None if table.get("authorization_url").is_some() => Grant::AuthorizationCode,
        None if table.get("device_authorization_url").is_some() => Grant::DeviceCode,
        _ => Grant::ClientCredentials,
    }
}

fn words(table: Table<'_>, key: &'static str) -> Vec<String> {
    let items = table.get(key).map(Item::one_or_more).unwrap_or_default();
    items.into_iter().filter_map(Item::word).map(str::to_owned).collect()
}

fn params(table: Table<'_>, key: &'static str) -> Vec<(String, String)> {
    let pairs = table.get(key).into_iter().flat_map(Item::map).filter_map(|(at, item)| {
        if RESERVED_PARAMS.contains(&item.name) {
            let help = "remove it; scopes go under `scopes`, and the rest is filled in";
            item.findings.error(at, format!("`{}` is set by the OAuth flow itself", item.name), help);
        }
        Some((item.name.to_owned(), item.text()?.to_owned()))
    });
    pairs.collect()
}

fn defaults(table: Table<'_>, oauth: &OAuth) -> Vec<(String, String)> {
    let optional = [&oauth.authorization_url, &oauth.device_authorization_url, &oauth.revocation_url];
    let urls = optional.into_iter().flatten().chain([&oauth.token_url]);
    let settings: Vec<_> = urls.flat_map(|url| placeholder_names(url)).collect();
    let pairs = table.get("defaults").into_iter().flat_map(Item::map).filter_map(|(at, item)| {
        if !settings.contains(&item.name) {
            let help = format!("write `{{{}}}` in a URL, or remove the default", item.name);
            item.findings.error(at, format!("no OAuth endpoint uses the setting `{}`", item.name), help);
        }
        Some((item.name.to_owned(), item.word()?.to_owned()))
    });
    pairs.collect()
}
