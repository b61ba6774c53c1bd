//! The MCP server, spoken to byte by byte. tests/clients has the real clients.

mod approval;
#[cfg(feature = "bound")]
mod bound;
mod connections;
#[cfg(feature = "mcp-oauth")]
mod consent;
mod framing;
mod http;
#[cfg(feature = "mcp-oauth")]
mod issuer;
#[cfg(feature = "mcp-oauth")]
mod oauth;
mod peer;
mod progress;
mod reload;
mod replica;
mod results;
mod search;
#[cfg(feature = "mcp-skills")]
mod skills;
mod stdio;
mod users;

use std::time::Duration;

use matimo::{Context, Tool, Toolset, Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::support::{self, Server as Mock};

const OLD: &str = "2025-11-25";
const NEW: &str = "2026-07-28";
const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", OLD, NEW];
const KEY: &str = "a key that the replicas all share";

const GET: &str = "execution: {type: http, method: GET, url: 'https://api.example/things'}";
const DELETE: &str = "
parameters: {id: {type: integer, required: true}}
execution: {type: http, method: DELETE, url: 'https://api.example/things/{id}'}";
const FUNCTION: &str = "execution: {type: function, code: handler}";

fn named(name: &str, yaml: &str) -> Tool {
    Tool::from_yaml(&format!("name: {name}\ndescription: A tool.\n{yaml}")).unwrap_or_else(|error| panic!("{error}"))
}

fn toolset(mock: &Mock, tools: impl IntoIterator<Item = Tool>) -> Toolset {
    let mut set = Toolset::new().with(&support::client(mock).credential("TOKEN", "the-secret-token").build().unwrap());
    tools.into_iter().for_each(|tool| set.register(tool).unwrap());
    set
}

/// `get` and `delete`.
fn things(mock: &Mock) -> Toolset {
    toolset(mock, [named("get", GET), named("delete", DELETE)])
}

/// The tool `hang`, which never ends, and its reports of having `started` and been `dropped`.
fn hanging() -> (Tool, UnboundedReceiver<&'static str>) {
    struct ReportDrop(UnboundedSender<&'static str>);
    impl Drop for ReportDrop {
        fn drop(&mut self) {
            let _ = self.0.send("dropped");
        }
    }
    let (report, reports) = unbounded_channel();
    let hang = move |_: Value, _: Context| {
        let report = ReportDrop(report.clone());
        async move {
            let report = report;
            report.0.send("started").unwrap();
            std::future::pending::<matimo::Result<Value>>().await
        }
    };
    (named("hang", "execution: {type: function, code: handler, timeout: 600000}").bind(hang).unwrap(), reports)
}

async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), work).await.expect("it should have happened by now")
}

fn with_forms() -> Value {
    json!({"elicitation": {}})
}

fn initialize(revision: &str, capabilities: &Value) -> Value {
    json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}})
}

fn request(id: u64, method: &str, mut params: Value, revision: &str, capabilities: &Value) -> Value {
    if revision == NEW {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = NEW.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities.clone();
    }
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn cancellation(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

fn deletion(id: u64) -> Value {
    json!({"name": "delete", "arguments": {"id": id}})
}

/// The answer to a question in the old form.
fn answer(question: &Value, action: &str) -> Value {
    assert_eq!(question["method"], "elicitation/create", "{question}");
    json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": action}})
}

/// A call repeated with the answer to a question in the new form.
fn answered(mut call: Value, question: &Value, action: &str) -> Value {
    assert!(is_question(question), "{question}");
    call["requestState"] = question["result"]["requestState"].clone();
    call["inputResponses"] = json!({"approval": {"action": action}});
    call
}

fn is_question(response: &Value) -> bool {
    response["result"]["resultType"] == "input_required"
}

/// The first text of a call that must have succeeded.
#[track_caller]
fn text(response: &Value) -> &str {
    assert_eq!(response["result"]["isError"], false, "{response}");
    response["result"]["content"][0]["text"].as_str().unwrap()
}

#[track_caller]
fn assert_fails(response: &Value, expected: &str) {
    assert_eq!(response["result"]["isError"], true, "{response}");
    assert!(response["result"]["content"][0]["text"].as_str().unwrap().contains(expected), "{response}");
}
