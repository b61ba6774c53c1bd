//! A server at a URL.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use matimo::{BoxFuture, Client, CredentialRequest, CredentialSource, Effect, ErrorCode, Toolset, json};
use matimo_openapi::mcp::Server;

use super::server::{State, serve_http};
use super::{TOKEN, client, import};
use crate::support::failure;

async fn start(is_stateless: bool) -> (Arc<Mutex<State>>, Toolset) {
    let state = Arc::new(Mutex::new(State { token: TOKEN.to_owned(), is_stateless, ..State::default() }));
    let headers = vec![("Authorization".to_owned(), "Bearer {TEST_TOKEN}".to_owned())];
    let server = Server { url: Some(serve_http(state.clone()).await), headers, ..Server::default() };
    let folder = tempfile::tempdir().unwrap();
    (state, import(&server, &folder.path().join("tools"), &client().build().unwrap()).await)
}

#[tokio::test]
async fn a_new_session_is_compared_again() {
    let (state, tools) = start(false).await;
    let sum = || tools.execute("get_sum", json!({"terms": [{"n": 4}]}));
    state.lock().unwrap().session = 1;
    assert_eq!(sum().await.unwrap().into_output(), json!({"sum": 4}));
    *state.lock().unwrap() = State { session: 2, is_changed: true, token: TOKEN.to_owned(), ..State::default() };
    failure(sum().await, ErrorCode::InvalidSchema);
    assert!(state.lock().unwrap().calls.is_empty());
}

#[tokio::test]
async fn a_server_without_sessions_is_compared_on_every_call() {
    let (state, tools) = start(true).await;
    let sum = || tools.execute("get_sum", json!({"terms": [{"n": 4}]}));
    sum().await.unwrap();
    state.lock().unwrap().is_changed = true;
    failure(sum().await, ErrorCode::InvalidSchema);
}

#[tokio::test]
async fn a_refused_token_is_renewed() {
    struct Renewing(AtomicBool);
    impl CredentialSource for Renewing {
        fn get(&self, _: CredentialRequest) -> BoxFuture<'_, matimo::Result<Option<String>>> {
            let token = if self.0.load(Ordering::SeqCst) { "second-token" } else { TOKEN };
            Box::pin(async move { Ok(Some(token.to_owned())) })
        }

        fn rejected<'a>(&'a self, _: CredentialRequest, _: &'a str) -> BoxFuture<'a, bool> {
            self.0.store(true, Ordering::SeqCst);
            Box::pin(async { true })
        }
    }
    let (state, tools) = start(false).await;
    state.lock().unwrap().token = "second-token".to_owned();
    assert_eq!(failure(tools.execute("picture", json!({})).await, ErrorCode::AuthFailed).effect(), Effect::None);
    let renewing = Client::builder().environment(false).credential_source(Renewing(AtomicBool::new(false)));
    tools.with(&renewing.build().unwrap()).execute("picture", json!({})).await.unwrap();
    assert_eq!(state.lock().unwrap().calls, ["picture"]);
}

#[tokio::test]
async fn a_write_that_meets_a_bad_gateway_has_an_unknown_outcome() {
    let (state, tools) = start(false).await;
    let error = failure(tools.execute("slow", json!({})).await, ErrorCode::ExecutionFailed);
    assert_eq!((error.status(), error.effect(), error.is_retryable()), (Some(502), Effect::Unknown, false));
    assert_eq!(state.lock().unwrap().calls, ["slow"]);
}
