//! A file's bytes as text and back, with nothing replaced or lost.

use std::io;

use crate::reply_size::json_size;

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    Latin1,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf8",
            Self::Utf16Le => "utf16le",
            Self::Utf16Be => "utf16be",
            Self::Latin1 => "latin1",
        }
    }
}

pub(crate) struct Text {
    /// Without the byte order mark.
    pub content: String,
    pub encoding: Encoding,
    has_bom: bool,
}

impl Text {
    /// A byte order mark outranks `assumed`.
    pub fn decode(bytes: Vec<u8>, assumed: Encoding) -> io::Result<Self> {
        let encoding = match bytes[..] {
            [0xef, 0xbb, 0xbf, ..] => Encoding::Utf8,
            [0xff, 0xfe, ..] => Encoding::Utf16Le,
            [0xfe, 0xff, ..] => Encoding::Utf16Be,
            _ => assumed,
        };
        let from_utf16 = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
            (pairs, []) => char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect(),
            _ => None,
        };
        let content: Option<String> = match encoding {
            Encoding::Utf16Le => from_utf16(u16::from_le_bytes),
            Encoding::Utf16Be => from_utf16(u16::from_be_bytes),
            Encoding::Latin1 => Some(bytes.into_iter().map(char::from).collect()),
            Encoding::Utf8 => String::from_utf8(bytes).ok(),
        };
        let mut content = content
            .filter(|content| !content.contains('\0'))
            .ok_or_else(|| io::Error::other(format!("it is not {} text", encoding.name())))?;
        let has_bom = content.starts_with(BOM);
        if has_bom {
            content.remove(0);
        }
        Ok(Self { content, encoding, has_bom })
    }

    /// Other text in this one's encoding. Only Unicode encodings are ever written.
    pub fn encode(&self, content: &str) -> Vec<u8> {
        let whole = if self.has_bom { format!("{BOM}{content}") } else { content.to_owned() };
        match self.encoding {
            Encoding::Utf16Le => whole.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => whole.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf8 | Encoding::Latin1 => whole.into_bytes(),
        }
    }
}

/// Each line with its ending.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_inclusive('\n')
}

/// How many bytes of these characters fit in `room` once they are escaped for JSON. It is at least
/// one character, so that a reader always gets further.
pub(crate) fn fitting_length(characters: impl Iterator<Item = char>, room: usize) -> usize {
    let (mut length, mut used) = (0, 0);
    for character in characters {
        used += json_size(&character) - r#""""#.len();
        if used > room && length > 0 {
            break;
        }
        length += character.len_utf8();
    }
    length
}

/// The text after this many characters, if it has that many.
pub(crate) fn skip_characters(text: &str, count: usize) -> Option<&str> {
    let starts = text.char_indices().map(|(start, _)| start);
    starts.chain([text.len()]).nth(count).map(|start| &text[start..])
}
