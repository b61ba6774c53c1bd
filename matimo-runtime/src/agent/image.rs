//! Replies that a model can look at.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use imagesize::ImageType;

use crate::reply::Response;

/// The lowest limits among the APIs. One image past them fails every later request of a conversation.
const MAX_BYTES: usize = 3_750_000;
const MAX_SIDE_PIXELS: usize = 8_000;

/// An image in a format that model APIs take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// `image/png`, `image/jpeg`, `image/gif` or `image/webp`.
    pub media_type: &'static str,
    /// The bytes, in standard base64.
    pub base64: String,
}

impl<T> Response<T> {
    /// The reply as an image, if it is a PNG, JPEG, GIF or WebP of at most 3.75 MB, or the tool's own
    /// `max_response_size`, and 8,000 pixels a side. Its bytes decide the format, since an API
    /// refuses an image that is mislabelled.
    pub fn image_for_model(&self) -> Option<Image> {
        let max_bytes = self.tool().definition().max_response_size.map_or(MAX_BYTES, |max| max.min(MAX_BYTES));
        let bytes = Some(self.bytes()).filter(|bytes| self.is_binary() && bytes.len() <= max_bytes)?;
        let media_type = match imagesize::image_type(bytes).ok()? {
            ImageType::Png => "image/png",
            ImageType::Jpeg => "image/jpeg",
            ImageType::Gif => "image/gif",
            ImageType::Webp => "image/webp",
            #[allow(unreachable_patterns, reason = "another crate may turn on more of the library's formats")]
            _ => return None,
        };
        let size = imagesize::blob_size(bytes).ok()?;
        let fits = [size.width, size.height].iter().all(|side| (1..=MAX_SIDE_PIXELS).contains(side));
        fits.then(|| Image { media_type, base64: STANDARD.encode(bytes) })
    }
}
