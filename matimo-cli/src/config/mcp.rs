//! Who may reach `matimo mcp --http`: the section `[mcp]`, and the flags of the same names.

use serde::Deserialize;

#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpSettings {
    /// Accept this Host header, as well as loopback names; repeatable
    #[arg(long = "allow-host", value_name = "HOST", requires = "http")]
    pub allow_hosts: Vec<String>,
    /// Accept requests from web pages of this origin; repeatable
    #[arg(long = "allow-origin", value_name = "ORIGIN", requires = "http")]
    pub allow_origins: Vec<String>,
    /// Accept the OAuth access tokens of this issuer, in place of one shared token
    #[arg(long, value_name = "URL", requires = "http", conflicts_with = "no_auth")]
    pub issuer: Option<String>,
    /// The URL that clients use, ending in /mcp [default: the server's own, on loopback]
    #[arg(long, value_name = "URL", requires = "http")]
    pub public_url: Option<String>,
    /// The audience that tokens must have [default: the public URL]
    #[arg(long, requires = "http")]
    pub audience: Option<String>,
    /// A scope that tokens must have; repeatable
    #[arg(long = "scope", value_name = "SCOPE", requires = "http")]
    pub scopes: Vec<String>,
    /// The claim that lists a user's roles, as a name or a JSON pointer [default: roles]
    #[arg(long, value_name = "CLAIM", requires = "http")]
    pub roles_claim: Option<String>,
    /// The server's client id at the issuer, which lets users connect their own accounts
    #[arg(long, value_name = "ID", requires = "http")]
    pub client_id: Option<String>,
}

impl McpSettings {
    /// These settings, with those of `fallback` where they have none.
    pub fn or(self, fallback: Self) -> Self {
        let list = |own: Vec<String>, fallback| if own.is_empty() { fallback } else { own };
        Self {
            allow_hosts: list(self.allow_hosts, fallback.allow_hosts),
            allow_origins: list(self.allow_origins, fallback.allow_origins),
            issuer: self.issuer.or(fallback.issuer),
            public_url: self.public_url.or(fallback.public_url),
            audience: self.audience.or(fallback.audience),
            scopes: list(self.scopes, fallback.scopes),
            roles_claim: self.roles_claim.or(fallback.roles_claim),
            client_id: self.client_id.or(fallback.client_id),
        }
    }
}
