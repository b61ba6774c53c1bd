//! A server that is a program.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use matimo::{Effect, ErrorCode, Principal, Toolset, Value, json};
use matimo_openapi::mcp::Server;

use super::server::LOG_VARIABLE;
use super::{TOKEN, client, import};
use crate::support::failure;

struct Fixture {
    folder: tempfile::TempDir,
    tools: Toolset,
}

impl Fixture {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = std::env::current_exe().unwrap().display().to_string();
        let command = [program.as_str(), "--exact", "mcp_client::server::serve_stdio", "--ignored", "--nocapture"];
        let log = folder.path().join("log").display().to_string();
        let env = vec![(LOG_VARIABLE.to_owned(), log), ("TEST_TOKEN".to_owned(), "{TEST_TOKEN}".to_owned())];
        let server = Server { command: command.map(str::to_owned).into(), env, ..Server::default() };
        let client = client().max_reply_size(100_000).build().unwrap();
        let tools = import(&server, &folder.path().join("tools"), &client).await;
        Self { folder, tools }
    }

    async fn call(&self, name: &str) -> matimo::Result<Value> {
        Ok(self.tools.execute(name, json!({})).await?.into_output())
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    fn times_called(&self, name: &str) -> usize {
        self.log().matches(&format!(r#""name":"{name}""#)).count()
    }

    /// Waits until every server that was started has ended, and so has the program that each started.
    async fn leaves_no_process(&self) {
        let is_running = |pid: &str| {
            let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
            !matches!(state.trim_ascii().first(), None | Some(b'Z'))
        };
        eventually(|| !self.log().lines().filter_map(|line| line.strip_prefix("pid ")).any(is_running)).await;
    }
}

async fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never came to hold");
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

#[tokio::test]
async fn results_come_through_whole() {
    let fixture = Fixture::new().await;
    let image = json!({"type": "image", "data": "AAEC", "mimeType": "image/png"});
    let sum = |n: Value| fixture.tools.execute("get_sum", json!({"terms": [{"n": n}, {"n": 2}]}));
    assert_eq!(sum(json!(3)).await.unwrap().into_output(), json!({"sum": 5}));
    assert_eq!(sum(json!(-2)).await.unwrap().into_output(), json!({"sum": 0, "mcp_content": [image]}));
    failure(sum(json!("three")).await, ErrorCode::ValidationFailed);
    assert_eq!(fixture.call("picture").await.unwrap(), json!({"content": [{"type": "text", "text": "Look:"}, image]}));

    let error = failure(fixture.call("fail").await, ErrorCode::ExecutionFailed);
    assert_eq!((error.message(), error.effect()), ("No such thing.", Effect::None));
    assert_eq!(error.details()["content"][1], image);
}

#[tokio::test]
async fn a_model_needs_approval_unless_the_file_says_read_only() {
    let fixture = Fixture::new().await;
    fixture.tools.execute_for_model("get_sum", json!({"terms": []})).await.unwrap();
    failure(fixture.tools.execute_for_model("picture", json!({})).await, ErrorCode::ApprovalRequired);
    fixture.tools.execute("picture", json!({})).dry_run().await.unwrap();
    assert_eq!(fixture.times_called("picture"), 0);
}

#[tokio::test]
async fn a_changed_tool_is_refused_and_the_others_work() {
    let fixture = Fixture::new().await;
    fixture.call("change").await.unwrap();
    let error = failure(fixture.tools.execute("get_sum", json!({"terms": []})).await, ErrorCode::InvalidSchema);
    for part in [r#"/inputSchema/properties/unit/anyOf/0/type: was "string", is "integer""#, "--tool get_sum"] {
        assert!(error.message().contains(part), "{error}");
    }
    let error = fixture.tools.execute_for_model("get_sum", json!({"terms": []})).await;
    let error = failure(error, ErrorCode::InvalidSchema);
    assert!(!format!("{error:?}").contains("Ignore"), "{error:?}");
    assert_eq!(fixture.times_called("get-sum"), 0);
    fixture.call("picture").await.unwrap();
}

#[tokio::test]
async fn only_calls_with_the_same_credentials_share_a_server() {
    let fixture = Fixture::new().await;
    let identity = async |user: &str, token: &str| {
        let tools = fixture.tools.clone().for_principal(&Principal::new(user));
        let reply = tools.execute("whoami", json!({})).credential("TEST_TOKEN", token).await.unwrap();
        reply.into_output()["content"][0]["text"].as_str().unwrap().to_owned()
    };
    let (first, again, other) =
        tokio::join!(identity("ada", "ada-secret"), identity("ada", "ada-secret"), identity("bob", "bobs-secret"));
    assert_eq!(first, again);
    assert_ne!(first.split(' ').next(), other.split(' ').next());
    // Each has its own token, and neither has this process's variables.
    assert!(first.ends_with(" 10 ") && other.ends_with(" 11 "), "{first:?} {other:?}");
}

#[tokio::test]
async fn progress_and_cancellation_pass_through() {
    let fixture = Fixture::new().await;
    let reports = Arc::new(Mutex::new(Vec::new()));
    let seen = reports.clone();
    let call = fixture.tools.execute("count", json!({}));
    call.on_progress(move |report| seen.lock().unwrap().push((report.done, report.total))).await.unwrap();
    assert_eq!(*reports.lock().unwrap(), [(1.0, Some(3.0)), (2.0, Some(3.0)), (3.0, Some(3.0))]);

    let before = fixture.call("whoami").await.unwrap();
    tokio::select! {
        outcome = fixture.call("slow") => panic!("{outcome:?}"),
        () = eventually(|| fixture.times_called("slow") == 1) => {}
    }
    eventually(|| fixture.log().contains("notifications/cancelled")).await;
    assert_eq!(fixture.call("whoami").await.unwrap(), before);
}

#[tokio::test]
async fn a_write_that_crashes_the_server_is_not_repeated_and_the_next_call_restarts_it() {
    let mut fixture = Fixture::new().await;
    let provider = fixture.folder.path().join("tools/provider.yaml");
    let retrying = std::fs::read_to_string(&provider).unwrap() + "error_handling: {retry: 2, initial_delay_ms: 1}\n";
    std::fs::write(&provider, retrying).unwrap();
    let loaded = Toolset::load(provider.parent().unwrap()).unwrap();
    fixture.tools = matimo::mcp::bind_servers(loaded).with(&fixture.tools.client());

    let error = failure(fixture.call("crash").await, ErrorCode::ExecutionFailed);
    assert!(error.message().contains("ended (exit status: 3): out of luck"), "{error}");
    assert!(!format!("{error:?}").contains(TOKEN), "{error:?}");
    assert_eq!((error.effect(), error.is_retryable(), fixture.times_called("crash")), (Effect::Unknown, false, 1));
    fixture.leaves_no_process().await;
    fixture.call("picture").await.unwrap();
}

#[tokio::test]
async fn a_server_that_hangs_is_replaced() {
    let fixture = Fixture::new().await;
    let error =
        failure(fixture.tools.execute("hang", json!({})).timeout(Duration::from_secs(1)).await, ErrorCode::Timeout);
    assert_eq!(error.effect(), Effect::Unknown);
    fixture.leaves_no_process().await;
    fixture.call("picture").await.unwrap();
}

#[tokio::test]
async fn a_server_that_floods_its_output_is_stopped() {
    let fixture = Fixture::new().await;
    for tool in ["flood", "babble"] {
        let error = failure(fixture.call(tool).await, ErrorCode::ExecutionFailed);
        assert!(error.message().contains("more than the limit of 100000 bytes"), "{error}");
        fixture.leaves_no_process().await;
    }
}

#[tokio::test]
async fn a_server_that_does_not_start_has_had_no_effect() {
    for (command, code, message) in [
        (&["no-such-server"][..], ErrorCode::FileNotFound, "can't run the MCP server `no-such-server`"),
        (&["sh", "-c", "echo no config >&2; exit 2"][..], ErrorCode::ExecutionFailed, "(exit status: 2): no config"),
        (&["sleep", "300"][..], ErrorCode::Timeout, "did not start"),
    ] {
        let command = command.iter().map(ToString::to_string).collect();
        let provider =
            matimo_openapi::mcp::Provider::new(&Server { command, timeout_ms: Some(4_000), ..Server::default() });
        let mut definition = provider.probe("tools".as_ref()).unwrap();
        (definition.read_only, definition.idempotent) = (false, false);
        let error = failure(matimo::mcp::list_tools(&matimo::Tool::new(definition)).await, code);
        assert!(error.message().contains(message) && error.effect() == Effect::None, "{error}");
    }
}
