//! Typed calls to a stdio MCP server, beside rmcp's client with serde derives.

use std::process::Stdio;

use matimo::Client;
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::calls::{Sent, User};
use crate::Result;
use crate::measure::{Unit, alternate, row, seconds};
use crate::upstream::{self, list_issues, post_message};

const ROUNDS: usize = 31;

#[derive(Serialize)]
struct Message {
    channel: String,
    text: String,
}

#[derive(Serialize)]
struct Query {
    bytes: i64,
}

#[derive(Deserialize)]
struct Issues {
    issues: Option<Vec<Issue>>,
}

#[derive(Deserialize)]
#[allow(dead_code, reason = "decoded like the generated type")]
struct Issue {
    id: Option<i64>,
    title: Option<String>,
    body: Option<String>,
    labels: Option<Vec<String>>,
    user: Option<User>,
}

enum Work {
    Post(String),
    List(i64),
}

struct Callers {
    client: Client,
    peer: RunningService<RoleClient, ()>,
}

pub fn run() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let callers = runtime.block_on(Callers::new())?;
    let post = |bytes: usize| Work::Post("All work and \"no\" play. ".repeat(bytes / 24));
    let rows = [
        ("", post(100), 1, 256, Some(1.05)),
        (", 64 at a time", post(100), 64, 256, None),
        (" with 1 MB of arguments", post(1_000_000), 1, 4, None),
        (" with a reply of 1 MB", Work::List(1_000_000), 1, 1, None),
    ];
    for (place, rows) in [("", &rows[..]), (" and `run_servers_on`", &rows[..2])] {
        if !place.is_empty() {
            runtime.block_on(matimo::mcp::stop_servers());
            matimo::mcp::run_servers_on(runtime.handle().clone());
        }
        for (name, work, at_once, count, target) in rows {
            let times = callers.time(&runtime, work, *at_once, *count)?;
            row(&format!("Typed MCP call{name}{place}; rmcp"), Unit::Seconds, &times[0], &times[1], *target);
        }
    }
    runtime.block_on(matimo::mcp::stop_servers());
    Ok(())
}

impl Callers {
    async fn new() -> Result<Self> {
        let program = std::env::current_exe()?;
        let mut server = tokio::process::Command::new(&program);
        let server = server.arg(upstream::FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let peer = ().serve(server.stdout.zip(server.stdin).ok_or("the server has no pipes")?).await?;
        Ok(Self { client: Client::builder().credential("BENCH_PROGRAM", program.display().to_string()).build()?, peer })
    }

    /// The seconds for one call in each round: ours, and then rmcp's.
    fn time(&self, runtime: &Runtime, work: &Work, at_once: usize, count: usize) -> Result<Vec<Vec<f64>>> {
        let round = |way| {
            let worker = async |_| {
                for _ in 0..count / at_once {
                    let arrived = if way == 0 { self.typed(work).await? } else { self.by_hand(work).await? };
                    arrived.then_some(()).ok_or("the reply is incomplete")?;
                }
                Result::Ok(())
            };
            Ok(seconds(|| runtime.block_on(futures_util::future::try_join_all((0..at_once).map(worker))))?
                / count as f64)
        };
        // The first round starts the server.
        alternate(1, 2, round)?;
        alternate(ROUNDS, 2, round)
    }

    async fn typed(&self, work: &Work) -> Result<bool> {
        Ok(match work {
            Work::Post(text) => {
                let params = post_message::Params::new().channel("general").text(text);
                post_message(params).with(&self.client).await?.ts.is_some()
            }
            Work::List(bytes) => {
                list_issues(list_issues::Params::new().bytes(*bytes)).with(&self.client).await?.issues.is_some()
            }
        })
    }

    async fn by_hand(&self, work: &Work) -> Result<bool> {
        Ok(match work {
            Work::Post(text) => {
                let message = Message { channel: "general".to_owned(), text: text.clone() };
                self.call::<Sent>("post_message", message).await?.ts.is_some()
            }
            Work::List(bytes) => self.call::<Issues>("list_issues", Query { bytes: *bytes }).await?.issues.is_some(),
        })
    }

    async fn call<T: DeserializeOwned>(&self, tool: &'static str, params: impl Serialize) -> Result<T> {
        let Value::Object(arguments) = serde_json::to_value(params)? else { return Err("not an object".into()) };
        let result = self.peer.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments)).await?;
        Ok(serde_json::from_value(result.structured_content.ok_or("no structured content")?)?)
    }
}
