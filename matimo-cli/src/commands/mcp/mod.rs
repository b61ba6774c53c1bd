//! `matimo mcp`.

mod http;
mod setup;

use std::path::PathBuf;
use std::process::ExitCode;

use matimo::mcp::Server;
use matimo::{Error, ErrorCode, Result, Toolset};
use matimo_policy::policy::{Policy, PolicyExt};

use super::run_unless_interrupted;
use crate::client::ClientFlags;
use crate::output::Output;
use crate::policy::PolicyFlag;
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
    /// Reload the definitions, the policy and the skills when their files change
    #[arg(long)]
    watch: bool,
    /// Serve the SKILL.md files under this folder, as well as those under --tools; repeatable
    #[arg(long, value_name = "DIR")]
    skills: Vec<PathBuf>,
    #[command(flatten)]
    client: ClientFlags,
    #[command(flatten)]
    policy: PolicyFlag,
    #[command(flatten)]
    selection: Selection,
}

impl Served {
    /// The chosen tools, and the policy for them if there is one.
    fn load(&self) -> Result<(Toolset, Option<Policy>)> {
        let tools = self.selection.toolset()?;
        let config = self.client.config.config()?;
        config.check_budgets(tools.iter().map(|tool| tool.definition()), &self.selection)?;
        if tools.offered().is_empty() {
            let message =
                "there is no tool to serve; deprecated and draft ones, and those with no handler, don't count";
            return Err(Error::new(ErrorCode::ToolNotFound, message));
        }
        let policy = self.policy.load(config, &self.selection, &tools)?;
        Ok((tools, policy))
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
        let from_file = served.client.config.config()?.settings.mcp.clone();
        let (tools, policy) = served.load()?;
        let client = policy.iter().cloned().fold(served.client.builder()?, PolicyExt::policy).build()?;
        let server = Server::new(tools.with(&client)).search_mode(served.search);
        let server = folders.iter().filter(|path| !path.is_file()).try_fold(server, Server::skills)?;
        let watched = [folders, Vec::from_iter(served.policy.file(served.client.config.config()?))].concat();
        let is_watching = served.watch;
        // Neither the tools nor the policy change unless both are sound.
        let reload = move || {
            let (tools, newer) = served.load()?;
            policy.iter().zip(&newer).for_each(|(policy, newer)| policy.replace(newer));
            Ok(tools.with(&client))
        };
        let watching = is_watching.then(|| server.reloader().watch(watched, reload));
        run_unless_interrupted(async {
            watching.map(tokio::spawn);
            match self.http.http {
                Some(address) => self.http.serve(server, address, from_file, output).await,
                None => server.serve_stdio().await,
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
