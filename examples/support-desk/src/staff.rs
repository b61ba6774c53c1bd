//! Stand-ins for your own sign-in and vault.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use matimo::{CredentialRequest, Principal};

/// Each person's session token, shop, name and role.
const STAFF: [[&str; 4]; 4] = [
    ["ada-session", "acme", "ada", "support"],
    ["grace-session", "acme", "grace", "manager"],
    ["bo-session", "globex", "bo", "support"],
    ["hedy-session", "globex", "hedy", "manager"],
];

/// The person who made a request.
pub struct User {
    pub tenant: &'static str,
    pub principal: Principal,
}

/// The person as they are now, with today's role.
pub fn find(id: &str) -> Option<User> {
    STAFF.into_iter().map(user).find(|user| user.principal.id() == id)
}

/// The id has the tenant in it, since budgets and approvals are kept by id.
fn user([_, tenant, name, role]: [&'static str; 4]) -> User {
    User { tenant, principal: Principal::new(format!("{tenant}/{name}")).role(role) }
}

/// The token of the shop that the caller works for.
pub async fn shop_token(request: CredentialRequest) -> matimo::Result<Option<String>> {
    let user = request.principal.filter(|_| request.name == "SHOP_TOKEN").and_then(|principal| find(principal.id()));
    Ok(user.map(|user| format!("secret-of-{}", user.tenant)))
}

impl<S: Sync> FromRequestParts<S> for User {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, StatusCode> {
        let token = request.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
        STAFF.into_iter().find(|[session, ..]| token == Some(*session)).map(user).ok_or(StatusCode::UNAUTHORIZED)
    }
}
