//! Whether a call requires approval, changes anything, and may be repeated.

use crate::load::table::{Item, Table};
use crate::{Definition, Execution, Method, nearest};

const HIGH_RISKS: [&str; 2] = ["high", "critical"];

pub(super) fn read(top: Table<'_>, definition: &mut Definition) {
    let method = definition.http().map(|http| http.method);
    let by_default = method == Some(Method::Delete) || matches!(definition.execution, Execution::Command(_));
    // Left empty, this key is a mistake and not a choice of the default.
    let declared = top.entry("requires_approval");
    let only_model = declared.is_some_and(is_model);
    definition.requires_approval = !only_model && declared.and_then(approval_flag).unwrap_or(by_default);
    definition.risk = top.get("risk").and_then(risk);
    definition.model_requires_approval =
        only_model || definition.risk.as_deref().is_some_and(|risk| HIGH_RISKS.contains(&risk));
    let reads = matches!(method, Some(Method::Get | Method::Head));
    definition.read_only = top.flag("read_only").unwrap_or(reads);
    let repeats = definition.read_only || matches!(method, Some(Method::Put | Method::Delete));
    definition.idempotent = top.flag("idempotent").unwrap_or(repeats);
}

pub(super) fn is_model(item: Item<'_>) -> bool {
    item.node.spelling().is_some_and(|word| word.trim().eq_ignore_ascii_case("model"))
}

fn approval_flag(item: Item<'_>) -> Option<bool> {
    match item.node.spelling().and_then(|word| nearest(word, ["model"])) {
        Some(_) => item.mismatch("true, false or `model`", "did you mean `model`?"),
        None => item.flag(),
    }
}

/// Any label will do, but a misspelt `high` would turn approval off in silence.
fn risk(item: Item<'_>) -> Option<String> {
    let label = item.text()?.trim().to_lowercase();
    if let Some(meant) = nearest(&label, HIGH_RISKS).filter(|meant| *meant != label) {
        item.error(format!("unknown risk `{label}`"), format!("did you mean `{meant}`?"));
    }
    Some(label)
}
