//! Getting an answer.

use std::sync::Arc;

use crate::call_info::Approval;
use crate::error::{Error, Question, Result};
use crate::preview::ApprovalRequest;
use crate::util::BoxFuture;

pub(crate) type Approver = Arc<dyn Fn(ApprovalRequest) -> BoxFuture<'static, Result<Approval>> + Send + Sync>;

pub(crate) async fn ask(approver: Option<&Approver>, request: ApprovalRequest) -> Result<Approval> {
    let Some(approver) = approver else {
        let reason = request.reason.clone();
        let message = format!("`{}` needs approval ({reason}), and there is no one to ask", request.tool);
        return Err(Error::asking(message, Question::Unanswered(request)).with_detail("reason", reason));
    };
    approver(request).await
}

/// The operator's approval of every call to this tool, given in a variable.
pub(crate) fn approved_in_advance(tool: &str) -> Option<Approval> {
    let (tool, read) = (tool.to_lowercase(), |name| std::env::var(name).unwrap_or_default().to_lowercase());
    let matches = |pattern: &str| glob::Pattern::new(pattern.trim()).is_ok_and(|glob| glob.matches(&tool));
    let (all, listed) = ("MATIMO_AUTO_APPROVE", "MATIMO_APPROVED_PATTERNS");
    let variable =
        (read(all).trim() == "true").then_some(all).or(read(listed).split(',').any(matches).then_some(listed));
    variable.map(|name| Approval::granted().by(name))
}
