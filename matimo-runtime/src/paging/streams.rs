//! Lazy streams of pages and items.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;

use super::Paged;
use super::next::{self, Step};
use crate::pipeline::{self, Arguments, Invocation};
use crate::reply::Reply;
use crate::typed::{self, Data};
use crate::{BoxFuture, Call, Client, Error, Response, Result, approval, blocking};

const DEFAULT_MAX_PAGES: usize = 10_000;

impl<O, I> Call<O, Paged<I>> {
    /// Every page from this call's on. Each is requested when the stream is asked for it.
    pub fn pages(self) -> Pages<O> {
        Pages { pager: Pager::new(self.into_invocation()), output: PhantomData }
    }

    /// Every item of every page from this call's on.
    pub fn items(self) -> Items<I> {
        Items { pager: Pager::new(self.into_invocation()), ready: VecDeque::new() }
    }
}

/// The paging itself, which is the same for all tools.
struct Pager {
    /// The next request, or why there can't be one; `None` after the last page.
    next: Option<Result<Invocation>>,
    running: Option<(Invocation, BoxFuture<'static, Result<Reply>>)>,
    /// Fingerprints of the steps taken, and of the last page's items.
    steps: HashSet<u64>,
    last_items: Option<u64>,
    items_seen: u64,
    max_pages: usize,
}

impl Pager {
    fn new(mut first: Result<Invocation>) -> Self {
        if let Ok(first) = &mut first {
            // One listing has one client, whatever becomes of the default.
            first.options.client.get_or_insert_with(Client::current);
        }
        Self {
            next: Some(first),
            running: None,
            steps: HashSet::new(),
            last_items: None,
            items_seen: 0,
            max_pages: DEFAULT_MAX_PAGES,
        }
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<Reply>>> {
        if let Some(next) = self.next.take() {
            let mut request = next?;
            let kept = request.clone();
            // A link may hold a secret, so it is read before the reply is redacted.
            request.options.redact_reply = false;
            self.running = Some((kept, Box::pin(pipeline::run(request))));
        }
        let Some((_, future)) = &mut self.running else {
            return Poll::Ready(None);
        };
        let outcome = ready!(future.as_mut().poll(context));
        let Some((request, _)) = self.running.take() else {
            return Poll::Ready(None);
        };
        let mut reply = outcome?;
        let redact = request.options.redact_reply;
        if reply.tool.definition().pagination().is_some() {
            let count = self.count_new_items(&reply)?;
            self.next = self.following(request, &reply, count).transpose();
        }
        if redact {
            reply.redact();
        }
        Poll::Ready(Some(Ok(reply)))
    }

    fn fingerprint(&self, value: impl Hash) -> u64 {
        self.steps.hasher().hash_one(value)
    }

    /// A service that ignores a page number or offset would send its first page for ever.
    fn count_new_items(&mut self, reply: &Reply) -> Result<usize> {
        let items = next::items(reply)?;
        let fingerprint = (is_counted(reply) && !items.is_empty()).then(|| self.fingerprint(&items));
        if fingerprint.is_some() && fingerprint == self.last_items {
            return Err(stopped(reply, "the service sent the same page twice"));
        }
        self.last_items = fingerprint;
        self.items_seen += items.len() as u64;
        Ok(items.len())
    }

    fn following(&mut self, mut request: Invocation, reply: &Reply, count: usize) -> Result<Option<Invocation>> {
        let is_complete = is_counted(reply) && next::total(reply).is_some_and(|total| self.items_seen >= total);
        let Some(step) = next::step(reply)?.filter(|_| !is_complete) else {
            return match next::has_more(reply) {
                Some(true) if !is_complete => Err(stopped(reply, "the service says that there is more, but not where")),
                _ => Ok(None),
            };
        };
        if !self.steps.insert(self.fingerprint(&step)) {
            // Some services end a listing with an empty page that repeats its own cursor.
            return if count == 0 {
                Ok(None)
            } else {
                Err(stopped(reply, "the service pointed to a page that it had already sent"))
            };
        }
        if self.steps.len() >= self.max_pages {
            return Err(stopped(reply, &format!("there are more than {} pages", self.max_pages)));
        }
        let mut slots = reply.slots.clone();
        match step {
            Step::Argument(slot, value) => slots[slot] = Some(value),
            Step::Link(url) => request.options.page_url = Some(Box::new(url)),
        }
        request.arguments = Arguments::Slots(slots);
        // A page that had to ask was approved, and the rest are the same call. One that didn't ask approves nothing.
        let client = request.options.client.get_or_insert_with(Client::current);
        request.options.approved |= approval::reason_for(reply.tool.definition(), &reply.slots, client).is_some();
        Ok(Some(request))
    }
}

fn is_counted(reply: &Reply) -> bool {
    let source = reply.tool.definition().pagination().map(|pagination| &pagination.next);
    matches!(source, Some(matimo_spec::NextPage::Page(_) | matimo_spec::NextPage::Offset(_)))
}

fn stopped(reply: &Reply, reason: &str) -> Error {
    Error::failed(format!("stopped paging through `{}`: {reason}", reply.tool.name()))
}

/// The pages of a listing. The stream ends after an error, and a listing that would never end is
/// an error.
#[must_use = "a stream does nothing until it is read"]
pub struct Pages<O> {
    pager: Pager,
    output: PhantomData<fn() -> O>,
}

impl<O> Stream for Pages<O> {
    type Item = Result<Response<O>>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.pager.poll(context).map_ok(Response::new)
    }
}

/// The items of a listing. The stream ends after an error, and a listing that would never end is
/// an error.
#[must_use = "a stream does nothing until it is read"]
pub struct Items<I> {
    pager: Pager,
    ready: VecDeque<I>,
}

impl<I> Unpin for Items<I> {}

impl<I: Data> Stream for Items<I> {
    type Item = Result<I>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        while self.ready.is_empty() {
            let Some(reply) = ready!(self.pager.poll(context)).transpose()? else {
                return Poll::Ready(None);
            };
            for json in next::items(&reply)? {
                let mut item = I::blank();
                typed::decode(json, &mut item);
                self.ready.push_back(item);
            }
        }
        Poll::Ready(self.ready.pop_front().map(Ok))
    }
}

/// What both streams offer, so that a caller needs no futures crate.
macro_rules! stream_methods {
    ($stream:ident<$type:ident>, $item:ty) => {
        impl<$type: Data + Send> $stream<$type> {
            /// Fails instead of requesting more than this many pages; 10,000 by default.
            pub fn max_pages(mut self, pages: usize) -> Self {
                self.pager.max_pages = pages;
                self
            }

            /// The next one, or `None` at the end.
            pub async fn next(&mut self) -> Option<Result<$item>> {
                std::future::poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await
            }

            /// All the rest.
            pub async fn all(mut self) -> Result<Vec<$item>> {
                let mut all = Vec::new();
                while let Some(next) = self.next().await {
                    all.push(next?);
                }
                Ok(all)
            }

            /// The stream as an iterator that blocks this thread for each page.
            pub fn blocking(mut self) -> impl Iterator<Item = Result<$item>> {
                std::iter::from_fn(move || blocking::wait(async { self.next().await.transpose() }).transpose())
            }
        }
    };
}

stream_methods!(Pages<O>, Response<O>);
stream_methods!(Items<I>, I);
