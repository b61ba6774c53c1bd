//! Creates the page as a draft, then publishes it.

use matimo::{Context, Error, Result};

use super::{ContentType, Output, Params};

matimo::matimo_tools!("tools/microsoft/publish_to_sharepoint/steps", warnings = deny);

const MAX_NAME_CHARS: usize = 100;

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let Params { site_id, title, content, content_type, publish } = params;
    let html = if content_type == Some(ContentType::Text) { as_html(&content) } else { content };
    let draft = create_page::Params { site_id: site_id.clone(), name: file_name(&title), title, html };
    let page = context.call(create_page(draft)).await?.into_output();
    let (page_id, publish) = (page.id, publish == Some(true));
    if publish {
        let published = context.call(publish_page(publish_page::Params { site_id, page_id: page_id.clone() })).await;
        // Not retryable, whatever the cause: another call would create a second page.
        published.map_err(|error| {
            let message = format!("the page was created as a draft, but not published: {}", error.message());
            Error::failed(message).with_detail("page_id", &*page_id).with_detail("web_url", page.web_url.clone())
        })?;
    }
    Ok(Output { page_id, web_url: page.web_url, published: publish })
}

fn as_html(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<p>{}</p>", escaped.lines().collect::<Vec<_>>().join("<br>"))
}

fn file_name(title: &str) -> String {
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "page".to_owned() } else { words.join("-").to_lowercase() };
    format!("{stem:.MAX_NAME_CHARS$}.aspx")
}
