use matimo::ErrorCode;
use matimo::mcp::Server;
use reqwest::Method;

use super::replica::*;
use super::*;
use crate::support::{Reply, failure};

fn get() -> Value {
    json!({"name": "get"})
}

#[tokio::test]
async fn every_revision_gets_a_long_reply_verbatim() {
    let body = format!(r#"{{"id":123456789012345678901234567890,"text":"{}"}}"#, "é".repeat(100_000));
    let mock = Mock::replying([Reply::json(&body)]);
    let tool = named("get", &format!("{GET}\noutput_schema: {{type: object, properties: {{id: {{type: integer}}}}}}"));
    let server = Replica::start(Server::new(toolset(&mock, [tool]))).await;
    for revision in REVISIONS {
        let mut response = match revision {
            NEW => send(server.call(get())).await,
            _ => server.call_in(&server.session(revision, json!({})).await, get()).await,
        };
        assert!(next_text(&mut response).await.contains(&format!(r#""structuredContent":{body}"#)), "{revision}");
        assert_eq!(next_text(&mut response).await, "");
    }
}

#[tokio::test]
async fn the_list_is_the_sets_schemas() {
    let mock = Mock::start();
    let tools = toolset(&mock, [named("a", GET), named("b", GET)]);
    let server = Replica::start(Server::new(tools.clone())).await;
    let session = server.session(OLD, json!({})).await;
    let listed = next(&mut server.tell(&session, request(1, "tools/list", json!({}), OLD, &Value::Null)).await).await;
    assert_eq!(listed["result"]["tools"], json!(tools.schemas(matimo::Dialect::Mcp).unwrap()));
}

#[tokio::test]
async fn an_argument_is_not_rounded() {
    let mock = Mock::start();
    let server = Replica::start(Server::new(things(&mock))).await;
    let session = server.session(OLD, json!({})).await;
    let call = request(1, "tools/call", json!({"name": "get", "arguments": {"n": 77}}), OLD, &Value::Null);
    let call = server.post(call.to_string().replace("77", "0.12345678901234567890123")).header(SESSION, session);
    assert_fails(&next(&mut send(call).await).await, "more digits");
}

#[tokio::test]
async fn foreign_hosts_and_origins_are_refused() {
    let mock = Mock::start();
    let plain = Replica::start(Server::new(things(&mock))).await;
    let named = Server::new(things(&mock)).allow_host("tools.example").allow_origin("https://app.example");
    let named = Replica::start(named).await;
    for (header, value, statuses) in [
        ("host", "other.example", [403, 403]),
        ("host", "tools.example", [403, 200]),
        ("host", "localhost", [200, 200]),
        ("origin", "null", [403, 403]),
        ("origin", "http://localhost.other.example", [403, 403]),
        ("origin", "https://app.example:8443", [403, 403]),
        ("origin", "https://app.example", [403, 200]),
        ("origin", "http://localhost:3000", [200, 200]),
        ("origin", "http://[::1]:3000", [200, 200]),
    ] {
        for (server, status) in [&plain, &named].into_iter().zip(statuses) {
            assert_eq!(send(server.call(get()).header(header, value)).await.status(), status, "{value}");
            assert_eq!(mock.take().len(), usize::from(status == 200));
        }
    }
}

#[tokio::test]
async fn only_the_right_token_is_accepted() {
    let mock = Mock::start();
    let server = Replica::start(Server::new(things(&mock)).bearer_token(TOKEN)).await;
    assert_eq!(send(server.call(get())).await.headers()["www-authenticate"], "Bearer");
    for wrong in
        ["Bearer ", TOKEN, &format!("Basic {TOKEN}"), &format!("Bearer {TOKEN}s"), &format!("Bearer {TOKEN:.20}")]
    {
        assert_eq!(send(server.call(get()).header("authorization", wrong)).await.status(), 401);
    }
    let right = || server.call(get()).header("authorization", format!("bearer {TOKEN}"));
    assert_eq!(send(right().header("origin", "https://other.example")).await.status(), 403);
    assert!(mock.take().is_empty());
    assert_eq!(send(right().header("host", "tools.example")).await.status(), 200);
    assert_eq!(send(server.http.get(server.url.replace("/mcp", "/health"))).await.status(), 200);
}

#[tokio::test]
async fn unsafe_settings_are_refused_before_listening() {
    let bare = || Server::new(things(&Mock::start()));
    let server = || bare().bearer_token(TOKEN);
    for (server, address, expected) in [
        (bare(), [127, 0, 0, 1], "set MATIMO_MCP_TOKEN"),
        (bare().allow_unauthenticated(), [0, 0, 0, 0], "other machines"),
        (server().bearer_token("short"), [127, 0, 0, 1], "at least 16"),
        (server().sealing_key("short"), [127, 0, 0, 1], "at least 32"),
        (server().allow_origin("app.example"), [127, 0, 0, 1], "not an origin"),
        (server().allow_host("https://tools.example"), [127, 0, 0, 1], "not a host"),
    ] {
        let error = failure(server.bind((address, 0)).await, ErrorCode::InvalidParameter);
        assert!(error.message().contains(expected), "{error}");
    }
}

#[tokio::test]
async fn bad_messages_leave_the_server_running() {
    let mock = Mock::start();
    let server = Replica::start(Server::new(things(&mock)).max_message_bytes(1000)).await;
    for (body, status) in [("{not json", 400), ("[]", 400), (r#"{"id":1}"#, 400), (&" ".repeat(2000), 413)] {
        assert_eq!(send(server.post(body)).await.status(), status);
    }
    assert_eq!(send(server.to(Method::GET).header(SESSION, server.session(OLD, json!({})).await)).await.status(), 405);
    assert_eq!(text(&next(&mut send(server.call(get())).await).await), "{}");
}

#[tokio::test]
async fn a_call_is_dropped_when_its_client_hangs_up_or_cancels() {
    let (mock, (hang, mut reports)) = (Mock::start(), hanging());
    let server = Replica::start(Server::new(toolset(&mock, [hang]))).await;
    let call = || json!({"name": "hang"});
    let mut expect = async |report| assert_eq!(soon(reports.recv()).await, Some(report));

    let waiting = tokio::spawn(server.call(call()).send());
    expect("started").await;
    waiting.abort();
    expect("dropped").await;

    let session = server.session(OLD, json!({})).await;
    let listening = server.call_in(&session, call()).await;
    expect("started").await;
    drop(listening);
    expect("dropped").await;

    let mut listening = server.call_in(&session, call()).await;
    expect("started").await;
    server.tell(&session, cancellation(1)).await;
    expect("dropped").await;
    assert_eq!(next_text(&mut listening).await, "");

    let _listening = server.call_in(&session, call()).await;
    expect("started").await;
    assert_eq!(send(server.to(Method::DELETE).header(SESSION, &session)).await.status(), 204);
    expect("dropped").await;
    assert_eq!(server.call_in(&session, call()).await.status(), 404);
}

#[tokio::test]
async fn dropping_the_server_drops_its_calls() {
    let (mock, (hang, mut reports)) = (Mock::start(), hanging());
    let server = Replica::start(Server::new(toolset(&mock, [hang]))).await;
    let _in_session = server.call_in(&server.session(OLD, json!({})).await, json!({"name": "hang"})).await;
    tokio::spawn(server.call(json!({"name": "hang"})).send());
    assert_eq!([soon(reports.recv()).await, soon(reports.recv()).await], [Some("started"); 2]);
    drop(server);
    assert_eq!([soon(reports.recv()).await, soon(reports.recv()).await], [Some("dropped"); 2]);
}

#[tokio::test]
async fn replicas_share_sessions_and_tickets_through_their_key() {
    let mock = Mock::start();
    let replica = || Replica::start(Server::new(things(&mock)).sealing_key(KEY));
    let (first, second, stranger) =
        (replica().await, replica().await, Replica::start(Server::new(things(&mock))).await);

    let question = next(&mut send(first.call(deletion(1))).await).await;
    text(&next(&mut send(second.call(answered(deletion(1), &question, "accept"))).await).await);
    assert_eq!(mock.only().path(), "/things/1");

    let session = first.session(OLD, json!({})).await;
    text(&next(&mut second.call_in(&session, get()).await).await);
    assert_fails(&next(&mut second.call_in(&session, deletion(2)).await).await, "lacks elicitation");
    assert_eq!(stranger.call_in(&session, get()).await.status(), 404);
    assert_eq!(second.call_in(question["result"]["requestState"].as_str().unwrap(), get()).await.status(), 404);
    assert_eq!(mock.only().method, "GET");
}

#[tokio::test]
async fn an_answer_that_goes_astray_approves_nothing() {
    let mock = Mock::start();
    let replica = || Replica::start(Server::new(things(&mock)).sealing_key(KEY));
    let (first, second) = (replica().await, replica().await);
    let (session, other_session) = (first.session(OLD, with_forms()).await, first.session(OLD, with_forms()).await);
    let (mut one, mut two) = (first.call_in(&session, deletion(1)).await, second.call_in(&session, deletion(2)).await);
    let (about_one, about_two) = (next(&mut one).await, next(&mut two).await);

    second.tell(&session, answer(&about_one, "accept")).await;
    second.tell(&other_session, answer(&about_two, "accept")).await;
    second.tell(&session, answer(&about_two, "decline")).await;
    assert_fails(&next(&mut two).await, "APPROVAL_DENIED");

    first.tell(&other_session, cancellation(1)).await;
    first.tell(&session, answer(&about_one, "accept")).await;
    text(&next(&mut one).await);
    assert_eq!(mock.only().path(), "/things/1");
}

#[tokio::test]
async fn with_a_shared_store_a_ticket_works_once_and_an_answer_reaches_the_replica_that_asked() {
    let mock = Mock::start();
    let tools = things(&mock);
    let replica = || Replica::start(Server::new(tools.clone()).sealing_key(KEY));
    let (first, second) = (replica().await, replica().await);

    let approved = answered(deletion(1), &next(&mut send(first.call(deletion(1))).await).await, "accept");
    let reply = async |replica: &Replica| next(&mut send(replica.call(approved.clone())).await).await;
    let replies: [Value; 2] = tokio::join!(reply(&first), reply(&second)).into();
    assert_eq!(replies.iter().filter(|reply| reply.to_string().contains("already answered")).count(), 1);
    assert_eq!(mock.only().path(), "/things/1");

    let (session, other_session) = (first.session(OLD, with_forms()).await, first.session(OLD, with_forms()).await);
    let mut calling = first.call_in(&session, deletion(2)).await;
    let question = next(&mut calling).await;
    second.tell(&other_session, answer(&question, "decline")).await;
    second.tell(&session, answer(&question, "accept")).await;
    text(&next(&mut calling).await);
    assert_eq!(mock.only().path(), "/things/2");
}
