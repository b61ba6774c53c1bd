use matimo::mcp::Server;

use super::peer::Peer;
use super::*;
use crate::support::{Reply, parse};

const OBJECT: &str = "output_schema: {type: object, required: [id], properties: {id: {type: integer}, tags: {type: array, items: {type: string}}}}";
const ARRAY: &str = "output_schema: {type: array, items: {type: object, properties: {id: {type: integer}}}}";

/// The tool as it is listed, and the line that answers a call to it.
async fn exchange(yaml: &str, reply: Reply, revision: &'static str) -> (Value, String) {
    let mock = Mock::replying([reply]);
    let mut peer = Peer::connect(Server::new(toolset(&mock, [named("get", yaml)])), revision).await;
    let listed = peer.tools().await.remove(0);
    peer.start("tools/call", json!({"name": "get"})).await;
    (listed, peer.line().await)
}

/// A bound tool holds its output to a whole JSON Schema. Borrowing its validator keeps that crate
/// out of the dev-dependencies, which every example is built with.
#[cfg(feature = "bound")]
async fn assert_satisfies(schema: &Value, value: Value) {
    use matimo::bound::{Access, Endpoint, Spec};
    let spec = Spec::new("judge", "test", Access::ReadOnly).endpoint(Endpoint::main("Judges.").output(schema.clone()));
    let binding = spec.bind(move |_: String, _: Value| Ok::<_, String>(value.clone())).unwrap();
    binding.toolset().execute("judge", json!({})).await.unwrap();
}

#[cfg(feature = "bound")]
#[tokio::test]
async fn results_satisfy_the_output_schema_whatever_the_service_sends() {
    let long = json!({"id": 1, "tags": vec!["a tag"; 100_000]}).to_string();
    let bodies = [r#"{"id":1}"#, r#"{"id":"one","tags":[1]}"#, r#"[{"id":1},2]"#, "[]", "null", "7", "", &long];
    let others = [Reply::bytes("text/plain", "[1]"), Reply::bytes("image/png", *b"\x89PNG")];
    for reply in bodies.map(Reply::json).into_iter().chain(others) {
        for (schema, revision) in [(OBJECT, OLD), (OBJECT, NEW), (ARRAY, OLD), (ARRAY, NEW)] {
            let (listed, line) = exchange(&format!("{GET}\n{schema}"), reply.clone(), revision).await;
            let structured = &parse(&line)["result"]["structuredContent"];
            assert!(structured.is_object() && listed["outputSchema"]["type"] == "object", "{line:.300}");
            assert_satisfies(&listed["outputSchema"], structured.clone()).await;
        }
    }
}

#[tokio::test]
async fn an_array_is_wrapped_and_repeated_as_text() {
    let (_, line) = exchange(&format!("{GET}\n{ARRAY}"), Reply::json("[\r\n{\"id\": 1}\n]"), OLD).await;
    let response = parse(&line);
    assert_eq!(response["result"]["structuredContent"], json!({"result": [{"id": 1}]}));
    assert_eq!(parse(text(&response)), response["result"]["structuredContent"]);
}

#[tokio::test]
async fn numbers_and_text_arrive_as_they_were_sent() {
    let body = r#"{"id":123456789012345678901234567890,"price":1.10,"pi":3.14159265358979323846,"say":"é\"\n\u00e9"}"#;
    let (_, line) = exchange(&format!("{GET}\n{OBJECT}"), Reply::json(body), NEW).await;
    assert!(line.contains(&format!(r#""structuredContent":{body}"#)), "{line}");
    assert_eq!(text(&parse(&line)), body);
}

#[tokio::test]
async fn half_a_surrogate_pair_does_not_spoil_the_message() {
    let body = r#"{"cut":"\ud83d\ude00 \ud83d\ud83d\ude00 \ude00 \\ud83d \ud83d"}"#;
    let (_, line) = exchange(&format!("{GET}\n{OBJECT}"), Reply::json(body), NEW).await;
    assert_eq!(parse(&line)["result"]["structuredContent"]["cut"], "😀 \u{fffd}😀 \u{fffd} \\ud83d \u{fffd}");
}

#[tokio::test]
async fn a_whole_64_bit_argument_is_sent_and_a_longer_one_refused() {
    let mock = Mock::start();
    let tools = toolset(&mock, [named("delete", &format!("requires_approval: false{DELETE}"))]);
    let mut peer = Peer::connect(Server::new(tools), OLD).await;
    text(&peer.call(deletion(u64::MAX)).await);
    assert_eq!(mock.only().path(), format!("/things/{}", u64::MAX));
    let too_long = request(9, "tools/call", deletion(77), OLD, &json!({})).to_string().replace("77", &"7".repeat(25));
    peer.send_bytes(too_long.as_bytes()).await;
    assert_fails(&peer.receive().await, "VALIDATION_FAILED");
    assert!(mock.take().is_empty());
}

#[tokio::test]
async fn a_number_in_free_form_json_is_not_rounded_either() {
    let echo = named("echo", &format!("parameters: {{data: {{type: any}}}}\n{FUNCTION}"));
    let echo = echo.bind(async |arguments: Value, _: Context| Ok(arguments)).unwrap();
    let mut peer = Peer::connect(Server::new(toolset(&Mock::start(), [echo])), OLD).await;
    let call = json!({"name": "echo", "arguments": {"data": [{"id": 77}, 6.02214076e23, 0.1 + 0.2]}});
    assert_eq!(parse(text(&peer.call(call.clone()).await)), call["arguments"]);
    let message = request(9, "tools/call", call, OLD, &json!({})).to_string();
    for too_long in ["12345678901234567890123", "1000000000000000000000000000001", "0.12345678901234567890123"] {
        peer.send_bytes(message.replace("77", too_long).as_bytes()).await;
        assert_fails(&peer.receive().await, &format!("{too_long}, which has more digits"));
    }
}

#[tokio::test]
async fn what_was_cut_is_said_outside_the_data() {
    let (_, line) = exchange(GET, Reply::json(json!(vec!["an item"; 100_000])), NEW).await;
    let response = parse(&line);
    assert!(text(&response).len() <= 256 << 10 && parse(text(&response))[0] == "an item");
    assert!(response["result"]["content"][1]["text"].as_str().unwrap().contains("Left out"));
    assert!(response["result"].get("structuredContent").is_none());
}

#[tokio::test]
async fn images_and_sounds_are_content_where_the_revision_has_them() {
    // Other bytes under an image's type would fail every later request to the model.
    let (gif, other) = (b"GIF89a\x01\0\x01\0\x80\0\0\xff".as_slice(), [0xff, 0, 1].as_slice());
    for (kind, revision, expected) in [
        ("image/png", NEW, "text"),
        ("image/gif", NEW, "image"),
        ("audio/wav", OLD, "audio"),
        ("audio/wav", "2024-11-05", "text"),
    ] {
        let (bytes, encoded) = if kind == "image/gif" { (gif, "R0lGODlh") } else { (other, "/wAB") };
        let (_, line) = exchange(GET, Reply::bytes(kind, bytes), revision).await;
        assert_eq!(parse(&line)["result"]["content"][0]["type"], expected);
        assert!(line.contains(encoded) && line.contains(kind), "{line}");
    }
}

#[tokio::test]
async fn an_echoed_secret_is_not_shown() {
    let yaml = format!("{}, headers: {{Authorization: 'Bearer {{TOKEN}}'}}}}\n{OBJECT}", GET.trim_end_matches('}'));
    for status in [200, 400] {
        let (_, line) = exchange(&yaml, Reply::json(r#"{"echo":"the-secret-token"}"#).status(status), NEW).await;
        assert!(line.contains("echo") && !line.contains("the-secret-token"), "{line}");
        assert_eq!(parse(&line)["result"]["isError"], status == 400);
    }
}

#[tokio::test]
async fn the_list_and_results_are_ordinary_on_rmcps_own_transport() {
    let long = r#"{"id":123456789012345678901234567890}"#;
    let mock = Mock::replying([Reply::json(r#"{"id":1}"#), Reply::json(long)]);
    let tools = toolset(&mock, [named("get", &format!("{GET}\n{OBJECT}")), named("other", GET)]);
    let handler = Server::new(tools.clone()).into_handler().unwrap();
    let serve = |input, output| {
        tokio::spawn(async {
            let running = matimo::mcp::rmcp::serve_server(handler, (input, output)).await.unwrap();
            running.waiting().await.map(drop).map_err(matimo::Error::failed)
        })
    };
    let mut peer = Peer::served_by(serve, OLD, json!({})).greeted().await;
    assert_eq!(peer.tools().await, tools.schemas(matimo::Dialect::Mcp).unwrap());
    assert_eq!(peer.call(json!({"name": "get"})).await["result"]["structuredContent"], json!({"id": 1}));
    let rounded = peer.call(json!({"name": "get"})).await;
    assert!(text(&rounded) == long && rounded["result"]["content"][1].to_string().contains("exactly"), "{rounded}");
}

#[tokio::test]
async fn a_cut_result_says_so_and_can_be_continued() {
    let mock = Mock::replying([Reply::json(r#"["aaaaaaaaaa", "bbbbbbbbbb"]"#)]);
    let yaml = format!("{GET}\noutput_schema: {{type: array, max_response_size: 20}}");
    let mut peer = Peer::connect(Server::new(toolset(&mock, [named("get", &yaml)])), NEW).await;
    let first = peer.call(json!({"name": "get"})).await["result"]["structuredContent"].take();
    assert!(first["_truncated"].as_str().unwrap().contains(r#"{"_continue":"0:1"}"#), "{first}");
    let rest = peer.call(json!({"name": "get", "arguments": {"_continue": "0:1"}})).await;
    assert_eq!(rest["result"]["structuredContent"]["result"], json!(["bbbbbbbbbb"]));
}
