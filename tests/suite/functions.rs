//! Function tools and their handlers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use matimo::spec::Method;
use matimo::{Client, Context, Effect, Error, ErrorCode, Request, Response, Result, Tool, Value, json};

use crate::support::{Reply, Server, client, failure, tool};
use crate::tools::functions::{add, steps, toolset, unwritten};

fn unbound(more: &str) -> Tool {
    Tool::from_yaml(&format!("name: t\ndescription: A tool.\nexecution: {{type: function, code: t.py}}\n{more}"))
        .unwrap()
}

#[tokio::test]
async fn a_handler_gets_defaults_state_and_credentials() {
    let client = Client::builder().state(100_i64).credential("ADD_KEY", "s3cret-value").build().unwrap();
    let reply = add(add::Params::new().left(2)).with(&client).await.unwrap();
    assert_eq!((reply.sum, reply.key.as_deref()), (Some(103), Some("s3cret-value")));
    assert!(!format!("{reply:?}").contains("s3cret"));
    let by_name = toolset().with(&client).execute("functions_add", json!({"left": "2"})).await.unwrap();
    assert_eq!(*by_name, json!({"sum": 103, "key": "[redacted:ADD_KEY]"}));
}

#[tokio::test]
async fn steps_share_the_call_and_their_secrets_stay_hidden() {
    let server = Server::answering(|request| Reply::json(json!({"echo": request.header("x-key")})));
    let call = toolset().with(&client(&server).build().unwrap()).execute("functions_steps", json!({}));
    assert_eq!(*call.credential("STEP_KEY", "s3cret-value").await.unwrap(), json!({"echo": "[redacted:STEP_KEY]"}));
    assert!(server.take().iter().all(|request| request.header("x-key") == Some("s3cret-value")));
}

#[tokio::test]
async fn a_throttled_step_does_not_repeat_the_steps_before_it() {
    let server = Server::replying([Reply::json("{}"), Reply::empty(429)]);
    let client = client(&server).credential("STEP_KEY", "k").build().unwrap();
    assert!(!failure(steps(steps::Params::new()).with(&client).await, ErrorCode::RateLimitExceeded).is_retryable());
    assert_eq!(server.take().len(), 2);
}

#[tokio::test]
async fn a_tool_without_a_handler_is_not_offered_until_one_is_bound() {
    let error = failure(unwritten(unwritten::Params::new()).await, ErrorCode::FileNotFound);
    assert!(error.message().contains("unwritten.rs"), "{error}");
    let mut tools = toolset();
    assert!(!tools.offered().has("functions_unwritten"));

    let echo = |params: unwritten::Params, _: Context| -> Result<Value> { Ok(json!(params.text)) };
    tools.bind("functions_unwritten", echo).unwrap();
    assert_eq!(*tools.offered().execute("functions_unwritten", json!({"text": "a"})).await.unwrap(), "a");
    let client = Client::builder().handler("functions_unwritten", echo).build().unwrap();
    assert_eq!(*unwritten(unwritten::Params::new().text("b")).with(&client).await.unwrap(), "b");
}

#[tokio::test]
async fn a_number_that_json_cannot_hold_is_an_error() {
    let tool = unbound("").bind(|_: Value, _: Context| Ok([("mean", Some(f64::INFINITY))])).unwrap();
    assert!(failure(tool.execute(json!({})).await, ErrorCode::ExecutionFailed).message().contains("infinite"));
}

#[tokio::test]
async fn a_panic_is_an_error() {
    let sync = unbound("").bind(|_: Value, _: Context| -> Result<()> { panic!("in {}", "sync") }).unwrap();
    let not_sync = unbound("").bind(async |_: Value, _: Context| -> Result<()> { panic!("in async") }).unwrap();
    for (tool, message) in [(sync, "in sync"), (not_sync, "in async")] {
        let error = failure(tool.execute(json!({})).await, ErrorCode::ExecutionFailed);
        assert!(error.message().contains(&format!("{message}; the outcome is unknown")), "{error}");
    }
}

#[tokio::test]
async fn a_sync_handler_times_out_and_is_told() {
    let (stopped, told) = std::sync::mpsc::channel();
    let spin = move |_: Value, context: Context| -> Result<()> {
        while !context.is_cancelled() {
            std::thread::sleep(Duration::from_millis(1));
        }
        stopped.send(()).map_err(Error::failed)
    };
    let call = unbound("").bind(spin).unwrap().execute(json!({})).timeout(Duration::from_millis(20));
    failure(call.await, ErrorCode::Timeout);
    told.recv_timeout(Duration::from_secs(30)).unwrap();
}

#[tokio::test]
async fn only_an_idempotent_handler_is_retried() {
    for (marked, expected) in [("", 1), ("idempotent: true", 3)] {
        let runs = Arc::new(AtomicUsize::new(0));
        let counter = runs.clone();
        let flaky = move |_: Value, _: Context| -> Result<()> {
            counter.fetch_add(1, Ordering::SeqCst);
            Err(Error::failed("busy").retryable())
        };
        let tool =
            unbound(&format!("error_handling: {{retry: 2, initial_delay_ms: 1}}\n{marked}")).bind(flaky).unwrap();
        failure(tool.execute(json!({})).await, ErrorCode::ExecutionFailed);
        assert_eq!(runs.load(Ordering::SeqCst), expected);
    }
}

#[tokio::test]
async fn a_handler_can_ask_for_approval() {
    let careful = |_: Value, context: Context| -> Result<&'static str> {
        context.require_approval("it is Friday").map(|()| "done")
    };
    let tool = unbound("").bind(careful).unwrap();
    let alone = Client::builder().environment(false).build().unwrap();
    let error = failure(tool.execute(json!({})).with(&alone).await, ErrorCode::ApprovalRequired);
    assert_eq!(error.approval_request().unwrap().reason, "it is Friday");
    let supervised = Client::builder().environment(false).approver(|_| async { true }).build().unwrap();
    assert_eq!(*tool.execute(json!({})).with(&supervised).await.unwrap(), "done");
}

/// The effect in the error of a handler that does `work` and then fails, however the work ended.
async fn effect_after<F>(work: impl Fn(Context) -> F + Send + Sync + 'static) -> Effect
where
    F: Future<Output = Result<Response>> + Send + 'static,
{
    let give_up = move |_: Value, context: Context| {
        let working = work(context);
        async move {
            drop(working.await);
            Err::<(), Error>(Error::failed("gave up"))
        }
    };
    let error = failure(unbound("").bind(give_up).unwrap().execute(json!({})).await, ErrorCode::ExecutionFailed);
    assert!(error.message().starts_with("gave up"), "{error}");
    assert_eq!(error.message().contains("the outcome is unknown"), error.effect() == Effect::Unknown, "{error}");
    error.effect()
}

#[tokio::test]
async fn a_handler_that_fails_after_a_request_that_wrote_has_an_unknown_outcome() {
    for (method, status, expected) in [
        (Method::Post, 200, Effect::Unknown),
        (Method::Post, 504, Effect::Unknown),
        (Method::Post, 400, Effect::None),
        (Method::Get, 200, Effect::None),
    ] {
        let server = Server::replying([Reply::empty(status)]);
        let request = Request::new(method, server.origin.clone()).trusted(true);
        let send = move |context: Context| {
            let request = request.clone();
            async move { context.send(request).await }
        };
        assert_eq!(effect_after(send).await, expected, "{status}");
        server.only();
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_handler_that_fails_after_a_program_ran_has_an_unknown_outcome() {
    for (program, expected) in [("true", Effect::Unknown), ("matimo-no-such-program", Effect::None)] {
        let run = move |context: Context| async move { context.run(program, &[], None).await };
        assert_eq!(effect_after(run).await, expected, "{program}");
    }
}

#[tokio::test]
async fn a_handler_that_fails_after_an_idempotent_step_has_an_unknown_outcome() {
    for (method, expected) in [("PUT", Effect::Unknown), ("GET", Effect::None)] {
        let server = Server::start();
        let step = tool(&server, &format!("execution: {{type: http, method: {method}, url: MOCK/x}}"));
        assert!(step.definition().idempotent);
        let call = move |context: Context| context.call(step.execute(json!({})));
        assert_eq!(effect_after(call).await, expected, "{method}");
        server.only();
    }
}
