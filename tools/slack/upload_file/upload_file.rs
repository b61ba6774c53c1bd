//! Slack's upload: reserve a URL, send the bytes there, then share the file.

use matimo::spec::Method;
use matimo::{Context, Error, Request, Result};

use super::{Output, Params};

matimo::matimo_tools!("tools/slack/upload_file/steps", warnings = deny);

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let Params { filename, channel_id, content, file, file_size, title, initial_comment, thread_ts } = params;
    let bytes = match (content, file) {
        (Some(text), None) => text.into_bytes(),
        (None, Some(file)) if file.0.is_empty() => return Err(Error::invalid_parameter("file", "is empty")),
        (None, Some(file)) => file.0,
        _ => return Err(Error::invalid_parameter("content", "or `file` must be given, but not both")),
    };
    let length = bytes.len() as i64;
    if let Some(size) = file_size.filter(|size| *size != length) {
        return Err(Error::invalid_parameter("file_size", format!("is {size}, but the file has {length} bytes")));
    }

    let reserved = context.call(reserve_upload(reserve_upload::Params { filename, length })).await?.into_output();
    let (url, file_id) = (reserved.upload_url, reserved.file_id);
    // The URL is its own authorization, so the token stays with Slack's API.
    context
        .send(Request::new(Method::Post, url).header("Content-Type", "application/octet-stream").body(bytes))
        .await?;

    let share = complete_upload::Params { file_id: file_id.clone(), channel_id, title, initial_comment, thread_ts };
    context.call(complete_upload(share)).await?;
    Ok(Output { file_id })
}
