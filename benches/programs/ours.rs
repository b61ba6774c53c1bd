//! An MCP server on Matimo. `tools.rs` has the macro, and `typed_calls` for the tools that are
//! also called through their types.
#![allow(unused)]

use matimo::__private::serde::de::DeserializeOwned;

include!("tools.rs");

/// Uses all of a tool's generated code: reading its `Params`, calling, and showing its `Output`.
fn typed<P: DeserializeOwned, O: Send + Sync + 'static + std::fmt::Debug, Paging>(
    tool: fn(P) -> matimo::Call<O, Paging>,
    arguments: matimo::Value,
) {
    if let Ok(Ok(reply)) = P::deserialize(arguments).map(|params| tool(params).blocking()) {
        println!("{:?}", *reply);
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> matimo::Result<()> {
    let server = matimo::mcp::Server::new(toolset());
    match std::env::args().nth(1).as_deref() {
        Some("http") => {
            let listener = server.allow_unauthenticated().bind(([127, 0, 0, 1], 0)).await?;
            println!("{}", listener.address());
            listener.serve().await
        }
        Some(name) => {
            typed_calls(name, std::io::read_to_string(std::io::stdin())?.parse()?);
            Ok(())
        }
        None => server.serve_stdio().await,
    }
}
