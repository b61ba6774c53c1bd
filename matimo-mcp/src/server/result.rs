//! A call's outcome as MCP carries it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use matimo_runtime::{Error, Response};
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult, ProtocolVersion};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use super::verbatim;

/// The kinds of image that model APIs take. Any other would fail the client's next request.
const IMAGES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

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
    let structured_content = structured.as_ref().map(|shown| verbatim::stand_in(shown.data.clone()));
    let shown = structured.unwrap_or_else(|| match fields {
        Some(fields @ [_, ..]) => reply.fields_for_model(fields),
        _ => reply.for_model(),
    });
    let is_whole_file = reply.is_binary() && shown.notes.is_empty() && fields.is_none_or(<[_]>::is_empty);
    let data = is_whole_file.then(|| media(reply, context)).flatten().unwrap_or_else(|| ContentBlock::text(shown.data));
    let notes = shown.notes.into_iter().map(ContentBlock::text);
    let mut result = CallToolResult::success(std::iter::once(data).chain(notes).collect());
    result.structured_content = structured_content;
    result
}

/// An image or a sound, as a model can perceive it.
fn media(reply: &Response, context: &RequestContext<RoleServer>) -> Option<ContentBlock> {
    let kind = reply.headers().get("content-type")?.to_str().ok()?.split(';').next()?.trim().to_ascii_lowercase();
    if IMAGES.contains(&kind.as_str()) {
        return Some(ContentBlock::image(STANDARD.encode(reply.bytes()), kind));
    }
    let is_audible = kind.starts_with("audio/") && context.protocol_version()? >= ProtocolVersion::V_2025_03_26;
    is_audible.then(|| ContentBlock::audio(STANDARD.encode(reply.bytes()), kind))
}
