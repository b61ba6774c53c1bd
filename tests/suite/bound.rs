//! Tools from a spec and an invoker.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use matimo::bound::{Access, Binding, Endpoint, Invocation, Spec};
use matimo::{Dialect, ErrorCode, Result, Tool, ToolOptions, Toolset, Value, json};
use serde_json::value::RawValue;
use tokio::sync::Notify;

fn takes(name: &str, schema: Value) -> Value {
    json!({"type": "object", "properties": {name: schema}, "required": [name]})
}

fn quote() -> Endpoint {
    Endpoint::new("quote", "A price.").input(takes("symbol", json!({"type": "string"})))
}

fn market(endpoints: impl IntoIterator<Item = Endpoint>) -> Spec {
    endpoints.into_iter().fold(Spec::new("market", "acme", Access::ReadOnly), Spec::endpoint)
}

fn echo(endpoint: String, arguments: Value) -> Result<Value> {
    Ok(json!([endpoint, arguments]))
}

fn answering(answer: &'static str) -> impl Fn(Invocation) -> Result<&'static str> {
    move |_| Ok(answer)
}

fn ask(tools: &Toolset) -> Result<Value> {
    tools.execute("market_quote", json!({"symbol": "A"})).blocking().map(matimo::Response::into_output)
}

#[test]
fn each_form_of_invoker_gets_the_valid_call() {
    let spec = market([quote()]);
    let fingerprint = spec.fingerprint();
    let whole = move |call: Invocation| {
        assert_eq!((&call.fingerprint, call.context.tool().name()), (&fingerprint, "market_quote"));
        echo(call.endpoint, call.arguments)
    };
    let bindings = [
        spec.bind(echo),
        spec.bind(async |endpoint: String, arguments: Value| echo(endpoint, arguments)),
        spec.bind(whole.clone()),
        spec.bind(move |call: Invocation| std::future::ready(whole(call))),
    ];
    for binding in bindings {
        let reply = binding.unwrap().toolset().execute("market_quote", json!({"symbol": 7})).blocking().unwrap();
        assert_eq!(*reply, json!(["quote", {"symbol": "7"}]));
    }
}

#[test]
fn endpoints_have_their_own_names_and_access() {
    let sell = Endpoint::new("sell", "Sells all.").access(Access::Destructive);
    let tools = market([Endpoint::main("Status."), quote(), sell]).bind(echo).unwrap().toolset().offered();
    assert_eq!(tools.list().map(Tool::name).collect::<Vec<_>>(), ["market", "market_quote", "market_sell"]);
    assert_eq!(tools.by_tag("acme").len(), 3);
    assert_eq!(*tools.execute("market", json!({})).blocking().unwrap(), json!(["market", {}]));
    assert_eq!(tools.execute("market_sell", json!({})).blocking().unwrap_err().code(), ErrorCode::ApprovalRequired);
    let ungated = tools.find("market_sell").unwrap().with_options(ToolOptions::new().requires_approval(false));
    assert_eq!(ungated.unwrap_err().code(), ErrorCode::InvalidSchema);
}

#[test]
fn access_decides_what_is_retried() {
    for (access, expected) in [(Access::ReadOnly, 3), (Access::Idempotent, 3), (Access::Write, 1)] {
        let tries = Arc::new(AtomicU32::new(0));
        let counter = tries.clone();
        let options = ToolOptions::new().retries(2).retry_delay(Duration::ZERO);
        let fail = move |_: Invocation| Err::<(), _>(counter.fetch_add(1, Ordering::SeqCst));
        ask(&market([quote().access(access)]).options(options).bind(fail).unwrap().toolset()).unwrap_err();
        assert_eq!(tries.load(Ordering::SeqCst), expected, "{access:?}");
    }
}

#[test]
fn what_the_invoker_holds_is_never_shown() {
    let (key, spec) = (String::from("captured-key"), market([quote()]));
    let spec = spec.options(ToolOptions::new().credentials(["ACME_TOKEN"]));
    let invoker = move |call: Invocation| Result::<_>::Ok(json!([key.len(), call.context.credential("ACME_TOKEN")?]));
    let binding = spec.bind(invoker).unwrap();
    let shown = format!("{binding:?} {:?}", binding.toolset().schemas(Dialect::Mcp));
    assert!(shown.contains("symbol") && !shown.contains("captured-key") && !shown.contains("ACME_TOKEN"), "{shown}");
    let call = binding.toolset().execute("market_quote", json!({"symbol": "A"}));
    assert_eq!(
        *call.credential("ACME_TOKEN", "s3cret-value").blocking().unwrap(),
        json!([12, "[redacted:ACME_TOKEN]"])
    );
}

#[test]
fn arguments_meet_the_whole_schema_before_the_invoker_runs() {
    let lots = Endpoint::main("Buys.").input(takes("count", json!({"type": "integer", "multipleOf": 100})));
    let tools = market([lots]).bind(echo).unwrap().toolset();
    assert!(tools.execute("market", json!({"count": "200"})).blocking().is_ok());
    for arguments in [json!({"count": 150}), json!({"count": 100, "other": 1}), json!({})] {
        assert_eq!(tools.execute("market", arguments).blocking().unwrap_err().code(), ErrorCode::ValidationFailed);
    }
}

#[test]
fn output_is_checked_and_never_changed() {
    let mut schema = takes("price", json!({"type": "number", "exclusiveMinimum": 0}));
    schema["properties"]["unit"] = json!({"type": "string", "default": "USD"});
    let returning = |text: &'static str| {
        let invoker = move |_: Invocation| RawValue::from_string(text.to_owned());
        let tools = market([quote().output(schema.clone())]).bind(invoker).unwrap().toolset();
        tools.execute("market_quote", json!({"symbol": "A"})).blocking()
    };
    let good = r#"{"z": null, "price": 1.10, "id": 123456789012345678901234567890}"#;
    assert_eq!(returning(good).unwrap().raw(), good);
    for bad in [r#"{"price": "12345"}"#, r#"{"price": 0}"#, r#"{"price": 1, "unit": null}"#, "{}", "[]"] {
        let error = returning(bad).unwrap_err();
        assert!(error.message().contains("breaks its schema") && !error.message().contains("12345"), "{error}");
        assert_eq!((error.code(), error.body(), error.is_retryable()), (ErrorCode::ExecutionFailed, Some(bad), false));
    }
}

#[test]
fn a_bad_spec_is_refused_when_it_is_bound() {
    let with_input = |schema| market([quote().input(schema)]);
    let cases = [
        (market([]), "has no endpoint"),
        (market([quote(), quote()]), "two endpoints named `quote`"),
        (market([Endpoint::new("", "Nameless.")]), "empty name"),
        (market([Endpoint::new("mute", "")]), "needs a description"),
        (market([quote(), Endpoint::main("B.")]).options(ToolOptions::new().name("x")), "two tools named `x`"),
        (with_input(json!({"type": "array"})), "must be an object"),
        (with_input(json!({"type": "object"})), "names every argument"),
        (with_input(json!({"properties": {}, "required": ["a"]})), "requires `a`"),
        (market([quote().output(json!({"type": "strnig"}))]), "output schema of `market_quote` is not valid"),
        (market([quote().output(json!({"$ref": "#/$defs/absent"}))]), "is not valid"),
    ];
    for (spec, words) in cases {
        let error = spec.bind(echo).unwrap_err();
        assert!(error.code() == ErrorCode::InvalidSchema && error.message().contains(words), "{error}");
    }
}

#[test]
fn the_fingerprint_is_of_the_contract_alone() {
    let original = market([quote()]).fingerprint();
    // Pins are kept in users' code, so this value must never change.
    assert_eq!(original, "sha256:4b7e4b963dfbdb4d93626fa27e0576801fea5c9352ffb1521ccfcbb44ba4a5e4");
    let tuned = ToolOptions::new().retries(3).tags(["x"]).timeout(Duration::from_secs(1));
    assert_eq!(market([quote()]).options(tuned).fingerprint(), original);
    let status = || Endpoint::main("Status.");
    assert_eq!(market([quote(), status()]).fingerprint(), market([status(), quote()]).fingerprint());

    let changed = [
        market([quote(), status()]),
        market([quote().access(Access::Idempotent)]),
        market([quote().output(json!({"type": "number"}))]),
        market([quote().input(takes("symbol", json!({"type": "string", "maxLength": 4})))]),
        market([quote().options(ToolOptions::new().description("Other."))]),
        market([quote().options(ToolOptions::new().requires_approval(true))]),
        market([quote().options(ToolOptions::new().credentials(["KEY"]))]),
        Spec::new("market", "other", Access::ReadOnly).endpoint(quote()),
    ];
    for spec in changed {
        let error = spec.clone().pinned(&original).bind(echo).unwrap_err();
        assert_eq!(error.details()["fingerprint"], spec.fingerprint());
    }
    assert_eq!(market([quote()]).pinned(&original).bind(echo).unwrap().revision().fingerprint(), original);
}

fn by_ticker() -> Spec {
    market([Endpoint::new("quote", "A valuation.").input(takes("ticker", json!({"type": "string"})))])
}

#[test]
fn every_set_sees_a_replacement() {
    let binding = market([quote()]).bind(answering("old")).unwrap();
    let mut merged = Toolset::new();
    merged.merge(binding.toolset()).unwrap();
    let sets = [merged.clone(), merged.offered().filter(|tool| tool.definition().read_only), binding.toolset()];
    let lone = merged.find("market_quote").unwrap().clone();
    assert!(merged.search("valuation").is_empty());

    let same_contract = binding.replace(&binding.revision(), &market([quote()]), answering("rekeyed")).unwrap();
    assert!(sets.iter().all(|tools| ask(tools).unwrap() == "rekeyed" && tools.generation() == 0));

    binding.replace(&same_contract, &by_ticker(), answering("new")).unwrap();
    for tools in &sets {
        assert_eq!(ask(tools).unwrap_err().code(), ErrorCode::ValidationFailed);
        assert_eq!((tools.latest().search("valuation").len(), tools.generation()), (1, 1));
        assert!(format!("{:?}", tools.schemas(Dialect::Mcp)).contains("ticker"));
    }
    assert_eq!(*lone.execute(json!({"ticker": "A"})).blocking().unwrap(), "new");
    drop(sets);
    assert_ne!(merged.find("market_quote").unwrap().description(), "A valuation.");
    assert_eq!(merged.latest().find("market_quote").unwrap().description(), "A valuation.");
}

#[tokio::test]
async fn a_call_in_flight_ends_on_the_contract_and_invoker_that_it_began_with() {
    let signals = Arc::new((Notify::new(), Notify::new()));
    let held = signals.clone();
    let slow = move |_: Invocation| {
        let signals = held.clone();
        async move {
            signals.0.notify_one();
            signals.1.notified().await;
            Result::<_>::Ok(1)
        }
    };
    let binding = market([quote().output(json!({"type": "integer"}))]).bind(slow).unwrap();
    let tools = binding.toolset();
    let in_flight = tokio::spawn(tools.execute("market_quote", json!({"symbol": "A"})));
    signals.0.notified().await;

    let textual = market([quote().output(json!({"type": "string"}))]);
    binding.replace(&binding.revision(), &textual, answering("new")).unwrap();
    assert_eq!(ask(&tools).unwrap(), "new");
    signals.1.notify_one();
    assert_eq!(*in_flight.await.unwrap().unwrap(), 1);
    assert_eq!(Arc::strong_count(&signals), 1, "the old invoker is released");
}

#[test]
fn of_racing_replacements_exactly_one_wins() {
    let binding = market([quote()]).bind(answering("old")).unwrap();
    let (expected, start) = (binding.revision(), Barrier::new(4));
    let race = |answer| {
        start.wait();
        binding.replace(&expected, &market([quote()]), answering(answer)).map(|_| answer)
    };
    let outcomes = std::thread::scope(|scope| {
        ["a", "b", "c", "d"].map(|answer| scope.spawn(move || race(answer))).map(|thread| thread.join().unwrap())
    });
    let winners: Vec<_> = outcomes.iter().flatten().collect();
    assert_eq!(json!(winners), json!([ask(&binding.toolset()).unwrap()]));
    assert!(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).all(|it| it.details()["conflict"] == true));
}

#[test]
fn a_replacement_that_does_not_fit_changes_nothing() {
    let binding: Binding = market([quote()]).bind(answering("old")).unwrap();
    let revision = binding.revision();
    let cases = [
        (market([Endpoint::main("Other.")]), "remove the tool `market_quote`"),
        (market([quote(), Endpoint::main("More.")]), "add the tool `market`"),
        (market([quote().access(Access::Write)]), "give write access"),
        (by_ticker().pinned(revision.fingerprint()), "has changed"),
    ];
    for (spec, words) in cases {
        let error = binding.replace(&revision, &spec, answering("new")).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
    let foreign = market([quote()]).bind(echo).unwrap().revision();
    binding.replace(&foreign, &market([quote()]), answering("new")).unwrap_err();
    assert_eq!((binding.revision(), ask(&binding.toolset()).unwrap()), (revision, json!("old")));
}
