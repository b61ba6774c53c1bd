//! The server inside an app that knows its users.

use axum::http::StatusCode;
use axum::http::request::Parts;
use matimo::mcp::Server;
use matimo::{ErrorCode, Principal};
use reqwest::{Method, RequestBuilder};

use super::replica::*;
use super::*;

/// Believes the header `user`. Only `ada` is an admin.
pub async fn by_header(request: Parts) -> Result<Principal, StatusCode> {
    let user = Principal::new(request.headers.get("user").ok_or(StatusCode::UNAUTHORIZED)?.to_str().unwrap());
    Ok(if user.id() == "ada" { user.role("admin") } else { user })
}

/// An app with routes and state of its own, and the server under `/agents`.
async fn app(server: Server) -> Replica {
    let own = axum::Router::new().route("/", axum::routing::get(async |axum::extract::State::<u8>(_)| "home"));
    let app = own.nest("/agents", server.authenticate(by_header).into_router().unwrap()).with_state(7);
    let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/agents/mcp", socket.local_addr().unwrap());
    Replica::at(url, tokio::spawn(axum::serve(socket, app).into_future()).abort_handle())
}

fn who_am_i(name: &str) -> Tool {
    let who = |_: Value, context: Context| {
        Ok(json!([context.info().principal().map(Principal::id), context.state::<&str>()]))
    };
    named(name, FUNCTION).bind(who).unwrap()
}

fn tools(mock: &Mock) -> Toolset {
    let client = support::client(mock)
        .offer_if(|user, tool| tool.name != "delete" || user.is_some_and(|user| user.has_role("admin")));
    let mut tools = toolset(mock, [who_am_i("who"), named("delete", DELETE)]).with(&client.build().unwrap());
    tools
        .register(who_am_i("elsewhere").with(&support::client(mock).state("its own client").build().unwrap()))
        .unwrap();
    tools
}

async fn as_user(user: &str, request: RequestBuilder) -> Value {
    next(&mut send(request.header("user", user)).await).await
}

#[tokio::test]
async fn each_user_sees_and_calls_only_their_own_tools() {
    let mock = Mock::start();
    let server = app(Server::new(tools(&mock))).await;
    assert_eq!(send(server.call(json!({"name": "who"}))).await.status(), 401);
    for (user, names) in [("ada", &["who", "delete", "elsewhere"][..]), ("bob", &["who", "elsewhere"])] {
        let listed = as_user(user, server.post(request(1, "tools/list", json!({}), OLD, &Value::Null))).await;
        assert_eq!(
            listed["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect::<Vec<_>>(),
            names
        );
        assert_eq!(text(&as_user(user, server.call(json!({"name": "who"}))).await), format!(r#"["{user}",null]"#));
        let elsewhere = as_user(user, server.call(json!({"name": "elsewhere"}))).await;
        assert_eq!(text(&elsewhere), format!(r#"["{user}","its own client"]"#));
    }
    assert_eq!(as_user("bob", server.call(deletion(1))).await["error"]["code"], -32602);
    let misspelled = async |user| as_user(user, server.call(json!({"name": "delet"}))).await.to_string();
    assert!(misspelled("ada").await.contains("`delete`") && !misspelled("bob").await.contains("`delete`"));

    let searching = app(Server::new(tools(&mock)).search_mode(true)).await;
    let search = || searching.call(json!({"name": "search_tools", "arguments": {"query": "delete"}}));
    assert!(text(&as_user("ada", search()).await).contains("delete"));
    assert!(!text(&as_user("bob", search()).await).contains("delete"));
    let forwarded = searching.call(json!({"name": "call_tool", "arguments": deletion(1)}));
    assert_fails(&as_user("bob", forwarded).await, "TOOL_NOT_FOUND");
}

#[tokio::test]
async fn sessions_and_approvals_belong_to_their_user() {
    let mock = Mock::start();
    let server = app(Server::new(things(&mock))).await;
    let hello = request(0, "initialize", initialize(OLD, &with_forms()), OLD, &Value::Null);
    let session = send(server.post(hello).header("user", "ada")).await.headers()[SESSION].clone();
    let in_session = |user, request: RequestBuilder| send(request.header(SESSION, &session).header("user", user));
    let call = || server.post(request(1, "tools/call", deletion(1), OLD, &Value::Null));
    let mut calling = in_session("ada", call()).await;
    let question = next(&mut calling).await;
    for foreign in
        [call(), server.post(answer(&question, "accept")), server.post(cancellation(1)), server.to(Method::DELETE)]
    {
        assert_eq!(in_session("bob", foreign).await.status(), 404);
    }
    in_session("ada", server.post(answer(&question, "decline"))).await;
    assert_fails(&next(&mut calling).await, "APPROVAL_DENIED");

    let approved = answered(deletion(1), &as_user("ada", server.call(deletion(1))).await, "accept");
    assert!(as_user("bob", server.call(approved.clone())).await["error"].to_string().contains("another user"));
    assert!(mock.take().is_empty());
    text(&as_user("ada", server.call(approved)).await);
}

#[test]
fn a_router_needs_a_way_to_authenticate() {
    let router = Server::new(things(&Mock::start())).into_router::<()>();
    assert!(support::failure(router, ErrorCode::InvalidParameter).message().contains("authenticate"));
}
