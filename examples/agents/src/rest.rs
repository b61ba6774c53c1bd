//! A set of tools as a REST API for programs on this machine. It has no approver, so a call that
//! needs approval is refused.

use std::net::Ipv4Addr;

use axum::extract::{Path, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use matimo::{ErrorCode, Tool, Toolset, Value, json};
use tokio::net::TcpListener;

const MAX_FOUND: usize = 10;

pub async fn serve(tools: Toolset, port: u16) -> crate::Result<()> {
    let routes = Router::new()
        .route("/health", get(health))
        .route("/tools", get(list))
        .route("/tools/search", get(search))
        .route("/execute/{name}", post(execute))
        .layer(middleware::from_fn(refuse_web_pages))
        .with_state(tools.offered());
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    println!("listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, routes).await?)
}

/// Any page in the user's browser can reach loopback. It gives itself away by its `Origin`, or by
/// its `Host` if it has pointed its own name here.
async fn refuse_web_pages(request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()?.split(':').next());
    if request.headers().contains_key(header::ORIGIN) || !matches!(host, Some("127.0.0.1" | "localhost")) {
        return (StatusCode::FORBIDDEN, "only programs on this machine may call").into_response();
    }
    next.run(request).await
}

async fn health(State(tools): State<Toolset>) -> Json<Value> {
    Json(json!({"status": "ok", "tools": tools.count()}))
}

async fn list(State(tools): State<Toolset>) -> Json<Value> {
    Json(tools.list().map(describe).collect())
}

#[derive(serde::Deserialize)]
struct Search {
    q: String,
}

async fn search(State(tools): State<Toolset>, Query(Search { q }): Query<Search>) -> Json<Value> {
    Json(tools.search(&q).into_iter().take(MAX_FOUND).map(describe).collect())
}

fn describe(tool: &Tool) -> Value {
    json!({"name": tool.name(), "description": tool.description(), "parameters": tool.input_schema()})
}

/// The arguments and the reply pass through as text, so that no number is rounded.
async fn execute(State(tools): State<Toolset>, Path(name): Path<String>, body: String) -> Response {
    let arguments = if body.is_empty() { Value::Null } else { body.into() };
    match tools.execute(&name, arguments).await {
        Ok(reply) => {
            let body = format!(r#"{{"success":true,"data":{}}}"#, reply.json());
            ([(header::CONTENT_TYPE, "application/json")], body).into_response()
        }
        Err(error) => (status(error.code()), Json(json!({"success": false, "error": error}))).into_response(),
    }
}

fn status(code: ErrorCode) -> StatusCode {
    match code {
        ErrorCode::ToolNotFound => StatusCode::NOT_FOUND,
        ErrorCode::ValidationFailed | ErrorCode::InvalidParameter => StatusCode::BAD_REQUEST,
        ErrorCode::ApprovalRequired | ErrorCode::ApprovalDenied => StatusCode::FORBIDDEN,
        ErrorCode::RateLimitExceeded => StatusCode::TOO_MANY_REQUESTS,
        ErrorCode::Timeout => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::BAD_GATEWAY,
    }
}
