//! What a successful call returns.

mod body;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{ControlFlow, Deref};
use std::sync::OnceLock;

use hyper::header::{HeaderMap, HeaderValue};
use matimo_spec::Kind;
use serde_json::Value;

pub(crate) use crate::json_text;
pub(crate) use body::Body;

use crate::credentials::Credentials;
use crate::execute::Output;
use crate::secret::MASK;
use crate::typed::{self, Data};
use crate::{NextPage, Tool, paging};

const IS_A_T: &str = "only `Response::decode` fills the cell";

type Decoded = Box<dyn Any + Send + Sync>;

/// A reply and what is needed to read it, the same for every output type.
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
    credentials: Credentials,
    is_redacted: bool,
}

impl Reply {
    pub fn new(output: Output, tool: Tool, slots: Vec<Option<Value>>, credentials: Credentials) -> Self {
        let Output { status, headers, body, url } = output;
        let slots = if tool.definition().pagination().is_some() { slots } else { Vec::new() };
        Self {
            status,
            headers,
            redacted_headers: OnceLock::new(),
            body,
            url,
            tool,
            slots,
            credentials,
            is_redacted: false,
        }
    }

    pub fn redact(&mut self) {
        self.is_redacted = true;
        self.body.redact(&self.credentials.data_redactor());
    }

    pub fn headers(&self) -> &HeaderMap {
        if !self.is_redacted {
            return &self.headers;
        }
        self.redacted_headers.get_or_init(|| {
            let mut headers = self.headers.clone();
            for value in headers.values_mut() {
                if let Some(clean) = self.credentials.data_redactor().bytes(value.as_bytes()) {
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
        let is_structured =
            definition.output.as_ref().is_some_and(|output| !matches!(output.kind, Kind::Any | Kind::String));
        if definition.describes_stdout() {
            return (json_text::pointer(raw, "/stdout").map(json_text::unquote).unwrap_or_default(), is_structured);
        }
        let data = definition.enveloped.then(|| envelope_data(raw)).flatten();
        (data.unwrap_or(raw).into(), data.is_some() || is_structured || !matches!(self.body, Body::Text { .. }))
    }

    fn decode_once<'a>(&self, cell: &'a OnceLock<Decoded>, decode: fn(&Self) -> Decoded) -> &'a Decoded {
        cell.get_or_init(|| decode(self))
    }

    fn decode(&self, output: &mut dyn Data) {
        let (text, is_json) = self.described();
        if !(is_json && typed::decode(&text, output)) {
            typed::decode(&Value::from(text).to_string(), output);
        }
    }

    fn without_secrets<'a>(&self, mut json: Cow<'a, str>) -> Cow<'a, str> {
        if !self.is_redacted {
            self.credentials.data_redactor().json(json.to_mut());
        }
        json
    }

    fn debug(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.without_secrets(self.body.text().unwrap_or("<bytes>").into());
        f.debug_struct("Response").field("status", &self.status).field("body", &body).finish_non_exhaustive()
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

/// A successful reply. It derefs to the output, which is decoded on first use.
///
/// Decoding is lenient: a field that is missing, `null` or of an unexpected type is `None`, and
/// [`raw`](Self::raw) always has everything.
pub struct Response<T = Value> {
    reply: Reply,
    /// Always a `T`. A cell of that type would add its code to a binary once for each tool.
    output: OnceLock<Decoded>,
    kind: PhantomData<T>,
}

impl<T> Response<T> {
    pub(crate) fn new(reply: Reply) -> Self {
        Self { reply, output: OnceLock::new(), kind: PhantomData }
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
        json_text::or_quoted(self.raw().into(), !matches!(self.reply.body, Body::Text { .. }))
    }

    /// The valid JSON text that the tool's output schema describes. That is the body, unless the
    /// schema is of an envelope's `data` or of a command's stdout.
    pub fn output_json(&self) -> Cow<'_, str> {
        let (text, is_json) = self.reply.described();
        json_text::or_quoted(text, is_json)
    }

    /// JSON text from this reply without the secrets that a typed call's reply may still hold.
    pub(crate) fn without_secrets<'a>(&self, json: Cow<'a, str>) -> Cow<'a, str> {
        self.reply.without_secrets(json)
    }

    /// The tool that was called.
    pub fn tool(&self) -> &Tool {
        &self.reply.tool
    }

    /// The JSON text of each item on this page, exactly as it came. For a tool that is not paged,
    /// the reply itself must be an array.
    pub fn raw_items(&self) -> crate::Result<Vec<&str>> {
        paging::items(&self.reply)
    }

    /// How to get the next page, if the tool is paged and there is one.
    pub fn next_page(&self) -> Option<NextPage> {
        paging::next_page(&self.reply)
    }
}

impl<T: Data + Send + Sync + 'static> Response<T> {
    /// Takes the output.
    pub fn into_output(mut self) -> T {
        let output = self.output.take().unwrap_or_else(|| Self::decode(&self.reply));
        *output.downcast().expect(IS_A_T)
    }

    fn decode(reply: &Reply) -> Decoded {
        let mut output = Box::new(T::blank());
        reply.decode(&mut *output);
        output
    }
}

impl<T: Data + Send + Sync + 'static> Deref for Response<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.reply.decode_once(&self.output, Self::decode).downcast_ref().expect(IS_A_T)
    }
}

/// Shows the status and the body, without any secret that the service echoed.
impl<T> fmt::Debug for Response<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reply.debug(f)
    }
}
