//! The settings of a [`Server`] that concern HTTP, and starting it there.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use futures_util::TryFutureExt;
use matimo_runtime::{Principal, Result};

use super::Server;
use super::handler::Handler;
use super::http::{self, Allowed, Authentication, ConnectionLimits, Identify, Listener};
#[cfg(feature = "oauth")]
use super::oauth::{Consent, OAuth, PublicUrl, ResourceServer};

#[derive(Default)]
pub struct HttpSettings {
    authentication: Option<Choice>,
    allowed: Allowed,
    connections: ConnectionLimits,
    #[cfg(feature = "oauth")]
    public_url: Option<String>,
}

enum Choice {
    Ready(Authentication),
    /// It needs the server's URL, which may not be known until the server has its port.
    #[cfg(feature = "oauth")]
    OAuth(OAuth),
}

impl HttpSettings {
    pub fn new(token: Option<Vec<u8>>) -> Self {
        Self { authentication: token.map(Authentication::Token).map(Choice::Ready), ..Self::default() }
    }
}

impl Server {
    fn authenticated_by(mut self, authentication: Authentication) -> Self {
        self.http.authentication = Some(Choice::Ready(authentication));
        self
    }

    /// The one token, of at least 16 characters, that all HTTP clients must present.
    pub fn bearer_token(self, token: impl Into<String>) -> Self {
        self.authenticated_by(Authentication::Token(token.into().trim().into()))
    }

    /// Tells who sent each HTTP request, in place of a token. `identify` gets the request's head,
    /// with any extensions that your middleware has added, and its error is the response. Calls are
    /// then made for that principal, and sessions and approvals belong to it.
    ///
    /// ```
    /// # use axum::http::{StatusCode, request::Parts};
    /// # use matimo_mcp::Server;
    /// # use matimo_runtime::{Principal, Toolset};
    /// # #[derive(Clone)] struct User { id: String }
    /// let mcp = Server::new(Toolset::new())
    ///     .authenticate(|request: Parts| async move {
    ///         let user = request.extensions.get::<User>().ok_or(StatusCode::UNAUTHORIZED)?;
    ///         Ok::<_, StatusCode>(Principal::new(&user.id))
    ///     })
    ///     .into_router()?;
    /// let app: axum::Router = axum::Router::new().nest("/agents", mcp);
    /// # matimo_runtime::Result::<()>::Ok(())
    /// ```
    pub fn authenticate<F, E>(self, identify: impl Fn(Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Principal, E>> + Send + 'static,
        E: IntoResponse + 'static,
    {
        let identify: Identify = Arc::new(move |head| Box::pin(identify(head).map_err(E::into_response)));
        self.authenticated_by(Authentication::Custom(identify))
    }

    /// Accepts the access tokens of an OAuth 2.1 issuer, in place of one shared token.
    #[cfg(feature = "oauth")]
    pub fn oauth(mut self, oauth: OAuth) -> Self {
        self.http.authentication = Some(Choice::OAuth(oauth));
        self
    }

    /// The URL that clients use, such as `https://tools.example/mcp`. It is the audience of access
    /// tokens, and the start of the links at which users connect their accounts. A server that is
    /// [bound](Self::bind) to a loopback address defaults to its own.
    #[cfg(feature = "oauth")]
    pub fn public_url(mut self, url: impl Into<String>) -> Self {
        self.http.public_url = Some(url.into());
        self
    }

    /// Lets HTTP clients in without a token. Any program on the machine can then call the tools
    /// with your credentials, and approve its own calls. The address must be a loopback one.
    pub fn allow_unauthenticated(self) -> Self {
        self.authenticated_by(Authentication::Disabled)
    }

    /// Whether a way to authenticate HTTP clients has been chosen, here or in the environment.
    pub fn has_authentication(&self) -> bool {
        self.http.authentication.is_some()
    }

    /// Accepts this `Host`, with or without a port, as well as loopback names. While clients are
    /// authenticated and no host is named, any is accepted.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.http.allowed.hosts.push(host.into());
        self
    }

    /// Accepts requests from web pages of this origin, such as `https://app.example`, as well as
    /// from loopback ones.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.http.allowed.origins.push(origin.into());
        self
    }

    /// How long a connection to a [`Listener`] may be held up by its client, which has sent no
    /// whole request or is not reading its response; 15 seconds by default.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.http.connections.idle_timeout = timeout;
        self
    }

    /// How many connections a [`Listener`] serves at once, while others wait. By default it is
    /// three eighths of the process's limit on open files, and at most 16,384.
    pub fn max_connections(mut self, count: usize) -> Self {
        self.http.connections.max_connections = count;
        self
    }

    /// Listens for Streamable HTTP.
    ///
    /// # Errors
    ///
    /// Fails if no way to authenticate clients was chosen, if a setting is not valid, or if the
    /// address can't be bound.
    pub async fn bind(self, address: impl Into<SocketAddr>) -> Result<Listener> {
        self.listen(address.into())
    }

    /// The route `/mcp`, and those for OAuth if it is used, to merge or nest in your own axum app.
    /// Timeouts and limits on connections are then that app's to set.
    ///
    /// # Errors
    ///
    /// Fails if no way to authenticate clients was chosen, or if a setting is not valid.
    pub fn into_router<S: Clone + Send + Sync + 'static>(self) -> Result<Router<S>> {
        Ok(self.routes(None)?.with_state(()))
    }

    fn listen(self, address: SocketAddr) -> Result<Listener> {
        let (socket, limits) = (http::listen(address)?, self.http.connections);
        let routes = self.routes(Some(socket.local_addr()?))?;
        Listener::new(socket, routes, limits)
    }

    fn routes(mut self, address: Option<SocketAddr>) -> Result<Router> {
        #[cfg(feature = "oauth")]
        let url = PublicUrl::choose(self.http.public_url.as_deref(), address)?;
        let authentication = match self.http.authentication.take() {
            None => None,
            Some(Choice::Ready(authentication)) => Some(authentication),
            #[cfg(feature = "oauth")]
            Some(Choice::OAuth(oauth)) => {
                let client = self.content.catalog().tools.client();
                Some(Authentication::OAuth(Arc::new(ResourceServer::new(oauth, url.clone(), client)?)))
            }
        };
        let authentication = Authentication::checked(authentication, address)?;
        let config = self.http.allowed.config(&authentication, address)?;
        let (handler, routes) = (Handler::new(&self)?, Router::new());
        #[cfg(feature = "oauth")]
        let (handler, routes) = with_oauth(handler, routes, &authentication, url);
        Ok(routes.merge(http::routes(Arc::new(handler), authentication, config, self.max_message_bytes)))
    }
}

/// Adds the resource's metadata, and the links at which users connect their accounts.
#[cfg(feature = "oauth")]
fn with_oauth(
    mut handler: Handler,
    mut routes: Router,
    authentication: &Authentication,
    url: Option<PublicUrl>,
) -> (Handler, Router) {
    if let Authentication::OAuth(server) = authentication {
        routes = routes.merge(server.routes());
    }
    handler.calls.consent =
        url.and_then(|url| Consent::new(url, authentication, handler.content.clone(), &handler.tickets));
    let routes = handler.calls.consent.clone().map(Consent::routes).into_iter().fold(routes, Router::merge);
    (handler, routes)
}
