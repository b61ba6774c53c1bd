//! Idempotency keys, which make a write safe to retry.

use super::http::check_header_name;
use crate::load::findings::Warning;
use crate::load::keys;
use crate::load::table::{Item, Table};
use crate::{Definition, Execution, Method, Template};

/// Parts of the names that services give to such a key, in lower case and without punctuation.
const KEY_NAMES: [&str; 5] = ["idempoten", "repeatability", "requestid", "clienttoken", "dedup"];

pub(super) fn read(top: Table<'_>, definition: &mut Definition) {
    let in_execution = top.get("execution").and_then(|execution| execution.node.get("idempotency_key"));
    let in_execution = in_execution.map(|node| Item::new("idempotency_key", node, top.item.findings));
    let declared = in_execution.or(top.get("idempotency_key"));
    let Execution::Http(http) = &mut definition.execution else {
        if let Some(item) = top.get("idempotency_key") {
            item.error("only an HTTP tool can send an idempotency key", "give the key to the step that writes");
        }
        return;
    };
    if let Some(item) = declared.and_then(|item| item.table(&keys::IDEMPOTENCY_KEY)?.get("header")) {
        let name = item.word().unwrap_or_default();
        check_header_name(name, item.node.at, item);
        if super::http::header(http, name).is_some_and(|value| value.arguments().next().is_none()) {
            item.error(
                format!("`{name}` is also set under `headers`, so every call would share one key"),
                "remove it there",
            );
        }
        http.idempotency_header = Some(name.to_owned());
        // One call can repeat its request, but another call has another key.
        definition.idempotent &= !matches!(http.method, Method::Post | Method::Patch) || definition.read_only;
    }
    if let Some(item) = top.get("idempotent") {
        distrust_optional_key(item, definition);
    }
}

/// `idempotent: true` on the strength of a key that a caller may leave out would repeat a write without it.
fn distrust_optional_key(idempotent: Item<'_>, definition: &mut Definition) {
    let Execution::Http(http) = &definition.execution else { return };
    if !definition.idempotent || definition.read_only || !matches!(http.method, Method::Post | Method::Patch) {
        return;
    }
    let is_optional = |slot: usize| definition.field(slot).is_some_and(|field| !field.required);
    let holds_optional = |value: &Template| value.arguments().any(is_optional);
    let header = http
        .headers
        .iter()
        .find(|(name, value)| names_key(name) && holds_optional(value))
        .map(|(name, _)| name.clone());
    let parameter = definition.parameters.iter().find(|field| !field.required && names_key(&field.name));
    let (name, help) = match (&header, parameter) {
        (Some(header), _) => (
            header,
            format!(
                "replace `idempotent` with `idempotency_key: {{header: {header}}}`, which makes a key for each call"
            ),
        ),
        (None, Some(field)) => {
            (&field.name, format!("make `{}` required; until then this write is not retried", field.name))
        }
        (None, None) => return,
    };
    let message = format!("this write is safe to repeat only with `{name}`, which a caller may leave out");
    idempotent.warn(Warning::OptionalIdempotencyKey, message, help);
    definition.idempotent = false;
    if let Execution::Http(http) = &mut definition.execution {
        http.idempotency_header = header;
    }
}

fn names_key(name: &str) -> bool {
    let name = name.replace(['-', '_'], "").to_lowercase();
    KEY_NAMES.iter().any(|part| name.contains(part))
}
