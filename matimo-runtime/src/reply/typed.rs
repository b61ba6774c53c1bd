//! A reply as the type that its caller expects.

use std::any::TypeId;

use matimo_types::{Binary, Decoded, Decoder, Misfit, decode_any, decode_serde, json_text};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::body::Body;
use super::received::Reply;
use crate::error::{Error, ErrorCode, Result};
use crate::secret::Redactor;

const NO_CONTENT: u16 = 204;

impl Reply {
    /// The reply with its output decoded, or an `UNEXPECTED_REPLY` that says where it doesn't fit.
    pub fn decoded(mut self) -> Result<Self> {
        let Some(decode) = self.decoders.output else { return Ok(self) };
        let whole_body = self.output.take();
        let (text, is_json) = self.described();
        let decoded = match &self.body {
            Body::Empty => self.decode_nothing(decode),
            Body::Json(json) if std::ptr::eq(json.as_str(), &*text) => whole_body.map_or_else(|| decode(json), Ok),
            _ if text.trim().is_empty() && is_json => self.decode_nothing(decode),
            _ => decode(&json_text::or_quoted(text, is_json)),
        };
        let output = decoded.map_err(|misfit| self.misfit(&misfit, self.body.raw()))?;
        self.output = output.into();
        Ok(self)
    }

    /// No body is the same as an empty value, where the type has one. A list is empty only if the
    /// service says that it has nothing to send.
    fn decode_nothing(&self, decode: Decoder) -> Result<Decoded, Misfit> {
        let empties = if self.status == NO_CONTENT { &["{}", "\"\"", "[]"][..] } else { &["{}", "\"\""] };
        decode("null").or_else(|misfit| empties.iter().find_map(|json| decode(json).ok()).ok_or(misfit))
    }

    /// The output of a call that has no decoder.
    pub(super) fn untyped(&self, wanted: TypeId) -> Decoded {
        if wanted == TypeId::of::<Binary>() {
            return Box::new(Binary(self.body.bytes().to_vec()));
        }
        let (text, is_json) = self.described();
        Box::new(if is_json { decode_any(&text) } else { Value::from(text) })
    }

    pub(super) fn misfit(&self, misfit: &Misfit, body: &str) -> Error {
        let problem = format!("the reply of `{}` does not fit `{}`: {misfit}", self.tool.name(), misfit.type_name);
        // A key in the path may be a secret.
        let mut path = misfit.path();
        Redactor::for_errors(&self.secrets).text(&mut path);
        self.unexpected_with(problem, body).with_detail("path", path).with_detail("type", misfit.type_name)
    }
}

impl Error {
    /// The [body](Self::body) of the service's answer as your own type, or a generated one.
    ///
    /// ```
    /// # use matimo_runtime::Error;
    /// #[derive(serde::Deserialize)]
    /// struct Refusal {
    ///     reason: String,
    /// }
    ///
    /// # let error = Error::failed("declined").with_body(r#"{"reason": "expired"}"#);
    /// if let Ok(refusal) = error.body_as::<Refusal>() {
    ///     assert_eq!(refusal.reason, "expired");
    /// }
    /// ```
    ///
    /// # Errors
    /// `UNEXPECTED_REPLY` if the error has no body, or the body does not fit `T`.
    pub fn body_as<T: DeserializeOwned>(&self) -> Result<T> {
        let body = self.body().ok_or_else(|| Self::new(ErrorCode::UnexpectedReply, "the error has no body"))?;
        decode_serde(body).map_err(|misfit| {
            let problem = format!("the error's body does not fit `{}`: {misfit}", misfit.type_name);
            Self::unexpected_reply(problem, body, self.effect())
                .with_detail("path", misfit.path())
                .with_detail("type", misfit.type_name)
        })
    }
}
