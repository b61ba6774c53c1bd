//! Recording real calls, and replaying them.

use std::time::Duration;

use matimo::testing::{Mock, Recorder};
use matimo::{Client, ErrorCode, Value, json};

use crate::support::{Reply, Server, client, failure, tool};
use crate::tools::shapes::{list, watch};

const POST: &str = "parameters: {text: {type: string}, password: {type: string}}
execution: {type: http, method: POST, url: 'MOCK/?key={API_KEY}', body: {text: '{text}', password: '{password}'}}";

/// Everything that a caller can see of a call's outcome.
async fn outcome(tool: &matimo::Tool, client: &Client, arguments: Value) -> String {
    match tool.execute(arguments).with(client).await {
        Ok(reply) => format!("{} {:?} {} {:?}", reply.status(), reply.headers(), reply.json(), reply.bytes()),
        Err(error) => format!(
            "{error:?} {:?}",
            (error.status(), error.body(), error.retry_after(), error.is_retryable(), error.effect())
        ),
    }
}

#[tokio::test]
async fn a_replay_is_the_same_as_the_real_calls_and_needs_no_service_or_credential() {
    let replies = [
        Reply::json(r#"{"price": 1.10, "id": 123456789012345678901234567890}"#).header("etag", "\"1\""),
        Reply::bytes("text/plain; charset=latin1", *b"caf\xe9"),
        Reply::bytes("image/png", *b"\x89\xff"),
        Reply::empty(204),
        Reply::json(r#"{"why": 1}"#).status(429).header("retry-after", "7"),
        Reply::empty(504),
        Reply::json(r#"{"cut": "#),
    ];
    let (server, folder) = (Server::replying(replies.clone()), tempfile::tempdir().unwrap());
    let (post, path) = (tool(&server, POST), folder.path().join("new/recording.json"));
    let recorder = Recorder::new(Client::builder().credential("API_KEY", "s3cret-value")).unwrap();
    let mut real = Vec::new();
    for _ in &replies {
        real.push(outcome(&post, recorder.client(), json!({"text": "a"})).await);
    }
    recorder.save(&path).unwrap();
    server.take();

    let mock = Mock::new();
    mock.replay(&path).unwrap();
    assert!(outcome(&post, mock.client(), json!({"text": "b"})).await.contains("but was recorded with"));
    assert_eq!(mock.unreplayed().len(), replies.len());
    for expected in real {
        assert_eq!(outcome(&post, mock.client(), json!({"text": "a"})).await, expected);
    }
    failure(post.execute(json!({"text": "a"})).with(mock.client()).await, ErrorCode::ToolNotFound);
    assert_eq!((mock.unreplayed(), server.take()), (vec![], vec![]));
}

#[tokio::test]
async fn no_secret_is_saved_and_masked_arguments_still_match() {
    let issued =
        r#"{"echo": "s3cret-value", "access_token": "issued-t0ken", "owner": "ada@example.test", "page_token": "p2"}"#;
    let server = Server::replying([
        Reply::json(issued).header("set-cookie", "sid=c00kie").header("x-echo", "s3cret-value"),
        Reply::bytes("text/plain", "issued-t0ken and s3cret-value are wrong").status(401),
    ]);
    let (post, file) = (tool(&server, POST), tempfile::NamedTempFile::new().unwrap());
    let log_in_and_post = async |client: &Client| {
        let session = post.execute(json!({"password": "hunter2"})).with(client).await.unwrap();
        assert_eq!(session["page_token"], "p2");
        failure(post.execute(json!({"text": session["access_token"]})).with(client).await, ErrorCode::AuthFailed);
    };
    let recorder = Recorder::new(Client::builder().credential("API_KEY", "s3cret-value")).unwrap();
    log_in_and_post(recorder.client()).await;
    recorder.mask("ada@example.test").save(&file).unwrap();
    let saved = std::fs::read_to_string(&file).unwrap();
    for secret in ["s3cret", "t0ken", "c00kie", "hunter2", "ada@"] {
        assert!(!saved.contains(secret), "{secret} in {saved}");
    }
    log_in_and_post(Mock::new().replay(&file).unwrap().client()).await;
}

#[tokio::test]
async fn a_short_password_is_masked_in_a_url_and_markdown_is_not_taken_for_a_mask() {
    let server = Server::replying([Reply::json(r#"{"secret_key": "issued-k3y"}"#)]);
    let get = tool(
        &server,
        "parameters: {text: {type: string}, password: {type: string}}
execution: {type: http, method: GET, url: 'MOCK/', query_params: {text: '{text}', pw: '{password}'}}",
    );
    let call = |text: &str| get.execute(json!({"text": text, "password": "hunter2"}));
    let (recorder, file) = (Recorder::new(Client::builder()).unwrap(), tempfile::NamedTempFile::new().unwrap());
    call("***Sold***").with(recorder.client()).await.unwrap();
    recorder.save(&file).unwrap();
    let saved = std::fs::read_to_string(&file).unwrap();
    assert!(!saved.contains("hunter2") && !saved.contains("k3y"), "{saved}");

    let mock = Mock::new();
    mock.replay(&file).unwrap();
    failure(call("***Bought***").with(mock.client()).await, ErrorCode::ToolNotFound);
    call("***Sold***").with(mock.client()).await.unwrap();
}

#[tokio::test]
async fn sensitive_fields_are_masked_in_forms_events_and_numbers() {
    for (content_type, sent, replayed) in [
        ("application/x-www-form-urlencoded", "scope=a+b&access_token=t0k%2Fen", "scope=a+b&access_token=***"),
        ("text/event-stream", "id: 7\ndata: {\"token\": \"t0k\"}\n\n", "id: 7\ndata: {\"token\": \"***\"}\n\n"),
        ("text/event-stream", "data: {\"token\":\ndata: \"t0k\"}\n\n", "data: {\"token\":\ndata: \"***\"}\n\n"),
        ("application/x-ndjson", "{\"secret\": null}\n5\n{\"secret\": 6}", "{\"secret\": null}\n5\n{\"secret\": 0}"),
        (
            "application/json",
            r#"{"api_key": ["k1", null, ["k2", 3], {"id": "a"}, "k4"], "tags": ["b", 5]}"#,
            r#"{"api_key": ["***", null, ["***", 0], {"id": "a"}, "***"], "tags": ["b", 5]}"#,
        ),
        ("application/json", r#"{"password": 654321, "id": 7}"#, r#"{"password": 0, "id": 7}"#),
    ] {
        let server = Server::replying([Reply::bytes(content_type, sent)]);
        let post = tool(
            &server,
            "parameters: {password: {type: integer}}
execution: {type: http, method: POST, url: 'MOCK/', body: {password: '{password}'}}",
        );
        let call = || post.execute(json!({"password": 987654}));
        let (recorder, file) = (Recorder::new(Client::builder()).unwrap(), tempfile::NamedTempFile::new().unwrap());
        call().with(recorder.client()).await.unwrap();
        recorder.save(&file).unwrap();
        let saved = std::fs::read_to_string(&file).unwrap();
        assert!(!saved.contains("987654"), "{saved}");

        let mock = Mock::new();
        mock.replay(&file).unwrap();
        let reply = call().with(mock.client()).await.unwrap();
        assert_eq!(String::from_utf8_lossy(reply.bytes()), replayed);
    }
}

#[tokio::test]
async fn pages_and_events_are_replayed() {
    let server = Server::replying([
        Reply::json(r#"[{"id": 1}]"#).header("link", "</things?page=2>; rel=next"),
        Reply::json(r#"[{"id": 2}]"#),
        Reply::bytes("text/event-stream", "event: made\ndata: {\"id\": 3}\n\ndata: [DONE]\n\n"),
    ]);
    let read = async |client: &Client| {
        let items = list(list::Params::new()).with(client).items().all().await.unwrap();
        assert_eq!(items.iter().map(|item| item.id).collect::<Vec<_>>(), [Some(1), Some(2)]);
        let event = watch(watch::Params::new()).with(client).events().next().await.unwrap().unwrap();
        assert_eq!((&*event.name, event.data.id), ("made", Some(3)));
    };
    let (recorder, file) = (Recorder::new(client(&server)).unwrap(), tempfile::NamedTempFile::new().unwrap());
    read(recorder.client()).await;
    recorder.save(&file).unwrap();
    read(Mock::new().replay(&file).unwrap().client()).await;
}

/// Users commit these files, so every later release must read this one.
const VERSION_1: &str = r#"{"version": 1, "exchanges": [
    {"tool": "t", "arguments": {}, "reply": {"status": 201, "headers": ["etag: a"], "body": {"json": ["café"]}}},
    {"tool": "t", "arguments": {}, "error": {"code": "RATE_LIMIT_EXCEEDED", "message": "HTTP 429", "details": {},
     "body": "slow", "status": 429, "retry_after_ms": 7000, "effect": "none", "repeat": "safely"}}
]}"#;

#[tokio::test]
async fn a_saved_file_is_read_as_editors_leave_it_or_refused_by_name() {
    let (post, file) = (tool(&Server::start(), POST), tempfile::NamedTempFile::new().unwrap());
    let replay = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        Mock::new().replay(&file).cloned()
    };
    let marked = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let utf_16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [VERSION_1.as_bytes(), marked.as_bytes(), &utf_16] {
        let mock = replay(bytes).unwrap();
        let call = || post.execute(json!({})).with(mock.client());
        assert_eq!(*call().await.unwrap(), json!(["café"]));
        assert_eq!(failure(call().await, ErrorCode::RateLimitExceeded).retry_after(), Some(Duration::from_secs(7)));
    }
    for (bytes, expected) in
        [(&br#"{"version": 2}"#[..], "has version 2"), (b"{\"\xe9\"}", "not UTF-8"), (b"", "line 1")]
    {
        let error = failure(replay(bytes).map(drop), ErrorCode::InvalidSchema);
        assert!(
            error.message().contains(expected) && error.message().contains(file.path().to_str().unwrap()),
            "{error}"
        );
    }
}
