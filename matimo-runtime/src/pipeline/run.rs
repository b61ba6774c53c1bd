//! The steps of a call, in order.

use std::pin::pin;

use tracing::Instrument;

use super::ending::Record;
use super::invocation::{Arguments, Invocation};
use super::job::{Job, Setup};
use crate::call_info::CallInfo;
use crate::context::Context;
use crate::error::{Effect, Result};
use crate::preview::Preview;
use crate::reply::{Output, Reply};

pub(crate) async fn run(invocation: Invocation) -> Result<Reply> {
    let (mut job, arguments) = Job::new(invocation);
    let span = job.record.span.clone();
    let steps = pin!(async move {
        let outcome = job.run(arguments).await;
        job.respond(outcome)
    });
    // Hooks, approvers and credential sources are not part of the handler whose step this may be.
    Context::enter(None, steps.instrument(span)).await
}

/// Validates and renders the call.
pub(crate) async fn dry_run(invocation: Result<Invocation>) -> Result<Preview> {
    let job = validated(invocation?).await?;
    job.preview().map_err(|error| error.redacted(&job.credentials.redactor()))
}

/// Validates and decides the call.
pub(crate) async fn decide(invocation: Result<Invocation>) -> Result<CallInfo> {
    let job = validated(invocation?).await?;
    job.decide().await;
    Ok(job.setup.call)
}

async fn validated(invocation: Invocation) -> Result<Job> {
    let (mut job, arguments) = Job::new(invocation);
    job.record.discard();
    job.validate(arguments).await.map_err(|error| error.redacted(&job.credentials.redactor()))?;
    Ok(job)
}

impl Job {
    pub(super) async fn run(&mut self, arguments: Arguments) -> Result<Output> {
        let client = self.setup.client.clone();
        // Whatever stops the call here, nothing has been sent.
        self.admit(arguments).await.map_err(|error| error.with_effect(Effect::None))?;
        if let Some(stub) = &client.config().stub {
            self.record.begin_attempt();
            return stub(&self.setup.call, self.preview()?);
        }
        self.fetch_secrets().await?;
        let outcome = self.send_with_retries().await;
        if let Some(record) = &client.config().recorder {
            record(&self.setup.call, self.preview().ok(), &outcome, self.credentials.secrets());
        }
        outcome
    }

    async fn admit(&mut self, arguments: Arguments) -> Result<()> {
        self.validate(arguments).await?;
        self.check_runnable()?;
        self.review().await?;
        let config = self.setup.client.config();
        // The real rendering refuses the same arguments, but only after a source has been asked for secrets.
        if !config.sources.is_empty() {
            self.preview()?;
        }
        for hook in &config.hooks.before_send {
            hook(self.setup.call.clone()).await?;
        }
        Ok(())
    }

    /// Finds what would stop the call in any case, before anyone is asked to approve it.
    fn check_runnable(&self) -> Result<()> {
        let Setup { tool, options, .. } = &self.setup;
        #[cfg(feature = "handlers")]
        if tool.definition().execution.needs_handler() && self.setup.client.config().stub.is_none() {
            crate::handler::Handler::find(tool, &self.setup.client)?;
        }
        match &options.parent {
            Some(parent) if !tool.definition().read_only => parent.permit_write(&format!("the step `{}`", tool.name())),
            _ => Ok(()),
        }
    }

    fn respond(self, outcome: Result<Output>) -> Result<Reply> {
        let must_redact = self.setup.options.redact_reply;
        let (reply, record) = self.into_reply(outcome);
        let mut result = reply.and_then(Reply::checked).and_then(Reply::decoded);
        if must_redact && let Ok(reply) = &mut result {
            reply.redact();
        }
        record.end(result.as_ref().map(|reply| reply.status));
        result
    }

    /// The reply as it came, and the record on which to end the call.
    pub(super) fn into_reply(self, outcome: Result<Output>) -> (Result<Reply>, Record) {
        let Self { setup: Setup { tool, call, options, .. }, credentials, record, .. } = self;
        if let Some(parent) = &options.parent {
            parent.keep_secrets(credentials.secrets());
            if !tool.definition().read_only {
                parent.note_write(&outcome, !tool.definition().idempotent);
            }
        }
        let result = match outcome {
            Err(error) => Err(error.for_tool(tool.definition()).redacted(&credentials.redactor())),
            Ok(output) => {
                let mut reply = Reply::new(output, tool, call.slots(), credentials.into_secrets());
                (reply.was_approved, reply.decoders) = (call.approval().is_some(), options.decoders);
                Ok(reply)
            }
        };
        (result, record)
    }
}
