//! What an attempt brought back.

use bytes::Bytes;
use futures_util::stream::BoxStream;
use matimo_types::Decoded;
use reqwest::header::HeaderMap;

use super::body::Body;
use crate::error::Result;

pub(crate) struct Output {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Body,
    /// Where an HTTP reply came from, after redirects.
    pub url: Option<url::Url>,
    /// The body, if the caller reads it as it arrives.
    #[cfg_attr(not(feature = "streaming"), allow(dead_code))]
    pub unread: Option<BoxStream<'static, Result<Bytes>>>,
    /// The whole body as the caller's type, if it fits.
    pub decoded: Option<Decoded>,
}

impl Output {
    /// The output of a command or handler, which has no status of its own.
    #[cfg(any(feature = "commands", feature = "handlers", feature = "testing"))]
    pub fn json(json: String) -> Self {
        Self { status: 200, headers: HeaderMap::new(), body: Body::Json(json), url: None, unread: None, decoded: None }
    }
}
