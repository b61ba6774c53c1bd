//! One `tools/call` request, from its parameters to its result.

use std::sync::Arc;

use matimo_runtime::{Call, Error, ErrorCode, Response, Result, Value};
use rmcp::model::{CallToolRequestParams, CallToolResult};

use super::approval::Approver;
use super::catalog::Target;
#[cfg(feature = "oauth")]
use super::oauth::Consent;
use super::reload::Content;
use super::result::{self, Stop};
use super::ticket::{Answer, Subject};
use super::{progress, verbatim};

/// What all of a server's calls share.
pub struct Calls {
    pub content: Arc<Content>,
    pub search_mode: bool,
    #[cfg(feature = "oauth")]
    pub consent: Option<Arc<Consent>>,
}

impl Calls {
    pub async fn answer(
        &self,
        request: CallToolRequestParams,
        approver: &Arc<Approver>,
    ) -> Result<CallToolResult, Stop> {
        let requester = &approver.requester;
        let arguments = request.arguments.unwrap_or_default().into();
        let rounded = verbatim::rounded_number(&arguments, &requester.0.extensions);
        if self.search_mode {
            self.content.refresh();
        }
        let (target, arguments) =
            self.content.catalog().find(requester.principal(), self.search_mode, &request.name, arguments)?;
        if let Some(complaint) = rounded {
            let message = format!("an argument for `{}` {complaint}", target.tool.name());
            return Err(Error::new(ErrorCode::ValidationFailed, message).into());
        }
        let answer = match &request.request_state {
            Some(state) => {
                Box::pin(approver.tickets.redeem(requester.principal(), state, request.input_responses)).await?
            }
            None => Answer::Absent,
        };
        let reply = match () {
            #[cfg(feature = "oauth")]
            () if let Some(consent) = &self.consent => {
                Box::pin(run_signing_in(consent, &target, arguments, answer, approver)).await?
            }
            () => run(&target, arguments, answer, approver).await?,
        };
        Ok(result::success(&reply, target.fields.as_deref(), &requester.0))
    }
}

/// Like [`run`], but a user who has no token for the tool's provider is sent to get one.
#[cfg(feature = "oauth")]
async fn run_signing_in(
    consent: &Consent,
    target: &Target,
    arguments: Value,
    answer: Answer,
    approver: &Arc<Approver>,
) -> Result<Response, Stop> {
    let (requester, tickets) = (&approver.requester, &approver.tickets);
    let is_back_from_consent = matches!(answer, Answer::Accepted(Subject::Login { .. }));
    if is_back_from_consent {
        consent.wait_for(&target.tool, tickets.lifetime).await?;
    }
    let may_ask = !is_back_from_consent && Consent::can_repeat(&target.tool) && requester.opens_urls();
    let spare_arguments = may_ask.then(|| arguments.clone());
    let error = match run(target, arguments, answer, approver).await {
        Err(Stop::Failed(error)) => error,
        other => return other,
    };
    let Some(link) = consent.link_for(&error, &target.tool)? else { return Err(error.into()) };
    let Some(arguments) = spare_arguments else { return Err(link.as_error(&error).into()) };
    if !requester.answers_during_call() {
        let subject = Subject::Login { approved: approver.accepted() };
        return Err(tickets.issue(requester.principal(), subject, link.question(false))?);
    }
    match requester.ask(link.question(true), tickets.lifetime).await {
        Ok(true) if consent.wait_for(&target.tool, tickets.lifetime).await? => {
            run(target, arguments, Answer::Absent, approver).await
        }
        Ok(false) => Err(declined_login()),
        _ => Err(link.as_error(&error).into()),
    }
}

async fn run(target: &Target, arguments: Value, answer: Answer, approver: &Arc<Approver>) -> Result<Response, Stop> {
    let mut call = resume(target.tool.execute_for_model(arguments), answer, approver)?;
    if !target.tool.client().has_approver() {
        let approver = approver.clone();
        call = call.approver(move |request| approver.clone().decide(request));
    }
    let requester = &approver.requester;
    let outcome = match requester.0.meta.get_progress_token() {
        Some(token) => Box::pin(progress::report(call, token, requester)).await,
        None => call.await,
    };
    outcome.or_else(|error| Err(approver.deferred_question().transpose()?.unwrap_or(error.into())))
}

/// A repeated call keeps its id, and one that was declined is still made so that hooks see it end.
fn resume<P>(call: Call<Value, P>, answer: Answer, approver: &Approver) -> Result<Call<Value, P>, Stop> {
    match answer {
        Answer::Absent => Ok(call),
        Answer::Accepted(Subject::Approval { call_id, shown }) => {
            approver.set_accepted(Some(shown));
            Ok(call.id(call_id))
        }
        Answer::Declined(Subject::Approval { call_id, .. }) => Ok(call.id(call_id).answered(approver.declined())),
        #[cfg(feature = "oauth")]
        Answer::Accepted(Subject::Login { approved }) => {
            approver.set_accepted(approved);
            Ok(call)
        }
        #[cfg(feature = "oauth")]
        Answer::Declined(Subject::Login { .. }) => Err(declined_login()),
    }
}

#[cfg(feature = "oauth")]
fn declined_login() -> Stop {
    Error::new(ErrorCode::AuthFailed, "the user declined to connect their account, so the call was not made").into()
}
