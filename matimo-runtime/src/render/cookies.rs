//! The `Cookie` header: no value starts another cookie.

use std::borrow::Cow;

use matimo_spec::{Part, Style, Template};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::pairs::VALUE;
use super::{Values, item_text, style};
use crate::error::Result;

/// What RFC 6265 keeps out of a value, and the `%` that marks an escape.
const NOT_IN_COOKIES: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');

/// The `name=value` text of each cookie that is present.
pub(super) fn render<'a>(cookies: &'a [(String, Template)], values: &Values<'a>) -> Result<Vec<String>> {
    let mut rendered = Vec::new();
    for (index, (name, template)) in cookies.iter().enumerate().filter(|(_, (_, it))| !values.is_absent(it)) {
        if let Some(slot) = template.as_argument() {
            let siblings = style::others(cookies.iter().map(|(name, _)| name), index);
            let cookie = |name: &str, value| format!("{name}={}", escape(&item_text(value)));
            if let Some(entries) = style::spread(slot, siblings, values)? {
                rendered
                    .extend(entries.iter().map(|(key, it)| cookie(&utf8_percent_encode(key, VALUE).to_string(), it)));
                continue;
            }
            if let (Some(Value::Array(items)), Some(Style::Repeat)) = (values.argument(slot), values.style(slot)) {
                rendered.extend(items.iter().map(|item| cookie(name, item)));
                continue;
            }
        }
        let mut cookie = format!("{name}=");
        for part in &template.0 {
            let text = values.part(part).unwrap_or_default();
            cookie += &match part {
                Part::Argument(slot) => {
                    let list =
                        values.argument(*slot).and_then(|it| style::delimited(it, values.style(*slot), ",", escape));
                    list.map_or_else(|| escape(&text), Cow::Owned)
                }
                _ if text.contains(|c: char| c == ';' || c.is_control()) => {
                    return Err(
                        values.refuse(part, "is used in a cookie, so it can't hold a `;` or a control character")
                    );
                }
                _ => Cow::Borrowed(&*text),
            };
        }
        rendered.push(cookie);
    }
    Ok(rendered)
}

fn escape(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, NOT_IN_COOKIES).into()
}
