//! Signing users in with OAuth 2.
//!
//! A [provider file] says where a service's tokens come from. With the client-credentials grant,
//! calls then get their own tokens and there is nothing more to do. Otherwise a [`Login`] takes a
//! user through the authorization-code flow or the device flow, and keeps the tokens in the
//! client's store, where that user's calls find and renew them.
//!
//! [provider file]: matimo_spec::OAuth

mod login;
mod refresh;
mod settings;

pub use login::{DeviceLogin, Login, PendingLogin};
pub use refresh::{OAuthRefresh, OAuthRefreshBuilder};
pub use settings::default_token_folder;
