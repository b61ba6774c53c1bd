//! Server-sent events, typed by the definition.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use matimo_spec::Definition;
use matimo_types::json_text;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::reading::{Decoder, Reading, stream_methods};
use crate::call::Call;
use crate::error::Result;
use crate::pipeline::Download;
use crate::reply::events::{EventReader, RawEvent};
use crate::reply::{Body, MediaType, check};
use crate::secret::Redactor;

/// One server-sent event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<T = Value> {
    /// Its name, which is `message` unless the server gave one.
    pub name: String,
    /// The last id that the server has given, which it may take to resume the stream.
    pub id: Option<String>,
    /// Its data, as the `items` of the tool's `output_schema` describe it. Data that is not JSON is a string.
    pub data: T,
    json: String,
}

impl<T> Event<T> {
    /// Its data as JSON text, which keeps the numbers that are too long for a `Value`.
    pub fn json(&self) -> &str {
        &self.json
    }
}

impl<T: Send + 'static, P> Call<Vec<T>, P> {
    /// The reply's server-sent events as they arrive. The timeout limits each silence instead of
    /// the whole, and nothing is retried once the reply has begun.
    pub fn events(self) -> Events<T> {
        Events(Reading::new::<Typed<T>>(self.into_invocation(), is_event_stream))
    }
}

impl<P> Call<Value, P> {
    /// The reply's server-sent events as they arrive, with their data as JSON. The timeout limits
    /// each silence instead of the whole, and nothing is retried once the reply has begun.
    ///
    /// ```no_run
    /// # async fn watch(tool: matimo_runtime::Tool) -> matimo_runtime::Result<()> {
    /// let mut events = tool.execute(matimo_runtime::json!({})).events();
    /// while let Some(event) = events.next().await {
    ///     println!("{}", event?.data);
    /// }
    /// # Ok(()) }
    /// ```
    pub fn events(self) -> Events {
        Events(Reading::new::<Typed<Value>>(self.into_invocation(), is_event_stream))
    }
}

fn is_event_stream(headers: &HeaderMap, _: &Definition) -> bool {
    MediaType::of(headers).is_event_stream() && check::remaining_coding(headers).is_none()
}

/// A reply's events. The call is made when the stream is first read, and ends with the stream,
/// which is over after an error. Dropping it closes the connection.
#[must_use = "a stream does nothing until it is read"]
pub struct Events<T = Value>(Reading<Event<T>>);

impl<T: Send> Events<T> {
    stream_methods!(Event<T>);
}

impl<T> Stream for Events<T> {
    type Item = Result<Event<T>>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.items.as_mut().poll_next(context)
    }
}

struct Typed<T>(Source, PhantomData<fn() -> T>);

enum Source {
    Events(Box<EventReader>),
    /// A whole array, as a mock gives it.
    Array(std::vec::IntoIter<String>),
    /// The reply is neither.
    Other,
}

impl<T: Send + 'static> Decoder for Typed<T> {
    type Item = Event<T>;

    fn new(download: &Download) -> Self {
        Self(Source::new(download), PhantomData)
    }

    async fn next(&mut self, download: &mut Download) -> Result<Option<Event<T>>> {
        let Some(RawEvent { name, id, json }) = self.0.next(download).await? else { return Ok(None) };
        let data = download.reply.decode_event(&json)?;
        Ok(Some(Event { name, id, data, json }))
    }

    fn has_ended(&self) -> bool {
        matches!(&self.0, Source::Events(reader) if reader.has_ended())
    }
}

impl Source {
    fn new(Download { reply, max_bytes, .. }: &Download) -> Self {
        let definition = reply.tool.definition();
        if is_event_stream(reply.headers(), definition) || matches!(reply.body, Body::Empty) {
            return Self::Events(EventReader::new(definition, *max_bytes).into());
        }
        let items = json_text::items(reply.body.raw()).filter(|_| definition.events().is_some());
        items.map_or(Self::Other, |items| Self::Array(Vec::from_iter(items.into_iter().map(str::to_owned)).into_iter()))
    }

    async fn next(&mut self, download: &mut Download) -> Result<Option<RawEvent>> {
        let reader = match self {
            Self::Events(reader) => reader,
            Self::Array(items) => {
                return Ok(items.next().map(|json| RawEvent { name: "message".into(), id: None, json }));
            }
            Self::Other => return Err(download.reply.malformed(check::NOT_EVENTS)),
        };
        loop {
            match reader.next().map_err(|fault| download.reply.event_error(fault))? {
                Some(mut event) if download.must_redact => {
                    let redactor = Redactor::for_data(download.reply.secrets());
                    redactor.json(&mut event.json);
                    event.id.iter_mut().chain([&mut event.name]).for_each(|text| redactor.for_structure().text(text));
                    return Ok(Some(event));
                }
                None if !reader.has_ended() => {}
                event => return Ok(event),
            }
            reader.push(download.chunk().await?).map_err(|fault| download.reply.event_error(fault))?;
        }
    }
}
