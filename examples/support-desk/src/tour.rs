//! Starts the desk as another process, and uses it as its staff would.

use std::path::Path;
use std::process::Stdio;

use matimo::audit::{Key, Verifier};
use matimo::spec::Method;
use matimo::{Client, Request, Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::{Result, shop};

struct Desk {
    process: Child,
    url: String,
}

pub async fn run() -> Result<()> {
    let (data, shop, key) = (tempfile::tempdir()?, shop::start().await?, uuid::Uuid::new_v4().to_string());
    let mut desk = Desk::start(data.path(), &shop, &key).await?;
    desk.ticket("ada", "refund 40 for A-1").await?;
    desk.ticket("ada", "refund 5000 for A-2").await?;
    let ticket = desk.ticket("ada", "refund 400 for A-3").await?;

    println!("\nThe desk is killed, and starts again.");
    desk.process.kill().await?;
    let desk = Desk::start(data.path(), &shop, &key).await?;
    let path = format!("/tickets/{}/approvals/{}", text(&ticket["ticket"]), text(&ticket["waiting"][0]["id"]));
    for (user, who) in
        [("ada", "the author"), ("hedy", "another shop's manager"), ("grace", "her manager"), ("grace", "again")]
    {
        println!("\n{user} ({who}) approves");
        desk.post(user, &path, json!({"approve": true, "reason": "It arrived broken."})).await?;
    }
    desk.ticket("ada", "refund 90 for A-4").await?;
    desk.ticket("bo", "refund 90 for G-1").await?;

    println!("\nThe log's entries for refunds:");
    let log = data.path().join("audit.jsonl");
    let entries = Verifier::new(Some(Key::new(key)?)).verify(&[&log])?.entries;
    let lines = std::fs::read_to_string(&log)?;
    let events = lines.lines().filter_map(|line| Some(serde_json::from_str::<Value>(line).ok()?["event"].take()));
    for event in events.filter(|event| event["toolName"] == "refund") {
        let approver = event["approver"].as_str().map(|name| format!(", approved by {name}")).unwrap_or_default();
        println!("  {} for {}{approver}", text(&event["type"]), text(&event["agentId"]));
    }
    println!("All {entries} entries verify.");
    Ok(())
}

impl Desk {
    async fn start(data: &Path, shop: &str, key: &str) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("serve").arg(data).arg(shop).env("MATIMO_AUDIT_KEY", key);
        let mut process = command.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let mut output = BufReader::new(process.stdout.as_mut().ok_or("the desk has no output")?).lines();
        let url = output.next_line().await?.ok_or("the desk did not start")?;
        Ok(Self { process, url })
    }

    async fn ticket(&self, user: &str, text: &str) -> Result<Value> {
        println!("\n{user}: {text}");
        self.post(user, "/tickets", json!({"text": text})).await
    }

    async fn post(&self, user: &str, path: &str, body: Value) -> Result<Value> {
        let request = Request::new(Method::Post, format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {user}-session"))
            .header("content-type", "application/json")
            .body(body.to_string());
        let client = Client::builder().allow_private_addresses(true).build()?;
        let reply: Value = match client.send(request).await {
            Ok(reply) => serde_json::from_str(reply.raw())?,
            Err(error) if error.status().is_some() => serde_json::from_str(error.body().unwrap_or_default())?,
            Err(error) => return Err(error.into()),
        };
        let outcome = match (&reply["error"], &reply["waiting"][0]) {
            (Value::Null, Value::Null) => {
                format!("the model is told: {}", text(&reply["messages"][0]["content"][1]["content"]))
            }
            (Value::Null, waiting) => text(&waiting["question"]).replace('\n', "\n  "),
            (error, _) => format!("refused: {}", text(error)),
        };
        println!("  {outcome}");
        Ok(reply)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
