//! Which names are credentials, and which of those may be shown.

use heck::ToSnakeCase;

use super::authentication::Authentication;
use crate::Credential;
use crate::load::braces::placeholder_names;
use crate::load::findings::Findings;
use crate::load::keys;
use crate::load::source::Span;
use crate::load::table::{Item, Table};
use crate::load::yaml::Yaml;

const SECRET_WORDS: [&str; 9] =
    ["token", "key", "secret", "password", "credential", "credentials", "auth", "bearer", "apikey"];
const SETTING_ENDINGS: [&str; 7] = ["_URL", "_HOST", "_DOMAIN", "_VERSION", "_REGION", "_ID", "_SID"];
const MOST_CREDENTIALS: usize = 100;

/// What is known of a credential so far.
pub(super) struct Known {
    pub name: String,
    /// Where it is declared, unless only a placeholder names it.
    pub declared_at: Option<Span>,
    /// Its position in the definition, once something uses it.
    pub position: Option<usize>,
    /// It stands in the URL's origin or path, so no call can go without it.
    pub in_address: bool,
    pub is_user_name: bool,
    /// The file says outright that it is a secret.
    pub is_secret: bool,
    /// The file says outright that it is not.
    is_plain: bool,
    required: Option<bool>,
}

pub(super) struct Credentials<'a> {
    known: Vec<Known>,
    used: usize,
    required_by_default: bool,
    /// The placeholders in the `Authorization` header.
    in_authorization: Vec<&'a str>,
    findings: &'a Findings<'a>,
}

impl<'a> Credentials<'a> {
    /// Those that `credentials` and `authentication` name.
    pub fn listed(top: Table<'a>, authentication: &Authentication<'a>) -> Self {
        let headers = top.get("execution").and_then(|it| it.node.get("headers"));
        let in_authorization = (headers.into_iter().flat_map(|headers| headers.entries()))
            .filter(|header| header.key.eq_ignore_ascii_case("authorization"))
            .flat_map(|header| placeholder_names(header.value.spelling().unwrap_or_default()));
        let mut credentials = Self {
            known: Vec::new(),
            used: 0,
            required_by_default: authentication.required,
            in_authorization: in_authorization.take(MOST_CREDENTIALS).collect(),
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
                (known.declared_at, known.required) = (Some(item.node.at), required);
                (known.is_secret, known.is_plain) = (secret == Some(true), secret == Some(false));
            }
        }
        if let Some((name, at)) = authentication.username {
            credentials.add(name, at).is_user_name = true;
        }
        for (name, at) in [authentication.password, authentication.secret].into_iter().flatten() {
            credentials.add(name, at).is_secret = true;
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

    /// The position of the setting that `item` names. Its value becomes an argument, and is shown.
    pub fn setting(&mut self, item: Item<'_>) -> Option<usize> {
        let (name, at) = (variable(item)?, item.node.at);
        if !self.add(name, at).is_setting() {
            let help = format!("name a setting, which ends in one of {}", SETTING_ENDINGS.join(" "));
            item.error(format!("`{name}` is a secret, so it can't stand in for an argument"), help);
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

    pub fn is_optional(&self, position: usize) -> bool {
        (self.known.iter()).any(|it| it.position == Some(position) && self.may_be_absent(it))
    }

    fn may_be_absent(&self, known: &Known) -> bool {
        !known.in_address && !known.required.unwrap_or(self.required_by_default)
    }

    fn add(&mut self, name: &str, at: Span) -> &mut Known {
        let index = self.known.iter().position(|known| known.name == name);
        let index = index.unwrap_or_else(|| {
            if self.known.len() == MOST_CREDENTIALS {
                let message = format!("the tool has more than {MOST_CREDENTIALS} credentials");
                let help = "write `{{NAME}}` where the braces are meant as text";
                self.findings.error(at, message, help);
                self.known.pop();
            }
            self.known.push(Known {
                name: name.to_owned(),
                declared_at: None,
                position: None,
                in_address: false,
                is_user_name: false,
                is_secret: false,
                is_plain: false,
                required: None,
            });
            self.known.len() - 1
        });
        &mut self.known[index]
    }

    /// The credentials that are used, each at its position.
    pub fn finish(&self) -> Vec<Credential> {
        let mut used: Vec<_> = self.known.iter().filter(|it| it.position.is_some()).collect();
        used.sort_by_key(|known| known.position);
        let finished = used.into_iter().map(|known| Credential {
            name: known.name.clone(),
            setting: known.is_setting(),
            optional: self.may_be_absent(known),
        });
        finished.collect()
    }
}

impl Known {
    fn is_setting(&self) -> bool {
        let capitals = self.name.to_uppercase();
        let may_be_shown =
            self.in_address || self.is_user_name || SETTING_ENDINGS.iter().any(|end| capitals.ends_with(end));
        let looks_plain = may_be_shown && !has_secret_word(&self.name) && !capitals.contains("WEBHOOK");
        (self.is_plain || looks_plain) && !self.is_secret
    }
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

fn is_all_caps(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn has_secret_word(name: &str) -> bool {
    // Capitals can't show where a word starts, as in `BOTTOKEN`.
    let is_run_together =
        |word: &str| is_all_caps(name) && ["token", "secret", "password"].iter().any(|end| word.ends_with(end));
    (name.to_snake_case().split('_')).any(|it| SECRET_WORDS.contains(&it) || is_run_together(it))
}
