//! What JSON-RPC requires around the messages, on both transports.

use matimo::mcp::Server;

use super::peer::Peer;
use super::replica::*;
use super::*;
use crate::support::{Reply, parse};

const WITH_BATCHES: &str = "2025-03-26";

/// The reply to this text from each transport.
async fn replies(tools: &Toolset, revision: &'static str, text: &str) -> [Value; 2] {
    let mut peer = Peer::connect(Server::new(tools.clone()), revision).await;
    peer.tools().await;
    peer.send_bytes(text.as_bytes()).await;
    let server = Replica::start(Server::new(tools.clone())).await;
    let post = match revision {
        NEW => server.post(text).header("mcp-protocol-version", NEW),
        _ => server.post(text).header(SESSION, server.session(revision, json!({})).await),
    };
    [peer.receive().await, parse(&send(post).await.text().await.unwrap())]
}

fn call(id: u64, name: &str) -> Value {
    request(id, "tools/call", json!({"name": name}), WITH_BATCHES, &Value::Null)
}

fn notification() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

#[tokio::test]
async fn a_batch_is_answered_with_one_array() {
    let mock = Mock::replying([Reply::json(r#"{"id":1}"#)]);
    let tools = toolset(&mock, [named("get", &format!("{GET}\noutput_schema: {{type: object}}"))]);
    let ping = json!({"jsonrpc": "2.0", "id": 12, "method": "ping"});
    let batch = json!([call(10, "get"), notification(), call(11, "missing"), ping, 7]);
    for reply in replies(&tools, WITH_BATCHES, &batch.to_string()).await {
        let mut replies = reply.as_array().unwrap_or_else(|| panic!("{reply}")).clone();
        replies.sort_by_key(|reply| reply["id"].as_u64());
        let [invalid, called, missing, pinged] = &replies[..] else { panic!("{reply}") };
        assert_eq!((invalid.get("id"), &invalid["error"]["code"]), (Some(&Value::Null), &json!(-32600)));
        assert_eq!(parse(text(called)), json!({"id": 1}));
        assert_eq!((&missing["error"]["code"], &pinged["result"]), (&json!(-32602), &json!({})));
    }
}

#[tokio::test]
async fn a_batch_without_requests_has_no_answer_and_a_cancelled_request_is_left_out() {
    let (mock, (hang, mut reports)) = (Mock::start(), hanging());
    let tools = toolset(&mock, [hang, named("get", GET)]);
    let mut peer = Peer::connect(Server::new(tools.clone()), WITH_BATCHES).await;
    peer.send(json!([notification()])).await;
    peer.send(json!([call(10, "hang"), call(11, "get")])).await;
    assert_eq!(soon(reports.recv()).await, Some("started"));
    peer.send(cancellation(10)).await;
    let reply = peer.receive().await;
    assert_eq!((reply.as_array().unwrap().len(), &reply[0]["id"]), (1, &json!(11)));

    let server = Replica::start(Server::new(tools)).await;
    let session = server.session(WITH_BATCHES, json!({})).await;
    assert_eq!(server.tell(&session, json!([notification()])).await.status(), 202);
    assert_eq!(server.tell("no-such-session", json!([call(10, "get")])).await.status(), 404);
}

#[tokio::test]
async fn a_batch_that_is_empty_too_long_or_in_a_later_revision_runs_nothing() {
    let mock = Mock::start();
    for (revision, count) in [(WITH_BATCHES, 0), (WITH_BATCHES, 257), ("2025-06-18", 1), (OLD, 1), (NEW, 1)] {
        let batch: Value = (0..count).map(|id| call(10 + id, "get")).collect();
        for reply in replies(&things(&mock), revision, &batch.to_string()).await {
            assert_eq!(reply["error"]["code"], -32600, "{revision}: {reply}");
        }
    }
    assert!(mock.take().is_empty());
}

#[tokio::test]
async fn an_error_about_an_unreadable_request_has_a_null_id_until_the_revision_that_omits_it() {
    let tools = things(&Mock::start());
    for revision in REVISIONS {
        for (text, code) in [
            ("{not json", -32700),
            (r#"{"jsonrpc":"2.0","id":5,"method":"#, -32700),
            (r#"[{"jsonrpc":"2.0","id":5"#, -32700),
            (r#"{"jsonrpc":"2.0","id":null,"method":"tools/list"}"#, -32600),
            (r#"{"jsonrpc":"2.0","id":[5],"method":"tools/list"}"#, -32600),
            ("7", -32600),
        ] {
            for reply in replies(&tools, revision, text).await {
                assert_eq!(reply["error"]["code"], code, "{revision} {text}: {reply}");
                assert_eq!(reply.get("id"), (revision != NEW).then_some(&Value::Null), "{revision} {text}");
            }
        }
    }
}
