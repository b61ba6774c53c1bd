//! Drives an MCP server as a client would, and says what the server used.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::Result;
use crate::measure::{self, Usage};

const REVISION: &str = "2025-11-25";

fn request(id: usize, method: &str, params: &Value) -> String {
    format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\",\"params\":{params}}}\n")
}

fn initialize() -> String {
    let params =
        json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    request(0, "initialize", &params)
}

const INITIALIZED: &str = "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n";

fn require_result(reply: &str) -> Result<()> {
    let succeeded = reply.contains("\"result\":") && !reply.contains("\"isError\":true");
    if succeeded { Ok(()) } else { Err(format!("the server answered {reply:.300}").into()) }
}

/// What a server's stdin and stdout are. Python's clients use pipes, and Node's sockets.
#[derive(Clone, Copy)]
pub enum Link {
    Pipes,
    Socket,
}

struct Process {
    child: Child,
    input: File,
    output: BufReader<File>,
    start: Instant,
}

impl Process {
    fn spawn(mut command: Command, link: Link) -> Result<Self> {
        let pair = || -> Result<(OwnedFd, OwnedFd)> {
            Ok(match link {
                Link::Pipes => std::io::pipe().map(|(read, write)| (read.into(), write.into()))?,
                Link::Socket => UnixStream::pair().map(|(read, write)| (read.into(), write.into()))?,
            })
        };
        let ((stdin, input), (output, stdout), start) = (pair()?, pair()?, Instant::now());
        let child = command.stdin(stdin).stdout(stdout).stderr(Stdio::null()).spawn()?;
        Ok(Self { child, input: input.into(), output: BufReader::new(output.into()), start })
    }

    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        Ok(line)
    }

    fn exchange(&mut self, messages: &str, replies: usize) -> Result<()> {
        let mut input = self.input.try_clone()?;
        let mut read = || (0..replies).try_for_each(|_| require_result(&self.line()?));
        // A server may stop reading until its replies to a large batch are read.
        std::thread::scope(|scope| match replies {
            0 | 1 => input.write_all(messages.as_bytes()).map_err(Into::into).and_then(|()| read()),
            _ => {
                scope.spawn(|| input.write_all(messages.as_bytes()));
                read()
            }
        })
    }

    fn initialized(command: Command, link: Link) -> Result<Self> {
        let mut server = Self::spawn(command, link)?;
        server.exchange(&initialize(), 1)?;
        server.exchange(INITIALIZED, 0)?;
        Ok(server)
    }

    fn stop(mut self) -> Result<Usage> {
        self.child.kill()?;
        Ok(measure::reap(self.child, self.start)?.0)
    }
}

pub fn start(command: Command) -> Result<Usage> {
    let mut server = Process::initialized(command, Link::Pipes)?;
    server.exchange(&request(1, "tools/list", &json!({})), 1)?;
    let wall = server.start.elapsed().as_secs_f64();
    // What `wait4` reports includes this process's own peak, from before the server was executed.
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id()))?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    Ok(Usage { wall, memory: peak.ok_or("no VmHWM")? * 1024.0, ..server.stop()? })
}

/// The server's CPU seconds for starting and then answering `count` calls.
pub fn stdio_calls(command: Command, link: Link, call: &Value, at_once: usize, count: usize) -> Result<f64> {
    let mut server = Process::initialized(command, link)?;
    for first in (0..count).step_by(at_once) {
        let batch: String = (first..first + at_once).map(|id| request(id + 1, "tools/call", call)).collect();
        server.exchange(&batch, at_once)?;
    }
    Ok(server.stop()?.cpu)
}

pub fn http_calls(command: Command, call: &Value, at_once: usize, count: usize) -> Result<f64> {
    let mut server = Process::spawn(command, Link::Pipes)?;
    HttpSession::open(format!("http://{}/mcp", server.line()?.trim()))?.call(call, at_once, count)?;
    Ok(server.stop()?.cpu)
}

pub struct HttpSession {
    runtime: tokio::runtime::Runtime,
    client: reqwest::Client,
    url: String,
    id: Option<reqwest::header::HeaderValue>,
}

impl HttpSession {
    pub fn open(url: String) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut session = Self { runtime, client: reqwest::Client::new(), url, id: None };
        let opened = session.runtime.block_on(session.post(initialize()))?;
        session.id = opened.headers().get("mcp-session-id").cloned();
        require_result(&session.runtime.block_on(opened.text())?)?;
        session.runtime.block_on(session.post(INITIALIZED.to_owned()))?;
        Ok(session)
    }

    pub fn call(&self, call: &Value, at_once: usize, count: usize) -> Result<()> {
        let worker = async |first| {
            for id in (first..count).step_by(at_once) {
                require_result(&self.post(request(id + 1, "tools/call", call)).await?.text().await?)?;
            }
            Result::Ok(())
        };
        self.runtime.block_on(futures_util::future::try_join_all((0..at_once).map(worker))).map(drop)
    }

    async fn post(&self, body: String) -> reqwest::Result<reqwest::Response> {
        let request = self.client.post(&self.url).header("accept", "application/json, text/event-stream");
        let request = request.header("content-type", "application/json").header("mcp-protocol-version", REVISION);
        self.id.iter().fold(request, |request, id| request.header("mcp-session-id", id)).body(body).send().await
    }
}
