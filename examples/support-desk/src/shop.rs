//! A stand-in for the shops' API, which tells the shops apart by their tokens.

use axum::extract::Path;
use axum::http::{HeaderMap, header};
use axum::routing::{get, post};
use axum::{Json, Router};
use matimo::{Value, json};
use tokio::net::TcpListener;

/// Gives its URL.
pub async fn start() -> std::io::Result<String> {
    let routes = Router::new().route("/orders/{order}", get(order)).route("/refunds", post(refund));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(async { axum::serve(listener, routes).await });
    Ok(url)
}

async fn order(Path(order): Path<String>) -> Json<Value> {
    Json(json!({"order": order, "status": "delivered"}))
}

async fn refund(headers: HeaderMap, Json(refund): Json<Value>) -> Json<Value> {
    let shop = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.strip_prefix("Bearer secret-of-"));
    println!("  [shop] {} pays out {}", shop.unwrap_or("an unknown shop"), refund["amount"]);
    Json(json!({"refunded": refund["amount"]}))
}
