//! The file that holds recorded exchanges.

use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::error::{Effect, Error, ErrorCode, Repeat, Result};
use crate::reply::{Body, Output};
use crate::secret::{MASK, find_mask};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    version: u64,
    exchanges: Vec<Exchange>,
}

/// One call and how it ended, after any retries.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Exchange {
    pub tool: String,
    pub arguments: Value,
    /// What was sent or run, for readers.
    #[serde(default)]
    pub request: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<RecordedReply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RecordedError>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RecordedReply {
    pub status: u16,
    /// Each is a line such as `etag: "1"`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<RecordedBody>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RecordedBody {
    /// As it came, so that no number changes.
    Json(Box<RawValue>),
    Text(String),
    Base64(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RecordedError {
    code: ErrorCode,
    pub message: String,
    #[serde(default)]
    pub details: Map<String, Value>,
    pub body: Option<String>,
    status: Option<u16>,
    retry_after_ms: Option<u64>,
    effect: Effect,
    repeat: Repeat,
}

pub(super) fn write(path: &Path, exchanges: Vec<Exchange>) -> Result<()> {
    let text = serde_json::to_string_pretty(&File { version: VERSION, exchanges })? + "\n";
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, text));
    written.map_err(|error| Error::failed(format!("can't write {}: {error}", path.display())).with_source(error))
}

pub(super) fn read(path: &Path) -> Result<Vec<Exchange>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }

    let problem = |code, problem: &dyn std::fmt::Display| {
        Error::new(code, format!("can't read the recording {}: {problem}", path.display()))
    };
    let bytes = std::fs::read(path).map_err(|error| problem(ErrorCode::FileNotFound, &error))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(problem(ErrorCode::InvalidSchema, &"it is not UTF-8"));
    }
    let invalid = |error: serde_json::Error| problem(ErrorCode::InvalidSchema, &error);
    match serde_json::from_str::<Versioned>(&text).map_err(invalid)?.version {
        VERSION => Ok(serde_json::from_str::<File>(&text).map_err(invalid)?.exchanges),
        other => {
            Err(problem(ErrorCode::InvalidSchema, &format!("it has version {other}, and this release reads {VERSION}")))
        }
    }
}

impl Exchange {
    pub fn is_for(&self, tool: &str, arguments: &Value) -> bool {
        self.tool == tool && is_same(&self.arguments, arguments)
    }

    pub fn into_outcome(self) -> Result<Output> {
        let invalid =
            |problem: &str| Error::new(ErrorCode::InvalidSchema, format!("a recording of `{}` {problem}", self.tool));
        let reply = match (self.reply, self.error) {
            (Some(reply), None) => reply,
            (None, Some(error)) => return Err(error.into()),
            _ => return Err(invalid("must have either `reply` or `error`")),
        };
        let header = |line: &String| {
            let (name, value) = line.split_once(':')?;
            Some((HeaderName::try_from(name).ok()?, HeaderValue::from_bytes(value.trim().as_bytes()).ok()?))
        };
        let headers: HeaderMap = reply
            .headers
            .iter()
            .map(header)
            .collect::<Option<_>>()
            .ok_or_else(|| invalid("has a header that is not valid"))?;
        let body = match reply.body {
            None => Body::Empty,
            Some(RecordedBody::Json(json)) => Body::Json(json.get().to_owned()),
            Some(RecordedBody::Text(text)) => Body::Text { text, original: None },
            Some(RecordedBody::Base64(text)) => {
                let bytes = STANDARD.decode(text).map_err(|_| invalid("has a body that is not base64"))?;
                Body::decode(bytes, headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()))
            }
        };
        Ok(Output { status: reply.status, headers, body, url: None, unread: None, decoded: None })
    }
}

/// A mask matches any text. The text around `***` must still match, since Markdown has those too.
fn is_same(recorded: &Value, given: &Value) -> bool {
    match (recorded, given) {
        (Value::String(text), _) if find_mask(text).is_some() => true,
        (Value::String(text), _) if text.contains(MASK) => {
            let given = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
            text.split('*').try_fold(given.as_str(), |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
        }
        (Value::Array(recorded), Value::Array(given)) => {
            recorded.len() == given.len()
                && recorded.iter().zip(given).all(|(recorded, given)| is_same(recorded, given))
        }
        (Value::Object(recorded), Value::Object(given)) => {
            recorded.len() == given.len()
                && recorded.iter().all(|(key, recorded)| given.get(key).is_some_and(|given| is_same(recorded, given)))
        }
        _ => recorded == given,
    }
}

impl RecordedBody {
    pub fn new(body: Body) -> Option<Self> {
        Some(match body {
            Body::Empty => return None,
            Body::Json(json) => Self::json(json),
            Body::Text { text, original: None } => Self::Text(text),
            body => Self::Base64(STANDARD.encode(body.bytes())),
        })
    }

    pub fn json(json: String) -> Self {
        RawValue::from_string(json.clone()).map_or(Self::Text(json), Self::Json)
    }
}

impl From<Error> for RecordedError {
    fn from(error: Error) -> Self {
        Self {
            code: error.code(),
            message: error.message().to_owned(),
            details: error.details().clone(),
            body: error.body().map(str::to_owned),
            status: error.status(),
            retry_after_ms: error.retry_after().and_then(|delay| delay.as_millis().try_into().ok()),
            effect: error.effect(),
            repeat: error.0.repeat,
        }
    }
}

impl From<RecordedError> for Error {
    fn from(recorded: RecordedError) -> Self {
        let mut error = Self::new(recorded.code, "").with_repeat(recorded.repeat).with_effect(recorded.effect);
        error = recorded.details.into_iter().fold(error, |error, (key, value)| error.with_detail(&key, value));
        error = recorded.status.into_iter().fold(error, Self::with_status);
        error = recorded.retry_after_ms.map(Duration::from_millis).into_iter().fold(error, Self::with_retry_after);
        (error.0.message, error.0.body) = (recorded.message, recorded.body);
        error
    }
}
