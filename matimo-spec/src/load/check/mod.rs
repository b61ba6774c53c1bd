//! From the tree to a [`Definition`], reporting whatever is wrong on the way.

mod authentication;
mod body;
mod bounds;
mod combinations;
mod command;
mod credentials;
mod encodings;
mod error_rules;
mod examples;
mod expressions;
mod function;
mod graphql;
mod http;
mod idempotency;
mod literals;
mod mcp;
mod oauth;
mod output;
mod parameters;
mod policy;
mod provider;
mod replies;
mod safety;
pub(super) mod schema;
mod scope;
mod script;
mod url;

use std::path::{Path, PathBuf};

use super::findings::{Findings, Warning};
use super::keys;
use super::library::{Library, ToolFile};
use super::source::Span;
use super::table::{Item, Table, quoted};
use super::yaml::{Node, Yaml};
use crate::{Definition, Execution, Types, nearest};
use authentication::Authentication;
use credentials::Credentials;
pub use credentials::sounds_secret;
pub(super) use provider::Provider;
use scope::Scope;

/// The longest name that every model API takes.
const MAX_NAME_LENGTH: usize = 64;

/// The definition, which is complete only if no error was reported, and its handler's file.
pub(super) fn definition(
    tool: &ToolFile<'_>,
    provider: &Provider,
    library: &mut Library<'_>,
) -> (Definition, Option<PathBuf>) {
    let ToolFile { node: document, file, findings, .. } = *tool;
    allow_warnings(document, findings);
    let document = Item::new("the file", document, findings);
    let top = match document.node.value {
        Yaml::Map(_) => document.table(&keys::TOP),
        _ => {
            let message = format!("a definition is a map, not {}", document.node.describe());
            document.error(message, "start with `name: my_tool`, one tool to a file");
            None
        }
    };
    let Some(top) = top else {
        return Default::default();
    };
    let mut definition = about(top);
    let authentication = Authentication::read(top, provider);
    let mut credentials = Credentials::listed(top, &authentication, provider);
    library.declare_own_types(tool);
    let parameters = parameters::read(top, tool, library, &mut credentials);
    output::read(top, tool, library, &mut definition);
    schema::read_types(library, Some(tool));
    definition.types = library.resolver.types().clone();
    let mut scope = Scope::new(parameters, credentials, definition.types.clone(), findings);
    let handler = execution(top, file, provider, &authentication, &mut scope, &mut definition);
    definition.examples = examples::read(top, &scope);
    definition.combinations = combinations::read(top, &scope);
    definition.members = std::mem::take(&mut scope.members);
    let (parameters, credentials) = scope.finish();
    definition.parameters = parameters;
    // An MCP tool has its server's already, and none of its own.
    definition.credentials.extend(credentials);
    definition.retry = policy::retry(top);
    provider.complete(top, &authentication, &mut definition);
    definition.rate_limit = policy::rate_limit(top);
    output::unwrap_envelope(&mut definition);
    replies::check_pointers(top, &definition);
    safety::read(top, &mut definition);
    idempotency::read(top, &mut definition);
    // The table is still growing, and would be copied for each tool that held on to it.
    definition.types = Types::default();
    (definition, handler)
}

/// Silences the warnings that a file lists under `allow`.
pub(super) fn allow_warnings(document: &Node<'_>, findings: &Findings<'_>) {
    let Some(allow) = document.get("allow").filter(|allow| !allow.is_null()) else { return };
    for item in Item::new("allow", allow, findings).one_or_more() {
        let Some(name) = item.text() else { continue };
        match Warning::NAMES.into_iter().find(|known| *known == name) {
            Some(known) => item.findings.allow(known),
            None => item.warn(
                Warning::NoEffect,
                format!("there is no warning called `{name}`"),
                match nearest(name, Warning::NAMES) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("the names are {}", quoted(Warning::NAMES)),
                },
            ),
        }
    }
}

/// What the file says about the tool, as opposed to what the tool does.
fn about(top: Table<'_>) -> Definition {
    let status = top.text("status").unwrap_or_default().to_lowercase();
    let deprecated = top.flag("deprecated").unwrap_or(status == "deprecated");
    let message = top.text("deprecation_message").unwrap_or_default().trim();
    let tags = top.get("tags").map(Item::one_or_more).unwrap_or_default();
    if let Some(item) = top.get("status")
        && let Some(meant) = nearest(&status, ["draft", "deprecated"]).filter(|it| *it != status)
    {
        let message = format!("unknown status `{status}`");
        item.error(message, format!("did you mean `{meant}`?"));
    }
    Definition {
        name: top.get("name").and_then(name).unwrap_or_default(),
        description: top.text("description").unwrap_or_default().trim().to_owned(),
        version: top.text("version").map(str::to_owned),
        tags: (tags.into_iter().filter_map(Item::text).map(|tag| tag.trim().to_owned())).collect(),
        deprecated: deprecated.then(|| message.to_owned()),
        draft: status == "draft",
        ..Definition::default()
    }
}

fn name(item: Item<'_>) -> Option<String> {
    let name = item.word()?;
    let help = "use at most 64 ASCII letters, digits, `_` and `-`, starting with a letter";
    if name.contains(char::is_control) {
        item.error("the name holds a line break or a control character", help);
    } else if !is_portable(name, "_-") || name.starts_with(|c: char| c == '-' || c.is_numeric()) {
        let message = format!("some model APIs refuse a tool named `{name}`");
        item.warn(Warning::UnportableName, message, help);
    }
    Some(name.to_owned())
}

fn is_portable(name: &str, symbols: &str) -> bool {
    name.len() <= MAX_NAME_LENGTH && (name.chars()).all(|c| c.is_ascii_alphanumeric() || symbols.contains(c))
}

/// Fills in what a call does, and gives a function tool's handler file.
fn execution<'a>(
    top: Table<'a>,
    file: &Path,
    provider: &Provider,
    authentication: &Authentication<'a>,
    scope: &mut Scope<'a>,
    definition: &mut Definition,
) -> Option<PathBuf> {
    let item = top.get("execution")?;
    item.entries()?;
    let kind = match item.node.get("type") {
        Some(kind) => Item::new("type", kind, item.findings).choice_of(&keys::EXECUTION_TYPES),
        None => None,
    };
    // Without a usable type, the other keys tell which checks the author will meet next.
    let has = |key| item.node.get(key).is_some();
    let section = match kind {
        Some("command") => &keys::COMMAND,
        Some("function") => &keys::FUNCTION,
        Some("mcp") => &keys::MCP,
        Some(_) => &keys::HTTP,
        None if has("command") => &keys::COMMAND,
        None if has("code") => &keys::FUNCTION,
        None if has("url") || !has("type") => &keys::HTTP,
        None => return None,
    };
    let errors = item.findings.errors();
    let table = item.table(section)?;
    definition.timeout_ms = table.count("timeout");
    if std::ptr::eq(section, &keys::MCP) {
        mcp::read(table, provider.mcp.as_ref(), scope, definition);
        return None;
    }
    if std::ptr::eq(section, &keys::FUNCTION) {
        let (handler, found) = function::read(table, file).unwrap_or_default();
        definition.execution = Execution::Function { handler };
        definition.handler_confirms = table.flag("confirms").unwrap_or_default();
        definition.handler_pagination = replies::pagination(table, None, scope);
        scope.credentials.use_all();
        authentication.check_effect(scope, "list the names under `credentials`");
        return found;
    }
    definition.execution = if std::ptr::eq(section, &keys::COMMAND) {
        let command = command::read(table, scope);
        authentication.check_effect(scope, "pass one under `env`, as in `TOKEN: '{API_TOKEN}'`");
        Execution::Command(command)
    } else {
        Execution::Http(Box::new(http::read(table, provider, authentication, scope)))
    };
    // After an error, a parameter is most likely unsent because of that error.
    if item.findings.errors() == errors {
        scope.report_unsent();
    }
    None
}

/// The entries of a map such as `headers`. Its keys are free, so an over-indented
/// `requires_approval` would pass for one of them, and leave the tool ungated.
fn free_entries<'a>(map: Option<Item<'a>>) -> impl Iterator<Item = (Span, Item<'a>)> {
    map.into_iter().flat_map(Item::map).inspect(|(at, item)| {
        if item.name == "requires_approval" && (matches!(item.node.value, Yaml::Bool(_)) || safety::is_model(*item)) {
            item.findings.error(
                *at,
                "`requires_approval` has no effect on approval here",
                "indent it less: it goes at the top level (or quote the value, to send it)",
            );
        }
    })
}
