//! What one page says about its listing: where it stands, where the next page is, and whether
//! anything is missing. An `Err` here is the reason why the listing can't be had whole.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use matimo_spec::{Execution, Field, Kind, NextPage as Source, Pagination, QueryPair, validate};
use matimo_types::json_text;
use serde_json::{Map, Value};
use url::Url;

use super::{items, link};
use crate::reply::Reply;

/// Words in the names of parameters that may start a listing somewhere past its beginning.
const POSITION_WORDS: [&str; 9] = ["page", "offset", "skip", "cursor", "after", "before", "start", "token", "marker"];

/// What changes between one request and the next.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Argument(usize, Value),
    Link(Url),
}

/// New values for arguments, by slot.
pub(crate) type Changes = Vec<(usize, Value)>;

pub(crate) struct Page<'a> {
    reply: &'a Reply,
    pub pagination: &'a Pagination,
    items: OnceCell<Result<Vec<&'a str>, String>>,
}

impl<'a> Page<'a> {
    /// `None` if the tool is not paged.
    pub fn of(reply: &'a Reply) -> Option<Self> {
        Some(Self { reply, pagination: reply.tool.definition().pagination()?, items: OnceCell::new() })
    }

    pub fn items(&self) -> Result<&[&'a str], String> {
        self.items
            .get_or_init(|| items::read(&self.reply.body, &self.pagination.items))
            .as_deref()
            .map_err(Clone::clone)
    }

    pub fn parameter(&self, slot: usize) -> &'a Field {
        &self.reply.tool.definition().parameters[slot]
    }

    /// An argument of the call, if it is a whole number.
    pub fn number(&self, slot: usize) -> Option<u64> {
        whole_number(&self.reply.slots[slot].as_ref()?.to_string())
    }

    fn at(&self, pointer: Option<&String>) -> Option<&'a str> {
        json_text::pointer(self.reply.body.raw(), pointer?).filter(|json| !matches!(*json, "null" | r#""""#))
    }

    fn flag(&self, pointer: Option<&String>) -> Option<bool> {
        let text = json_text::unquote(self.at(pointer)?).to_ascii_lowercase();
        text.parse().ok().or_else(|| whole_number(&text).map(|number| number > 0))
    }

    pub fn has_more(&self) -> Option<bool> {
        self.flag(self.pagination.has_more.as_ref())
    }

    pub fn total(&self) -> Option<u64> {
        whole_number(self.at(self.pagination.total.as_ref())?)
    }

    pub fn check_complete(&self) -> Result<(), String> {
        match self.flag(self.pagination.incomplete.as_ref()) {
            Some(true) => Err("the service says that its results are incomplete; narrow the request".to_owned()),
            _ => Ok(()),
        }
    }

    /// The number of the first page, for the parameter that counts them, and of this one.
    pub fn page_numbers(&self, slot: usize) -> (u64, u64) {
        let schema = &self.parameter(slot).schema;
        let lowest = schema.default.as_ref().and_then(Value::as_f64).or_else(|| schema.min.as_ref()?.as_f64());
        let first = u64::from(lowest != Some(0.0));
        let current = self.number(slot).unwrap_or(first);
        (first.min(current), current)
    }

    /// The page size that was asked for, if the definition bounds it, so that the service obeys it.
    pub fn bounded_size(&self) -> Option<u64> {
        self.number(self.pagination.page_size.filter(|slot| self.parameter(*slot).schema.max.is_some())?)
    }

    /// The slots of the arguments that may have started a listing of links past its beginning.
    pub fn position_arguments(&self) -> impl Iterator<Item = usize> {
        self.chosen_options().filter(|slot| {
            let name = self.parameter(*slot).name.to_ascii_lowercase();
            POSITION_WORDS.iter().any(|word| name.contains(word))
        })
    }

    /// The slots of the optional arguments that the caller chose, other than the page size.
    fn chosen_options(&self) -> impl Iterator<Item = usize> {
        let is_option = |slot: usize| !self.parameter(slot).required && Some(slot) != self.pagination.page_size;
        (0..self.reply.slots.len()).filter(move |slot| is_option(*slot) && self.is_chosen(*slot))
    }

    fn is_chosen(&self, slot: usize) -> bool {
        self.reply.slots[slot].is_some() && self.reply.slots[slot] != self.parameter(slot).schema.default
    }

    /// How many items come before this page, if that is known.
    pub fn items_before(&self) -> Option<u64> {
        if let Some(place) = self.reply.place {
            return place.items_before;
        }
        let is_first = match self.pagination.next {
            Source::Offset(slot) => return Some(self.number(slot).unwrap_or(0)),
            Source::Page(slot) => matches!(self.page_numbers(slot), (first, current) if first == current),
            Source::Cursor { slot, .. } | Source::LastItem { slot, .. } => {
                self.reply.slots[slot].as_ref().is_none_or(|cursor| cursor == "")
            }
            Source::Link | Source::Url(_) => {
                self.position_arguments().next().is_none()
                    && link::target(self.reply.headers(), "prev") == Ok(None)
                    && !self.next_link_replaces_argument()
            }
        };
        is_first.then_some(0)
    }

    fn next_link_replaces_argument(&self) -> bool {
        let changes = self.pointed_step(None).ok().flatten().and_then(|step| self.as_arguments(step));
        changes.iter().flatten().any(|(slot, _)| self.is_chosen(*slot))
    }

    /// The step to the next page, or `None` at the end of a whole listing.
    pub fn next_step(&self) -> Result<Option<Step>, String> {
        // A caller that turns pages by arguments may have reached the last one through any of them.
        let is_linked = matches!(self.pagination.next, Source::Link | Source::Url(_));
        match self.reply.place {
            Some(place) if place.is_last => Ok(None),
            None if is_linked && self.chosen_options().next().is_some() => self.next_step_within(None, self.total()),
            _ => self.next_step_within(self.items_before(), self.total()),
        }
    }

    /// The same, after `items_before` items of a listing that is known to hold at least `promised` items.
    pub fn next_step_within(&self, items_before: Option<u64>, promised: Option<u64>) -> Result<Option<Step>, String> {
        let step = if self.has_more() == Some(false) { None } else { self.pointed_step(items_before)? };
        if step.is_none() {
            self.check_end(items_before, promised)?;
        }
        Ok(step)
    }

    /// Whether the listing may end with this page.
    pub fn check_end(&self, items_before: Option<u64>, promised: Option<u64>) -> Result<(), String> {
        let count = self.items()?.len() as u64;
        let seen = items_before.map(|before| before.saturating_add(count));
        match (promised, self.pagination.max_items, seen) {
            (Some(total), Some(max), _) if total > max && seen.is_none_or(|seen| seen < total) => {
                Err(format!("the service lists only the first {max} of these {total} items; narrow the request"))
            }
            (Some(total), _, Some(seen)) if seen < total => {
                Err(format!("it ended after {seen} of the {total} items that the service counts"))
            }
            (None, Some(max), Some(seen)) if seen >= max => {
                Err(format!("the service lists at most {max} items, and there may be more"))
            }
            _ if self.has_more() == Some(true) => Err("the service says that there is more, but not where".to_owned()),
            _ => Ok(()),
        }
    }

    fn pointed_step(&self, items_before: Option<u64>) -> Result<Option<Step>, String> {
        let link = |link: &str| {
            let joined = Url::options().base_url(self.reply.url.as_ref()).parse(link);
            joined.map(Step::Link).map_err(|error| format!("the link to the next page is not valid: {error}"))
        };
        match &self.pagination.next {
            Source::Cursor { pointer, slot } => {
                let cursor = self.at(Some(pointer)).filter(|json| *json != "false");
                Ok(cursor.map(|json| Step::Argument(*slot, self.cursor(*slot, json))))
            }
            Source::LastItem { pointer, slot } => {
                let after = |item: &&str| Ok(Step::Argument(*slot, self.cursor_in(item, pointer, *slot)?));
                self.items()?.last().map(after).transpose()
            }
            Source::Url(pointer) => self
                .at(Some(pointer))
                .filter(|json| *json != "false")
                .map(|json| link(&json_text::unquote(json)))
                .transpose(),
            Source::Link => link::target(self.reply.headers(), "next")?.as_deref().map(link).transpose(),
            Source::Page(slot) | Source::Offset(slot) => self.counted_step(*slot, items_before),
        }
    }

    pub fn cursor_in(&self, item: &str, pointer: &str, slot: usize) -> Result<Value, String> {
        let json = json_text::pointer(item, pointer).filter(|json| *json != "null");
        json.map(|json| self.cursor(slot, json)).ok_or_else(|| format!("an item has no cursor at `{pointer}`"))
    }

    /// A number too long for a `Value` stays text, and validation gives it its parameter's type.
    fn cursor(&self, slot: usize, json: &str) -> Value {
        let parsed = validate::parse_exact(json)
            .ok()
            .filter(|_| self.reply.tool.definition().resolve(&self.parameter(slot).schema).kind != Kind::String);
        parsed.unwrap_or_else(|| json_text::unquote(json).into())
    }

    fn counted_step(&self, slot: usize, items_before: Option<u64>) -> Result<Option<Step>, String> {
        let count = self.items()?.len() as u64;
        let (first, current) = self.page_numbers(slot);
        let earlier_pages = current - first;
        let page_count = self.at(self.pagination.total_pages.as_ref()).and_then(whole_number);
        let says_more = self.has_more().or(page_count.map(|pages| earlier_pages.saturating_add(1) < pages));
        // No earlier page was shorter than this one. A size that the service has cut down would overstate them.
        let by_size = self.bounded_size().map(|size| earlier_pages.saturating_mul(size));
        let by_size = by_size.filter(|before| Some(before.saturating_add(count)) == self.total());
        let before = items_before.or(by_size).unwrap_or(earlier_pages.saturating_mul(count));
        let at_least_seen = before.saturating_add(count);
        let goes_on = says_more.unwrap_or_else(|| count > 0 && self.total().is_none_or(|total| at_least_seen < total));
        if !goes_on || self.pagination.max_items.is_some_and(|max| at_least_seen >= max) {
            return Ok(None);
        }
        let next = match self.pagination.next {
            Source::Offset(_) if count == 0 => return Ok(None),
            Source::Offset(_) => self.number(slot).unwrap_or(0).saturating_add(count),
            _ => current.saturating_add(1),
        };
        let beyond = || format!("`{}` can't be as high as {next}; narrow the request", self.parameter(slot).name);
        self.valid(slot, next.into()).map(|(slot, value)| Some(Step::Argument(slot, value))).ok_or_else(beyond)
    }

    /// The change, if the parameter takes that value.
    pub fn valid(&self, slot: usize, mut value: Value) -> Option<(usize, Value)> {
        let field = self.reply.tool.definition().parameters.get(slot)?;
        validate::value(&self.reply.tool.definition().types, &field.schema, &mut value).ok().map(|_| (slot, value))
    }

    /// A model is never handed a URL to call. It gets the arguments that give a link's query, if
    /// every pair that the link changes belongs to a parameter.
    pub fn as_arguments(&self, step: Step) -> Option<Changes> {
        let (link, http) = match (step, &self.reply.tool.definition().execution) {
            (Step::Argument(slot, value), _) => return Some(vec![(slot, value)]),
            (Step::Link(link), Execution::Http(http)) => (link, http),
            (Step::Link(_), _) => return None,
        };
        let by_key = |url: &Url| {
            let mut pairs = BTreeMap::<String, Vec<String>>::new();
            url.query_pairs().into_owned().for_each(|(key, value)| pairs.entry(key).or_default().push(value));
            pairs
        };
        let sent = by_key(self.reply.url.as_ref()?);
        let mut changes = Vec::new();
        for (key, mut values) in by_key(&link).into_iter().filter(|(key, values)| sent.get(key) != Some(values)) {
            let QueryPair(_, template) = http.query.iter().find(|pair| pair.0.eq_ignore_ascii_case(&key))?;
            let template = template.as_ref()?;
            if template.arguments().next().is_none() && template.as_text().is_none() {
                // A credential, which the next call supplies by itself.
                continue;
            }
            changes.push(self.valid(template.as_argument()?, values.pop().filter(|_| values.is_empty())?.into())?);
        }
        (!changes.is_empty()).then_some(changes)
    }

    pub fn named(&self, changes: Changes) -> Map<String, Value> {
        changes.into_iter().map(|(slot, value)| (self.parameter(slot).name.clone(), value)).collect()
    }
}

/// Services also write a count as `"12"` or `12.0`.
fn whole_number(json: &str) -> Option<u64> {
    let text = json_text::unquote(json);
    text.strip_suffix(".0").unwrap_or(&text).parse().ok()
}
