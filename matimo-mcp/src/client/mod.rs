//! Calling the tools of other MCP servers.
//!
//! To the runtime, such a tool is a function tool whose handler is [`call`].

mod connection;
mod failure;
mod pin;
mod pool;
mod process;
mod result;
mod same_json;
mod session;
mod transport;

use std::sync::Arc;
use std::time::Duration;

use matimo_runtime::__private::Endpoint;
use matimo_runtime::{Context, Effect, Error, ErrorCode, Result, Tool, Toolset};
use matimo_spec::{Execution, Mcp, McpServer};
use serde_json::{Map, Value};
use tokio::time::Instant;

use self::connection::Connection;
use self::failure::Failure;
use self::pin::Listed;
pub use self::pool::{run_servers_on, stop_servers};

/// Lets the MCP tools in a set that was loaded at run time reach their servers. Generated tools
/// need no such step. Nothing is started until a tool is called.
///
/// ```
/// # use matimo_mcp as mcp;
/// # let loaded = matimo_runtime::Toolset::new();
/// let tools = mcp::bind_servers(loaded);
/// ```
#[must_use]
pub fn bind_servers(mut tools: Toolset) -> Toolset {
    let imported = tools.iter().filter(|tool| execution(tool).is_ok());
    let names: Vec<_> = imported.map(|tool| tool.name().to_owned()).collect();
    for name in names {
        tools.bind(&name, call).expect("the set has this tool, and an MCP tool takes a handler");
    }
    tools
}

/// The tools of the server that runs `tool`, as `tools/list` gives them. `tool` is not called, but
/// its client, credentials and timeout are used.
///
/// # Errors
/// If `tool` is not an MCP tool, or its server can't be reached.
pub async fn list_tools(tool: &Tool) -> Result<Vec<Value>> {
    async fn list(_: Value, context: Context) -> Result<Vec<Value>> {
        context.returns_stored_data();
        Ok(connect(&context, deadline(&context)).await?.1.iter().map(|tool| tool.entry.clone()).collect())
    }
    let reply = tool.bind(list)?.execute(Value::Object(Default::default())).await?;
    Ok(serde_json::from_str(&reply.json())?)
}

/// The handler of every MCP tool.
#[doc(hidden)]
pub async fn call(mut arguments: Map<String, Value>, context: Context) -> Result<Value> {
    let (mcp, deadline) = (execution(context.tool())?, deadline(&context));
    let mut may_reconnect = matches!(mcp.server, McpServer::Http(_));
    loop {
        let (connection, listed) = connect(&context, deadline).await?;
        pin::check(mcp, &listed, &context)?;
        let arguments = if may_reconnect { arguments.clone() } else { std::mem::take(&mut arguments) };
        match connection.call(&mcp.tool, arguments, &context).await {
            Ok(result) => return result::output(result, mcp),
            // The server has forgotten the session, and so has run nothing.
            Err(Failure::SessionExpired) if may_reconnect => may_reconnect = false,
            Err(failure) => return Err(failure.into_error()),
        }
    }
}

fn execution(tool: &Tool) -> Result<&Mcp> {
    match &tool.definition().execution {
        Execution::Mcp(mcp) => Ok(&**mcp),
        _ => Err(Error::new(ErrorCode::InvalidSchema, format!("`{}` is not an MCP tool", tool.name()))),
    }
}

/// Just ahead of the call's own timeout, whose error could not say that nothing was sent.
fn deadline(context: &Context) -> Instant {
    Instant::now() + context.timeout() - (context.timeout() / 10).min(Duration::from_millis(250))
}

/// A connection to the call's server, and the server's current tools.
async fn connect(context: &Context, deadline: Instant) -> Result<(Arc<Connection>, Arc<[Listed]>)> {
    let endpoint = Endpoint::of(&execution(context.tool())?.server, context)?;
    let mut may_reconnect = true;
    let error = loop {
        let connection = match pool::connection(&endpoint, deadline).await {
            Ok(connection) => connection,
            Err(error) => break error,
        };
        match connection.tools(deadline).await {
            Ok(listed) => return Ok((connection, listed)),
            Err(Failure::SessionExpired) if may_reconnect => may_reconnect = false,
            Err(failure) => break failure.into_error(),
        }
    };
    Err(error.with_effect(Effect::None))
}
