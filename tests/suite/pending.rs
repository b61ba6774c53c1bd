//! Approvals that wait.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use matimo::{Answers, Approval, Client, ClientBuilder, Context, Decision, Dialect, ErrorCode, MemoryStore};
use matimo::{PendingCall, Principal, Resumed, Tool, Toolset, Value, json};

use crate::support::{Server, failure, tool};

const HOUR: Duration = Duration::from_secs(3600);
const REFUND: &str = "
parameters:
  amount: {type: number, required: true, description: How much.}
  currency: {type: string, default: EUR, description: Of what.}
execution:
  type: http
  method: POST
  url: MOCK/refunds
  headers: {Authorization: 'Bearer {DESK_TOKEN}'}
  body: {amount: '{amount}', currency: '{currency}'}";

/// Each client that it builds stands for another process.
#[derive(Default)]
struct Desk(MemoryStore);

impl Desk {
    fn without_rule(&self) -> ClientBuilder {
        Client::builder().environment(false).credential("DESK_TOKEN", "the-secret-token").store(self.0.clone())
    }

    fn client(&self) -> ClientBuilder {
        self.without_rule().rule("t", |arguments, _| match arguments["amount"].as_f64() {
            Some(..=100.0) => Decision::Allow,
            _ => Decision::Ask("over 100".into()),
        })
    }
}

fn set(tool: Tool, client: ClientBuilder) -> Toolset {
    Toolset::from_iter([tool]).with(&client.build().unwrap())
}

fn reply(dialect: Dialect, amounts: &[u32]) -> Value {
    let call = |amount: &u32| {
        let (id, input) = (format!("call_{amount}"), json!({"amount": amount}));
        match dialect {
            Dialect::OpenAiChat => json!({"id": id, "function": {"name": "t", "arguments": input.to_string()}}),
            Dialect::OpenAiResponses => {
                json!({"type": "function_call", "call_id": id, "name": "t", "arguments": input.to_string()})
            }
            Dialect::Anthropic => json!({"type": "tool_use", "id": id, "name": "t", "input": input}),
            Dialect::Gemini => json!({"functionCall": {"id": id, "name": "t", "args": input}}),
            Dialect::Bedrock => json!({"toolUse": {"toolUseId": id, "name": "t", "input": input}}),
            _ => json!({"name": "t", "arguments": input}),
        }
    };
    amounts.iter().map(call).collect()
}

async fn defer(tools: &Toolset, expires_in: Duration) -> PendingCall {
    let answers =
        tools.answer_or_defer(Dialect::OpenAiChat, &reply(Dialect::OpenAiChat, &[500]), expires_in).await.unwrap();
    assert_eq!(answers.messages(), [Value::Null; 0]);
    answers.pending().remove(0)
}

#[track_caller]
fn assert_told(resumed: matimo::Result<Resumed>, code: ErrorCode, text: &str) {
    let resumed = resumed.unwrap();
    assert_eq!(resumed.error().map(|error| error.code()), Some(code), "{resumed:?}");
    assert!(resumed.message()["content"].as_str().unwrap().contains(text), "{resumed:?}");
    assert_eq!(resumed.message()["tool_call_id"], "call_500");
}

#[track_caller]
fn assert_refused(resumed: matimo::Result<Resumed>, kind: &str) {
    assert_eq!(failure(resumed, ErrorCode::ApprovalDenied).details()["pending"], kind);
}

#[tokio::test]
async fn after_a_restart_the_messages_are_those_of_an_approval_on_the_spot() {
    let (server, desk) = (Server::start(), Desk::default());
    for &dialect in Dialect::ALL {
        let (tools, reply) = (|client| set(tool(&server, REFUND), client), reply(dialect, &[500, 5, 700]));
        let saved = json!(tools(desk.client()).answer_or_defer(dialect, &reply, HOUR).await.unwrap()).to_string();
        assert_eq!(server.only().json()["amount"], 5);
        assert!(!saved.contains("the-secret-token"), "{saved}");

        let mut answers: Answers = serde_json::from_str(&saved).unwrap();
        for call in answers.pending().iter().rev() {
            let amount = &call.request().arguments["amount"];
            assert_eq!(call.model_call_id(), (dialect != Dialect::Mcp).then_some(&*format!("call_{amount}")));
            assert!(answers.complete(tools(desk.client()).resume(call, Approval::granted()).await.unwrap()));
            assert_eq!(server.only().json(), json!({"amount": amount, "currency": "EUR"}));
        }
        assert_eq!(answers.pending(), []);
        let at_once = tools(desk.client().approver(|_| async { true })).answer(dialect, &reply).await.unwrap();
        assert_eq!((answers.messages(), server.take().len()), (at_once, 3), "{dialect}");
    }
}

#[tokio::test]
async fn a_call_is_decided_once_and_hooks_see_one_call_with_its_approver() {
    let (server, desk, seen) = (Server::start(), Desk::default(), Arc::new(Mutex::new(Vec::new())));
    let log = seen.clone();
    let client =
        desk.client().after(move |call, _| log.lock().unwrap().push((call.id().to_owned(), call.approval().cloned())));
    let tools = set(tool(&server, REFUND), client);
    let (call, approval) = (defer(&tools, HOUR).await, Approval::granted().by("grace").because("checked"));
    assert!(tools.resume(&call, approval.clone()).await.unwrap().error().is_none());
    assert_refused(tools.resume(&call, approval.clone()).await, "decided");
    assert_eq!(*seen.lock().unwrap(), [(call.id().to_owned(), Some(approval))]);
    server.only();

    let call = defer(&tools, HOUR).await;
    assert_told(
        tools.resume(&call, Approval::denied().because("too much")).await,
        ErrorCode::ApprovalDenied,
        "too much",
    );
    assert_refused(tools.resume(&call, Approval::granted()).await, "decided");
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_changed_call_is_refused_and_the_real_one_still_runs() {
    let (server, desk) = (Server::start(), Desk::default());
    let client = desk.client().build().unwrap();
    let tools = |user| Toolset::from_iter([tool(&server, REFUND)]).with(&client.for_principal(Principal::new(user)));
    let call = defer(&tools("ada"), HOUR).await;
    let saved = json!(call).to_string();
    let later = json!(call)["expires_at"].to_string();
    for (from, to, user) in [
        ("500", "900", "ada"),
        ("\"ada\"", "\"bo\"", "bo"),
        ("over 100", "routine", "ada"),
        (later.as_str(), "9000000000000", "ada"),
    ] {
        // The id is left alone, since it may have those digits too.
        let changed = saved.split(call.id()).map(|part| part.replace(from, to)).collect::<Vec<_>>().join(call.id());
        assert_refused(
            tools(user).resume(&serde_json::from_str(&changed).unwrap(), Approval::granted()).await,
            "changed",
        );
    }
    assert_refused(tools("bo").resume(&call, Approval::granted()).await, "principal");
    assert_refused(
        set(tool(&server, REFUND), Desk::default().client()).resume(&call, Approval::granted()).await,
        "unknown",
    );
    assert_eq!(server.take(), []);

    // As a database's JSON column may return it.
    let mut sorted = json!(call);
    sorted.sort_all_objects();
    tools("ada").resume(&serde_json::from_str(&format!("{sorted:#}")).unwrap(), Approval::granted()).await.unwrap();
    server.only();
}

#[tokio::test]
async fn what_has_changed_in_the_meantime_counts() {
    let (server, desk) = (Server::start(), Desk::default());
    let before = set(tool(&server, REFUND), desk.client());
    let resume = async |yaml: &str, client, approval| {
        set(tool(&server, yaml), client).resume(&defer(&before, HOUR).await, approval).await
    };
    let forbidding = desk.client().before(|_| async { Decision::Deny("refunds are frozen".into()) });
    assert_told(resume(REFUND, forbidding, Approval::granted()).await, ErrorCode::PolicyDenied, "frozen");
    let hiding = desk.client().offer_if(|_, _| false);
    assert_told(resume(REFUND, hiding, Approval::granted()).await, ErrorCode::ApprovalDenied, "no longer offered");
    assert_told(
        resume(REFUND, desk.without_rule(), Approval::denied()).await,
        ErrorCode::ApprovalDenied,
        "not approved",
    );
    for changed in [REFUND.replace("EUR", "BTC"), REFUND.replace("/refunds", "/payouts")] {
        assert_told(
            resume(&changed, desk.without_rule(), Approval::granted()).await,
            ErrorCode::ApprovalDenied,
            "no longer do",
        );
    }
    let without_tool = Toolset::new().with(&before.client());
    assert_told(
        without_tool.resume(&defer(&before, HOUR).await, Approval::granted()).await,
        ErrorCode::ToolNotFound,
        "no tool",
    );
    let late = defer(&before, Duration::ZERO).await;
    assert_told(before.resume(&late, Approval::granted()).await, ErrorCode::ApprovalDenied, "expired");
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_handler_does_only_what_it_described() {
    let (server, desk) = (Server::start(), Desk::default());
    let (balance, paid) = (Arc::new(AtomicU32::new(1)), Arc::new(AtomicU32::new(0)));
    let yaml = "parameters: {amount: {type: number, description: How much.}}\nexecution: {type: function, code: a.py, confirms: true}";
    let (current, total) = (balance.clone(), paid.clone());
    let handler = move |_: Value, context: Context| {
        let balance = current.load(Ordering::SeqCst);
        context.confirm(format!("Pay {balance}")).map(|()| total.fetch_add(balance, Ordering::SeqCst))
    };
    let tools = set(tool(&server, yaml).bind(handler).unwrap(), desk.client());
    let stale = defer(&tools, HOUR).await;
    assert_eq!(stale.request().description.as_deref(), Some("Pay 1"));
    balance.store(20, Ordering::SeqCst);
    assert_told(tools.resume(&stale, Approval::granted()).await, ErrorCode::ExecutionFailed, "changed while it waited");
    tools.resume(&defer(&tools, HOUR).await, Approval::granted()).await.unwrap();
    assert_eq!(paid.load(Ordering::SeqCst), 20);
}

#[tokio::test]
async fn a_step_does_not_wait_since_its_handler_would_run_twice() {
    let (server, desk) = (Server::start(), Desk::default());
    let step = tool(&server, "requires_approval: true\nexecution: {type: http, method: POST, url: MOCK}");
    let outer =
        tool(&server, "parameters: {amount: {type: number, description: A.}}\nexecution: {type: function, code: a.py}");
    let outer = outer.bind(move |_: Value, _: Context| step.execute(json!({})).blocking().map(drop)).unwrap();
    let answers =
        set(outer, desk.without_rule()).answer_or_defer(Dialect::Mcp, &reply(Dialect::Mcp, &[1]), HOUR).await.unwrap();
    assert_eq!(answers.pending(), []);
    assert!(answers.messages()[0].to_string().contains("APPROVAL_REQUIRED"), "{answers:?}");
}
