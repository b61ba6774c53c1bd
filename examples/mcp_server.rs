//! Compiled-in tools as an MCP server, on stdio or, given an address, over HTTP.
//!
//! Over HTTP, clients must present the token in `MATIMO_MCP_TOKEN`, or else the one that is printed.
//!
//! `cargo run -p matimo --example mcp_server --features mcp -- 127.0.0.1:8000`

#[path = "support/notes_server.rs"]
mod notes_server;

use std::net::SocketAddr;

use matimo::mcp::{Server, generate_token};
use matimo::{Client, Error};

matimo::matimo_tools!("examples/tools/");

// One thread is enough for tools that wait on a network, and spares each call a hand-off.
#[tokio::main(flavor = "current_thread")]
async fn main() -> matimo::Result<()> {
    let client = Client::builder()
        .base_url("https://notes.example", notes_server::start().await?)
        .credential("NOTES_TOKEN", "example-token")
        .build()?;
    let mut server = Server::new(toolset().with(&client)).name("notes", "1.0.0");

    let Some(address) = std::env::args().nth(1) else { return server.serve_stdio().await };
    if !server.has_authentication() {
        let token = generate_token();
        eprintln!("Authorization: Bearer {token}");
        server = server.bearer_token(token);
    }
    let listener = server.bind(address.parse::<SocketAddr>().map_err(Error::failed)?).await?;
    println!("{}", listener.url());
    listener.serve().await
}
