//! Reading a reply's body, within a limit that also holds after decompression.

use std::mem;

use reqwest::Response;
use reqwest::header::CONTENT_TYPE;

use super::send::{find, network_error};
use crate::error::{Effect, Error, ErrorCode, Result};
use crate::reply::{Body, Output};

pub(super) async fn read(mut response: Response, max_bytes: usize) -> Result<Output> {
    let announced = usize::try_from(response.content_length().unwrap_or_default()).unwrap_or(usize::MAX);
    if announced > max_bytes {
        return Err(too_large(&response, max_bytes));
    }
    let mut bytes = Vec::with_capacity(announced);
    while let Some(chunk) = response.chunk().await.map_err(|error| unreadable(error, &response))? {
        if bytes.len() + chunk.len() > max_bytes {
            return Err(too_large(&response, max_bytes));
        }
        bytes.extend_from_slice(&chunk);
    }
    let headers = mem::take(response.headers_mut());
    let body = Body::decode(bytes, headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()));
    Ok(Output { status: response.status().as_u16(), headers, body, url: Some(response.url().clone()) })
}

/// The status has arrived, so it says what became of a write.
fn with_verdict(error: Error, response: &Response) -> Error {
    let effect = if response.status().is_success() { Effect::Applied } else { Effect::Unknown };
    error.with_status(response.status().as_u16()).with_effect(effect)
}

fn unreadable(error: reqwest::Error, response: &Response) -> Error {
    if find::<hyper::Error>(&error).is_some() || error.is_timeout() {
        return network_error(error, Some(response.url()));
    }
    let failure = Error::new(ErrorCode::UnexpectedReply, "the reply's compressed body is corrupt or cut short");
    with_verdict(failure, response).with_source(error.without_url())
}

fn too_large(response: &Response, max_bytes: usize) -> Error {
    let limit = if max_bytes.is_multiple_of(1 << 20) {
        format!("{} MiB", max_bytes >> 20)
    } else {
        format!("{max_bytes} bytes")
    };
    with_verdict(Error::failed(format!("the reply is over the limit of {limit}")), response)
}
