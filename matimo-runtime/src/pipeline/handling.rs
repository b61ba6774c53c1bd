//! Running a tool's handler.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering;
use std::time::Instant;

use futures_util::FutureExt;
use matimo_spec::validate;

use super::job::{Job, Setup};
use crate::auth::Credentials;
use crate::context::{self, Context, Review};
use crate::error::{Effect, Error, ErrorCode, Question, Repeat, Result};
use crate::handler::Handler;
use crate::reply::Output;
use crate::util::unpoisoned;

impl Job {
    pub async fn call_handler(&mut self) -> Result<Output> {
        let Setup { tool, client, call, options } = &self.setup;
        let handler = Handler::find(tool, client)?;
        let arguments = validate::object(&tool.definition().parameters, call.slots().iter().cloned());
        let context = Context(
            context::Inner {
                tool: tool.clone(),
                client: client.clone(),
                call: call.clone(),
                given: options.credentials.over(self.setup.lookup().on_parent),
                credentials: self.credentials.clone(),
                review: self.review.clone(),
                approver: options.approver.clone(),
                on_progress: options.on_progress.clone().or_else(|| options.parent.as_ref()?.0.on_progress.clone()),
                timeout: self.setup.timeout(),
                started: Instant::now(),
                state: Default::default(),
            }
            .into(),
        );
        let running = Running { context: context.clone(), credentials: &mut self.credentials };
        let start = AssertUnwindSafe(async { handler.0(arguments, context.clone()).await }).catch_unwind();
        let outcome = tokio::time::timeout(context.timeout(), Context::enter(Some(context.clone()), start)).await;
        drop(running);
        let error = match outcome {
            Ok(Ok(Ok(json))) => {
                if context.0.state.is_stored_data.load(Ordering::Relaxed) {
                    self.credentials.forget_short_secrets();
                }
                return Ok(Output::json(json));
            }
            Ok(Ok(Err(error)))
                if matches!(error.0.question.as_deref(), Some(Question::Wanted(_)))
                    && context.0.state.is_unrepeatable.load(Ordering::Relaxed) =>
            {
                let message = format!("the handler of `{}` asked for approval after a step that wrote", tool.name());
                Error::new(ErrorCode::InvalidSchema, message)
            }
            Ok(Ok(Err(error))) => error,
            Ok(Err(panic)) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let message = format!("the handler of `{}` panicked: {}", tool.name(), message.unwrap_or("no message"));
                Error::failed(message).with_effect(Effect::Unknown)
            }
            Err(_) => self.setup.timed_out(),
        };
        // One step did not run, but earlier ones may have.
        let error = if error.0.repeat == Repeat::Safely { error.retryable() } else { error };
        let is_partly_done = context.0.state.has_written.load(Ordering::Relaxed) && error.effect() == Effect::None;
        Err(if is_partly_done { error.with_effect(Effect::Unknown) } else { error })
    }

    /// What the handler says that it would do, if it is one that confirms.
    pub async fn describe(&mut self) -> Result<Option<String>> {
        if !self.setup.tool.definition().handler_confirms || self.setup.client.config().stub.is_some() {
            return Ok(None);
        }
        self.fetch_secrets().await?;
        self.review = Review::Describing;
        let outcome = self.call_handler().await;
        self.review = Review::Unapproved;
        // A result is for approved calls only, so one that comes now is thrown away.
        let Err(error) = outcome else { return Ok(None) };
        match error.0.question.as_deref() {
            Some(Question::Described(description)) => Ok(Some(description.clone())),
            Some(Question::Wanted(_)) => Ok(None),
            _ => Err(error.with_effect(Effect::None)),
        }
    }
}

/// However the attempt ends, the handler is told, and the secrets of its steps are remembered.
struct Running<'a> {
    context: Context,
    credentials: &'a mut Credentials,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let state = &self.context.0.state;
        state.cancelled.store(true, Ordering::Relaxed);
        self.credentials.keep_secrets(unpoisoned(state.step_secrets.lock()).clone());
    }
}
