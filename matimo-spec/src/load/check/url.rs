//! Splitting a URL, and working out who decides where the request goes.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::scope::{Scope, literal_parts};
use crate::load::findings::Warning;
use crate::load::table::Item;
use crate::{Http, Part, QueryPair, Template};

/// Stands for the text of a free argument in a sample origin. No URL may hold it.
const FREE: char = '\0';

/// Under a country's domain, anyone may register a name below one of these, as in `co.uk`.
const REGISTRY_LABELS: [&str; 32] = [
    "ac", "ad", "asn", "biz", "co", "com", "ed", "edu", "firm", "gen", "go", "gob", "gouv", "gov", "gr", "govt", "id",
    "in", "ind", "info", "ltd", "me", "mil", "ne", "net", "nhs", "nom", "or", "org", "plc", "sch", "web",
];

/// Fills in the origin, the path and the URL's own query.
pub(super) fn read(item: Item<'_>, scope: &mut Scope<'_>, http: &mut Http) {
    let Some(text) = item.word() else { return };
    if text.contains(|c: char| c.is_control() || c == '\\') {
        let help = "write it on one line, with `/` between its parts and `%5C` for a backslash";
        return item.error("the URL holds a line break, a control character or a `\\`", help);
    }
    let errors = item.findings.errors();
    let url = scope.split(text, item.node.at);
    if item.findings.errors() > errors {
        return;
    }
    let (url, fragment) = cut(url, '#');
    if let Some(fragment) = fragment {
        let at = item.findings.narrow(item.node.at, "#");
        let message = "what follows `#` in a URL is never sent";
        let help = "write `%23` for a `#` that is part of a value, or remove the fragment";
        match fragment.as_text() {
            Some(_) => item.findings.warn(Warning::NoEffect, at, message, help),
            None => item.findings.error(at, message, help),
        }
    }
    let (address, query) = cut(url, '?');
    for part in &address.0 {
        match *part {
            Part::Credential(position) => scope.credentials.mark_in_address(position),
            Part::Argument(slot) if scope.may_be_absent(slot) && !scope.is_parameter(slot) => {
                let message = format!("`{}` may be absent, but the URL needs it", scope.field(slot).name);
                item.findings.error(scope.place(item, slot), message, "make the field and what holds it required");
            }
            Part::Argument(slot) if scope.may_be_absent(slot) => {
                let name = &scope.field(slot).name;
                item.findings.warn(
                    Warning::OptionalInPath,
                    scope.place(item, slot),
                    format!("`{name}` is optional, but the URL needs it, so it is required"),
                    format!("give `{name}` a `default`, or `required: true`"),
                );
                scope.require(slot);
            }
            _ => {}
        }
    }
    (http.origin, http.path) = cut_before_path(address);
    if http.path.0.windows(2).any(completes_an_escape) {
        let message = "a value would complete the percent escape before it";
        item.error(message, "write `%25` for the `%` itself");
    }
    http.query = query.map_or_else(Vec::new, |query| pairs(query, item));
}

/// After `%`, the value `2F` would be a slash.
fn completes_an_escape(parts: &[Part]) -> bool {
    matches!(parts, [Part::Text(text), _] if text.chars().rev().take(2).any(|c| c == '%'))
}

/// Splits at the first `separator` that the author wrote, which is left out.
fn cut(template: Template, separator: char) -> (Template, Option<Template>) {
    let mut pieces = split(template, separator, 2).into_iter();
    (pieces.next().unwrap_or_default(), pieces.next())
}

fn split(template: Template, separator: char, most: usize) -> Vec<Template> {
    let mut done = Vec::new();
    let mut current = Vec::new();
    for part in template.0 {
        let Part::Text(text) = part else {
            current.push(part);
            continue;
        };
        for (index, piece) in text.splitn(most - done.len(), separator).enumerate() {
            if index > 0 {
                done.push(Template(std::mem::take(&mut current)));
            }
            if !piece.is_empty() {
                current.push(Part::Text(piece.to_owned()));
            }
        }
    }
    done.push(Template(current));
    done
}

fn cut_before_path(Template(mut origin): Template) -> (Template, Template) {
    let slash = origin.iter().enumerate().find_map(|(index, part)| {
        let Part::Text(text) = part else { return None };
        let first = text.find('/')?;
        let ends_scheme = index <= 2 && text[..first].ends_with(':') && text[first..].starts_with("//");
        let slash = match ends_scheme {
            true => first + 2 + text[first + 2..].find('/')?,
            false => first,
        };
        Some((index, text[..slash].to_owned(), text[slash..].to_owned()))
    });
    let Some((index, before, after)) = slash else {
        return (Template(origin), Template::default());
    };
    let mut path = origin.split_off(index);
    path[0] = Part::Text(after);
    origin.extend((!before.is_empty()).then_some(Part::Text(before)));
    (Template(origin), Template(path))
}

fn pairs(query: Template, item: Item<'_>) -> Vec<QueryPair> {
    let decode = |text: &str| {
        let text = text.replace('+', " ");
        let decoded = percent_decode_str(&text).decode_utf8();
        decoded.map(String::from).unwrap_or_else(|_| {
            let message = "the URL's query holds percent escapes that are not UTF-8";
            item.error(message, "write the characters themselves, and `%25` for a `%`");
            String::new()
        })
    };
    let pairs = split(query, '&', usize::MAX).into_iter();
    let pairs = pairs.filter(|pair| !pair.0.is_empty()).map(|pair| {
        let (key, mut value) = cut(pair, '=');
        if key.as_text().is_none() {
            let help = "give each value a fixed key, as in `?q={q}`, or use `query_params`";
            item.error("a placeholder can't be used in a query key", help);
        }
        for part in value.iter_mut().flat_map(|value| &mut value.0) {
            if let Part::Text(text) = part {
                *text = decode(text);
            }
        }
        QueryPair(decode(key.as_text().unwrap_or_default()), value)
    });
    pairs.collect()
}

/// Checks the origin once all credentials are known, and says whether it is open.
pub(super) fn check_origin(item: Item<'_>, origin: &Template, scope: &Scope<'_>) -> bool {
    if varies_scheme(origin, scope) {
        let help = "write `https://`, or let one placeholder give the whole origin, as in `'{API_URL}/items'`";
        item.error("a placeholder can give the scheme alone only from an `enum`", help);
        return false;
    }
    let sample = sample(origin, scope);
    let (scheme, authority) = sample.split_once("://").unwrap_or(("", &sample));
    // The value of an enum may go on past the origin.
    let authority = authority.split('/').next().unwrap_or_default();
    let picks_scheme = sample.starts_with(FREE);
    if !picks_scheme && !["http", "https"].iter().any(|it| scheme.eq_ignore_ascii_case(it)) {
        let help = "write the whole URL, or start it with a setting, as in `'{API_URL}/items'`";
        item.error("the URL must start with `https://` or `http://`", help);
        return false;
    }
    if literal_parts(origin).any(|text| text.contains('@')) {
        item.error(
            "the URL holds a user name or password",
            "use `authentication: {type: basic, username_env: API_USER, password_env: API_PASSWORD}`",
        );
        return false;
    }
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host, port),
        _ => (authority, ""),
    };
    if let Some(fault) = fault(host, port) {
        let help = "write it as in `https://api.example.com:8443/items`";
        item.error(format!("the URL {fault}"), help);
        return false;
    }
    let is_open = picks_scheme || picks_domain(host);
    if scope.credentials.any_used() {
        report_host_arguments(item, origin, scope, is_open);
    }
    is_open
}

fn ends_scheme(part: &Part) -> bool {
    matches!(part, Part::Text(text) if text.contains("://"))
}

fn varies_scheme(origin: &Template, scope: &Scope<'_>) -> bool {
    let end = origin.0.iter().position(ends_scheme).unwrap_or_default();
    origin.0[..end].iter().any(|part| match *part {
        Part::Text(_) => false,
        Part::Argument(slot) => scope.is_free(slot),
        Part::Credential(_) => true,
    })
}

/// The origin with a telling value in each placeholder.
fn sample(origin: &Template, scope: &Scope<'_>) -> String {
    let has_scheme = origin.0.iter().any(ends_scheme);
    let mut sample = String::new();
    for (index, part) in origin.0.iter().enumerate() {
        let ends_host = match origin.0.get(index + 1) {
            Some(Part::Text(next)) => next.starts_with(':'),
            next => next.is_none(),
        };
        match *part {
            Part::Text(ref text) => sample.push_str(text),
            Part::Argument(slot) if scope.is_free(slot) => sample.push(FREE),
            Part::Argument(slot) => {
                let choices = scope.schema(slot).choices.iter().map(|it| match it {
                    Value::String(text) => text.clone(),
                    other => other.to_string(),
                });
                // The worst choice has no scheme, or else the shortest domain.
                let rank = |it: &String| (it.contains("://"), it.is_empty(), it.matches('.').count());
                sample.push_str(&choices.min_by_key(rank).unwrap_or_else(|| "x".to_owned()));
            }
            Part::Credential(_) if sample.is_empty() => sample.push_str("https://example.com"),
            Part::Credential(_) if sample.ends_with(':') => sample.push('1'),
            // What follows a port or a whole base URL adds nothing to the host.
            Part::Credential(_) if !has_scheme => {}
            Part::Credential(_) if sample.matches(':').count() > 1 => {}
            Part::Credential(_) if ends_host => sample.push_str("example.com"),
            Part::Credential(_) => sample.push('x'),
        }
    }
    sample
}

fn fault(host: &str, port: &str) -> Option<&'static str> {
    let is_ipv6 = host.starts_with('[') && host.ends_with(']');
    let fits = |c: char| c.is_alphanumeric() || "-._".contains(c) || c == FREE || is_ipv6 && "[:]".contains(c);
    if host.is_empty() {
        Some("has no host")
    } else if !host.chars().all(fits) {
        Some("has a host with characters that no host has")
    } else if !port.is_empty() && port.replace(FREE, "0").parse::<u16>().is_err() {
        Some("has a port that is not a number up to 65535")
    } else {
        None
    }
}

/// Whether a free argument stands in the part of the host that someone registers, or in an address.
fn picks_domain(host: &str) -> bool {
    let Some((_, after)) = host.rsplit_once(FREE) else {
        return false;
    };
    let after = after.trim_end_matches('.').to_ascii_lowercase();
    let fixed_labels: Vec<_> = after.split('.').skip(1).collect();
    match fixed_labels[..] {
        [] | [_] => true,
        [.., last] if last.starts_with(|c: char| c.is_ascii_digit()) => true,
        [second, top] => top.len() == 2 && REGISTRY_LABELS.contains(&second),
        _ => false,
    }
}

fn report_host_arguments(item: Item<'_>, origin: &Template, scope: &Scope<'_>, is_open: bool) {
    let free: Vec<_> = origin.arguments().filter(|it| scope.is_free(*it)).collect();
    if let (true, Some(&slot)) = (is_open, free.last()) {
        let name = &scope.field(slot).name;
        let follows_host = match origin.0.as_slice() {
            [.., Part::Text(text), Part::Argument(_)] => text.ends_with(char::is_alphanumeric),
            [.., _, Part::Argument(_)] => true,
            _ => false,
        };
        let help = match follows_host {
            true => format!("if it is a path, write `/{{{name}}}` and give `{name}` `path_segments: true`"),
            false => {
                format!("give `{name}` an `enum`, or let the operator choose with a setting such as `{{API_HOST}}`")
            }
        };
        let message = format!("`{name}` lets a caller choose who receives this tool's credentials");
        return item.findings.error(scope.place(item, slot), message, help);
    }
    for slot in free.into_iter().filter(|it| scope.schema(*it).pattern.is_none()) {
        let name = &scope.field(slot).name;
        item.findings.warn(
            Warning::HostArgument,
            scope.place(item, slot),
            format!("`{name}` lets a caller choose part of the host that receives the credentials"),
            format!(
                "give `{name}` an `enum` or a `pattern`, or make it a setting such as `{{{}}}`",
                name.to_uppercase()
            ),
        );
    }
}
