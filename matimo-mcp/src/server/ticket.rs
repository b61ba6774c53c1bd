//! Questions in revision 2026-07-28, where a call can't wait for an answer.
//!
//! The server returns the question with a sealed ticket, and the client repeats the call with the
//! ticket and the answer. A ticket works once, on any replica, and only for the user who got it.

use std::sync::Arc;
use std::time::Duration;

use matimo_runtime::{Error, ErrorCode, Principal, Result, Storage};
use rmcp::ErrorData;
use rmcp::model::{
    ElicitRequest, ElicitResult, ElicitationAction, InputRequest, InputRequiredResult, InputResponses,
    RequestStateError,
};
use serde::{Deserialize, Serialize};

use super::generate_token;
use super::result::Stop;
use super::seal::{Seal, Sealed};

/// What a question was about.
#[derive(Serialize, Deserialize)]
pub enum Subject {
    /// `shown` is the digest of all that the user saw.
    Approval { call_id: String, shown: String },
    /// `approved` is the digest of a question that this call's user has already accepted.
    #[cfg(feature = "oauth")]
    Login { approved: Option<String> },
}

impl Subject {
    fn question_key(&self) -> &'static str {
        match self {
            Self::Approval { .. } => "approval",
            #[cfg(feature = "oauth")]
            Self::Login { .. } => "login",
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    nonce: String,
    owner: Option<String>,
    subject: Subject,
}

impl Sealed for Ticket {
    const KIND: &[u8] = b"ticket-v2";
}

pub enum Answer {
    /// The call is not a repeat, or its ticket has expired, so any question is put afresh.
    Absent,
    Accepted(Subject),
    Declined(Subject),
}

pub struct Tickets {
    pub seal: Arc<Seal>,
    pub storage: Storage,
    pub lifetime: Duration,
}

impl Tickets {
    pub fn issue(&self, user: Option<&Principal>, subject: Subject, question: ElicitRequest) -> Result<Stop> {
        let questions = [(subject.question_key().to_owned(), InputRequest::Elicitation(question))];
        let ticket = Ticket { nonce: generate_token(), owner: self.seal.owner(user), subject };
        let state = self.seal.close(&ticket, Some(self.lifetime))?;
        Ok(Stop::Question(Box::new(InputRequiredResult::new(Some(questions.into()), Some(state)))))
    }

    pub async fn redeem(
        &self,
        user: Option<&Principal>,
        state: &str,
        answers: Option<InputResponses>,
    ) -> Result<Answer, Stop> {
        let ticket = match self.seal.open::<Ticket>(state) {
            Ok(ticket) if ticket.owner == self.seal.owner(user) => ticket,
            Ok(_) => return Err(invalid("requestState was issued to another user")),
            Err(RequestStateError::Expired) => return after_expiry(answers),
            Err(_) => return Err(invalid("requestState was altered, or comes from a server with another sealing key")),
        };
        let answer = answers.and_then(|mut answers| answers.remove(ticket.subject.question_key()));
        let Some(answer) = answer else { return Ok(Answer::Absent) };
        let answer: ElicitResult = serde_json::from_value(answer)
            .map_err(|error| invalid(format!("invalid answer in inputResponses: {error}")))?;
        // Twice its lifetime allows for the clock of the replica that issued it.
        let (key, keep_for) = (Storage::key("mcp-ticket-v1", &[&ticket.nonce]), self.lifetime.saturating_mul(2));
        if !self.storage.insert(&key, &true, Some(keep_for)).await? {
            return Err(denied("this question was already answered; if it was a yes, the call may have run"));
        }
        let is_accepted = answer.action == ElicitationAction::Accept;
        Ok(if is_accepted { Answer::Accepted(ticket.subject) } else { Answer::Declined(ticket.subject) })
    }
}

/// A late yes counts for nothing, but a late no still stops the call.
fn after_expiry(answers: Option<InputResponses>) -> Result<Answer, Stop> {
    match answers.iter().flatten().all(|(_, answer)| answer["action"] == "accept") {
        true => Ok(Answer::Absent),
        false => Err(denied("the user declined, so the call was not made")),
    }
}

fn invalid(problem: impl Into<String>) -> Stop {
    ErrorData::invalid_params(problem.into(), None).into()
}

fn denied(message: &str) -> Stop {
    Error::new(ErrorCode::ApprovalDenied, message).into()
}
