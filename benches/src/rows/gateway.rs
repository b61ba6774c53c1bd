//! A call over HTTP that is passed on to a stdio MCP server: the gateway's own CPU, beside other proxies'.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::mcp::{list, post};
use crate::mcp_client::HttpSession;
use crate::measure::{self, Unit, alternate, row};
use crate::programs::Programs;
use crate::{Options, Result, upstream};

const ROUNDS: usize = 11;
const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");

/// Ends the process when it is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Gateway {
    name: &'static str,
    /// What it puts before the names of the upstream server's tools.
    prefix: &'static str,
    /// A slow gateway gets this many times fewer calls.
    slowness: usize,
    target: Option<f64>,
    process: Running,
    session: HttpSession,
}

pub fn run(programs: &Programs, options: &Options) -> Result<()> {
    let (folder, upstream) = (tempfile::tempdir()?, std::env::current_exe()?);
    let mut gateways = vec![matimo(&programs.cli()?, &upstream, folder.path())?];
    gateways.extend(options.mcp_proxy.as_ref().map(|it| mcp_proxy(it, &upstream, folder.path())).transpose()?);
    gateways.extend(options.fastmcp.as_ref().map(|python| fastmcp(python, &upstream)).transpose()?);
    if gateways.len() == 1 {
        eprintln!("The group `gateway` needs a peer: pass --mcp-proxy or --fastmcp.");
        return Ok(());
    }
    for (work, call, at_once, count, has_target) in [
        ("", post(100), 1, 1280, true),
        (", 64 at a time", post(100), 64, 1280, true),
        (" with 1 MB of arguments", post(1_000_000), 1, 20, false),
        (" with a reply of 100 kB", list(100_000), 1, 20, false),
        (" with a reply of 100 kB, 64 at a time", list(100_000), 64, 64, false),
    ] {
        let round = |index: usize| gateways[index].cpu_for_call(&call, at_once, count);
        // The first round opens the connections.
        alternate(1, gateways.len(), round)?;
        let cpu = alternate(ROUNDS, gateways.len(), round)?;
        for (peer, theirs) in gateways.iter().zip(&cpu).skip(1) {
            let work = format!("Gateway call{work}, own CPU; {}", peer.name);
            row(&work, Unit::Seconds, &cpu[0], theirs, peer.target.filter(|_| has_target));
        }
    }
    Ok(())
}

impl Gateway {
    fn cpu_for_call(&self, call: &Value, at_once: usize, count: usize) -> Result<f64> {
        let (mut call, count) = (call.clone(), (count / self.slowness).max(at_once));
        call["name"] = format!("{}{}", self.prefix, call["name"].as_str().unwrap_or_default()).into();
        let before = measure::own_cpu(&self.process.0)?;
        self.session.call(&call, at_once, count)?;
        Ok((measure::own_cpu(&self.process.0)? - before) / count as f64)
    }
}

fn matimo(cli: &Path, upstream: &Path, folder: &Path) -> Result<Gateway> {
    let (tools, port) = (folder.join("tools"), free_port()?);
    let mut import = Command::new(cli);
    import.args(["import", "mcp", "--prefix=bench", "--out"]).arg(&tools).arg("--").arg(upstream).arg(upstream::FLAG);
    measure::run(import.stderr(Stdio::null()))?;
    let mut serve = Command::new(cli);
    serve.args(["mcp", "--no-auth", &format!("--http={port}"), &format!("--policy={PROGRAMS}/gateway.cedar")]);
    serve.arg("--tools").arg(tools).env("MATIMO_APPROVED_PATTERNS", "*");
    let (process, session) = start(&mut serve, port, "/mcp")?;
    Ok(Gateway { name: "Matimo", prefix: "bench_", slowness: 1, target: None, process, session })
}

fn mcp_proxy(program: &Path, upstream: &Path, folder: &Path) -> Result<Gateway> {
    let (file, port, flag) = (folder.join("proxy.toml"), free_port()?, upstream::FLAG);
    let configuration = format!(
        "proxy = {{name = 'bench', separator = '_', listen = {{host = '127.0.0.1', port = {port}}}}}
         observability = {{log_level = 'error'}}
         backends = [{{name = 'bench', transport = 'stdio', command = {upstream:?}, args = [{flag:?}]}}]"
    );
    std::fs::write(&file, configuration)?;
    let (process, session) = start(Command::new(program).arg("--config").arg(file), port, "/")?;
    Ok(Gateway { name: "mcp-proxy", prefix: "bench_", slowness: 1, target: Some(0.5), process, session })
}

fn fastmcp(python: &Path, upstream: &Path) -> Result<Gateway> {
    let (mut serve, port) = (Command::new(python), free_port()?);
    serve.arg(format!("{PROGRAMS}/fastmcp_proxy.py")).arg(port.to_string()).arg(upstream).arg(upstream::FLAG);
    let (process, session) = start(&mut serve, port, "/mcp")?;
    Ok(Gateway { name: "FastMCP", prefix: "", slowness: 20, target: None, process, session })
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

fn start(command: &mut Command, port: u16, path: &str) -> Result<(Running, HttpSession)> {
    let mut process = Running(command.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?);
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
        if let Some(status) = process.0.try_wait()? {
            return Err(format!("{command:?} ended with {status}").into());
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok((process, HttpSession::open(format!("http://127.0.0.1:{port}{path}"))?))
}
