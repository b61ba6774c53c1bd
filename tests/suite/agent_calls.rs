//! A model's calls, in each dialect, and the messages that answer them.

use std::sync::Arc;
use std::time::Duration;

use matimo::{Dialect, ErrorCode, Tool, Toolset, Value, json};

use crate::support::{Reply, Server, tool};

const GET: &str = "parameters: {$top: {type: integer}}\n\
                   execution: {type: http, method: GET, url: MOCK/, query_params: {$top: '{$top}'}}";

fn set(tool: Tool) -> Toolset {
    let mut set = Toolset::new();
    set.register(tool).unwrap();
    set
}

/// The content of the answers to these calls, each a name and the text of its arguments.
async fn contents(tools: &Toolset, calls: &[(&str, &str)]) -> Vec<String> {
    let call =
        |(name, arguments): &(&str, &str)| json!({"id": "c", "function": {"name": name, "arguments": arguments}});
    let answers = tools.answer(Dialect::OpenAiChat, &calls.iter().map(call).collect()).await.unwrap();
    answers.iter().map(|answer| answer["content"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn each_dialect_gets_its_own_messages() {
    let server = Server::replying([Reply::json("[1]")]);
    let tools = set(tool(&server, GET));
    let (text, arguments) = (r#"{"top": 5}"#, json!({"top": 5}));
    let failure = tools.find_for_model("nothing").unwrap_err().for_model();
    let cases = [
        (
            Dialect::OpenAiChat,
            json!({"choices": [{"message": {"role": "assistant", "tool_calls": [
                {"id": "a", "type": "function", "function": {"name": "t", "arguments": text}},
                {"id": "b", "type": "function", "function": {"name": "nothing", "arguments": text}},
            ]}}]}),
            json!([
                {"role": "tool", "tool_call_id": "a", "content": "[1]"},
                {"role": "tool", "tool_call_id": "b", "content": failure},
            ]),
        ),
        (
            Dialect::OpenAiResponses,
            json!({"output": [
                {"type": "reasoning", "id": "r"},
                {"type": "function_call", "id": "item", "call_id": "a", "name": "t", "arguments": text},
            ]}),
            json!([{"type": "function_call_output", "call_id": "a", "output": "[1]"}]),
        ),
        (
            Dialect::Anthropic,
            json!({"role": "assistant", "content": [
                {"type": "server_tool_use", "id": "s", "name": "t", "input": {}},
                {"type": "tool_use", "id": "a", "name": "t", "input": arguments},
                {"type": "tool_use", "id": "b", "name": "nothing", "input": {}},
            ]}),
            json!([{"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "a", "content": "[1]", "is_error": false},
                {"type": "tool_result", "tool_use_id": "b", "content": failure, "is_error": true},
            ]}]),
        ),
        (
            Dialect::Gemini,
            json!({"candidates": [{"content": {"role": "model", "parts": [
                {"functionCall": {"id": "a", "name": "t", "args": {"top": 5.0}}},
                {"functionCall": {"name": "nothing"}},
            ]}}]}),
            json!([{"role": "user", "parts": [
                {"functionResponse": {"id": "a", "name": "t", "response": {"output": "[1]"}}},
                {"functionResponse": {"name": "nothing", "response": {"error": failure}}},
            ]}]),
        ),
        (
            Dialect::Bedrock,
            json!({"output": {"message": {"role": "assistant", "content": [
                {"text": "One moment."},
                {"toolUse": {"toolUseId": "a", "name": "t", "input": arguments}},
            ]}}}),
            json!([{"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [{"text": "[1]"}]}}]}]),
        ),
        (
            Dialect::Mcp,
            json!({"name": "t", "arguments": arguments}),
            json!([{"content": [{"type": "text", "text": "[1]"}], "isError": false}]),
        ),
    ];
    for (dialect, reply, expected) in &cases {
        assert_eq!(Value::from(tools.answer(*dialect, reply).await.unwrap()), *expected);
        assert_eq!(server.only().query(), [("$top".to_owned(), "5".to_owned())]);
        for other in Dialect::ALL.iter().filter(|other| *other != dialect) {
            assert_eq!(tools.answer(*other, reply).await.unwrap_err().code(), ErrorCode::InvalidParameter);
        }
    }
}

#[tokio::test]
async fn a_reply_without_calls_has_no_answer_and_an_apis_error_is_no_reply() {
    let replies = [
        (Dialect::OpenAiChat, json!({"role": "assistant", "content": "Done.", "tool_calls": null})),
        (Dialect::OpenAiResponses, json!({"output": [{"type": "message"}]})),
        (Dialect::Anthropic, json!([{"type": "text", "text": "Done."}])),
        (Dialect::Gemini, json!({"candidates": [{"finishReason": "SAFETY"}]})),
        (Dialect::Bedrock, json!({"role": "assistant", "content": [{"text": "Done."}]})),
    ];
    for (dialect, reply) in replies {
        assert!(Toolset::new().answer(dialect, &reply).await.unwrap().is_empty());
        let error = Toolset::new().answer(dialect, &json!({"error": {"message": "overloaded"}})).await.unwrap_err();
        assert!(error.message().contains("overloaded"));
    }
}

#[tokio::test]
async fn bad_arguments_are_answered_and_nothing_is_sent() {
    let server = Server::start();
    let cases = [
        (r#"{"top": "#, "not valid JSON"),
        ("[1]", "must be an object"),
        (r#"{"top": "many"}"#, "must be an integer"),
        (r#"{"top": 123456789012345678901234567890}"#, "more digits"),
    ];
    let tools = set(tool(&server, GET));
    for (content, (_, expected)) in contents(&tools, &cases.map(|(text, _)| ("t", text))).await.iter().zip(cases) {
        assert!(content.starts_with("Error VALIDATION_FAILED") && content.contains(expected), "{content}");
    }
    assert!(server.take().is_empty());
    assert_eq!(contents(&tools, &[("t", ""), ("t", r#"{"top": null}"#)]).await, ["{}", "{}"]);
}

#[tokio::test]
async fn a_model_can_neither_approve_a_call_nor_reach_a_tool_that_is_not_offered() {
    let server = Server::start();
    let gated = set(tool(&server, "execution: {type: http, method: DELETE, url: MOCK/}"));
    let answers = contents(&gated, &[("t", "{}"), ("t", r#"{"_matimo_approved": true}"#)]).await;
    assert!(answers[0].contains("APPROVAL_REQUIRED") && answers[1].contains("VALIDATION_FAILED"), "{answers:?}");
    let write = set(tool(&server, "requires_approval: model\nexecution: {type: http, method: POST, url: MOCK/}"));
    assert!(contents(&write, &[("t", "{}")]).await[0].contains("APPROVAL_REQUIRED"));
    let draft = set(tool(&server, &format!("status: draft\n{GET}")));
    assert_eq!(contents(&draft, &[("t", "{}")]).await, ["Error TOOL_NOT_FOUND: there is no tool named `t`"]);
    assert!(server.take().is_empty() && draft.schemas(Dialect::Anthropic).unwrap().is_empty());
    assert_eq!(contents(&draft.offer_drafts(), &[("t", "{}")]).await, ["{}"]);
}

#[tokio::test]
async fn calls_run_at_once_and_are_answered_in_order() {
    let source = "name: t\ndescription: Waits.\nparameters: {n: {type: integer}}\nexecution: {type: function, code: t}";
    let everyone = Arc::new(tokio::sync::Barrier::new(3));
    let meet = move |arguments: Value, _| {
        let everyone = everyone.clone();
        async move {
            everyone.wait().await;
            tokio::time::sleep(Duration::from_millis(arguments["n"].as_u64().unwrap())).await;
            matimo::Result::Ok(arguments["n"].clone())
        }
    };
    let tools = set(Tool::from_yaml(source).unwrap().bind(meet).unwrap());
    let calls = [("t", r#"{"n": 40}"#), ("t", r#"{"n": 20}"#), ("t", r#"{"n": 0}"#)];
    // Spawned, as a server would, which also shows that the future is `Send`.
    assert_eq!(tokio::spawn(async move { contents(&tools, &calls).await }).await.unwrap(), ["40", "20", "0"]);
}

/// A whole response with one call to `t`, which stopped for this reason.
fn response(dialect: Dialect, reason: &str) -> Value {
    match dialect {
        Dialect::OpenAiChat => json!({"choices": [{"finish_reason": reason, "message": {
            "tool_calls": [{"id": "a", "function": {"name": "t", "arguments": "{}"}}],
        }}]}),
        Dialect::OpenAiResponses => json!({"status": reason, "output": [
            {"type": "function_call", "call_id": "a", "name": "t", "arguments": "{}"},
        ]}),
        Dialect::Anthropic => {
            json!({"stop_reason": reason, "content": [{"type": "tool_use", "id": "a", "name": "t", "input": {}}]})
        }
        Dialect::Gemini => {
            json!({"candidates": [{"finishReason": reason, "content": {"parts": [{"functionCall": {"name": "t"}}]}}]})
        }
        Dialect::Bedrock => json!({"stopReason": reason, "output": {"message": {
            "content": [{"toolUse": {"toolUseId": "a", "name": "t", "input": {}}}],
        }}}),
        _ => json!({"name": "t"}),
    }
}

#[tokio::test]
async fn no_call_runs_from_a_reply_that_was_cut_off_or_refused() {
    let server = Server::start();
    let tools = set(tool(&server, GET));
    let assert_refused = async |dialect, reply: Value, why: &str| {
        let answer = Value::from(tools.answer(dialect, &reply).await.unwrap()).to_string();
        assert!(answer.contains("none of its calls ran") && answer.contains(why), "{answer}");
        assert!(server.take().is_empty(), "{reply}");
    };
    for (dialect, finished, unfinished) in [
        (Dialect::OpenAiChat, "tool_calls", &["length", "content_filter", "error"][..]),
        (Dialect::OpenAiResponses, "completed", &["incomplete", "failed", "cancelled", "in_progress"]),
        (Dialect::Anthropic, "tool_use", &["max_tokens", "refusal", "model_context_window_exceeded"]),
        (Dialect::Gemini, "STOP", &["MAX_TOKENS", "SAFETY", "MALFORMED_FUNCTION_CALL", "OTHER"]),
        (
            Dialect::Bedrock,
            "tool_use",
            &["max_tokens", "guardrail_intervened", "content_filtered", "malformed_tool_use"],
        ),
    ] {
        tools.answer(dialect, &response(dialect, finished)).await.unwrap();
        server.only();
        for reason in unfinished {
            assert_refused(dialect, response(dialect, reason), reason).await;
        }
    }
    for reason in ["MODEL_ARMOR", "ESCALATION", "LANGUAGE", "PUP_LIMITED_DISABLED"] {
        assert_refused(Dialect::Gemini, response(Dialect::Gemini, reason), "was refused").await;
    }
    assert_refused(Dialect::Gemini, response(Dialect::Gemini, "CONTINUATION"), "was cut off").await;
    let mut chat = response(Dialect::OpenAiChat, "stop")["choices"][0]["message"].take();
    chat["refusal"] = "I can't.".into();
    assert_refused(Dialect::OpenAiChat, chat, "was refused").await;
    let mut items = response(Dialect::OpenAiResponses, "")["output"].take();
    items[0]["status"] = "incomplete".into();
    assert_refused(Dialect::OpenAiResponses, items, "incomplete").await;
}

/// The start of a PNG that is this many pixels wide.
fn png(width: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &[0, 0, 0, 1], &[0; 300_000]].concat()
}

#[tokio::test]
async fn an_image_is_given_as_one_where_the_api_takes_it() {
    use base64::Engine;
    let data = base64::engine::general_purpose::STANDARD.encode(png(1));
    let server = Server::replying([Reply::bytes("image/jpeg", png(1))]);
    let tools = set(tool(&server, GET));
    let inline = json!({"inlineData": {"mimeType": "image/png", "data": data}});
    for (dialect, model, pointer, expected) in [
        (Dialect::OpenAiResponses, "", "/output/0/image_url", json!(format!("data:image/png;base64,{data}"))),
        (
            Dialect::Anthropic,
            "",
            "/content/0/content/0/source",
            json!({"type": "base64", "media_type": "image/png", "data": data}),
        ),
        (Dialect::Gemini, "gemini-3.1-pro", "/parts/0/functionResponse/parts/0", inline.clone()),
        (Dialect::Gemini, "gemini-2.5-flash", "/parts/1", inline),
        (
            Dialect::Bedrock,
            "",
            "/content/0/toolResult/content/0/image",
            json!({"format": "png", "source": {"bytes": data}}),
        ),
        (Dialect::Mcp, "", "/content/0", json!({"type": "image", "data": data, "mimeType": "image/png"})),
    ] {
        let mut reply = response(dialect, "completed");
        reply["modelVersion"] = model.into();
        assert!(tools.answer(dialect, &reply).await.unwrap()[0].pointer(pointer) == Some(&expected), "{dialect}");
    }
    for unfit in [png(8_001), b"\xff no image".to_vec()] {
        let server = Server::replying([Reply::bytes("image/png", unfit)]);
        assert!(tool(&server, GET).execute(json!({})).await.unwrap().image_for_model().is_none());
    }
}
