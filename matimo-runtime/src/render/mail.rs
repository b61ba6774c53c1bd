//! A mail message from arguments.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mail_builder::headers::address::Address;
use mail_builder::headers::raw::Raw;
use mail_builder::headers::text::Text;
use mail_builder::mime::MimePart;
use matimo_spec::Field;
use serde_json::Value;

use super::text_of;
use crate::error::{Error, Result};

const ADDRESS_HEADERS: [(&str, &str); 5] =
    [("from", "From"), ("to", "To"), ("cc", "Cc"), ("bcc", "Bcc"), ("reply_to", "Reply-To")];
const THREAD_HEADERS: [(&str, &str); 2] = [("in_reply_to", "In-Reply-To"), ("references", "References")];

/// The message in unpadded base64url. It is built as a bare MIME part, since the message builder
/// would add a Date and a Message-ID, which are the mail service's to set.
pub(super) fn message(sources: &[(&Field, &Value)]) -> Result<String> {
    let source = |name: &str| sources.iter().find(|(field, _)| field.name == name).map(|(_, value)| *value);
    let header = |name: &str| match source(name).map(|value| text_of(value, None)) {
        Some(text) if text.contains(|c: char| c.is_control() && c != '\t') => {
            Err(Error::invalid_parameter(name, "is used in a mail header, so it can't hold a line break"))
        }
        text => Ok(text.filter(|text| !text.trim().is_empty()).map(String::from)),
    };
    let is_html = source("isHtml").or(source("is_html")).is_some_and(|flag| *flag == true);
    let body = source("body").map(|body| text_of(body, None).into_owned()).unwrap_or_default();
    let mut part = MimePart::new(if is_html { "text/html" } else { "text/plain" }, body);
    for (name, title) in ADDRESS_HEADERS {
        if let Some(list) = header(name)? {
            let addresses = split_list(&list).map(|entry| address(name, entry)).collect::<Result<_>>()?;
            part = part.header(title, Address::new_list(addresses));
        }
    }
    if let Some(subject) = header("subject")? {
        part = part.header("Subject", Text::new(subject));
    }
    for (name, title) in THREAD_HEADERS {
        if let Some(ids) = header(name)? {
            part = part.header(title, Raw::new(message_ids(name, &ids)?));
        }
    }
    let mut bytes = b"MIME-Version: 1.0\r\n".to_vec();
    part.write_part(&mut bytes);
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}

/// Splits at commas, except those in a quoted name such as `"Doe, Jo" <jo@example.com>`.
fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    let entries = list.split(move |c| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        c == ',' && !quoted
    });
    entries.map(str::trim).filter(|entry| !entry.is_empty())
}

fn address(parameter: &str, entry: &str) -> Result<Address<'static>> {
    let (name, email) = entry.strip_suffix('>').and_then(|open| open.rsplit_once('<')).unwrap_or(("", entry));
    let name = match name.trim().strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
        Some(quoted) => Some(quoted.replace("\\\"", "\"").replace("\\\\", "\\")),
        // Unquoted, this is a second address with no comma before it, which would get no mail.
        None => Some(name.trim().to_owned()).filter(|name| !name.contains(['<', ';'])),
    };
    let is_plain =
        |text: &str| !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || "<>()[],;:@\\\"".contains(c));
    let parts = email.trim().split_once('@').filter(|(local, domain)| is_plain(local) && is_plain(domain));
    let email = parts.and_then(|(local, domain)| Some(format!("{local}@{}", ascii_domain(domain)?)));
    match (name, email) {
        (Some(name), Some(email)) => Ok(Address::new_address((!name.is_empty()).then_some(name), email)),
        _ => Err(Error::invalid_parameter(
            parameter,
            format!("must be comma-separated mail addresses, and `{entry:.100}` is not one"),
        )),
    }
}

fn ascii_domain(domain: &str) -> Option<String> {
    if domain.is_ascii() { Some(domain.to_owned()) } else { url::Host::parse(domain).ok().map(|host| host.to_string()) }
}

fn message_ids(parameter: &str, ids: &str) -> Result<String> {
    if !ids.is_ascii() {
        return Err(Error::invalid_parameter(parameter, "must be message ids, which are ASCII"));
    }
    let bare = ids.split([' ', '\t', ',', '<', '>']).filter(|id| !id.is_empty());
    Ok(bare.map(|id| format!("<{id}>")).collect::<Vec<_>>().join(" "))
}
