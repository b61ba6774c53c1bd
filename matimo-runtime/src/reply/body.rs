//! A reply's body, sorted by its content type.

use std::borrow::Cow;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use encoding_rs::{Encoding, UTF_8};

use crate::secret::Redactor;

pub(crate) enum Body {
    Empty,
    /// What claims to be JSON. It is kept as text, so that no number changes.
    Json(String),
    Text {
        text: String,
        /// The bytes as they came, if decoding changed them.
        original: Option<Vec<u8>>,
    },
    Binary {
        bytes: Vec<u8>,
        content_type: String,
        json: OnceLock<String>,
    },
}

impl Body {
    pub fn decode(bytes: Vec<u8>, content_type: Option<&str>) -> Self {
        if bytes.is_empty() {
            return Self::Empty;
        }
        let mut pieces = content_type.unwrap_or_default().split(';').map(str::trim);
        let media = pieces.next().unwrap_or_default();
        let charset =
            pieces.filter_map(|piece| piece.split_once('=')).find(|(name, _)| name.eq_ignore_ascii_case("charset"));
        let encoding = charset.and_then(|(_, label)| Encoding::for_label(label.trim_matches('"').as_bytes()));
        let (kind, subtype) = media.split_once('/').unwrap_or_default();
        let syntax = subtype.rsplit('+').next().unwrap_or(subtype);
        let is_json = syntax.eq_ignore_ascii_case("json");
        let textual =
            ["xml", "yaml", "x-yaml", "javascript", "x-ndjson", "jsonl", "x-www-form-urlencoded", "vnd.github.raw"];
        let is_text = is_json
            || media.is_empty()
            || encoding.is_some()
            || kind.eq_ignore_ascii_case("text")
            || textual.iter().any(|known| known.eq_ignore_ascii_case(syntax));
        let binary = |bytes| {
            let content_type = content_type.unwrap_or("application/octet-stream").to_owned();
            Self::Binary { bytes, content_type, json: OnceLock::new() }
        };
        if !is_text {
            return binary(bytes);
        }
        let (text, original) = match encoding.unwrap_or(UTF_8).decode(&bytes) {
            // Replacing what can't be decoded would lose it.
            (_, _, true) if !is_json => return binary(bytes),
            (Cow::Borrowed(text), ..) if text.len() == bytes.len() => {
                (String::from_utf8(bytes).unwrap_or_default(), None)
            }
            (text, ..) => (text.into_owned(), Some(bytes)),
        };
        if is_json || media.is_empty() { Self::Json(text) } else { Self::Text { text, original } }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Empty => Some(""),
            Self::Json(text) | Self::Text { text, .. } => Some(text),
            Self::Binary { .. } => None,
        }
    }

    pub fn raw(&self) -> &str {
        match self {
            Self::Empty => "null",
            Self::Json(text) | Self::Text { text, .. } => text,
            Self::Binary { bytes, content_type, json } => json.get_or_init(|| {
                serde_json::json!({"contentType": content_type, "base64": STANDARD.encode(bytes)}).to_string()
            }),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Binary { bytes, .. } | Self::Text { original: Some(bytes), .. } => bytes,
            _ => self.text().unwrap_or_default().as_bytes(),
        }
    }

    pub fn redact(&mut self, redactor: &Redactor) {
        match self {
            Self::Empty => {}
            Self::Json(json) => redactor.json(json),
            Self::Text { text, original } => {
                if let Some(clean) = redactor.replaced(text) {
                    (*text, *original) = (clean, None);
                }
            }
            Self::Binary { bytes, content_type, json } => {
                if let Some(clean) = redactor.for_structure().bytes(bytes) {
                    *bytes = clean;
                }
                redactor.text(content_type);
                json.take();
            }
        }
    }
}
