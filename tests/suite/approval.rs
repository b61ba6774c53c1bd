//! Which calls ask, and what the approver sees.

use std::sync::{Arc, Mutex};

use matimo::{Client, ErrorCode, json};

use crate::support::{Server, failure, tool};

const DELETE: &str = "parameters: {id: {type: string, required: true}}
execution: {type: http, method: DELETE, url: 'MOCK/{id}?key={API_KEY}'}\n";
const SQL: &str = "requires_approval: false
parameters: {sql: {type: string, required: true}}
execution: {type: http, method: POST, url: MOCK/q, body: {sql: '{sql}'}}";

#[tokio::test]
async fn the_approver_sees_the_masked_request_and_decides() {
    let (server, seen) = (Server::start(), Arc::new(Mutex::new(Vec::new())));
    let log = seen.clone();
    let approver = move |request: matimo::ApprovalRequest| {
        log.lock().unwrap().push(request.to_string());
        async move { request.arguments["id"] == "1" }
    };
    let client =
        Client::builder().environment(false).credential("API_KEY", "s3cret-value").approver(approver).build().unwrap();
    let delete = tool(&server, DELETE);
    failure(
        delete.execute(json!({"id": "2\u{202e}\u{9b}\u{2060}\u{e0041}"})).with(&client).await,
        ErrorCode::ApprovalDenied,
    );
    delete.execute(json!({"id": 1})).with(&client).await.unwrap();
    assert_eq!(server.only().target, "/1?key=s3cret-value");
    let seen = seen.lock().unwrap();
    assert!(seen[0].is_ascii(), "{}", seen[0]);
    assert_eq!(
        seen[1],
        format!("`t` needs approval: it deletes\n  DELETE {}/1?key=***\n  with {{\"id\":\"1\"}}", server.origin)
    );
}

#[tokio::test]
async fn only_code_can_approve_without_an_approver() {
    let server = Server::start();
    let client = Client::builder().environment(false).credential("API_KEY", "k").build().unwrap();
    let call = |arguments| tool(&server, DELETE).execute(arguments).with(&client);
    let error = failure(call(json!({"id": "1"})).await, ErrorCode::ApprovalRequired);
    assert_eq!(error.approval_request().unwrap().arguments, json!({"id": "1"}));
    failure(call(json!({"id": "1", "approved": true})).await, ErrorCode::ValidationFailed);
    assert_eq!(server.take(), []);
    call(json!({"id": "1"})).approved().await.unwrap();
    tool(&server, &format!("{DELETE}requires_approval: false"))
        .execute(json!({"id": "1"}))
        .with(&client)
        .await
        .unwrap();
    assert_eq!(server.take().len(), 2);
}

#[tokio::test]
async fn risky_sql_asks_whatever_the_definition_says() {
    let server = Server::start();
    let usual = Client::builder().environment(false).build().unwrap();
    let own = Client::builder().environment(false).risky_words(["salary"]).build().unwrap();
    for (client, sql, asks) in [
        (&usual, "select replace(a, 'x', 'y') from t", true),
        (&usual, "select salary from t", false),
        (&own, "select replace(a, 'x', 'y') from t", false),
        (&own, "select SALARY from t", true),
        (&own, "drop table t", true),
    ] {
        let code = tool(&server, SQL).execute(json!({"sql": sql})).with(client).await.err().map(|error| error.code());
        assert_eq!(code, asks.then_some(ErrorCode::ApprovalRequired), "{sql}");
    }
}
