//! An HTTP tool's request.

use std::collections::HashSet;

use super::authentication::Authentication;
use super::provider::Provider;
use super::scope::{Scope, literal_parts};
use super::{body, encodings, free_entries, graphql, replies, url};
use crate::load::findings::Warning;
use crate::load::source::Span;
use crate::load::table::{Item, Table};
use crate::load::yaml::Yaml;
use crate::{Http, Method, Node, QueryPair, Template};

pub(super) fn read<'a>(
    table: Table<'a>,
    provider: &Provider,
    authentication: &Authentication<'a>,
    scope: &mut Scope<'a>,
) -> Http {
    let method = table.choice("method");
    let method = Method::ALL.into_iter().find(|it| Some(it.as_str()) == method);
    let mut http =
        Http { method: method.unwrap_or_default(), encodings: encodings::read(table, scope), ..Http::default() };
    let url = table.get("url");
    if let Some(url) = url {
        url::read(url, scope, &mut http);
        for QueryPair(key, value) in &http.query {
            warn_of_dropped_text(key, value.as_ref(), url, scope);
        }
    }
    for (at, item) in free_entries(table.either("query_params", "params")) {
        let key = scope.literal(item.name, at, "a query key", KEY_HELP);
        let value = query_value(item, scope);
        warn_of_dropped_text(&key, Some(&value), item, scope);
        http.query.push(QueryPair(key, Some(value)));
    }
    http.headers = headers(table.get("headers"), provider, scope);
    let graphql = table.get("graphql");
    provider.add_headers(table, authentication, graphql.or(table.get("body")).is_some(), scope, &mut http);
    http.cookies = cookies(table.get("cookies"), scope);
    if let Some(item) = graphql {
        graphql::read(item, table, scope, &mut http);
    } else if let Some(item) = table.get("body") {
        body::read(item, scope, &mut http);
    }
    authentication.apply(scope, &mut http);
    body::settle_content_type(&mut http, scope);
    if let Some(url) = url.filter(|_| http.origin != Template::default() || http.path != Template::default()) {
        http.open_origin = url::check_origin(url, &http.origin, scope);
    }
    encodings::mark_sources(&http.encodings, scope);
    http.success_when = replies::success_when(table).or_else(|| provider.default_success_when(table));
    http.graphql_success = graphql.map(|_| graphql::has_no_errors());
    http.pagination = replies::pagination(table, Some(&http), scope);
    http.events = replies::events(table, &mut http.headers);
    // A provider's test is for its JSON replies.
    http.success_when.take_if(|_| http.events.is_some());
    http
}

pub(super) const KEY_HELP: &str =
    "write a fixed key with the placeholder as its value; `{{name}}` is the text `{name}`";

/// A list or a map is written as an argument of that type would be.
fn query_value(item: Item<'_>, scope: &mut Scope<'_>) -> Template {
    if !matches!(item.node.value, Yaml::List(_) | Yaml::Map(_)) {
        return body::template(item, scope);
    }
    let Node::Literal(json) = body::node(item, scope) else {
        item.error(
            format!("the query value `{}` is a list or map with placeholders", item.name),
            "write one text, as in `'{a},{b}'`; or pass one array or object parameter",
        );
        return Template::default();
    };
    let spellings: Option<Vec<_>> = match &item.node.value {
        Yaml::List(items) => items.iter().map(|item| item.spelling()).collect(),
        _ => None,
    };
    match spellings {
        Some(spellings) => scope.split(&spellings.join(","), item.node.at),
        None => Template::text(json.to_string()),
    }
}

fn warn_of_dropped_text(key: &str, value: Option<&Template>, item: Item<'_>, scope: &Scope<'_>) {
    let Some(value) = value.filter(|value| scope.may_be_dropped(value)) else {
        return;
    };
    let text = literal_parts(value).find(|text| text.contains(char::is_alphanumeric));
    if let (Some(text), Some(slot)) = (text, value.arguments().next()) {
        let (name, text) = (&scope.field(slot).name, text.trim());
        item.warn(
            Warning::DroppedQueryText,
            format!("without `{name}`, all of `{key}` is left out of the query, even `{text}`"),
            format!("make `{name}` required, or give it a `default`, which may be `''`"),
        );
    }
}

fn cookies(map: Option<Item<'_>>, scope: &mut Scope<'_>) -> Vec<(String, Template)> {
    let cookies = free_entries(map).map(|(at, item)| {
        let name = scope.literal(item.name, at, "a cookie's name", KEY_HELP);
        if name.is_empty() || name.contains(|c: char| !c.is_ascii_graphic() || ";=,\"".contains(c)) {
            item.findings.error(
                at,
                format!("`{name}` is not a valid cookie name"),
                "use ASCII, with no space, `;` or `=`",
            );
        }
        let value = header_value(item, scope);
        if literal_parts(&value).any(|text| text.contains(';')) {
            item.error("a cookie's value can't hold a `;`", "give each cookie a key of its own");
        }
        (name, value)
    });
    cookies.collect()
}

pub(super) fn headers(map: Option<Item<'_>>, provider: &Provider, scope: &mut Scope<'_>) -> Vec<(String, Template)> {
    let mut seen = HashSet::new();
    let is_dropped = |item: &Item<'_>| item.node.is_null() && provider.has_header(item.name);
    let headers = free_entries(map).filter(|(_, item)| !is_dropped(item)).map(|(at, item)| {
        let name = scope.literal(item.name, at, "a header's name", KEY_HELP);
        check_header_name(&name, at, item);
        if !seen.insert(name.to_ascii_lowercase()) {
            let message = format!("the header `{name}` is given twice");
            (item.findings).error(at, message, "keep only one: case makes no difference");
        }
        (name, header_value(item, scope))
    });
    headers.collect()
}

pub(super) fn check_header_name(name: &str, at: Span, item: Item<'_>) {
    let fits = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    if name.is_empty() || !name.chars().all(fits) {
        let message = format!("`{name}` is not a valid header name");
        (item.findings).error(at, message, "use ASCII letters, digits and `-`, with no spaces");
    }
}

pub(super) fn header_value(item: Item<'_>, scope: &mut Scope<'_>) -> Template {
    let text = item.text().unwrap_or_default().trim();
    if text.contains(|c: char| c.is_control() && c != '\t') {
        let message = format!("`{}` holds a line break or a control character", item.name);
        item.error(message, "write it on one line, or fold it with `>-`");
    }
    scope.split(text, item.node.at)
}

/// The value of a header, whose name may be in any case.
pub(super) fn header<'h>(http: &'h Http, name: &str) -> Option<&'h Template> {
    let mut headers = http.headers.iter();
    headers.find_map(|(given, value)| given.eq_ignore_ascii_case(name).then_some(value))
}
