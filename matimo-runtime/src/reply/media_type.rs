//! What a `Content-Type` says about a body.

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::{CONTENT_TYPE, HeaderMap};

const TEXT_SYNTAXES: [&str; 7] = ["xml", "yaml", "x-yaml", "javascript", "x-ndjson", "jsonl", "x-www-form-urlencoded"];

pub(crate) struct MediaType {
    /// The type and subtype, in lower case; empty if there is no header.
    essence: String,
    charset: Option<&'static Encoding>,
}

impl MediaType {
    pub fn parse(content_type: Option<&str>) -> Self {
        let mut pieces = content_type.unwrap_or_default().split(';').map(str::trim);
        let essence = pieces.next().unwrap_or_default().to_ascii_lowercase();
        let charset =
            pieces.filter_map(|piece| piece.split_once('=')).find(|(name, _)| name.eq_ignore_ascii_case("charset"));
        Self {
            essence,
            charset: charset.and_then(|(_, label)| Encoding::for_label(label.trim_matches('"').as_bytes())),
        }
    }

    pub fn of(headers: &HeaderMap) -> Self {
        Self::parse(headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()))
    }

    #[cfg(feature = "streaming")]
    pub fn is_event_stream(&self) -> bool {
        self.essence == "text/event-stream"
    }

    pub fn essence(&self) -> &str {
        &self.essence
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.charset.unwrap_or(UTF_8)
    }

    pub fn is_absent(&self) -> bool {
        self.essence.is_empty()
    }

    /// The subtype, or its suffix after a `+`.
    fn syntax(&self) -> &str {
        self.essence.rsplit(['/', '+']).next().unwrap_or_default()
    }

    /// Vendors also add a prefix or a version, as in `x-vendor-json-1.1`.
    pub fn is_json(&self) -> bool {
        if self.essence.ends_with("/json") {
            return true;
        }
        let unversioned = self.syntax().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').strip_suffix('-');
        unversioned.unwrap_or(self.syntax()).rsplit('-').next() == Some("json")
    }

    /// A vendor's type for a stored file as it is, whatever syntax its suffix names.
    pub fn is_raw_file(&self) -> bool {
        self.essence.split('+').next().is_some_and(|name| name.ends_with(".raw"))
    }

    pub fn is_text(&self) -> bool {
        self.is_json()
            || self.is_absent()
            || self.is_raw_file()
            || self.charset.is_some()
            || self.essence.starts_with("text/")
            || TEXT_SYNTAXES.contains(&self.syntax())
    }
}
