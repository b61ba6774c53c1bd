use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use matimo::Dialect;
use matimo::mcp::Server;

use super::peer::Peer;
use super::*;
use crate::support::Reply;

#[tokio::test]
async fn every_revision_lists_and_calls() {
    let mock = Mock::replying([Reply::json(r#"{"a":1}"#)]);
    for revision in REVISIONS {
        let mut peer = Peer::connect(Server::new(things(&mock)), revision).await;
        assert_eq!(peer.tools().await, things(&mock).schemas(Dialect::Mcp).unwrap());
        let response = peer.call(json!({"name": "get"})).await;
        assert_eq!(text(&response), r#"{"a":1}"#);
        assert_eq!(response["result"].get("resultType").is_some(), revision == NEW);
        assert_eq!(mock.only().path(), "/things");
    }
}

#[tokio::test]
async fn the_server_introduces_itself() {
    let server = Server::new(Toolset::new()).name("shop", "2.0").instructions("Search first.");
    let hello = Peer::silent(server, OLD, json!({})).request("initialize", initialize(OLD, &json!({}))).await;
    assert_eq!(hello["result"]["serverInfo"], json!({"name": "shop", "version": "2.0"}));
    assert_eq!(hello["result"]["instructions"], "Search first.");
    assert_eq!(hello["result"]["capabilities"], json!({"tools": {}}));
}

#[tokio::test]
async fn only_offered_tools_can_be_called() {
    let mock = Mock::start();
    let hidden = [("filtered", GET), ("old", &format!("deprecated: true\n{GET}")), ("unbound", FUNCTION)];
    let tools = toolset(&mock, hidden.map(|(name, yaml)| named(name, yaml))).filter(|tool| tool.name() != "filtered");
    let mut peer = Peer::connect(Server::new(tools), NEW).await;
    assert!(peer.tools().await.is_empty());
    for (name, _) in hidden {
        assert_eq!(peer.call(json!({"name": name})).await["error"]["code"], -32602);
    }
    assert!(mock.take().is_empty());
}

#[tokio::test]
async fn aliases_are_undone() {
    let mock = Mock::start();
    let yaml = "
parameters: {$top: {type: integer}}
execution: {type: function, code: handler}";
    let echo = named("list things", yaml).bind(async |arguments: Value, _: Context| Ok(arguments)).unwrap();
    let mut peer = Peer::connect(Server::new(toolset(&mock, [echo])), NEW).await;
    let listed = peer.tools().await.remove(0);
    assert_ne!(listed["name"], "list things");
    assert_eq!(text(&peer.call(json!({"name": listed["name"], "arguments": {"top": 3}})).await), r#"{"$top":3}"#);
}

#[cfg(feature = "bound")]
#[tokio::test]
async fn a_bound_tool_can_be_replaced_while_it_is_served() {
    use matimo::bound::{Access, Endpoint, Spec};
    let spec = Spec::new("market", "acme", Access::ReadOnly).endpoint(Endpoint::new("quote", "A price."));
    let invoker = |price: u32| move |_: String, _: Value| std::io::Result::Ok(json!(price));
    let binding = spec.bind(invoker(1)).unwrap();
    let mut peer = Peer::connect(Server::new(binding.toolset()), NEW).await;
    assert_eq!(text(&peer.call(json!({"name": "market_quote"})).await), "1");
    binding.replace(&binding.revision(), &spec, invoker(2)).unwrap();
    assert_eq!(text(&peer.call(json!({"name": "market_quote"})).await), "2");
}

#[tokio::test]
async fn bad_messages_leave_the_server_running() {
    let nested = "[".repeat(3000);
    let bad: [&[u8]; 10] = [
        br#"{"jsonrpc":"2.0","id":7,"result":{}}"#,
        br#"{"jsonrpc":"2.0","id":7,"error":{"code":1,"message":"no"}}"#,
        b"{not json",
        b"\xff\xfe",
        b"",
        b"[]",
        nested.as_bytes(),
        br#"{"jsonrpc":"1.0","id":7,"method":"ping"}"#,
        br#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":3}}"#,
        br#"{"jsonrpc":"2.0","id":7,"method":"no/such/method"}"#,
    ];
    let mock = Mock::start();
    for (revision, is_greeted) in [(NEW, false), (OLD, true)] {
        let peer = Peer::silent(Server::new(things(&mock)), revision, json!({}));
        let mut peer = if is_greeted { peer.greeted().await } else { peer };
        for line in bad {
            peer.send_bytes(line).await;
        }
        let id = peer.start("tools/call", json!({"name": "get"})).await;
        let mut response = peer.receive().await;
        while response["id"] != id {
            assert!(response["error"].is_object(), "{response}");
            response = peer.receive().await;
        }
        assert_eq!(text(&response), "{}");
    }
}

#[tokio::test]
async fn a_request_that_cannot_be_read_is_answered_and_the_next_is_served() {
    let mock = Mock::start();
    let mut peer = Peer::connect(Server::new(things(&mock)).max_message_bytes(100_000), OLD).await;
    let long = format!(r#"{{"x":"{}","id":5}}"#, "x".repeat(300_000));
    for (arguments, code) in [(&*long, -32600), (r#"{"x":"\ud83d"}"#, -32700), (r#"{"x":1e999}"#, -32700)] {
        let rest =
            format!(r#""method":"tools/call","params":{{"name":"get","arguments":{arguments}}},"jsonrpc":"2.0""#);
        for line in [format!(r#"{{"id":7,{rest}}}"#), format!(r#"{{{rest},"id":7}}"#)] {
            peer.send_bytes(line.as_bytes()).await;
            let refusal = peer.receive().await;
            assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!(7), &json!(code)), "{refusal}");
        }
    }
    peer.send_bytes(br#"{"jsonrpc":"1.0","method":"notifications/unanswered"}"#).await;
    peer.send_bytes(b"{not json").await;
    assert_eq!(peer.receive().await["error"]["code"], -32700);
    assert!(mock.take().is_empty());
    let call = request(8, "tools/call", json!({"name": "get"}), OLD, &json!({}));
    peer.send_bytes(format!("\u{feff}{call}\r").as_bytes()).await;
    assert_eq!(text(&peer.receive().await), "{}");
}

#[tokio::test]
async fn cancelling_drops_the_call_and_no_other() {
    for revision in [OLD, NEW] {
        let (mock, (hang, mut reports)) = (Mock::start(), hanging());
        let mut peer = Peer::connect(Server::new(toolset(&mock, [hang, named("get", GET)])), revision).await;
        let first = peer.start("tools/call", json!({"name": "hang"})).await;
        peer.start("tools/call", json!({"name": "hang"})).await;
        for _ in 0..2 {
            assert_eq!(soon(reports.recv()).await, Some("started"));
        }
        peer.send(cancellation(first)).await;
        assert_eq!(soon(reports.recv()).await, Some("dropped"));
        assert_eq!(text(&peer.call(json!({"name": "get"})).await), "{}");
        assert!(reports.is_empty());
    }
}

#[tokio::test]
async fn hanging_up_drops_calls_before_serving_ends() {
    let (mock, (hang, mut reports)) = (Mock::start(), hanging());
    let mut peer = Peer::connect(Server::new(toolset(&mock, [hang, named("get", GET)])), NEW).await;
    peer.start("tools/call", json!({"name": "hang"})).await;
    assert_eq!(soon(reports.recv()).await, Some("started"));
    peer.hang_up().await;
    assert_fails(&peer.receive().await, "cancelled");
    soon(peer.serving).await.unwrap().unwrap();
    assert_eq!(reports.try_recv(), Ok("dropped"));
}

#[tokio::test]
async fn dropping_the_server_drops_its_calls() {
    let (mock, (hang, mut reports)) = (Mock::start(), hanging());
    let mut peer = Peer::connect(Server::new(toolset(&mock, [hang])), OLD).await;
    peer.start("tools/call", json!({"name": "hang"})).await;
    assert_eq!(soon(reports.recv()).await, Some("started"));
    peer.serving.abort();
    assert_eq!(soon(reports.recv()).await, Some("dropped"));
}

#[tokio::test]
async fn calls_past_the_limit_wait_for_room() {
    let (mock, (hang, mut reports)) = (Mock::start(), hanging());
    let mut peer = Peer::connect(Server::new(toolset(&mock, [hang, named("get", GET)])), OLD).await;
    let mut last = 0;
    for _ in 0..256 {
        last = peer.start("tools/call", json!({"name": "hang"})).await;
        assert_eq!(soon(reports.recv()).await, Some("started"));
    }
    let withdrawn = peer.start("tools/call", json!({"name": "get"})).await;
    let waiting = peer.start("tools/call", json!({"name": "get"})).await;
    assert_eq!(peer.request("ping", json!({})).await["result"], json!({}));
    assert!(mock.take().is_empty());
    peer.send(cancellation(withdrawn)).await;
    peer.send(cancellation(last)).await;
    assert_eq!(peer.receive().await["id"], waiting);
    assert_eq!(mock.only().method, "GET");
}

#[tokio::test]
async fn calls_wait_while_their_client_reads_no_results() {
    const CALLS: usize = 1500;
    let made = Arc::new(AtomicUsize::new(0));
    let counter = made.clone();
    let large = move |_: Value, _: Context| {
        counter.fetch_add(1, Ordering::Relaxed);
        std::future::ready(Ok("x".repeat(20_000)))
    };
    let tools = toolset(&Mock::start(), [named("large", FUNCTION).bind(large).unwrap()]);
    let mut peer = Peer::connect(Server::new(tools), OLD).await;
    for _ in 0..CALLS {
        peer.start("tools/call", json!({"name": "large"})).await;
    }
    tokio::time::sleep(Duration::from_millis(200)).await;
    assert!(made.load(Ordering::Relaxed) < 500, "{made:?} results are held");
    for _ in 0..CALLS {
        assert!(peer.line().await.len() > 20_000);
    }
}

#[tokio::test]
async fn requests_that_never_started_are_answered_when_input_ends() {
    let (mock, (hang, _reports)) = (Mock::start(), hanging());
    let mut peer = Peer::connect(Server::new(toolset(&mock, [hang])), OLD).await;
    for _ in 0..257 {
        peer.start("tools/call", json!({"name": "hang"})).await;
    }
    peer.hang_up().await;
    for _ in 0..256 {
        assert_fails(&peer.receive().await, "cancelled");
    }
    assert!(peer.line().await.contains("was not run"));
}
