//! Each example as a process, with a scripted model and mock services on loopback.

#[allow(dead_code, reason = "the workspace's other tests use the rest")]
#[path = "../../../tests/suite/support/server.rs"]
mod server;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use matimo::{Value, json};
use server::{Reply, Server};

const SLACK_TOKEN: &str = "xoxb-test-token";

#[track_caller]
fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

fn completion(message: Value, finish_reason: &str) -> Reply {
    let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
    Reply::json(json!({"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}))
}

fn says(text: &str) -> Reply {
    completion(json!({"role": "assistant", "content": text}), "stop")
}

fn calls(name: &str, arguments: Value) -> Reply {
    let function = json!({"name": name, "arguments": arguments.to_string()});
    let call = json!({"id": format!("call_{name}"), "type": "function", "function": function});
    completion(json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
}

/// The example with both services at one mock, and none of the developer's environment.
fn example(services: &Server, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agents-example"));
    command.args(["--slack-url", &services.origin, "--github-url", &services.origin]).args(args).env_clear();
    command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    command.envs([("SLACK_BOT_TOKEN", SLACK_TOKEN), ("GITHUB_TOKEN", "ghp-test-token")]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs an agent to its end, and gives what it printed and each request to the model.
fn converse(services: &Server, args: &[&str], typed: &str, script: Vec<Reply>) -> (String, Vec<Value>) {
    let model = Server::replying(script);
    let variables = [("OPENAI_API_KEY", "sk-test"), ("OPENAI_BASE_URL", &model.origin)];
    let mut child = example(services, args).envs(variables).spawn().unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (String::from_utf8(output.stdout).unwrap(), model.take().iter().map(|request| request.json()).collect())
}

#[track_caller]
fn assert_last_message_has(request: &Value, expected: &str) {
    let message = request["messages"].as_array().unwrap().last().unwrap();
    assert!(message["content"].to_string().contains(expected), "{message}");
}

fn offered(request: &Value) -> Vec<&str> {
    request["tools"].as_array().into_iter().flatten().map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

#[test]
fn the_slack_agent_learns_from_each_failure() {
    let slack = Server::replying([
        Reply::json(json!({"ok": false, "error": "channel_not_found"})),
        Reply::json(json!({"ok": true, "ts": "17.01", "echo": SLACK_TOKEN})),
    ]);
    let script = vec![
        calls("slack_send_chanel_message", json!({})),
        calls("slack_send_channel_message", json!({"chanel": "#dev", "text": "hi"})),
        calls("slack_send_channel_message", json!({"channel": "#dev", "text": "hi"})),
        calls("slack_send_channel_message", json!({"channel": "C1", "text": "hi"})),
        says("Posted."),
    ];
    let (printed, requests) = converse(&slack, &["slack", "Say hi"], "", script);
    assert_eq!(printed, "Posted.\n");
    assert_last_message_has(&requests[1], "did you mean `slack_send_channel_message`?");
    assert_last_message_has(&requests[2], "did you mean `channel`?");
    assert_last_message_has(&requests[3], "channel_not_found");
    assert_last_message_has(&requests[4], "17.01");
    assert!(requests.iter().all(|request| !request.to_string().contains(SLACK_TOKEN)));
    let sent = slack.take();
    assert_eq!(sent.len(), 2);
    assert_eq!((sent[1].path(), &sent[1].json()["channel"]), ("/api/chat.postMessage", &json!("C1")));
    assert_eq!(sent[1].header("authorization"), Some(&*format!("Bearer {SLACK_TOKEN}")));
}

#[test]
fn a_call_that_was_cut_off_does_not_run() {
    let slack = Server::start();
    let function = json!({"name": "slack_send_channel_message", "arguments": r#"{"channel": "C1", "text": "Hal"}"#});
    let message = json!({"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": function}]});
    let (_, requests) = converse(&slack, &["slack", "Say hi"], "", vec![completion(message, "length"), says("Sorry.")]);
    assert_last_message_has(&requests[1], "cut off");
    assert_eq!(slack.take(), []);
}

#[test]
fn an_image_reaches_the_model_as_one() {
    let png = *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01";
    let github = Server::replying([Reply::bytes("image/png", png)]);
    let script = vec![calls("github-get-file", json!({"owner": "o", "repo": "r", "path": "a.png"})), says("A dot.")];
    let (_, requests) = converse(&github, &["github", "Look"], "", script);
    assert_last_message_has(&requests[1], "data:image/png;base64,iVBOR");
}

#[test]
fn the_github_agent_writes_only_what_is_approved() {
    let github = Server::replying([Reply::json(json!({"number": 4711})).status(201)]);
    let create = |title| calls("github-create-issue", json!({"owner": "o", "repo": "r", "title": title}));
    let script = vec![create("first"), create("second"), says("Filed one.")];
    let (printed, requests) = converse(&github, &["github", "File two issues"], "n\ny\n", script);
    assert_eq!(printed, "Filed one.\n");
    assert_last_message_has(&requests[1], "APPROVAL_DENIED");
    assert_last_message_has(&requests[2], "4711");
    assert_eq!(github.only().json()["title"], "second");
}

#[test]
fn the_managers_agents_hand_on_their_work_and_keep_to_their_tools() {
    let services = Server::replying([Reply::json(json!([{"title": "Crash on start"}])), Reply::json(r#"{"ok":true}"#)]);
    let script = vec![
        calls("github-list-issues", json!({"owner": "o", "repo": "r"})),
        says("One crash is open."),
        says("*Risk:* a crash."),
        calls("slack_send_channel_message", json!({"channel": "#status", "text": "*Risk:* a crash."})),
        says("Posted."),
    ];
    let (printed, requests) = converse(&services, &["manager", "o/r", "#status"], "", script);
    assert_eq!(printed, "*Risk:* a crash.\n\nPosted.\n");
    let [analyst, with_issues, writer, reporter, _] = &requests[..] else { panic!("{requests:#?}") };
    assert!(offered(analyst).contains(&"github-list-issues") && !offered(analyst).contains(&"github-create-issue"));
    assert!(offered(writer).is_empty());
    assert_eq!(offered(reporter), ["slack_send_channel_message"]);
    assert_last_message_has(with_issues, "Crash on start");
    assert_last_message_has(writer, "One crash is open.");
    assert_last_message_has(reporter, "*Risk:* a crash.");
    let sent = services.take();
    assert_eq!(sent.iter().map(|it| it.path()).collect::<Vec<_>>(), ["/repos/o/r/issues", "/api/chat.postMessage"]);
}

#[test]
fn an_agent_without_a_key_names_the_variable() {
    let output = example(&Server::start(), &["slack", "Say hi"]).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("OPENAI_API_KEY"));
}

/// A running REST server.
struct Rest {
    process: Child,
    address: String,
}

impl Rest {
    fn start(services: &Server, flags: &[&str]) -> Self {
        let mut process = example(services, &["serve", "--port", "0"]).args(flags).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: line.strip_prefix("listening on http://").unwrap().to_owned() }
    }

    fn send(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
    }

    fn call(&self, request: &str, body: &str) -> (u16, String) {
        self.send(request, &format!("Host: {}", self.address), body)
    }
}

impl Drop for Rest {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

const REPOSITORY: &str = r#"{"owner": "o", "repo": "r"}"#;
const MESSAGE: &str = r#"{"channel": "C1", "text": "hi"}"#;

#[test]
fn the_server_lists_finds_and_executes_read_only_tools() {
    let services = Server::replying([Reply::json(r#"{"id":123456789012345678901234567890}"#)]);
    let rest = Rest::start(&services, &[]);
    let listed = parse(&rest.call("GET /tools", "").1);
    assert_eq!(parse(&rest.call("GET /health", "").1)["tools"], listed.as_array().unwrap().len());
    let found = parse(&rest.call("GET /tools/search?q=list+commits", "").1);
    assert_eq!((&found[0]["name"], &found[0]["parameters"]["type"]), (&json!("github-list-commits"), &json!("object")));

    assert_eq!(rest.call("POST /execute/slack_send_channel_message", MESSAGE).0, 404);
    assert_eq!(rest.call("POST /execute/github-get-repository", "{not json").0, 400);
    let expected = r#"{"success":true,"data":{"id":123456789012345678901234567890}}"#;
    assert_eq!(rest.call("POST /execute/github-get-repository", REPOSITORY), (200, expected.to_owned()));
    assert_eq!(services.only().path(), "/repos/o/r");
}

#[test]
fn the_server_refuses_web_pages_and_calls_that_need_approval() {
    let services = Server::replying([Reply::json(r#"{"ok":true}"#)]);
    let rest = Rest::start(&services, &["--allow-writes"]);
    let send = "POST /execute/slack_send_channel_message";
    assert_eq!(rest.send(send, "Host: localhost\r\nOrigin: https://page.test", MESSAGE).0, 403);
    assert_eq!(rest.send(send, "Host: page.test", MESSAGE).0, 403);
    let (status, body) = rest.call("POST /execute/github-delete-repository", REPOSITORY);
    assert_eq!((status, &parse(&body)["error"]["code"]), (403, &json!("APPROVAL_REQUIRED")));
    assert!(services.take().is_empty());
    assert_eq!(rest.call(send, MESSAGE).0, 200);
}
