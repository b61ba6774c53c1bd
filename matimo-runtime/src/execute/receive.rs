//! Reading a reply's body, within a limit that also holds after decompression.
//!
//! reqwest's own decompression is off, because it drops in silence whatever follows the first
//! member of a gzip stream.

use std::pin::Pin;
use std::{io, mem};

use async_compression::tokio::bufread::{GzipDecoder, ZlibDecoder};
use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, stream};
use matimo_types::Decoder;
use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap};
use reqwest::{Response, StatusCode};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;
use url::Url;

use super::send::network_error;
use crate::error::{Effect, Error, ErrorCode, Result};
use crate::reply::{Body, Output};

/// The codings that [`BodyReader`] can undo.
pub(super) const CODINGS: &str = "gzip, deflate";

const DECOMPRESSED_CHUNK_BYTES: usize = 64 << 10;

/// A reply whose body is read piece by piece.
pub(crate) struct BodyReader {
    pub status: StatusCode,
    /// Without those that describe a coding that is being undone.
    pub headers: HeaderMap,
    pub url: Url,
    source: Source,
}

enum Source {
    Plain(Response),
    Compressed(Pin<Box<dyn AsyncRead + Send>>),
}

impl BodyReader {
    pub async fn new(mut response: Response) -> Result<Self> {
        let (status, url, mut headers) = (response.status(), response.url().clone(), mem::take(response.headers_mut()));
        let coding = headers.get(CONTENT_ENCODING).map(|coding| coding.as_bytes().to_ascii_lowercase());
        // An empty body is empty, whatever coding it claims.
        let source = if matches!(coding.as_deref(), Some(b"gzip" | b"x-gzip" | b"deflate"))
            && let Some(first) = response.chunk().await.map_err(|error| network_error(error, Some(&url)))?
        {
            headers.remove(CONTENT_ENCODING);
            headers.remove(CONTENT_LENGTH);
            Source::Compressed(decompress(first, response, coding.as_deref() == Some(b"deflate")))
        } else {
            Source::Plain(response)
        };
        Ok(Self { status, headers, url, source })
    }

    /// The next piece, or `None` at the end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        let reader = match &mut self.source {
            Source::Plain(response) => {
                return response.chunk().await.map_err(|error| network_error(error, Some(&self.url)));
            }
            Source::Compressed(reader) => reader,
        };
        let mut chunk = BytesMut::with_capacity(DECOMPRESSED_CHUNK_BYTES);
        match reader.read_buf(&mut chunk).await.map_err(io::Error::downcast) {
            Ok(length) => Ok((length > 0).then(|| chunk.freeze())),
            Err(Ok(error)) => Err(network_error(error, Some(&self.url))),
            Err(Err(error)) => {
                let message = format!("the reply's compressed body is corrupt or cut short: {error}");
                Err(self.with_verdict(Error::new(ErrorCode::UnexpectedReply, message).with_source(error)))
            }
        }
    }

    pub async fn read_to_end(mut self, max_bytes: usize, decoder: Option<Decoder>) -> Result<Output> {
        let announced = match &self.source {
            Source::Plain(response) => response.content_length().unwrap_or_default(),
            Source::Compressed(_) => 0,
        };
        let announced = usize::try_from(announced).ok().filter(|length| *length <= max_bytes);
        let mut bytes = Vec::with_capacity(announced.ok_or_else(|| self.too_large(max_bytes))?);
        while let Some(chunk) = self.chunk().await? {
            if bytes.len() + chunk.len() > max_bytes {
                return Err(self.too_large(max_bytes));
            }
            bytes.extend_from_slice(&chunk);
        }
        let (content_type, mut decoded) = (self.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()), None);
        let body = Body::decode_with(bytes, content_type, |json| {
            decoded = decoder.filter(|_| self.status.is_success()).and_then(|decode| decode(json).ok());
            decoded.is_some()
        });
        Ok(Output {
            status: self.status.as_u16(),
            headers: self.headers,
            body,
            url: Some(self.url),
            unread: None,
            decoded,
        })
    }

    pub fn leave_unread(mut self) -> Output {
        let (status, headers, url) = (self.status.as_u16(), mem::take(&mut self.headers), Some(self.url.clone()));
        let chunks =
            stream::try_unfold(self, async |mut reader| Ok(reader.chunk().await?.map(|chunk| (chunk, reader))));
        Output { status, headers, body: Body::Empty, url, unread: Some(chunks.boxed()), decoded: None }
    }

    fn too_large(&self, max_bytes: usize) -> Error {
        self.with_verdict(match max_bytes % (1 << 20) {
            0 => Error::failed(format!("the reply is over the limit of {} MiB", max_bytes >> 20)),
            _ => Error::failed(format!("the reply is over the limit of {max_bytes} bytes")),
        })
    }

    /// The status has arrived, so it says what became of a write.
    fn with_verdict(&self, error: Error) -> Error {
        let effect = if self.status.is_success() { Effect::Applied } else { Effect::Unknown };
        error.with_status(self.status.as_u16()).with_effect(effect)
    }
}

fn decompress(first: Bytes, rest: Response, is_deflate: bool) -> Pin<Box<dyn AsyncRead + Send>> {
    let rest = stream::try_unfold(rest, async |mut rest| {
        // Or else a stream that takes long and yields nothing would outlast its timeout.
        tokio::task::coop::consume_budget().await;
        rest.chunk().await.map(|chunk| Some((chunk?, rest))).map_err(io::Error::other)
    });
    let compressed = StreamReader::new(stream::iter([Ok(first)]).chain(rest));
    if is_deflate {
        return Box::pin(ZlibDecoder::new(compressed));
    }
    let mut decoder = GzipDecoder::new(compressed);
    decoder.multiple_members(true);
    Box::pin(decoder)
}
