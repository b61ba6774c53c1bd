//! Which calls ask, and what the approver sees.

use std::sync::{Arc, Mutex};

use matimo::{Approval, Client, Context, ErrorCode, Principal, Toolset, Value, json};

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

#[tokio::test]
async fn the_question_shows_all_that_would_happen() {
    let server = Server::start();
    let client = Client::builder().environment(false).build().unwrap().for_principal(Principal::new("ada"));
    let question = async |yaml: &str| {
        let call = tool(&server, &format!("requires_approval: true\n{yaml}")).execute(json!({})).with(&client);
        let error = failure(call.await, ErrorCode::ApprovalRequired);
        error.approval_request().unwrap().to_string().replace(&server.origin, "")
    };
    let post = "execution: {type: http, method: POST, url: MOCK/x, body: {op: drop_all},
  headers: {X-HTTP-Method-Override: DELETE, Authorization: 'Bearer {API_TOKEN}'}}";
    let start = "`t` needs approval:";
    assert_eq!(
        question(post).await,
        format!(
            "{start} its definition requires it\n  for ada\n  POST /x\n  x-http-method-override: DELETE\n  body {{\"op\":\"drop_all\"}}"
        )
    );
    assert_eq!(
        question("execution: {type: command, command: make, cwd: /srv, env: {STAGE: production}}").await,
        format!("{start} it runs a program\n  for ada\n  run [\"make\"]\n  in /srv\n  env STAGE=production")
    );
}

#[tokio::test]
async fn a_definition_can_require_approval_of_a_models_calls_only() {
    let server = Server::start();
    let client = Client::builder().environment(false).build().unwrap();
    for (key, asks) in [
        ("requires_approval: model", true),
        ("risk: High", true),
        ("risk: critical\nrequires_approval: false", true),
        ("risk: low", false),
    ] {
        let charge = tool(&server, &format!("{key}\nexecution: {{type: http, method: POST, url: MOCK/charges}}"));
        let tools = Toolset::from_iter([charge]).with(&client);
        tools.execute("t", json!({})).await.unwrap();
        let code = tools.execute_for_model("t", json!({})).await.err().map(|error| error.code());
        assert_eq!(code, asks.then_some(ErrorCode::ApprovalRequired), "{key}");
        assert_eq!(server.take().len(), if asks { 1 } else { 2 });
    }
}

#[tokio::test]
async fn an_approvers_reason_reaches_the_caller() {
    let server = Server::start();
    let approver = |_| async { Approval::denied().by("grace").because("it is still in use") };
    let client = Client::builder().environment(false).approver(approver).build().unwrap();
    let error =
        failure(tool(&server, DELETE).execute(json!({"id": "1"})).with(&client).await, ErrorCode::ApprovalDenied);
    assert!(error.message().ends_with("not approved: it is still in use"), "{error}");
}

const CONFIRMS: &str = "requires_approval: true\nexecution: {type: function, code: a.py, confirms: true}";

#[tokio::test]
async fn what_a_handler_confirms_is_shown_and_is_what_runs() {
    let (server, recipient) = (Server::start(), Arc::new(Mutex::new("ada")));
    let (read, sent) = (recipient.clone(), Arc::new(Mutex::new(Vec::new())));
    let outbox = sent.clone();
    let send = tool(&server, CONFIRMS).bind(move |_: Value, context: Context| {
        let recipient = *read.lock().unwrap();
        context.confirm(format!("To: {recipient}\nHello"))?;
        outbox.lock().unwrap().push(recipient);
        Ok(())
    });
    let send = send.unwrap().with(&Client::builder().environment(false).build().unwrap());
    let approving_but_changing_to = |next: &'static str| {
        let recipient = recipient.clone();
        send.execute(json!({})).approver(move |request| {
            assert!(request.to_string().ends_with("\n  | To: ada\n  | Hello"), "{request}");
            *recipient.lock().unwrap() = next;
            async { Ok(Approval::granted()) }
        })
    };
    approving_but_changing_to("ada").await.unwrap();
    assert!(failure(approving_but_changing_to("eve").await, ErrorCode::ExecutionFailed).message().contains("changed"));
    assert_eq!(*sent.lock().unwrap(), ["ada"]);
}

#[tokio::test]
async fn a_handler_can_neither_write_nor_answer_before_it_is_approved() {
    let server = Server::start();
    let client = Client::builder().environment(false).build().unwrap();
    let post = tool(&server, "execution: {type: http, method: POST, url: MOCK/x}");
    let hasty = tool(&server, CONFIRMS)
        .bind(move |_: Value, context: Context| context.call(post.execute(json!({}))).blocking().map(drop));
    failure(hasty.unwrap().execute(json!({})).with(&client).await, ErrorCode::InvalidSchema);
    assert_eq!(server.take(), []);
    let silent = tool(&server, CONFIRMS).bind(|_: Value, _: Context| Ok("a private file"));
    failure(silent.unwrap().execute(json!({})).with(&client).await, ErrorCode::ApprovalRequired);
}
