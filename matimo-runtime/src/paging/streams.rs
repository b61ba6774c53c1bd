//! Lazy streams of pages and items.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;

use super::items::new_items;
use super::pager::Pager;
use crate::blocking;
use crate::call::{Call, Paged};
use crate::error::Result;
use crate::reply::Response;

impl<O, I> Call<O, Paged<I>> {
    /// Every page from this call's on. Each is requested when the stream is asked for it.
    pub fn pages(self) -> Pages<O> {
        Pages { pager: Pager::new(self.into_invocation()), output: PhantomData }
    }

    /// Every item of every page from this call's on.
    ///
    /// ```no_run
    /// # async fn list(tool: matimo_runtime::Tool) -> matimo_runtime::Result<()> {
    /// let mut issues = tool.execute(matimo_runtime::json!({"state": "open"})).items();
    /// while let Some(issue) = issues.next().await {
    ///     println!("{}", issue?["title"]);
    /// }
    /// # Ok(()) }
    /// ```
    pub fn items(self) -> Items<I> {
        // Only the items need to fit their type.
        let first = self.configure(|options| options.decoders.output = None);
        Items { pager: Pager::new(first.into_invocation()), ready: VecDeque::new() }
    }
}

/// The pages of a listing. The stream ends after an error, and a listing that would never end, or
/// that ends before it is whole, is an error.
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

/// The items of a listing. The stream ends after an error, and a listing that would never end, or
/// that ends before it is whole, is an error.
#[must_use = "a stream does nothing until it is read"]
pub struct Items<I> {
    pager: Pager,
    ready: VecDeque<Result<I>>,
}

impl<I> Unpin for Items<I> {}

impl<I: 'static> Stream for Items<I> {
    type Item = Result<I>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        while self.ready.is_empty() {
            let Some(reply) = ready!(self.pager.poll(context)).transpose()? else {
                return Poll::Ready(None);
            };
            for (index, json) in (reply.repeated_items()..).zip(new_items(&reply)?) {
                let item = reply.decode_item(json, index);
                let is_last = item.is_err();
                self.ready.push_back(item);
                if is_last {
                    self.pager.stop();
                    break;
                }
            }
        }
        Poll::Ready(self.ready.pop_front())
    }
}

/// What both streams offer, so that a caller needs no futures crate.
macro_rules! stream_methods {
    ($stream:ident<$type:ident>, $item:ty) => {
        impl<$type: Send + 'static> $stream<$type> {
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
            ///
            /// # Errors
            /// The first error in the stream. What was read before it is dropped.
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
