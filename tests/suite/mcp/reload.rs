use std::sync::Arc;

use matimo::mcp::Server;
use reqwest::Method;
use tokio::sync::Notify;

use super::peer::Peer;
use super::replica::*;
use super::*;

const LIST_CHANGED: &str = "notifications/tools/list_changed";

fn subscription() -> Value {
    json!({"notifications": {"toolsListChanged": true}})
}

#[tokio::test]
async fn clients_on_stdio_are_told_of_new_tools() {
    for revision in [OLD, NEW] {
        let mock = Mock::start();
        let server = Server::new(things(&mock));
        let (reloader, mut peer) = (server.reloader(), Peer::connect(server, revision).await);
        if revision == NEW {
            let acknowledged = peer.request("subscriptions/listen", subscription()).await;
            assert_eq!(acknowledged["params"]["notifications"]["toolsListChanged"], true);
        }
        assert_eq!(peer.tools().await.len(), 2);
        reloader.replace(toolset(&mock, [named("fresh", GET)])).unwrap();
        assert_eq!(peer.receive().await["method"], LIST_CHANGED);
        assert_eq!(peer.tools().await[0]["name"], "fresh");
        text(&peer.call(json!({"name": "fresh"})).await);
        assert_eq!(peer.call(json!({"name": "get"})).await["error"]["code"], -32602);
    }
}

#[tokio::test]
async fn clients_over_http_are_told_of_new_tools_however_long_they_have_listened() {
    let (mock, idle_timeout) = (Mock::start(), Duration::from_millis(200));
    let server = Server::new(things(&mock)).idle_timeout(idle_timeout);
    let (reloader, server) = (server.reloader(), Replica::start(server).await);
    let mut old = send(server.to(Method::GET).header(SESSION, server.session(OLD, json!({})).await)).await;
    let listen = server.post(request(1, "subscriptions/listen", subscription(), NEW, &json!({})));
    let mut new = send(listen.header("mcp-protocol-version", NEW).header("mcp-method", "subscriptions/listen")).await;
    assert_eq!(next(&mut new).await["method"], "notifications/subscriptions/acknowledged");
    tokio::time::sleep(idle_timeout * 2).await;
    reloader.replace(toolset(&mock, [named("fresh", GET)])).unwrap();
    for stream in [&mut old, &mut new] {
        assert_eq!(next(stream).await["method"], LIST_CHANGED);
    }
}

#[tokio::test]
async fn a_call_ends_on_the_tools_that_it_began_with() {
    let signals = Arc::new((Notify::new(), Notify::new()));
    let held = signals.clone();
    let slow = move |_: Value, _: Context| {
        let signals = held.clone();
        async move {
            signals.0.notify_one();
            signals.1.notified().await;
            Ok(1)
        }
    };
    let server = Server::new(toolset(&Mock::start(), [named("slow", FUNCTION).bind(slow).unwrap()]));
    let (reloader, mut peer) = (server.reloader(), Peer::connect(server, NEW).await);
    peer.start("tools/call", json!({"name": "slow"})).await;
    signals.0.notified().await;
    reloader.replace(Toolset::new()).unwrap();
    assert!(peer.tools().await.is_empty());
    signals.1.notify_one();
    assert_eq!(text(&peer.receive().await), "1");
}

#[tokio::test]
async fn tools_that_cannot_be_served_replace_nothing() {
    let mock = Mock::start();
    let server = Server::new(things(&mock));
    let spaced = named("get things", GET);
    let twin = named(&spaced.name_for_model(matimo::Dialect::Mcp), GET);
    assert!(server.reloader().replace(toolset(&mock, [spaced, twin])).unwrap_err().message().contains("rename one"));
    assert_eq!(Peer::connect(server, OLD).await.tools().await[0]["name"], "get");
}
