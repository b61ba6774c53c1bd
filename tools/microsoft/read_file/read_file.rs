//! Looks at the file's size, then downloads it.

use matimo::{Binary, Context, Error, Result, json};

use super::{Output, Params};

matimo::matimo_tools!("tools/microsoft/read_file/steps", warnings = deny);

const MAX_BYTES: i64 = 10 << 20;

pub async fn run(Params { drive_id, item_id }: Params, context: Context) -> Result<Output> {
    let item =
        context.call(get_item(get_item::Params::new().drive_id(&drive_id).item_id(&item_id))).await?.into_output();
    let file =
        item.file.ok_or_else(|| Error::invalid_parameter("item_id", "is not a file; ms_list_files lists a folder"))?;
    if let Some(size) = item.size.filter(|size| *size > MAX_BYTES) {
        return Err(Error::failed(format!("the file has {size} bytes, over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let reply = context.call(download(download::Params { drive_id, item_id })).await?;
    let (encoding, content) = match str::from_utf8(reply.bytes()) {
        Ok(text) if !text.contains('\0') => ("text", text.to_owned()),
        _ => ("base64", json!(Binary::from(reply.bytes())).as_str().unwrap_or_default().to_owned()),
    };
    Ok(Output {
        name: item.name,
        mime_type: file.mime_type,
        size_bytes: reply.bytes().len() as i64,
        content_encoding: encoding.to_owned(),
        content,
    })
}
