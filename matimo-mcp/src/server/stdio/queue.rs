//! The requests that have been read and not yet answered.
//!
//! A client may write many requests before it reads any result. A request is small and its result
//! may be large, so requests wait here until there is room for their results.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use rmcp::model::{ClientRequest, JsonRpcRequest, RequestId};

use crate::server::{lock, message};

const MAX_RUNNING: usize = 256;
/// Past this, no more input is read.
const MAX_WAITING_BYTES: usize = 32 << 20;
/// About what a request takes in memory beside its text.
const REQUEST_OVERHEAD_BYTES: usize = 1024;

/// Where a reply goes: on a line of its own, or among those of a batch.
#[derive(Clone, Default)]
pub struct ReplyTo(Option<Arc<Mutex<Vec<Vec<u8>>>>>);

impl ReplyTo {
    pub fn batch() -> Self {
        Self(Some(Arc::default()))
    }

    /// The line to write. A batch has one when its last clone is finished.
    pub fn finish(self, reply: Option<Vec<u8>>) -> Option<Vec<u8>> {
        let Some(batch) = self.0 else { return reply };
        lock(&batch).extend(reply);
        message::join_batch(&lock(&Arc::into_inner(batch)?))
    }
}

type Request = JsonRpcRequest<ClientRequest>;

struct Waiting {
    request: Request,
    reply_to: ReplyTo,
    bytes: usize,
}

#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<Waiting>,
    waiting_bytes: usize,
    running: HashMap<RequestId, ReplyTo>,
}

impl Queue {
    pub fn push(&mut self, request: Request, length: usize, reply_to: ReplyTo) {
        let waiting = Waiting { bytes: length + REQUEST_OVERHEAD_BYTES, request, reply_to };
        self.waiting_bytes += waiting.bytes;
        // A client that gets no answer to a ping takes the server for dead.
        if is_ping(&waiting.request) { self.waiting.push_front(waiting) } else { self.waiting.push_back(waiting) }
    }

    pub fn is_full(&self) -> bool {
        self.waiting_bytes >= MAX_WAITING_BYTES
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The next request, if it may start. One that reuses the id of a running request waits for
    /// that one, since rmcp would answer only one of the two.
    pub fn start_next(&mut self) -> Option<Request> {
        let next = &self.waiting.front()?.request;
        if (self.running.len() >= MAX_RUNNING && !is_ping(next)) || self.running.contains_key(&next.id) {
            return None;
        }
        let Waiting { request, reply_to, .. } = self.remove_waiting(0)?;
        self.running.insert(request.id.clone(), reply_to);
        Some(request)
    }

    /// Forgets a request that has been answered or cancelled.
    pub fn remove(&mut self, id: &RequestId) -> Option<ReplyTo> {
        self.running.remove(id).or_else(|| {
            let position = self.waiting.iter().position(|waiting| waiting.request.id == *id)?;
            Some(self.remove_waiting(position)?.reply_to)
        })
    }

    /// Forgets the next request that has not started.
    pub fn abandon_next(&mut self) -> Option<(RequestId, ReplyTo)> {
        self.remove_waiting(0).map(|waiting| (waiting.request.id, waiting.reply_to))
    }

    fn remove_waiting(&mut self, position: usize) -> Option<Waiting> {
        self.waiting.remove(position).inspect(|waiting| self.waiting_bytes -= waiting.bytes)
    }
}

fn is_ping(request: &Request) -> bool {
    matches!(request.request, ClientRequest::PingRequest(_))
}
