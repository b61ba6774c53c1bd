//! Real processes that share a store or a log. Each test starts copies of itself as the replicas.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use matimo::audit::{AuditExt, AuditFile, AuditLog, Key, Verifier};
use matimo::budget::{Budget, BudgetExt};
use matimo::{Approval, Client, Dialect, ErrorCode, PendingCall, Tool, Toolset, Value, json};
use tokio::task::JoinSet;

use crate::audit::log_files;
use crate::support::{Server, failure, parse};

const HOUR: Duration = Duration::from_secs(3600);
const READY: &str = "replica is ready";

/// What the test told this process, if it is a replica.
fn orders() -> Option<Value> {
    std::env::var("TEST_REPLICA").ok().map(|orders| parse(&orders))
}

fn start_replica(test: &str, orders: &Value) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &format!("replicas::{test}"), "--include-ignored", "--nocapture"]);
    command.env("TEST_REPLICA", orders.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

fn wait_until_ready(replica: &mut Child) {
    let mut lines = BufReader::new(replica.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(READY)), "a replica ended early");
}

fn tools(orders: &Value) -> Toolset {
    let tool = |name: &str, approval: bool| {
        let execution = json!({"type": "http", "method": "POST", "url": format!("{}/{name}", orders["origin"].as_str().unwrap()), "body": {"id": "{id}"}});
        let parameters = json!({"id": {"type": "string", "description": "Tells calls apart."}});
        let definition = json!({"name": name, "description": "A tool.", "requires_approval": approval, "parameters": parameters, "execution": execution});
        Tool::from_yaml(&definition.to_string()).unwrap()
    };
    Toolset::from_iter([tool("post", false), tool("refund", true)])
}

fn tools_on_store(orders: &Value) -> Toolset {
    let budget = Budget::calls(orders["budget"].as_str().unwrap(), 100, HOUR).tools(["post"]);
    let store = matimo::store::open(orders["store"].as_str().unwrap()).unwrap();
    tools(orders).with(&Client::builder().environment(false).store(store).budget(budget).build().unwrap())
}

async fn race(test: &str, store: impl FnOnce() -> String) {
    if let Some(orders) = orders() {
        return race_as_replica(&orders).await;
    }
    let server = Server::start();
    let mut orders = json!({"origin": server.origin, "store": store(), "budget": fastrand::u64(..).to_string()});
    let answers = tools_on_store(&orders).answer_or_defer(Dialect::Mcp, &json!({"name": "refund"}), HOUR).await;
    orders["pending"] = json!(answers.unwrap().pending()[0]).to_string().into();
    let mut replicas = [334, 333, 333].map(|calls| {
        orders["calls"] = calls.into();
        start_replica(test, &orders)
    });
    replicas.iter_mut().for_each(wait_until_ready);
    replicas.iter_mut().for_each(|replica| drop(replica.stdin.take()));
    for replica in replicas {
        assert!(replica.wait_with_output().unwrap().status.success());
    }
    let received = server.take();
    let count = |path| received.iter().filter(|request| request.path() == path).count();
    assert_eq!((count("/post"), count("/refund")), (100, 1));
}

async fn race_as_replica(orders: &Value) {
    let tools = tools_on_store(orders);
    let pending: PendingCall = serde_json::from_str(orders["pending"].as_str().unwrap()).unwrap();
    println!("{READY}");
    // The test starts all replicas at once by closing their input.
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    let mut calls = JoinSet::new();
    for _ in 0..orders["calls"].as_u64().unwrap() {
        let (post, tools, pending) = (tools.execute("post", json!({})), tools.clone(), pending.clone());
        calls.spawn(async move {
            let (posted, resumed) = tokio::join!(post, tools.resume(&pending, Approval::granted()));
            if posted.is_err() {
                failure(posted, ErrorCode::PolicyDenied);
            }
            if resumed.is_err() {
                assert_eq!(failure(resumed, ErrorCode::ApprovalDenied).details()["pending"], "decided");
            }
        });
    }
    calls.join_all().await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn three_processes_share_a_budget_and_an_approval_on_redis() {
    let store = || std::env::var("TEST_REDIS_URL").expect("run this under .ci/redis-server");
    race("three_processes_share_a_budget_and_an_approval_on_redis", store).await;
}

#[tokio::test]
async fn three_processes_share_a_budget_and_an_approval_on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    let store = || format!("sqlite:{}", folder.path().join("matimo.db").display());
    race("three_processes_share_a_budget_and_an_approval_on_sqlite", store).await;
}

fn key() -> Option<Key> {
    Some(Key::new("a key for the replicas").unwrap())
}

#[tokio::test]
async fn killed_processes_leave_no_write_without_its_entry() {
    if let Some(orders) = orders() {
        return write_until_killed(&orders).await;
    }
    let (folder, server) = (tempfile::tempdir().unwrap(), Server::start());
    let orders = json!({"origin": server.origin, "log": folder.path().join("audit.jsonl")});
    let start = || start_replica("killed_processes_leave_no_write_without_its_entry", &orders);
    let (mut replicas, mut random) = (vec![start(), start(), start()], fastrand::Rng::with_seed(14));
    let kills = std::env::var("TEST_KILLS").map_or(12, |kills| kills.parse().unwrap());
    for remaining in (0..kills).rev() {
        let mut replica = replicas.swap_remove(random.usize(..replicas.len()));
        wait_until_ready(&mut replica);
        std::thread::sleep(Duration::from_micros(random.u64(..40_000)));
        assert_eq!(replica.try_wait().unwrap(), None, "a replica failed");
        replica.kill().unwrap();
        replica.wait().unwrap();
        replicas.extend((remaining >= 3).then(start));
    }

    let received = server.take();
    let files = log_files(folder.path());
    Verifier::new(key()).verify(&files).unwrap();
    let texts: Vec<_> = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let entries =
        texts.iter().flat_map(|text| text.lines()).filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let started = entries.filter(|entry| entry["event"]["type"] == "tool:started");
    let logged: HashSet<_> = started.map(|entry| entry["event"]["arguments"]["id"].to_string()).collect();
    // A request that was cut off has no body.
    let ids: Vec<_> = received.iter().filter(|it| !it.body.is_empty()).map(|it| it.json()["id"].to_string()).collect();
    assert!(ids.len() >= kills && files.len() > 1, "{} writes in {} files", ids.len(), files.len());
    assert_eq!(ids.iter().find(|id| !logged.contains(*id)), None);
}

async fn write_until_killed(orders: &Value) {
    let file = AuditFile::open(orders["log"].as_str().unwrap(), key()).unwrap().rotate_at(10_000);
    let log = AuditLog::new(file).unwrap().keep_arguments(true);
    let tools = tools(orders).with(&Client::builder().environment(false).audit(log).build().unwrap());
    let post = || tools.execute("post", json!({"id": fastrand::u128(..).to_string()}));
    post().await.unwrap();
    println!("{READY}");
    let (mut calls, started) = ((0..8).map(|_| post()).collect::<JoinSet<_>>(), Instant::now());
    // In case the test itself is killed.
    while started.elapsed() < Duration::from_secs(120) {
        calls.join_next().await.unwrap().unwrap().unwrap();
        calls.spawn(post());
    }
}
