//! A client on a pair of streams.

use matimo::mcp::Server;
use matimo::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex};
use tokio::task::JoinHandle;

use super::{NEW, initialize, request, soon, with_forms};
use crate::support::parse;

pub struct Peer {
    pub serving: JoinHandle<matimo::Result<()>>,
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
    revision: &'static str,
    capabilities: Value,
    last_id: u64,
}

impl Peer {
    /// A client that has said nothing yet.
    pub fn silent(server: Server, revision: &'static str, capabilities: Value) -> Self {
        Self::served_by(|input, output| tokio::spawn(server.serve_streams(input, output)), revision, capabilities)
    }

    pub fn served_by(
        serve: impl FnOnce(DuplexStream, DuplexStream) -> JoinHandle<matimo::Result<()>>,
        revision: &'static str,
        capabilities: Value,
    ) -> Self {
        // Small buffers, so that messages are read and written in pieces.
        let ((input, servers_input), (output, servers_output)) = (duplex(4096), duplex(4096));
        let serving = serve(servers_input, servers_output);
        Self { serving, input, output: BufReader::new(output).lines(), revision, capabilities, last_id: 0 }
    }

    /// A client that can ask its user.
    pub async fn connect(server: Server, revision: &'static str) -> Self {
        Self::silent(server, revision, with_forms()).greeted().await
    }

    pub async fn greeted(mut self) -> Self {
        if self.revision != NEW {
            let agreed = self.request("initialize", initialize(self.revision, &self.capabilities)).await;
            assert_eq!(agreed["result"]["protocolVersion"], self.revision);
            self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        }
        self
    }

    pub async fn send_bytes(&mut self, line: &[u8]) {
        soon(self.input.write_all(&[line, b"\n"].concat())).await.unwrap();
    }

    pub async fn send(&mut self, message: Value) {
        self.send_bytes(message.to_string().as_bytes()).await;
    }

    pub async fn hang_up(&mut self) {
        self.input.shutdown().await.unwrap();
    }

    pub async fn line(&mut self) -> String {
        soon(self.output.next_line()).await.unwrap().expect("the server hung up")
    }

    pub async fn receive(&mut self) -> Value {
        parse(&self.line().await)
    }

    /// Sends a request and returns its id.
    pub async fn start(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(request(self.last_id, method, params, self.revision, &self.capabilities)).await;
        self.last_id
    }

    /// Sends a request and returns the next message.
    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        self.start(method, params).await;
        self.receive().await
    }

    pub async fn call(&mut self, params: Value) -> Value {
        self.request("tools/call", params).await
    }

    pub async fn tools(&mut self) -> Vec<Value> {
        let listed = self.request("tools/list", json!({})).await;
        listed["result"]["tools"].as_array().unwrap_or_else(|| panic!("{listed}")).clone()
    }
}
