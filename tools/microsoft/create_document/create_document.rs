//! Decodes the content, and requires approval before a file may be replaced.

use matimo::spec::validate::decode_base64;
use matimo::{Context, Error, Result};

use super::{ConflictBehaviour, ContentEncoding, Output, Params};

matimo::matimo_tools!("tools/microsoft/create_document/steps", warnings = deny);

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let content = match params.content_encoding {
        Some(ContentEncoding::Base64) => {
            decode_base64(&params.content).ok_or_else(|| Error::invalid_parameter("content", "is not base64"))?
        }
        _ => params.content.into_bytes(),
    };
    let conflict = params.conflict_behaviour.unwrap_or(ConflictBehaviour::Fail);
    if conflict == ConflictBehaviour::Replace {
        context.require_approval("it replaces any file of that name")?;
    }
    let file = upload::Params {
        drive_id: params.drive_id,
        parent_id: params.parent_item_id.unwrap_or_default(),
        filename: params.filename,
        conflict: conflict.to_string(),
        content: content.into(),
    };
    let item = context.call(upload(file)).await?.into_output();
    Ok(Output { item_id: item.id, name: item.name, web_url: item.web_url, size_bytes: item.size })
}
