//! A call's outcome as MCP carries it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use matimo_runtime::{Error, Response, Shown};
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult, ProtocolVersion};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use super::{relayed, verbatim};

const ROUNDED: &str = "The structured content could not hold every value exactly. Use the text above.";

/// Why a call has no reply.
pub enum Stop {
    /// A failure for the model to read.
    Failed(Error),
    /// A fault in the request, for the client.
    Invalid(ErrorData),
    /// The client must ask its user, and call again.
    Question(Box<InputRequiredResult>),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<ErrorData> for Stop {
    fn from(error: ErrorData) -> Self {
        Self::Invalid(error)
    }
}

impl Stop {
    pub fn into_response(self) -> Result<CallToolResponse, ErrorData> {
        match self {
            Self::Failed(error) => Ok(CallToolResult::error(vec![ContentBlock::text(error.for_model())]).into()),
            Self::Invalid(error) => Err(error),
            Self::Question(question) => Ok((*question).into()),
        }
    }
}

/// The data, and then a block for each note. `fields` is given for a call through `call_tool`,
/// which has no output schema.
pub fn success(reply: &Response, fields: Option<&[String]>, context: &RequestContext<RoleServer>) -> CallToolResult {
    let structured = fields.is_none().then(|| reply.structured_for_model()).flatten();
    let (structured_content, is_rounded) =
        structured.as_ref().map(|shown| verbatim::structured_content(shown.data.clone(), &context.extensions)).unzip();
    let shown = structured.unwrap_or_else(|| match fields {
        Some(fields @ [_, ..]) => reply.fields_for_model(fields),
        _ => reply.for_model(),
    });
    // The notes on a file are about its base64, which media content replaces.
    if let Some(media) = fields.is_none_or(<[_]>::is_empty).then(|| media(reply, &shown, context)).flatten() {
        let mut result = CallToolResult::success(vec![media]);
        result.structured_content = structured_content;
        return result;
    }
    let (blocks, is_whole) = relayed::blocks(reply, &shown, fields);
    let data = (!is_whole).then(|| ContentBlock::text(shown.data));
    let notes = shown
        .notes
        .into_iter()
        .chain(is_rounded.unwrap_or_default().then(|| ROUNDED.to_owned()))
        .map(ContentBlock::text);
    let mut result = CallToolResult::success(data.into_iter().chain(blocks).chain(notes).collect());
    result.structured_content = structured_content;
    result
}

/// An image or a sound, as a model can perceive it.
fn media(reply: &Response, shown: &Shown, context: &RequestContext<RoleServer>) -> Option<ContentBlock> {
    if let Some(image) = reply.image_for_model() {
        return Some(ContentBlock::image(image.base64, image.media_type));
    }
    let whole_file = (reply.is_binary() && shown.notes.is_empty()).then_some(reply)?;
    let kind = whole_file.headers().get("content-type")?.to_str().ok()?.split(';').next()?.trim().to_ascii_lowercase();
    let is_audible = kind.starts_with("audio/") && context.protocol_version()? >= ProtocolVersion::V_2025_03_26;
    is_audible.then(|| ContentBlock::audio(STANDARD.encode(reply.bytes()), kind))
}
