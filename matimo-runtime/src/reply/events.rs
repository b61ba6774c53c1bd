//! Reading server-sent events.

use std::convert::Infallible;
use std::sync::mpsc;
use std::task::Poll;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use matimo_spec::{Definition, EventStream, Kind};
use matimo_types::json_text;
use sse_stream::{Sse, SseByteStream};

/// An event whose data is JSON text.
pub(crate) struct RawEvent {
    pub name: String,
    pub id: Option<String>,
    pub json: String,
}

/// Why events end before their end.
pub(crate) enum Fault {
    /// What is wrong, worded to follow "the reply".
    Malformed(String),
    /// The data of an event that reports a failure.
    Reported(String),
}

/// Takes a reply's bytes, and gives its events as they become whole.
pub(crate) struct EventReader {
    input: mpsc::Sender<Bytes>,
    parser: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    rules: EventStream,
    /// The definition says that the data is text, even where it looks like JSON.
    is_text: bool,
    max_bytes: usize,
    unfinished: Unfinished,
    last_id: Option<String>,
    is_input_closed: bool,
    has_ended: bool,
}

/// The parser has no limit, and drops an event that breaks off, so we count what it is holding.
#[derive(Default)]
struct Unfinished {
    event_bytes: usize,
    line_bytes: usize,
    is_comment: bool,
    follows_cr: bool,
    /// JSON without `data:` before it, which the parser skips. Some services report a failure so.
    bare_json: Vec<u8>,
    is_in_bare_json: bool,
}

impl EventReader {
    pub fn new(definition: &Definition, max_bytes: usize) -> Self {
        let (input, chunks) = mpsc::channel();
        let chunks = stream::poll_fn(move |_| match chunks.try_recv() {
            Ok(chunk) => Poll::Ready(Some(Ok::<Bytes, Infallible>(chunk))),
            Err(_) => Poll::Pending,
        });
        let output = definition.output.as_ref().map(|output| &definition.resolve(output).kind);
        let usual_rules = || EventStream { error_events: vec!["error".to_owned()], ..EventStream::default() };
        Self {
            input,
            parser: SseByteStream::new(chunks).boxed(),
            rules: definition.events().cloned().unwrap_or_else(usual_rules),
            is_text: matches!(output, Some(Kind::Array(item)) if definition.resolve(item).kind == Kind::String),
            max_bytes,
            unfinished: Unfinished::default(),
            last_id: None,
            is_input_closed: false,
            has_ended: false,
        }
    }

    /// The next bytes, or `None` after the last.
    pub fn push(&mut self, chunk: Option<Bytes>) -> Result<(), Fault> {
        self.is_input_closed = chunk.is_none();
        if self.unfinished.add(chunk.as_deref().unwrap_or_default()) > self.max_bytes {
            return Err(Fault::Malformed(format!("has an event over the limit of {} bytes", self.max_bytes)));
        }
        // Some servers close without the blank line that ends an event. The parser holds the receiver.
        let _always_open = self.input.send(chunk.unwrap_or(Bytes::from_static(b"\n\n")));
        Ok(())
    }

    /// Whether the last event has been given.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The next event, or `None` if there has been the last one or more bytes are needed.
    pub fn next(&mut self) -> Result<Option<RawEvent>, Fault> {
        let malformed = |problem: &str| Err(Fault::Malformed(problem.to_owned()));
        while !self.has_ended {
            let Some(block) = self.parser.next().now_or_never().flatten() else { break };
            let Ok(Sse { event, data, id, .. }) = block else { return malformed("has an event that is not UTF-8") };
            let name = event.filter(|name| !name.is_empty()).unwrap_or_else(|| "message".to_owned());
            if self.rules.error_events.contains(&name) {
                return Err(Fault::Reported(data.unwrap_or_default()));
            }
            if self.is_input_closed && data.as_ref().is_some_and(|data| self.is_surely_whole(data)) {
                self.unfinished.event_bytes = 0;
            } else if self.is_input_closed {
                break;
            }
            self.last_id = id.or(self.last_id.take());
            let is_marker = data.is_some() && data == self.rules.end_data;
            self.has_ended = is_marker || self.rules.end_events.contains(&name);
            if let Some(data) = data.filter(|_| !is_marker && !self.rules.skip_events.contains(&name)) {
                let json = json_text::or_quoted(data.into(), !self.is_text).into_owned();
                return Ok(Some(RawEvent { name, id: self.last_id.clone(), json }));
            }
        }
        let Unfinished { bare_json, is_in_bare_json, .. } = &self.unfinished;
        if !bare_json.is_empty() && (self.is_input_closed || !is_in_bare_json) {
            return Err(Fault::Reported(String::from_utf8_lossy(bare_json).into_owned()));
        }
        if self.is_input_closed && !self.has_ended {
            if self.unfinished.event_bytes > 0 {
                return malformed("breaks off inside an event");
            }
            if self.rules.end_data.is_some() || !self.rules.end_events.is_empty() {
                return malformed("breaks off before its last event");
            }
            self.has_ended = true;
        }
        Ok(None)
    }

    fn is_surely_whole(&self, data: &str) -> bool {
        self.rules.end_data.as_deref() == Some(data) || (data.starts_with(['{', '[']) && json_text::is_valid(data))
    }

    /// The data of all the events in a whole reply, as a JSON array.
    pub fn collect(mut self, reply: Bytes) -> Result<String, Fault> {
        let mut all = Vec::new();
        for chunk in [Some(reply), None] {
            self.push(chunk)?;
            while let Some(event) = self.next()? {
                all.push(event.json);
            }
        }
        Ok(format!("[{}]", all.join(",")))
    }
}

impl Unfinished {
    /// Counts a chunk, and gives the most bytes that were held during it.
    fn add(&mut self, mut chunk: &[u8]) -> usize {
        let mut most = 0;
        while let Some(&first) = chunk.first() {
            let length = memchr::memchr2(b'\r', b'\n', chunk).unwrap_or(chunk.len());
            match (std::mem::replace(&mut self.follows_cr, first == b'\r'), first) {
                (true, b'\n') => {}
                (_, b'\r' | b'\n') if self.line_bytes == 0 => (self.event_bytes, self.is_in_bare_json) = (0, false),
                (_, b'\r' | b'\n') => self.line_bytes = 0,
                _ => {
                    self.is_comment = if self.line_bytes == 0 { first == b':' } else { self.is_comment };
                    self.is_in_bare_json |= self.line_bytes == 0 && first == b'{';
                    if self.is_in_bare_json {
                        self.bare_json.extend_from_slice(&chunk[..length]);
                    }
                    self.line_bytes += length;
                    self.event_bytes += if self.is_comment { 0 } else { length };
                }
            }
            most = most.max(self.event_bytes).max(self.line_bytes).max(self.bare_json.len());
            chunk = &chunk[length.max(1)..];
        }
        most
    }
}
