//! A download of any size.

use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_core::Stream;
use matimo_spec::{Definition, Http};
use reqwest::header::HeaderMap;

use super::mask::Masker;
use super::reading::{Decoder, Reading, stream_methods};
use crate::call::Call;
use crate::error::{Effect, Error, Result};
use crate::pipeline::Download;
use crate::reply::{MediaType, check};

impl<O, P> Call<O, P> {
    /// The reply's body as it arrives, in constant memory and with no limit on its size. The timeout
    /// limits each silence instead of the whole, and nothing is retried once the body has begun.
    ///
    /// ```no_run
    /// # async fn save(tool: matimo_runtime::Tool, file: &mut std::fs::File) -> matimo_runtime::Result<()> {
    /// let mut download = tool.execute(matimo_runtime::json!({"id": 7})).bytes_stream();
    /// while let Some(chunk) = download.next().await {
    ///     std::io::Write::write_all(file, &chunk?)?;
    /// }
    /// # Ok(()) }
    /// ```
    pub fn bytes_stream(self) -> ByteStream {
        let invocation = self.into_invocation();
        let is_masked = invocation.as_ref().is_ok_and(|call| call.options.redact_reply);
        ByteStream(Reading::new::<Chunks>(invocation, if is_masked { can_mask_in_chunks } else { is_plainly_good }))
    }

    /// Like [`bytes_stream`](Self::bytes_stream), but a call by name masks no secret in the body or the
    /// headers, so a binary file that holds one comes whole instead of failing. Don't show these bytes to a model.
    pub fn unmasked_bytes_stream(self) -> ByteStream {
        self.configure(|options| options.redact_reply = false).bytes_stream()
    }
}

/// A reply that its body may yet prove to be a failure is read whole.
fn is_plainly_good(headers: &HeaderMap, definition: &Definition) -> bool {
    let may_be_login_page = MediaType::of(headers).essence() == "text/html" && check::structure(definition).is_some();
    // A GraphQL subscription is a stream, with no one body to test.
    let has_no_test =
        |http: &Http| http.success_when.is_none() && (http.graphql_success.is_none() || http.events.is_some());
    definition.http().is_some_and(has_no_test) && !may_be_login_page && check::remaining_coding(headers).is_none()
}

/// Secrets are looked for as ASCII and UTF-8, so text in UTF-16 is read whole and decoded.
fn can_mask_in_chunks(headers: &HeaderMap, definition: &Definition) -> bool {
    is_plainly_good(headers, definition)
        && (definition.credentials.is_empty() || MediaType::of(headers).encoding().is_ascii_compatible())
}

/// A reply's body in chunks. The call is made when the stream is first read, and ends with the
/// stream, which is over after an error. Dropping it closes the connection.
#[must_use = "a stream does nothing until it is read"]
pub struct ByteStream(Reading<Bytes>);

impl ByteStream {
    stream_methods!(Bytes);
}

impl Stream for ByteStream {
    type Item = Result<Bytes>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.items.as_mut().poll_next(context)
    }
}

struct Chunks {
    masker: Option<Masker>,
    has_ended: bool,
}

impl Decoder for Chunks {
    type Item = Bytes;

    fn new(Download { reply, must_redact, .. }: &Download) -> Self {
        let has_secrets = *must_redact && !reply.secrets().is_empty() && reply.body.bytes().is_empty();
        let masker = has_secrets.then(|| Masker::new(reply.secrets(), &MediaType::of(reply.headers())));
        Self { masker, has_ended: false }
    }

    async fn next(&mut self, download: &mut Download) -> Result<Option<Bytes>> {
        let Some(masker) = &mut self.masker else { return download.chunk().await };
        while !self.has_ended {
            let chunk = download.chunk().await?;
            self.has_ended = chunk.is_none();
            let masked = masker.push(chunk.as_deref());
            if masker.has_corrupted() {
                let problem = "the reply is a binary file that holds a secret, and a mask would corrupt it; \
                               `unmasked_bytes_stream`, or `--unmasked` on the command line, gives the exact bytes";
                return Err(download.reply.failure(Error::failed(problem).with_effect(Effect::Applied)));
            }
            if !masked.is_empty() {
                return Ok(Some(masked.into()));
            }
        }
        Ok(None)
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }
}
