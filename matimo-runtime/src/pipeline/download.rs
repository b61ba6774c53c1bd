//! A call whose reply is read as it arrives. It has not ended until the reading has.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use tracing::Instrument;

use super::ending::Record;
use super::invocation::Invocation;
use super::job::Job;
use crate::context::Context;
use crate::error::{Effect, Error, ErrorCode, Result};
use crate::execute::KeepsOpen;
use crate::reply::Reply;

pub(crate) struct Download {
    /// It has a body only if that was read whole, and then no secret has been removed from it yet.
    pub reply: Reply,
    /// What is called by name has its echoed secrets removed.
    pub must_redact: bool,
    pub max_bytes: usize,
    unread: Option<BoxStream<'static, Result<Bytes>>>,
    is_body_given: bool,
    timeout: Duration,
    record: Option<Record>,
}

impl Download {
    /// Takes every step of a call up to the head of its reply. A reply that `keeps_open` refuses is
    /// read whole and judged like any other.
    pub async fn start(mut invocation: Invocation, keeps_open: KeepsOpen) -> Result<Self> {
        let must_redact = invocation.options.redact_reply;
        let config = invocation.client().config();
        let (max_bytes, is_recorded) = (config.network.max_reply_bytes, config.recorder.is_some());
        invocation.options.keeps_open = (!is_recorded).then_some(keeps_open);
        let (mut job, arguments) = Job::new(invocation);
        let (span, timeout) = (job.record.span.clone(), job.setup.timeout());
        let mut outcome = Context::enter(None, pin!(job.run(arguments)).instrument(span)).await;
        let unread = outcome.as_mut().ok().and_then(|output| output.unread.take());
        let (reply, mut record) = job.into_reply(outcome);
        let is_streamed = |reply: &Reply| keeps_open(reply.headers(), reply.tool.definition());
        match reply.and_then(|reply| if is_streamed(&reply) { Ok(reply) } else { reply.checked() }) {
            Ok(reply) => {
                record.effect = Effect::Applied;
                Ok(Self { reply, must_redact, max_bytes, unread, is_body_given: false, timeout, record: Some(record) })
            }
            Err(error) => {
                record.end(Err(&error));
                Err(error)
            }
        }
    }

    /// The next bytes, or `None` after the last.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        let Some(chunks) = &mut self.unread else {
            let body = Some(self.reply.body.bytes()).filter(|body| !body.is_empty() && !self.is_body_given);
            self.is_body_given = true;
            return Ok(body.map(Bytes::copy_from_slice));
        };
        let silent = |_| {
            let message = format!("`{}` sent nothing for {} ms", self.reply.tool.name(), self.timeout.as_millis());
            Err(Error::new(ErrorCode::Timeout, message))
        };
        let chunk = tokio::time::timeout(self.timeout, chunks.try_next()).await.unwrap_or_else(silent);
        chunk.map_err(|error| self.reply.failure(error))
    }

    /// Ends the call. If this is never reached, the after-hooks see that it was dropped.
    pub fn end(&mut self, result: Result<(), &Error>) {
        self.unread = None;
        if let Some(record) = self.record.take() {
            record.end(result.map(|()| self.reply.status));
        }
    }
}
