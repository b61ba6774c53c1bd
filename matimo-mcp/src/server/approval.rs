//! Asking the client's user to approve a call.
//!
//! Before 2026-07-28 the server asks while the call waits. Since then it returns the question
//! with a sealed ticket, and the client repeats the call with the ticket and the answer.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use matimo_runtime::{ApprovalRequest, Error, ErrorCode, Result};
use rmcp::model::{
    ClientCapabilities, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, InputResponses, ProtocolVersion, RequestStateError,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{ErrorData, RoleServer, ServiceError};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::lock;
use super::result::Stop;
use super::seal::{Seal, Sealed};

const QUESTION_KEY: &str = "approval";

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    nonce: u128,
    /// The digest of the question: the tool, its arguments, the reason and the rendered request.
    shown: String,
}

impl Sealed for Ticket {
    const KIND: &[u8] = b"approval";
}

pub struct Approvals {
    seal: Arc<Seal>,
    timeout: Duration,
    used: Mutex<UsedTickets>,
}

/// The tickets that were handed in here and may not have expired yet.
#[derive(Default)]
struct UsedTickets {
    nonces: HashSet<u128>,
    by_age: VecDeque<(Instant, u128)>,
}

impl UsedTickets {
    /// Whether the ticket is new.
    fn insert(&mut self, nonce: u128, keep_for: Duration) -> bool {
        while let Some((_, old)) = self.by_age.pop_front_if(|(used_at, _)| used_at.elapsed() > keep_for) {
            self.nonces.remove(&old);
        }
        let is_new = self.nonces.insert(nonce);
        self.by_age.extend(is_new.then(|| (Instant::now(), nonce)));
        is_new
    }
}

impl Approvals {
    pub fn new(seal: Arc<Seal>, timeout: Duration) -> Self {
        Self { seal, timeout, used: Mutex::default() }
    }

    /// Takes the ticket that a repeated call brings, if the answer is yes. Without an answer, or
    /// after the ticket has expired, there is none, and the question will be put again.
    pub fn redeem(&self, state: Option<String>, answers: Option<InputResponses>) -> Result<Option<Ticket>, Stop> {
        let Some(state) = state else { return Ok(None) };
        let ticket = match self.seal.open::<Ticket>(&state) {
            Ok(ticket) => Some(ticket),
            Err(RequestStateError::Expired) => None,
            Err(_) => {
                let message = "requestState was altered, or comes from a server with another sealing key";
                return Err(ErrorData::invalid_params(message, None).into());
            }
        };
        let Some(answer) = answers.and_then(|mut answers| answers.remove(QUESTION_KEY)) else { return Ok(None) };
        let answer = serde_json::from_value(answer)
            .map_err(|error| ErrorData::invalid_params(format!("invalid answer in inputResponses: {error}"), None))?;
        // Twice its lifetime allows for the clock of the replica that issued it.
        let is_new = |ticket: &Ticket| lock(&self.used).insert(ticket.nonce, self.timeout.saturating_mul(2));
        if !ticket.as_ref().is_none_or(is_new) {
            return Err(denied("this approval was already answered; if it was a yes, the call may have run").into());
        }
        accepted(&answer)?;
        Ok(ticket)
    }

    /// Succeeds once the user has approved `request`, which a call to `tool` raised.
    pub async fn obtain(
        &self,
        tool: &str,
        request: &ApprovalRequest,
        ticket: Option<Ticket>,
        context: &RequestContext<RoleServer>,
    ) -> Result<(), Stop> {
        if request.tool != tool {
            let obstacle = format!(
                "it is a step of `{tool}`, which would have to start again and might repeat what it has done. The \
                 author of `{tool}` can ask at its start, with `requires_approval`"
            );
            return Err(cannot_ask(request, &obstacle).into());
        }
        let version = context.protocol_version().unwrap_or(ProtocolVersion::V_2024_11_05);
        if version < ProtocolVersion::V_2025_06_18 || !context.client_capabilities().as_ref().is_some_and(has_forms) {
            return Err(cannot_ask(request, "this MCP client can't ask its user, as it lacks elicitation").into());
        }
        if version.has_initialize() {
            return Ok(self.ask_and_wait(request, context).await?);
        }
        let shown = self.seal.digest(request)?;
        if ticket.is_some_and(|ticket| ticket.shown == shown) {
            return Ok(());
        }
        let state = self.seal.close(&Ticket { nonce: Uuid::new_v4().as_u128(), shown }, Some(self.timeout))?;
        let questions = [(QUESTION_KEY.to_owned(), InputRequest::Elicitation(question(request)))];
        Err(Stop::Question(Box::new(InputRequiredResult::new(Some(questions.into()), Some(state)))))
    }

    async fn ask_and_wait(&self, request: &ApprovalRequest, context: &RequestContext<RoleServer>) -> Result<()> {
        let options = PeerRequestOptions::with_timeout(self.timeout);
        let asking = async {
            context.peer.send_request_with_option(question(request).into(), options).await?.await_response().await
        };
        match asking.await {
            Ok(ClientResult::ElicitResult(answer)) => accepted(&answer),
            Ok(_) => Err(cannot_ask(request, "the MCP client's answer was not valid")),
            Err(ServiceError::Timeout { .. }) => Err(denied("no one approved the call in time, so it was not made")),
            Err(error) => Err(cannot_ask(request, &format!("the MCP client failed to ask its user ({error})"))),
        }
    }
}

/// Whether the client can show a form. One that names no mode of elicitation means forms.
pub fn has_forms(client: &ClientCapabilities) -> bool {
    client.elicitation.as_ref().is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// A form with no fields: accepting it is the approval.
fn question(request: &ApprovalRequest) -> ElicitRequest {
    let (message, requested_schema) = (request.to_string(), ElicitationSchema::new(Default::default()));
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

fn accepted(answer: &ElicitResult) -> Result<()> {
    match answer.action {
        ElicitationAction::Accept => Ok(()),
        _ => Err(denied("the user did not approve the call, so it was not made")),
    }
}

fn denied(message: &str) -> Error {
    Error::new(ErrorCode::ApprovalDenied, message)
}

fn cannot_ask(ApprovalRequest { tool, reason, .. }: &ApprovalRequest, obstacle: &str) -> Error {
    let message = format!(
        "`{tool}` needs approval ({reason}) and was not run: {obstacle}. Calling again won't help. The operator can \
         approve it in advance by starting the server with MATIMO_APPROVED_PATTERNS={tool}"
    );
    Error::new(ErrorCode::ApprovalRequired, message)
}
