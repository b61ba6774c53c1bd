//! Running a Rust handler.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use matimo_spec::Execution;

use super::Output;
use crate::credentials::Credentials;
use crate::error::Repeat;
use crate::handler::Handler;
use crate::pipeline::Job;
use crate::{Context, Error, ErrorCode, Result};

pub(crate) fn handler(job: &Job) -> Result<&Handler> {
    let name = job.tool.name();
    job.client.0.handlers.get(name).or(job.tool.handler()).ok_or_else(|| {
        let file = match &job.tool.definition().execution {
            Execution::Function { handler } => handler,
            _ => "",
        };
        let message = format!(
            "`{name}` has no handler: write `{file}` beside its definition and compile it in with `matimo_tools!`, \
             or bind one at run time"
        );
        Error::new(ErrorCode::FileNotFound, message).with_detail("file", file)
    })
}

/// However the attempt ends, the handler is told, and the secrets of its steps are remembered.
struct Running<'a> {
    context: Context,
    credentials: &'a mut Credentials,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.context.cancel();
        self.credentials.keep_secrets(self.context.step_secrets());
    }
}

pub(super) async fn run(job: &mut Job) -> Result<Output> {
    let (handler, arguments) = (handler(job)?.clone(), job.arguments());
    let running = Running { context: Context::new(job), credentials: &mut job.credentials };
    let outcome = AssertUnwindSafe(async { handler.0(arguments, running.context.clone()).await }).catch_unwind().await;
    match outcome {
        Ok(Ok(json)) => {
            if running.context.is_stored_data() {
                running.credentials.forget_short_secrets();
            }
            Ok(Output::json(json))
        }
        // One step did not run, but earlier ones may have.
        Ok(Err(error)) if error.0.repeat == Repeat::Safely => Err(error.retryable()),
        Ok(Err(error)) => Err(error),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Error::failed(format!(
                "the handler of `{}` panicked: {}",
                job.tool.name(),
                message.unwrap_or("no message")
            )))
        }
    }
}
