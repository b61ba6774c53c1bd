//! `matimo mcp`.

mod http;
mod setup;

use std::path::PathBuf;
use std::process::ExitCode;

use matimo::mcp::Server;
use matimo::{Client, Error, ErrorCode, Result, Toolset};

use super::run_unless_interrupted;
use crate::client::ClientFlags;
use crate::output::Output;
use crate::selection::{DEFAULT_ROOT, Selection};

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Environment:\n  \
        MATIMO_MCP_TOKEN          The bearer token that HTTP clients must present; by default a new one is printed\n  \
        MATIMO_MCP_CLIENT_SECRET  The secret that goes with --client-id\n  \
        MATIMO_MCP_SEALING_KEY    A secret that replicas share\n  \
        MATIMO_APPROVED_PATTERNS  Tools that are approved in advance, as comma-separated globs"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    served: Served,
    #[command(flatten)]
    http: http::Flags,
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
        self.client.config.config()?.check_budgets(tools.iter().map(|tool| tool.definition()), &self.selection)?;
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
        run_unless_interrupted(async {
            watching.map(tokio::spawn);
            match self.http.http {
                Some(address) => self.http.serve(server, address, output).await,
                None => server.serve_stdio().await,
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
