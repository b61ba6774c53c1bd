//! The `Link` header (RFC 8288).

use percent_encoding::{CONTROLS, percent_encode};
use reqwest::header::{HeaderMap, LINK};

/// The target of the first link with this relation.
pub(super) fn target(headers: &HeaderMap, relation: &str) -> Result<Option<String>, String> {
    // Servers send bytes outside ASCII as they are, and a URL writes those percent-encoded.
    let text = |bytes: &[u8]| percent_encode(&bytes.iter().map(tab_as_space).collect::<Vec<_>>(), CONTROLS).to_string();
    for header in headers.get_all(LINK).iter().map(|value| text(value.as_bytes())) {
        for link in split(&header, ',') {
            let mut pieces = split(link, ';');
            let target = pieces.next().unwrap_or_default();
            let mut parameters = pieces.filter_map(|parameter| parameter.split_once('='));
            let relations = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("rel")).unwrap_or_default().1;
            if relations.split([' ', '"', '\'']).any(|name| name.eq_ignore_ascii_case(relation)) {
                let target = target.strip_prefix('<').and_then(|target| target.strip_suffix('>'));
                let unbracketed = || format!("the `Link` header's `{relation}` has no URL in angle brackets");
                return target.map(|target| Some(target.to_owned())).ok_or_else(unbracketed);
            }
        }
    }
    Ok(None)
}

fn tab_as_space(byte: &u8) -> u8 {
    if *byte == b'\t' { b' ' } else { *byte }
}

/// Splits at each separator that is neither inside a URL's brackets nor quoted.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut is_escaped) = (None, false);
    let is_separator = move |c: char| {
        match closer {
            _ if is_escaped => is_escaped = false,
            Some('"') if c == '\\' => is_escaped = true,
            Some(end) => closer = Some(end).filter(|end| *end != c),
            None if c == '<' => closer = Some('>'),
            None if c == '"' => closer = Some('"'),
            None => return c == separator,
        }
        false
    };
    text.split(is_separator).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(header: &[u8]) -> Result<Option<String>, String> {
        target(&HeaderMap::from_iter([(LINK, header.try_into().unwrap())]), "next")
    }

    #[test]
    fn finds_the_next_link_however_it_is_written() {
        for (header, expected) in [
            (&br#"<a?x=1,2>; rel="prev", <b?x=1,2;3>; title="t"; rel="next last""#[..], Some("b?x=1,2;3")),
            (b"</b>;\tREL=next", Some("/b")),
            (br#"<a?rel=next>; rel="last""#, None),
            (br#"<a>; title="<, \"; rel=next"; rel=last, <b>; title="; rel=prev"; rel=next"#, Some("b")),
            ("<b?q=café>; rel=next".as_bytes(), Some("b?q=caf%C3%A9")),
            (b"<b?q=caf\xe9>; rel=next", Some("b?q=caf%E9")),
        ] {
            assert_eq!(next(header).unwrap().as_deref(), expected, "{}", header.escape_ascii());
        }
        assert!(next(b"/b; rel=next").is_err());
    }
}
