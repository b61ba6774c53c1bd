//! Telling the log and the after-hooks how a call ended, even if it was dropped.

use std::time::Instant;

use tracing::Span;

use crate::call_info::CallInfo;
use crate::client::Client;
use crate::error::{Effect, Error, Question, Repeat};
use crate::hooks::{Ending, Outcome};
use crate::telemetry;

pub(super) struct Record {
    pub span: Span,
    /// What the call would leave behind if it were dropped now.
    pub effect: Effect,
    /// The call has not ended: it will be made again once its approver has answered.
    pub is_deferred: bool,
    call: CallInfo,
    client: Client,
    started: Instant,
    attempts: u32,
    /// How many of them surely reached nothing.
    unsent_attempts: u32,
    is_in_attempt: bool,
    is_closed: bool,
}

impl Record {
    pub fn start(call: CallInfo, client: Client) -> Self {
        let (span, started) = (telemetry::call_span(&call), Instant::now());
        Self {
            span,
            effect: Effect::None,
            is_deferred: false,
            call,
            client,
            started,
            attempts: 0,
            unsent_attempts: 0,
            is_in_attempt: false,
            is_closed: false,
        }
    }

    /// Gives the number of earlier attempts.
    pub fn begin_attempt(&mut self) -> u32 {
        self.effect = Effect::Unknown;
        self.is_in_attempt = true;
        self.attempts += 1;
        self.attempts - 1
    }

    /// A connection that was never made sent nothing, and a handler that asks for approval has done nothing.
    pub fn end_attempt(&mut self, error: &Error) {
        let is_unsent = (error.0.repeat == Repeat::Safely && error.status().is_none())
            || matches!(error.0.question.as_deref(), Some(Question::Wanted(_)));
        self.unsent_attempts += u32::from(std::mem::take(&mut self.is_in_attempt) && is_unsent);
    }

    /// Closes the record of a call that was only decided or rendered.
    pub fn discard(&mut self) {
        self.is_closed = true;
    }

    pub fn end(mut self, result: Result<u16, &Error>) {
        match result {
            Err(error) if self.is_deferred => self.report(Ending::Deferred, Some(error), None, Effect::None),
            Ok(status) => self.report(Ending::Succeeded, None, Some(status), Effect::Applied),
            Err(error) => self.report(Ending::of(error), Some(error), error.status(), error.effect()),
        }
    }

    fn report(&mut self, ending: Ending, error: Option<&Error>, status: Option<u16>, effect: Effect) {
        self.is_closed = true;
        let effect = if self.call.definition().read_only { Effect::None } else { effect };
        let (attempts, may_have_been_sent) = (self.attempts, self.attempts > self.unsent_attempts);
        let outcome =
            Outcome { ending, error, status, effect, attempts, may_have_been_sent, duration: self.started.elapsed() };
        let hooks = if ending == Ending::Deferred {
            tracing::info!(parent: &self.span, "waiting for approval");
            &self.client.config().hooks.on_deferred
        } else {
            telemetry::end_call_span(&self.span, &self.call, &outcome);
            &self.client.config().hooks.after
        };
        hooks.iter().for_each(|hook| hook(&self.call, &outcome));
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if !self.is_closed {
            self.report(Ending::Dropped, None, None, self.effect);
        }
    }
}
