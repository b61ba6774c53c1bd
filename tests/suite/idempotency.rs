//! Writes whose outcome is unknown, and the keys that make them safe to retry.

use matimo::{Dialect, Effect, ErrorCode, Toolset, json};

use crate::support::{Received, Reply, Server, failure, tool};

const RETRIES: &str = "error_handling: {retry: 2, initial_delay_ms: 1}\n";
const KEYED: &str =
    "execution: {type: http, method: POST, url: MOCK/refunds, idempotency_key: {header: Idempotency-Key}}";

fn keys(requests: Vec<Received>) -> Vec<String> {
    requests.iter().map(|request| request.header("idempotency-key").unwrap_or_default().to_owned()).collect()
}

#[tokio::test]
async fn a_write_that_a_gateway_failed_says_that_its_outcome_is_unknown() {
    for (method, status, is_unknown) in [
        ("POST", 502, true),
        ("POST", 503, true),
        ("PATCH", 504, true),
        ("PUT", 500, true),
        ("POST", 501, false),
        ("POST", 400, false),
        ("GET", 504, false),
    ] {
        let server = Server::replying([Reply::empty(status)]);
        let call =
            tool(&server, &format!("execution: {{type: http, method: {method}, url: MOCK/x}}")).execute(json!({}));
        let error = failure(call.await, ErrorCode::ExecutionFailed);
        let says = (error.effect() == Effect::Unknown, error.message().contains("outcome is unknown"));
        assert_eq!(says, (is_unknown, is_unknown), "{method} {error}");
    }
}

#[tokio::test]
async fn a_later_refusal_does_not_hide_an_earlier_unknown_outcome() {
    let server = Server::replying([Reply::empty(504), Reply::empty(409)]);
    let error = tool(&server, &format!("{RETRIES}{KEYED}")).execute(json!({})).await.unwrap_err();
    assert_eq!((error.status(), error.effect()), (Some(409), Effect::Unknown));
}

#[tokio::test]
async fn a_key_is_new_for_each_call_and_the_same_on_each_retry() {
    let server = Server::replying([Reply::empty(502)]);
    let refund = tool(&server, &format!("{RETRIES}{KEYED}"));
    // Another call would have another key.
    assert!(!refund.execute(json!({})).await.unwrap_err().is_retryable());
    refund.execute(json!({})).await.unwrap_err();
    refund.execute(json!({})).idempotency_key("order-7").await.unwrap_err();
    let keys = keys(server.take());
    let calls: Vec<_> = keys.chunk_by(PartialEq::eq).map(|same| (same.len(), same[0].len())).collect();
    assert_eq!(calls, [(3, 36), (3, 36), (3, "order-7".len())]);
}

#[tokio::test]
async fn a_model_never_sees_the_key() {
    let server = Server::answering(|request| Reply::json(json!({"key": request.header("idempotency-key")})));
    let tools = Toolset::from_iter([tool(&server, KEYED)]);
    assert!(!json!(tools.schemas(Dialect::Mcp).unwrap()).to_string().to_lowercase().contains("idempotency-key"));
    assert_eq!(tools.execute_for_model("t", json!({})).await.unwrap()["key"], "[redacted:IDEMPOTENCY_KEY]");
}

#[tokio::test]
async fn an_optional_key_never_lets_a_write_be_repeated_without_one() {
    let server = Server::replying([Reply::empty(502)]);
    let start = format!(
        "{RETRIES}idempotent: true\nparameters: {{idempotency_key: {{type: string}}}}\nexecution: {{type: http, method: POST, url: MOCK/x"
    );
    let in_header = tool(&server, &format!("{start}, headers: {{Idempotency-Key: '{{idempotency_key}}'}}}}"));
    in_header.execute(json!({})).await.unwrap_err();
    let generated = keys(server.take());
    assert!(
        generated.len() == 3 && generated.iter().all(|key| key.len() == 36 && *key == generated[0]),
        "{generated:?}"
    );
    in_header.execute(json!({"idempotency_key": "mine"})).await.unwrap_err();
    assert_eq!(keys(server.take()), ["mine"; 3]);
    tool(&server, &format!("{start}, body: {{key: '{{idempotency_key}}'}}}}")).execute(json!({})).await.unwrap_err();
    server.only();
}

#[tokio::test]
async fn a_write_that_may_have_run_says_so_and_is_not_sent_again() {
    let partial = r#"{"data": {"a": {"id": 1}, "b": null}, "errors": [{"message": "Throttled"}]}"#;
    for (keys, reply) in [
        ("graphql: 'mutation { a { id } b { id } }'", Reply::json(partial)),
        ("graphql: 'mutation { a { id } }'", Reply::json(r#"{"message": "Unauthorized"}"#)),
        ("success_when: {pointer: /ok, equals: true}", Reply::bytes("text/html", "<p>Saved</p>")),
        ("body: {a: 1}", Reply::bytes("text/plain", "order saved; the mailer was throttled").status(500)),
        ("body: {a: 1}", Reply::empty(302).header("location", "/orders/7")),
    ] {
        let server = Server::replying([reply]);
        let rules = format!("{RETRIES}errors: [{{contains: throttled, means: throttled}}]");
        let write = tool(&server, &format!("{rules}\nexecution: {{type: http, method: POST, url: MOCK/x, {keys}}}"));
        assert_eq!(write.execute(json!({})).await.unwrap_err().effect(), Effect::Unknown, "{keys}");
        server.only();
    }
}
