//! Keeping literal secrets in an import's flags out of the files that it writes.

use matimo::{Error, ErrorCode, Result};
use matimo_spec::load::sounds_secret;

/// What `--not-secret` calls the part of a URL before its `@`.
const USER_INFO: &str = "userinfo";

#[derive(clap::Args)]
pub struct SecretFlags {
    /// Write the value of this header, variable, option or query parameter, although it looks like a secret; repeatable
    #[arg(long, value_name = "NAME")]
    not_secret: Vec<String>,
}

impl SecretFlags {
    /// Refuses a literal secret among headers or variables, or in `words`, which are a command line or a URL.
    /// The error names it, and does not repeat its value.
    pub fn check<'a>(&self, named: &'a [(String, String)], words: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let words: Vec<&str> = words.into_iter().map(String::as_str).collect();
        let mut pairs: Vec<(&str, &str)> = named.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        pairs.extend(options(&words));
        for text in named.iter().map(|(_, value)| value.as_str()).chain(words) {
            pairs.extend(options(&text.split_whitespace().collect::<Vec<_>>()));
            pairs.extend(assignments(text));
            pairs.extend(url_secret(text).map(|secret| (USER_INFO, secret)));
        }
        for (name, value) in pairs {
            let name = name.trim_start_matches('-');
            let is_allowed = self.not_secret.iter().any(|it| it.trim_start_matches('-').eq_ignore_ascii_case(name));
            if (name == USER_INFO || sounds_secret(name)) && is_literal(value) && !is_allowed {
                let place = if name == USER_INFO { "a URL's user info".to_owned() } else { format!("`{name}`") };
                let message = format!(
                    "{place} would write a secret into the definitions; name a credential in place of the value, as \
                     in `{{API_TOKEN}}`, and set that variable. If it is no secret, pass `--not-secret {name}`"
                );
                return Err(Error::new(ErrorCode::InvalidParameter, message));
            }
        }
        Ok(())
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// Whether there is a value, with no placeholder in it.
fn is_literal(value: &str) -> bool {
    let is_placeholder = |rest: &str| rest.trim_start_matches(is_name_char).starts_with('}');
    !value.is_empty() && !value.split('{').skip(1).any(is_placeholder)
}

/// Each `--name value`.
fn options<'a>(words: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let pairs = words.windows(2).map(|pair| (pair[0], pair[1]));
    pairs.filter(|(name, value)| name.starts_with('-') && !name.contains('=') && !value.starts_with("--")).collect()
}

/// Each `name=value` and `name: value`, as in an option, a query, a connection string, a header or JSON.
fn assignments(text: &str) -> Vec<(&str, &str)> {
    const QUOTES_AND_SPACE: [char; 3] = ['"', '\'', ' '];
    let pairs = text.match_indices(['=', ':']).filter_map(|(at, sign)| {
        let before = text[..at].trim_end_matches(QUOTES_AND_SPACE);
        let (lead, name) = before.split_at(before.trim_end_matches(is_name_char).len());
        let after = text[at + 1..].trim_start_matches(QUOTES_AND_SPACE);
        let value = after.split(|c: char| "&;,\"'".contains(c) || (c == ' ' && sign == "=")).next()?;
        // A colon also comes before a host's port and an image's tag.
        let is_address = sign == ":" && lead.ends_with(['/', '@', '.']);
        (!is_address).then_some((name, value))
    });
    pairs.collect()
}

/// A URL's password or, in an HTTP URL without one, its user name, which is then a key.
fn url_secret(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    // People leave a password's `/`, `?` or `#` unescaped, and its start then stands where a port would.
    let is_cut_short = !authority.contains(['@', '[']) && authority.split_once(':').is_some_and(|(_, it)| !is_port(it));
    let (user_info, _) = if is_cut_short { rest } else { authority }.rsplit_once('@')?;
    match user_info.split_once(':') {
        Some((_, password)) if !password.is_empty() => Some(password),
        _ => (scheme.ends_with("http") || scheme.ends_with("https")).then_some(user_info),
    }
}

fn is_port(text: &str) -> bool {
    text.parse::<u16>().is_ok() || text.starts_with('{')
}
