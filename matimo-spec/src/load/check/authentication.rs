//! The `authentication` block, which sends a credential where no template does.

use std::cell::OnceCell;

use super::body;
use super::credentials::variable;
use super::http::{check_header_name, header};
use super::provider::Provider;
use super::scope::Scope;
use crate::load::findings::Warning;
use crate::load::keys;
use crate::load::source::Span;
use crate::load::table::{Item, Table};
use crate::{AwsSigV4, Http, Method, Part, QueryPair, Template};

/// What a block says. A provider's is handed on to its tools.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scheme {
    kind: Option<&'static str>,
    location: Option<&'static str>,
    /// The header or key that carries the secret.
    key: Option<String>,
    /// The word before the secret in a header.
    prefix: Option<String>,
    pub is_optional: bool,
    pub username: Option<String>,
    pub password: Option<String>,
    pub secret: Option<String>,
    service: Option<String>,
    region: Option<String>,
}

/// The scheme that applies to one file: its own, or else its provider's.
pub(super) struct Authentication<'a> {
    pub scheme: Scheme,
    /// The file's own block, even if that has only remarks.
    table: Option<Table<'a>>,
    is_inherited: bool,
    /// What a fault in an inherited scheme is reported at.
    fallback: Item<'a>,
    /// How the request is signed, once the scheme has been applied to it.
    pub signing: OnceCell<AwsSigV4>,
}

impl Scheme {
    fn read(table: Table<'_>) -> Self {
        let credential = |key| table.get(key).and_then(variable).map(str::to_owned);
        let word = |key| table.get(key).and_then(Item::word).map(str::to_owned);
        let mut scheme = Self {
            kind: table.choice("type"),
            location: table.choice("location"),
            is_optional: table.flag("required") == Some(false),
            username: credential("username_env"),
            password: credential("password_env"),
            secret: credential("secret_env_var"),
            ..Self::default()
        };
        if scheme.secret.is_some() && (scheme.is_token() || scheme.kind == Some("api_key")) {
            (scheme.key, scheme.prefix) = (word("name"), prefix(table));
        } else if scheme.kind == Some("aws_sigv4") {
            (scheme.service, scheme.region) = (word("service"), word("region"));
        }
        scheme
    }

    fn is_token(&self) -> bool {
        matches!(self.kind, Some("bearer" | "oauth2"))
    }

    /// Whether this block only describes what `shared` does, as in `{type: oauth2, scopes: [..]}`.
    fn only_describes(&self, shared: &Self) -> bool {
        let is_alike = self.kind.is_none() || self.kind == shared.kind || self.is_token() && shared.is_token();
        is_alike && [&self.username, &self.password, &self.secret, &self.service].iter().all(|name| name.is_none())
    }
}

impl<'a> Authentication<'a> {
    pub fn read(top: Table<'a>, provider: &Provider) -> Self {
        let table = top.table("authentication", &keys::AUTHENTICATION);
        let own = table.map(Scheme::read).unwrap_or_default();
        let execution = top.item.node.get("execution");
        // A program or a handler is given only the credentials that its own file names.
        let sends_request = execution.and_then(|it| it.get("type")?.spelling()).is_none_or(|kind| kind == "http");
        let shared = provider.scheme.as_ref().filter(|shared| sends_request && own.only_describes(shared));
        Self {
            is_inherited: shared.is_some(),
            scheme: match shared {
                Some(shared) => Scheme { is_optional: own.is_optional || shared.is_optional, ..shared.clone() },
                None => own,
            },
            table,
            signing: OnceCell::new(),
            fallback: top.get("execution").unwrap_or(top.item),
        }
    }

    pub fn into_scheme(self) -> Option<Scheme> {
        (self.is_inherited || self.table.is_some()).then_some(self.scheme)
    }

    /// The file's own block, if that is what applies.
    fn own(&self) -> Option<Table<'a>> {
        self.table.filter(|_| !self.is_inherited)
    }

    fn item(&self, key: &'static str) -> Item<'a> {
        self.own().map_or(self.fallback, |table| table.get(key).unwrap_or(table.item))
    }

    /// Where the block gives this key.
    pub fn at(&self, key: &'static str) -> Span {
        self.item(key).node.at
    }

    /// Reports a key that the file's own block lacks.
    fn missing(&self, key: &'static str, sample: &str) {
        if let Some(table) = self.own().filter(|table| table.get(key).is_none()) {
            table.missing(key, sample);
        }
    }

    /// Whether the file asks that no shared credential be sent.
    pub fn is_none(&self) -> bool {
        self.own().is_some() && self.scheme.kind == Some("none")
    }

    /// Whether the file names credentials of its own, in place of its provider's.
    pub fn replaces_providers(&self) -> bool {
        let Scheme { username, secret, service, .. } = &self.scheme;
        self.own().is_some() && (username.is_some() || secret.is_some() || service.is_some())
    }

    pub fn is_oauth(&self) -> bool {
        self.scheme.kind == Some("oauth2")
    }

    pub fn provider(&self) -> Option<&'a str> {
        self.table?.get("provider")?.node.spelling()
    }

    /// The credential that the block names, or else the one in the `Authorization` header.
    pub fn token(&self, http: &Http, credentials: &[String]) -> Option<String> {
        self.scheme.secret.clone().or_else(|| {
            header(http, "authorization")?.0.iter().find_map(|part| match part {
                Part::Credential(position) => credentials.get(*position).cloned(),
                _ => None,
            })
        })
    }

    /// Adds to the request what the block asks for and its templates don't send yet.
    pub fn apply(&self, scope: &mut Scope<'_>, http: &mut Http) {
        let help = match self.scheme.kind {
            Some("basic") => {
                self.apply_basic(scope, http);
                "add `username_env`, `password_env` if there is a password, and no `Authorization` header"
            }
            Some("bearer" | "oauth2" | "api_key") => {
                if let Some(name) = self.scheme.secret.as_ref().filter(|name| !scope.credentials.is_used(name)) {
                    self.apply_secret(name, scope, http);
                }
                "name it once: by `secret_env_var: API_TOKEN`, or by `{API_TOKEN}` in a header"
            }
            Some("aws_sigv4") => {
                self.signing.get_or_init(|| self.aws_signing(scope, http));
                "remove it: a request is signed with `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`"
            }
            _ => "set `type` to `bearer`, `api_key` or `basic`, or write `{API_TOKEN}` in a header",
        };
        scope.credentials.note_places(http);
        self.check_effect(scope, help);
    }

    fn apply_basic(&self, scope: &mut Scope<'_>, http: &mut Http) {
        if header(http, "authorization").is_some() {
            return;
        }
        let mut position = |name: &String, key| scope.credentials.position(name, self.at(key));
        match (&self.scheme.username, &self.scheme.password) {
            (Some(user), password) => {
                let user = position(user, "username_env");
                http.basic = Some((user, password.as_ref().map(|password| position(password, "password_env"))));
            }
            (None, Some(_)) => self.missing("username_env", "API_USER"),
            (None, None) => {}
        }
    }

    fn apply_secret(&self, name: &str, scope: &mut Scope<'_>, http: &mut Http) {
        let is_token = self.scheme.is_token();
        let location = self.scheme.location.unwrap_or("header");
        let key = match (&self.scheme.key, location) {
            (Some(key), _) => key,
            (None, "header") if is_token => "Authorization",
            (None, _) if is_token => "access_token",
            (None, "header") => return self.missing("name", "X-API-Key"),
            (None, _) => return self.missing("name", "api_key"),
        };
        let is_taken = match location {
            "header" => header(http, key).is_some(),
            "query" => http.query.iter().any(|QueryPair(given, _)| given == key),
            _ => http.body.as_ref().is_some_and(|it| body::has_field(it, key)),
        };
        if is_taken {
            return;
        }
        let mut value = Template(vec![Part::Credential(scope.credentials.position(name, self.at("secret_env_var")))]);
        if location == "header" {
            check_header_name(key, self.at("name"), self.item("name"));
            let prefix = self.scheme.prefix.as_deref().or(is_token.then_some("Bearer"));
            if let Some(prefix) = prefix.filter(|it| !it.is_empty()) {
                value.0.insert(0, Part::Text(format!("{prefix} ")));
            }
            http.headers.push((key.to_owned(), value));
        } else if location == "query" {
            http.query.push(QueryPair(key.to_owned(), Some(value)));
        } else if http.body.is_none() && matches!(http.method, Method::Get | Method::Head)
            || !body::add_field(http, key, value)
        {
            self.item("location").error(
                format!("the request has no map as its body for `{key}` to go in"),
                format!("choose another `location` under `authentication`, or write `{{{name}}}` in the body"),
            );
        }
    }

    fn aws_signing(&self, scope: &mut Scope<'_>, http: &Http) -> AwsSigV4 {
        if self.scheme.service.is_none() {
            self.missing("service", "s3");
        }
        if header(http, "authorization").is_some() {
            self.item("type").error("the signature would replace the `Authorization` header", "remove the header");
        }
        let at = self.at("type");
        let region = scope.split(self.scheme.region.as_deref().unwrap_or("{AWS_REGION}"), self.at("region"));
        if !matches!(region.0[..], [Part::Text(_) | Part::Credential(_)]) {
            let help = "write a name such as `eu-west-1`, or a setting such as `'{AWS_REGION}'`";
            self.item("region").error("the region must be a name or one setting", help);
        }
        AwsSigV4 {
            service: self.scheme.service.clone().unwrap_or_default(),
            region,
            access_key_id: scope.credentials.position("AWS_ACCESS_KEY_ID", at),
            secret_access_key: scope.credentials.position("AWS_SECRET_ACCESS_KEY", at),
            session_token: scope.credentials.optional("AWS_SESSION_TOKEN", at),
        }
    }

    /// Warns if the file's own block promises a credential that the tool does not use.
    pub fn check_effect(&self, scope: &Scope<'_>, help: &str) {
        let Some(table) = self.own() else { return };
        let findings = table.item.findings;
        let Scheme { username, password, secret, kind, .. } = &self.scheme;
        let named = [(username, "username_env"), (password, "password_env"), (secret, "secret_env_var")];
        let mut named = named.into_iter().filter_map(|(name, key)| Some((name.as_ref()?, key)));
        if findings.errors() > 0 {
            // The error may be why a credential is missing.
        } else if let Some((name, key)) = named.find(|(name, _)| !scope.credentials.is_used(name)) {
            let message = format!("the credential `{name}` is never sent");
            findings.warn(Warning::UnusedAuthentication, self.at(key), message, help);
        } else if !scope.credentials.any_used() && !matches!(kind, Some("none" | "custom")) {
            let message = "`authentication` has no effect, since the tool names no credential";
            table.item.warn(Warning::UnusedAuthentication, message, help);
        }
    }
}

fn prefix(table: Table<'_>) -> Option<String> {
    let item = table.get("scheme")?;
    let scheme = item.text()?.trim();
    if !scheme.chars().all(|c| c.is_ascii_graphic() && c != '{') {
        item.error("`scheme` must be one word", "write a word such as `Token`");
    }
    // OpenAPI spells it in lower case, which some servers refuse.
    Some(if scheme == "bearer" { "Bearer" } else { scheme }.to_owned())
}
