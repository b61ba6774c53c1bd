//! Times Matimo beside its peers, alternating them, and prints each ratio with its spread.
//!
//! `cargo run --profile bench -p matimo-bench -- --help` lists the groups of rows.

mod definitions;
mod mcp_client;
mod measure;
mod mock;
mod peer;
mod programs;
mod rows;
mod upstream;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::programs::Programs;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Options {
    /// The groups of rows to run [default: all]
    groups: Vec<Group>,
    /// Real definitions to compile and serve, in place of generated ones
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// How many tools to generate; rows on scaling use ten times as many too
    #[arg(long, default_value_t = 150)]
    tools: usize,
    /// What the generated definitions are drawn from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How often each build is timed
    #[arg(long, default_value_t = 3)]
    builds: usize,
    /// A Python that has the `matimo` and `mcp` packages, to compare start-up with
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// The program of Google's MCP Toolbox, to compare a call and start-up with
    #[arg(long, value_name = "PATH")]
    toolbox: Option<PathBuf>,
    /// The program of the crate mcp-proxy, to compare the gateway with
    #[arg(long, value_name = "PATH")]
    mcp_proxy: Option<PathBuf>,
    /// A Python that has the `fastmcp` package, to compare the gateway with
    #[arg(long, value_name = "PATH")]
    fastmcp: Option<PathBuf>,
    /// A `matimo` program to time, in place of a release build of this checkout
    #[arg(long, value_name = "PATH")]
    cli: Option<PathBuf>,
    /// Be the MCP server that the other rows call
    #[arg(long, hide = true)]
    upstream: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    /// Typed calls and calls by name, beside hand-written reqwest
    Calls,
    /// Typed calls with the audit log, and with a budget on each store
    Controls,
    /// Server-sent events and downloads, beside hand-written reqwest
    Streams,
    /// Loading, schemas, search and the CLI, as the number of tools grows
    Sets,
    /// MCP servers, beside one written on rmcp's macros
    Mcp,
    /// Typed calls to an MCP server, beside rmcp's client
    McpCalls,
    /// `matimo mcp --http` in front of an MCP server, beside other proxies
    Gateway,
    /// Compiling the tools, beside serde, schemars and rmcp's macros
    Compile,
    /// Building them again after an edit
    Rebuild,
    /// Building the smallest program from nothing
    Cold,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.upstream {
        return upstream::serve();
    }
    #[allow(deprecated, reason = "hand-written reqwest needs some provider, and no call here uses TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let programs = Programs::new(&options)?;
    let mock = mock::start()?;
    println!("| Work | Matimo | Beside | Ratio (least to most) | Target |\n|---|---|---|---|---|");
    for group in
        Group::value_variants().iter().filter(|group| options.groups.is_empty() || options.groups.contains(group))
    {
        match group {
            Group::Calls => rows::calls::run(&mock)?,
            Group::Controls => rows::controls::run(&mock)?,
            Group::Streams => rows::streams::run(&mock)?,
            Group::Sets => rows::sets::run(&programs, &mock)?,
            Group::Mcp => rows::mcp::run(&programs, &mock, &options)?,
            Group::McpCalls => rows::mcp_calls::run()?,
            Group::Gateway => rows::gateway::run(&programs, &options)?,
            Group::Compile => rows::compile::run(&programs, options.builds)?,
            Group::Rebuild => rows::compile::rebuild(&programs, options.builds)?,
            Group::Cold => rows::compile::cold(&programs, options.builds)?,
        }
    }
    Ok(())
}
