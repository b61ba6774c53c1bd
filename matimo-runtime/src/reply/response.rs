//! What a successful call returns.

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use matimo_types::{Decoded, json_text};
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::body::Body;
use super::received::{IS_A_T, Reply};
use crate::tool::Tool;

/// A successful reply. It derefs to the output, and [`raw`](Self::raw) has the whole body, with any
/// fields that the output's type doesn't know.
pub struct Response<T = Value> {
    pub(crate) reply: Reply,
    kind: PhantomData<T>,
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

/// Kept out of the generic methods, so that it is compiled once.
impl Reply {
    fn output(&self, wanted: TypeId) -> &Decoded {
        self.output.get_or_init(|| self.untyped(wanted))
    }

    fn into_output(mut self, wanted: TypeId) -> Decoded {
        self.output.take().unwrap_or_else(|| self.untyped(wanted))
    }

    fn debug(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.without_secrets(self.body.text().unwrap_or("<bytes>").into());
        f.debug_struct("Response").field("status", &self.status).field("body", &body).finish_non_exhaustive()
    }
}
