//! Tools that other MCP servers run.

mod definitions;
mod remote;
mod server;
mod stdio;

use std::path::Path;

use matimo::{Client, ClientBuilder, Tool, Toolset};
use matimo_openapi::mcp::{Provider, Server};

const TOKEN: &str = "first-token-0123456789";

fn client() -> ClientBuilder {
    Client::builder().environment(false).credential("TEST_TOKEN", TOKEN)
}

/// Imports the server's tools into `folder`, as the CLI does, and loads them.
async fn import(server: &Server, folder: &Path, client: &Client) -> Toolset {
    let provider = Provider::new(server);
    let listed = matimo::mcp::list_tools(&Tool::new(provider.probe(folder).unwrap()).with(client)).await.unwrap();
    let import = matimo_openapi::mcp::import(&provider, &listed, &[]).unwrap();
    assert_eq!([&import.skipped[..], &import.notes[..]].concat(), []);
    provider.write(folder, false).unwrap();
    import.write(folder, Default::default()).unwrap();
    matimo::mcp::bind_servers(Toolset::load(folder).unwrap()).with(client)
}
