//! The hooks that record calls.

use std::fmt;
use std::sync::Arc;

use matimo_runtime::{CallInfo, ClientBuilder, Error, Outcome, Result};

use super::event::Event;
use super::queue::Queue;
use super::sink::AuditSink;

/// An audit log, which several clients can share. Clones are cheap.
///
/// A call that may write waits until its start is durable, and is refused if that fails. Endings
/// are written moments later. Dropping the last clone, with the clients that have one, waits for them.
#[derive(Clone)]
pub struct AuditLog {
    queue: Arc<Queue>,
    keeps_arguments: bool,
}

impl AuditLog {
    /// Starts the thread that writes to `sink`.
    ///
    /// # Errors
    /// If the thread can't be started.
    pub fn new(sink: impl AuditSink) -> Result<Self> {
        Ok(Self { queue: Queue::start(sink)?.into(), keeps_arguments: false })
    }

    /// Whether to record the arguments themselves and errors' messages, which may quote them.
    /// By default the log has only the arguments' digest and errors' codes.
    #[must_use]
    pub fn keep_arguments(self, keep: bool) -> Self {
        Self { keeps_arguments: keep, ..self }
    }

    /// Waits until every event so far is durable. Call it before the program exits if the client is
    /// never dropped, as the default client is not.
    ///
    /// # Errors
    /// If the sink fails, or takes over 10 s.
    pub async fn flush(&self) -> Result<()> {
        self.queue.commit(None).await.map_err(|cause| Error::failed(format!("can't write the audit log: {cause}")))
    }

    async fn record_start(self, call: CallInfo) -> Result<()> {
        let recorded = match call.definition().read_only {
            _ if self.queue.is_backed_up() => Err("too many events are waiting for it".to_owned()),
            true => Ok(()),
            false => self.queue.commit(Some(Event::started(&call, self.keeps_arguments))).await,
        };
        recorded.map_err(|cause| {
            Error::failed(format!("`{}` was not sent, since the audit log can't be written: {cause}", call.tool()))
        })
    }

    fn record_end(&self, call: &CallInfo, outcome: &Outcome<'_>) {
        self.queue.push(Event::ended(call, outcome, self.keeps_arguments), !call.definition().read_only);
    }
}

impl fmt::Debug for AuditLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AuditLog").field("keeps_arguments", &self.keeps_arguments).finish_non_exhaustive()
    }
}

/// Adds [`audit`](Self::audit) to a client's builder.
pub trait AuditExt {
    /// Records every call of the client in `log`.
    #[must_use]
    fn audit(self, log: AuditLog) -> Self;
}

impl AuditExt for ClientBuilder {
    fn audit(self, log: AuditLog) -> Self {
        let (starting, deferring) = (log.clone(), log.clone());
        let builder = self
            .on_deferred(move |call, outcome| deferring.record_end(call, outcome))
            .after(move |call, outcome| log.record_end(call, outcome));
        // Behind the budgets, wherever they are added, so that a call that they refuse has not started.
        builder.on_build(|builder, _| {
            Ok(builder.on_build(|builder, _| Ok(builder.before_send(move |call| starting.clone().record_start(call)))))
        })
    }
}
