//! Secrets, and removing them from what a service echoes.
//!
//! An error is only read, so it is masked eagerly, with `***`. Data may be stored again, so it is
//! masked sparingly, with `[redacted:NAME]`, and an argument that holds such a mask is refused.

mod mask;
mod redactor;
mod spelling;
#[cfg(feature = "streaming")]
mod stream;
#[cfg(test)]
mod tests;
mod url;

use std::sync::{Arc, OnceLock};

#[cfg(any(feature = "agent", feature = "testing"))]
pub(crate) use self::mask::find_mask;
pub(crate) use self::mask::{MASK, mask_in_argument};
pub(crate) use self::redactor::Redactor;
use self::spelling::Needle;
#[cfg(feature = "streaming")]
pub(crate) use self::stream::StreamRedactor;
pub(crate) use self::url::{shown_setting, url_password, url_secrets};

/// A credential's value. Clones share its spellings, so a client works them out once for all calls.
#[derive(Clone)]
pub(crate) struct Secret {
    value: Arc<(String, OnceLock<Vec<Needle>>)>,
    /// The name in its mask. Without one, it is masked only in errors.
    name: Option<Arc<str>>,
}

impl Secret {
    pub fn as_str(&self) -> &str {
        &self.value.0
    }

    /// This value as the credential `name`, which is masked in data as well as in errors.
    pub fn named(&self, name: &str) -> Self {
        Self { value: self.value.clone(), name: Some(name.into()) }
    }

    /// A value that may be no secret at all, such as a user name. Data keeps it, unless it looks
    /// like a key.
    pub fn presumed(&self, name: &str) -> Self {
        if looks_like_a_key(self.as_str()) { self.named(name) } else { self.clone() }
    }

    fn needles(&self) -> &[Needle] {
        self.value.1.get_or_init(|| spelling::needles(self.as_str()))
    }
}

/// Masks these values in an error's message, in every spelling that a credential is found in.
pub fn mask_in_message(message: &mut String, values: Vec<String>) {
    let secrets: Vec<Secret> = values.into_iter().map(Secret::from).collect();
    Redactor::for_errors(&secrets).text(message);
}

fn looks_like_a_key(text: &str) -> bool {
    let is_mixed = text.contains(|c: char| c.is_ascii_digit()) && text.contains(|c: char| c.is_ascii_alphabetic());
    !text.contains(['@', ' ']) && text.len() >= if is_mixed { 12 } else { 20 }
}

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self { value: Arc::new((text.into(), OnceLock::new())), name: None }
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str() && self.name == other.name
    }
}
