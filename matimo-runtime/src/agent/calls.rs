//! A model's tool calls, and the messages that answer them, as each API writes them.

use futures_util::{StreamExt, stream};
use matimo_spec::validate::parse_exact;
use serde_json::{Value, json};

use super::image::Image;
use super::shown::CUT_KEY;
use super::stop_reason;
use crate::agent::dialect::Dialect;
use crate::error::{Error, ErrorCode, Result};
use crate::reply::Response;
use crate::toolset::Toolset;

/// How many of a message's calls run at once.
const MAX_CONCURRENT_CALLS: usize = 16;

impl Toolset {
    /// Runs the tool calls in a model's reply concurrently, and returns the messages to append to
    /// the conversation after the model's own. There are none if it called no tool.
    ///
    /// `reply` is the API's whole response, its message, or the list that holds the calls. For
    /// [`Dialect::Mcp`] it is the `params` of `tools/call`, and the one answer is the `result`.
    ///
    /// Pass the whole response where you can, since it says why the model stopped. If it was cut off
    /// or refused, the arguments may be incomplete, so no call runs and the model is told why. A call
    /// that fails is answered with [`Error::for_model`].
    ///
    /// ```no_run
    /// # use matimo_runtime::{Dialect, Result, Toolset, Value, json};
    /// # async fn example(tools: Toolset, mut messages: Vec<Value>, reply: Value) -> Result<()> {
    /// messages.push(json!({"role": "assistant", "content": reply["content"]}));
    /// messages.extend(tools.answer(Dialect::Anthropic, &reply).await?);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Only if `reply` is not in this dialect, and then nothing has run.
    pub async fn answer(&self, dialect: Dialect, reply: &Value) -> Result<Vec<Value>> {
        let results = each_call(dialect, reply, |call, arguments| async move {
            let outcome = async { self.execute_for_model(call.name, arguments?).await };
            call.result(dialect, outcome.await)
        });
        Ok(MessageFormat::of(dialect, reply).messages(results.await?))
    }
}

/// Runs `answer` concurrently for each call in the reply, with its arguments or the reason that it must not run.
pub(super) async fn each_call<'a, F: Future>(
    dialect: Dialect,
    reply: &'a Value,
    answer: impl Fn(ToolCall<'a>, Result<Value>) -> F,
) -> Result<Vec<F::Output>> {
    let calls = read_calls(dialect, reply)?;
    let refusal = stop_reason::refusal(dialect, reply, entries(dialect, reply).unwrap_or_default());
    let answers: Vec<_> = (calls.into_iter().enumerate())
        .map(|(position, call)| {
            let answer = answer(call, refusal.clone().map_or_else(|| call.parsed_arguments(), Err));
            async move { (position, answer.await) }
        })
        .collect();
    // Unordered, so that one slow call holds up no other.
    let mut results: Vec<_> = stream::iter(answers).buffer_unordered(MAX_CONCURRENT_CALLS).collect().await;
    results.sort_unstable_by_key(|(position, _)| *position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// How results are put into messages for the model that wrote a reply.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct MessageFormat {
    pub dialect: Dialect,
    puts_images_apart: bool,
}

impl MessageFormat {
    pub fn of(dialect: Dialect, reply: &Value) -> Self {
        Self { dialect, puts_images_apart: dialect == Dialect::Gemini && !takes_images_in_results(reply) }
    }

    pub fn messages(self, mut results: Vec<Value>) -> Vec<Value> {
        let key = match self.dialect {
            Dialect::Anthropic | Dialect::Bedrock if !results.is_empty() => "content",
            Dialect::Gemini if !results.is_empty() => "parts",
            _ => return results,
        };
        if self.puts_images_apart {
            let images = results.iter_mut().filter_map(|it| it["functionResponse"].as_object_mut()?.remove("parts"));
            let images: Vec<_> = images.map(|mut parts| parts[0].take()).collect();
            results.extend(images);
        }
        vec![Value::from_iter([("role", Value::from("user")), (key, results.into())])]
    }
}

/// Before Gemini 3, an image goes beside the function's response, which every version accepts.
fn takes_images_in_results(reply: &Value) -> bool {
    let version = reply["modelVersion"].as_str().and_then(|name| name.split_once("gemini-")).map(|(_, rest)| rest);
    let major = version.and_then(|version| version.split(['.', '-']).next()?.parse::<u32>().ok());
    major.is_some_and(|major| major >= 3)
}

#[derive(Clone, Copy)]
pub(super) struct ToolCall<'a> {
    pub id: &'a Value,
    pub name: &'a str,
    pub arguments: &'a Value,
}

fn read_calls(dialect: Dialect, reply: &Value) -> Result<Vec<ToolCall<'_>>> {
    let calls: Vec<_> = entries(dialect, reply).unwrap_or_default().iter().filter_map(|it| call(dialect, it)).collect();
    // Taking another API's calls for none would end an agent's run in silence.
    let has_calls = |other: &&Dialect| {
        **other != Dialect::Mcp
            && entries(**other, reply).unwrap_or_default().iter().any(|it| call(**other, it).is_some())
    };
    let message = match Dialect::ALL.iter().find(has_calls) {
        _ if !calls.is_empty() => return Ok(calls),
        Some(other) => format!("the reply holds tool calls for {other}, not {dialect}"),
        None if dialect != Dialect::Mcp && entries(dialect, reply).is_some() => return Ok(calls),
        None => format!("the reply is not a response or message of {dialect}: {:.300}", reply.to_string()),
    };
    Err(Error::new(ErrorCode::InvalidParameter, message))
}

/// The list that holds the calls among other things, or `None` if the reply has another shape.
fn entries(dialect: Dialect, reply: &Value) -> Option<&[Value]> {
    let (message, list) = match dialect {
        _ if reply.is_array() => return reply.as_array().map(Vec::as_slice),
        Dialect::OpenAiChat => ("/choices/0/message", "tool_calls"),
        Dialect::OpenAiResponses => return reply["output"].as_array().map(Vec::as_slice),
        Dialect::Anthropic => ("", "content"),
        Dialect::Gemini => ("/candidates/0/content", "parts"),
        Dialect::Bedrock => ("/output/message", "content"),
        Dialect::Mcp => return Some(std::slice::from_ref(reply)),
    };
    let message = reply.pointer(message).unwrap_or(reply);
    // Gemini's answer to a blocked prompt has no content at all.
    let is_without_calls = ["role", "candidates", "promptFeedback"].iter().any(|key| message.get(key).is_some());
    message[list].as_array().map(Vec::as_slice).or(is_without_calls.then_some(&[]))
}

fn call(dialect: Dialect, entry: &Value) -> Option<ToolCall<'_>> {
    let (body, id, arguments) = match dialect {
        Dialect::OpenAiChat => (&entry["function"], &entry["id"], "arguments"),
        Dialect::OpenAiResponses if entry["type"] == "function_call" => (entry, &entry["call_id"], "arguments"),
        Dialect::Anthropic if entry["type"] == "tool_use" => (entry, &entry["id"], "input"),
        Dialect::Gemini => (&entry["functionCall"], &entry["functionCall"]["id"], "args"),
        // The API itself runs a server tool.
        Dialect::Bedrock if entry["toolUse"]["type"] != "server_tool_use" => {
            (&entry["toolUse"], &entry["toolUse"]["toolUseId"], "input")
        }
        Dialect::Mcp if entry["name"].is_string() => (entry, &Value::Null, "arguments"),
        _ => return None,
    };
    body.is_object().then(|| ToolCall {
        id,
        name: body["name"].as_str().unwrap_or_default(),
        arguments: &body[arguments],
    })
}

impl ToolCall<'_> {
    fn parsed_arguments(self) -> Result<Value> {
        match self.arguments {
            // What some models send to a tool without parameters.
            Value::String(text) if text.trim().is_empty() => Ok(Value::Null),
            Value::String(text) => parse_exact(text).map_err(|reason| {
                Error::new(ErrorCode::ValidationFailed, format!("the text of the arguments {reason}"))
            }),
            given => Ok(given.clone()),
        }
    }

    pub fn result(self, dialect: Dialect, outcome: Result<Response>) -> Value {
        let image = outcome.as_ref().ok().and_then(Response::image_for_model);
        let image_result = image.and_then(|image| self.image_result(dialect, image));
        let mut result = image_result.unwrap_or_else(|| self.text_result(dialect, &outcome));
        let response = outcome.ok().filter(|_| dialect == Dialect::Mcp);
        if let Some(shown) = response.and_then(|response| response.structured_for_model()) {
            // What a `Value` can't hold exactly is left to the text.
            let inexact = |reason| json!({CUT_KEY: format!("Only the text content has the reply, which {reason}.")});
            result["structuredContent"] = parse_exact(&shown.data).unwrap_or_else(inexact);
        }
        result
    }

    fn text_result(self, dialect: Dialect, outcome: &Result<Response>) -> Value {
        let id = self.id;
        let text = || outcome.as_ref().map_or_else(Error::for_model, |response| response.for_model().to_string());
        match dialect {
            Dialect::OpenAiChat => json!({"role": "tool", "tool_call_id": id, "content": text()}),
            Dialect::OpenAiResponses => json!({"type": "function_call_output", "call_id": id, "output": text()}),
            Dialect::Anthropic => {
                json!({"type": "tool_result", "tool_use_id": id, "content": text(), "is_error": outcome.is_err()})
            }
            // As text, because Gemini holds the numbers of an object as floats.
            Dialect::Gemini => {
                let key = if outcome.is_ok() { "output" } else { "error" };
                self.function_response(json!({key: text()}))
            }
            // Without `status`, which only some of Bedrock's models take.
            Dialect::Bedrock => json!({"toolResult": {"toolUseId": id, "content": [{"text": text()}]}}),
            Dialect::Mcp => json!({"content": [{"type": "text", "text": text()}], "isError": outcome.is_err()}),
        }
    }

    /// `None` where the API takes no such image as a tool's result.
    fn image_result(self, dialect: Dialect, Image { media_type, base64 }: Image) -> Option<Value> {
        let id = self.id;
        Some(match dialect {
            Dialect::OpenAiChat => return None,
            Dialect::OpenAiResponses => {
                let image = json!({"type": "input_image", "image_url": format!("data:{media_type};base64,{base64}")});
                json!({"type": "function_call_output", "call_id": id, "output": [image]})
            }
            Dialect::Anthropic => {
                let image =
                    json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": base64}});
                json!({"type": "tool_result", "tool_use_id": id, "content": [image], "is_error": false})
            }
            Dialect::Gemini if media_type == "image/gif" => return None,
            Dialect::Gemini => {
                let mut part = self.function_response(json!({"output": format!("The attached {media_type}.")}));
                part["functionResponse"]["parts"] = json!([{"inlineData": {"mimeType": media_type, "data": base64}}]);
                part
            }
            Dialect::Bedrock => {
                let image = json!({"format": media_type.strip_prefix("image/"), "source": {"bytes": base64}});
                json!({"toolResult": {"toolUseId": id, "content": [{"image": image}]}})
            }
            Dialect::Mcp => {
                json!({"content": [{"type": "image", "data": base64, "mimeType": media_type}], "isError": false})
            }
        })
    }

    fn function_response(self, response: Value) -> Value {
        let mut part = json!({"functionResponse": {"name": self.name, "response": response}});
        if !self.id.is_null() {
            part["functionResponse"]["id"] = self.id.clone();
        }
        part
    }
}
