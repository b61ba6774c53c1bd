use matimo::mcp::Server;

use super::peer::Peer;
use super::replica::*;
use super::*;

fn counting() -> Toolset {
    let count = |_: Value, context: Context| {
        for done in [0.0, 2.0, 1.0, f64::NAN, 3.0] {
            context.progress(done, Some(3.0), Some("counting"));
        }
        Ok(3)
    };
    toolset(&Mock::start(), [named("count", FUNCTION).bind(count).unwrap()])
}

fn call() -> Value {
    json!({"name": "count", "_meta": {"progressToken": "t"}})
}

#[track_caller]
fn assert_reported(messages: &[Value], revision: &str) {
    let (result, notifications) = messages.split_last().unwrap();
    for (notification, done) in notifications.iter().zip([0.0, 2.0, 3.0]) {
        let params = &notification["params"];
        assert_eq!((&params["progressToken"], params["progress"].as_f64()), (&json!("t"), Some(done)), "{revision}");
        assert_eq!(params["total"].as_f64(), Some(3.0));
        assert_eq!(params["message"].as_str(), (revision != "2024-11-05").then_some("counting"));
    }
    assert_eq!(text(result), "3");
}

#[tokio::test]
async fn progress_increases_and_comes_before_the_result() {
    let server = Replica::start(Server::new(counting())).await;
    for revision in REVISIONS {
        let mut peer = Peer::connect(Server::new(counting()), revision).await;
        let on_stdio = [peer.call(call()).await, peer.receive().await, peer.receive().await, peer.receive().await];
        assert_reported(&on_stdio, revision);
        assert_eq!(text(&peer.call(json!({"name": "count"})).await), "3");

        let response = match revision {
            NEW => send(server.call(call())).await,
            _ => server.call_in(&server.session(revision, json!({})).await, call()).await,
        };
        let events = response.text().await.unwrap();
        let over_http: Vec<_> =
            events.lines().filter_map(|line| line.strip_prefix("data:")).map(support::parse).collect();
        assert_eq!(over_http.len(), 4, "{events}");
        assert_reported(&over_http, revision);
    }
}
