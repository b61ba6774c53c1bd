//! A provider file's MCP server, and the tools that it runs.

use std::path::Path;

use super::scope::Scope;
use super::{command, url};
use crate::load::keys;
use crate::load::table::Table;
use crate::{Credential, Definition, Execution, Http, Mcp, McpServer};

/// What a provider file gives its MCP tools.
#[derive(Clone, PartialEq)]
pub(super) struct Server {
    address: McpServer,
    /// At the positions that `address` uses.
    credentials: Vec<Credential>,
    timeout_ms: Option<u64>,
    folder: String,
}

/// A provider's `mcp` block, before the file's authentication is applied.
pub(super) struct Block {
    program: Option<crate::Command>,
    timeout_ms: Option<u64>,
}

impl Block {
    /// A remote server's URL goes into `request`.
    pub fn read(top: Table<'_>, scope: &mut Scope<'_>, request: &mut Http) -> Option<Self> {
        let table = top.table("mcp", &keys::MCP_SERVER)?;
        let program = match (table.get("command"), table.get("url")) {
            (Some(_), None) => Some(command::read(table, scope)),
            (None, Some(address)) => {
                for item in ["args", "env", "cwd"].into_iter().filter_map(|key| table.get(key)) {
                    item.error(format!("a server at a URL takes no `{}`", item.name), "remove it");
                }
                url::read(address, scope, request);
                None
            }
            _ => {
                let help = "write `command` for a program, or `url` for a remote server";
                table.item.error("`mcp` needs exactly one of `command` and `url`", help);
                return None;
            }
        };
        Some(Self { program, timeout_ms: table.count("timeout") })
    }

    pub fn finish(self, request: Http, credentials: Vec<Credential>, file: &Path) -> Server {
        let address = self.program.map_or_else(|| McpServer::Http(Box::new(request)), McpServer::Stdio);
        Server { address, credentials, timeout_ms: self.timeout_ms, folder: shown_folder(file) }
    }
}

/// The macro names files by their full paths, but a command is run in the package's folder.
fn shown_folder(file: &Path) -> String {
    let folder = file.parent().unwrap_or(file);
    let package = folder.ancestors().find(|above| above.is_absolute() && above.join("Cargo.toml").exists());
    let shown = package.and_then(|package| folder.strip_prefix(package).ok()).unwrap_or(folder);
    if shown.as_os_str().is_empty() { ".".to_owned() } else { shown.display().to_string() }
}

pub(super) fn read(table: Table<'_>, server: Option<&Server>, scope: &Scope<'_>, definition: &mut Definition) {
    for known in scope.credentials.known() {
        table.item.findings.error(
            known.declared_at.unwrap_or(table.item.node.at),
            format!("`{}` is a credential, but an MCP tool has only those of its server", known.name),
            "pass it to the server in the provider file, under `mcp.env` or `headers`",
        );
    }
    let tool = table.text("tool").unwrap_or_default().to_owned();
    let contract = table.get("contract").filter(|item| item.entries().is_some()).map(|item| item.json());
    let structured = table.flag("structured").unwrap_or_default();
    let Some(server) = server else {
        let help = "put a provider file with an `mcp` block in this folder, as `matimo import mcp` does";
        return table.item.error("no provider file says how to reach this tool's server", help);
    };
    definition.credentials = server.credentials.clone();
    definition.timeout_ms = definition.timeout_ms.or(server.timeout_ms);
    definition.execution = Execution::Mcp(Box::new(Mcp {
        server: server.address.clone(),
        tool,
        contract: contract.unwrap_or_default(),
        structured,
        folder: server.folder.clone(),
    }));
}
