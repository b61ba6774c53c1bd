//! What a tool looks for in a reply: success, and the next page.

use super::body;
use super::scope::Scope;
use crate::load::keys;
use crate::load::table::{Item, Table};
use crate::{Http, Kind, NextPage, Pagination, SuccessWhen};

pub(super) fn success_when(http: Table<'_>) -> Option<SuccessWhen> {
    let table = http.table("success_when", &keys::SUCCESS_WHEN)?;
    Some(SuccessWhen {
        pointer: pointer(table, "pointer").unwrap_or_default(),
        equals: table.get("equals").map(Item::json).unwrap_or_default(),
        error: pointer(table, "error"),
    })
}

/// `http` is absent for a function tool, whose handler is given every argument.
pub(super) fn pagination(execution: Table<'_>, http: Option<&Http>, scope: &Scope<'_>) -> Option<Pagination> {
    let table = execution.table("pagination", &keys::PAGINATION)?;
    let items = pointer(table, "items").unwrap_or_default();
    let (has_more, total) = (pointer(table, "has_more"), pointer(table, "total"));
    let kind = table.choice("type")?;
    if http.is_none() && matches!(kind, "link" | "next_url") {
        let message = format!("a function tool has no URL, so it can't use `{kind}` paging");
        table.get("type")?.error(message, "have the handler return a cursor, and write `type: cursor`");
        return None;
    }
    for (key, sample, is_needed) in [
        ("next", "/next", matches!(kind, "cursor" | "next_url")),
        ("parameter", kind, matches!(kind, "cursor" | "page" | "offset")),
    ] {
        match table.get(key) {
            None if is_needed => table.missing(key, sample),
            Some(item) if !is_needed => {
                item.error(format!("`{key}` does not apply to `{kind}` paging"), "remove it, or choose another `type`")
            }
            _ => {}
        }
    }
    let next = pointer(table, "next");
    let slot = || page_parameter(table.get("parameter")?, kind, http, scope);
    let next = match kind {
        "cursor" => NextPage::Cursor { slot: slot()?, pointer: next? },
        "next_url" => NextPage::Url(next?),
        "page" => NextPage::Page(slot()?),
        "offset" => NextPage::Offset(slot()?),
        _ => NextPage::Link,
    };
    Some(Pagination { items, next, has_more, total })
}

fn page_parameter(item: Item<'_>, paging: &str, http: Option<&Http>, scope: &Scope<'_>) -> Option<usize> {
    let slot = scope.parameter(item)?;
    let field = scope.field(slot);
    let name = &field.name;
    if http.is_some_and(|http| !sends(http, slot)) {
        item.error(
            format!("`{name}` is not sent in the query or the body, so it can't turn the page"),
            format!("add `{name}: '{{{name}}}'` under `query_params` or `body`"),
        );
    }
    if paging != "cursor" && !matches!(field.schema.kind, Kind::Number | Kind::Integer) {
        let message = format!("`{paging}` paging counts, but `{name}` is not a number");
        item.error(message, format!("give `{name}` `type: integer`"));
    }
    Some(slot)
}

fn sends(http: &Http, slot: usize) -> bool {
    let is_sent = |slot| {
        let values = http.query.iter().filter_map(|pair| pair.1.as_ref());
        values.flat_map(|value| value.arguments()).any(|it| it == slot)
            || http.body.as_ref().is_some_and(|it| body::sends(it, slot))
    };
    is_sent(slot) || http.encodings.iter().any(|it| it.sources.contains(&slot) && is_sent(it.target))
}

pub(super) fn pointer(table: Table<'_>, key: &'static str) -> Option<String> {
    let item = table.get(key)?;
    let text = item.text()?;
    let help = if !text.is_empty() && !text.starts_with('/') {
        let keys = text.trim_start_matches(['$', '#', '.', '/']);
        format!("write each key after a `/`: `/{}`", keys.replace('.', "/"))
    } else if (text.split('~').skip(1)).any(|rest| !rest.starts_with(['0', '1'])) {
        "inside a key, write `~0` for a `~` and `~1` for a `/`".to_owned()
    } else {
        return Some(text.to_owned());
    };
    item.mismatch("a JSON pointer", help)
}
