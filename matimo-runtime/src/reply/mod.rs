//! What a successful call returns.

mod body;
pub(crate) mod check;
#[cfg(feature = "streaming")]
pub(crate) mod events;
mod media_type;
mod output;
mod typed;

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{ControlFlow, Deref};
use std::sync::OnceLock;

use matimo_spec::Kind;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;

use crate::json_text;
pub(crate) use body::Body;
#[cfg(feature = "streaming")]
pub(crate) use media_type::MediaType;
pub(crate) use output::Output;
pub(crate) use typed::Decoders;

use crate::error::{Effect, Error};
use crate::secret::{MASK, Redactor, Secret};
use crate::tool::Tool;
use crate::typed::Decoded;

/// How many bytes of a reply a model is shown, unless the definition has a `max_response_size`.
const DEFAULT_MAX_RESPONSE_SIZE: usize = 256 << 10;

const IS_A_T: &str = "a call decodes the type that it returns";

/// The part of a call's result that a model has asked for, having seen what comes before it.
#[derive(Clone, Default)]
#[cfg_attr(not(feature = "agent"), allow(dead_code))]
pub(crate) struct Continuation {
    /// How many links to a next page were followed.
    pub pages: usize,
    /// The index at each level of the JSON, and last perhaps in a string, where the part starts.
    pub position: Vec<usize>,
}

impl Tool {
    /// How many bytes of compact JSON a model is shown of this tool's reply. A handler that stays
    /// within it is never cut, so what it says about the rest, such as a next line, stays true.
    pub fn max_response_size(&self) -> usize {
        self.definition().max_response_size.unwrap_or(DEFAULT_MAX_RESPONSE_SIZE)
    }
}

/// A reply and what is needed to read it, the same for every output type.
#[cfg_attr(not(feature = "paging"), allow(dead_code, reason = "only paging reads some fields"))]
pub(crate) struct Reply {
    pub status: u16,
    headers: HeaderMap,
    /// Few callers look at the headers, so their secrets are removed on first use.
    redacted_headers: OnceLock<Box<HeaderMap>>,
    pub body: Body,
    pub url: Option<url::Url>,
    pub tool: Tool,
    /// The arguments, kept only for a paged tool.
    pub slots: Vec<Option<Value>>,
    /// How many of this page's first items were on the page before.
    pub repeated_items: usize,
    pub continuation: Continuation,
    /// The call required approval, and got it.
    pub was_approved: bool,
    pub decoders: Decoders,
    secrets: Vec<Secret>,
    is_redacted: bool,
    /// A cell of the output's own type would add its code to a binary once for each tool.
    output: OnceLock<Decoded>,
}

impl Reply {
    pub fn new(output: Output, tool: Tool, slots: &[Option<Value>], secrets: Vec<Secret>) -> Self {
        let Output { status, headers, body, url, .. } = output;
        let slots = if tool.definition().pagination().is_some() { slots.to_vec() } else { Vec::new() };
        Self {
            status,
            headers,
            redacted_headers: OnceLock::new(),
            body,
            url,
            tool,
            slots,
            repeated_items: 0,
            continuation: Continuation::default(),
            was_approved: false,
            decoders: Decoders::default(),
            secrets,
            is_redacted: false,
            output: OnceLock::new(),
        }
    }

    /// The reply, unless it only passes for a success.
    pub fn checked(self) -> Result<Self, Error> {
        #[cfg(feature = "streaming")]
        if self.tool.definition().events().is_some()
            && MediaType::of(&self.headers).is_event_stream()
            && check::remaining_coding(&self.headers).is_none()
        {
            let reader = events::EventReader::new(self.tool.definition(), usize::MAX);
            let all = reader.collect(self.body.bytes().to_vec().into()).map_err(|fault| self.event_error(fault))?;
            return Ok(Self { body: Body::Json(all), ..self });
        }
        let problem = check::problem(self.status, &self.headers, &self.body, self.tool.definition());
        problem.map(|problem| self.malformed(&problem)).map_or(Ok(self), Err)
    }

    /// An `UNEXPECTED_REPLY` for a problem that is worded to follow "the reply".
    pub fn malformed(&self, problem: &str) -> Error {
        self.unexpected(match self.tool.name() {
            "" => format!("the reply {problem}"),
            name => format!("the reply of `{name}` {problem}"),
        })
    }

    /// An `UNEXPECTED_REPLY` that keeps this reply's body.
    pub fn unexpected(&self, problem: String) -> Error {
        self.unexpected_with(problem, self.body.raw())
    }

    fn unexpected_with(&self, problem: String, body: &str) -> Error {
        // What is not the service's own reply, such as a login page, says nothing of what it did.
        let is_own = body.trim_start().starts_with(['{', '[']) && self.body.text().is_some();
        let effect = if is_own { Effect::Applied } else { Effect::Unknown };
        self.failure(Error::unexpected_reply(problem, &self.masked_for_error(body), effect))
    }

    /// Done before an error shortens the text, since half a secret would no longer be recognized.
    fn masked_for_error(&self, text: &str) -> String {
        let mut text = text.to_owned();
        Redactor::for_errors(&self.secrets).json(&mut text);
        text
    }

    /// An error that came after this reply, as the caller should see it.
    pub fn failure(&self, error: Error) -> Error {
        let error = if self.url.is_some() { error.with_status(self.status) } else { error };
        error.for_tool(self.tool.definition()).redacted(&Redactor::for_errors(&self.secrets))
    }

    pub fn redact(&mut self) {
        self.is_redacted = true;
        self.body.redact(&Redactor::for_data(&self.secrets));
    }

    pub fn headers(&self) -> &HeaderMap {
        if !self.is_redacted {
            return &self.headers;
        }
        self.redacted_headers.get_or_init(|| {
            let mut headers = self.headers.clone();
            for value in headers.values_mut() {
                if let Some(clean) = Redactor::for_data(&self.secrets).bytes(value.as_bytes()) {
                    *value = HeaderValue::from_bytes(&clean).unwrap_or(HeaderValue::from_static(MASK));
                }
            }
            headers.into()
        })
    }

    /// The text that the definition's `output_schema` describes, and whether it should be JSON.
    fn described(&self) -> (Cow<'_, str>, bool) {
        let (definition, raw) = (self.tool.definition(), self.body.raw());
        // Servers mislabel JSON as text, and programs don't label it at all.
        let is_structured = definition
            .output
            .as_ref()
            .is_some_and(|output| !matches!(definition.resolve(output).kind, Kind::Any | Kind::String));
        if definition.describes_stdout() {
            return (json_text::pointer(raw, "/stdout").map(json_text::unquote).unwrap_or_default(), is_structured);
        }
        let data = definition.enveloped.then(|| envelope_data(raw)).flatten();
        (data.unwrap_or(raw).into(), data.is_some() || is_structured || !matches!(self.body, Body::Text { .. }))
    }

    fn output(&self, wanted: TypeId) -> &Decoded {
        self.output.get_or_init(|| self.untyped(wanted))
    }

    fn into_output(mut self, wanted: TypeId) -> Decoded {
        self.output.take().unwrap_or_else(|| self.untyped(wanted))
    }

    fn without_secrets<'a>(&self, mut json: Cow<'a, str>) -> Cow<'a, str> {
        if !self.is_redacted {
            Redactor::for_data(&self.secrets).json(json.to_mut());
        }
        json
    }

    fn debug(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.without_secrets(self.body.text().unwrap_or("<bytes>").into());
        f.debug_struct("Response").field("status", &self.status).field("body", &body).finish_non_exhaustive()
    }
}

#[cfg(feature = "streaming")]
impl Reply {
    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    pub fn event_error(&self, fault: events::Fault) -> Error {
        match fault {
            events::Fault::Malformed(problem) => self.malformed(&problem),
            events::Fault::Reported(data) => {
                let data = self.masked_for_error(&data);
                let error = Error::failed(format!("the service reported a failure: {data:.1000}"));
                self.failure(error.with_body(&data).with_effect(Effect::Unknown))
            }
        }
    }
}

/// The `data` of a reply that has `success` and otherwise only the keys of an envelope.
fn envelope_data(json: &str) -> Option<&str> {
    let (mut has_success, mut data) = (false, None);
    let foreign = json_text::each_child(json, |key, value| {
        match key {
            "success" => has_success = true,
            "data" => data = Some(value),
            "statusCode" | "headers" => {}
            _ => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    });
    data.filter(|_| has_success && foreign.is_none())
}

/// A successful reply. It derefs to the output, and [`raw`](Self::raw) has the whole body, with any
/// fields that the output's type doesn't know.
pub struct Response<T = Value> {
    pub(crate) reply: Reply,
    kind: PhantomData<T>,
}

impl Response {
    /// The reply to a request or command that no definition describes.
    pub(crate) fn without_tool(output: Output, secrets: Vec<Secret>) -> Result<Self, Error> {
        Reply::new(output, Tool::new(Default::default()), &[], secrets).checked().map(Self::new)
    }
}

impl<T> Response<T> {
    pub(crate) fn new(reply: Reply) -> Self {
        Self { reply, kind: PhantomData }
    }

    /// The HTTP status; 200 for a command or function.
    pub fn status(&self) -> u16 {
        self.reply.status
    }

    /// The HTTP headers; none for a command or function.
    pub fn headers(&self) -> &HeaderMap {
        self.reply.headers()
    }

    /// Where an HTTP reply came from, after any redirects. Its query may hold a credential.
    pub fn url(&self) -> Option<&str> {
        self.reply.url.as_ref().map(url::Url::as_str)
    }

    /// The body as text, unless it is bytes.
    pub fn text(&self) -> Option<&str> {
        self.reply.body.text()
    }

    /// The body as text: JSON exactly as it came, or text decoded by its charset. An empty body is
    /// `null`, and bytes are `{"contentType": …, "base64": …}`.
    pub fn raw(&self) -> &str {
        self.reply.body.raw()
    }

    /// The body's bytes, such as those of a file.
    pub fn bytes(&self) -> &[u8] {
        self.reply.body.bytes()
    }

    /// Whether the body is neither JSON nor text.
    pub fn is_binary(&self) -> bool {
        matches!(self.reply.body, Body::Binary { .. })
    }

    /// The body as valid JSON text: [`raw`](Self::raw), quoted if it is not JSON.
    pub fn json(&self) -> Cow<'_, str> {
        match &self.reply.body {
            Body::Text { text, .. } => Value::from(text.as_str()).to_string().into(),
            body => body.raw().into(),
        }
    }

    /// The valid JSON text that the tool's output schema describes. That is the body, unless the
    /// schema is of an envelope's `data` or of a command's stdout.
    pub fn output_json(&self) -> Cow<'_, str> {
        let (text, is_json) = self.reply.described();
        json_text::or_quoted(text, is_json)
    }

    /// JSON text from this reply without the secrets that a typed call's reply may still hold.
    #[cfg(feature = "agent")]
    pub(crate) fn without_secrets<'a>(&self, json: Cow<'a, str>) -> Cow<'a, str> {
        self.reply.without_secrets(json)
    }

    /// The tool that was called.
    pub fn tool(&self) -> &Tool {
        &self.reply.tool
    }
}

impl<T: 'static> Response<T> {
    /// Takes the output.
    pub fn into_output(self) -> T {
        *self.reply.into_output(TypeId::of::<T>()).downcast().expect(IS_A_T)
    }
}

impl<T: 'static> Deref for Response<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.reply.output(TypeId::of::<T>()).downcast_ref().expect(IS_A_T)
    }
}

/// Shows the status and the body, without any secret that the service echoed.
impl<T> fmt::Debug for Response<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reply.debug(f)
    }
}
