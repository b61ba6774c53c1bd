//! Retries, throttles, rate limits and timeouts.

use std::time::{Duration, Instant};

use matimo::{Client, ErrorCode, json};

use crate::support::{Reply, Server, failure, tool};

fn retrying(method: &str, more: &str) -> String {
    format!(
        "execution: {{type: http, method: {method}, url: MOCK/x}}\nerror_handling: {{retry: 2, initial_delay_ms: 1{more}}}\n"
    )
}

async fn attempts(yaml: &str, reply: Reply) -> usize {
    let server = Server::replying([reply]);
    tool(&server, yaml).execute(json!({})).approved().await.unwrap_err();
    server.take().len()
}

#[tokio::test]
async fn only_what_is_safe_to_repeat_is_retried() {
    for (yaml, status, expected) in [
        (retrying("GET", ""), 500, 3),
        (retrying("PUT", ""), 503, 3),
        (retrying("DELETE", ""), 429, 3),
        (retrying("GET", ""), 404, 1),
        (retrying("POST", ""), 500, 1),
        (retrying("PATCH", ""), 503, 1),
        (retrying("POST", ""), 429, 3),
        (retrying("POST", "") + "idempotent: true", 500, 3),
        (retrying("POST", "") + "read_only: true", 500, 3),
        (retrying("GET", ", retry_on_status: [409]"), 409, 3),
        (retrying("GET", ", retry_on_status: [409]"), 500, 1),
        (retrying("POST", ", retry_on_status: [500]"), 500, 1),
        ("execution: {type: http, method: GET, url: MOCK/x}".to_owned(), 503, 1),
    ] {
        assert_eq!(attempts(&yaml, Reply::empty(status)).await, expected, "{status} for {yaml}");
    }
}

#[tokio::test]
async fn a_write_that_went_through_is_not_repeated_when_its_redirect_is_throttled() {
    let server = Server::replying([Reply::empty(303).header("location", "/result"), Reply::empty(429)]);
    let error = failure(tool(&server, &retrying("POST", "")).execute(json!({})).await, ErrorCode::RateLimitExceeded);
    assert!(!error.is_retryable());
    assert_eq!(server.take().len(), 2);
}

#[tokio::test]
async fn a_write_is_retried_when_it_could_not_connect() {
    // Bound but not listening, so the port is ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let yaml = retrying("POST", "").replace("MOCK", &format!("http://{}", socket.local_addr().unwrap()));
    let error = failure(tool(&Server::start(), &yaml).execute(json!({})).await, ErrorCode::NetworkError);
    assert_eq!((&error.details()["attempts"], error.is_retryable()), (&json!(3), true));
}

#[tokio::test]
async fn after_a_timeout_a_write_has_an_unknown_outcome() {
    let server = Server::replying([Reply::json("{}").after(Duration::from_secs(30))]);
    let call = |method| tool(&server, &retrying(method, "")).execute(json!({})).timeout(Duration::from_millis(50));
    let error = failure(call("POST").await, ErrorCode::Timeout);
    assert!(error.message().contains("outcome is unknown") && !error.is_retryable(), "{error}");
    assert!(!error.details().contains_key("attempts"));
    assert_eq!(failure(call("GET").await, ErrorCode::Timeout).details()["attempts"], 3);
}

#[tokio::test]
async fn retry_after_is_waited_for_unless_it_is_too_long() {
    let server = Server::replying([Reply::empty(429).header("retry-after", "0.2"), Reply::json("{}")]);
    let start = Instant::now();
    tool(&server, &retrying("POST", "")).execute(json!({})).await.unwrap();
    assert!(start.elapsed() >= Duration::from_millis(200));

    for throttle in [
        Reply::empty(429).header("retry-after", "3600"),
        Reply::empty(429).header("retry-after", "Fri, 31 Dec 2100 23:59:59 GMT"),
        Reply::empty(403).header("x-ratelimit-remaining", "0").header("x-ratelimit-reset", "4133980799"),
    ] {
        let server = Server::replying([throttle]);
        let error = failure(tool(&server, &retrying("GET", "")).execute(json!({})).await, ErrorCode::RateLimitExceeded);
        assert!(error.retry_after().unwrap() >= Duration::from_secs(3600));
        server.only();
    }
}

const WORDINGS: &str = "errors:
  - {pointer: /code, equals: [daily, 20003], means: quota}
  - {status: 403, pointer: /code, equals: burst, means: throttled, wait: {header: X-Wait, after: Retry after, ms: 90000}}
  - {contains: Out Of Stock, means: failed}
  - {status: 400, contains: hiccup, means: server_error}
  - {status: 400, contains: expired, means: unauthorized}";

#[tokio::test]
async fn a_services_own_words_decide_what_is_retried() {
    for (method, status, body, code, expected) in [
        ("GET", 429, r#"{"code": "daily"}"#, ErrorCode::RateLimitExceeded, 1),
        ("GET", 403, r#"{"code": 20003}"#, ErrorCode::RateLimitExceeded, 1),
        ("POST", 403, r#"{"code": "burst", "text": "Retry after 1ms."}"#, ErrorCode::RateLimitExceeded, 3),
        ("GET", 404, r#"{"code": "burst"}"#, ErrorCode::ExecutionFailed, 1),
        ("GET", 500, r#""out of stock""#, ErrorCode::ExecutionFailed, 1),
        ("GET", 403, r#""out of stock""#, ErrorCode::ExecutionFailed, 1),
        ("GET", 400, r#""a hiccup""#, ErrorCode::ExecutionFailed, 3),
        ("POST", 400, r#""a hiccup""#, ErrorCode::ExecutionFailed, 1),
        ("GET", 400, r#""expired""#, ErrorCode::AuthFailed, 1),
        ("GET", 403, r#""a secondary rate limit""#, ErrorCode::AuthFailed, 1),
    ] {
        let server = Server::replying([Reply::json(body).status(status)]);
        let error = failure(tool(&server, &(retrying(method, "") + WORDINGS)).execute(json!({})).await, code);
        assert_eq!((server.take().len(), error.is_retryable()), (expected, expected > 1), "{status} {body}");
    }
}

#[tokio::test]
async fn a_wait_comes_from_a_header_the_message_or_a_constant() {
    let burst = |text: &str| Reply::json(json!({"code": "burst", "text": text})).status(403);
    for (reply, seconds) in [
        (burst("Retry after 80s").header("x-wait", "70").header("retry-after", "65"), 65..66),
        (burst("Retry after 80s").header("x-wait", "70"), 70..71),
        (burst("Retry after 80s"), 80..81),
        (burst("Retry after 2100-01-01T00:00:00.000Z"), 1_000_000_000..u64::MAX),
        (burst("Retry after a while"), 90..91),
    ] {
        let server = Server::replying([reply]);
        let error = tool(&server, &(retrying("GET", "") + WORDINGS)).execute(json!({})).await.unwrap_err();
        assert!(seconds.contains(&error.retry_after().unwrap().as_secs()), "{error}");
    }
}

#[tokio::test]
async fn a_tool_without_rules_knows_the_common_wordings() {
    let server = Server::replying([Reply::json(r#"{"message": "a secondary rate limit"}"#).status(403)]);
    let call = tool(&server, "execution: {type: http, method: GET, url: MOCK/x}").execute(json!({}));
    assert_eq!(failure(call.await, ErrorCode::RateLimitExceeded).retry_after(), Some(Duration::from_secs(60)));
}

#[tokio::test]
async fn a_rate_limit_is_kept_for_each_client() {
    let server = Server::start();
    let limited = tool(
        &server,
        "execution: {type: http, method: GET, url: MOCK/x}\nrate_limiting: {requests_per_minute: 1, burst_size: 2}",
    );
    let (first, second) = (Client::new(), Client::new());
    for client in [&first, &first.clone(), &second] {
        limited.execute(json!({})).with(client).await.unwrap();
    }
    let error = failure(
        limited.execute(json!({})).with(&first).timeout(Duration::from_secs(1)).await,
        ErrorCode::RateLimitExceeded,
    );
    assert!(error.retry_after().is_some());
    assert_eq!(server.take().len(), 3);
}
