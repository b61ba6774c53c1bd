//! Sending a user to a provider's consent page, and keeping the tokens that come back.
//!
//! A link can be passed on. If someone else finished the flow, their account would be connected to
//! the user who asked for the link. So the link leads to this server first, which checks who is in
//! the browser, and each later step has to come from that same browser.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use matimo_runtime::oauth::{Login, PendingLogin};
use matimo_runtime::{Error, ErrorCode, Principal, Result, Tool};
use matimo_spec::Execution;
use rmcp::model::{ElicitRequest, ElicitRequestParams};
use serde::{Deserialize, Serialize};
use url::Url;

use super::browser::{Flows, LIFETIME, Page, page};
use super::public_url::PublicUrl;
use super::resource::ResourceServer;
use super::sign_in::PendingSignIn;
use crate::server::http::{Authentication, Identify};
use crate::server::reload::Content;
use crate::server::seal::Sealed;
use crate::server::ticket::Tickets;

/// The callback may come to another replica, so the store is the only place to look.
const POLL_INTERVAL: Duration = Duration::from_millis(300);

/// How to learn who is in a browser.
enum BrowserIdentity {
    FromRequest(Identify),
    FromIssuer(Arc<ResourceServer>),
}

pub struct Consent {
    url: PublicUrl,
    identity: BrowserIdentity,
    content: Arc<Content>,
    flows: Flows,
}

/// What a link carries. It grants nothing by itself.
#[derive(Serialize, Deserialize)]
struct Invitation {
    provider: String,
    /// The tool that was called, whose client keeps the tokens.
    tool: String,
    owner: Option<String>,
}

impl Sealed for Invitation {
    const KIND: &[u8] = b"invitation-v1";
}

pub struct Link {
    provider: String,
    url: String,
}

impl Link {
    /// Only revision 2025-11-25 gives such a question an id.
    pub fn question(&self, with_id: bool) -> ElicitRequest {
        ElicitRequest::new(ElicitRequestParams::UrlElicitationParams {
            meta: None,
            message: format!("Connect your {} account, so that this server's tools can act as you.", self.provider),
            url: self.url.clone(),
            elicitation_id: if with_id { uuid::Uuid::new_v4().to_string() } else { String::new() },
        })
    }

    pub fn as_error(&self, cause: &Error) -> Error {
        let (Self { provider, url }, minutes) = (self, LIFETIME.as_secs() / 60);
        let message = format!(
            "the user has not connected their {provider} account. Ask them to open this link within {minutes} \
             minutes, and call again when they are done: {url}"
        );
        Error::new(ErrorCode::AuthFailed, message).with_effect(cause.effect())
    }
}

impl Consent {
    /// There is none unless the server has users, and a way to know them in a browser.
    pub fn new(
        url: PublicUrl,
        authentication: &Authentication,
        content: Arc<Content>,
        tickets: &Tickets,
    ) -> Option<Arc<Self>> {
        let identity = match authentication {
            Authentication::Custom(identify) => BrowserIdentity::FromRequest(identify.clone()),
            Authentication::OAuth(server) if server.can_sign_in() => BrowserIdentity::FromIssuer(server.clone()),
            Authentication::OAuth(_)
                if content.catalog().tools.list().any(|tool| tool.definition().oauth().is_some()) =>
            {
                tracing::warn!(
                    "users can't connect their own accounts, as the server has no client id at the token issuer"
                );
                return None;
            }
            _ => return None,
        };
        let flows = Flows { storage: tickets.storage.clone(), seal: tickets.seal.clone(), is_https: url.is_https() };
        Some(Arc::new(Self { url, identity, content, flows }))
    }

    /// Whether a call that stopped for want of a token can be made again. A handler may have done
    /// something before one of its steps stopped.
    pub fn can_repeat(tool: &Tool) -> bool {
        let definition = tool.definition();
        let is_handler = matches!(definition.execution, Execution::Function { .. });
        definition.oauth().is_some() && (!is_handler || definition.idempotent)
    }

    pub fn routes(self: Arc<Self>) -> Router {
        Router::new()
            .route("/mcp/connect", get(open_link))
            .route("/mcp/connect/signed-in", get(return_from_issuer))
            .route("/mcp/connect/callback/{provider}", get(return_from_provider))
            .with_state(self)
    }

    /// The link for the user of this tool, if the call failed for want of a token of theirs.
    pub fn link_for(&self, error: &Error, tool: &Tool) -> Result<Option<Link>> {
        let client = tool.client();
        let Some((provider, user)) = error.login_required().zip(client.principal()) else { return Ok(None) };
        let invitation = Invitation {
            provider: provider.to_owned(),
            tool: tool.name().to_owned(),
            owner: self.flows.seal.owner(Some(user)),
        };
        let mut url = self.address(&[])?;
        url.query_pairs_mut().append_pair("link", &self.flows.seal.close(&invitation, Some(LIFETIME))?);
        Ok(Some(Link { provider: invitation.provider, url: url.into() }))
    }

    /// Whether the user connected the tool's provider in time.
    pub async fn wait_for(&self, tool: &Tool, timeout: Duration) -> Result<bool> {
        let login = Login::new(&tool.client(), tool)?;
        let signed_in = async {
            while !login.is_signed_in().await? {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            Ok(true)
        };
        tokio::time::timeout(timeout, signed_in).await.unwrap_or(Ok(false))
    }

    fn address(&self, path: &[&str]) -> Result<Url> {
        let mut url = Url::parse(self.url.endpoint()).map_err(Error::failed)?;
        url.path_segments_mut().map_err(|()| Error::failed("the public URL has no path"))?.push("connect").extend(path);
        Ok(url)
    }

    fn login(&self, user: &Principal, invitation: &Invitation) -> Result<Login> {
        let tools = &self.content.catalog().tools;
        let client = tools.find(&invitation.tool)?.client().for_principal(user.clone());
        Login::find(&client, tools, &invitation.provider)
    }

    async fn send_to_provider(&self, invitation: Invitation, user: Principal) -> Result<Response, Page> {
        if invitation.owner != self.flows.seal.owner(Some(&user)) {
            tracing::warn!(user = user.id(), "refused a link that was made for another user");
            return Err(Page(
                StatusCode::FORBIDDEN,
                "This link was made for another user. Nothing was connected.".into(),
            ));
        }
        // A callback of its own for each provider keeps one from passing off another's code.
        let callback = self.address(&["callback", &invitation.provider])?;
        let pending = self.login(&user, &invitation)?.start(callback.as_str()).await?;
        self.flows.send_to(pending.url(), pending.state(), &(&invitation, &user, &pending)).await
    }
}

#[derive(Deserialize)]
struct LinkQuery {
    #[serde(default)]
    link: String,
}

async fn open_link(
    State(consent): State<Arc<Consent>>,
    Query(query): Query<LinkQuery>,
    request: Request,
) -> Result<Response, Page> {
    let expired = |_| {
        Page(
            StatusCode::BAD_REQUEST,
            "This link is incomplete or has expired. Use the tool again to get a new one.".into(),
        )
    };
    let invitation: Invitation = consent.flows.seal.open(&query.link).map_err(expired)?;
    match &consent.identity {
        BrowserIdentity::FromRequest(identify) => match identify(request.into_parts().0).await {
            Ok(user) => consent.send_to_provider(invitation, user).await,
            Err(refusal) => Ok(refusal),
        },
        BrowserIdentity::FromIssuer(server) => {
            let (url, pending) = server.start_sign_in(consent.address(&["signed-in"])?).await?;
            consent.flows.send_to(url.as_str(), &pending.state, &(&invitation, &pending)).await
        }
    }
}

async fn return_from_issuer(State(consent): State<Arc<Consent>>, head: Parts) -> Result<Response, Page> {
    let BrowserIdentity::FromIssuer(server) = &consent.identity else { return Ok(page(StatusCode::NOT_FOUND, "")) };
    let (invitation, pending): (Invitation, PendingSignIn) = consent.flows.resume(&head).await?;
    let user = server.finish_sign_in(&pending, head.uri.query().unwrap_or_default()).await?;
    consent.send_to_provider(invitation, user).await
}

async fn return_from_provider(
    State(consent): State<Arc<Consent>>,
    Path(provider): Path<String>,
    head: Parts,
) -> Result<Response, Page> {
    let (invitation, user, pending): (Invitation, Principal, PendingLogin) = consent.flows.resume(&head).await?;
    if provider != invitation.provider {
        return Err(Page(
            StatusCode::BAD_REQUEST,
            "The answer came from another provider. Nothing was connected.".into(),
        ));
    }
    consent.login(&user, &invitation)?.finish(&pending, head.uri.query().unwrap_or_default()).await?;
    tracing::info!(user = user.id(), provider, "connected an account");
    Ok(page(StatusCode::OK, &format!("Your {provider} account is connected. You can close this page.")))
}
