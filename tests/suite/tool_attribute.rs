//! `#[matimo::tool]`. Its compile errors are pinned in tests/ui/tool_attribute.

use std::collections::{BTreeMap, HashMap};
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use matimo::schemars::{self, JsonSchema};
use matimo::{Client, Context, Dialect, Error, ErrorCode, Result, Tool, ToolOptions, Toolset, Value, json, tool};
use matimo_spec::Kind;
use serde::{Deserialize, Serialize};

fn call(tool: &Tool, arguments: Value) -> Result<Value> {
    tool.execute(arguments).blocking().map(matimo::Response::into_output)
}

#[track_caller]
fn assert_refused(tool: &Tool, arguments: Value, words: &str) {
    let error = call(tool, arguments).unwrap_err();
    assert!(error.code() == ErrorCode::ValidationFailed && error.message().contains(words), "{error}");
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
struct Forecast {
    /// Where it is for.
    place: String,
    #[serde(default)]
    days: u8,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scale {
    /// Water freezes at 0.
    Celsius,
    Kelvin,
}

/// Forecasts the weather
/// for a place.
///
/// ```text
/// # Not a heading
/// ```
///
/// Mind:
/// - it may rain
///
/// # Arguments
///
/// * `place` - A town,
///   or a region.
///
/// # Returns
///
/// The outlook.
#[tool(read_only, tags = ["weather"])]
async fn forecast(
    place: &str,
    /// How far ahead.
    #[param(default = 3, min = 1, max = 14)]
    days: u8,
    altitude: Option<i32>,
    #[param(name = "unit")] _scale: Option<Scale>,
) -> Forecast {
    Forecast { place: format!("{place}@{altitude:?}"), days }
}

#[tokio::test]
async fn the_function_is_still_a_function_and_is_a_tool() {
    assert_eq!(forecast("Oslo", 1, None, None).await, Forecast { place: "Oslo@None".into(), days: 1 });
    let reply = forecast_tool().execute(json!({"place": "Oslo", "altitude": "-5", "unit": null})).await.unwrap();
    assert_eq!(reply.raw(), r#"{"place":"Oslo@Some(-5)","days":3}"#);
}

#[test]
fn the_signature_and_docs_give_the_schemas() {
    let tool = forecast_tool();
    let definition = tool.definition();
    let names: Vec<_> = definition.parameters.iter().map(|field| &field.name).collect();
    assert_eq!(names, ["place", "days", "altitude", "unit"]);
    assert!(definition.read_only && definition.idempotent && definition.tags == ["weather"]);

    let shown = tool.schema(Dialect::Anthropic);
    assert_eq!(shown["description"], "Forecasts the weather for a place.\n\nMind:\n- it may rain");
    assert_eq!(shown["input_schema"]["required"], json!(["place"]));
    let properties = json!({
        "place": {"type": "string", "description": "A town, or a region."},
        "days": {"type": "integer", "description": "How far ahead.", "default": 3, "minimum": 1, "maximum": 14},
        "altitude": {"type": "integer", "minimum": i32::MIN, "maximum": i32::MAX},
        "unit": {"type": "string", "enum": ["kelvin", "celsius"]},
    });
    assert_eq!(shown["input_schema"]["properties"], properties);

    let output = definition.output.as_ref().unwrap();
    let Kind::Object(fields) = &output.kind else { panic!("{output:?}") };
    let fields: Vec<_> =
        fields.iter().map(|field| (&*field.name, field.required, &*field.schema.description)).collect();
    assert_eq!(fields, [("days", true, ""), ("place", true, "Where it is for.")]);
    assert_eq!(output.description, "The outlook.");
}

#[test]
fn arguments_are_checked_first_and_together() {
    let tool = forecast_tool();
    for words in ["`place` is required", "did you mean `place`", "`days` must be at most 14", "`altitude` must be"] {
        assert_refused(&tool, json!({"plaze": "Oslo", "days": 15, "altitude": 1_u64 << 31}), words);
    }
}

type Maybe = Option<Value>;

/// Borrows.
#[tool]
fn borrow(r#type: &[u64], mut path: Option<&Path>, anything: Maybe, address: Option<&Ipv4Addr>) -> Value {
    json!([r#type, path.take(), anything, address])
}

/// Lends.
#[tool]
fn first_word(#[param(default = "no text")] text: &str) -> Option<&str> {
    text.split(' ').next()
}

#[test]
fn references_aliases_and_raw_names_work() {
    let arguments = json!({"type": [u64::MAX], "path": "a/b", "address": "10.0.0.1"});
    assert_eq!(call(&borrow_tool(), arguments).unwrap(), json!([[u64::MAX], "a/b", null, "10.0.0.1"]));
    assert_eq!(call(&first_word_tool(), json!({})).unwrap(), "no");
    assert_refused(&borrow_tool(), json!({"type": [], "address": "home"}), "`address` is not valid: invalid IPv4");
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Circle {
    radius: u8,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(tag = "kind")]
enum Shape {
    Circle(Circle),
    Square { side: u8 },
    Group { members: Vec<Shape> },
}

#[derive(Deserialize, Serialize, JsonSchema)]
enum Paint {
    Grey(u8),
    Named(String),
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Painted {
    id: u8,
    #[serde(flatten)]
    shape: Shape,
    #[serde(flatten)]
    paint: Paint,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Open {
    id: u8,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

/// Gives back what it was given.
#[tool]
fn echo(shapes: Vec<Shape>, painted: Painted, open: Open, by_id: HashMap<u32, bool>, pair: (u8, String)) -> Value {
    json!({"shapes": shapes, "painted": painted, "open": open, "by_id": by_id, "pair": pair})
}

#[test]
fn whatever_serde_reads_is_let_through_whole() {
    let circle = json!({"kind": "Circle", "radius": 2});
    let mut arguments = json!({
        "shapes": [circle, {"kind": "Group", "members": [circle, {"kind": "Square", "side": 1}]}],
        "painted": {"id": 1, "kind": "Square", "side": 2, "Named": "red"},
        "open": {"id": 1, "more": [1.5]},
        "by_id": {"7": true},
        "pair": [1, "2"],
    });
    assert_eq!(call(&echo_tool(), arguments.clone()).unwrap(), arguments);
    arguments["shapes"][0]["radius"] = 256.into();
    assert_refused(&echo_tool(), arguments, "`shapes[0]`");
}

type Outcome = std::result::Result<f64, String>;

/// Divides.
#[tool(read_only)]
fn divide(left: f64, right: f64) -> Outcome {
    assert!(left != 13.0, "unlucky");
    if left < 0.0 { Err("too small".into()) } else { Ok(left / right) }
}

#[test]
fn every_way_to_fail_is_an_error() {
    let tool = divide_tool();
    assert_eq!(tool.definition().output.as_ref().unwrap().kind, Kind::Number);
    assert_eq!(call(&tool, json!({"left": 1, "right": 4})).unwrap(), 0.25);
    for (left, words) in [(-1, "too small"), (13, "panicked: unlucky"), (1, "infinite number or NaN")] {
        let error = call(&tool, json!({"left": left, "right": 0})).unwrap_err();
        assert!(error.message().ends_with(words), "{error}");
        assert_eq!((error.code(), error.is_retryable()), (ErrorCode::ExecutionFailed, false));
    }
}

#[derive(serde::Serialize, matimo::schemars::JsonSchema)]
#[schemars(crate = "matimo::schemars")]
enum Ratio {
    Known { values: Vec<Option<f32>>, count: u128 },
}

/// Divides, and leaves a gap.
#[tool]
fn ratio(left: f32, right: f32) -> Option<Ratio> {
    Some(Ratio::Known { values: vec![None, Some(left / right)], count: 2 })
}

#[test]
fn a_nan_is_not_taken_for_a_gap() {
    let known = json!({"Known": {"values": [null, 0.5], "count": 2}});
    assert_eq!(call(&ratio_tool(), json!({"left": 1, "right": 2})).unwrap(), known);
    assert!(call(&ratio_tool(), json!({"left": 0, "right": 0})).unwrap_err().message().ends_with("NaN"));
}

/// Fails until it has been tried three times.
#[tool(idempotent, retries = 2, retry_delay_ms = 1)]
fn flaky(context: Context) -> std::io::Result<u32> {
    let tries = context.state::<AtomicU32>().unwrap().fetch_add(1, Ordering::SeqCst) + 1;
    if tries < 3 { Err(std::io::Error::other("busy")) } else { Ok(tries) }
}

#[test]
fn only_what_may_be_repeated_is_retried() {
    let tries = |options: ToolOptions| {
        let client = Client::builder().state(AtomicU32::new(0)).build().unwrap();
        let outcome = flaky_tool().with_options(options).unwrap().execute(json!({})).with(&client).blocking();
        (outcome.is_ok(), client.state::<AtomicU32>().unwrap().load(Ordering::SeqCst))
    };
    assert!(flaky_tool().definition().parameters.is_empty());
    assert_eq!(tries(ToolOptions::new()), (true, 3));
    assert_eq!(tries(ToolOptions::new().retries(1)), (false, 2));
    assert_eq!(tries(ToolOptions::new().idempotent(false)), (false, 1));
    assert_eq!(tries(ToolOptions::new().read_only(false)), (true, 3));
    assert!(!divide_tool().with_options(ToolOptions::new().read_only(false)).unwrap().definition().idempotent);
}

#[tool(name = "wipe-disk", description = "Wipes a disk.", requires_approval, credentials = ["DISK_KEY"])]
async fn wipe(context: &Context) -> Result<String, Box<dyn std::error::Error>> {
    Ok(format!("wiped with {}", context.credential("DISK_KEY")?))
}

#[test]
fn approval_and_credentials_apply() {
    let start = || wipe_tool().execute(json!({}));
    assert_eq!(start().blocking().unwrap_err().code(), ErrorCode::ApprovalRequired);
    assert_eq!(start().approved().blocking().unwrap_err().code(), ErrorCode::AuthFailed);
    let reply = start().approved().credential("DISK_KEY", "s3cret-value").blocking().unwrap();
    assert_eq!(*reply, "wiped with [redacted:DISK_KEY]");
}

#[test]
fn options_are_overridden_at_registration() {
    let mut tools = Toolset::new();
    tools.register(wipe_tool()).unwrap();
    let options = ToolOptions::new().name("quotient").description("Asks.").requires_approval(true).tags(["maths"]);
    tools.register_with(divide_tool(), options).unwrap();
    assert_eq!(tools.list().map(Tool::name).collect::<Vec<_>>(), ["wipe-disk", "quotient"]);
    assert_eq!(tools.by_tag("maths")[0].description(), "Asks.");
    let start = || tools.execute("quotient", json!({"left": 1, "right": 2}));
    assert_eq!(start().blocking().unwrap_err().code(), ErrorCode::ApprovalRequired);
    assert_eq!(*start().approved().blocking().unwrap(), 0.5);

    for bad in [ToolOptions::new().name("a\nb"), ToolOptions::new().name("b").description(" ")] {
        assert_eq!(tools.register_with(divide_tool(), bad).unwrap_err().code(), ErrorCode::InvalidSchema);
    }
}

/// Asks when it is told to.
#[tool]
fn careful(ask: bool, context: Context) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    if ask {
        Ok(context.require_approval("it was told to")?)
    } else {
        Err(Error::invalid_parameter("ask", "is off").into())
    }
}

#[test]
fn our_own_error_keeps_its_meaning_in_a_box() {
    assert_eq!(call(&careful_tool(), json!({"ask": false})).unwrap_err().code(), ErrorCode::InvalidParameter);
    let client = Client::builder().approver(|request| async move { request.reason == "it was told to" }).build();
    assert_eq!(careful_tool().execute(json!({"ask": true})).with(&client.unwrap()).blocking().unwrap().raw(), "null");
}

/// Blocks its thread.
#[tool(timeout_ms = 20)]
#[deprecated(since = "0.1.0", note = "Too slow.")]
fn stall(context: Context) {
    while !context.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[tokio::test(flavor = "current_thread")]
async fn a_sync_function_does_not_hold_up_the_runtime() {
    assert_eq!(stall_tool().execute(json!({})).await.unwrap_err().code(), ErrorCode::Timeout);
    assert_eq!(stall_tool().definition().deprecated.as_deref(), Some("Too slow."));
}

/// No name that a user may have taken is relied on.
#[no_implicit_prelude]
mod hostile {
    use ::matimo as renamed;

    #[allow(dead_code)]
    struct Option;

    /// Shares its name with its argument, and with a local of the expansion.
    #[renamed::tool(crate = renamed, tags = [])]
    pub fn context(context: u8, arguments: ::core::option::Option<&str>) -> bool {
        context == 1 && arguments.is_some()
    }
}

macro_rules! adder {
    ($name:ident, $number:ty, $text:ty) => {
        /// Adds a length.
        #[tool]
        fn $name(number: $number, text: $text) -> $number {
            number + text.len()
        }
    };
}

#[test]
fn it_works_in_odd_places() {
    adder!(add, usize, &str);
    assert_eq!(call(&add_tool(), json!({"number": 1, "text": "ab"})).unwrap(), 3);
    assert_eq!(call(&hostile::context_tool(), json!({"context": 1, "arguments": "a"})).unwrap(), true);
}
