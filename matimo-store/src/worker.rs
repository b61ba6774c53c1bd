//! The thread that owns a store's connection.
//!
//! An async connection works only while the runtime that opened it runs, and a client may serve
//! several runtimes and blocking calls. Requests that arrive together share one round trip or commit.

use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use matimo_runtime::__private::unpoisoned;
use matimo_runtime::{BoxFuture, Store, StoreError};
use tokio::sync::oneshot;

/// How long a connection waits for its server, or for another process's lock.
pub(crate) const IO_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a request may take in all, with its time in the queue and any lookup of a host's name.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// After a slow failure, requests fail at once for this long. Otherwise calls that queue for one key
/// would each wait out a timeout, one after another.
const PAUSE: Duration = Duration::from_secs(1);
const SLOW: Duration = Duration::from_millis(100);
const MAX_BATCH: usize = 256;
/// A value that lives longer never expires, so that no backend's clock overflows.
const MAX_TTL: Duration = Duration::from_secs(1000 * 365 * 24 * 3600);

pub(crate) enum Operation {
    Get { key: String },
    Swap { key: String, expected: Option<Vec<u8>>, new: Option<Vec<u8>>, ttl_ms: Option<i64> },
}

pub(crate) enum Answer {
    Value(Option<Vec<u8>>),
    Swapped(bool),
}

pub(crate) trait Backend: Send + 'static {
    /// Runs the operations in order, and gives one result for each or an error for all.
    fn run(&mut self, operations: &[Operation]) -> Result<Vec<Result<Answer, String>>, String>;
}

type Request = (Operation, oneshot::Sender<Result<Answer, String>>);

/// The thread ends when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Worker {
    /// The store, as errors name it.
    pub name: Arc<str>,
    requests: mpsc::Sender<Request>,
    slow_failure: Arc<Mutex<Option<(Instant, String)>>>,
}

impl Worker {
    pub fn start(name: String, backend: impl Backend) -> std::io::Result<Self> {
        let (requests, queue) = mpsc::channel();
        std::thread::Builder::new().name("matimo-store".into()).spawn(move || serve(backend, &queue))?;
        Ok(Self { name: name.into(), requests, slow_failure: Arc::default() })
    }

    async fn request(&self, operation: Operation) -> Result<Answer, StoreError> {
        if let Some((_, problem)) = unpoisoned(self.slow_failure.lock()).as_ref().filter(|(at, _)| at.elapsed() < PAUSE)
        {
            return Err(problem.as_str().into());
        }
        let (started, (sender, answer)) = (Instant::now(), oneshot::channel());
        // If the thread is gone, the sender is dropped here, which the match reports.
        let _ = self.requests.send((operation, sender));
        let cause = match tokio::time::timeout(REQUEST_TIMEOUT, answer).await {
            Ok(Ok(Ok(answer))) => return Ok(answer),
            Ok(Ok(Err(cause))) => cause,
            Ok(Err(_)) => "its thread has stopped".to_owned(),
            Err(_) => format!("no answer in {} s", REQUEST_TIMEOUT.as_secs()),
        };
        let problem = format!("{}: {cause}", self.name);
        if started.elapsed() >= SLOW {
            *unpoisoned(self.slow_failure.lock()) = Some((Instant::now(), problem.clone()));
        }
        Err(problem.into())
    }
}

fn serve(mut backend: impl Backend, queue: &mpsc::Receiver<Request>) {
    while let Ok(first) = queue.recv() {
        let batch = [first].into_iter().chain(queue.try_iter()).take(MAX_BATCH);
        // A caller that has given up was told that nothing happened.
        let (operations, senders): (Vec<_>, Vec<_>) = batch.filter(|(_, sender)| !sender.is_closed()).unzip();
        if operations.is_empty() {
            continue;
        }
        let answers = backend.run(&operations);
        let answers = answers.unwrap_or_else(|cause| senders.iter().map(|_| Err(cause.clone())).collect());
        senders.into_iter().zip(answers).for_each(|(sender, answer)| drop(sender.send(answer)));
    }
}

impl Store for Worker {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>, StoreError>> {
        Box::pin(async {
            match self.request(Operation::Get { key: key.to_owned() }).await? {
                Answer::Value(value) => Ok(value),
                Answer::Swapped(_) => unreachable!("a read is answered with a value"),
            }
        })
    }

    fn compare_and_swap<'a>(
        &'a self,
        key: &'a str,
        expected: Option<&'a [u8]>,
        new: Option<&'a [u8]>,
        ttl: Option<Duration>,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        let swap = Operation::Swap {
            key: key.to_owned(),
            expected: expected.map(Vec::from),
            new: new.filter(|_| ttl != Some(Duration::ZERO)).map(Vec::from),
            ttl_ms: ttl.filter(|ttl| *ttl <= MAX_TTL).map(|ttl| ttl.as_nanos().div_ceil(1_000_000) as i64),
        };
        Box::pin(async { Ok(matches!(self.request(swap).await?, Answer::Swapped(true))) })
    }
}

/// Implements `Store` and `Debug` for a struct around a [`Worker`].
macro_rules! store_on_worker {
    ($store:ident) => {
        impl matimo_runtime::Store for $store {
            fn get<'a>(
                &'a self,
                key: &'a str,
            ) -> matimo_runtime::BoxFuture<'a, Result<Option<Vec<u8>>, matimo_runtime::StoreError>> {
                self.0.get(key)
            }

            fn compare_and_swap<'a>(
                &'a self,
                key: &'a str,
                expected: Option<&'a [u8]>,
                new: Option<&'a [u8]>,
                ttl: Option<std::time::Duration>,
            ) -> matimo_runtime::BoxFuture<'a, Result<bool, matimo_runtime::StoreError>> {
                self.0.compare_and_swap(key, expected, new, ttl)
            }
        }

        impl std::fmt::Debug for $store {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($store)).field(&self.0.name).finish()
            }
        }
    };
}
pub(crate) use store_on_worker;
