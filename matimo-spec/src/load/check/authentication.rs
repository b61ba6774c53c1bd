//! The `authentication` block, which sends a credential where no template does.

use super::body;
use super::credentials::variable;
use super::http::{check_header_name, header};
use super::scope::Scope;
use crate::load::findings::Warning;
use crate::load::keys;
use crate::load::source::Span;
use crate::load::table::Table;
use crate::{Http, Method, Part, QueryPair, Template};

/// A credential's name, and where the block gives it.
type Named<'a> = Option<(&'a str, Span)>;

pub(super) struct Authentication<'a> {
    table: Option<Table<'a>>,
    kind: Option<&'static str>,
    location: Option<&'static str>,
    pub required: bool,
    pub username: Named<'a>,
    pub password: Named<'a>,
    pub secret: Named<'a>,
}

impl<'a> Authentication<'a> {
    pub fn read(top: Table<'a>) -> Self {
        let table = top.table("authentication", &keys::AUTHENTICATION);
        let named = |key| {
            let item = table?.get(key)?;
            Some((variable(item)?, item.node.at))
        };
        Self {
            table,
            kind: table.and_then(|table| table.choice("type")),
            location: table.and_then(|table| table.choice("location")),
            required: table.and_then(|table| table.flag("required")) != Some(false),
            username: named("username_env"),
            password: named("password_env"),
            secret: named("secret_env_var"),
        }
    }

    /// Adds to the request what the block asks for and its templates don't send yet.
    pub fn apply(&self, scope: &mut Scope<'_>, http: &mut Http) {
        let Some(table) = self.table else { return };
        match (self.kind, self.secret) {
            (Some("basic"), _) => self.apply_basic(table, scope, http),
            (Some("bearer" | "oauth2" | "api_key"), Some((name, at))) if !scope.credentials.is_used(name) => {
                self.apply_secret(table, name, at, scope, http);
            }
            _ => {}
        }
        scope.credentials.note_places(http);
        self.check_effect(
            scope,
            match self.kind {
                Some("basic") => {
                    "add `username_env`, `password_env` if there is a password, and no `Authorization` header"
                }
                Some("bearer" | "oauth2" | "api_key") => {
                    "name it once: by `secret_env_var: API_TOKEN`, or by `{API_TOKEN}` in a header"
                }
                _ => "set `type` to `bearer`, `api_key` or `basic`, or write `{API_TOKEN}` in a header",
            },
        );
    }

    fn apply_basic(&self, table: Table<'_>, scope: &mut Scope<'_>, http: &mut Http) {
        if header(http, "authorization").is_some() {
            return;
        }
        let mut position = |(name, at)| scope.credentials.position(name, at);
        match (self.username, self.password) {
            (Some(user), password) => http.basic = Some((position(user), password.map(position))),
            (None, Some(_)) if table.get("username_env").is_none() => {
                table.missing("username_env", "API_USER");
            }
            _ => {}
        }
    }

    fn apply_secret(&self, table: Table<'_>, name: &str, at: Span, scope: &mut Scope<'_>, http: &mut Http) {
        let is_token = self.kind != Some("api_key");
        let location = self.location.unwrap_or("header");
        let named = table.get("name");
        let key = match (named.and_then(|item| item.word()), location) {
            (Some(key), _) => key,
            (None, "header") if is_token => "Authorization",
            (None, _) if is_token => "access_token",
            (None, "header") => return table.missing("name", "X-API-Key"),
            (None, _) => return table.missing("name", "api_key"),
        };
        let is_taken = match location {
            "header" => header(http, key).is_some(),
            "query" => http.query.iter().any(|QueryPair(given, _)| given == key),
            _ => http.body.as_ref().is_some_and(|it| body::has_field(it, key)),
        };
        if is_taken {
            return;
        }
        let mut value = Template(vec![Part::Credential(scope.credentials.position(name, at))]);
        if location == "header" {
            if let Some(named) = named {
                check_header_name(key, named.node.at, named);
            }
            if let Some(scheme) = scheme(table).or(is_token.then_some("Bearer")).filter(|it| !it.is_empty()) {
                value.0.insert(0, Part::Text(format!("{scheme} ")));
            }
            http.headers.push((key.to_owned(), value));
        } else if location == "query" {
            http.query.push(QueryPair(key.to_owned(), Some(value)));
        } else if http.body.is_none() && matches!(http.method, Method::Get | Method::Head)
            || !body::add_field(http, key, value)
        {
            table.get("location").unwrap_or(table.item).error(
                format!("the request has no map as its body for `{key}` to go in"),
                format!("choose another `location`, or write `{{{name}}}` in the body"),
            );
        }
    }

    /// Warns if the block promises a credential that the tool does not use.
    pub fn check_effect(&self, scope: &Scope<'_>, help: &str) {
        let Some(table) = self.table else { return };
        let findings = table.item.findings;
        let mut unused = [self.username, self.password, self.secret].into_iter().flatten();
        if findings.errors() > 0 {
            // The error may be why a credential is missing.
        } else if let Some((name, at)) = unused.find(|(name, _)| !scope.credentials.is_used(name)) {
            let message = format!("the credential `{name}` is never sent");
            findings.warn(Warning::UnusedAuthentication, at, message, help);
        } else if !scope.credentials.any_used() && !matches!(self.kind, Some("none" | "custom")) {
            let message = "`authentication` has no effect, since the tool names no credential";
            table.item.warn(Warning::UnusedAuthentication, message, help);
        }
    }
}

fn scheme(table: Table<'_>) -> Option<&str> {
    let item = table.get("scheme")?;
    let scheme = item.text()?.trim();
    if !scheme.chars().all(|c| c.is_ascii_graphic() && c != '{') {
        item.error("`scheme` must be one word", "write a word such as `Token`");
    }
    // OpenAPI spells it in lower case, which some servers refuse.
    Some(if scheme == "bearer" { "Bearer" } else { scheme })
}
