//! Rules and hooks, on every way of making a call.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use matimo::{
    Approval, CallInfo, Caller, Client, ClientBuilder, Context, CredentialRequest, Decision, Dialect, Effect, Ending,
    Error, ErrorCode, Principal, Result, Tool, ToolOptions, Toolset, Value, json,
};

use crate::support::{Reply, Server, client, failure, tool};
use crate::tools::shapes::update;

type Log<T> = Arc<Mutex<Vec<T>>>;

/// Over 50 needs approval, and 13 is refused.
fn limited(server: &Server) -> ClientBuilder {
    client(server)
        .rule(update, |params, _| if params.count > Some(50) { Decision::Ask("many".into()) } else { Decision::Allow })
        .rule(
            update,
            |params, _| if params.count == Some(13) { Decision::Deny("unlucky".into()) } else { Decision::Allow },
        )
}

fn typed(count: i64) -> matimo::Call<update::Output> {
    update(update::Params::new().id("a").count(count))
}

fn endings(builder: ClientBuilder) -> (Client, Log<(Ending, Effect, u32)>) {
    let log = Log::default();
    let seen = log.clone();
    let builder =
        builder.after(move |_, outcome| seen.lock().unwrap().push((outcome.ending, outcome.effect, outcome.attempts)));
    (builder.build().unwrap(), log)
}

fn function(yaml: &str) -> Tool {
    Tool::from_yaml(&format!("name: outer\ndescription: A tool.\n{yaml}\nexecution: {{type: function, code: a.py}}"))
        .unwrap()
}

#[tokio::test]
async fn a_rule_decides_typed_calls_calls_by_name_and_renamed_tools() {
    let server = Server::start();
    let client = limited(&server).build().unwrap();
    let mut tools = crate::tools::toolset().with(&client);
    tools.register_with(tools.find("shapes_update").unwrap().clone(), ToolOptions::new().name("renamed")).unwrap();
    for (count, code) in [(1, None), (13, Some(ErrorCode::PolicyDenied)), (51, Some(ErrorCode::ApprovalRequired))] {
        assert_eq!(typed(count).with(&client).await.err().map(|error| error.code()), code);
        for name in ["shapes_update", "renamed"] {
            let outcome = tools.execute(name, json!({"id": "a", "count": count.to_string()})).await;
            assert_eq!(outcome.err().map(|error| error.code()), code, "{name}");
        }
    }
    assert_eq!(server.take().len(), 3);
    typed(51).with(&client).approved().await.unwrap();
    failure(typed(13).with(&client).approved().await, ErrorCode::PolicyDenied);
    assert_eq!(server.take().len(), 1);
}

#[tokio::test]
async fn a_denial_beats_a_question_and_the_model_is_told_why() {
    let server = Server::start();
    let client = limited(&server).before(|_| async { Decision::Ask("always".into()) }).approver(|_| async { true });
    let client = client.build().unwrap();
    let decided = typed(51).with(&client).decide().await.unwrap();
    assert_eq!(decided.decision(), Some(&Decision::Ask("many; always".into())));
    let reply = json!([{"type": "tool_use", "id": "1", "name": "shapes_update", "input": {"id": "a", "count": 13}}]);
    let answer = crate::tools::toolset().with(&client).answer(Dialect::Anthropic, &reply).await.unwrap();
    let text = answer[0]["content"][0]["content"].as_str().unwrap();
    assert!(text.contains("POLICY_DENIED") && text.contains("unlucky"), "{text}");
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_rule_that_cannot_read_the_arguments_denies() {
    let server = Server::start();
    let namesake = tool(
        &server,
        "parameters: {id: {type: array}}\nexecution: {type: http, method: POST, url: MOCK/x, body: '{id}'}",
    );
    let namesake = namesake.with_options(ToolOptions::new().name("shapes_update")).unwrap();
    failure(
        namesake.execute(json!({"id": [1]})).with(&limited(&server).build().unwrap()).await,
        ErrorCode::PolicyDenied,
    );
}

#[tokio::test]
async fn a_hook_and_a_credential_source_know_who_is_calling() {
    let (server, calls) = (Server::start(), Log::<CallInfo>::default());
    let seen = calls.clone();
    let source =
        |request: CredentialRequest| async move { Ok(request.principal.map(|user| format!("token-of-{}", user.id()))) };
    let builder = client(&server).credential_source(source).before(move |call| {
        seen.lock().unwrap().push(call);
        async { Decision::Allow }
    });
    let ada = builder.build().unwrap().for_principal(Principal::new("ada").role("support"));
    let yaml = "parameters: {n: {type: integer, default: 2}}
execution: {type: http, method: GET, url: 'MOCK/{n}', headers: {Authorization: '{API_TOKEN}'}}";
    let tools = Toolset::from_iter([tool(&server, yaml)]).with(&ada);
    tools.execute("t", json!({})).await.unwrap();
    tools.execute_for_model("t", json!({"n": "3"})).await.unwrap();
    assert!(server.take().iter().all(|request| request.header("authorization") == Some("token-of-ada")));
    let calls = calls.lock().unwrap();
    let facts: Vec<_> = calls.iter().map(|call| (call.tool(), call.arguments().clone(), call.caller())).collect();
    assert_eq!(facts, [("t", json!({"n": 2}), Caller::Code), ("t", json!({"n": 3}), Caller::Model)]);
    assert!(calls[0].id() != calls[1].id() && calls[0].principal().unwrap().has_role("support"));
}

#[tokio::test]
async fn after_hooks_see_every_ending() {
    let slow = Reply::json("{}").after(Duration::from_secs(30));
    let server = Server::replying([Reply::json("{}"), Reply::empty(404), Reply::empty(502), slow]);
    let (client, log) = endings(limited(&server));
    for count in [1, 0, 13, 51, 1, 1] {
        let _seen_by_the_hook = typed(count).with(&client).await;
    }
    assert!(tokio::time::timeout(Duration::from_millis(200), typed(1).with(&client)).await.is_err());
    typed(1).with(&client).dry_run().await.unwrap();
    let expected = [
        (Ending::Succeeded, Effect::Applied, 1),
        (Ending::Failed, Effect::None, 0),
        (Ending::Denied, Effect::None, 0),
        (Ending::Denied, Effect::None, 0),
        (Ending::Failed, Effect::None, 1),
        (Ending::Failed, Effect::Unknown, 1),
        (Ending::Dropped, Effect::Unknown, 1),
    ];
    assert_eq!(*log.lock().unwrap(), expected);
}

#[tokio::test]
async fn a_failed_hook_before_sending_sends_nothing() {
    let server = Server::start();
    let full = |call: CallInfo| async move {
        assert_eq!(call.approval().and_then(Approval::approver), Some("grace"));
        Err(Error::new(ErrorCode::Timeout, "the log is full"))
    };
    let (client, log) =
        endings(limited(&server).approver(|_| async { Approval::granted().by("grace") }).before_send(full));
    assert_eq!(failure(typed(51).with(&client).await, ErrorCode::Timeout).message(), "the log is full");
    assert_eq!((server.take(), &log.lock().unwrap()[..]), (vec![], &[(Ending::Failed, Effect::None, 0)][..]));
}

#[tokio::test]
async fn a_handlers_steps_do_not_escape_the_rules() {
    let (server, parents) = (Server::start(), Log::default());
    let seen = parents.clone();
    let log_parent = move |call: &CallInfo, _: &matimo::Outcome<'_>| {
        seen.lock().unwrap().extend(call.parent().map(|parent| (parent.tool().to_owned(), call.caller())));
    };
    let client = limited(&server).after(log_parent).build().unwrap();
    let outer = function("parameters: {count: {type: integer}}");
    fn count(arguments: Value) -> i64 {
        arguments["count"].as_i64().unwrap()
    }
    let handlers = [
        outer.bind(async |arguments, context: Context| context.call(typed(count(arguments))).await.map(drop)),
        outer.bind(async |arguments, _: Context| typed(count(arguments)).await.map(drop)),
        outer.bind(move |arguments, _: Context| typed(count(arguments)).blocking().map(drop)),
        outer.bind(async |arguments, _: Context| tokio::spawn(typed(count(arguments))).await.unwrap().map(drop)),
    ];
    for handler in handlers.map(Result::unwrap) {
        let call =
            |count: i64| handler.execute(json!({"count": count})).with(&client).approved().made_by(Caller::Model);
        failure(call(13).await, ErrorCode::PolicyDenied);
        // Approving the outer call says nothing of what a rule has against its step.
        let error = failure(call(51).await, ErrorCode::ApprovalRequired);
        assert_eq!(error.approval_request().unwrap().step_of.as_deref(), Some("outer"));
        call(1).await.unwrap();
        server.only();
    }
    assert_eq!(*parents.lock().unwrap(), vec![("outer".to_owned(), Caller::Model); 12]);
}

#[tokio::test]
async fn a_handler_that_fails_after_a_write_says_so() {
    let server = Server::start();
    let outer = function("").bind(async |_: Value, context: Context| -> Result<()> {
        context.call(typed(1)).await?;
        Err(Error::failed("the second step failed"))
    });
    let error = outer.unwrap().execute(json!({})).with(&client(&server).build().unwrap()).await.unwrap_err();
    assert_eq!(error.effect(), Effect::Unknown);
}

#[tokio::test]
async fn a_handler_that_asks_after_a_write_does_not_write_again() {
    let server = Server::start();
    let outer = function("").bind(async |_: Value, context: Context| -> Result<()> {
        context.call(typed(1)).await?;
        context.require_approval("it is late")
    });
    let client = client(&server).approver(|_| async { true }).build().unwrap();
    let error = failure(outer.unwrap().execute(json!({})).with(&client).await, ErrorCode::InvalidSchema);
    assert_eq!(error.effect(), Effect::Unknown);
    server.only();
}

#[test]
fn a_principal_is_offered_only_their_tools() {
    let server = Server::start();
    let writers_only = |user: Option<&Principal>, tool: &matimo::spec::Definition| {
        tool.read_only || user.is_some_and(|user| user.has_role("writer"))
    };
    let client = client(&server).offer_if(writers_only).build().unwrap();
    let offers = |user| crate::tools::toolset().with(&client.for_principal(user)).offered().has("shapes_update");
    assert_eq!([offers(Principal::new("a")), offers(Principal::new("b").role("writer"))], [false, true]);
}

#[tokio::test]
async fn a_signer_signs_each_hop_within_the_origin_and_its_signature_is_a_secret() {
    let elsewhere = Server::replying([Reply::json(r#"{"echo": "signature-of-/b"}"#)]);
    let redirect = |to: &str| Reply::empty(302).header("location", to);
    let server = Server::replying([redirect("/b"), redirect(&elsewhere.origin)]);
    let sign = |_, mut request: matimo::reqwest::Request| async move {
        let signature = format!("Signed signature-of-{}", request.url().path());
        request.headers_mut().insert("authorization", signature.parse().unwrap());
        Ok(request)
    };
    let client = client(&server).sign(sign).build().unwrap();
    let get = tool(&server, "execution: {type: http, method: GET, url: MOCK/a}");
    assert_eq!(get.execute(json!({})).with(&client).await.unwrap()["echo"], "[redacted:SIGNATURE]");
    let signatures: Vec<_> =
        server.take().iter().map(|request| request.header("authorization").unwrap().to_owned()).collect();
    assert_eq!(signatures, ["Signed signature-of-/a", "Signed signature-of-/b"]);
    assert_eq!(elsewhere.only().header("authorization"), None);
}
