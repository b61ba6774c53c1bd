//! One attempt at a call, and the rules for making another.

mod command;
mod connect;
mod failure;
mod function;
mod group;
mod http;
mod parse_url;
mod public_address;
mod rate_limit;
mod receive;
mod request;
mod retry;
mod tls;
mod transport;

use std::pin::pin;

use hyper::header::HeaderMap;
use matimo_spec::Execution;

pub(crate) use command::run as run_command;
pub(crate) use function::handler;
pub(crate) use http::{Outgoing, Target, basic_header};
pub(crate) use rate_limit::RateLimits;
pub use request::Request;
pub(crate) use request::send_undeclared;
pub(crate) use retry::retry_delay;
pub use tls::tls_config;

use crate::pipeline::Job;
use crate::reply::Body;
use crate::{Error, ErrorCode, Result, render};

/// The most that is read of a reply, after decompression, or of a command's output.
const MAX_OUTPUT_BYTES: usize = 50 << 20;

/// What an attempt brought back.
pub(crate) struct Output {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Body,
    /// Where an HTTP reply came from, after redirects.
    pub url: Option<url::Url>,
}

impl Output {
    /// The output of a command or handler, which has no status of its own.
    pub fn json(json: String) -> Self {
        Self { status: 200, headers: HeaderMap::new(), body: Body::Json(json), url: None }
    }
}

pub(crate) async fn attempt(job: &mut Job) -> Result<Output> {
    let (tool, timeout) = (job.tool.clone(), job.timeout());
    let definition = tool.definition();
    let take_turn = async |job: &Job| match &definition.rate_limit {
        Some(limit) => job.client.0.rate_limits.take_turn(tool.name(), limit, timeout).await,
        None => Ok(()),
    };
    let timed_out = |_| {
        let message = format!("`{}` timed out after {} ms", tool.name(), timeout.as_millis());
        Error::new(ErrorCode::Timeout, message)
    };
    match &definition.execution {
        Execution::Http(template) => {
            let request = render::request(template, job)?;
            take_turn(job).await?;
            let exchange =
                pin!(http::exchange(request, &job.client, &job.credentials, Some(definition), Default::default()));
            tokio::time::timeout(timeout, exchange).await.map_err(timed_out)?
        }
        Execution::Command(template) => {
            let line = render::command(template, &job.values(false))?;
            take_turn(job).await?;
            Box::pin(run_command(line, timeout, job.credentials.redactor(), command::without_final_line_end)).await
        }
        Execution::Function { .. } => {
            take_turn(job).await?;
            tokio::time::timeout(timeout, function::run(job)).await.map_err(timed_out)?
        }
    }
}

/// Whether the service refused this call's own credentials before doing anything.
pub(crate) fn was_unauthorized(job: &Job, error: &Error) -> bool {
    let definition = job.tool.definition();
    let is_one_request = matches!(definition.execution, Execution::Http(_)) && !error.0.redirected;
    error.0.unauthorized && (is_one_request || definition.idempotent)
}
