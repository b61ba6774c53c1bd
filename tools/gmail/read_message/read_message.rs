//! Gmail gives bodies only in base64url, which a model can't read.

use mail_parser::{Address, Message, MessageParser, MimeHeaders};
use matimo::tools::gmail::get_message;
use matimo::{Context, Error, Result};

use super::{Output, Params};

pub async fn run(params: Params, context: Context) -> Result<Output> {
    let request = get_message::Params::new().message_id(params.message_id).format(get_message::Format::Raw);
    let stored = context.call(get_message(request)).await?.into_output();
    let mail = stored.raw.as_ref().and_then(|raw| MessageParser::default().parse(&raw.0));
    let mail = mail.ok_or_else(|| Error::failed("Gmail's reply holds no mail message"))?;
    // The parser prefers a plain alternative. Its own conversion of HTML would lose links and spaces.
    let body = |is_html| {
        let parts = mail.text_bodies().filter(|part| part.is_text_html() == is_html);
        let texts: Vec<_> = parts.filter_map(|part| part.text_contents()).collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    };
    let attachments = mail.attachments().map(|part| part.attachment_name().unwrap_or("(no name)").to_owned());
    Ok(Output {
        thread_id: stored.thread_id,
        label_ids: stored.label_ids,
        from: mail.from().map(address_list),
        to: mail.to().map(address_list),
        cc: mail.cc().map(address_list),
        reply_to: mail.reply_to().map(address_list),
        subject: mail.subject().map(str::to_owned),
        date: mail.date().map(|date| date.to_rfc3339()),
        message_id: mail.message_id().map(|id| format!("<{id}>")),
        references: references_of_a_reply(&mail),
        text: body(false),
        html: body(true),
        attachments: attachments.collect(),
    })
}

/// In the form that `gmail-send-email` takes. Names are quoted, so that none reads as an address.
fn address_list(addresses: &Address<'_>) -> String {
    let entries = addresses.iter().filter_map(|entry| match (entry.name(), entry.address()?) {
        (Some(name), address) => Some(format!("\"{}\" <{address}>", name.replace('\\', "\\\\").replace('"', "\\\""))),
        (None, address) => Some(address.to_owned()),
    });
    entries.collect::<Vec<_>>().join(", ")
}

fn references_of_a_reply(mail: &Message<'_>) -> Option<String> {
    let earlier = mail.references().as_text_list().unwrap_or_default().iter().map(AsRef::as_ref);
    let ids: Vec<_> = earlier.chain([mail.message_id()?]).map(|id| format!("<{id}>")).collect();
    Some(ids.join(" "))
}
