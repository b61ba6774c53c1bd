//! Finding a page's items, and telling an empty page from a reply that is no page.

use matimo_spec::pointer_keys;
use matimo_types::json_text;

use crate::error::Result;
use crate::reply::{Body, Reply};

/// The items of a page that were not on the page before.
pub(super) fn new_items(reply: &Reply) -> Result<Vec<&str>> {
    let pointer = reply.tool.definition().pagination().map_or("", |pagination| &pagination.items);
    let unexpected = |problem| reply.unexpected(format!("can't list the items of `{}`: {problem}", reply.tool.name()));
    let mut items = read(&reply.body, pointer).map_err(unexpected)?;
    items.drain(..reply.repeated_items());
    Ok(items)
}

/// The JSON text of each item. Some services leave the list out when it is empty.
pub(super) fn read<'a>(body: &'a Body, pointer: &str) -> Result<Vec<&'a str>, String> {
    let json = body.raw().trim();
    let list = json_text::pointer(json, pointer).filter(|list| *list != "null");
    let no_array = || match pointer {
        "" => "the reply is no array of items".to_owned(),
        _ => format!("the reply has no array of items at `{pointer}`"),
    };
    let items = match list {
        Some(list) => json_text::items(list).ok_or_else(no_array)?,
        None if matches!(body, Body::Binary { .. }) || !json_text::is_valid(json) => return Err(no_array()),
        None if !json.starts_with(['{', '[', 'n']) => return Err(no_array()),
        None => Vec::new(),
    };
    if items.is_empty() && reports_failure(json, list.is_none()) {
        return Err("the reply reports an error in place of items".to_owned());
    }
    if list.is_none() && has_other_list(json, pointer_keys(pointer).count() + 1) {
        return Err(no_array() + ", but has one elsewhere");
    }
    Ok(items)
}

/// Whether an object says, in any of the usual ways, that the request failed. A mere message counts
/// only where it stands in for the list.
fn reports_failure(json: &str, lacks_list: bool) -> bool {
    json_text::entries(json).iter().any(|(key, value)| {
        let is_set = !matches!(*value, "null" | "false" | "0" | r#""""#) && !is_empty_container(value);
        match &*key.to_ascii_lowercase().replace(['_', '-'], "") {
            "error" | "errors" | "errorcode" | "errormessage" | "errcode" | "fault" | "exception" => is_set,
            "message" | "detail" => is_set && lacks_list,
            "ok" | "success" => *value == "false",
            "status" => {
                let status = json_text::unquote(value).to_ascii_lowercase();
                status == "error" || status.starts_with("fail") || status.parse().is_ok_and(|code: u16| code >= 400)
            }
            _ => false,
        }
    })
}

fn is_empty_container(json: &str) -> bool {
    json.strip_prefix(['[', '{']).is_some_and(|rest| rest.trim_start().starts_with([']', '}']))
}

/// Whether there is an array with something in it, at most `depth` keys down. Links and warnings
/// come with empty pages too.
fn has_other_list(json: &str, depth: usize) -> bool {
    if json.starts_with('[') {
        return !is_empty_container(json);
    }
    let may_hold_items = |key: &str| !matches!(key.trim_start_matches('_'), "links" | "warnings");
    depth > 0
        && json_text::entries(json).iter().any(|(key, value)| may_hold_items(key) && has_other_list(value, depth - 1))
}
