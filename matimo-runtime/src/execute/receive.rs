//! Reading a reply's body, within a limit that also holds after decompression.

use std::io::Write;

use flate2::write::MultiGzDecoder;
use http_body_util::BodyExt;
use hyper::Response;
use hyper::body::{Body as _, Incoming};
use hyper::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue};
use matimo_spec::Method;
use url::Url;

use super::{Output, failure};
use crate::reply::Body;
use crate::{Error, Result};

/// At most a thousand times as much comes out of one.
const SLICE_BYTES: usize = 8 << 10;

pub(super) async fn read(response: Response<Incoming>, method: Method, url: Url, max_bytes: usize) -> Result<Output> {
    let (head, mut incoming) = response.into_parts();
    let announced = if method == Method::Head { 0 } else { incoming.size_hint().lower() };
    let announced = usize::try_from(announced).ok().filter(|length| *length <= max_bytes);
    let mut bytes = Vec::with_capacity(announced.ok_or_else(|| too_large(max_bytes))?);
    while !incoming.is_end_stream()
        && let Some(frame) = incoming.frame().await
    {
        let chunk = frame.map_err(|error| failure::network(&error, &url))?.into_data().unwrap_or_default();
        if bytes.len() + chunk.len() > max_bytes {
            return Err(too_large(max_bytes));
        }
        bytes.extend_from_slice(&chunk);
    }
    let mut headers = head.headers;
    if !bytes.is_empty() && headers.get(CONTENT_ENCODING).is_some_and(is_gzip) {
        bytes = unzip(&bytes, max_bytes, &url).await?;
        headers.remove(CONTENT_ENCODING);
        headers.remove(CONTENT_LENGTH);
    }
    let body = Body::decode(bytes, headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()));
    Ok(Output { status: head.status.as_u16(), headers, body, url: Some(url) })
}

fn is_gzip(coding: &HeaderValue) -> bool {
    ["gzip", "x-gzip"].iter().any(|name| coding.as_bytes().eq_ignore_ascii_case(name.as_bytes()))
}

/// In slices, so that the timeout can end a stream that takes long and yields nothing.
async fn unzip(compressed: &[u8], max_bytes: usize, url: &Url) -> Result<Vec<u8>> {
    let broken = |error: std::io::Error| failure::network(&error, url);
    let mut decoder = MultiGzDecoder::new(Vec::new());
    for (index, slice) in compressed.chunks(SLICE_BYTES).enumerate() {
        if index > 0 {
            tokio::task::yield_now().await;
        }
        decoder.write_all(slice).and_then(|()| decoder.flush()).map_err(broken)?;
        if decoder.get_ref().len() > max_bytes {
            return Err(too_large(max_bytes));
        }
    }
    decoder.finish().map_err(broken)
}

fn too_large(max_bytes: usize) -> Error {
    match max_bytes % (1 << 20) {
        0 => Error::failed(format!("the reply is over the limit of {} MiB", max_bytes >> 20)),
        _ => Error::failed(format!("the reply is over the limit of {max_bytes} bytes")),
    }
}
