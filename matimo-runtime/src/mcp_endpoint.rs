//! What the MCP client needs of a call: its server's address, with the credentials filled in.

use matimo_spec::McpServer;
use reqwest::header::HeaderMap;

use crate::context::Context;
use crate::error::{Error, ErrorCode, Result};
use crate::execute::{Connections, command};
use crate::render::{self, CommandLine, Values};

/// Calls whose endpoints are equal may share a connection. It holds secrets, so it is not `Debug`.
#[derive(Clone, PartialEq)]
pub struct Endpoint {
    /// Where the server is.
    pub address: Address,
    /// The client's limit on a reply.
    pub max_bytes: usize,
}

/// Where an MCP server is.
#[derive(Clone, PartialEq)]
pub enum Address {
    /// A program to start.
    Stdio(CommandLine),
    /// A URL, the headers to send, and the client's HTTP settings.
    Http(String, HeaderMap, Connections),
}

impl Endpoint {
    /// The endpoint of `server` for this call.
    pub fn of(server: &McpServer, context: &Context) -> Result<Self> {
        let (definition, credentials) = (context.tool().definition(), context.0.credentials.values());
        let values = Values { definition, slots: &[], encoded: &[], credentials, masked: false };
        let network = &context.client().config().network;
        let address = match server {
            McpServer::Stdio(program) => Address::Stdio(render::command(program, &values)?),
            McpServer::Http(http) => {
                let request = render::request(http, &values)?;
                let target = network.addressing.target(&request.url, false)?;
                Address::Http(target.url.to_string(), request.headers, Connections::new(&network.pools, &target))
            }
        };
        Ok(Self { address, max_bytes: network.max_reply_bytes })
    }

    /// A program with the minimal environment of a command tool.
    pub fn command(line: &CommandLine) -> Result<tokio::process::Command> {
        command::prepare(line)
    }

    /// The server refused the credentials, so a token may be renewed and the call made again.
    pub fn unauthorized(message: String) -> Error {
        let mut error = Error::new(ErrorCode::AuthFailed, message).with_status(401);
        error.0.unauthorized = true;
        error
    }
}
