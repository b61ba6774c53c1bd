//! The thread that passes events to the sink. All that arrive during one sync share the next.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};

use matimo_runtime::__private::unpoisoned;
use matimo_runtime::CleanupGuard;
use tokio::sync::oneshot;

use super::event::Event;
use super::sink::AuditSink;

/// How long a call, or the log's destructor, waits for the sink.
const TIMEOUT: Duration = Duration::from_secs(10);
/// How long events that no one waits for gather before they are written.
const LINGER: Duration = Duration::from_millis(1);
/// How long until they are synced, or tried again after a failure.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);
/// A sync costs more CPU than several calls do. So once this many calls have shared one, the next
/// waits this long for more to join it. With fewer callers, the wait would leave the program idle.
const BUSY_WAITERS: usize = 100;
const COMMIT_DELAY: Duration = Duration::from_micros(500);
/// With this many events unwritten, calls are refused. Those under way may add as many again.
const MAX_BACKLOG: usize = 10_000;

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
    events: Vec<Event>,
    waiters: Vec<Waiter>,
    guard: Option<CleanupGuard>,
    /// How many events the thread has taken and failed to write.
    failed: usize,
    lost: u64,
    is_closed: bool,
}

impl Queue {
    pub fn start(sink: impl AuditSink) -> io::Result<Self> {
        let (shared, (running, ended)) = (Arc::<Shared>::default(), mpsc::channel());
        let writer = Writer { sink: Box::new(sink), shared: shared.clone(), events: Vec::new(), unsynced_since: None };
        std::thread::Builder::new().name("matimo-audit".into()).spawn(move || {
            writer.run();
            drop(running);
        })?;
        Ok(Self { shared, ended: ended.into() })
    }

    pub fn is_backed_up(&self) -> bool {
        self.shared.lock().backlog() >= MAX_BACKLOG
    }

    /// Adds an event that no one waits for.
    pub fn push(&self, event: Event) {
        let mut state = self.shared.lock();
        state.add(event);
        if state.guard.is_none() {
            state.guard = Some(CleanupGuard::hold());
            drop(state);
            self.shared.changed.notify_one();
        }
    }

    /// Waits until the event, and all before it, are durable.
    pub async fn commit(&self, event: Option<Event>) -> Result<(), String> {
        let (waiter, outcome) = oneshot::channel();
        let is_first = {
            let mut state = self.shared.lock();
            if !event.is_none_or(|event| state.add(event)) {
                return Err("too many events are waiting for it".to_owned());
            }
            state.waiters.push(waiter);
            state.waiters.len() == 1
        };
        if is_first {
            self.shared.changed.notify_one();
        }
        match tokio::time::timeout(TIMEOUT, outcome).await {
            Ok(Ok(outcome)) => outcome,
            _ => Err(format!("it took over {} s", TIMEOUT.as_secs())),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
        self.shared.changed.notify_one();
        let _ = unpoisoned(self.ended.get_mut()).recv_timeout(TIMEOUT);
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.state.lock())
    }
}

impl State {
    fn backlog(&self) -> usize {
        self.events.len() + self.failed
    }

    fn add(&mut self, mut event: Event) -> bool {
        if self.backlog() >= 2 * MAX_BACKLOG {
            self.lost += 1;
            return false;
        }
        event.lost_before = Some(std::mem::take(&mut self.lost)).filter(|lost| *lost > 0);
        self.events.push(event);
        true
    }

    fn is_urgent(&self) -> bool {
        self.is_closed || !self.waiters.is_empty()
    }
}

struct Writer {
    sink: Box<dyn AuditSink>,
    shared: Arc<Shared>,
    /// What has yet to be written.
    events: Vec<Event>,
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
            let is_busy = waiters.len() >= BUSY_WAITERS;
            waiters.into_iter().for_each(|waiter| drop(waiter.send(outcome.clone())));
            drop(guard);
            if is_closed {
                return;
            } else if is_busy {
                std::thread::sleep(COMMIT_DELAY);
            }
        }
    }

    /// Waits for work, and moves the new events behind those that are left.
    fn next_batch(&mut self) -> State {
        let Shared { changed, .. } = &*self.shared;
        let is_idle = |state: &mut State| state.events.is_empty() && !state.is_urgent();
        let state = match self.events.is_empty() && self.unsynced_since.is_none() {
            true => unpoisoned(changed.wait_while(self.shared.lock(), is_idle)),
            false => unpoisoned(changed.wait_timeout_while(self.shared.lock(), SYNC_INTERVAL, is_idle)).0,
        };
        let mut state = unpoisoned(changed.wait_timeout_while(state, LINGER, |state| !state.is_urgent())).0;
        self.events.append(&mut state.events);
        let (waiters, guard) = (std::mem::take(&mut state.waiters), state.guard.take());
        State { waiters, guard, is_closed: state.is_closed, ..State::default() }
    }

    fn store(&mut self, must_sync: bool) -> io::Result<()> {
        if !self.events.is_empty() {
            self.sink.write(&self.events)?;
            self.events.clear();
            self.unsynced_since.get_or_insert_with(Instant::now);
        }
        if must_sync && self.unsynced_since.take().is_some() { self.sink.sync() } else { Ok(()) }
    }
}
