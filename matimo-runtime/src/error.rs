//! The one error type.

use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use matimo_spec::Definition;
use matimo_spec::validate::Problem;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use serde_json::{Map, Value};

use crate::preview::ApprovalRequest;
use crate::secret::Redactor;

/// How much of a body goes into an error's details.
const MAX_DETAIL_BYTES: usize = 32_000;

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "testing",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "SCREAMING_SNAKE_CASE")
)]
#[non_exhaustive]
pub enum ErrorCode {
    /// A definition, or a set of them, is not valid.
    InvalidSchema,
    /// The tool ran and failed.
    ExecutionFailed,
    /// A credential is missing, or the service refused it.
    AuthFailed,
    /// No tool has that name.
    ToolNotFound,
    /// A file, program or handler is missing.
    FileNotFound,
    /// The arguments break the tool's schema.
    ValidationFailed,
    /// The service, or the tool's own limit, throttled the call.
    RateLimitExceeded,
    /// An attempt took too long.
    Timeout,
    /// The connection failed.
    NetworkError,
    /// A value can't safely stand where the template puts it.
    InvalidParameter,
    /// None of the others.
    UnknownError,
    /// The call needs approval and there is no one to ask.
    ApprovalRequired,
    /// The approver refused.
    ApprovalDenied,
    /// A rule, a hook or a policy refused the call. No approval overrides it.
    PolicyDenied,
    /// The service reported success, but its reply is not what the definition describes. The error
    /// keeps the [body](Error::body), says whether the call [took effect](Error::effect), and is
    /// not retried.
    UnexpectedReply,
}

impl ErrorCode {
    /// The code as every Matimo SDK writes it, such as `AUTH_FAILED`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidSchema => "INVALID_SCHEMA",
            Self::ExecutionFailed => "EXECUTION_FAILED",
            Self::AuthFailed => "AUTH_FAILED",
            Self::ToolNotFound => "TOOL_NOT_FOUND",
            Self::FileNotFound => "FILE_NOT_FOUND",
            Self::ValidationFailed => "VALIDATION_FAILED",
            Self::RateLimitExceeded => "RATE_LIMIT_EXCEEDED",
            Self::Timeout => "TIMEOUT",
            Self::NetworkError => "NETWORK_ERROR",
            Self::InvalidParameter => "INVALID_PARAMETER",
            Self::UnknownError => "UNKNOWN_ERROR",
            Self::ApprovalRequired => "APPROVAL_REQUIRED",
            Self::ApprovalDenied => "APPROVAL_DENIED",
            Self::PolicyDenied => "POLICY_DENIED",
            Self::UnexpectedReply => "UNEXPECTED_REPLY",
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Whether a call that failed has changed anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// The call only reads, was never sent, or was reported by the tool to have failed.
    None,
    /// The write was made, and only its reply is at fault.
    Applied,
    /// The write may or may not have been made, as after a timeout or a 502.
    Unknown,
}

/// Why a call failed. An error that comes from a call never holds a secret.
///
/// It serializes as `{"code", "message", "details"}`.
#[derive(Clone)]
pub struct Error(pub(crate) Box<Inner>);

#[derive(Clone)]
pub(crate) struct Inner {
    code: ErrorCode,
    pub message: String,
    details: Map<String, Value>,
    pub repeat: Repeat,
    effect: Effect,
    /// What the message says about the effect.
    advice: Option<&'static str>,
    status: Option<u16>,
    retry_after: Option<Duration>,
    pub body: Option<String>,
    source: Option<Arc<dyn StdError + Send + Sync>>,
    /// The service refused the credentials, and so did nothing.
    pub unauthorized: bool,
    /// An earlier request of the same attempt may have had an effect.
    pub redirected: bool,
    pub question: Option<Box<Question>>,
    /// The provider that a user must sign in to.
    pub login: Option<String>,
}

/// Whether another attempt could help, and is safe.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "testing", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum Repeat {
    Never,
    /// The failure may pass, but the attempt may have taken effect.
    IfIdempotent,
    /// The attempt surely did not run.
    Safely,
}

/// The question behind an [`ErrorCode::ApprovalRequired`].
#[derive(Clone)]
#[cfg_attr(not(feature = "handlers"), allow(dead_code))]
pub(crate) enum Question {
    /// A handler wants the pipeline to ask, for this reason.
    Wanted(String),
    /// A handler has described what it would do.
    Described(String),
    /// There was no one to ask.
    Unanswered(ApprovalRequest),
    /// The approver will answer later, and the call will be made again.
    Deferred(ApprovalRequest),
}

impl Error {
    /// An error for a handler to return. Timeouts, network errors and throttles start out
    /// retryable.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let is_interruption = matches!(code, ErrorCode::Timeout | ErrorCode::NetworkError);
        let passing = is_interruption || code == ErrorCode::RateLimitExceeded;
        Self(Box::new(Inner {
            code,
            message: message.into(),
            details: Map::new(),
            repeat: if passing { Repeat::IfIdempotent } else { Repeat::Never },
            effect: if is_interruption { Effect::Unknown } else { Effect::None },
            advice: None,
            status: None,
            retry_after: None,
            body: None,
            source: None,
            unauthorized: false,
            redirected: false,
            question: None,
            login: None,
        }))
    }

    /// An [`ErrorCode::ExecutionFailed`] from a message or another error.
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(ErrorCode::ExecutionFailed, message.to_string())
    }

    /// An [`ErrorCode::InvalidParameter`] that says what is wrong with the argument `name`.
    pub fn invalid_parameter(name: &str, problem: impl fmt::Display) -> Self {
        Self::new(ErrorCode::InvalidParameter, format!("`{name}` {problem}")).with_detail("parameter", name)
    }

    /// An [`ErrorCode::ValidationFailed`] that lists what is wrong with the arguments for `tool`.
    pub fn validation(tool: &str, problems: &[Problem]) -> Self {
        let list: Vec<_> = problems.iter().map(Problem::to_string).collect();
        Self::new(ErrorCode::ValidationFailed, format!("invalid arguments for `{tool}`: {}", list.join("; ")))
            .with_detail("problems", serde_json::json!(problems))
    }

    /// An [`ErrorCode::UnexpectedReply`] that keeps the whole `body`. Mask secrets in it first.
    pub fn unexpected_reply(problem: impl Into<String>, body: &str, effect: Effect) -> Self {
        Self::new(ErrorCode::UnexpectedReply, problem).with_body(body).with_effect(effect)
    }

    /// For a [call's approver](crate::Call::approver) that will have its answer later. The call
    /// stops with `APPROVAL_REQUIRED`, but has not ended: after-hooks see it when it is made again.
    pub fn deferred(request: ApprovalRequest) -> Self {
        let message = format!("`{}` is waiting for approval ({})", request.tool, request.reason);
        Self::asking(message, Question::Deferred(request))
    }

    pub(crate) fn asking(message: String, question: Question) -> Self {
        let mut error = Self::new(ErrorCode::ApprovalRequired, message);
        error.0.question = Some(Box::new(question));
        error
    }

    /// An [`ErrorCode::AuthFailed`] about the credential `name`.
    pub(crate) fn credential(name: &str, message: String) -> Self {
        Self::new(ErrorCode::AuthFailed, message).with_detail("credential", name)
    }

    /// Says whether the call changed anything. If the tool writes, the message will say so too.
    #[must_use]
    pub fn with_effect(mut self, effect: Effect) -> Self {
        self.0.effect = effect;
        self
    }

    /// Keeps the error that caused this one, for [`source`](StdError::source).
    #[must_use]
    pub fn with_source(mut self, source: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        self.0.source = Some(source.into().into());
        self
    }

    /// Keeps the HTTP status of the service's answer.
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = Some(status);
        self.with_detail("statusCode", status)
    }

    /// Keeps the whole text of the service's answer, and its start as the detail `body`.
    #[must_use]
    pub fn with_body(mut self, body: &str) -> Self {
        self.0.body = Some(body.to_owned());
        let start = shortened(body, MAX_DETAIL_BYTES);
        self.with_detail("body", matimo_spec::validate::parse_exact(&start).unwrap_or(start.into()))
    }

    /// Adds a detail.
    #[must_use]
    pub fn with_detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.details.insert(key.to_owned(), value.into());
        self
    }

    /// Marks a failure that may pass, so that a read-only or idempotent tool is retried.
    #[must_use]
    pub fn retryable(self) -> Self {
        self.with_repeat(Repeat::IfIdempotent)
    }

    pub(crate) fn with_repeat(mut self, repeat: Repeat) -> Self {
        self.0.repeat = repeat;
        if repeat == Repeat::Safely {
            self.0.effect = Effect::None;
        }
        self
    }

    /// The error as this tool's caller should see it: a read has no effect, a write says what
    /// became of it, and one that can't be repeated safely is not retryable.
    pub(crate) fn for_tool(mut self, tool: &Definition) -> Self {
        if self.0.repeat == Repeat::IfIdempotent && !tool.idempotent {
            self.0.repeat = Repeat::Never;
        }
        if tool.read_only {
            self.0.effect = Effect::None;
        }
        let advice = match self.0.effect {
            Effect::None => return self,
            Effect::Applied => "; the call took effect, so don't repeat it",
            Effect::Unknown if tool.idempotent => "; the outcome is unknown, but the call is safe to repeat",
            Effect::Unknown => "; the outcome is unknown, so check whether it took effect before calling again",
        };
        // A handler's step has given the advice that fits the step.
        if let Some(earlier) = self.0.advice.replace(advice) {
            self.0.message = self.0.message.replacen(earlier, "", 1);
        }
        self.0.message += advice;
        let effect = serde_json::json!(self.0.effect);
        self.with_detail("effect", effect)
    }

    /// Says how long to wait before another attempt.
    #[must_use]
    pub fn with_retry_after(mut self, delay: Duration) -> Self {
        self.0.retry_after = Some(delay);
        self.0.message += &format!("; try again in {:.1} s", delay.as_secs_f64());
        self.with_detail("retryAfterMs", u64::try_from(delay.as_millis()).unwrap_or(u64::MAX))
    }

    /// The kind of failure.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// What went wrong, for a person or a model.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Facts for a program, such as `statusCode`, `body`, `problems` or `exitCode`.
    pub fn details(&self) -> &Map<String, Value> {
        &self.0.details
    }

    /// Whether the same call may succeed later and is safe to make again. A write whose outcome
    /// is unknown is not.
    pub fn is_retryable(&self) -> bool {
        self.0.repeat != Repeat::Never
    }

    /// The OAuth provider that the user must sign in to, if the call failed for want of a valid token.
    pub fn login_required(&self) -> Option<&str> {
        self.0.login.as_deref()
    }

    /// The HTTP status, if the service answered.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// Whether the call has changed anything, although it failed.
    pub fn effect(&self) -> Effect {
        self.0.effect
    }

    /// The whole text of the service's answer. The detail `body` is cut short when it is long.
    pub fn body(&self) -> Option<&str> {
        self.0.body.as_deref()
    }

    /// How long the service, or the tool's rate limit, asks the caller to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// For [`ErrorCode::ApprovalRequired`], what an approver would have been shown.
    pub fn approval_request(&self) -> Option<&ApprovalRequest> {
        match self.0.question.as_deref()? {
            Question::Unanswered(request) | Question::Deferred(request) => Some(request),
            Question::Wanted(_) | Question::Described(_) => None,
        }
    }

    pub(crate) fn redacted(mut self, redactor: &Redactor) -> Self {
        redactor.text(&mut self.0.message);
        self.0.body.iter_mut().for_each(|body| redactor.text(body));
        self.0.details.values_mut().for_each(|detail| redactor.value(detail));
        // Another type's error can't be edited, so one that shows a secret is let go.
        let shows_secret =
            |cause: &(dyn StdError + 'static)| redactor.replaced(&format!("{cause} {cause:?}")).is_some();
        if self.source().is_some_and(|source| causes(source).any(shows_secret)) {
            self.0.source = None;
        }
        self
    }
}

/// An error, its source, and so on.
pub(crate) fn causes<'a>(error: &'a (dyn StdError + 'static)) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |cause| (*cause).source())
}

/// At most this many bytes of the text, and then how many more there were.
pub(crate) fn shortened(text: &str, bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(bytes)) {
        (whole, "") => whole.to_owned(),
        (start, rest) => format!("{start}… ({} more bytes)", rest.len()),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.code, self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("code", &self.0.code)
            .field("message", &self.0.message)
            .field("details", &self.0.details)
            .finish()
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut error = serializer.serialize_struct("Error", 3)?;
        error.serialize_field("code", self.0.code.as_str())?;
        error.serialize_field("message", &self.0.message)?;
        error.serialize_field("details", &self.0.details)?;
        error.end()
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let is_missing = error.kind() == std::io::ErrorKind::NotFound;
        let code = if is_missing { ErrorCode::FileNotFound } else { ErrorCode::ExecutionFailed };
        Self::new(code, error.to_string()).with_source(error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::failed(&error).with_source(error)
    }
}
