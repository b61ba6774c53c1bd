//! The desk: an agent's tools under a policy, a budget and an audit log, behind two routes.

use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use matimo::audit::{AuditExt, AuditFile, AuditLog, Key};
use matimo::budget::{Budget, BudgetExt};
use matimo::policy::{Policy, PolicyExt};
use matimo::store::SqliteStore;
use matimo::{Answers, Approval, Client, Entry, Error, ErrorCode, PendingCall, Storage, Tool, Toolset, Value, json};
use serde::Deserialize;
use tokio::net::TcpListener;

use crate::model;
use crate::staff::{self, User};

mod shop_tools {
    matimo::matimo_tools!("tools/", policy = "policy.cedar");
}

const DAY: Duration = Duration::from_secs(24 * 3600);
const TICKET_LIFETIME: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));

type Reply = Result<Json<Value>, (StatusCode, Json<Value>)>;

pub async fn serve(data: &std::path::Path, shop: &str) -> crate::Result<()> {
    let tools = shop_tools::toolset();
    let budget = Budget::sum("refunds", "amount", 500.0, DAY).tools(["refund"]);
    budget.check(tools.iter().map(Tool::definition))?;
    let key = std::env::var("MATIMO_AUDIT_KEY").ok().map(Key::new).transpose()?;
    let log = AuditLog::new(AuditFile::open(data.join("audit.jsonl"), key)?)?;
    let client = Client::builder()
        // No tenant may fall back on a token or an approval in the server's own environment.
        .environment(false)
        .credential_source(staff::shop_token)
        .base_url("https://shop.example", shop)
        .policy(Policy::load(concat!(env!("CARGO_MANIFEST_DIR"), "/policy.cedar"), &tools)?)
        .budget(budget)
        .store(SqliteStore::open(data.join("desk.db"))?)
        .audit(log.clone())
        .build()?;

    let routes = Router::new()
        .route("/tickets", post(open_ticket))
        .route("/tickets/{ticket}/approvals/{call}", post(decide))
        .with_state(tools.with(&client));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    axum::serve(listener, routes).with_graceful_shutdown(async { drop(tokio::signal::ctrl_c().await) }).await?;
    Ok(log.flush().await?)
}

#[derive(Deserialize)]
struct NewTicket {
    text: String,
}

/// Runs the model's calls as this user, and keeps those that wait.
async fn open_ticket(State(tools): State<Toolset>, user: User, Json(ticket): Json<NewTicket>) -> Reply {
    let (id, reply) = (uuid::Uuid::new_v4().to_string(), model::reply(&ticket.text));
    let key = ticket_key(&user, &id);
    let tools = tools.for_principal(&user.principal);
    let answers = tools.answer_or_defer(model::DIALECT, &reply, DAY).await.map_err(failure)?;
    tools.client().storage().set(&key, &answers, TICKET_LIFETIME).await.map_err(failure)?;
    Ok(describe(&id, &answers))
}

#[derive(Deserialize)]
struct Verdict {
    approve: bool,
    reason: String,
}

/// A manager's answer. The call runs as the person who opened the ticket.
async fn decide(
    State(tools): State<Toolset>,
    manager: User,
    Path((id, call)): Path<(String, String)>,
    Json(verdict): Json<Verdict>,
) -> Reply {
    if !manager.principal.has_role("manager") {
        return Err(refusal(StatusCode::FORBIDDEN, "only a manager may approve"));
    }
    let (client, key) = (tools.client(), ticket_key(&manager, &id));
    let answers: Option<Answers> = client.storage().get(&key).await.map_err(failure)?;
    let call = answers.iter().flat_map(Answers::pending).find(|pending| pending.id() == call);
    let call = call.ok_or_else(|| refusal(StatusCode::NOT_FOUND, "no such call is waiting"))?;
    let author = call.request().principal.as_ref().and_then(|author| staff::find(author.id()));
    let author = author.ok_or_else(|| refusal(StatusCode::GONE, "the ticket's author has left"))?;
    let approval = Approval::from(verdict.approve).by(manager.principal.id()).because(verdict.reason);

    // In a task of its own, so that a manager who closes the page doesn't cut the refund short.
    let finish = async move {
        let resumed = tools.for_principal(&author.principal).resume(&call, approval).await?;
        // Another of the ticket's calls may have been decided in the meantime.
        let complete = |answers: Option<Answers>| {
            let Some(mut answers) = answers else { return (Entry::Keep, Json(resumed.message())) };
            answers.complete(resumed.clone());
            let reply = describe(&id, &answers);
            (Entry::Set(answers, TICKET_LIFETIME), reply)
        };
        client.storage().update(&key, complete).await
    };
    tokio::spawn(finish).await.unwrap_or_else(|error| Err(Error::failed(error))).map_err(failure)
}

/// With the tenant in the key, no one can reach another shop's tickets.
fn ticket_key(user: &User, id: &str) -> String {
    Storage::key("ticket:1", &[user.tenant, id])
}

/// Once nothing waits, `messages` goes back to the model.
fn describe(id: &str, answers: &Answers) -> Json<Value> {
    let question = |call: PendingCall| json!({"id": call.id(), "question": call.request().to_string()});
    let waiting: Vec<_> = answers.pending().into_iter().map(question).collect();
    Json(json!({"ticket": id, "waiting": waiting, "messages": answers.messages()}))
}

fn failure(error: Error) -> (StatusCode, Json<Value>) {
    let is_conflict = error.code() == ErrorCode::ApprovalDenied;
    refusal(if is_conflict { StatusCode::CONFLICT } else { StatusCode::SERVICE_UNAVAILABLE }, error.message())
}

fn refusal(status: StatusCode, message: &str) -> (StatusCode, Json<Value>) {
    (status, Json(json!({"error": message})))
}
