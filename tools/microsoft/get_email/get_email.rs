//! Chooses between the mailbox and a folder, and quotes the search as Graph requires.

use matimo::{Context, Error, Result};
use url::{Url, form_urlencoded};

use super::{Output, OutputMessagesItem, Params};
use crate::step_reply::decode;

matimo::matimo_tools!("tools/microsoft/get_email/steps", warnings = deny);

/// A cursor is these pairs of the next link. The link itself would let a caller pick the URL.
const PAGE_KEYS: [&str; 2] = ["$skip", "$skiptoken"];

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let [search, filter, cursor] =
        [params.search, params.filter, params.cursor].map(|it| it.filter(|it| !it.is_empty()));
    if search.is_some() && filter.is_some() {
        return Err(Error::invalid_parameter("search", "can't go with `filter`"));
    }
    let (search, top) = (search.as_deref().map(quoted), params.top);
    let pairs = form_urlencoded::parse(cursor.as_deref().unwrap_or_default().as_bytes());
    let [skip, skiptoken] = PAGE_KEYS.map(|name| Some({ pairs }.find(|(key, _)| key == name)?.1.into_owned()));
    if cursor.is_some() && skip.is_none() && skiptoken.is_none() {
        return Err(Error::invalid_parameter("cursor", "is not a `next_cursor` of this tool"));
    }
    let page: list_messages::Output = match params.folder_id {
        Some(folder) => {
            let call = list_folder(list_folder::Params { folder, search, filter, top, skip, skiptoken });
            decode(&context.call(call).await?)?
        }
        None => {
            let call = list_messages(list_messages::Params { search, filter, top, skip, skiptoken });
            context.call(call).await?.into_output()
        }
    };
    let messages = page.value.into_iter().map(|message| OutputMessagesItem {
        id: message.id,
        subject: message.subject,
        from: message.from.and_then(|sender| sender.email_address?.address),
        received_at: message.received_date_time,
        body_preview: message.body_preview,
        is_read: message.is_read,
        has_attachments: message.has_attachments,
    });
    let next_cursor = page.odata_next_link.as_deref().map(cursor_of).transpose()?;
    Ok(Output { messages: messages.collect(), next_cursor })
}

/// A search that is one quoted string already is taken as Graph's own form.
fn quoted(search: &str) -> String {
    let inside = search.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|it| !it.contains('"'));
    format!("\"{}\"", inside.unwrap_or(search).replace('\\', "\\\\").replace('"', "\\\""))
}

fn cursor_of(link: &str) -> Result<String> {
    let link = Url::parse(link).map_err(Error::failed)?;
    let pairs = link.query_pairs().map(|(key, value)| (key.to_lowercase(), value));
    let pairs = pairs.filter(|(key, _)| PAGE_KEYS.contains(&key.as_str()));
    let cursor = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    if cursor.is_empty() { Err(Error::failed("the link to the next page has no position in it")) } else { Ok(cursor) }
}
