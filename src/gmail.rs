//! What the handlers of the `gmail` pack share.

use mail_parser::{HeaderName, Message, MessageParser, MimeHeaders, PartType};

use crate::approval_text::marked_lines;

/// A MIME message for an approver: who gets it, and all that it says. `None` if it has no headers.
pub(crate) fn describe(raw: &[u8]) -> Option<String> {
    let mail = MessageParser::default().parse(raw).filter(|mail| !mail.headers().is_empty())?;
    let mut description = "Send this mail.".to_owned();
    for name in [HeaderName::To, HeaderName::Cc, HeaderName::Bcc] {
        let addresses = addresses(&mail, &name);
        if !addresses.is_empty() {
            description += &format!("\n{}: {addresses:?}", name.as_str());
        }
    }
    description += &format!("\nSubject: {:?}", mail.subject().unwrap_or_default());
    // Gmail may find a recipient where our parser finds none.
    let headers = raw.get(..mail.root_part().raw_body_offset() as usize)?;
    description += &format!("\nHeaders:{}", marked_lines('>', String::from_utf8_lossy(headers).trim_end()));
    for part in &mail.parts {
        description += &match (&part.body, part.attachment_name()) {
            (PartType::Multipart(_), _) => continue,
            (PartType::Text(text), None) => format!("\nText:{}", marked_lines('>', text)),
            (PartType::Html(html), None) => format!("\nHTML:{}", marked_lines('>', html)),
            (_, name) => format!("\nAttachment {:?}, {} bytes", name.unwrap_or_default(), part.len()),
        };
    }
    Some(description)
}

/// From every header of this name, since a message may repeat one.
fn addresses<'a>(mail: &'a Message<'_>, name: &HeaderName<'_>) -> Vec<&'a str> {
    let lists = mail.headers().iter().filter(|header| header.name == *name).filter_map(|it| it.value.as_address());
    lists.flat_map(|list| list.iter()).filter_map(|entry| entry.address()).collect()
}
