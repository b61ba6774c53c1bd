//! MCP servers as their clients meet them: the cost of starting, and the server's CPU for a call.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::TEN_TIMES;
use crate::mcp_client::{Link, http_calls, start, stdio_calls};
use crate::measure::{Unit, Usage, alternate, column, row};
use crate::programs::Program::{Ours, Peer};
use crate::programs::{Programs, Tools};
use crate::{Options, Result, mock};

const ROUNDS: usize = 5;
/// For the rows that have a target.
const MANY_ROUNDS: usize = 21;

struct Server {
    program: PathBuf,
    arguments: Vec<String>,
    mock: String,
}

impl Server {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env("MOCK_URL", &self.mock).env("MOCK_TOKEN", mock::TOKEN);
        command
    }
}

pub fn run(programs: &Programs, mock: &str, options: &Options) -> Result<()> {
    let server = |program: &Path, arguments: &[&str]| Server {
        program: program.to_owned(),
        arguments: arguments.iter().map(ToString::to_string).collect(),
        mock: mock.to_owned(),
    };
    let [ours, peer, some, many] = [Ours(Tools::Main), Peer(Tools::Main), Ours(Tools::Some), Ours(Tools::TenTimes)]
        .map(|program| programs.release(program));
    let (ours, peer) = (ours?, peer?);
    let configuration = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/toolbox.yaml");
    let flags = ["--stdio", "--disable-version-check", "--disable-reload", "--config", configuration];
    let toolbox = options.toolbox.as_ref().map(|program| server(program, &flags));

    let (on_stdio, on_pipes) = ([server(&ours, &[]), server(&peer, &[])], server(&peer, &["pipes"]));
    let servers: Vec<_> = on_stdio.iter().chain([&on_pipes]).chain(&toolbox).collect();
    let cpu = stdio_cpu(&servers, MANY_ROUNDS, Link::Pipes, &post(100), 1, 3000)?;
    row("MCP stdio call, server CPU; rmcp", Unit::Seconds, &cpu[0], &cpu[1], Some(0.5));
    for (name, theirs) in ["rmcp on non-blocking pipes", "Toolbox"].iter().zip(&cpu[2..]) {
        row(&format!("The same; {name}"), Unit::Seconds, &cpu[0], theirs, None);
    }
    other_stdio_calls(&servers[..2])?;
    calls_over_http(&[server(&ours, &["http"]), server(&peer, &["http"])])?;

    let (many, some) = (server(&many?, &[]), server(&some?, &[]));
    let starting: Vec<_> = on_stdio.iter().chain([&many, &some]).chain(&toolbox).collect();
    let starts = alternate(MANY_ROUNDS * 2, starting.len(), |index| start(starting[index].command()))?;
    start_rows("MCP start to `tools/list`, compiled in", "rmcp", &starts[0], &starts[1], [Some(0.44), Some(1.0)]);
    if let Some(toolbox) = starts.get(4) {
        start_rows("MCP start to `tools/list`, compiled in", "Toolbox with one tool", &starts[0], toolbox, [None; 2]);
    }
    let work = format!("MCP start with {} tools", programs.count * 10);
    start_rows(&work, &programs.count.to_string(), &starts[2], &starts[3], [TEN_TIMES; 2]);

    let Some(python) = &options.python else { return Ok(()) };
    let (cli, root) = (programs.cli()?, programs.root(Tools::Main).display().to_string());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/python_server.py");
    let from_yaml = [server(&cli, &["mcp", "--tools", &root]), server(python, &[script, &root])];
    let starts = alternate(MANY_ROUNDS, 2, |index| start(from_yaml[index].command()))?;
    start_rows("MCP start to `tools/list`, from YAML", "the Python SDK", &starts[0], &starts[1], [Some(0.02), None]);
    Ok(())
}

pub fn post(bytes: usize) -> Value {
    json!({"name": "post_message", "arguments": {"channel": "general", "text": "x".repeat(bytes)}})
}

pub fn list(bytes: usize) -> Value {
    json!({"name": "list_issues", "arguments": {"bytes": bytes}})
}

/// Each server's CPU for one call in each round, without that of starting.
fn stdio_cpu(
    servers: &[&Server],
    rounds: usize,
    link: Link,
    call: &Value,
    at_once: usize,
    count: usize,
) -> Result<Vec<Vec<f64>>> {
    alternate(rounds, servers.len(), |index| {
        let calls = |count| stdio_calls(servers[index].command(), link, call, at_once, count);
        Ok((calls(count)? - calls(0)?) / count as f64)
    })
}

fn other_stdio_calls(servers: &[&Server]) -> Result<()> {
    for (work, link, call, at_once, count) in [
        (" over sockets", Link::Socket, post(100), 1, 3000),
        (", 64 at a time", Link::Pipes, post(100), 64, 5120),
        (", 1000 at a time", Link::Pipes, post(100), 1000, 10_000),
        (" with 10 MB of arguments", Link::Pipes, post(10_000_000), 1, 3),
        (" with a reply of 100 kB", Link::Pipes, list(100_000), 1, 100),
        (" with a reply of 10 MB", Link::Pipes, list(10_000_000), 1, 2),
    ] {
        let cpu = stdio_cpu(servers, ROUNDS, link, &call, at_once, count)?;
        row(&format!("MCP stdio call{work}, server CPU; rmcp"), Unit::Seconds, &cpu[0], &cpu[1], None);
    }
    Ok(())
}

fn calls_over_http(servers: &[Server; 2]) -> Result<()> {
    for (work, call, at_once, count) in [
        ("", post(100), 1, 2560),
        (", 64 at a time", post(100), 64, 2560),
        (", 1000 at a time", post(100), 1000, 5000),
        (" with 1 MB of arguments", post(1_000_000), 1, 20),
        (" with a reply of 100 kB", list(100_000), 1, 100),
    ] {
        let cpu = alternate(ROUNDS, 2, |index| {
            let calls = |count| http_calls(servers[index].command(), &call, at_once, count);
            Ok((calls(count)? - calls(0)?) / count as f64)
        })?;
        row(&format!("MCP HTTP call{work}, server CPU; rmcp"), Unit::Seconds, &cpu[0], &cpu[1], None);
    }
    Ok(())
}

fn start_rows(work: &str, beside: &str, ours: &[Usage], theirs: &[Usage], [time, memory]: [Option<f64>; 2]) {
    let both = |pick| (column(ours, pick), column(theirs, pick));
    let (walls, peaks) = (both(|usage| usage.wall), both(|usage| usage.memory));
    row(&format!("{work}; {beside}"), Unit::Seconds, &walls.0, &walls.1, time);
    row(&format!("The same, memory; {beside}"), Unit::Bytes, &peaks.0, &peaks.1, memory);
}
