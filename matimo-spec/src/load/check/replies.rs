//! What a tool looks for in a reply: success, the next page, and events.

use super::body;
use super::scope::Scope;
use crate::load::keys;
use crate::load::table::{Item, Table};
use crate::load::yaml::Yaml;
use crate::suggest::near_miss;
use crate::{
    Definition, EventStream, Http, Kind, NextPage, Pagination, Schema, SuccessWhen, Template, Types, pointer_keys,
};

pub(super) fn success_when(http: Table<'_>) -> Option<SuccessWhen> {
    let table = http.table("success_when", &keys::SUCCESS_WHEN)?;
    Some(SuccessWhen {
        pointer: pointer(table, "pointer").unwrap_or_default(),
        equals: table.get("equals").map(Item::json).unwrap_or_default(),
        error: pointer(table, "error"),
    })
}

/// Also asks for events in `headers`, unless they have an `Accept`.
pub(super) fn events(http: Table<'_>, headers: &mut Vec<(String, Template)>) -> Option<EventStream> {
    let item = http.get("events")?;
    let table = match item.node.value {
        Yaml::Map(_) => Some(item.table(&keys::EVENTS)?),
        _ => item.flag().filter(|is_on| *is_on).map(|_| None)?,
    };
    for key in ["pagination", "success_when"].into_iter().filter(|key| http.get(key).is_some()) {
        item.error(format!("`{key}` does not apply to a reply of events"), format!("remove `events` or `{key}`"));
    }
    if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("accept")) {
        headers.push(("Accept".to_owned(), Template::text("text/event-stream")));
    }
    let names =
        |key| Some(table?.get(key)?.one_or_more().into_iter().filter_map(Item::text).map(str::to_owned).collect());
    Some(EventStream {
        end_data: table.and_then(|table| table.text("end_data")).map(str::to_owned),
        end_events: names("end_event").unwrap_or_default(),
        error_events: names("error_event").unwrap_or_else(|| vec!["error".to_owned()]),
        skip_events: names("skip_event").unwrap_or_default(),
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
    let has_last_item = kind == "cursor" && table.get("last_item").is_some();
    let needs_next = matches!(kind, "cursor" | "next_url");
    let needs_parameter = matches!(kind, "cursor" | "page" | "offset");
    for (key, applies, sample) in [
        ("next", needs_next, (!has_last_item).then_some("/next")),
        ("parameter", needs_parameter, Some(kind)),
        ("last_item", kind == "cursor", None),
        ("total_pages", kind == "page", None),
    ] {
        match (table.get(key), sample) {
            (None, Some(sample)) if applies => table.missing(key, sample),
            (Some(item), _) if !applies => {
                item.error(format!("`{key}` does not apply to `{kind}` paging"), "remove it, or choose another `type`")
            }
            _ => {}
        }
    }
    if let Some(next) = table.get("next").filter(|_| has_last_item) {
        next.error("`next` and `last_item` both say where the cursor is", "remove one of them");
    }
    let next = pointer(table, "next");
    let slot = || page_parameter(table.get("parameter")?, kind != "cursor", http, scope);
    let next = match kind {
        "cursor" if has_last_item => NextPage::LastItem { slot: slot()?, pointer: pointer(table, "last_item")? },
        "cursor" => NextPage::Cursor { slot: slot()?, pointer: next? },
        "next_url" => NextPage::Url(next?),
        "page" => NextPage::Page(slot()?),
        "offset" => NextPage::Offset(slot()?),
        _ => NextPage::Link,
    };
    Some(Pagination {
        items,
        next,
        has_more,
        total,
        total_pages: pointer(table, "total_pages"),
        max_items: table.count("max_items"),
        incomplete: pointer(table, "incomplete"),
        unique_by: pointer(table, "unique_by"),
        page_size: match table.get("page_size") {
            Some(item) => page_parameter(item, true, http, scope),
            None => usual_page_size(http, scope),
        },
    })
}

/// The one numeric parameter that has a usual name for a page's size.
fn usual_page_size(http: Option<&Http>, scope: &Scope<'_>) -> Option<usize> {
    let mut sizes = scope.parameters().iter().enumerate().filter(|(slot, field)| {
        let name = field.name.replace(|c: char| !c.is_ascii_alphabetic(), "").to_ascii_lowercase();
        matches!(&*name, "perpage" | "pagesize" | "limit" | "count" | "maxresults" | "top")
            && matches!(scope.schema(*slot).kind, Kind::Number | Kind::Integer)
            && http.is_none_or(|http| sends(http, *slot))
    });
    sizes.next().filter(|_| sizes.next().is_none()).map(|(slot, _)| slot)
}

fn page_parameter(item: Item<'_>, counts: bool, http: Option<&Http>, scope: &Scope<'_>) -> Option<usize> {
    let slot = scope.parameter(item)?;
    let field = scope.field(slot);
    let name = &field.name;
    if http.is_some_and(|http| !sends(http, slot)) {
        item.error(
            format!("`{name}` is not sent in the query or the body, so it can't turn the page"),
            format!("add `{name}: '{{{name}}}'` under `query_params` or `body`"),
        );
    }
    if counts && !matches!(scope.schema(slot).kind, Kind::Number | Kind::Integer) {
        let message = format!("`{name}` counts pages or items, but is not a number");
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

/// Holds the pointers into a reply to `output_schema`. A reply may have more than is declared, so
/// a key that the schema lacks is an error only if it is nearly one that the schema has.
pub(super) fn check_pointers(top: Table<'_>, definition: &Definition) {
    let (Some(output), Some(execution)) = (&definition.output, top.get("execution")) else { return };
    let checks: [(&str, &str, &[Kind]); 8] = [
        ("pagination", "items", &[Kind::Array(Box::default())]),
        ("pagination", "next", &[Kind::String, Kind::Integer, Kind::Number]),
        ("pagination", "has_more", &[Kind::Boolean]),
        ("pagination", "total", &[Kind::Integer, Kind::Number, Kind::String]),
        ("pagination", "total_pages", &[Kind::Integer, Kind::Number, Kind::String]),
        ("pagination", "incomplete", &[Kind::Boolean]),
        ("success_when", "pointer", &[]),
        ("success_when", "error", &[]),
    ];
    for (section, key, expected) in checks {
        let Some(table) = execution.node.get(section).filter(|table| !table.entries().is_empty()) else { continue };
        let written = table.get(key).filter(|node| !node.is_null());
        // Without `items`, the whole reply is the page.
        let Some(pointer) = written.map_or((key == "items").then_some(""), |node| node.spelling()) else { continue };
        let item = Item::new(key, written.unwrap_or(table), execution.findings);
        // What a failure holds is seldom declared, so `/error` beside `errors` may well be right.
        let Some(found) = follow(&definition.types, output, pointer, (key != "error").then_some(item)) else {
            continue;
        };
        let found_name = found.kind.name();
        if found_name == "any" || expected.is_empty() || expected.iter().any(|kind| kind.name() == found_name) {
            continue;
        }
        let what = if pointer.is_empty() { "the whole reply".to_owned() } else { format!("`{pointer}`") };
        let message = format!(
            "`{key}` needs the type `{}`, but `output_schema` gives {what} the type `{found_name}`",
            expected[0].name()
        );
        let is_fitting = |field: &&crate::Field| definition.resolve(&field.schema).kind.name() == expected[0].name();
        let fields = if let Kind::Object(fields) = &found.kind { &fields[..] } else { &[] };
        match fields.iter().find(is_fitting) {
            Some(field) => item.error(message, format!("did you mean `{key}: {pointer}/{}`?", field.name)),
            None => item.error(message, "correct the pointer, or the schema"),
        }
    }
}

/// What the pointer leads to, if that is declared. A near miss is reported on `item`.
fn follow<'s>(types: &'s Types, output: &'s Schema, pointer: &str, item: Option<Item<'_>>) -> Option<&'s Schema> {
    let mut schema = types.resolve(output);
    for (position, key) in pointer_keys(pointer).enumerate() {
        let inner = match &schema.kind {
            Kind::Array(inner) if key.parse::<i64>().is_ok() => Some(&**inner),
            Kind::Map(inner) => Some(&**inner),
            _ => schema.field(&key).map(|field| &field.schema),
        };
        if let (None, Some(item)) = (inner, item) {
            let mut keys: Vec<_> = pointer.split('/').collect();
            match &schema.kind {
                Kind::Object(fields) => {
                    keys[position + 1] = near_miss(&key, fields.iter().map(|field| field.name.as_str()))?;
                    item.error(
                        format!("`output_schema` has no `{key}` there"),
                        format!("did you mean `{}`?", keys.join("/")),
                    );
                }
                Kind::Any | Kind::Union(_) | Kind::Ref(_) => {}
                // These are looked for in any reply, and count as `null` where they are missing.
                _ if item.name == "pointer" => {}
                kind => item.error(
                    format!("`output_schema` has the type `{}` there, which holds no `{key}`", kind.name()),
                    "correct the pointer, or the schema",
                ),
            }
        }
        schema = types.resolve(inner?);
    }
    (pointer.is_empty() || pointer.starts_with('/')).then_some(schema)
}
