//! `matimo mcp --http`.

use std::net::{Ipv4Addr, SocketAddr};

use matimo::mcp::{OAuth, Server, TOKEN_VARIABLE, generate_token};
use matimo::{Error, ErrorCode, Result, json};

use crate::config::mcp::McpSettings;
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
    #[command(flatten)]
    settings: McpSettings,
}

impl Flags {
    pub async fn serve(
        self,
        server: Server,
        address: SocketAddr,
        from_file: McpSettings,
        output: Output,
    ) -> Result<()> {
        let settings = self.settings.or(from_file);
        let server = settings.allow_hosts.iter().fold(server, Server::allow_host);
        let server = settings.allow_origins.iter().fold(server, Server::allow_origin);
        let server = settings.public_url.iter().fold(server, Server::public_url);
        let server = oauth(&settings)?.into_iter().fold(server, Server::oauth);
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
}

fn oauth(settings: &McpSettings) -> Result<Option<OAuth>> {
    let McpSettings { issuer, audience, scopes, roles_claim, client_id, .. } = settings;
    let Some(issuer) = issuer else {
        if scopes.is_empty() && [audience, roles_claim, client_id].iter().all(|setting| setting.is_none()) {
            return Ok(None);
        }
        let message = "a scope, audience, roles claim or client id needs a token issuer: pass --issuer URL";
        return Err(Error::new(ErrorCode::InvalidParameter, message));
    };
    let oauth = scopes.iter().fold(OAuth::new(issuer), OAuth::require_scope);
    let oauth = audience.iter().fold(oauth, OAuth::audience);
    let oauth = roles_claim.iter().fold(oauth, OAuth::roles_claim);
    let secret = std::env::var(CLIENT_SECRET_VARIABLE).ok().map(|secret| secret.trim().to_owned());
    let secret = secret.filter(|secret| !secret.is_empty());
    Ok(Some(client_id.iter().fold(oauth, |oauth, id| oauth.client(id, secret.clone()))))
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(|_| "write a port, or an IP address and a port, as in 127.0.0.1:8000"),
    }
}
