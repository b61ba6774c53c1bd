//! Cedar policies.

use matimo::policy::{Policy, PolicyExt};
use matimo::{Caller, Client, Context, Decision, ErrorCode, Principal, Tool, Toolset, Value, json};

use crate::support::{Server, client, failure, tool};

matimo::matimo_tools!("tests/tools-for-policy", policy = "tests/tools-for-policy/desk.cedar");

fn support(server: &Server) -> Client {
    let policy = Policy::load("tests/tools-for-policy/desk.cedar", &toolset()).unwrap();
    client(server).policy(policy).build().unwrap().for_principal(Principal::new("ada").role("support"))
}

async fn decided(client: &Client, arguments: Value) -> (Decision, Value) {
    let call = toolset().execute("refund", arguments).with(client).decide().await.unwrap();
    (call.decision().unwrap().clone(), call.annotation("policies").unwrap())
}

#[tokio::test]
async fn a_policy_allows_asks_or_denies_and_says_which_one_did() {
    let server = Server::start();
    let ada = support(&server);
    let deny = |reason: &str| Decision::Deny(reason.into());
    for (arguments, decision, policy) in [
        (json!({"amount": 100, "fee": 2.5, "extra": {"a": [1.23456, null]}}), Decision::Allow, "support"),
        (json!({"amount": "101"}), Decision::Ask("Refunds over 100 need a person.".into()), "desk.cedar:6"),
        (json!({"amount": 101, "fee": 3}), deny("A fee is at most 2.50."), "fees"),
        (json!({"amount": 1, "fee": 2.5001}), deny("A fee is at most 2.50."), "fees"),
        (json!({"amount": 1, "customer": {"tags": ["blocked"]}}), deny("the policy `blocked` forbids it"), "blocked"),
    ] {
        assert_eq!(decided(&ada, arguments).await, (decision, json!([policy])));
    }
    let stranger = ada.for_principal(Principal::new("bob"));
    assert_eq!(decided(&stranger, json!({"amount": 1})).await, (deny("no policy permits it"), json!([])));
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_number_that_cedar_cannot_hold_is_never_rounded_into_a_permit() {
    let ada = support(&Server::start());
    for arguments in
        [json!({"amount": 1, "fee": 2.50001}), json!({"amount": 1, "fee": 1e300}), json!({"amount": u64::MAX})]
    {
        let (Decision::Deny(reason), _) = decided(&ada, arguments.clone()).await else { panic!("{arguments}") };
        assert!(reason.contains("can't be evaluated"), "{reason}");
    }
}

#[tokio::test]
async fn an_earlier_decision_answers_only_the_same_question() {
    let conditions = [
        "context.input.amount == 2",
        "context.input has fee",
        "context has input.fee",
        r#"context["input"]["amount"] > 1"#,
        "{all: context}.all.input.amount == 2",
        "[context.input].contains(context.input) && (if true then context.input else context.input) has fee",
        r#"principal == User::"bob""#,
        r#"principal.roles.contains("guest")"#,
        r#"User::"ada".roles.contains("guest")"#,
        r#"context.caller == "model""#,
    ];
    for condition in conditions {
        let text = format!(
            r#"permit (principal, action, resource);
            forbid (principal, action == Action::"refund", resource) when {{ {condition} }};"#
        );
        let client = Client::builder().policy(Policy::parse(&text, &toolset()).unwrap()).build().unwrap();
        let (plain, other) = (json!({"amount": 1}), json!({"amount": 2, "fee": 1}));
        let (ada, bob) = (Principal::new("ada"), Principal::new("bob"));
        let refusable = match condition {
            _ if condition.contains("bob") => (bob, &plain, Caller::Code),
            _ if condition.contains("guest") => (ada.clone().role("guest"), &plain, Caller::Code),
            _ if condition.contains("caller") => (ada.clone(), &plain, Caller::Model),
            _ => (ada.clone(), &other, Caller::Code),
        };
        let questions = [((ada, &plain, Caller::Code), true), (refusable, false)];
        for ((user, arguments, caller), is_allowed) in questions.iter().chain(&questions) {
            let call = toolset().execute("refund", (*arguments).clone()).with(&client.for_principal(user.clone()));
            let call = call.made_by(*caller).decide().await.unwrap();
            let expected = Decision::Deny("the policy `policy.cedar:2` forbids it".into());
            assert_eq!(call.decision(), Some(if *is_allowed { &Decision::Allow } else { &expected }), "{condition}");
        }
    }
}

#[tokio::test]
async fn approval_lifts_only_what_the_policy_lets_it() {
    let server = Server::start();
    let call = |params: refund::Params| refund(params).with(&support(&server));
    failure(call(refund::Params::new().amount(500)).await, ErrorCode::ApprovalRequired);
    failure(call(refund::Params::new().amount(500).fee(9)).approved().await, ErrorCode::PolicyDenied);
    assert_eq!(server.take(), []);
    call(refund::Params::new().amount(500)).approved().await.unwrap();
    server.only();
}

#[test]
fn a_tool_that_a_principal_could_never_call_is_not_offered() {
    let ada = support(&Server::start());
    let offered = |client: &Client| {
        toolset().with(client).offered().iter().map(|tool| tool.name().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(offered(&ada), ["lookup", "refund"]);
    assert_eq!(offered(&ada.for_principal(Principal::new("bob"))), ["lookup"]);
}

#[tokio::test]
async fn a_private_step_needs_no_permit_but_can_be_forbidden() {
    let server = Server::start();
    let step = tool(&server, "execution: {type: http, method: PUT, url: MOCK/x}");
    let outer = Tool::from_yaml("name: outer\ndescription: A tool.\nexecution: {type: function, code: a.py}").unwrap();
    let private = step.clone();
    let outer =
        outer.bind(move |_: Value, context: Context| context.call(private.execute(json!({}))).blocking().map(drop));
    let tools = Toolset::from_iter([outer.unwrap()]);
    let permit = r#"permit (principal, action == Action::"outer", resource);"#;
    let policy = Policy::parse(permit, &tools).unwrap();
    let client = client(&server).policy(policy.clone()).build().unwrap();
    tools.execute("outer", json!({})).with(&client).await.unwrap();
    failure(step.execute(json!({})).with(&client).await, ErrorCode::PolicyDenied);
    let forbid = r#"forbid (principal, action, resource) when { resource.method == "PUT" };"#;
    policy.replace(&Policy::parse(&format!("{permit}{forbid}"), &tools).unwrap());
    failure(tools.execute("outer", json!({})).with(&client).await, ErrorCode::PolicyDenied);
    server.only();
}

#[test]
fn a_mistake_is_an_error_with_its_line_and_a_fix() {
    let on_refund = |condition: &str| {
        format!(r#"forbid (principal, action == Action::"refund", resource) when {{ {condition} }};"#)
    };
    for (policy, help) in [
        (
            r#"forbid (principal, action == Action::"refnud", resource);"#.to_owned(),
            r#"did you mean `Action::"refund"`"#,
        ),
        (r#"forbid (principal, action, resource == Tool::"refnud");"#.to_owned(), "did you mean `refund`"),
        ("forbid (principal == ?principal, action, resource);".to_owned(), "name a principal"),
        (on_refund("context.input.amuont > 100"), "did you mean `amount`"),
        (on_refund("context.input has amuont || context.approved"), "did you mean `amount`"),
        (on_refund("context.input has customer.teir"), "did you mean `tier`"),
        (on_refund("context.input has extra.deep"), "can't look inside"),
        (on_refund(r#"context.input.amount == "100""#), "types"),
        (on_refund("context.input has fee && context.input.fee > 2"), "greaterThan(decimal"),
        (on_refund(r#"context.input.fee.lessThan(decimal("1.0"))"#), "has fee"),
        (on_refund(r#"["damagd"].contains(context.input.reason)"#), "did you mean `damaged`"),
        (on_refund(r#"context.caller == "agent""#), "such as `code`"),
        (on_refund(r#"resource.tags.contains("biling")"#), "did you mean `billing`"),
        (on_refund(r#"context.input.reason like "DAM**""#), "a value such as"),
        (on_refund(r#"resource.name like "refnd*""#), "a value such as"),
        (r#"@reasn("No.") forbid (principal, action, resource);"#.to_owned(), "did you mean `@reason`"),
        (on_refund("context.input.amount >"), "expected"),
    ] {
        let text = format!("\u{feff}permit (principal, action, resource);\r\n// é\r\n{policy}\r\n");
        let error = failure(Policy::parse(&text, &toolset()), ErrorCode::InvalidSchema);
        let [problem] = &error.details()["diagnostics"].as_array().unwrap()[..] else { panic!("{error}") };
        assert!(problem["line"] == 3 && problem["help"].as_str().unwrap().contains(help), "{policy}: {error}");
    }
}

#[tokio::test]
async fn a_forbid_by_name_tag_or_risk_misses_no_tool_in_silence() {
    let server = Server::start();
    let with = |name: &str, method: &str, tag: &str| {
        let yaml = format!("tags: [{tag}]\nexecution: {{type: http, method: {method}, url: MOCK/}}");
        tool(&server, &yaml).with_options(matimo::ToolOptions::new().name(name)).unwrap()
    };
    let tools = Toolset::from_iter([with("order_get", "GET", "billing"), with("order_delete", "DELETE", "Billing")]);
    let parse = |rest: &str| {
        Policy::parse(&format!("permit (principal, action, resource); forbid (principal, {rest};"), &tools)
    };
    for (rest, problem) in [
        (r#"action, resource) when { resource.tags.contains("billing") }"#, "spell this `Billing`"),
        (r#"action == Action::"order_delete", resource == Tool::"order_get")"#, "never applies"),
    ] {
        assert!(failure(parse(rest), ErrorCode::InvalidSchema).message().contains(problem), "{rest}");
    }
    for (condition, denied) in [
        (r#"resource.risk == "high""#, [false, true]),
        (r#"resource.name like "*_del*""#, [false, true]),
        (r#"resource.tags.containsAny(["billing", "Billing"])"#, [true, true]),
    ] {
        let policy = parse(&format!("action, resource) when {{ {condition} }}")).unwrap();
        let client = Client::builder().policy(policy).build().unwrap();
        for (tool, is_denied) in tools.iter().zip(denied) {
            let call = tool.execute(json!({})).with(&client).decide().await.unwrap();
            assert_eq!(matches!(call.decision(), Some(Decision::Deny(_))), is_denied, "{condition}: {tool:?}");
        }
    }
}

#[test]
fn a_policy_past_the_limits_is_refused() {
    let deep = format!("permit (principal, action, resource) when {{ {} true }};", "true && ".repeat(5_000));
    assert!(failure(Policy::parse(&deep, &toolset()), ErrorCode::InvalidSchema).message().contains("depth"));
    let nested =
        format!("permit (principal, action, resource) when {{ {}true{} }};", "(".repeat(50_000), ")".repeat(50_000));
    failure(Policy::parse(&nested, &toolset()), ErrorCode::InvalidSchema);
    assert!(failure(Policy::parse("// nothing", &toolset()), ErrorCode::InvalidSchema).message().contains("no policy"));
}

/// The outcome of calling a conformance file's tool under the example policy.
async fn gate(tool: &Value, threshold: usize, context: &Value) -> &'static str {
    let tool = Tool::from_yaml(&tool.to_string()).unwrap();
    let text = include_str!("../../examples/policies/gates.cedar").replace(") >= 2", &format!(") >= {threshold}"));
    let policy = Policy::parse(&text, &Toolset::from_iter([tool.clone()])).unwrap();
    let client = Client::builder().policy(policy.environment(context["environment"].as_str().unwrap_or_default()));
    let roles = context["roles"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let client = client.build().unwrap().for_principal(roles.fold(Principal::new("user"), Principal::role));
    let call = tool.execute(json!({})).with(&client).decide().await.unwrap();
    match call.decision().unwrap() {
        Decision::Deny(_) => "denied",
        // A definition may require approval too, but only the policy's own decision counts.
        Decision::Ask(_) if call.annotation("policies") == Some(json!(["quarantine"])) => "pending_approval",
        _ => "allowed",
    }
}

#[tokio::test]
#[ignore = "needs MATIMO_CONFORMANCE, the folder of Matimo's conformance files"]
async fn the_example_policy_gives_every_outcome_of_the_conformance_files() {
    let read = |name: &str| {
        let folder = std::env::var("MATIMO_CONFORMANCE").unwrap();
        crate::support::parse(&std::fs::read_to_string(format!("{folder}/policy/{name}.json")).unwrap())
    };
    let level = |name: &Value| {
        ["low", "medium", "high", "critical"].iter().position(|level| name == level).map(|index| index + 1)
    };
    let threshold = |config: &Value| match (&config["enableHITL"], config["quarantineRiskLevels"].as_array()) {
        (Value::Bool(true), Some(listed)) => {
            level(&config["hitlMinRiskLevel"]).or(listed.iter().filter_map(level).min())
        }
        (Value::Bool(true), None) => level(&config["hitlMinRiskLevel"]).or(Some(2)),
        _ => None,
    };
    let mut checked = 0;
    for file in [read("execution-gates"), read("execution-quarantine")] {
        for case in file["cases"].as_array().unwrap() {
            for (name, expected) in case["expected"].as_object().unwrap() {
                let threshold = threshold(&file["configs"][name]).unwrap_or(5);
                assert_eq!(
                    gate(&case["tool"], threshold, &file["contexts"][name]).await,
                    expected,
                    "{} {name}",
                    case["tool"]["name"]
                );
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 133);
}
