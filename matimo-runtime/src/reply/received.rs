//! A reply as the runtime holds it, whatever type its caller expects.

use std::any::TypeId;
use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use matimo_spec::Kind;
use matimo_types::{Binary, Decoded, Decoder, json_text};
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;

use super::body::Body;
use super::check;
use super::output::Output;
use crate::error::{Effect, Error};
use crate::secret::{MASK, Redactor, Secret};
use crate::tool::Tool;

/// How many bytes of a reply a model is shown, unless the definition has a `max_response_size`.
const DEFAULT_MAX_RESPONSE_SIZE: usize = 256 << 10;

pub(super) const IS_A_T: &str = "a call decodes the type that it returns";

impl Tool {
    /// How many bytes of compact JSON a model is shown of this tool's reply. A handler that stays
    /// within it is never cut, so what it says about the rest, such as a next line, stays true.
    pub fn max_response_size(&self) -> usize {
        self.definition().max_response_size.unwrap_or(DEFAULT_MAX_RESPONSE_SIZE)
    }
}

/// How a typed call reads its reply. A `Value` needs no decoder: it takes any reply, on first use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Decoders {
    pub output: Option<Decoder>,
    #[cfg_attr(not(feature = "paging"), allow(dead_code))]
    pub item: Option<Decoder>,
}

impl Decoders {
    /// `decoder`, unless a reply can't fail to be a `T`.
    pub fn for_output<T: 'static>(decoder: Decoder) -> Option<Decoder> {
        Some(decoder)
            .filter(|_| TypeId::of::<T>() != TypeId::of::<Value>() && TypeId::of::<T>() != TypeId::of::<Binary>())
    }
}

/// A reply and what is needed to read it, the same for every output type.
#[cfg_attr(not(feature = "agent"), allow(dead_code, reason = "only paging and agents read some fields"))]
pub(crate) struct Reply {
    pub status: u16,
    headers: HeaderMap,
    pub body: Body,
    pub url: Option<url::Url>,
    pub tool: Tool,
    /// The arguments, kept only for a paged tool.
    pub slots: Vec<Option<Value>>,
    /// Set for a page that was reached through the ones before it.
    #[cfg(feature = "paging")]
    pub place: Option<super::paged::PagePlace>,
    #[cfg(feature = "paging")]
    pub continuation: super::paged::Continuation,
    /// The call required approval, and got it.
    pub was_approved: bool,
    pub decoders: Decoders,
    pub(super) secrets: Vec<Secret>,
    is_redacted: bool,
    /// A cell of the output's own type would add its code to a binary once for each tool.
    pub(super) output: OnceLock<Decoded>,
}

impl Reply {
    pub fn new(output: Output, tool: Tool, slots: &[Option<Value>], secrets: Vec<Secret>) -> Self {
        let Output { status, headers, body, url, decoded, .. } = output;
        let slots = if tool.definition().pagination().is_some() { slots.to_vec() } else { Vec::new() };
        Self {
            status,
            headers,
            body,
            url,
            tool,
            slots,
            #[cfg(feature = "paging")]
            place: None,
            #[cfg(feature = "paging")]
            continuation: Default::default(),
            was_approved: false,
            decoders: Decoders::default(),
            secrets,
            is_redacted: false,
            output: decoded.map(OnceLock::from).unwrap_or_default(),
        }
    }

    /// The reply, unless it only passes for a success.
    pub fn checked(self) -> Result<Self, Error> {
        #[cfg(feature = "streaming")]
        if self.is_event_stream() {
            return self.with_events_collected();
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
        self.unexpected_with(problem, self.body.text().unwrap_or_else(|| self.body.raw()))
    }

    pub(super) fn unexpected_with(&self, problem: String, body: &str) -> Error {
        // What is not the service's own reply, such as a login page, says nothing of what it did.
        let is_own = body.trim_start().starts_with(['{', '['])
            && self.body.text().is_some()
            && !check::lacks_graphql_data(&self.body, self.tool.definition());
        let effect = if is_own { Effect::Applied } else { Effect::Unknown };
        self.failure(Error::unexpected_reply(problem, &self.masked_for_error(body), effect))
    }

    /// Done before an error shortens the text, since half a secret would no longer be recognized.
    pub(super) fn masked_for_error(&self, text: &str) -> String {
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
        let redactor = Redactor::for_data(&self.secrets);
        self.body.redact(&redactor);
        for value in self.headers.values_mut() {
            if let Some(clean) = redactor.bytes(value.as_bytes()) {
                *value = HeaderValue::from_bytes(&clean).unwrap_or(HeaderValue::from_static(MASK));
            }
        }
    }

    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The text that the definition's `output_schema` describes, and whether it should be JSON.
    pub(super) fn described(&self) -> (Cow<'_, str>, bool) {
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

    pub(super) fn without_secrets<'a>(&self, mut json: Cow<'a, str>) -> Cow<'a, str> {
        if !self.is_redacted {
            Redactor::for_data(&self.secrets).json(json.to_mut());
        }
        json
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
