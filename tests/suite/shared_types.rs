//! Named types, unions, maps and recursion in generated code, and the user's own types in their place.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use matimo::{Effect, ErrorCode, Nullable, Value, json};
use serde::{Deserialize, Serialize};

use crate::support::{Reply, Server, client, failure};
use crate::tools::billing::types::{
    Account, Bank, Card, Method, Outline, Payer, PayerCompany, PayerPerson, Payment, Refusal, Rule, RuleAll, RuleNot,
    Status,
};
use crate::tools::billing::{list, r#match, pay};

fn payment(more: Value) -> Value {
    let mut payment = json!({"id": 1, "method": {"kind": "bank", "iban": "DE1"}, "note": null});
    payment.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payment
}

fn by_card() -> pay::Params {
    pay::Params::new().method(Card::new().number("4242"))
}

async fn paid(body: impl ToString) -> matimo::Result<Payment> {
    let server = Server::replying([Reply::json(body.to_string())]);
    Ok(pay(by_card()).with(&client(&server).build().unwrap()).await?.into_output())
}

#[tokio::test]
async fn constants_and_discriminators_are_filled_in() {
    let server = Server::replying([Reply::json(payment(json!({})))]);
    let leaf = Account::new().name("leaf").additional_properties([("limit", 5)]);
    let params = (pay::Params::new().method(Card::new().number("4242").clear_label()))
        .payer(7)
        .rule(RuleNot::new().not(RuleAll::new().all([true, false])))
        .account(Account::new().name("root").children([leaf]))
        .outline(Outline(vec![Outline::default()]))
        .limits([("day", 10)])
        .pet(pay::Dog::new().name("Rex"));
    pay(params).with(&client(&server).build().unwrap()).await.unwrap();
    assert_eq!(
        server.only().json(),
        json!({
            "method": {"kind": "card", "number": "4242", "label": null}, "version": 2, "payer": 7,
            "rule": {"not": {"all": [true, false]}}, "outline": [[]], "limits": {"day": 10},
            "account": {"name": "root", "children": [{"name": "leaf", "children": [], "limit": 5}]},
            "pet": {"species": "Dog", "name": "Rex"},
        })
    );
}

#[tokio::test]
async fn an_entry_never_replaces_a_field() {
    let server = Server::start();
    let params = by_card().account(Account::new().name("a").additional_properties([("name", 1)]));
    let error = failure(pay(params).with(&client(&server).build().unwrap()).await, ErrorCode::ValidationFailed);
    assert!(error.message().contains("`name` is set as a field and as an entry"), "{error}");
    assert_eq!(server.take(), []);
}

#[tokio::test]
async fn a_replys_value_can_be_passed_on() {
    let paid =
        paid(payment(json!({"status": "paid", "refund_of": payment(json!({"id": "2"})), "new": [1]}))).await.unwrap();
    let (id, note): (i64, Option<String>) = (paid.id, paid.note);
    assert_eq!((id, note, paid.refund_of.unwrap().id), (1, None, 2));
    assert_eq!(paid.method, Method::Bank(Bank::new().iban("DE1")));

    let server = Server::replying([Reply::json(r#"{"data": []}"#)]);
    list(list::Params::new().status(paid.status.unwrap())).with(&client(&server).build().unwrap()).await.unwrap();
    assert_eq!(server.only().target, "/payments?status=paid");
}

#[tokio::test]
async fn a_service_may_add_values_and_forms() {
    let wallet = json!({"id": 3, "kind": "wallet"});
    let paid = paid(payment(json!({"method": wallet, "status": "held", "payer": [1]}))).await.unwrap();
    assert_eq!((paid.method, paid.status), (Method::Other(wallet), Some(Status::Other("held".into()))));
    assert_eq!(paid.payer, Some(Payer::Other(json!([1]))));
}

#[tokio::test]
async fn the_form_that_keeps_most_of_a_value_wins() {
    for (given, form) in [
        (json!("anonymous"), Payer::Anonymous),
        (json!("5"), "5".into()),
        (json!(5), 5.into()),
        (json!({"name": "Ada"}), PayerPerson::new().name("Ada").into()),
        (json!({"name": "Acme", "vat": "1", "new": 1}), PayerCompany::new().name("Acme").vat("1").into()),
        (json!(1.5), Payer::Other(json!(1.5))),
    ] {
        assert_eq!(serde_json::from_value::<Payer>(given).unwrap(), form);
    }
    let late_tag = r#"{"number": "1", "label": null, "kind": "c\u0061rd"}"#;
    let Method::Card(card) = serde_json::from_str(late_tag).unwrap() else { panic!() };
    assert_eq!(card.label, Some(Nullable::Null));
    for decoy in [r#""old": {"kind": "card"}"#, r#""a\"kind": "card""#, r#""a": ["b", "kind"]"#, r#""a": "kind""#] {
        let server = Server::replying([Reply::json(format!(
            r#"{{"id": 1, "note": null, "method": {{{decoy}, "kind" : "bank", "iban": "1"}}}}"#
        ))]);
        let paid = pay(by_card()).with(&client(&server).build().unwrap()).await.unwrap();
        assert_eq!(paid.method, Bank::new().iban("1").into(), "{decoy}");
    }
    assert!(matches!(serde_json::from_value(json!({"species": "Dog"})), Ok(pay::Pet::Dog(_))));
    assert!(serde_json::from_value::<Rule>(json!({"nor": true})).is_err());
}

#[tokio::test]
async fn a_reply_that_does_not_fit_is_an_error_with_its_path_and_body() {
    for (body, path, words) in [
        (payment(json!({"amounts": [100, 12.5, 300]})), "$.amounts[1]", "must be an integer (i64), not 12.5"),
        (payment(json!({"amounts": [null]})), "$.amounts[0]", "not null"),
        (payment(json!({"id": null})), "$.id", "not null"),
        (payment(json!({"id": u64::MAX})), "$.id", "an integer"),
        (payment(json!({"status": {}})), "$.status", "not an object"),
        (payment(json!({"fees": {"a b": "none"}})), r#"$.fees["a b"]"#, "must be a number"),
        (payment(json!({"method": {"kind": "card"}})), "$.method.number", "is required, but is missing"),
        (payment(json!({"refund_of": {"id": 2}})), "$.refund_of.method", "is required"),
        (json!({"id": 1, "method": {}}), "$.note", "is required"),
        (json!([]), "$", "must be an object, not an array"),
    ] {
        let error = failure(paid(&body).await, ErrorCode::UnexpectedReply);
        assert_eq!((&error.details()["path"], error.body()), (&json!(path), Some(&*body.to_string())));
        assert!(error.details()["type"].as_str().unwrap().ends_with("billing::types::Payment"));
        assert!(error.message().contains(&format!("`{path}`")) && error.message().contains(words), "{error}");
        assert_eq!((error.effect(), error.is_retryable(), error.status()), (Effect::Applied, false, Some(200)));
    }
}

#[tokio::test]
async fn a_call_by_name_passes_the_same_reply_on_whole() {
    let body = payment(json!({"amounts": [100, 12.5, 300]}));
    let server = Server::replying([Reply::json(&body)]);
    let tools = crate::tools::billing::toolset().with(&client(&server).build().unwrap());
    let arguments = json!({"method": {"kind": "card", "number": "1"}, "version": 2});
    assert_eq!(*tools.execute("billing_pay", arguments).await.unwrap(), body);
}

#[tokio::test]
async fn a_misfit_shows_no_secret() {
    let secret = "s3cret-value-0123456789";
    let tools = crate::tools::shapes::keyed::Params::new();
    let server = Server::replying([Reply::json(json!({secret: secret}))]);
    let call = crate::tools::shapes::keyed(tools).with(&client(&server).build().unwrap()).credential("API_KEY", secret);
    let error = failure(call.await, ErrorCode::UnexpectedReply);
    assert!(!format!("{error:?} {:?}", error.body()).contains("s3cret"), "{error:?}");
}

#[tokio::test]
async fn an_item_that_does_not_fit_ends_the_listing_after_those_before_it() {
    let page = json!({"data": [payment(json!({})), payment(json!({"id": "x"})), payment(json!({}))], "next": "more"});
    let server = Server::replying([Reply::json(&page), Reply::json(&page)]);
    let client = client(&server).build().unwrap();
    let mut items = list(list::Params::new()).with(&client).items();
    assert_eq!(items.next().await.unwrap().unwrap().id, 1);
    let error = failure(items.next().await.unwrap(), ErrorCode::UnexpectedReply);
    assert_eq!((&error.details()["path"], error.body()), (&json!("$.data[1].id"), Some(&*page.to_string())));
    assert!(items.next().await.is_none());
    failure(list(list::Params::new()).with(&client).pages().all().await, ErrorCode::UnexpectedReply);
}

#[tokio::test]
async fn recursive_unions_take_neither_exponential_time_nor_the_whole_stack() {
    let nested = |depth: usize| format!("{}{{}}{}", r#"{"next": "#.repeat(depth), r#", "value": true}"#.repeat(depth));
    let server = Server::replying([Reply::json(nested(100)), Reply::json(nested(20_000))]);
    let client = client(&server).build().unwrap();
    let link = r#match(r#match::Params::new()).with(&client).await.unwrap().into_output();
    assert_eq!(format!("{link:?}").matches("LinkFlagged").count(), 100);
    failure(r#match(r#match::Params::new()).with(&client).await, ErrorCode::UnexpectedReply);
}

#[test]
fn an_output_with_required_fields_has_a_default() {
    let payment = Payment { id: 7, ..Default::default() };
    assert_eq!(json!(payment), json!({"id": 7, "method": null, "note": null}));
}

#[tokio::test]
async fn an_errors_body_decodes_into_a_type() {
    let server = Server::replying([Reply::json(r#"{"reason": "expired"}"#).status(402)]);
    let error = pay(by_card()).with(&client(&server).build().unwrap()).await.unwrap_err();
    assert_eq!(error.body_as::<Refusal>().unwrap(), Refusal::new().reason("expired"));
    let misfit = failure(error.body_as::<BTreeMap<String, u8>>(), ErrorCode::UnexpectedReply);
    assert_eq!(misfit.details()["path"], "$.reason");
    failure(matimo::Error::failed("no body").body_as::<Value>(), ErrorCode::UnexpectedReply);
}

/// It has neither `Debug` nor `PartialEq`.
#[derive(Clone, Serialize, Deserialize)]
struct OwnBank {
    kind: String,
    iban: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OwnPayment {
    id: u8,
}

mod with_formats {
    use super::OwnBank;

    matimo::matimo_tools!(
        "tests/tools/billing",
        formats = { "ipv4" = std::net::Ipv4Addr },
        replace = { types::Bank = OwnBank },
        warnings = deny,
    );
}

mod with_own_output {
    matimo::matimo_tools!(
        "tests/tools",
        include = "billing/**",
        replace = { billing::types::Payment = super::OwnPayment }
    );
}

#[tokio::test]
async fn formats_and_replacements_are_the_users_own_types() {
    use with_formats::{billing_pay as pay, types};
    let replies =
        [json!(["10.0.0.2"]), json!(["10.0.0.2", "x"])].map(|it| Reply::json(payment(json!({"sources": it}))));
    let server = Server::replying(replies);
    let client = client(&server).build().unwrap();
    let params =
        pay::Params::new().method(OwnBank { kind: "bank".into(), iban: "DE2".into() }).source(Ipv4Addr::LOCALHOST);
    let paid = pay(params.clone()).with(&client).await.unwrap().into_output();
    assert_eq!(
        server.only().json(),
        json!({"method": {"kind": "bank", "iban": "DE2"}, "version": 2, "source": "127.0.0.1"})
    );
    assert_eq!(paid.sources.as_deref(), Some(&[Ipv4Addr::new(10, 0, 0, 2)][..]));
    assert!(matches!(&paid.method, types::Method::Bank(OwnBank { iban, .. }) if iban == "DE1"));
    assert_eq!(serde_json::from_value::<types::Payment>(json!(paid)).unwrap(), paid);
    assert_eq!(failure(pay(params).with(&client).await, ErrorCode::UnexpectedReply).details()["path"], "$.sources[1]");
}

#[tokio::test]
async fn the_users_own_type_can_be_an_output_and_an_item() {
    use with_own_output::billing::{list, pay, types};
    let server = Server::replying([r#"{"id": 7}"#, r#"{"data": [{"id": 8}, {"id": 300}]}"#].map(Reply::json));
    let client = client(&server).build().unwrap();
    let params = pay::Params::new().method(types::Card::new().number("1"));
    let paid: OwnPayment = pay(params).with(&client).await.unwrap().into_output();
    let mut items = list(list::Params::new()).with(&client).items();
    assert_eq!((paid.id, items.next().await.unwrap().unwrap().id), (7, 8));
    assert_eq!(failure(items.next().await.unwrap(), ErrorCode::UnexpectedReply).details()["path"], "$.data[1].id");
}

#[cfg(feature = "functions")]
#[test]
fn generated_types_stand_in_a_functions_signature() {
    #[matimo::tool(description = "Repeats its arguments.")]
    fn echo(method: Method, rules: Vec<Rule>, priority: Option<crate::tools::shapes::update::LabelsItem>) -> Payment {
        let note = json!([rules, priority]).to_string();
        serde_json::from_value(payment(json!({"method": method, "note": note}))).unwrap()
    }
    let (tool, card) = (echo_tool(), json!({"kind": "card", "number": "1"}));
    let reply =
        tool.execute(json!({"method": card, "rules": [{"not": {"all": []}}], "priority": "bug"})).blocking().unwrap();
    assert_eq!(*reply, payment(json!({"method": card, "note": r#"[[{"not":{"all":[]}}],"bug"]"#})));
    for (arguments, words) in [
        (json!({"method": {"kind": "card"}, "rules": []}), "number"),
        (json!({"method": card, "rules": [{"not": {"not": 5}}]}), "rules[0]"),
        (json!({"method": card, "rules": [], "priority": "x"}), "priority"),
    ] {
        let error = failure(tool.execute(arguments).blocking(), ErrorCode::ValidationFailed);
        assert!(error.message().contains(words), "{error}");
    }
    assert!(tool.output_schema().unwrap().to_string().contains("refund_of"));
}
