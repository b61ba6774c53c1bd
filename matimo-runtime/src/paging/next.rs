//! Reading a page: its items, and where the next one is.

use std::collections::BTreeMap;

use hyper::header::LINK;
use matimo_spec::{Execution, Http, Kind, NextPage as Source, Pagination, QueryPair, validate};
use serde_json::{Map, Value};
use url::Url;

use super::NextPage;
use crate::reply::{Reply, json_text};
use crate::{Error, Result};

/// What changes between one request and the next.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Argument(usize, Value),
    Link(Url),
}

/// The JSON text of each item. A tool without `pagination` has one page, which is the reply.
pub(crate) fn items(reply: &Reply) -> Result<Vec<&str>> {
    let pointer = reply.tool.definition().pagination().map_or("", |pagination| &pagination.items);
    let raw = reply.body.raw();
    // Some services leave the list out when it is empty.
    let list = json_text::pointer(raw, pointer).filter(|list| list.trim() != "null");
    let items = list.map_or_else(|| json_text::is_valid(raw).then(Vec::new), json_text::items);
    items.ok_or_else(|| {
        Error::failed(format!("the reply of `{}` has no array of items at `{pointer}`", reply.tool.name()))
    })
}

pub(super) fn step(reply: &Reply) -> Result<Option<Step>> {
    let Some(pagination) = reply.tool.definition().pagination() else {
        return Ok(None);
    };
    let at =
        |pointer: &str| json_text::pointer(reply.body.raw(), pointer).filter(|json| !matches!(*json, "null" | "\"\""));
    if has_more(reply) == Some(false) {
        return Ok(None);
    }
    let link = |link: &str| {
        let joined = Url::options().base_url(reply.url.as_ref()).parse(link);
        joined
            .map(Step::Link)
            .map_err(|error| Error::failed(format!("the link to the next page is not valid: {error}")))
    };
    match &pagination.next {
        // As text, so that a number of any length survives; validation gives it its parameter's type.
        Source::Cursor { pointer, slot } => {
            Ok(at(pointer).map(|json| Step::Argument(*slot, as_argument(reply, *slot, json))))
        }
        Source::Url(pointer) => at(pointer).map(|json| link(&json_text::unquote(json))).transpose(),
        Source::Link => {
            let headers = reply.headers().get_all(LINK).into_iter().filter_map(|header| header.to_str().ok());
            headers.filter_map(next_in_link_header).next().map(link).transpose()
        }
        Source::Page(slot) | Source::Offset(slot) => counted_step(reply, pagination, *slot),
    }
}

fn as_argument(reply: &Reply, slot: usize, json: &str) -> Value {
    let parsed = validate::parse_exact(json).ok();
    let is_text = reply.tool.definition().parameters[slot].schema.kind == Kind::String;
    parsed.filter(|_| !is_text).unwrap_or_else(|| json_text::unquote(json).into())
}

fn counted_step(reply: &Reply, pagination: &Pagination, slot: usize) -> Result<Option<Step>> {
    let count = items(reply)?.len() as u64;
    let number = |json: &str| json_text::unquote(json).parse::<u64>().ok();
    let current = reply.slots[slot].as_ref().and_then(|value| number(&value.to_string()));
    let (next, at_least_seen) = match pagination.next {
        Source::Offset(_) => (current.unwrap_or(0).saturating_add(count), current.unwrap_or(0).saturating_add(count)),
        // No earlier page was shorter than this one.
        _ => (current.unwrap_or(1).saturating_add(1), current.unwrap_or(1).max(1).saturating_mul(count)),
    };
    let goes_on = count > 0 && total(reply).is_none_or(|total| at_least_seen < total);
    Ok(goes_on.then(|| Step::Argument(slot, next.into())))
}

/// Whether there is another page, if the service says.
pub(super) fn has_more(reply: &Reply) -> Option<bool> {
    let pointer = reply.tool.definition().pagination()?.has_more.as_ref()?;
    json_text::pointer(reply.body.raw(), pointer)?.parse().ok()
}

/// The number of items on all pages, if the service says.
pub(super) fn total(reply: &Reply) -> Option<u64> {
    let pointer = reply.tool.definition().pagination()?.total.as_ref()?;
    json_text::unquote(json_text::pointer(reply.body.raw(), pointer)?).parse().ok()
}

/// The target of `rel="next"`. A URL may hold commas, so links are split at their brackets.
fn next_in_link_header(header: &str) -> Option<&str> {
    header.split('<').filter_map(|link| link.split_once('>')).find_map(|(target, parameters)| {
        let mut named = parameters.split([';', ',']).filter_map(|parameter| parameter.split_once('='));
        let (_, relations) = named.find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        relations.split([' ', '"']).any(|relation| relation.eq_ignore_ascii_case("next")).then_some(target)
    })
}

pub(crate) fn next_page(reply: &Reply) -> Option<NextPage> {
    let definition = reply.tool.definition();
    let changes = match (step(reply).ok()??, &definition.execution) {
        (Step::Argument(slot, value), _) => Some(vec![(slot, value)]),
        (Step::Link(link), Execution::Http(http)) => link_as_arguments(&link, http, reply),
        (Step::Link(_), _) => None,
    };
    let named = |(slot, value): (usize, Value)| (definition.parameters[slot].name.clone(), value);
    Some(changes.map_or(NextPage::LinkOnly, |changes| {
        NextPage::Arguments(changes.into_iter().map(named).collect::<Map<_, _>>())
    }))
}

/// A model is never handed a URL to call. It gets the arguments that give the link's query, if
/// every pair that the link changes belongs to a parameter.
fn link_as_arguments(link: &Url, http: &Http, reply: &Reply) -> Option<Vec<(usize, Value)>> {
    let by_key = |url: &Url| {
        let mut pairs = BTreeMap::<String, Vec<String>>::new();
        url.query_pairs().into_owned().for_each(|(key, value)| pairs.entry(key).or_default().push(value));
        pairs
    };
    let sent = by_key(reply.url.as_ref()?);
    let mut changes = Vec::new();
    for (key, mut values) in by_key(link).into_iter().filter(|(key, values)| sent.get(key) != Some(values)) {
        let QueryPair(_, template) = http.query.iter().find(|pair| pair.0.eq_ignore_ascii_case(&key))?;
        let template = template.as_ref()?;
        if template.arguments().next().is_none() && template.as_text().is_none() {
            // A credential, which the next call supplies by itself.
            continue;
        }
        let slot = template.as_argument()?;
        let mut value = Value::from(values.pop().filter(|_| values.is_empty())?);
        validate::value(&reply.tool.definition().parameters.get(slot)?.schema, &mut value).ok()?;
        changes.push((slot, value));
    }
    (!changes.is_empty()).then_some(changes)
}

#[cfg(test)]
mod tests {
    use super::next_in_link_header as next;

    #[test]
    fn finds_the_next_link_however_it_is_written() {
        assert_eq!(next(r#"<a?x=1,2>; rel="prev", <b?x=1,2>; title="t"; rel="next last""#), Some("b?x=1,2"));
        assert_eq!(next("</b>;REL=next"), Some("/b"));
        assert_eq!(next(r#"<a?rel=next>; rel="last""#), None);
    }
}
