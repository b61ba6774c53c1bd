//! What went wrong with a server, and whether the call may have taken effect.

use std::error::Error as StdError;
use std::time::Duration;

use matimo_runtime::__private::Endpoint;
use matimo_runtime::{Effect, Error, ErrorCode, reqwest};
use rmcp::ErrorData;
use rmcp::model::ErrorCode as RpcCode;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use super::session::Ending;

pub enum Failure {
    /// A remote server no longer knows the session.
    SessionExpired,
    /// The server answered, with an error.
    Rejected(Error),
    Other(Error),
}

impl Failure {
    pub fn into_error(self) -> Error {
        match self {
            Self::SessionExpired => Error::failed("the MCP server keeps forgetting its session").retryable(),
            Self::Rejected(error) | Self::Other(error) => error,
        }
    }
}

pub fn not_ready() -> Error {
    let message = "the MCP server did not start and list its tools in time, so nothing was sent";
    Error::new(ErrorCode::Timeout, message)
}

/// The connection is gone, perhaps in the middle of a call.
pub fn closed(Ending { cause, stderr }: Ending) -> Error {
    let Some(cause) = cause else {
        return Error::new(ErrorCode::NetworkError, "the connection to the MCP server closed before it answered");
    };
    let separator = if stderr.is_empty() { "" } else { ": " };
    let error = Error::new(cause.code(), format!("{}{separator}{stderr}", cause.message()));
    let error = error.with_detail("stderr", stderr).with_effect(Effect::Unknown);
    // Another attempt starts the server again, which does not help if its program is missing.
    if cause.code() == ErrorCode::ExecutionFailed { error.retryable() } else { error }
}

/// A JSON-RPC error. Only some of them say that the tool did not run.
pub fn rejection(error: &ErrorData) -> Failure {
    let unread = [RpcCode::PARSE_ERROR, RpcCode::INVALID_REQUEST, RpcCode::METHOD_NOT_FOUND, RpcCode::INVALID_PARAMS];
    let effect = if unread.contains(&error.code) { Effect::None } else { Effect::Unknown };
    let message = format!("the MCP server answered with error {}: {:.8000}", error.code.0, error.message);
    Failure::Rejected(Error::failed(message).with_effect(effect).with_detail("rpcCode", error.code.0))
}

/// `None` if the transport is not HTTP.
pub fn over_http(error: &DynamicTransportError) -> Option<Failure> {
    Some(match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>()? {
        StreamableHttpError::SessionExpired => Failure::SessionExpired,
        StreamableHttpError::AuthRequired(_) => status(401, ""),
        StreamableHttpError::InsufficientScope(_) => status(403, "the token lacks a scope"),
        StreamableHttpError::HttpStatus(answer) => {
            let seconds = answer.retry_after.as_deref().and_then(|text| text.trim().parse().ok());
            let error = status(answer.status, "").into_error();
            Failure::Other(seconds.map(Duration::from_secs).into_iter().fold(error, Error::with_retry_after))
        }
        StreamableHttpError::Client(error) => {
            let causes = std::iter::successors(Some(error as &dyn StdError), |cause| (*cause).source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            let failed = Error::new(ErrorCode::NetworkError, format!("can't reach the MCP server: {cause}"));
            Failure::Other(if error.is_connect() { failed.with_effect(Effect::None) } else { failed })
        }
        other @ StreamableHttpError::UnexpectedServerResponse(text) => {
            status_line(text).map_or_else(|| unusable(other), |(code, body)| status(code, body))
        }
        other => unusable(other),
    })
}

fn unusable(cause: &StreamableHttpError<reqwest::Error>) -> Failure {
    Failure::Other(Error::failed(format!("the MCP server gave no usable answer: {cause}")).with_effect(Effect::Unknown))
}

/// rmcp has most statuses only as text, as in `HTTP 404 Not Found: body`.
fn status_line(text: &str) -> Option<(u16, &str)> {
    let (status, body) = text.strip_prefix("HTTP ")?.split_once(':')?;
    Some((status.get(..3)?.parse().ok()?, body.trim()))
}

fn status(status: u16, body: &str) -> Failure {
    let message = format!("the MCP server answered HTTP {status}");
    let error = match status {
        401 => Endpoint::unauthorized(format!("{message}: it wants a credential, or refused the one that was sent")),
        403 => Error::new(ErrorCode::AuthFailed, message),
        429 => Error::new(ErrorCode::RateLimitExceeded, message),
        500.. => Error::failed(message).with_effect(Effect::Unknown).retryable(),
        _ => Error::failed(message),
    };
    let error = error.with_status(status);
    let error = if body.is_empty() { error } else { error.with_body(body) };
    if status == 400 { Failure::Rejected(error) } else { Failure::Other(error) }
}
