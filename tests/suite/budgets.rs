//! Budgets of calls and of sums.

use std::time::Duration;

use matimo::budget::{Budget, BudgetExt};
use matimo::{Client, ClientBuilder, Context, Decision, Dialect, ErrorCode, MemoryStore, Principal};
use matimo::{Tool, Toolset, Value, json};
use tokio::task::JoinSet;

use crate::support::{Down, Reply, Server, failure, parse, tool};

const HOUR: Duration = Duration::from_secs(3600);
const POST: &str = "execution: {type: http, method: POST, url: MOCK}";
const REFUND: &str = "
parameters:
  amount: {type: number, description: How much.}
  price: {type: string, description: How much.}
  items: {type: array, description: What., items: {type: object, properties: {price: {type: number}}}}
execution: {type: http, method: POST, url: MOCK, body: {amount: '{amount}', price: '{price}', items: '{items}'}}";

fn with(budget: Budget) -> ClientBuilder {
    Client::builder().environment(false).budget(budget)
}

async fn is_allowed(tool: &Tool, arguments: Value) -> bool {
    let outcome = tool.execute(arguments).await;
    let Err(error) = outcome else { return true };
    assert!(error.code() == ErrorCode::PolicyDenied && error.message().contains("the budget `b`"), "{error}");
    false
}

#[tokio::test]
async fn racing_calls_cannot_overspend() {
    let server = Server::start();
    let tool = tool(&server, POST).with(&with(Budget::calls("b", 10, HOUR)).build().unwrap());
    let outcomes = (0..200).map(|_| tool.execute(json!({}))).collect::<JoinSet<_>>().join_all().await;
    assert_eq!((outcomes.iter().flatten().count(), server.take().len()), (10, 10));
    let error = failure(tool.execute(json!({})).await, ErrorCode::PolicyDenied);
    let expected =
        "the call to `t` was refused: the budget `b` allows 10 calls in 1h, and it is used up; there is room again in ";
    assert!(error.message().starts_with(expected), "{error}");
}

#[tokio::test]
async fn each_principal_has_their_own_unless_it_is_shared() {
    let server = Server::start();
    for (budget, expected) in [
        (Budget::calls("b", 1, HOUR), [true, true, false]),
        (Budget::calls("b", 1, HOUR).shared(), [true, false, false]),
    ] {
        let client = with(budget).build().unwrap();
        for (user, expected) in ["ada", "bo", "ada"].into_iter().zip(expected) {
            let tool = tool(&server, POST).with(&client.for_principal(Principal::new(user)));
            assert_eq!(is_allowed(&tool, json!({})).await, expected, "{user}");
        }
    }
}

#[tokio::test]
async fn the_store_may_be_set_after_the_budget_and_spending_expires() {
    let (server, store, period) = (Server::start(), MemoryStore::new(), Duration::from_secs(2));
    let fresh = || tool(&server, POST).with(&with(Budget::calls("b", 1, period)).store(store.clone()).build().unwrap());
    assert!(is_allowed(&fresh(), json!({})).await && !is_allowed(&fresh(), json!({})).await);
    tokio::time::sleep(period).await;
    assert!(is_allowed(&fresh(), json!({})).await);
}

#[tokio::test]
async fn no_amount_cheats_a_sum() {
    let server = Server::start();
    for (argument, limit, calls) in [
        ("amount", 0.3, r#"[[0.1, true], [0.1, true], [0.1, true], [1e-300, false], [0, true], [-0.0, true]]"#),
        ("amount", 100.0, r#"[[100, true], [-50, false], [-1e-9, false], [0.4, false], [null, false]]"#),
        (
            "amount",
            100.0,
            r#"[[1, true], [18446744073709551615, false], [1e308, false], [99.000000001, false], [99, true]]"#,
        ),
        ("amount", 1e18, r#"[[999999999999999999, true], [2, false], [1, true], [1, false]]"#),
        (
            "price",
            20.0,
            r#"[["12.50", true], ["-5", false], ["1e1", false], ["7,5", false], ["", false], ["7.5", true], ["0.01", false]]"#,
        ),
        (
            "items.price",
            10.0,
            r#"[[[{"price": 6}, {"price": 5}], false], [[{"price": 20}, {"price": -15}], false], [[{}], false], [[{"price": 6}, {"price": 4}], true]]"#,
        ),
    ] {
        let tool = tool(&server, REFUND).with(&with(Budget::sum("b", argument, limit, HOUR)).build().unwrap());
        for call in parse(calls).as_array().unwrap() {
            let arguments = json!({argument.split('.').next().unwrap(): call[0]});
            assert_eq!(is_allowed(&tool, arguments).await, call[1], "{call} of {calls}");
            assert_eq!(!server.take().is_empty(), call[1]);
        }
    }
}

#[tokio::test]
async fn what_is_surely_not_sent_is_given_back() {
    let (server, client) = (Server::replying([Reply::empty(500)]), with(Budget::calls("b", 1, HOUR)).build().unwrap());
    let call = |yaml: &str| tool(&server, yaml).with(&client).execute(json!({}));
    // Bound and not listening, so that nothing else can take the port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let unreachable = POST.replace("MOCK", &format!("'http://{}'", closed.local_addr().unwrap()));
    failure(call(&unreachable).await, ErrorCode::NetworkError);
    failure(call(&unreachable.replace("POST", "GET")).await, ErrorCode::NetworkError);
    failure(call(&POST.replace("MOCK", "MOCK, headers: {Authorization: '{SOME_TOKEN}'}")).await, ErrorCode::AuthFailed);
    failure(call(&format!("requires_approval: true\n{POST}")).await, ErrorCode::ApprovalRequired);
    let asking = tool(&server, "execution: {type: function, code: a.py}");
    let asking = asking.bind(|_: Value, context: Context| context.require_approval("it is risky")).unwrap();
    let reply = json!({"name": "t"});
    let answers = Toolset::from_iter([asking]).with(&client).answer_or_defer(Dialect::Mcp, &reply, HOUR).await;
    assert_eq!(answers.unwrap().pending().len(), 1);
    let in_path = tool(
        &server,
        &format!(
            "parameters: {{id: {{type: string, required: true, description: A.}}}}\n{}",
            POST.replace("MOCK", "'MOCK/{id}'")
        ),
    );
    failure(in_path.with(&client).execute(json!({"id": ".."})).await, ErrorCode::InvalidParameter);
    call(POST).dry_run().await.unwrap();
    call(POST).decide().await.unwrap();

    failure(call(&POST.replace("POST", "GET")).await, ErrorCode::ExecutionFailed);
    failure(call(POST).await, ErrorCode::PolicyDenied);
}

#[tokio::test]
async fn a_call_that_a_later_hook_stops_is_given_back_even_if_it_is_dropped() {
    let (server, store) = (Server::start(), MemoryStore::new());
    let builder = || with(Budget::calls("b", 1, HOUR)).store(store.clone());
    let stuck = builder().on_build(|builder, _| Ok(builder.before_send(|_| std::future::pending()))).build().unwrap();
    let call = tool(&server, POST).with(&stuck).execute(json!({}));
    tokio::time::timeout(Duration::from_millis(50), call).await.unwrap_err();
    matimo::wait_for_cleanup(Duration::from_secs(2)).await;
    assert!(is_allowed(&tool(&server, POST).with(&builder().build().unwrap()), json!({})).await);
}

#[tokio::test]
async fn no_one_is_asked_about_a_call_that_cannot_be_afforded() {
    let server = Server::start();
    let client = with(Budget::calls("b", 0, HOUR)).approver(|_| async { false }).build().unwrap();
    let call = || tool(&server, &format!("requires_approval: true\n{POST}")).with(&client).execute(json!({}));
    failure(call().await, ErrorCode::PolicyDenied);
    failure(call().approved().await, ErrorCode::PolicyDenied);
    assert!(matches!(call().decide().await.unwrap().decision(), Some(Decision::Deny(_))));
}

#[tokio::test]
async fn without_its_store_only_the_calls_that_it_covers_fail() {
    let server = Server::start();
    let client = with(Budget::calls("b", 5, HOUR).writes_only()).store(Down("it is switched off")).build().unwrap();
    let error = failure(tool(&server, POST).with(&client).execute(json!({})).await, ErrorCode::NetworkError);
    assert_eq!(error.message(), "the store is not available: it is switched off");
    tool(&server, &POST.replace("POST", "GET")).with(&client).execute(json!({})).await.unwrap();
    assert_eq!(server.only().method, "GET");
}

#[test]
fn filters_narrow_a_budget_and_mistakes_are_named() {
    let server = Server::start();
    let tool = tool(&server, &format!("tags: [Billing]{REFUND}"));
    let (calls, sum) = (|| Budget::calls("b", 1, HOUR), |argument| Budget::sum("b", argument, 1.0, HOUR));
    let covers = [
        calls().tools(["x", "t*"]),
        calls().tags(["billing"]),
        calls().tools(["x"]),
        calls().exclude(["t"]),
        calls().tags(["x"]),
    ];
    assert_eq!(covers.map(|budget| budget.covers(tool.definition())), [true, true, false, false, false]);
    sum("items.price").check([tool.definition()]).unwrap();
    for (budget, problem) in [
        (calls().tools(["tt"]), "names `tt`, which matches no tool; did you mean `t`?"),
        (calls().tags(["biling"]), "which no tool has; did you mean `Billing`?"),
        (calls().tags(["billing"]).exclude(["t"]), "none meets all of its conditions"),
        (sum("amuont"), "there is no `amuont`; did you mean `amount`?"),
        (sum("items.prize"), "did you mean `price`?"),
        (sum("items"), "that is not a number"),
        (sum("amount.value"), "`amount` has no fields"),
    ] {
        let error = budget.check([tool.definition()]).unwrap_err();
        assert!(error.message().ends_with(problem), "{error}");
    }
    let limits = [-1.0, f64::NAN, f64::INFINITY, 1e30].map(|limit| Budget::sum("b", "amount", limit, HOUR));
    for budget in
        limits.into_iter().chain([calls().tools(["[a"]), calls().tools([""; 0]), Budget::calls("b", 1, Duration::ZERO)])
    {
        failure(with(budget).build(), ErrorCode::InvalidParameter);
    }
}
