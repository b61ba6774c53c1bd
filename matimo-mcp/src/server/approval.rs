//! Asking the client's user to approve a call.

use std::sync::{Arc, Mutex, OnceLock};

use matimo_runtime::{Approval, ApprovalRequest, Error, ErrorCode, Result};
use rmcp::ServiceError;
use rmcp::model::{ElicitRequest, ElicitRequestParams, ElicitationSchema};

use super::lock;
use super::requester::Requester;
use super::result::Stop;
use super::ticket::{Subject, Tickets};

/// The approver of one request.
pub struct Approver {
    pub requester: Requester,
    pub tickets: Arc<Tickets>,
    /// The digest of the question that the user has accepted.
    accepted: Mutex<Option<String>>,
    /// The question that goes back as the request's result.
    deferred: OnceLock<(ApprovalRequest, String)>,
}

impl Approver {
    pub fn new(requester: Requester, tickets: Arc<Tickets>) -> Arc<Self> {
        Arc::new(Self { requester, tickets, accepted: Mutex::default(), deferred: OnceLock::new() })
    }

    pub fn set_accepted(&self, digest: Option<String>) {
        *lock(&self.accepted) = digest;
    }

    #[cfg(feature = "oauth")]
    pub fn accepted(&self) -> Option<String> {
        lock(&self.accepted).clone()
    }

    pub async fn decide(self: Arc<Self>, request: ApprovalRequest) -> Result<Approval> {
        if !self.requester.shows_forms() {
            return Err(cannot_ask(&request, "this MCP client can't ask its user, as it lacks elicitation"));
        }
        if let Some(parent) = &request.step_of {
            return self.decide_step(&request, parent).await;
        }
        let shown = self.digest(&request)?;
        if lock(&self.accepted).as_ref() == Some(&shown) {
            return Ok(self.signed(Approval::granted()));
        }
        if !self.requester.answers_during_call() {
            self.deferred.get_or_init(|| (request.clone(), shown));
            return Err(Error::deferred(request));
        }
        let approval = self.ask(&request).await?;
        self.set_accepted(approval.is_granted().then_some(shown));
        Ok(approval)
    }

    async fn decide_step(&self, request: &ApprovalRequest, parent: &str) -> Result<Approval> {
        if self.requester.answers_during_call() {
            return self.ask(request).await;
        }
        let obstacle = format!(
            "it is a step of `{parent}`, which would have to start again and might repeat what it has done. The author \
             of `{parent}` can ask at its start, with `requires_approval`"
        );
        Err(cannot_ask(request, &obstacle))
    }

    async fn ask(&self, request: &ApprovalRequest) -> Result<Approval> {
        match self.requester.ask(question(request), self.tickets.lifetime).await {
            Ok(true) => Ok(self.signed(Approval::granted())),
            Ok(false) => Ok(self.declined()),
            Err(ServiceError::Timeout { .. }) => Ok(Approval::denied().because("no one answered in time")),
            Err(error) => Err(cannot_ask(request, &format!("the MCP client failed to ask its user ({error})"))),
        }
    }

    pub fn declined(&self) -> Approval {
        self.signed(Approval::denied().because("the user declined"))
    }

    /// The result that puts the question, if the call was deferred.
    pub fn deferred_question(&self) -> Option<Result<Stop>> {
        let (request, shown) = self.deferred.get()?;
        let subject = Subject::Approval { call_id: request.id.clone(), shown: shown.clone() };
        Some(self.tickets.issue(self.requester.principal(), subject, question(request)))
    }

    fn signed(&self, approval: Approval) -> Approval {
        approval.by(self.requester.principal().map_or("the MCP client's user", |user| user.id()))
    }

    /// Of everything but the call's id, which the user is not shown.
    fn digest(&self, request: &ApprovalRequest) -> Result<String> {
        let mut shown = serde_json::to_value(request)?;
        shown["id"].take();
        shown.sort_all_objects();
        Ok(self.tickets.seal.digest("question", &shown.to_string()))
    }
}

/// A form with no fields: accepting it is the approval.
fn question(request: &ApprovalRequest) -> ElicitRequest {
    let (message, requested_schema) = (request.to_string(), ElicitationSchema::new(Default::default()));
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

fn cannot_ask(ApprovalRequest { tool, reason, .. }: &ApprovalRequest, obstacle: &str) -> Error {
    let message = format!(
        "`{tool}` needs approval ({reason}) and was not run: {obstacle}. Calling again won't help. The operator can \
         approve it in advance by starting the server with MATIMO_APPROVED_PATTERNS={tool}"
    );
    Error::new(ErrorCode::ApprovalRequired, message)
}
