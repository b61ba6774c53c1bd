use serde::{Deserialize, Serialize};

use super::{Template, is_default};

/// What authenticating a call takes, beyond putting credentials into its templates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Authentication {
    /// One of the credentials is an access token that an OAuth server can issue.
    #[serde(rename = "oauth")]
    OAuth(Box<OAuth>),
    /// The request is signed with AWS Signature Version 4.
    AwsSigV4(Box<AwsSigV4>),
}

/// Where and how an access token is obtained. A URL may hold settings, as in `{TENANT_ID}`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OAuth {
    /// The name that users sign in to.
    pub provider: String,
    /// The position of the credential that the access token stands for.
    pub credential: usize,
    /// How the first token is obtained.
    pub grant: Grant,
    /// Where tokens are issued.
    pub token_url: String,
    /// The consent page.
    #[serde(skip_serializing_if = "is_default")]
    pub authorization_url: Option<String>,
    /// Where the device flow starts.
    #[serde(skip_serializing_if = "is_default")]
    pub device_authorization_url: Option<String>,
    /// Where tokens are revoked.
    #[serde(skip_serializing_if = "is_default")]
    pub revocation_url: Option<String>,
    /// The values of the URLs' settings when the operator gives none.
    #[serde(skip_serializing_if = "is_default")]
    pub defaults: Vec<(String, String)>,
    /// The scopes to ask for, joined as the server wants them.
    #[serde(skip_serializing_if = "is_default")]
    pub scope: String,
    /// The name of the credential that holds the application's id.
    pub client_id: String,
    /// The name of the credential that holds its secret, which a public client lacks.
    pub client_secret: String,
    /// The id and secret are sent by HTTP Basic authentication, and not in the body.
    #[serde(skip_serializing_if = "is_default")]
    pub basic: bool,
    /// More pairs for the consent page's query.
    #[serde(skip_serializing_if = "is_default")]
    pub authorization_params: Vec<(String, String)>,
    /// More pairs for the request that gets the first token. A `resource` is also sent in a refresh.
    #[serde(skip_serializing_if = "is_default")]
    pub token_params: Vec<(String, String)>,
    /// What the server calls its bearer tokens, besides `bearer`.
    #[serde(skip_serializing_if = "is_default")]
    pub token_types: Vec<String>,
}

/// An OAuth 2 grant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Grant {
    /// A user consents in a browser, which is then sent back to the application.
    #[default]
    AuthorizationCode,
    /// A user enters a code on another device.
    DeviceCode,
    /// The application acts for itself.
    ClientCredentials,
}

/// What an AWS signature is made from. The credentials are given by position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AwsSigV4 {
    /// The service's signing name, such as `s3`.
    pub service: String,
    /// The region: text, or a setting.
    pub region: Template,
    /// The access key's id.
    pub access_key_id: usize,
    /// The secret access key.
    pub secret_access_key: usize,
    /// The token of temporary credentials, which is optional.
    pub session_token: usize,
}
