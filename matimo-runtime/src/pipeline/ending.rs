//! Telling the log and the after-hooks how a call ended, even if it was dropped.

use std::time::Instant;

use tracing::Span;

use crate::call_info::CallInfo;
use crate::client::Client;
use crate::error::{Effect, Error};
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
    is_closed: bool,
}

impl Record {
    pub fn start(call: CallInfo, client: Client) -> Self {
        let (span, started) = (telemetry::call_span(&call), Instant::now());
        Self { span, effect: Effect::None, is_deferred: false, call, client, started, attempts: 0, is_closed: false }
    }

    /// Gives the number of earlier attempts.
    pub fn begin_attempt(&mut self) -> u32 {
        self.effect = Effect::Unknown;
        self.attempts += 1;
        self.attempts - 1
    }

    /// Closes the record of a call that was only decided or rendered.
    pub fn discard(&mut self) {
        self.is_closed = true;
    }

    pub fn end(mut self, result: Result<u16, &Error>) {
        match result {
            _ if self.is_deferred => tracing::info!(parent: &self.span, "waiting for approval"),
            Ok(status) => self.report(Ending::Succeeded, None, Some(status), Effect::Applied),
            Err(error) => self.report(Ending::of(error), Some(error), error.status(), error.effect()),
        }
        self.is_closed = true;
    }

    fn report(&mut self, ending: Ending, error: Option<&Error>, status: Option<u16>, effect: Effect) {
        self.is_closed = true;
        let effect = if self.call.definition().read_only { Effect::None } else { effect };
        let outcome =
            Outcome { ending, error, status, effect, attempts: self.attempts, duration: self.started.elapsed() };
        telemetry::end_call_span(&self.span, &self.call, &outcome);
        self.client.config().hooks.after.iter().for_each(|hook| hook(&self.call, &outcome));
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if !self.is_closed {
            self.report(Ending::Dropped, None, None, self.effect);
        }
    }
}
