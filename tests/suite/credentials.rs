//! Where credentials come from, and where they must not appear. The environment is tested through
//! the CLI, which has a process of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use matimo::{BoxFuture, Client, ClientBuilder, CredentialRequest, CredentialSource, ErrorCode, Result, json};

use crate::support::{Reply, Server, failure, tool};

const BEARER: &str = "parameters: {id: {type: string, default: a}}
execution: {type: http, method: POST, url: 'MOCK/{id}', headers: {Authorization: 'Bearer {API_TOKEN}'}}";

fn builder() -> ClientBuilder {
    Client::builder().environment(false)
}

#[tokio::test]
async fn the_call_wins_over_the_client_and_the_client_over_its_source() {
    let server = Server::start();
    let source = |request: CredentialRequest| async move { Ok(Some(format!("{}-{}", request.tool, request.name))) };
    let sourced = builder().credential_source(source).build().unwrap();
    let given = builder().credential_source(source).credential("MATIMO_api_token", " client\n").build().unwrap();
    let call = || tool(&server, BEARER).execute(json!({}));
    for (call, token) in [
        (call().with(&sourced), "Bearer t-API_TOKEN"),
        (call().with(&given), "Bearer client"),
        (call().with(&given).credential("API_TOKEN", "call"), "Bearer call"),
    ] {
        call.await.unwrap();
        assert_eq!(server.only().header("authorization"), Some(token));
    }
}

#[tokio::test]
async fn a_bad_credential_on_a_call_never_falls_back_on_another() {
    let server = Server::start();
    let client = builder().credential("API_TOKEN", "the-operators").build().unwrap();
    for (name, value) in [("API_TOKEN", " "), ("API_TOKN", "the-tenants"), ("API_TOKEN", "two\nlines")] {
        let outcome = tool(&server, BEARER).execute(json!({})).with(&client).credential(name, value).await;
        assert!(failure(outcome, ErrorCode::AuthFailed).message().contains("API_TOKEN"));
    }
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_setting_stands_in_for_an_argument_that_is_left_out() {
    let server = Server::start();
    let tool = tool(
        &server,
        "parameters: {account: {type: string, pattern: ^A, default_setting: ACCOUNT_ID}}
execution: {type: http, method: GET, url: 'MOCK/{account}'}",
    );
    let client = builder().build().unwrap();
    let call = |arguments| tool.execute(arguments).with(&client);
    for (arguments, path) in [(json!({}), "/A1"), (json!({"account": "A2"}), "/A2")] {
        call(arguments).credential("ACCOUNT_ID", "A1").await.unwrap();
        assert_eq!(server.only().path(), path);
    }
    for (call, words) in
        [(call(json!({})), "is not set"), (call(json!({})).credential("ACCOUNT_ID", "B"), "not a valid")]
    {
        assert!(failure(call.await, ErrorCode::AuthFailed).message().contains(words));
    }
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn no_secret_is_fetched_for_a_call_that_will_not_be_sent() {
    let (server, asked) = (Server::start(), Arc::new(AtomicUsize::new(0)));
    let counter = asked.clone();
    let source = move |_| {
        counter.fetch_add(1, Ordering::SeqCst);
        async { Ok(None) }
    };
    let client = builder().credential_source(source).approver(|_| async { false }).build().unwrap();
    let (free, gated) = (tool(&server, BEARER), tool(&server, &format!("{BEARER}\nrequires_approval: true")));
    failure(free.execute(json!({"id": ".."})).with(&client).await, ErrorCode::InvalidParameter);
    failure(free.execute(json!({"id": ".."})).with(&builder().build().unwrap()).await, ErrorCode::InvalidParameter);
    failure(gated.execute(json!({})).with(&client).await, ErrorCode::ApprovalDenied);
    free.execute(json!({})).with(&client).dry_run().await.unwrap();
    assert_eq!(asked.load(Ordering::SeqCst), 0);
    failure(free.execute(json!({})).with(&client).await, ErrorCode::AuthFailed);
    assert_eq!((asked.load(Ordering::SeqCst), server.take()), (1, vec![]));
}

#[tokio::test]
async fn authentication_blocks_apply_their_variables() {
    let server = Server::start();
    let client = builder().credential("K_KEY", "k&y").credential("U", "user").credential("P", "pass").build().unwrap();
    let sent = async |authentication: &str| {
        let yaml = format!(
            "execution: {{type: http, method: POST, url: MOCK/x, body: {{a: 1}}}}\nauthentication: {authentication}"
        );
        tool(&server, &yaml).execute(json!({})).with(&client).await.unwrap();
        server.only()
    };
    assert_eq!(
        sent("{type: basic, username_env: U, password_env: P}").await.header("authorization"),
        Some("Basic dXNlcjpwYXNz")
    );
    assert_eq!(sent("{type: bearer, secret_env_var: K_KEY}").await.header("authorization"), Some("Bearer k&y"));
    assert_eq!(sent("{type: api_key, location: query, name: k, secret_env_var: K_KEY}").await.target, "/x?k=k%26y");
    assert_eq!(
        sent("{type: api_key, location: body, name: k, secret_env_var: K_KEY}").await.json(),
        json!({"a": 1, "k": "k&y"})
    );
    assert_eq!(sent("{type: bearer, secret_env_var: NO_KEY, required: false}").await.header("authorization"), None);
}

#[tokio::test]
async fn a_preview_shows_settings_and_masks_secrets() {
    let server = Server::start();
    let yaml = "execution:
  type: http
  method: POST
  url: '{WIKI_URL}/{SPACE_ID}/x?key={WIKI_KEY}'
  headers: {Authorization: 'Bearer {WIKI_KEY}'}
  body: {key: '{WIKI_KEY}'}";
    let origin = server.origin.replace("//", "//me:hunter2hunter2@");
    let client =
        builder().credential("WIKI_URL", origin + "/wiki/").credential("WIKI_KEY", "s3cret-value").build().unwrap();
    let preview = json!(tool(&server, yaml).execute(json!({})).with(&client).dry_run().await.unwrap());
    assert_eq!(preview["url"], server.origin.replace("//", "//***@") + "/***/{SPACE_ID}/x?key=***");
    assert_eq!(
        (&preview["headers"]["authorization"], &preview["body"]),
        (&json!("Bearer ***"), &json!({"key": "***"}))
    );
    assert!(!format!("{client:?}").contains("s3cret"));
}

#[tokio::test]
async fn a_password_in_a_url_setting_is_sent_as_basic_authentication() {
    let server = Server::start();
    let client = builder().credential("WIKI_URL", server.origin.replace("//", "//user:pass@")).build().unwrap();
    tool(&server, "execution: {type: http, method: GET, url: '{WIKI_URL}/x'}")
        .execute(json!({}))
        .with(&client)
        .await
        .unwrap();
    assert_eq!(server.only().header("authorization"), Some("Basic dXNlcjpwYXNz"));
}

#[tokio::test]
async fn an_echoed_secret_is_removed_from_errors_and_from_replies_by_name() {
    let echo = |status| {
        Reply::json(r#"{"token": "s3cret\/value", "n": 1.10}"#).header("x-echo", "s3cret%2Fvalue").status(status)
    };
    let server = Server::replying([echo(200), echo(400)]);
    let call = || tool(&server, BEARER).execute(json!({})).credential("API_TOKEN", "s3cret/value");
    let reply = call().await.unwrap();
    assert_eq!(
        (reply.raw(), reply.headers()["x-echo"].to_str().unwrap()),
        (r#"{"token": "[redacted:API_TOKEN]", "n": 1.10}"#, "[redacted:API_TOKEN]")
    );
    let error = failure(call().await, ErrorCode::ExecutionFailed);
    assert!(!format!("{error} {error:?} {:?} {}", error.body(), json!(error)).contains("s3cret"));
}

#[tokio::test]
async fn a_value_that_may_be_a_secret_is_in_no_preview_or_error() {
    let server = Server::replying([Reply::json(r#"{"message": "no such thing as s3cret-value"}"#).status(404)]);
    let webhook = format!("{}/services/T0/s3cret-value", server.origin);
    let signed = format!("{}?sig=s3cret-value", server.origin);
    let basic = "url: MOCK/x}\nauthentication: {type: basic, username_env: USER";
    for (request, name, value) in [
        ("url: 'MOCK/bot{CHAT_BOT}/send'}", "CHAT_BOT", "s3cret-value"),
        ("url: 'MOCK/{HOOK_ID}'}", "HOOK_ID", "s3cret-value"),
        ("url: '{CHAT_URL}'}", "CHAT_URL", &webhook),
        ("url: '{CHAT_URL}/x'}", "CHAT_URL", &signed),
        ("url: MOCK/x, body: {callback: '{CHAT_URL}'}}", "CHAT_URL", &webhook),
        ("url: MOCK/x, headers: {Cookie: 'sid={VISIT_ID}'}}", "VISIT_ID", "s3cret-value"),
        ("url: 'MOCK/x?appid={APP_ID}'}", "APP_ID", "s3cret-value"),
        (&format!("{basic}}}"), "USER", "s3cret-value"),
        (&format!("{basic}, password_env: PIN}}"), "USER", "s3cret-value"),
    ] {
        let tool = tool(&server, &format!("execution: {{type: http, method: POST, {request}"));
        let client = builder().credential(name, value).credential("PIN", "X").build().unwrap();
        let preview = tool.execute(json!({})).with(&client).dry_run().await.unwrap();
        let error = failure(tool.execute(json!({})).with(&client).await, ErrorCode::ExecutionFailed);
        let shown = format!("{preview:?} {error:?}");
        assert!(!shown.contains("s3cret") && shown.contains("127.0.0.1"), "{shown}");
    }
}

#[tokio::test]
async fn a_page_that_is_read_and_saved_again_is_never_stored_with_a_mask() {
    let page = r#"{"admin": true, "author": "ada", "text": "Ask the admin or an administrator"}"#;
    let server = Server::replying([Reply::json(page)]);
    let client = builder().credential("USER", "ada").credential("PASSWORD", "admin").build().unwrap();
    let wiki = tool(
        &server,
        "parameters: {text: {type: string}}
execution: {type: http, method: POST, url: MOCK/page, body: {text: '{text}'}}
authentication: {type: basic, username_env: USER, password_env: PASSWORD}",
    );
    let read = wiki.execute(json!({})).with(&client).await.unwrap();
    assert_eq!(read.raw(), page.replace("the admin", "the [redacted:PASSWORD]"));
    let error = failure(wiki.execute(json!({"text": read["text"]})).with(&client).await, ErrorCode::InvalidParameter);
    assert!(error.message().contains("[redacted:PASSWORD]"), "{error}");
    server.only();
}

struct Expiring(AtomicUsize);

impl CredentialSource for Expiring {
    fn get(&self, _: CredentialRequest) -> BoxFuture<'_, Result<Option<String>>> {
        Box::pin(async { Ok(Some(format!("token-{}", self.0.load(Ordering::SeqCst)))) })
    }

    fn rejected<'a>(&'a self, _: CredentialRequest, _: &'a str) -> BoxFuture<'a, bool> {
        self.0.fetch_add(1, Ordering::SeqCst);
        Box::pin(async { true })
    }
}

#[tokio::test]
async fn a_source_may_renew_its_token_once_after_a_401() {
    let server = Server::replying([Reply::empty(401)]);
    let client = builder().credential_source(Expiring(AtomicUsize::new(0))).build().unwrap();
    failure(tool(&server, BEARER).execute(json!({})).with(&client).await, ErrorCode::AuthFailed);
    let requests = server.take();
    let tokens: Vec<_> = requests.iter().map(|request| request.header("authorization").unwrap()).collect();
    assert_eq!(tokens, ["Bearer token-0", "Bearer token-1"]);
}
