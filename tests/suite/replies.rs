//! Reading replies: content types, failures, redirects and limits.

use matimo::{Client, ErrorCode, Response, Result, json};

use crate::support::{Reply, Server, failure, parse, tool};

const GET: &str = "execution: {type: http, method: GET, url: MOCK/x}";

async fn get(reply: Reply) -> Result<Response> {
    let server = Server::replying([reply]);
    tool(&server, GET).execute(json!({})).await
}

#[tokio::test]
async fn each_content_type_has_its_json_form() {
    for (reply, raw, as_json) in [
        (Reply::json("{\"n\": 1.10}"), "{\"n\": 1.10}", "{\"n\": 1.10}"),
        (Reply::bytes("application/problem+JSON", "\u{feff}[1]"), "[1]", "[1]"),
        (Reply::json("OK"), "OK", "\"OK\""),
        (Reply::json("[1]\n[2]"), "[1]\n[2]", r#""[1]\n[2]""#),
        (Reply::json("[1,").status(206), "[1,", "\"[1,\""),
        (Reply::bytes("application/x-amz-json-1.1", "[1]"), "[1]", "[1]"),
        (Reply::bytes("application/vnd.git.raw+json", "[package]"), "[package]", "\"[package]\""),
        (Reply::json("[1]").header("content-encoding", "identity, UTF-8"), "[1]", "[1]"),
        (Reply::empty(204), "null", "null"),
        (Reply::bytes("text/plain", "12"), "12", "\"12\""),
        (Reply::bytes("text/csv; charset=\"ISO-8859-1\"", *b"caf\xe9"), "café", "\"café\""),
    ] {
        let response = get(reply).await.unwrap();
        assert_eq!((response.raw(), &*response.json()), (raw, as_json));
        assert_eq!(*response, parse(as_json));
    }
}

#[tokio::test]
async fn a_broken_or_foreign_reply_is_no_success() {
    let object = "output_schema: {type: object, properties: {id: {type: integer}}}";
    for (output, reply, expected) in [
        ("", Reply::json(r#"{"items": [1, 2"#), "breaks off"),
        ("", Reply::json(r#"{"a": 1}<b>Warning</b>"#), "is not valid"),
        ("", Reply::bytes("application/json", *b"\"caf\xe9\""), "not valid UTF-8"),
        ("", Reply::bytes("text/plain", "xyz").header("content-encoding", "compress"), "`compress`"),
        (object, Reply::bytes("text/html", "<html>Sign in</html>"), "login page"),
        (object, Reply::json("<html>Sign in</html>"), "login page"),
        (object, Reply::bytes("text/html", *b"<p>caf\xe9"), "JSON object was declared"),
        (object, Reply::bytes("text/plain", r#"{"id": 1"#), "breaks off"),
        ("output_schema: {type: array}", Reply::bytes("text/plain", "Down for maintenance"), "not JSON"),
    ] {
        let server = Server::replying([reply]);
        let call = tool(&server, &format!("{GET}\nerror_handling: {{retry: 2}}\n{output}")).execute(json!({}));
        let error = failure(call.await, ErrorCode::UnexpectedReply);
        assert!(error.message().contains(expected) && error.body().is_some(), "{error}");
        assert_eq!((error.status(), error.is_retryable(), server.take().len()), (Some(200), false, 1));
    }
    let server = Server::replying([Reply::json(r#"{"id": "#)]);
    let error =
        tool(&server, "execution: {type: http, method: POST, url: MOCK/x}").execute(json!({})).await.unwrap_err();
    assert_eq!((error.effect(), error.body()), (matimo::Effect::Applied, Some(r#"{"id": "#)));
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_must_print_the_json_that_it_declares() {
    let yaml = "execution: {type: command, command: echo, args: ['[1,']}\noutput_schema: {type: array}";
    failure(tool(&Server::start(), yaml).execute(json!({})).approved().await, ErrorCode::UnexpectedReply);
}

#[tokio::test]
async fn bytes_stay_bytes() {
    for content_type in ["image/png", "text/plain"] {
        let response = get(Reply::bytes(content_type, *b"\x89\xff")).await.unwrap();
        assert_eq!(response.bytes(), b"\x89\xff");
        assert_eq!(*response, json!({"contentType": content_type, "base64": "if8="}));
    }
    assert_eq!(get(Reply::bytes("text/plain; charset=latin1", *b"\xe9")).await.unwrap().bytes(), b"\xe9");
}

#[tokio::test]
async fn a_failure_keeps_its_status_and_body() {
    for (reply, code, retryable) in [
        (Reply::json(r#"{"why": 1}"#).status(401), ErrorCode::AuthFailed, false),
        (Reply::json(r#"{"why": 1}"#).status(403), ErrorCode::AuthFailed, false),
        (Reply::json(r#"{"why": 1}"#).status(403).header("retry-after", "2.5"), ErrorCode::RateLimitExceeded, true),
        (Reply::json(r#"{"why": 1}"#).status(404), ErrorCode::ExecutionFailed, false),
        (Reply::json(r#"{"why": 1}"#).status(503), ErrorCode::ExecutionFailed, true),
    ] {
        let error = failure(get(reply).await, code);
        assert_eq!((error.is_retryable(), error.body()), (retryable, Some(r#"{"why": 1}"#)));
        assert_eq!(json!(error)["details"]["body"], json!({"why": 1}));
        assert!(error.status().is_some_and(|status| error.message().contains(&status.to_string())));
    }
    let google = Reply::json(r#"{"error": {"errors": [{"reason": "userRateLimitExceeded"}]}}"#).status(403);
    failure(get(google).await, ErrorCode::RateLimitExceeded);
}

#[tokio::test]
async fn success_when_needs_its_value() {
    let yaml =
        "execution: {type: http, method: GET, url: MOCK/x, success_when: {pointer: /r/0/ok, equals: 1, error: /why}}";
    let server = Server::replying(
        [r#"{"r": [{"ok": 1.0}]}"#, r#"{"r": [{"ok": 0}], "why": "no_such_channel"}"#, "{}", "<html>"].map(Reply::json),
    );
    let call = || tool(&server, yaml).execute(json!({}));
    call().await.unwrap();
    assert!(failure(call().await, ErrorCode::ExecutionFailed).message().ends_with(": no_such_channel"));
    failure(call().await, ErrorCode::ExecutionFailed);
    failure(call().await, ErrorCode::ExecutionFailed);
}

#[tokio::test]
async fn a_write_follows_only_redirects_that_keep_its_meaning() {
    let post = "execution: {type: http, method: POST, url: MOCK/x, body: {a: 1}}";
    for (status, second) in [
        (307, Some(("POST", "{\"a\":1}"))),
        (308, Some(("POST", "{\"a\":1}"))),
        (303, Some(("GET", ""))),
        (301, None),
        (302, None),
    ] {
        let server = Server::replying([Reply::empty(status).header("location", "/y"), Reply::json("{}")]);
        let outcome = tool(&server, post).execute(json!({})).await;
        let requests = server.take();
        assert_eq!(requests.get(1).map(|request| (request.method.as_str(), request.text())), second, "{status}");
        assert_eq!(outcome.err().and_then(|error| error.status()), second.is_none().then_some(status));
    }
}

#[tokio::test]
async fn another_origin_gets_only_a_bare_read() {
    let other = Server::start();
    let server = Server::replying([Reply::empty(307).header("location", &other.origin)]);
    let client = Client::builder().credential("API_KEY", "s3cret-value").build().unwrap();
    let yaml = |method| {
        format!(
            "execution: {{type: http, method: {method}, url: MOCK/x, headers: {{X-Key: '{{API_KEY}}', X-Plain: a}}}}"
        )
    };
    tool(&server, &yaml("GET")).execute(json!({})).with(&client).await.unwrap();
    let followed = other.only();
    assert_eq!(["x-key", "x-plain", "referer"].map(|name| followed.header(name)), [None; 3]);
    failure(tool(&server, &yaml("POST")).execute(json!({})).with(&client).await, ErrorCode::ExecutionFailed);
    assert_eq!(other.take(), []);
}

#[tokio::test]
async fn redirects_end() {
    let error = failure(get(Reply::empty(302).header("location", "/x")).await, ErrorCode::ExecutionFailed);
    assert!(error.message().contains("more than 5"), "{error}");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

fn compressed(bytes: &[u8]) -> Reply {
    Reply::bytes("text/plain", bytes).header("content-encoding", "gzip")
}

#[tokio::test]
async fn gzip_is_read_whole_or_not_at_all() {
    let two_members = [gzip(b"one "), gzip(b"two")].concat();
    assert_eq!(get(compressed(&two_members)).await.unwrap().raw(), "one two");
    let mut rng = fastrand::Rng::with_seed(0);
    let long: String = (0..200_000).map(|_| rng.alphanumeric()).collect();
    assert_eq!(get(compressed(&gzip(long.as_bytes()).repeat(2))).await.unwrap().raw(), long.repeat(2));
    assert_eq!(get(compressed(b"")).await.unwrap().raw(), "null");
    for lost in [3, 10, 20] {
        failure(get(compressed(&two_members[..two_members.len() - lost])).await, ErrorCode::UnexpectedReply);
    }
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut zlib, b"deflated").unwrap();
    let deflated = |bytes: &[u8]| get(Reply::bytes("text/plain", bytes).header("content-encoding", "deflate"));
    let zlib = zlib.finish().unwrap();
    assert_eq!(deflated(&zlib).await.unwrap().raw(), "deflated");
    failure(deflated(&zlib[..zlib.len() - 6]).await, ErrorCode::UnexpectedReply);
}

#[tokio::test]
async fn only_a_coding_that_can_be_read_is_asked_for() {
    let server = Server::start();
    for (headers, asked) in [
        ("{}", "gzip, deflate"),
        ("{Accept-Encoding: 'gzip, br, zstd'}", "gzip, deflate"),
        ("{Accept-Encoding: identity}", "identity"),
        ("{Range: bytes=0-9}", "identity"),
    ] {
        let yaml = format!("execution: {{type: http, method: GET, url: MOCK/x, headers: {headers}}}");
        tool(&server, &yaml).execute(json!({})).await.unwrap();
        assert_eq!(server.only().header("accept-encoding"), Some(asked));
    }
}

#[tokio::test]
async fn a_reply_past_the_limit_is_refused_even_when_compressed() {
    let huge = vec![b' '; (50 << 20) + 1];
    for reply in [compressed(&gzip(&huge)), Reply::bytes("text/plain", huge)] {
        assert!(failure(get(reply).await, ErrorCode::ExecutionFailed).message().contains("50 MiB"));
    }
}

#[tokio::test]
async fn a_login_page_is_no_graphql_result_and_no_form_of_a_union() {
    let forms = "[{type: object, required: [a], properties: {a: {type: string}}}, {type: array}]";
    let graphql = "execution: {type: http, method: POST, url: MOCK/x, graphql: '{ a }'}";
    let union = format!("output_schema: {{oneOf: {forms}}}\nexecution: {{type: http, method: GET, url: MOCK/x}}");
    let page = || Reply::bytes("text/html", "<html>Sign in</html>");
    for (yaml, reply) in [
        (graphql, page()),
        (graphql, Reply::json(r#"{"message": "Forbidden"}"#)),
        (graphql, Reply::empty(200)),
        (union.as_str(), page()),
    ] {
        failure(tool(&Server::replying([reply]), yaml).execute(json!({})).await, ErrorCode::UnexpectedReply);
    }
}
