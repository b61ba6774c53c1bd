//! Changes to a tool that its callers meet.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use matimo_codegen::type_names;
use matimo_spec::load::CheckedTool;
use matimo_spec::{Definition, Execution, Schema};
use serde_json::{Value, json};

use super::changes::{AGENTS, CALLERS, Changes, NOBODY, RUST, SAFETY, Side};
use super::schema::{Place, Schemas};

pub fn compare(old_tool: &CheckedTool, new_tool: &CheckedTool, schemas: &mut Schemas<'_>, changes: &mut Changes) {
    let (old, new) = (&old_tool.definition, &new_tool.definition);
    if old.name != new.name {
        changes.add(AGENTS, format!("was named `{}`", old.name));
    }
    if old_tool.path != new_tool.path {
        changes.add(RUST, format!("moves from `{}` to `{}`", old_tool.path.join("::"), new_tool.path.join("::")));
    }
    // Agents are offered neither unless they ask, and policies may forbid both.
    changes.flag(
        (old.deprecated.is_some(), new.deprecated.is_some()),
        (AGENTS, "is deprecated"),
        (SAFETY, "is no longer deprecated"),
    );
    changes.flag((old.draft, new.draft), (AGENTS, "is now a draft"), (SAFETY, "is no longer a draft"));
    let lacks_handler =
        |tool: &CheckedTool| matches!(tool.definition.execution, Execution::Function { .. }) && tool.handler.is_none();
    changes.flag(
        (lacks_handler(old_tool), lacks_handler(new_tool)),
        (CALLERS, "has lost its handler"),
        (NOBODY, "no longer lacks a handler"),
    );

    schemas.fields(&old.parameters, &new.parameters, &Place::of_tool(Side::Input), changes);
    let any = Schema::default();
    let (old_output, new_output) = (old.output_schema(), new.output_schema());
    let (old_output, new_output) = (old_output.as_deref().unwrap_or(&any), new_output.as_deref().unwrap_or(&any));
    schemas.compare(old_output, new_output, &Place::of_tool(Side::Output), changes);
    combinations(old, new, changes);
    renamed_types(old, new, changes);
    match (old.pagination(), new.pagination()) {
        (Some(_), None) => changes.add(CALLERS, "is no longer paged"),
        (Some(old), Some(new)) if old.items != new.items => {
            changes.add(RUST, format!("its items move from `{}` to `{}`", old.items, new.items));
        }
        _ => {}
    }

    let (old, new) = (details(old), details(new));
    for (pointer, what, breaks) in [
        ("/description", "description", NOBODY),
        ("/version", "version", NOBODY),
        ("/examples", "list of examples", NOBODY),
        ("/errors", "reading of errors", NOBODY),
        ("/authentication", "authentication", NOBODY),
        ("/execution/http/cookies", "set of cookies", NOBODY),
        ("/execution/http/idempotency_header", "idempotency header", NOBODY),
        ("/timeout_ms", "timeout", NOBODY),
        ("/retry", "retry policy", NOBODY),
        ("/enveloped", "reply's envelope", NOBODY),
        ("/max_response_size", "limit on what a model is shown", NOBODY),
        ("/execution/function/handler", "handler's file", NOBODY),
        ("/execution/http/path", "path", NOBODY),
        ("/execution/http/query", "query", NOBODY),
        ("/execution/http/headers", "set of headers", NOBODY),
        ("/execution/http/basic", "basic authentication", NOBODY),
        ("/execution/http/body", "body", NOBODY),
        ("/execution/http/encodings", "parameter encoding", NOBODY),
        ("/execution/http/success_when", "test of success", NOBODY),
        ("/execution/http/graphql_success", "test of success", NOBODY),
        ("/execution/http/pagination", "paging", NOBODY),
        ("/execution/http/events", "reading of events", NOBODY),
        ("/handler_pagination", "paging", NOBODY),
        // There is no telling what a program does with other input.
        ("/execution/command/args", "command line", SAFETY),
        ("/execution/command/env", "program's environment", SAFETY),
        ("/execution/command/cwd", "working folder", SAFETY),
        ("/execution/mcp/server", "way to the MCP server", SAFETY),
        ("/execution/mcp/tool", "name on the MCP server", SAFETY),
        ("/execution/mcp/contract", "contract with the MCP server", NOBODY),
        ("/execution/mcp/structured", "reading of results", NOBODY),
    ] {
        if old.pointer(pointer) != new.pointer(pointer) {
            changes.add(breaks, format!("its {what} changes"));
        }
    }
}

/// `requires_one_of` refuses no call that it took if each old set still completes a new one.
fn combinations(old: &Definition, new: &Definition, changes: &mut Changes) {
    let named = |tool: &Definition| {
        let name = |slot: &usize| tool.parameters[*slot].name.clone();
        let sets = tool.combinations.iter().map(|set| {
            let when: BTreeMap<_, _> = set.when.iter().map(|(slot, values)| (name(slot), values.clone())).collect();
            (when, set.required.iter().map(name).collect::<BTreeSet<_>>())
        });
        sets.collect::<Vec<_>>()
    };
    let (was, now) = (named(old), named(new));
    if was.iter().all(|set| now.contains(set)) && now.iter().all(|set| was.contains(set)) {
        return;
    }
    let keeps_each = was.iter().all(|old| now.iter().any(|new| new.0 == old.0 && new.1.is_subset(&old.1)));
    let adds_no_case = now.iter().all(|new| was.iter().any(|old| old.0 == new.0));
    let breaks = if now.is_empty() || keeps_each && adds_no_case { NOBODY } else { CALLERS };
    changes.add(breaks, "the sets of arguments of which a call needs one change");
}

/// Two paths can give one name, as `filter_state` and `filter.state` do, so a new type can take an old one's.
fn renamed_types(old: &Definition, new: &Definition, changes: &mut Changes) {
    let now: HashMap<_, _> = type_names(new).into_iter().collect();
    for (path, was) in type_names(old).into_iter().collect::<BTreeMap<_, _>>() {
        if let Some(now) = now.get(&path).filter(|now| **now != was) {
            changes.add(RUST, format!("the type `{was}` is now `{now}` in Rust"));
        }
    }
}

/// The definition with names in place of positions, which shift when a parameter is added.
fn details(tool: &Definition) -> Value {
    fn rename(value: &mut Value, key: &str, tool: &Definition) {
        let name = |position: u64| match key {
            "argument" | "bytes" | "slot" | "page" | "offset" | "page_size" | "sources" | "target" => {
                Some(match tool.field(position as usize) {
                    Some(field) => json!(field.name),
                    None => json!(position as usize - tool.parameters.len()),
                })
            }
            "credential" | "basic" | "access_key_id" | "secret_access_key" | "session_token" => {
                Some(json!(tool.credentials.get(position as usize)?.name))
            }
            _ => None,
        };
        match value {
            _ if key == "literal" => {}
            Value::Object(entries) => entries.iter_mut().for_each(|(key, value)| rename(value, key, tool)),
            Value::Array(items) => items.iter_mut().for_each(|item| rename(item, key, tool)),
            _ => *value = value.as_u64().and_then(name).unwrap_or_else(|| value.take()),
        }
    }
    let mut details = json!(tool);
    for key in ["execution", "authentication", "handler_pagination"] {
        rename(&mut details[key], "", tool);
    }
    details
}
