use matimo::bound::{Access, Endpoint, Spec};
use matimo::mcp::Server;

use super::peer::Peer;
use super::*;

#[tokio::test]
async fn a_running_server_lists_and_calls_a_replacement() {
    let taking = |name: &str| {
        let input = json!({"type": "object", "properties": {name: {"type": "integer"}}});
        Spec::new("count", "acme", Access::ReadOnly).endpoint(Endpoint::main("Counts.").input(input))
    };
    let answering = |answer: u8| move |_: String, _: Value| matimo::Result::<_>::Ok(answer);
    let binding = taking("old").bind(answering(1)).unwrap();
    let mut peer = Peer::connect(Server::new(binding.toolset()), OLD).await;
    assert_eq!(text(&peer.call(json!({"name": "count", "arguments": {"old": 0}})).await), "1");

    binding.replace(&binding.revision(), &taking("new"), answering(2)).unwrap();
    assert_eq!(peer.receive().await["method"], "notifications/tools/list_changed");
    assert_eq!(peer.tools().await[0]["inputSchema"]["properties"], json!({"new": {"type": "integer"}}));
    assert_eq!(text(&peer.call(json!({"name": "count", "arguments": {"new": 0}})).await), "2");
    assert_fails(&peer.call(json!({"name": "count", "arguments": {"old": 0}})).await, "`old` is unknown");
}
