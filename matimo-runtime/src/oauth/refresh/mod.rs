//! Access tokens from a refresh token that the program keeps itself (RFC 6749, section 6).

mod builder;
mod source;
mod state;

pub use builder::OAuthRefreshBuilder;
pub use source::OAuthRefresh;
