//! The thread that passes events to the sink. Writes that start together share a sync.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};
use std::{io, mem};

use matimo_runtime::__private::unpoisoned;
use matimo_runtime::CleanupGuard;
use tokio::sync::oneshot;

use super::batch::Batch;
use super::event::Event;
use super::sink::AuditSink;

/// How long a call, or the log's destructor, waits for the sink.
const TIMEOUT: Duration = Duration::from_secs(10);
/// A sync costs more CPU than several calls do, so the writes that are under way share it in this many
/// groups. While one group waits, the others keep the program busy.
const GROUPS: usize = 4;
/// The longest that events wait for others to join them.
const COMMIT_DELAY: Duration = Duration::from_millis(1);
/// How long until events that no one waits for are synced, or tried again after a failure.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);
/// With this many events unwritten, calls are refused. Those under way may add as many again.
const MAX_BACKLOG: usize = 10_000;

type Condition = fn(&State) -> bool;
type Waiter = oneshot::Sender<Result<(), String>>;

/// Dropping it writes what is left.
pub(super) struct Queue {
    shared: Arc<Shared>,
    /// Disconnects when the thread has ended.
    ended: Mutex<mpsc::Receiver<()>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    events: Batch,
    waiters: Vec<Waiter>,
    /// Calls that may write, from their start to their ending.
    writes_under_way: usize,
    /// What the thread is waiting for, until it is woken. Waking it is a system call.
    awaited: Option<Condition>,
    guard: Option<CleanupGuard>,
    /// How many events the thread has taken and failed to write.
    failed: usize,
    lost: u64,
    is_closed: bool,
}

impl Queue {
    pub fn start(sink: impl AuditSink) -> io::Result<Self> {
        let (shared, (running, ended)) = (Arc::<Shared>::default(), mpsc::channel());
        let writer =
            Writer { sink: Box::new(sink), shared: shared.clone(), events: Batch::default(), unsynced_since: None };
        std::thread::Builder::new().name("matimo-audit".into()).spawn(move || {
            writer.run();
            drop(running);
        })?;
        Ok(Self { shared, ended: ended.into() })
    }

    pub fn is_backed_up(&self) -> bool {
        self.shared.lock().backlog() >= MAX_BACKLOG
    }

    /// Adds a call's ending, which no one waits for.
    pub fn push(&self, event: Event<'_>, is_write: bool) {
        let mut state = self.shared.lock();
        state.writes_under_way = state.writes_under_way.saturating_sub(is_write.into());
        state.add(event);
        state.guard.get_or_insert_with(CleanupGuard::hold);
        self.shared.release(state);
    }

    /// Waits until the start of a write, if one is given, and all earlier events are durable.
    pub async fn commit(&self, event: Option<Event<'_>>) -> Result<(), String> {
        let (waiter, outcome) = oneshot::channel();
        {
            let mut state = self.shared.lock();
            state.writes_under_way += usize::from(event.is_some());
            if !event.is_none_or(|event| state.add(event)) {
                return Err("too many events are waiting for it".to_owned());
            }
            state.waiters.push(waiter);
            self.shared.release(state);
        }
        match tokio::time::timeout(TIMEOUT, outcome).await {
            Ok(Ok(outcome)) => outcome,
            _ => Err(format!("it took over {} s", TIMEOUT.as_secs())),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.is_closed = true;
        self.shared.release(state);
        let _ = unpoisoned(self.ended.get_mut()).recv_timeout(TIMEOUT);
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.state.lock())
    }

    /// Unlocks the state, and wakes the thread if this is what it was waiting for.
    fn release(&self, mut state: MutexGuard<'_, State>) {
        if state.awaited.is_some_and(|condition| condition(&state)) {
            state.awaited = None;
            drop(state);
            self.changed.notify_one();
        }
    }

    fn wait_until(&self, condition: Condition, timeout: Duration) {
        let mut state = self.lock();
        state.awaited = Some(condition);
        // Once the condition has held, the wait is over, even if a later call undoes it.
        let goes_on = |state: &mut State| state.awaited.is_some() && !condition(state);
        unpoisoned(self.changed.wait_timeout_while(state, timeout, goes_on)).0.awaited = None;
    }
}

impl State {
    fn backlog(&self) -> usize {
        self.events.len() + self.failed
    }

    fn add(&mut self, mut event: Event<'_>) -> bool {
        if self.backlog() >= 2 * MAX_BACKLOG {
            self.lost += 1;
            return false;
        }
        event.lost_before = Some(mem::take(&mut self.lost)).filter(|lost| *lost > 0);
        self.events.push(&event);
        true
    }

    fn has_work(&self) -> bool {
        self.is_closed || !self.waiters.is_empty() || !self.events.is_empty()
    }

    fn is_group_full(&self) -> bool {
        self.is_closed || self.waiters.len() >= (self.writes_under_way / GROUPS).max(1)
    }
}

struct Writer {
    sink: Box<dyn AuditSink>,
    shared: Arc<Shared>,
    /// What has yet to be written.
    events: Batch,
    unsynced_since: Option<Instant>,
}

impl Writer {
    fn run(mut self) {
        loop {
            let State { waiters, guard, is_closed, .. } = self.next_batch();
            let is_overdue = self.unsynced_since.is_some_and(|since| since.elapsed() >= SYNC_INTERVAL);
            let store = std::panic::AssertUnwindSafe(|| self.store(is_closed || is_overdue || !waiters.is_empty()));
            let outcome =
                std::panic::catch_unwind(store).unwrap_or_else(|_| Err(io::Error::other("its sink panicked")));
            let outcome = outcome.map_err(|error| error.to_string());
            if let Err(error) = &outcome {
                tracing::error!(error = error.as_str(), unwritten = self.events.len(), "can't write the audit log");
            }
            self.shared.lock().failed = self.events.len();
            waiters.into_iter().for_each(|waiter| drop(waiter.send(outcome.clone())));
            drop(guard);
            if is_closed {
                return;
            }
        }
    }

    /// Waits for work, and moves the new events behind those that are left.
    fn next_batch(&mut self) -> State {
        let is_settled = self.events.is_empty() && self.unsynced_since.is_none();
        self.shared.wait_until(State::has_work, if is_settled { Duration::MAX } else { SYNC_INTERVAL });
        self.shared.wait_until(State::is_group_full, COMMIT_DELAY);
        let mut state = self.shared.lock();
        self.events.append(&mut state.events);
        let (waiters, guard) = (mem::take(&mut state.waiters), state.guard.take());
        State { waiters, guard, is_closed: state.is_closed, ..State::default() }
    }

    fn store(&mut self, must_sync: bool) -> io::Result<()> {
        if !self.events.is_empty() {
            self.sink.write(&self.events.texts()?)?;
            self.events.clear();
            self.unsynced_since.get_or_insert_with(Instant::now);
        }
        if must_sync && self.unsynced_since.take().is_some() { self.sink.sync() } else { Ok(()) }
    }
}
