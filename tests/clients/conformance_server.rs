//! The server that `conformance.py` tests. `matimo mcp` would do, but only a handler reports progress.

use std::sync::OnceLock;
use std::time::Duration;

use matimo::mcp::{Reloader, Server};
use matimo::{Context, Toolset, Value};

static SERVED: OnceLock<(Reloader, Toolset)> = OnceLock::new();

async fn report_progress(_: Value, context: Context) -> matimo::Result<&'static str> {
    for done in [0.0, 50.0, 100.0] {
        context.progress(done, Some(100.0), None);
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok("done")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> matimo::Result<()> {
    let folder = std::env::args().nth(1).expect("a folder of definitions and skills");
    let mut tools = Toolset::load(&folder)?;
    tools.bind("test_tool_with_progress", report_progress)?;
    tools.bind("test_trigger_tool_change", |_: Value, _: Context| {
        let (reloader, tools) = SERVED.get().expect("it is set before the server starts");
        reloader.replace(tools.clone())
    })?;
    let server = Server::new(tools.clone()).skills(folder)?.allow_unauthenticated();
    SERVED.get_or_init(|| (server.reloader(), tools));
    let listener = server.bind(([127, 0, 0, 1], 0)).await?;
    println!("{}", listener.url());
    listener.serve().await
}
