//! A provider file, which holds what the tools in and below its folder share.

use std::path::Path;

use super::authentication::{Authentication, Scheme};
use super::credentials::{Credentials, Declared};
use super::scope::Scope;
use super::{allow_warnings, error_rules, http, mcp, oauth, policy, replies};
use crate::load::findings::{Findings, Warning};
use crate::load::keys;
use crate::load::table::{Item, Table};
use crate::load::yaml::Node;
use crate::{Definition, ErrorRule, Execution, Http, Method, OAuth, Part, Retry, SuccessWhen, Template};

/// What the provider files above a tool give it.
#[derive(Clone, Default, PartialEq)]
pub(in crate::load) struct Provider {
    headers: Vec<SharedHeader>,
    pub(super) scheme: Option<Scheme>,
    pub(super) credentials: Vec<Declared>,
    success_when: Option<SuccessWhen>,
    retry: Option<Retry>,
    errors: Vec<ErrorRule>,
    oauth: Option<OAuth>,
    /// The credential that carries the provider's token.
    token: Option<String>,
    pub(super) mcp: Option<mcp::Server>,
}

#[derive(Clone, PartialEq)]
struct SharedHeader {
    name: String,
    value: Template,
    /// The names of the provider's credentials, at the positions that `value` uses.
    credentials: Vec<String>,
}

impl Provider {
    /// Checks a provider file, and lays it over those further out.
    pub(in crate::load) fn read(document: &Node<'_>, file: &Path, outer: &Self, findings: &Findings<'_>) -> Self {
        allow_warnings(document, findings);
        let Some(top) = Item::new("the file", document, findings).table(&keys::PROVIDER) else {
            return outer.clone();
        };
        // The headers and tokens of the service further out are not for an MCP server.
        let nothing = Self::default();
        let outer = if top.get("mcp").is_some() { &nothing } else { outer };
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let folder = real.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let name = top.get("name").and_then(Item::word).unwrap_or(&folder);

        // A request without arguments shows every fault that the shared parts would have in a tool.
        let authentication = Authentication::read(top, outer);
        let mut scope =
            Scope::new(Vec::new(), Credentials::listed(top, &authentication, outer), Default::default(), findings);
        let mut request = Http { method: Method::Post, ..Http::default() };
        request.headers = http::headers(top.get("headers"), outer, &mut scope);
        outer.add_headers(top, &authentication, true, &mut scope, &mut request);
        let shared = request.headers.clone();
        let server = mcp::Block::read(top, &mut scope, &mut request);
        authentication.apply(&mut scope, &mut request);
        let credentials: Vec<_> = scope.credentials.finish().into_iter().map(|credential| credential.name).collect();

        let own_oauth = oauth::read(top, name);
        let token = authentication.token(&request, &credentials);
        if let (Some(item), None, 0) = (top.get("oauth"), &token, findings.errors()) {
            item.error("no credential carries the access token", TOKEN_HELP);
        }
        let header = |(name, value)| SharedHeader { name, value, credentials: credentials.clone() };
        Self {
            headers: shared.into_iter().map(header).collect(),
            scheme: authentication.into_scheme(),
            credentials: scope.credentials.declared(),
            success_when: replies::success_when(top).or_else(|| outer.default_success_when(top)),
            retry: policy::retry(top).or_else(|| outer.retry.clone()),
            errors: [error_rules::read(top), outer.errors.clone()].concat(),
            oauth: (own_oauth.or_else(|| oauth::read_matimo(top.get("provider")?.node, name)))
                .or_else(|| outer.oauth.clone().filter(|_| token == outer.token)),
            token,
            mcp: (server.map(|server| server.finish(request, scope.credentials.finish(), file)))
                .or_else(|| outer.mcp.clone()),
        }
    }

    pub(super) fn has_header(&self, name: &str) -> bool {
        self.headers.iter().any(|header| header.name.eq_ignore_ascii_case(name))
    }

    /// Adds the shared headers that `table` neither sets nor drops.
    pub(super) fn add_headers(
        &self,
        table: Table<'_>,
        authentication: &Authentication<'_>,
        has_body: bool,
        scope: &mut Scope<'_>,
        http: &mut Http,
    ) {
        let own = table.get("headers").map_or(&[][..], |headers| headers.node.entries());
        for SharedHeader { name, value, credentials } in &self.headers {
            let is_unwanted = own.iter().any(|entry| entry.key.eq_ignore_ascii_case(name))
                || !has_body && name.eq_ignore_ascii_case("content-type")
                || value.as_text().is_none() && authentication.is_none()
                || name.eq_ignore_ascii_case("authorization") && authentication.replaces_providers();
            if is_unwanted {
                continue;
            }
            let parts = value.0.iter().map(|part| match part {
                Part::Credential(position) => {
                    Part::Credential(scope.credentials.position(&credentials[*position], table.item.node.at))
                }
                text => text.clone(),
            });
            http.headers.push((name.clone(), Template(parts.collect())));
        }
    }

    /// The shared test of success, unless `table` has the key, if only as `null`.
    pub(super) fn default_success_when(&self, table: Table<'_>) -> Option<SuccessWhen> {
        self.success_when.clone().filter(|_| table.entry("success_when").is_none())
    }

    /// Gives a tool its rules for failures and its source of tokens, its own or else the shared ones.
    pub(super) fn complete(&self, top: Table<'_>, authentication: &Authentication<'_>, definition: &mut Definition) {
        definition.errors = [error_rules::read(top), self.errors.clone()].concat();
        definition.authentication =
            authentication.signing.get().map(|it| crate::Authentication::AwsSigV4(it.clone().into()));
        let names: Vec<_> = definition.credentials.iter().map(|credential| credential.name.clone()).collect();
        let own_token = match &definition.execution {
            Execution::Http(http) => {
                definition.retry = definition.retry.take().or_else(|| self.retry.clone());
                authentication.token(http, &names)
            }
            Execution::Mcp(_) => {
                definition.retry = definition.retry.take().or_else(|| self.retry.clone());
                None
            }
            _ => authentication.token(&Http::default(), &names),
        };
        let (oauth, token) = match oauth::read(top, authentication.provider().unwrap_or(&definition.name)) {
            Some(oauth) => (Some(oauth), own_token),
            // A tool that sends another credential must not be handed the provider's token.
            None => (self.oauth.clone(), self.token.clone().or(own_token.filter(|_| authentication.is_oauth()))),
        };
        match (oauth, names.iter().position(|name| Some(name) == token.as_ref()), top.get("oauth")) {
            (_, _, Some(item)) if definition.authentication.is_some() => {
                item.warn(Warning::NoEffect, "a signed request has no access token", "remove `oauth`");
            }
            (Some(oauth), Some(credential), _) if definition.authentication.is_none() => {
                definition.authentication = Some(crate::Authentication::OAuth(Box::new(OAuth { credential, ..oauth })));
            }
            (Some(_), None, Some(item)) if item.findings.errors() == 0 => {
                item.error("no credential carries the access token", TOKEN_HELP);
            }
            _ => {}
        }
    }
}

const TOKEN_HELP: &str = "add `authentication: {type: oauth2, secret_env_var: API_ACCESS_TOKEN}`";
