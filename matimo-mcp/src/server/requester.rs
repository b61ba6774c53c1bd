//! Who sent a request, and what their client can do.

use std::time::Duration;

use axum::http::request::Parts;
use matimo_runtime::Principal;
use rmcp::model::{ClientResult, ElicitRequest, ElicitationAction, ElicitationCapability, ProtocolVersion};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{RoleServer, ServiceError};

/// One request's view of its sender.
pub struct Requester(pub RequestContext<RoleServer>);

impl Requester {
    pub fn principal(&self) -> Option<&Principal> {
        self.0.extensions.get::<Parts>()?.extensions.get()
    }

    pub fn revision(&self) -> ProtocolVersion {
        self.0.protocol_version().unwrap_or(ProtocolVersion::V_2024_11_05)
    }

    /// Whether a question is sent while the call waits, as it was before revision 2026-07-28.
    pub fn answers_during_call(&self) -> bool {
        self.revision().has_initialize()
    }

    pub fn shows_forms(&self) -> bool {
        self.elicitation_since(&ProtocolVersion::V_2025_06_18).is_some_and(|modes| modes.supports_form())
    }

    #[cfg(feature = "oauth")]
    pub fn opens_urls(&self) -> bool {
        self.elicitation_since(&ProtocolVersion::V_2025_11_25).is_some_and(|modes| modes.supports_url())
    }

    fn elicitation_since(&self, revision: &ProtocolVersion) -> Option<ElicitationCapability> {
        self.0.client_capabilities()?.elicitation.filter(|_| self.revision() >= *revision)
    }

    /// Asks while the call waits, and says whether the user accepted.
    pub async fn ask(&self, question: ElicitRequest, timeout: Duration) -> Result<bool, ServiceError> {
        let options = PeerRequestOptions::with_timeout(timeout);
        match self.0.peer.send_request_with_option(question.into(), options).await?.await_response().await? {
            ClientResult::ElicitResult(answer) => Ok(answer.action == ElicitationAction::Accept),
            _ => Err(ServiceError::UnexpectedResponse),
        }
    }
}
