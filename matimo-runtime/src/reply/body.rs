//! A reply's body, sorted by its content type.

use std::borrow::Cow;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use matimo_types::json_text;

use super::media_type::MediaType;
use crate::secret::Redactor;

pub(crate) enum Body {
    Empty,
    /// Valid JSON. It is kept as text, so that no number changes.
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
    #[cfg(feature = "testing")]
    pub fn decode(bytes: Vec<u8>, content_type: Option<&str>) -> Self {
        Self::decode_with(bytes, content_type, |_| false)
    }

    /// `parse` is given what claims to be JSON. If it reads all of it, no other pass has to check it.
    pub fn decode_with(bytes: Vec<u8>, content_type: Option<&str>, parse: impl FnOnce(&str) -> bool) -> Self {
        if bytes.is_empty() {
            return Self::Empty;
        }
        let media = MediaType::parse(content_type);
        let binary = |bytes| {
            let content_type = content_type.unwrap_or("application/octet-stream").to_owned();
            Self::Binary { bytes, content_type, json: OnceLock::new() }
        };
        if !media.is_text() {
            return binary(bytes);
        }
        let (text, original) = match media.encoding().decode(&bytes) {
            // Replacing what can't be decoded would lose it.
            (_, _, true) if !media.is_json() => return binary(bytes),
            // A failure's body still explains it. On a success, `check` refuses this.
            (text, _, true) => return Self::Text { text: text.into_owned(), original: Some(bytes) },
            (Cow::Borrowed(text), ..) if text.len() == bytes.len() => {
                (String::from_utf8(bytes).unwrap_or_default(), None)
            }
            (text, ..) => (text.into_owned(), Some(bytes)),
        };
        let is_json = (media.is_json() || media.is_absent()) && (parse(&text) || json_text::is_valid(&text));
        if is_json { Self::Json(text) } else { Self::Text { text, original } }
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
