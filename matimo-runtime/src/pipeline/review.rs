//! Deciding whether a call may go ahead, and having it approved.

use super::job::{Job, Setup};
use crate::approval;
use crate::call_info::{Approval, Decision};
use crate::context::Review;
use crate::error::{Effect, Error, ErrorCode, Question, Result};
use crate::preview::ApprovalRequest;

impl Job {
    /// Records the decision on the call, and says whether a rule or hook objected.
    pub async fn decide(&self) -> (Decision, bool) {
        let Setup { tool, client, call, .. } = &self.setup;
        let by_hooks = client.config().hooks.decide(tool.names(), call).await;
        let by_definition = approval::reason(call, client.config().risky_words.as_deref());
        let objected = by_hooks != Decision::Allow;
        (call.set_decision(by_hooks.and(by_definition.map_or(Decision::Allow, Decision::Ask))).clone(), objected)
    }

    /// Ends with the call allowed or approved.
    pub async fn review(&mut self) -> Result<()> {
        let (decision, objected) = self.decide().await;
        let Setup { call, options, .. } = &self.setup;
        // Whoever approved the parent was not shown what a rule has against this step.
        let approving_parent =
            options.parent.as_ref().filter(|parent| options.is_delegated && !objected && parent.is_approved());
        if options.approved || approving_parent.is_some() {
            self.review = Review::Approved(None);
        }
        // Hooks are told who answered, even if the answer no longer counts.
        options.answer.iter().for_each(|answer| _ = call.set_approval(answer.clone()));
        match (decision, &self.review) {
            (Decision::Deny(reason), _) => {
                let message = format!("the call to `{}` was refused: {reason}", call.tool());
                Err(Error::new(ErrorCode::PolicyDenied, message).with_detail("reason", reason))
            }
            _ if let Some(answer) = options.answer.clone() => self.accept_earlier(answer),
            (Decision::Allow, _) => Ok(()),
            (Decision::Ask(_), Review::Approved(_)) => {
                let inherited = approving_parent.and_then(|parent| parent.info().approval().cloned());
                call.set_approval(inherited.unwrap_or_else(Approval::granted));
                Ok(())
            }
            (Decision::Ask(reason), _) => Box::pin(self.approve(reason)).await,
        }
    }

    pub async fn approve(&mut self, reason: String) -> Result<()> {
        let (request, client) = (self.preview()?, self.setup.client.clone());
        let in_advance = client.reads_environment().then(|| approval::approved_in_advance(self.setup.tool.name()));
        if let Some(approval) = in_advance.flatten() {
            tracing::info!(reason, "approved in advance by the environment");
            return self.accept(approval, None);
        }
        #[cfg(feature = "handlers")]
        let description = self.describe().await?;
        #[cfg(not(feature = "handlers"))]
        let description = None;
        let Setup { call, options, .. } = &self.setup;
        let request = ApprovalRequest {
            id: call.id().to_owned(),
            tool: call.tool().to_owned(),
            arguments: call.arguments().clone(),
            reason,
            request,
            description: description.clone(),
            principal: call.principal().cloned(),
            step_of: call.parent().map(|parent| parent.tool().to_owned()),
        };
        match approval::ask(options.approver.as_ref().or(client.config().approver.as_ref()), request).await {
            Ok(approval) => self.accept(approval, description),
            Err(error) => {
                self.record.is_deferred = matches!(error.0.question.as_deref(), Some(Question::Deferred(_)));
                Err(error.with_effect(Effect::None))
            }
        }
    }

    /// The definition, a default or a setting may have changed since the approver looked.
    fn accept_earlier(&mut self, answer: Approval) -> Result<()> {
        let Some(shown) = self.setup.options.shown.clone().filter(|_| answer.is_granted()) else {
            return self.accept(answer, None);
        };
        if shown.request != self.preview()? || shown.arguments != *self.setup.call.arguments() {
            let message = format!("`{}` would no longer do what was approved, so nothing was done", shown.tool);
            return Err(Error::new(ErrorCode::ApprovalDenied, message));
        }
        self.accept(answer, shown.description.clone())
    }

    fn accept(&mut self, approval: Approval, description: Option<String>) -> Result<()> {
        let approval = self.setup.call.set_approval(approval);
        if approval.is_granted() {
            self.review = Review::Approved(description);
            return Ok(());
        }
        let reason = approval.reason().map(|reason| format!(": {reason}")).unwrap_or_default();
        let message = format!("the call to `{}` was not approved{reason}", self.setup.tool.name());
        Err(Error::new(ErrorCode::ApprovalDenied, message))
    }
}
