//! The `errors` list, which says how a service words its failures.

use super::http::check_header_name;
use super::replies::pointer;
use crate::ErrorRule;
use crate::load::keys;
use crate::load::table::{Item, Table};

pub(super) fn read(top: Table<'_>) -> Vec<ErrorRule> {
    top.list("errors").filter_map(|item| item.table(&keys::ERROR_RULE)).map(rule).collect()
}

fn rule(table: Table<'_>) -> ErrorRule {
    let values = |key| table.get(key).map(Item::one_or_more).unwrap_or_default().into_iter();
    let errors = table.item.findings.errors();
    let mut rule = ErrorRule {
        statuses: values("status").filter_map(status).collect(),
        pointer: pointer(table, "pointer"),
        equals: values("equals").filter_map(Item::word).map(str::to_owned).collect(),
        contains: values("contains").filter_map(Item::word).map(str::to_lowercase).collect(),
        means: table.choice("means").and_then(|word| serde_json::from_value(word.into()).ok()).unwrap_or_default(),
        ..ErrorRule::default()
    };
    let tests_text = !rule.equals.is_empty() || !rule.contains.is_empty();
    if table.item.findings.errors() > errors {
        // A condition may be missing because of that error.
    } else if let Some(pointer) = table.get("pointer").filter(|_| !tests_text) {
        pointer.error("nothing is looked for at this pointer", "add `equals` or `contains`");
    } else if !tests_text && rule.statuses.is_empty() {
        table.item.error("this entry of `errors` would match every failure", "add `status`, `equals` or `contains`");
    }
    if let Some(wait) = table.table("wait", &keys::WAIT) {
        if matches!(table.choice("means"), Some("unauthorized" | "forbidden" | "failed")) {
            let help = "remove `wait`, or write `means: throttled`";
            wait.item.error("this kind of failure does not pass by waiting", help);
        }
        rule.wait_header = wait.get("header").and_then(|item| {
            check_header_name(item.word()?, item.node.at, item);
            item.word().map(str::to_ascii_lowercase)
        });
        rule.wait_after = wait.get("after").and_then(Item::word).map(str::to_ascii_lowercase);
        rule.wait_ms = wait.count("ms");
    }
    rule
}

fn status(item: Item<'_>) -> Option<u16> {
    let status = item.text()?.parse().ok().filter(|status| (100..600).contains(status));
    status.or_else(|| item.mismatch("an HTTP status", "write a number from 100 to 599, or a list of them"))
}
