//! The server as an OAuth 2.1 resource server, and each user's consent at the tools' providers.

mod browser;
mod consent;
mod issuer;
mod public_url;
mod resource;
mod sign_in;
mod signatures;

use std::fmt;
use std::sync::Arc;

use matimo_runtime::{Principal, Value};

pub(super) use self::consent::Consent;
pub(super) use self::public_url::PublicUrl;
pub(super) use self::resource::{Rejection, ResourceServer};

type ToPrincipal = Arc<dyn Fn(&Value) -> Option<Principal> + Send + Sync>;

/// The authorization server whose access tokens a [`Server`](super::Server) accepts.
///
/// A token must be a JWT that one of the issuer's published keys signed, that has not expired, and
/// whose audience is the server's [public URL](super::Server::public_url). Its `sub` and `roles`
/// become the [`Principal`] of the request. The token itself is never passed to a tool.
///
/// ```
/// # use matimo_mcp::{OAuth, Server};
/// # let tools = matimo_runtime::Toolset::new();
/// let server = Server::new(tools)
///     .public_url("https://tools.example/mcp")
///     .oauth(OAuth::new("https://login.example").require_scope("tools"));
/// ```
#[derive(Clone)]
#[must_use]
pub struct OAuth {
    issuer: String,
    audience: Option<String>,
    scopes: Vec<String>,
    roles_claim: String,
    to_principal: Option<ToPrincipal>,
    client: Option<Registration>,
}

/// The server's own registration as a client of the issuer.
#[derive(Clone)]
struct Registration {
    id: String,
    secret: Option<String>,
}

impl OAuth {
    /// Accepts tokens whose `iss` is exactly this URL. The issuer's metadata and keys are fetched
    /// on first use.
    pub fn new(issuer: impl Into<String>) -> Self {
        let (issuer, roles_claim) = (issuer.into().trim().to_owned(), "roles".to_owned());
        Self { issuer, audience: None, scopes: Vec::new(), roles_claim, to_principal: None, client: None }
    }

    /// The `aud` to require, for an issuer that does not put the server's URL there.
    pub fn audience(self, audience: impl Into<String>) -> Self {
        Self { audience: Some(audience.into()), ..self }
    }

    /// Refuses a token without this scope, and tells clients to ask for it.
    pub fn require_scope(mut self, scope: impl Into<String>) -> Self {
        self.scopes.extend(scope.into().split_whitespace().map(String::from));
        self
    }

    /// The claim that lists the user's roles: its name, or a JSON pointer such as
    /// `/realm_access/roles`. By default it is `roles`.
    pub fn roles_claim(self, claim: impl Into<String>) -> Self {
        Self { roles_claim: claim.into(), ..self }
    }

    /// Makes the principal from a valid token's claims yourself. `None` refuses the user.
    pub fn principal(self, from_claims: impl Fn(&Value) -> Option<Principal> + Send + Sync + 'static) -> Self {
        Self { to_principal: Some(Arc::new(from_claims)), ..self }
    }

    /// The server's own client id at the issuer, and its secret unless it is a public client. The
    /// server needs one to learn who has opened a link to a provider's consent page. Its redirect
    /// URI is the public URL followed by `/connect/signed-in`.
    pub fn client(self, id: impl Into<String>, secret: Option<String>) -> Self {
        Self { client: Some(Registration { id: id.into(), secret }), ..self }
    }
}

impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth").field("issuer", &self.issuer).field("scopes", &self.scopes).finish_non_exhaustive()
    }
}
