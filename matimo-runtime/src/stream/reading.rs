//! What both streams share: starting the call on first use, and ending it with the stream.

use std::sync::{Arc, OnceLock};

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryFutureExt};
use reqwest::header::HeaderMap;

use crate::error::Result;
use crate::execute::KeepsOpen;
use crate::pipeline::{Download, Invocation};

/// Makes a stream's items from a download.
pub(super) trait Decoder: Send + 'static {
    type Item: Send;

    fn new(download: &Download) -> Self;

    /// The next item, or `None` at the end.
    fn next(&mut self, download: &mut Download) -> impl Future<Output = Result<Option<Self::Item>>> + Send;

    /// Whether the item just given was the last, so that a caller who stops there has dropped nothing.
    fn has_ended(&self) -> bool;
}

pub(super) struct Reading<T> {
    pub items: BoxStream<'static, Result<T>>,
    /// The status and the headers, once they have arrived.
    pub head: Arc<OnceLock<(u16, HeaderMap)>>,
}

impl<T: Send + 'static> Reading<T> {
    pub fn new<D: Decoder<Item = T>>(invocation: Result<Invocation>, keeps_open: KeepsOpen) -> Self {
        let head = Arc::<OnceLock<_>>::default();
        let arrived = head.clone();
        let started = async move {
            let mut download = Download::start(invocation?, keeps_open).await?;
            if download.must_redact {
                download.reply.redact();
            }
            arrived.get_or_init(|| (download.reply.status, download.reply.headers().clone()));
            Ok(stream::unfold(Some((D::new(&download), download)), |state| async {
                let (mut decoder, mut download) = state?;
                let item = decoder.next(&mut download).await.transpose();
                if matches!(item, Some(Ok(_))) && !decoder.has_ended() {
                    return Some((item?, Some((decoder, download))));
                }
                download.end(item.as_ref().and_then(|item| item.as_ref().err()).map_or(Ok(()), Err));
                Some((item?, None))
            }))
        };
        Self { items: started.try_flatten_stream().fuse().boxed(), head }
    }
}

/// What both streams offer, so that a caller needs no futures crate.
macro_rules! stream_methods {
    ($item:ty) => {
        /// The next one, or `None` at the end.
        pub async fn next(&mut self) -> Option<Result<$item>> {
            futures_util::StreamExt::next(&mut self.0.items).await
        }

        /// The stream as an iterator that blocks this thread.
        pub fn blocking(mut self) -> impl Iterator<Item = Result<$item>> {
            std::iter::from_fn(move || crate::blocking::wait(async { self.next().await.transpose() }).transpose())
        }

        /// The reply's status, once the stream has been read from.
        pub fn status(&self) -> Option<u16> {
            self.0.head.get().map(|(status, _)| *status)
        }

        /// The reply's headers, once the stream has been read from.
        pub fn headers(&self) -> Option<&reqwest::header::HeaderMap> {
            self.0.head.get().map(|(_, headers)| headers)
        }
    };
}

pub(super) use stream_methods;
