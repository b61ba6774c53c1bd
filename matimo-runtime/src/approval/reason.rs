//! Why a definition makes a call require approval.

use matimo_spec::{Execution, Method};

use super::risky;
use crate::call_info::{CallInfo, Caller};

/// Why the call requires approval before it starts. Rules and its handler may find other reasons.
pub(crate) fn reason(call: &CallInfo, risky_words: Option<&[String]>) -> Option<String> {
    let definition = call.definition();
    let is_command = matches!(definition.execution, Execution::Command(_));
    let risky = definition.parameters.iter().zip(call.slots()).find_map(|(parameter, value)| {
        let is_sql = parameter.name.eq_ignore_ascii_case("sql");
        let is_watched = is_sql || (is_command && parameter.name.eq_ignore_ascii_case("command"));
        let finding = risky::find(value.as_ref().filter(|_| is_watched)?, is_sql, risky_words)?;
        Some(format!("`{}` {finding}", parameter.name))
    });
    risky.or_else(|| {
        let reason = match &definition.execution {
            _ if !definition.requires_approval => "a model made the call",
            Execution::Http(http) if http.method == Method::Delete => "it deletes",
            Execution::Command(_) => "it runs a program",
            _ => "its definition requires it",
        };
        let is_models = definition.model_requires_approval && call.caller() == Caller::Model;
        (definition.requires_approval || is_models).then(|| reason.to_owned())
    })
}
