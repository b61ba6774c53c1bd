//! Replies that are read as they arrive.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use matimo::testing::Mock;
use matimo::{Client, ClientBuilder, Decision, Ending, ErrorCode, Result, Tool, Value, json};

use crate::support::{Reply, Server, client, failure, parse, tool};
use crate::tools::shapes::watch;

const GET: &str = "execution: {type: http, method: GET, url: 'MOCK/?key={API_KEY}'}";
const EVENTS: &str = "text/event-stream";

/// Answers one request with the chunks that it is sent. An empty one ends the body, and hanging up
/// without it breaks the body off.
fn dripping(content_type: &'static str) -> (ClientBuilder, mpsc::Sender<Vec<u8>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let (sender, chunks) = mpsc::channel::<Vec<u8>>();
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept()?;
        socket.set_nodelay(true)?;
        BufReader::new(&socket).lines().map_while(Result::ok).find(String::is_empty);
        write!(socket, "HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked\r\n\r\n")?;
        let framed = |chunk: Vec<u8>| [format!("{:x}\r\n", chunk.len()).as_bytes(), &chunk, b"\r\n"].concat();
        chunks.into_iter().try_for_each(|chunk| socket.write_all(&framed(chunk)))
    });
    (Client::builder().environment(false).base_url("https://api.example", origin), sender)
}

/// A tool whose reply comes in pieces of this size, and whose credential is `secret`.
fn in_pieces(yaml: &str, content_type: &'static str, body: &[u8], size: usize, secret: &str) -> Tool {
    let (client, sender) = dripping(content_type);
    body.chunks(size).chain([&[][..]]).for_each(|chunk| sender.send(chunk.to_vec()).unwrap());
    let tool =
        Tool::from_yaml(&format!("name: t\ndescription: A tool.\n{}", yaml.replace("MOCK", "https://api.example")));
    tool.unwrap().with(&client.credential("API_KEY", secret).build().unwrap())
}

fn download(tool: &Tool) -> Result<Vec<u8>> {
    Ok(tool.execute(json!({})).bytes_stream().blocking().collect::<Result<Vec<_>>>()?.concat())
}

fn events(rules: &str, body: &[u8], size: usize) -> Result<Vec<Value>> {
    let yaml = format!("execution: {{type: http, method: GET, url: 'MOCK/?key={{API_KEY}}', events: {rules}}}");
    let tool = in_pieces(&yaml, EVENTS, body, size, "s3cret-value");
    tool.execute(json!({})).events().blocking().map(|event| Ok(event?.data)).collect()
}

fn with_endings(client: ClientBuilder) -> (Client, Arc<Mutex<Vec<Ending>>>) {
    let endings = Arc::<Mutex<Vec<_>>>::default();
    let seen = endings.clone();
    (client.after(move |_, outcome| seen.lock().unwrap().push(outcome.ending)).build().unwrap(), endings)
}

#[tokio::test]
async fn typed_events_come_as_they_are_sent_and_the_call_ends_with_them() {
    let (client, sender) = dripping(EVENTS);
    let (client, endings) = with_endings(client);
    let mut events = watch(watch::Params::new()).with(&client).events();
    sender.send(b"event: ping\ndata: 0\n\nid: a\nevent: made\ndata: {\"id\": 1}\n\n".into()).unwrap();
    let first = events.next().await.unwrap().unwrap();
    assert_eq!((&*first.name, first.id.as_deref(), first.data.id), ("made", Some("a"), Some(1)));
    assert_eq!((events.status(), &events.headers().unwrap()["content-type"]), (Some(200), &EVENTS.try_into().unwrap()));
    sender.send(b"data: {\"id\": 2}\n\ndata: [DONE]\n\n".into()).unwrap();
    let second = events.next().await.unwrap().unwrap();
    assert_eq!((&*second.name, second.id.as_deref(), second.data.id), ("message", Some("a"), Some(2)));
    assert_eq!(*endings.lock().unwrap(), []);
    // The server has not closed the connection.
    assert!(events.next().await.is_none() && events.next().await.is_none());
    assert_eq!(*endings.lock().unwrap(), [Ending::Succeeded]);
}

#[test]
fn events_are_the_same_wherever_chunks_divide_them() {
    let body = "\u{feff}: hi\r\n\r\ndata: caf\u{e9}\r\ndata: s3cret-value\r\n\r\nother: x\rdata:{\"n\": 1}\r\rdata\n\ndata: [2]\n";
    for size in [1, 2, 3, 7, 1000] {
        let expected = [json!("café\n[redacted:API_KEY]"), json!({"n": 1}), json!(""), json!([2])];
        assert_eq!(events("true", body.as_bytes(), size).unwrap(), expected, "{size}");
    }
    assert_eq!(events("{end_event: stop}", b"event: stop\ndata: 1\n\ndata: 2\n\n", 99).unwrap(), [1]);
    assert_eq!(events("{end_data: END}", b"data: 1\n\ndata: END", 99).unwrap(), [1]);
}

#[test]
fn events_that_end_badly_are_an_error() {
    for (rules, body, code, expected) in [
        ("true", &b"data: 1\n\ndata: {\"a\": "[..], ErrorCode::UnexpectedReply, "inside an event"),
        ("true", b"data: 1\n\nda", ErrorCode::UnexpectedReply, "inside an event"),
        ("{end_data: END}", b"data: 1\n\n", ErrorCode::UnexpectedReply, "before its last event"),
        ("true", b"data: caf\xe9\n\n", ErrorCode::UnexpectedReply, "not UTF-8"),
        ("true", b"event: error\ndata: no s3cret-value\n\n", ErrorCode::ExecutionFailed, "failure: no ***"),
        ("true", b"event: error\ndata: quota\n", ErrorCode::ExecutionFailed, "failure: quota"),
        ("true", b"data: 1\n\n{\n \"error\": \"busy\"}\n\n", ErrorCode::ExecutionFailed, "busy"),
        ("true", b"data: 1\n\n{\"error\": \"s3cret-value\"}", ErrorCode::ExecutionFailed, "***"),
    ] {
        let error = failure(events(rules, body, 5), code);
        assert!(error.message().contains(expected), "{error}");
    }
}

#[tokio::test]
async fn an_event_has_a_limit_that_keep_alives_do_not_use_up() {
    let (client, sender) = dripping(EVENTS);
    let mut events = watch(watch::Params::new()).with(&client.max_reply_size(100).build().unwrap()).events();
    sender.send((": ping\n".repeat(100) + "data: {}\n\n").into()).unwrap();
    events.next().await.unwrap().unwrap();
    sender.send("data: x\n".repeat(100).into()).unwrap();
    let error = failure(events.next().await.unwrap(), ErrorCode::UnexpectedReply);
    assert!(error.message().contains("limit of 100 bytes"), "{error}");
}

#[tokio::test]
async fn awaiting_gives_all_the_events_and_other_replies_are_refused() {
    let server = Server::replying([
        Reply::bytes(EVENTS, "data: {\"id\": 1}\n\ndata: {\"id\": 2}\n\ndata: [DONE]\n\n"),
        Reply::json(r#"{"error": "no"}"#),
        Reply::json(r#"{"why": 1}"#).status(401),
    ]);
    let client = client(&server).build().unwrap();
    let call = || watch(watch::Params::new()).with(&client);
    assert_eq!(parse(&call().await.unwrap().for_model().data), json!([{"id": 1}, {"id": 2}]));
    assert_eq!(server.only().header("accept"), Some(EVENTS));
    let error = failure(call().events().next().await.unwrap(), ErrorCode::UnexpectedReply);
    assert_eq!(error.body(), Some(r#"{"error": "no"}"#));
    failure(call().bytes_stream().next().await.unwrap(), ErrorCode::AuthFailed);
}

#[tokio::test]
async fn a_graphql_failure_is_not_downloaded_as_a_success() {
    let server = Server::replying([Reply::json(r#"{"errors": [{"message": "no such field"}]}"#)]);
    let query = tool(&server, "execution: {type: http, method: POST, url: MOCK/, graphql: '{ a }'}");
    let error = failure(query.execute(json!({})).bytes_stream().next().await.unwrap(), ErrorCode::ExecutionFailed);
    assert!(error.message().contains("no such field"), "{error}");
}

#[tokio::test]
async fn the_timeout_is_for_silence() {
    let (client, sender) = dripping("text/plain");
    let (client, endings) = with_endings(client);
    let timeout = Duration::from_millis(600);
    let mut chunks = watch(watch::Params::new()).with(&client).timeout(timeout).bytes_stream();
    for _ in 0..3 {
        sender.send(b"x".into()).unwrap();
        assert_eq!(chunks.next().await.unwrap().unwrap(), "x");
        tokio::time::sleep(timeout / 2).await;
    }
    assert!(failure(chunks.next().await.unwrap(), ErrorCode::Timeout).message().contains("sent nothing for 600 ms"));
    assert!(chunks.next().await.is_none());
    assert_eq!(*endings.lock().unwrap(), [Ending::Failed]);
}

#[tokio::test]
async fn hooks_see_a_download_that_is_dropped_or_breaks_off() {
    for hangs_up in [false, true] {
        let (client, sender) = dripping("text/plain");
        let (client, endings) = with_endings(client);
        let mut chunks = watch(watch::Params::new()).with(&client).bytes_stream();
        sender.send(b"x".into()).unwrap();
        chunks.next().await.unwrap().unwrap();
        if hangs_up {
            drop(sender);
            failure(chunks.next().await.unwrap(), ErrorCode::NetworkError);
        }
        drop(chunks);
        assert_eq!(*endings.lock().unwrap(), [if hangs_up { Ending::Failed } else { Ending::Dropped }]);
    }
}

#[tokio::test]
async fn rules_approval_and_retries_come_before_a_stream() {
    let server = Server::replying([Reply::empty(503), Reply::bytes("text/plain", "whole")]);
    let denying = client(&server).before(|_| async { Decision::Deny("no".into()) }).build().unwrap();
    failure(watch(watch::Params::new()).with(&denying).events().next().await.unwrap(), ErrorCode::PolicyDenied);
    let yaml = "execution: {type: http, method: DELETE, url: MOCK/}\nerror_handling: {retry: 1, initial_delay_ms: 1}";
    let call = || tool(&server, yaml).execute(json!({}));
    failure(call().bytes_stream().next().await.unwrap(), ErrorCode::ApprovalRequired);
    assert_eq!(server.take(), []);
    assert_eq!(call().approved().bytes_stream().next().await.unwrap().unwrap(), "whole");
}

#[test]
fn a_download_is_masked_like_a_whole_reply_wherever_chunks_divide_it() {
    let json = r#"{"password": "a \"password\"", "list": [{"password": 1}, "password", "passwordless"]}"#;
    for (content_type, secret, body) in [
        ("text/plain", "password", "password, passwordless\npassword"),
        ("application/json", "password", json),
        ("application/json", "12345678", r#"[12345678, "12345678"]"#),
        ("application/octet-stream", "a-long-s3cret-value", "(a-long-s3cret-value)"),
    ] {
        let tool = |size| in_pieces(GET, content_type, body.as_bytes(), size, secret);
        let whole = tool(1000).execute(json!({})).blocking().unwrap();
        assert!(whole.bytes() != body.as_bytes());
        for size in [1, 2, 5, 1000] {
            assert_eq!(str::from_utf8(&download(&tool(size)).unwrap()), str::from_utf8(whole.bytes()), "{size}");
        }
    }
}

#[test]
fn a_download_in_utf_16_is_masked() {
    let body: Vec<u8> = "key: a-long-s3cret-value".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tool = in_pieces(GET, "text/csv; charset=utf-16le", &body, 3, "a-long-s3cret-value");
    assert_eq!(download(&tool).unwrap(), b"key: [redacted:API_KEY]");
}

#[test]
fn a_binary_download_fails_rather_than_take_a_mask() {
    let tool = |body: &str, size| in_pieces(GET, "application/x-tar", body.as_bytes(), size, "a-long-s3cret-value");
    for size in [1, 1000] {
        for body in ["\0a-long-s3cret-value", "a-long-s3cret-value\n\0"] {
            assert!(failure(download(&tool(body, size)), ErrorCode::ExecutionFailed).message().contains("unmasked"));
        }
        assert_eq!(download(&tool("\0[redacted:API_KEY]", size)).unwrap(), b"\0[redacted:API_KEY]");
    }
}

#[test]
fn a_download_has_no_cap_but_is_no_login_page_or_reported_failure() {
    let server = Server::replying([Reply::bytes("text/html", "<p>".repeat(100))]);
    let small = Client::builder().max_reply_size(10).build().unwrap();
    let get = "execution: {type: http, method: GET, url: MOCK/";
    assert_eq!(download(&tool(&server, &format!("{get}}}")).with(&small)).unwrap().len(), 300);
    failure(download(&tool(&server, &format!("{get}}}\noutput_schema: {{type: object}}"))), ErrorCode::UnexpectedReply);
    let tested = format!("{get}, success_when: {{pointer: /ok, equals: true}}}}");
    failure(download(&tool(&server, &tested)), ErrorCode::ExecutionFailed);
}

#[tokio::test]
async fn a_mocks_array_comes_as_events() {
    let mock = Mock::new();
    mock.returns("shapes_watch", json!([{"id": 4}]));
    let mut events = watch(watch::Params::new()).with(mock.client()).events();
    assert_eq!(events.next().await.unwrap().unwrap().data.id, Some(4));
    assert!(events.next().await.is_none());
}
