//! Which names are credentials, and which of those may be shown.

use heck::ToSnakeCase;

use super::authentication::{Authentication, Scheme};
use super::provider::Provider;
use crate::load::braces::placeholder_names;
use crate::load::findings::Findings;
use crate::load::keys;
use crate::load::source::Span;
use crate::load::table::{Item, Table};
use crate::load::yaml::Yaml;
use crate::{Credential, Http, Part, Template};

const SECRET_WORDS: [&str; 9] =
    ["token", "key", "secret", "password", "credential", "credentials", "auth", "bearer", "apikey"];
const SETTING_ENDINGS: [&str; 7] = ["_URL", "_HOST", "_DOMAIN", "_VERSION", "_REGION", "_ID", "_SID"];
/// A name with one of these words is never a setting, although a parameter may have it.
const SENSITIVE_WORDS: [&str; 10] =
    ["session", "sess", "cookie", "hook", "pass", "passwd", "pwd", "pat", "jwt", "signature"];
/// Nor is a name that ends in one of these, even inside a word, as `PGPASS` does.
const SENSITIVE_ENDINGS: [&str; 10] =
    ["authorization", "cookie", "key", "pass", "passphrase", "passwd", "password", "pwd", "secret", "token"];
const MAX_CREDENTIALS: usize = 100;

/// What is known of a credential so far.
#[derive(Default)]
pub(super) struct Known {
    pub name: String,
    /// Where it is declared, unless only a placeholder names it.
    pub declared_at: Option<Span>,
    /// Its position in the definition, once something uses it.
    pub position: Option<usize>,
    /// It stands in the URL's origin or path, so no call can go without it.
    pub in_address: bool,
    in_origin: bool,
    /// It is sent in a header or the query, where services take their keys.
    in_key_position: bool,
    is_user_name: bool,
    /// It stands in for an argument, and so is shown.
    is_argument: bool,
    /// The file says outright that it is a secret.
    pub is_secret: bool,
    /// The file says outright that it is not.
    is_plain: bool,
    required: Option<bool>,
}

/// What a provider file says of a credential, for the tools that use it.
#[derive(Clone, PartialEq)]
pub(super) struct Declared {
    name: String,
    is_secret: bool,
    is_plain: bool,
    required: Option<bool>,
}

pub(super) struct Credentials<'a> {
    inherited: Vec<Declared>,
    known: Vec<Known>,
    used: usize,
    required_by_default: bool,
    /// The placeholders in the `Authorization` header.
    in_authorization: Vec<&'a str>,
    findings: &'a Findings<'a>,
}

impl<'a> Credentials<'a> {
    /// Those that `credentials` and `authentication` name.
    pub fn listed(top: Table<'a>, authentication: &Authentication<'a>, provider: &Provider) -> Self {
        let headers = top.get("execution").and_then(|it| it.node.get("headers"));
        let in_authorization = (headers.into_iter().flat_map(|headers| headers.entries()))
            .filter(|header| header.key.eq_ignore_ascii_case("authorization"))
            .flat_map(|header| placeholder_names(header.value.spelling().unwrap_or_default()));
        let mut credentials = Self {
            inherited: provider.credentials.clone(),
            known: Vec::new(),
            used: 0,
            required_by_default: !authentication.scheme.is_optional,
            in_authorization: in_authorization.take(MAX_CREDENTIALS).collect(),
            findings: top.item.findings,
        };
        for item in top.list("credentials") {
            let (name, required, secret) = match item.node.value {
                Yaml::Map(_) => match item.table(&keys::CREDENTIAL) {
                    Some(table) => (table.get("name"), table.flag("required"), table.flag("secret")),
                    None => continue,
                },
                _ => (Some(item), None, None),
            };
            if let Some(name) = name.and_then(variable) {
                let known = credentials.add(name, item.node.at);
                (known.declared_at, known.required) = (Some(item.node.at), required.or(known.required));
                if let Some(secret) = secret {
                    (known.is_secret, known.is_plain) = (secret, !secret);
                }
            }
        }
        let Scheme { username, password, secret, .. } = &authentication.scheme;
        if let Some(name) = username {
            let user = credentials.add(name, authentication.at("username_env"));
            user.is_user_name = true;
            // Without a password, the user name is the key.
            user.is_secret |= password.is_none();
        }
        for name in [password, secret].into_iter().flatten() {
            credentials.add(name, authentication.at("type")).is_secret = true;
        }
        credentials
    }

    /// Takes a declared parameter as a credential, if it is one.
    pub fn take_parameter(&mut self, name: &str, at: Span, is_secret: bool) -> bool {
        let is_credential = is_secret
            || is_all_caps(name) && has_secret_word(name)
            || self.in_authorization.contains(&name)
            || self.has(name);
        if is_credential {
            let known = self.add(name, at);
            known.declared_at = Some(at);
            known.is_secret |= is_secret;
        }
        is_credential
    }

    pub fn has(&self, name: &str) -> bool {
        self.known.iter().any(|known| known.name == name)
    }

    pub fn known(&self) -> &[Known] {
        &self.known
    }

    pub fn any_used(&self) -> bool {
        self.used > 0
    }

    pub fn is_used(&self, name: &str) -> bool {
        (self.known.iter()).any(|known| known.name == name && known.position.is_some())
    }

    /// The position of a credential that the tool turns out to need.
    pub fn position(&mut self, name: &str, at: Span) -> usize {
        let next = self.used;
        let position = *self.add(name, at).position.get_or_insert(next);
        self.used = next.max(position + 1);
        position
    }

    /// The position of a credential that a call can do without.
    pub fn optional(&mut self, name: &str, at: Span) -> usize {
        self.add(name, at).required.get_or_insert(false);
        self.position(name, at)
    }

    /// The position of the setting that `item` names. Its value becomes an argument, and is shown.
    pub fn setting(&mut self, item: Item<'_>) -> Option<usize> {
        let (name, at) = (variable(item)?, item.node.at);
        let known = self.add(name, at);
        known.is_argument = true;
        if !known.is_setting() {
            let endings = SETTING_ENDINGS.join(" ");
            let help = format!("name a setting, which ends in one of {endings}, or list it with `secret: false`");
            item.error(format!("`{name}` is a secret, so it can't be an argument's default"), help);
        }
        Some(self.position(name, at))
    }

    /// A handler may ask for any credential that the file names.
    pub fn use_all(&mut self) {
        for known in self.known.iter_mut().filter(|known| known.position.is_none()) {
            known.position = Some(self.used);
            self.used += 1;
        }
    }

    pub fn mark_in_address(&mut self, position: usize) {
        for known in &mut self.known {
            known.in_address |= known.position == Some(position);
        }
    }

    /// Notes where the finished request has each credential, which tells settings from secrets.
    pub fn note_places(&mut self, http: &Http) {
        let headers = http.headers.iter().map(|(_, value)| value);
        let keyed: Vec<_> = headers.chain(http.query.iter().filter_map(|pair| pair.1.as_ref())).collect();
        for known in &mut self.known {
            let Some(position) = known.position else { continue };
            let is_in = |template: &Template| template.0.contains(&Part::Credential(position));
            known.in_origin = is_in(&http.origin);
            known.in_key_position = keyed.iter().any(|template| is_in(template));
        }
    }

    pub fn is_optional(&self, position: usize) -> bool {
        (self.known.iter()).any(|it| it.position == Some(position) && self.may_be_absent(it))
    }

    fn may_be_absent(&self, known: &Known) -> bool {
        !known.in_address && !known.required.unwrap_or(self.required_by_default)
    }

    fn add(&mut self, name: &str, at: Span) -> &mut Known {
        let index = self.known.iter().position(|known| known.name == name);
        let index = index.unwrap_or_else(|| {
            if self.known.len() == MAX_CREDENTIALS {
                let message = format!("the tool has more than {MAX_CREDENTIALS} credentials");
                let help = "write `{{NAME}}` where the braces are meant as text";
                self.findings.error(at, message, help);
                self.known.pop();
            }
            let mut known = Known { name: name.to_owned(), ..Known::default() };
            if let Some(said) = self.inherited.iter().find(|declared| declared.name == name) {
                (known.is_secret, known.is_plain, known.required) = (said.is_secret, said.is_plain, said.required);
            }
            self.known.push(known);
            self.known.len() - 1
        });
        &mut self.known[index]
    }

    /// What a provider file and those further out say, the nearest first.
    pub fn declared(&self) -> Vec<Declared> {
        let own = self.known.iter().map(|&Known { ref name, is_secret, is_plain, required, .. }| Declared {
            name: name.clone(),
            is_secret,
            is_plain,
            required,
        });
        own.chain(self.inherited.iter().cloned()).collect()
    }

    /// The credentials that are used, each at its position.
    pub fn finish(&self) -> Vec<Credential> {
        let mut used: Vec<_> = self.known.iter().filter(|it| it.position.is_some()).collect();
        used.sort_by_key(|known| known.position);
        let finished = used.into_iter().map(|known| Credential {
            name: known.name.clone(),
            setting: known.is_setting(),
            presumed: known.is_presumed(),
            optional: self.may_be_absent(known),
        });
        finished.collect()
    }
}

impl Known {
    /// When in doubt, it is not.
    fn is_setting(&self) -> bool {
        let is_id = self.ends_with(&["_ID", "_SID"]);
        let may_be_key = is_id && self.in_key_position && !self.is_argument;
        let looks_plain = self.in_origin || self.ends_with(&SETTING_ENDINGS) && !may_be_key;
        !self.is_secret && (self.is_plain || looks_plain && !self.sounds_secret())
    }

    /// Whether nothing in the file says what it is, although it stands where plain values often do.
    fn is_presumed(&self) -> bool {
        let is_stated = self.is_secret || self.is_plain || self.is_argument || self.sounds_secret();
        !is_stated && (self.in_address || self.is_user_name || self.ends_with(&SETTING_ENDINGS))
    }

    fn ends_with(&self, endings: &[&str]) -> bool {
        let capitals = self.name.to_uppercase();
        endings.iter().any(|end| capitals.ends_with(end))
    }

    fn sounds_secret(&self) -> bool {
        sounds_secret(&self.name)
    }
}

/// Whether a name such as `GITHUB_PAT`, `PGPASS` or `x-api-key` suggests that its value is a secret.
pub fn sounds_secret(name: &str) -> bool {
    let words = name.to_snake_case();
    let is_sensitive = |word: &str| SENSITIVE_WORDS.contains(&word) || word.contains("webhook");
    has_secret_word(name)
        || words.split('_').any(is_sensitive)
        || SENSITIVE_ENDINGS.iter().any(|ending| words.ends_with(ending))
}

/// The name of a credential. A value here may well be the secret itself, so it is not repeated.
pub(super) fn variable(item: Item<'_>) -> Option<&str> {
    let name = item.word()?;
    if !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        let message = format!("`{}` takes the name of a variable", item.name);
        item.error(message, "write only the name, as in `API_TOKEN`, without braces or `$`");
        return None;
    }
    Some(name)
}

/// Whether a placeholder that names no parameter is a credential.
pub(super) fn is_credential_name(name: &str) -> bool {
    is_all_caps(name) || has_secret_word(name)
}

pub(super) fn is_all_caps(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn has_secret_word(name: &str) -> bool {
    // Capitals can't show where a word starts, as in `BOTTOKEN`.
    let is_run_together =
        |word: &str| is_all_caps(name) && ["token", "secret", "password"].iter().any(|end| word.ends_with(end));
    (name.to_snake_case().split('_')).any(|it| SECRET_WORDS.contains(&it) || is_run_together(it))
}
