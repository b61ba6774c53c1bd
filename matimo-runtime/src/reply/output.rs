//! What an attempt brought back.

use reqwest::header::HeaderMap;

use super::body::Body;

pub(crate) struct Output {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Body,
    /// Where an HTTP reply came from, after redirects.
    pub url: Option<url::Url>,
}

impl Output {
    /// The output of a command or handler, which has no status of its own.
    pub fn json(json: String) -> Self {
        Self { status: 200, headers: HeaderMap::new(), body: Body::Json(json), url: None }
    }
}
