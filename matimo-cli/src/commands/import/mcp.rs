//! `matimo import mcp`.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use matimo::{Error, ErrorCode, Result, Tool};
use matimo_openapi::mcp::{self, PROVIDER_FILE, Provider, Server};
use matimo_openapi::{Import, Outcome, Overwrite};

use super::secrets::SecretFlags;
use super::{as_json, header, invalid, outcome_counts, print_remarks};
use crate::client::ClientFlags;
use crate::commands::run_until_interrupted;
use crate::output::{Output, counted, printable};

/// A server's first start may download it.
const FIRST_START_TIMEOUT_MS: u64 = 120_000;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("server").args(["url", "command"]))]
pub struct Args {
    /// The folder to write to. With no URL or command, the provider file in it names the server
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The server's Streamable HTTP endpoint
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// The server's program and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
    /// Only the tools with this name, the server's or ours; repeatable
    #[arg(long = "tool", value_name = "GLOB")]
    tools: Vec<String>,
    /// Start the name of every tool with this
    #[arg(long, value_name = "NAME", requires = "server")]
    prefix: Option<String>,
    /// Give the program the credential NAME as a variable, or a fixed VALUE; repeatable
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = variable, requires = "server", conflicts_with = "url")]
    env: Vec<(String, String)>,
    /// The program's working folder
    #[arg(long, value_name = "DIR", requires = "server", conflicts_with = "url")]
    cwd: Option<String>,
    /// Send this header, as in 'Authorization: Bearer {API_TOKEN}'; repeatable
    #[arg(long = "header", value_name = "NAME: TEMPLATE", value_parser = header, requires = "server", conflicts_with = "command")]
    headers: Vec<(String, String)>,
    /// How long a call may take, in milliseconds [default: 30000]
    #[arg(long, value_name = "MS", requires = "server")]
    timeout: Option<u64>,
    /// Replace files that were edited
    #[arg(long)]
    force: bool,
    /// Remove untouched files whose tool is gone
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    secrets: SecretFlags,
    #[command(flatten)]
    client: ClientFlags,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let Self { out, url, command, tools, prefix, env, cwd, headers, timeout, force, prune, secrets, client } = self;
        secrets.check(&env, &command)?;
        secrets.check(&headers, &url)?;
        let is_named = url.is_some() || !command.is_empty();
        let server = Server { command, env, cwd, url, headers, timeout_ms: timeout, prefix };
        let provider = match is_named {
            true => Provider::new(&server),
            false => Provider::read(&out).map_err(|error| {
                Error::new(ErrorCode::FileNotFound, format!("name the server with --url URL or -- COMMAND ({error})"))
            })?,
        };
        let probe = probe(&provider, &out)?.with(&client.builder()?.build()?);
        let listed = run_until_interrupted(matimo::mcp::list_tools(&probe))?;
        let import = mcp::import(&provider, &listed, &tools).map_err(invalid)?;
        if import.tools.is_empty() {
            print_remarks(&import, &[]);
            return Err(Error::failed("the server has no tool that can be imported, so nothing was written"));
        }
        let provider_file = out.join(PROVIDER_FILE);
        let provider_outcome = is_named.then(|| provider.write(&out, force)).transpose().map_err(Error::failed)?;
        if provider_outcome == Some(Outcome::Conflict) {
            return Err(Error::failed(format!(
                "{} was edited and differs from these flags, so nothing was written; leave the server out to use \
                 that file, or pass --force to replace it",
                provider_file.display()
            )));
        }
        let outcomes = import.write(&out, Overwrite { force, prune }).map_err(Error::failed)?;
        let files = outcomes.into_iter().map(|(file, outcome)| (out.join(file), outcome));
        let files: Vec<_> = files.chain(provider_outcome.map(|outcome| (provider_file, outcome))).collect();
        output.result(&as_json(&import, &files), || {
            print_remarks(&import, &files);
            printable(&summary(&import, &files))
        })?;
        let has_conflict = files.iter().any(|(_, outcome)| *outcome == Outcome::Conflict);
        Ok(if has_conflict { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn probe(provider: &Provider, folder: &Path) -> Result<Tool> {
    let mut definition = provider.probe(folder).map_err(invalid)?;
    definition.timeout_ms.get_or_insert(FIRST_START_TIMEOUT_MS);
    Ok(Tool::new(definition))
}

/// A tool with only the connection settings of a folder's provider file, for use before any is imported.
pub fn placeholder_tool(folder: &Path) -> Option<Tool> {
    probe(&Provider::read(folder).ok()?, folder).ok()
}

fn variable(text: &str) -> Result<(String, String), Infallible> {
    Ok(match text.split_once('=') {
        Some((name, value)) => (name.to_owned(), value.to_owned()),
        None => (text.to_owned(), format!("{{{text}}}")),
    })
}

/// The counts, and the claims that decide whether a model's call needs approval.
fn summary(import: &Import, files: &[(PathBuf, Outcome)]) -> String {
    let all = counted(import.tools.len() + import.skipped.len(), "tool");
    let mut text = format!("{} of {all} imported{}", import.tools.len(), outcome_counts(files));
    let readers = import.tools.iter().map(|tool| &tool.definition).filter(|tool| tool.read_only);
    let readers: Vec<_> = readers.map(|tool| tool.name.as_str()).collect();
    if !readers.is_empty() {
        text += "\nThe server says that these only read, so a model may call them without approval. Check that: ";
        text += &readers.join(", ");
    }
    text
}
