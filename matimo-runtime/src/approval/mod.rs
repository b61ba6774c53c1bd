//! Which calls ask first, and the asking.

mod risky;

use std::fmt;

use matimo_spec::{Definition, Execution, Method};
use serde::Serialize;
use serde_json::Value;

use crate::error::Approval;
use crate::pipeline::Job;
use crate::{Client, Error, ErrorCode, Preview, Result};

/// What an approver is shown. It holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ApprovalRequest {
    /// The tool's name.
    pub tool: String,
    /// The valid arguments, with their defaults.
    pub arguments: Value,
    /// Why the call asks.
    pub reason: String,
    /// What would be sent or run.
    pub request: Preview,
}

/// A few lines that are safe to print: an argument can't move the cursor, reorder the text or hide any.
impl fmt::Display for ApprovalRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![format!("`{}` needs approval: {}", self.tool, self.reason)];
        match &self.request {
            Preview::Http { method, url, .. } => lines.push(format!("  {method} {url}")),
            Preview::Command { argv, .. } => lines.push(format!("  run {}", serde_json::json!(argv))),
            Preview::Function { .. } => {}
        }
        lines.push(format!("  with {}", self.arguments));
        for (index, line) in lines.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            for c in line.chars() {
                if is_hidden(c) { write!(f, "{}", c.escape_unicode())? } else { write!(f, "{c}")? }
            }
        }
        Ok(())
    }
}

/// Controls, marks of direction, characters with no width, and the tags that can spell invisible text.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

/// Why this call must ask, if it must.
pub(crate) fn reason(job: &Job) -> Option<String> {
    let definition = job.tool.definition();
    let by_model = job.options.caller == crate::Caller::Model && definition.model_requires_approval;
    let reason = || {
        reason_for(definition, &job.slots, &job.client).or_else(|| by_model.then(|| "a model made the call".to_owned()))
    };
    if job.options.approved { None } else { reason() }
}

/// Why a call with these arguments asks before it starts. Its handler may find reasons of its own.
pub(crate) fn reason_for(definition: &Definition, slots: &[Option<Value>], client: &Client) -> Option<String> {
    let is_command = matches!(definition.execution, Execution::Command(_));
    let words = client.0.risky_words.as_deref();
    let risky = definition.parameters.iter().zip(slots).find_map(|(parameter, value)| {
        let is_sql = parameter.name.eq_ignore_ascii_case("sql");
        let is_watched = is_sql || (is_command && parameter.name.eq_ignore_ascii_case("command"));
        let finding = risky::find(value.as_ref().filter(|_| is_watched)?, is_sql, words)?;
        Some(format!("`{}` {finding}", parameter.name))
    });
    risky.or_else(|| {
        let reason = match &definition.execution {
            Execution::Http(http) if http.method == Method::Delete => "it deletes",
            Execution::Command(_) => "it runs a program",
            _ => "its definition requires it",
        };
        definition.requires_approval.then(|| reason.to_owned())
    })
}

pub(crate) async fn ask(client: &Client, request: ApprovalRequest) -> Result<()> {
    if client.reads_environment() && approved_in_advance(&request.tool) {
        tracing::info!(reason = request.reason, "approved in advance by the environment");
        return Ok(());
    }
    let Some(approver) = &client.0.approver else {
        let message = format!("`{}` needs approval ({}), and there is no one to ask", request.tool, request.reason);
        let mut error = Error::new(ErrorCode::ApprovalRequired, message).with_detail("reason", &*request.reason);
        error.0.approval = Some(Approval::Unanswered(Box::new(request)));
        return Err(error);
    };
    let refusal = format!("the call to `{}` was not approved", request.tool);
    if approver(request).await { Ok(()) } else { Err(Error::new(ErrorCode::ApprovalDenied, refusal)) }
}

fn approved_in_advance(tool: &str) -> bool {
    let variable = |name| std::env::var(name).unwrap_or_default().to_lowercase();
    let tool = tool.to_lowercase();
    let matches = |pattern: &str| glob::Pattern::new(pattern.trim()).is_ok_and(|glob| glob.matches(&tool));
    variable("MATIMO_AUTO_APPROVE").trim() == "true" || variable("MATIMO_APPROVED_PATTERNS").split(',').any(matches)
}
