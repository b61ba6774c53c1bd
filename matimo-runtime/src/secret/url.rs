//! The secrets that a URL can carry: its user name and password, its path and its query. A
//! database's connection string goes by the same names, so it is read here too.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::Secret;
use super::mask::MASK;

/// Where the password is in a URL such as `postgres://user:password@host/db`.
pub(crate) fn url_password(url: &str) -> Option<Range<usize>> {
    let user_info = user_info(url)?;
    Some(user_info.start + url[user_info.clone()].find(':')? + 1..user_info.end)
}

fn user_info(url: &str) -> Option<Range<usize>> {
    // A password may hold an unescaped `/` or `@`, so it runs to the last `@`.
    let end = url.rfind('@')?;
    // Without a scheme, only a `:` tells `user:password@host` from an email address.
    let start = url[..end].find("://").map(|at| at + 3).or_else(|| url[..end].contains(':').then_some(0))?;
    let user = url[start..end].split(':').next()?;
    (!user.contains(['/', '?', '#'])).then_some(start..end)
}

/// What follows the host, from its `/` or `?`. A value without a scheme may be a host and a path.
fn after_host(url: &str) -> &str {
    let host = user_info(url).map(|it| it.end).or_else(|| Some(url.find("://")? + 3)).unwrap_or_default();
    url[host..].find(['/', '?', '#']).map_or("", |start| &url[host + start..])
}

/// Whether there are `key=value` pairs where a URL has its host, as in `host=db password=…`.
fn is_connection_string(value: &str) -> bool {
    let info = user_info(value).unwrap_or_default();
    let user = value[info.clone()].split(':').next().unwrap_or_default();
    let host = &value[info.end..value.len() - after_host(value).len()];
    user.contains('=') || host.contains('=')
}

/// The values of a connection string's pairs whose keys name a secret.
fn secret_pairs(value: &str) -> impl Iterator<Item = &str> {
    let separator = if value.contains(';') { ';' } else { ' ' };
    value.split(separator).filter_map(|pair| {
        let (key, value) = pair.split_once('=')?;
        let key = key.to_ascii_lowercase();
        let is_secret = ["pass", "pwd", "key", "secret", "token"].iter().any(|word| key.contains(word));
        is_secret.then(|| value.trim().trim_matches(['\'', '"', '{', '}'])).filter(|value| !value.is_empty())
    })
}

/// A setting as a preview shows it: without a URL's user name and password and, if `hides_path`,
/// without what follows its host.
pub(crate) fn shown_setting(value: &str, hides_path: bool) -> String {
    if hides_path && is_connection_string(value) {
        return MASK.to_owned();
    }
    let mut shown = value.to_owned();
    let rest = after_host(value);
    if hides_path && rest.len() > 1 {
        shown.replace_range(value.len() - rest.len() + 1.., MASK);
    }
    if let Some(user_info) = user_info(value) {
        shown.replace_range(user_info, MASK);
    }
    shown
}

/// Whether this is only a scheme, a host and a port, as most settings are.
fn is_bare_origin(value: &str) -> bool {
    let host = value.strip_prefix("https://").or_else(|| value.strip_prefix("http://")).unwrap_or(value);
    host.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b':'))
}

/// The parts of the credential `name` that a service may echo on their own, if it is a URL.
pub(crate) fn url_secrets(name: &str, value: &str, hides_path: bool) -> Vec<Secret> {
    let decoded = |text: &str| Secret::from(percent_decode_str(text).decode_utf8_lossy());
    let mut secrets = Vec::new();
    if is_bare_origin(value) {
        return secrets;
    }
    if hides_path && is_connection_string(value) {
        secrets.extend([value].into_iter().chain(secret_pairs(value)).map(|part| Secret::from(part).named(name)));
    }
    match user_info(value).map(|range| &value[range]).map(|info| info.split_once(':').unwrap_or((info, ""))) {
        Some((key, "")) => secrets.push(decoded(key).named(name)),
        Some((user, password)) => {
            secrets.push(decoded(password).named(name));
            secrets.extend(Some(decoded(user).presumed(name)).filter(|user| user.name.is_some()));
        }
        None => {}
    }
    let rest = after_host(value).trim_end_matches('/');
    if hides_path && rest.len() > 1 {
        // Most paths are no secret, and every link in a reply starts with them.
        secrets.extend(rest.split('?').filter(|part| part.len() > 1).map(decoded));
        let pieces = rest.split(['/', '?', '&', '=', '#']).map(|piece| decoded(piece).presumed(name));
        secrets.extend(pieces.filter(|piece| piece.name.is_some()));
    }
    secrets
}
