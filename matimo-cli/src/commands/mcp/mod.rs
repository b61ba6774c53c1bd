//! `matimo mcp`.

mod setup;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;

use matimo::mcp::{Server, TOKEN_VARIABLE, generate_token};
use matimo::{Client, Error, ErrorCode, Result, Toolset, json};

use super::run_unless_interrupted;
use crate::client::ClientFlags;
use crate::output::Output;
use crate::selection::{DEFAULT_ROOT, Selection};

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Environment:\n  \
        MATIMO_MCP_TOKEN          The bearer token that HTTP clients must present; by default a new one is printed\n  \
        MATIMO_MCP_SEALING_KEY    A secret that replicas share\n  \
        MATIMO_APPROVED_PATTERNS  Tools that are approved in advance, as comma-separated globs"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Serve HTTP on a loopback port, or on IP:PORT, and print the URL
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "8000", value_parser = address)]
    http: Option<SocketAddr>,
    /// Require no token, which lets any program on this machine use your credentials
    #[arg(long, requires = "http")]
    no_auth: bool,
    /// Accept this Host header, as well as loopback names; repeatable
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// Accept requests from web pages of this origin; repeatable
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    served: Served,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the configuration that makes a client start this server.
    Setup(setup::Args),
}

/// The flags that say what is served.
#[derive(clap::Args)]
struct Served {
    /// List only a search tool and a call tool, so that many tools fit in a model's context
    #[arg(long)]
    search: bool,
    /// Reload the definitions and skills when their files change
    #[arg(long)]
    watch: bool,
    /// Serve the SKILL.md files under this folder, as well as those under --tools; repeatable
    #[arg(long, value_name = "DIR")]
    skills: Vec<PathBuf>,
    #[command(flatten)]
    client: ClientFlags,
    #[command(flatten)]
    selection: Selection,
}

impl Served {
    fn tools(&self, client: &Client) -> Result<Toolset> {
        let tools = self.selection.toolset()?.with(client);
        if tools.offered().count() == 0 {
            let message =
                "there is no tool to serve; deprecated and draft ones, and those with no handler, don't count";
            return Err(Error::new(ErrorCode::ToolNotFound, message));
        }
        Ok(tools)
    }

    /// The folders of definitions and of skills.
    fn folders(&self) -> Vec<PathBuf> {
        let Selection { roots, packs, .. } = &self.selection;
        let default = (roots.is_empty() && packs.is_empty()).then(|| DEFAULT_ROOT.into());
        roots.iter().chain(&default).chain(&self.skills).cloned().collect()
    }
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        if let Some(Command::Setup(setup)) = self.command {
            return setup.run(output);
        }
        let (folders, served) = (self.served.folders(), self.served);
        let client = served.client.builder()?.build()?;
        let server = Server::new(served.tools(&client)?).search_mode(served.search);
        let server = folders.iter().filter(|path| !path.is_file()).try_fold(server, Server::skills)?;
        let watching = served.watch.then(|| server.reloader().watch(folders, move || served.tools(&client)));
        let server = self.allow_host.iter().fold(server, Server::allow_host);
        let server = self.allow_origin.iter().fold(server, Server::allow_origin);
        run_unless_interrupted(async {
            watching.map(tokio::spawn);
            let Some(address) = self.http else { return server.serve_stdio().await };
            let token = (!self.no_auth && !server.has_authentication()).then(generate_token);
            let server = token.iter().fold(server, Server::bearer_token);
            let listener = if self.no_auth { server.allow_unauthenticated() } else { server }.bind(address).await?;
            let mut started = json!({"url": listener.url()});
            match token {
                Some(token) if output.json => started["token"] = token.into(),
                Some(token) => eprintln!(
                    "{TOKEN_VARIABLE} is not set, so this run has a new token. Clients must send:\n\
                     Authorization: Bearer {token}"
                ),
                None => {}
            }
            output.result(&started, || listener.url())?;
            listener.serve().await
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(|_| "write a port, or an IP address and a port, as in 127.0.0.1:8000"),
    }
}
