//! `matimo mcp --http`.

use std::net::{Ipv4Addr, SocketAddr};

use matimo::mcp::{OAuth, Server, TOKEN_VARIABLE, generate_token};
use matimo::{Result, json};

use crate::output::Output;

const CLIENT_SECRET_VARIABLE: &str = "MATIMO_MCP_CLIENT_SECRET";

#[derive(clap::Args)]
#[command(next_help_heading = "HTTP")]
pub struct Flags {
    /// Serve HTTP on a loopback port, or on IP:PORT, and print the URL
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "8000", value_parser = address)]
    pub http: Option<SocketAddr>,
    /// Require no token, which lets any program on this machine use your credentials
    #[arg(long, requires = "http")]
    no_auth: bool,
    /// Accept this Host header, as well as loopback names; repeatable
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// Accept requests from web pages of this origin; repeatable
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    /// Accept the OAuth access tokens of this issuer, in place of one shared token
    #[arg(long, value_name = "URL", requires = "http", conflicts_with = "no_auth")]
    issuer: Option<String>,
    /// The URL that clients use, ending in /mcp [default: the server's own, on loopback]
    #[arg(long, value_name = "URL", requires = "issuer")]
    public_url: Option<String>,
    /// The audience that tokens must have [default: the public URL]
    #[arg(long, requires = "issuer")]
    audience: Option<String>,
    /// A scope that tokens must have; repeatable
    #[arg(long, requires = "issuer")]
    scope: Vec<String>,
    /// The claim that lists a user's roles, as a name or a JSON pointer [default: roles]
    #[arg(long, value_name = "CLAIM", requires = "issuer")]
    roles_claim: Option<String>,
    /// The server's client id at the issuer, which lets users connect their own accounts
    #[arg(long, value_name = "ID", requires = "issuer")]
    client_id: Option<String>,
}

impl Flags {
    pub async fn serve(&self, server: Server, address: SocketAddr, output: Output) -> Result<()> {
        let server = self.allow_host.iter().fold(server, Server::allow_host);
        let server = self.allow_origin.iter().fold(server, Server::allow_origin);
        let server = self.public_url.iter().fold(server, Server::public_url);
        let server = self.oauth().into_iter().fold(server, Server::oauth);
        let server = if self.no_auth { server.allow_unauthenticated() } else { server };
        let token = (!server.has_authentication()).then(generate_token);
        let listener = token.iter().fold(server, Server::bearer_token).bind(address).await?;
        let mut started = json!({"url": listener.url()});
        match token {
            Some(token) if output.json => started["token"] = token.into(),
            Some(token) => eprintln!(
                "{TOKEN_VARIABLE} is not set, so this run has a new token. Clients must send:\n\
                 Authorization: Bearer {token}"
            ),
            None => {}
        }
        output.result(&started, || listener.url())?;
        listener.serve().await
    }

    fn oauth(&self) -> Option<OAuth> {
        let oauth = self.scope.iter().fold(OAuth::new(self.issuer.as_ref()?), OAuth::require_scope);
        let oauth = self.audience.iter().fold(oauth, OAuth::audience);
        let oauth = self.roles_claim.iter().fold(oauth, OAuth::roles_claim);
        let secret = std::env::var(CLIENT_SECRET_VARIABLE).ok().map(|secret| secret.trim().to_owned());
        let secret = secret.filter(|secret| !secret.is_empty());
        Some(self.client_id.iter().fold(oauth, |oauth, id| oauth.client(id, secret.clone())))
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(|_| "write a port, or an IP address and a port, as in 127.0.0.1:8000"),
    }
}
