//! A reply as the type that its caller expects.

use std::any::TypeId;

use serde_json::Value;

use super::body::Body;
#[cfg(any(feature = "paging", feature = "streaming"))]
use super::received::IS_A_T;
use super::received::Reply;
use crate::error::{Error, Result};
use crate::json_text;
use crate::secret::Redactor;
use crate::typed::{Binary, Decoded, Decoder, Misfit, decode_any};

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

    /// One of a page's items, which is at `index` in its list.
    #[cfg(feature = "paging")]
    pub fn decode_item<T: 'static>(&self, json: &str, index: usize) -> Result<T> {
        let decoded =
            self.decoders.item.map_or_else(|| Ok(Box::new(decode_any(json)) as Decoded), |decode| decode(json));
        decoded.map(|item| *item.downcast().expect(IS_A_T)).map_err(|misfit| {
            let pointer = self.tool.definition().pagination().map_or("", |pagination| &pagination.items);
            let keys: Vec<_> = matimo_spec::pointer_keys(pointer).collect();
            let misfit = keys.iter().rfold(misfit.under_index(index), |misfit, key| misfit.under_key(key));
            self.misfit(&misfit, self.body.raw())
        })
    }

    /// An event's data, for a call whose output is a `Value` or the list of all events.
    #[cfg(feature = "streaming")]
    pub fn decode_event<T: 'static>(&self, json: &str) -> Result<T> {
        let Some(decode) = self.decoders.output else {
            return Ok(*(Box::new(decode_any(json)) as Decoded).downcast().expect(IS_A_T));
        };
        let list = decode(&format!("[{json}]")).map_err(|misfit| self.misfit(&misfit.in_only_item::<T>(), json))?;
        Ok(list.downcast::<Vec<T>>().ok().and_then(|mut list| list.pop()).expect(IS_A_T))
    }

    /// The output of a call that has no decoder.
    pub(super) fn untyped(&self, wanted: TypeId) -> Decoded {
        if wanted == TypeId::of::<Binary>() {
            return Box::new(Binary(self.body.bytes().to_vec()));
        }
        let (text, is_json) = self.described();
        Box::new(if is_json { decode_any(&text) } else { Value::from(text) })
    }

    fn misfit(&self, misfit: &Misfit, body: &str) -> Error {
        let problem = format!("the reply of `{}` does not fit `{}`: {misfit}", self.tool.name(), misfit.type_name);
        // A key in the path may be a secret.
        let mut path = misfit.path();
        Redactor::for_errors(&self.secrets).text(&mut path);
        self.unexpected_with(problem, body).with_detail("path", path).with_detail("type", misfit.type_name)
    }
}
