//! The `matimo` command. Results go to stdout and all else to stderr.

mod client;
mod commands;
mod config;
mod config_flags;
mod credential_command;
mod destinations;
mod env_file;
#[cfg(feature = "otlp")]
mod otlp;
mod output;
mod policy;
mod refresh;
mod selection;
mod signals;
mod streaming;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{audit, browse, check, diff, doctor, editor, expand, import, login, mcp, new, run, schema};
use crate::output::Output;

/// A gateway call makes many small allocations, and the system's allocator keeps what a burst frees.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Check, run and serve Matimo tool definitions.
#[derive(Parser)]
#[command(name = "matimo", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value on stdout.
    #[arg(long, global = true)]
    json: bool,
    /// Read the variables that are not set from this file of NAME=value lines; repeatable
    #[arg(long, global = true, value_name = "FILE")]
    env_file: Vec<PathBuf>,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "the program has one of these")]
enum Command {
    /// Report every problem in the definitions, as the macro would.
    Check(check::Args),
    /// Call a tool.
    Run(run::Args),
    /// List the tools.
    List(browse::ListArgs),
    /// Find tools, best match first.
    Search(browse::SearchArgs),
    /// Describe a tool.
    Show(browse::ShowArgs),
    /// Serve the tools to an MCP client, on stdio or over HTTP.
    Mcp(mcp::Args),
    /// Print the tools as a model API takes them.
    Schema(schema::Args),
    /// Print the Rust code that is generated for the tools.
    Expand(expand::Args),
    /// Write definitions from another description of an API.
    #[command(subcommand)]
    Import(import::Format),
    /// Work with audit logs.
    #[command(subcommand)]
    Audit(audit::Command),
    /// Start a new tool.
    New(new::Args),
    /// Compare two sets of definitions, and fail if callers break or safety loosens.
    Diff(diff::Args),
    /// Print the JSON Schema of a definition, for editors.
    FormatSchema,
    /// Print a script that completes this command in a shell.
    Completions(editor::CompletionsArgs),
    /// Say which credentials the tools need, and which are missing.
    Doctor(doctor::Args),
    /// Sign in to an OAuth provider, and keep its tokens for later calls.
    Login(login::Args),
    /// Delete and revoke a provider's tokens.
    Logout(login::Provider),
}

fn main() -> ExitCode {
    let Cli { command, json, env_file } = Cli::parse();
    let output = Output { json };
    let variables = env_file::load(&env_file);
    #[cfg(feature = "otlp")]
    let logging = variables.and_then(|()| otlp::init());
    #[cfg(not(feature = "otlp"))]
    let logging = variables.and_then(|()| matimo::init_logging());
    let outcome = logging.and_then(|_exports_until_dropped| match command {
        Command::Check(args) => args.run(output),
        Command::Run(args) => args.run(output),
        Command::List(args) => args.run(output),
        Command::Search(args) => args.run(output),
        Command::Show(args) => args.run(output),
        Command::Mcp(args) => args.run(output),
        Command::Schema(args) => args.run(output),
        Command::Expand(args) => args.run(output),
        Command::Import(format) => format.run(output),
        Command::Audit(command) => command.run(output),
        Command::New(args) => args.run(output),
        Command::Diff(args) => args.run(output),
        Command::FormatSchema => editor::print_format_schema(),
        Command::Completions(args) => args.run(output, Cli::command()),
        Command::Doctor(args) => args.run(output),
        Command::Login(args) => args.run(output),
        Command::Logout(provider) => provider.logout(output),
    });
    let code = outcome.unwrap_or_else(|error| output.failure(&error));
    // Stdout has had its one value.
    refresh::settle().map_or_else(|error| Output { json: false }.failure(&error), |()| code)
}
