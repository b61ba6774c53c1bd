//! The syntax of templates: `{name}` is a placeholder, and `{{name}}` is the text `{name}`.

use unicode_ident::{is_xid_continue, is_xid_start};

pub(super) enum Piece<'t> {
    Text(&'t str),
    Placeholder(&'t str),
}

pub(super) fn pieces(mut text: &str, is_name: impl Fn(&str) -> bool) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(close) = text.find('}') {
        let open = text[..close].rfind('{');
        let name = open.map(|open| (open, &text[open + 1..close]));
        let mut end = close + 1;
        match name.filter(|(_, name)| !name.is_empty() && is_name(name)) {
            Some((open, _)) if text[..open].ends_with('{') && text[end..].starts_with('}') => {
                pieces.extend([Piece::Text(&text[..open - 1]), Piece::Text(&text[open..end])]);
                end += 1;
            }
            Some((open, name)) => {
                pieces.extend([Piece::Text(&text[..open]), Piece::Placeholder(name)]);
            }
            None => pieces.push(Piece::Text(&text[..end])),
        }
        text = &text[end..];
    }
    pieces.push(Piece::Text(text));
    pieces
}

/// Whatever stands in single braces, before it is known what is declared.
pub(super) fn placeholder_names(text: &str) -> impl Iterator<Item = &str> {
    let pieces = pieces(text, |_| true).into_iter();
    pieces.filter_map(|piece| match piece {
        Piece::Placeholder(name) => Some(name),
        Piece::Text(_) => None,
    })
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c| c == '_' || is_xid_start(c)) && name.chars().all(is_xid_continue)
}

/// The template that stands for exactly this text, in a tool whose names are all identifiers.
pub fn literal_template(text: &str) -> String {
    let escape = |piece: &str| match piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{')) {
        Some((before, name)) if is_identifier(name) => format!("{before}{{{{{name}}}}}"),
        _ => piece.to_owned(),
    };
    text.split_inclusive('}').map(escape).collect()
}
