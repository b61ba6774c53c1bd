//! The `matimo` command. Results go to stdout and all else to stderr.

mod client;
mod commands;
#[cfg(feature = "otlp")]
mod otlp;
mod output;
mod reach;
mod refresh;
mod selection;
mod signals;
mod streaming;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{browse, check, diff, doctor, editor, expand, import, mcp, new, run, schema};
use crate::output::Output;

/// Check, run and serve Matimo tool definitions.
#[derive(Parser)]
#[command(name = "matimo", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value on stdout.
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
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
}

fn main() -> ExitCode {
    let Cli { command, json } = Cli::parse();
    let output = Output { json };
    #[cfg(feature = "otlp")]
    let logging = otlp::init();
    #[cfg(not(feature = "otlp"))]
    let logging = matimo::init_logging();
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
        Command::New(args) => args.run(output),
        Command::Diff(args) => args.run(output),
        Command::FormatSchema => editor::print_format_schema(),
        Command::Completions(args) => args.run(output, Cli::command()),
        Command::Doctor(args) => args.run(output),
    });
    let code = outcome.unwrap_or_else(|error| output.failure(&error));
    // Stdout has had its one value.
    refresh::settle().map_or_else(|error| Output { json: false }.failure(&error), |()| code)
}
