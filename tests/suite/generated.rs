//! Generated types: their names, their setters and their traits.

use matimo::{ErrorCode, Nullable, Number, Value, json};

use crate::support::{Reply, Server, client, failure, parse};
use crate::tools::awkward::{core_, uber_ride2};
use crate::tools::shapes::{update, wrapped};

/// The macro again, in a module that shadows the prelude.
#[allow(dead_code, non_camel_case_types)]
mod again {
    struct Result;
    struct Option;
    struct String;
    struct Vec;
    struct u8;

    matimo::matimo_tools!(["tests/tools/shapes", "tests/tools/awkward"], exclude = ["*_version", "core/*"]);
}

#[test]
fn the_macro_can_be_used_twice_and_filtered() {
    let mut names: Vec<_> = again::toolset().list().map(|tool| tool.name().to_owned()).collect();
    names.sort();
    assert_eq!(names, ["shapes_keyed", "shapes_list", "shapes_update", "shapes_watch", "shapes_wrapped", "uber.ride2"]);
}

#[tokio::test]
async fn awkward_names_keep_their_spelling_on_the_wire() {
    use uber_ride2::{Option_, Params, Params_, Reaction, Result, State, String_};
    let server = Server::replying([Reply::json(r#"{"type": "t", "@odata.count": 3, "+1": 1, "-1": 2, "kind": "x"}"#)]);
    let client = client(&server).build().unwrap();
    let required = Params::new().r#type("a").self_("b").state(State::Open).value(true);
    let params = (required.clone().new_("c").crate_("d").clone_("e").from("f").año(2027))
        .page_token("g")
        .page_token_2("h")
        .string(String_::new().text("i"))
        .option(Option_::new().r#type("j"))
        .params(Params_::new().self_(1))
        .result(Result::Err);
    let output = uber_ride2(params).with(&client).await.unwrap().into_output();
    assert_eq!(
        server.only().json(),
        json!({
            "type": "a", "self": "b", "state": "open", "value": true, "new": "c", "crate": "d", "clone": "e",
            "_from": "f", "año": 2027, "page_token": "g", "pageToken": "h", "String": {"text": "i"},
            "Option": {"type": "j"}, "Params": {"self": 1}, "Result": "Err",
        })
    );
    assert_eq!((output.r#type.as_deref(), output.odata_count), (Some("t"), Some(3)));
    assert_eq!((output.plus_1, output.minus_1), (Some(1), Some(2)));
    assert_eq!(output.kind, Some(uber_ride2::OutputKind::Other("x".into())));

    let reactions = [Reaction::Plus1, Reaction::Minus1, Reaction::V2xl, Reaction::Empty, Reaction::AB, Reaction::AB2];
    for (reaction, text) in reactions.into_iter().zip(["+1", "-1", "2xl", "", "a-b", "a_b"]) {
        uber_ride2(required.clone().reaction(reaction)).with(&client).await.unwrap();
        assert_eq!(server.only().json()["reaction"], text);
        assert_eq!(text.parse::<Reaction>().unwrap(), reaction);
    }
    core_::r#match(core_::r#match::Params::new()).with(&client).await.unwrap();
    assert_eq!(server.only().target, "/match");
}

#[tokio::test]
async fn every_type_reaches_the_wire() {
    let server = Server::start();
    let params = (update::Params::new().id("7").amount(u64::MAX).done(false).clear_milestone())
        .labels([update::LabelsItem::Bug])
        .extra(json!({"a": null}))
        .file(b"\x00\xff".as_slice())
        .lines([update::LinesItem::new().sku("x")]);
    update(params).with(&client(&server).build().unwrap()).await.unwrap();
    let request = server.only();
    assert_eq!(request.target, "/things/7?count=10");
    assert_eq!(
        request.json(),
        json!({
            "amount": u64::MAX, "done": false, "milestone": null, "labels": ["bug"], "nested": {"extra": {"a": null}},
            "file": "AP8=", "lines": [{"sku": "x", "quantity": 1}],
        })
    );
}

#[tokio::test]
async fn numbers_are_written_as_they_were_meant() {
    let server = Server::start();
    let client = client(&server).build().unwrap();
    let numbers: [(Number, &str); 4] =
        [(5.0.into(), "5"), (0.1_f32.into(), "0.1"), (i64::MIN.into(), "-9223372036854775808"), (2.5.into(), "2.5")];
    for (number, text) in numbers {
        update(update::Params::new().id("1").amount(number)).with(&client).await.unwrap();
        assert_eq!(server.only().text(), format!(r#"{{"amount":{text}}}"#));
    }
}

#[tokio::test]
async fn typed_calls_are_validated_too() {
    let server = Server::start();
    let params = update::Params::new().id("a b").count(101).amount(f64::NAN).extra("not an object");
    let error = failure(update(params).with(&client(&server).build().unwrap()).await, ErrorCode::ValidationFailed);
    let paths: Vec<_> =
        error.details()["problems"].as_array().unwrap().iter().map(|problem| &problem["path"]).collect();
    assert_eq!(paths, ["id", "amount", "count", "extra"]);
    assert_eq!(server.take(), []);
}

async fn output_of(reply: Reply) -> matimo::Result<update::Output> {
    let server = Server::replying([reply]);
    Ok(update(update::Params::new().id("1")).with(&client(&server).build().unwrap()).await?.into_output())
}

#[tokio::test]
async fn conversions_that_lose_nothing_are_made() {
    let odd = r#"{"id": "12", "name": 34, "price": "1.5", "open": "TRUE", "state": "odd", "new": {"a": [1]},
                  "tags": ["a", 5.0], "owner": null, "rest": {"k": 1}}"#;
    let expected = update::Output {
        id: Some(12),
        name: Some("34".into()),
        price: Some(1.5.into()),
        open: Some(true),
        state: Some(update::OutputState::Other("odd".into())),
        tags: Some(vec!["a".into(), "5".into()]),
        owner: None,
        rest: Some(json!({"k": 1})),
    };
    assert_eq!(output_of(Reply::json(odd)).await.unwrap(), expected);
    assert_eq!(output_of(Reply::json("").status(204)).await.unwrap(), update::Output::default());
}

#[tokio::test]
async fn nothing_becomes_none_in_silence() {
    for (body, path) in [
        ("null", "$"),
        (r#"{"id": 1.5}"#, "$.id"),
        (r#"{"id": "007"}"#, "$.id"),
        (r#"{"id": 12345678901234567890123}"#, "$.id"),
        (r#"{"price": 1e999}"#, "$.price"),
        (r#"{"price": "0.12345678901234567890123"}"#, "$.price"),
        (r#"{"name": 1.50}"#, "$.name"),
        (r#"{"tags": ["a", {}]}"#, "$.tags[1]"),
        (r#"{"owner": "nobody"}"#, "$.owner"),
    ] {
        let error = failure(output_of(Reply::json(body)).await, ErrorCode::UnexpectedReply);
        assert_eq!((&error.details()["path"], error.body()), (&json!(path), Some(body)));
    }
}

#[tokio::test]
async fn half_a_surrogate_pair_costs_no_other_text() {
    let output = output_of(Reply::json(r#"{"tags": ["a"], "name": "cut \ud83d", "id": 5}"#)).await.unwrap();
    assert_eq!((output.name.as_deref(), output.id), (Some("cut \u{fffd}"), Some(5)));
}

#[tokio::test]
async fn an_envelope_describes_the_body_or_its_data() {
    for body in [r#"{"id": "1"}"#, r#"{"success": true, "data": {"id": "1"}}"#, r#"{"success": true, "id": "1"}"#] {
        let server = Server::replying([Reply::json(body)]);
        let reply = wrapped(wrapped::Params::new()).with(&client(&server).build().unwrap()).await.unwrap();
        assert_eq!((reply.id.as_deref(), reply.raw()), (Some("1"), body));
    }
}

#[test]
fn types_have_serde_and_debug() {
    let given = json!({"id": "1", "milestone": null, "lines": [{"sku": "x"}], "labels": ["idea"], "file": "AP8="});
    let params: update::Params = serde_json::from_value(given.clone()).unwrap();
    assert_eq!(params.milestone, Some(Nullable::Null));
    assert_eq!(serde_json::to_value(&params).unwrap(), given);
    assert_eq!(format!("{:?}", params.lines.unwrap()), r#"[LinesItem { sku: "x", quantity: None }]"#);
    let mut params = update::Params::new().id("1").clear_milestone().labels([update::LabelsItem::Bug]);
    params.extra = Some(json!([null, 1.0, {"a": true}]));
    let shown = format!("{params:?}");
    assert!(shown.contains("milestone: Some(Null)") && shown.contains("labels: Some([Bug])"), "{shown}");
    assert_eq!(serde_json::from_str::<update::Params>(&json!(params).to_string()).unwrap(), params);

    let refusal = |json: &str| serde_json::from_value::<update::Params>(parse(json)).unwrap_err().to_string();
    assert!(refusal("{}").contains("`$.id` is required"));
    assert!(refusal(r#"{"id": "1", "cont": 1}"#).contains("`$.cont` is an unknown field"));
    assert!(refusal(r#"{"id": "1", "count": "many"}"#).contains("`$.count` must be an integer"));
    assert!(refusal(r#"{"id": "1", "lines": [{}]}"#).contains("`$.lines[0].sku` is required"));
    assert!(refusal(r#"{"id": "1", "labels": ["nope"]}"#).contains("`$.labels[0]` must be one of"));
    assert!(serde_json::from_value::<update::Params>(Value::Null).is_err());
}

#[test]
fn a_call_can_be_spawned() {
    fn is_spawnable(_: impl Future + Send + 'static) {}
    is_spawnable(update(update::Params::new().id("1")));
    assert!(!format!("{:?}", update(update::Params::new().id("1")).credential("KEY", "s3cret")).contains("s3cret"));
}
