//! Telling a model how to get what it was not shown. Following the advice reaches every item.
//!
//! The tool's own parameters come first, since a strict schema allows no others.

use matimo_spec::NextPage as Source;
use matimo_types::json_text;
use serde_json::{Map, Value};

use super::cut::Cut;
use crate::agent::continuation::{self, ARGUMENT};
use crate::agent::names::Direction;
use crate::paging::NextPage;
use crate::paging::page::{Changes, Page};
use crate::reply::Response;
use crate::secret::find_mask;

/// A call that goes on after the items that were shown.
struct Resumption {
    changes: Changes,
    may_repeat_items: bool,
}

pub(super) fn notes<T>(response: &Response<T>, cut: &Cut) -> Vec<String> {
    let mut notes = Vec::new();
    if !response.reply.continuation.position.is_empty() {
        notes.push("This part of the reply starts where the last one was cut.".to_owned());
    }
    if let Some(mask) = find_mask(&cut.json) {
        notes.push(format!("Text shown as {mask:.80} is a hidden secret, not the real text. Don't send it back."));
    }
    let rest = rest_of_reply(response, cut);
    if !cut.omissions.is_empty() {
        let advice = match &rest {
            Some(advice) => advice,
            None if response.tool().definition().read_only => "To see the rest, ask for less at a time.",
            None => "Don't repeat the call to see the rest, as it may take effect again.",
        };
        let (limit, omissions) = (response.tool().max_response_size(), cut.omissions.join("; "));
        notes.push(format!(
            "The call succeeded, but its reply was cut to {limit} bytes. Left out: {omissions}. {advice}"
        ));
    }
    // The next page starts after what was left out, so it is named only once that has been shown.
    if rest.is_none() {
        notes.extend(next_page(response));
    }
    notes.extend(response.listing_gap().map(|gap| format!("The listing is not whole: {gap}.")));
    notes
}

fn rest_of_reply<T>(response: &Response<T>, cut: &Cut) -> Option<String> {
    let (position, continued) = (cut.rest.as_ref()?, &response.reply.continuation);
    let is_continued = continued.pages > 0 || !continued.position.is_empty();
    if let Some(page) = Page::of(&response.reply).filter(|_| !is_continued)
        && let Some(Resumption { changes, may_repeat_items }) = resume(&page, cut, response.tool().max_response_size())
    {
        let warning = if may_repeat_items { " Some items may come again." } else { "" };
        return Some(format!("To see the rest, {}{warning}", call_again(response, page.named(changes))));
    }
    let changes = continuing(continued.pages, position);
    let advice = format!("To see the rest, {} Or ask for less at a time.", call_again(response, changes));
    continuation::is_accepted_by(response.tool().definition()).then_some(advice)
}

fn next_page<T>(response: &Response<T>) -> Option<String> {
    let continued = &response.reply.continuation;
    Some(match response.next_page()? {
        NextPage::Arguments(mut changes) if continued.pages == 0 => {
            if !continued.position.is_empty() {
                changes.insert(ARGUMENT.to_owned(), Value::Null);
            }
            format!("For the next page, {}", call_again(response, changes))
        }
        _ if continued.pages < continuation::MAX_PAGES => format!(
            "There are more pages, which this tool's own parameters can't reach. For the next page, {}",
            call_again(response, continuing(continued.pages + 1, &[]))
        ),
        _ => "There are more pages, which this tool can't reach; narrow the request.".to_owned(),
    })
}

fn continuing(pages: usize, position: &[usize]) -> Map<String, Value> {
    Map::from_iter([(ARGUMENT.to_owned(), continuation::token(pages, position))])
}

fn call_again<T>(response: &Response<T>, mut changes: Map<String, Value>) -> String {
    Direction::ToModel.rename_fields(
        &response.tool().definition().types,
        &response.tool().definition().parameters,
        &mut changes,
    );
    let changes = response.without_secrets(Value::from(changes).to_string().into());
    format!("call again with {changes} and the other arguments unchanged.")
}

/// The tool's own arguments for the rest, if all that was cut is whole items from the page's end.
fn resume(page: &Page<'_>, cut: &Cut, limit: usize) -> Option<Resumption> {
    let items = page.items().ok()?;
    let shown = json_text::items(json_text::pointer(&cut.json, &page.pagination.items)?)?.len();
    if cut.omissions.len() != 1 || !(1..items.len()).contains(&shown) {
        return None;
    }
    let exactly = |change| Resumption { changes: vec![change], may_repeat_items: false };
    match &page.pagination.next {
        Source::Offset(slot) => {
            page.valid(*slot, page.number(*slot).unwrap_or(0).saturating_add(shown as u64).into()).map(exactly)
        }
        Source::LastItem { pointer, slot } => {
            Some(exactly((*slot, page.cursor_in(items[shown - 1], pointer, *slot).ok()?)))
        }
        // One large item is no reason to make all later pages tiny.
        _ if cut.json.len() < limit / 2 => None,
        _ => with_smaller_pages(page, shown as u64, items.len() as u64),
    }
}

fn with_smaller_pages(page: &Page<'_>, shown: u64, count: u64) -> Option<Resumption> {
    let size_slot = page.pagination.page_size?;
    let asked = page.number(size_slot);
    if asked.is_some_and(|asked| count > asked) {
        // The service ignores the size.
        return None;
    }
    let step = page.next_step().ok().flatten();
    let is_last = step.is_none();
    let Some(counter) = page_counter(page, step.map(|step| page.as_arguments(step).unwrap_or_default())) else {
        // The same page again, with room for items that are a little larger.
        let change = page.valid(size_slot, (shown - shown / 8).into())?;
        return Some(Resumption { changes: vec![change], may_repeat_items: true });
    };
    let (first, current) = page.page_numbers(counter);
    // No earlier page was shorter than this one, so in doubt items are repeated, never skipped.
    let old_size = page.bounded_size().filter(|_| is_last).unwrap_or(count);
    let next_item = (current - first).checked_mul(old_size)?.checked_add(shown)?;
    let size = (shown.div_ceil(2)..=shown).rev().find(|size| next_item.is_multiple_of(*size)).unwrap_or(shown);
    let changes = vec![page.valid(size_slot, size.into())?, page.valid(counter, (first + next_item / size).into())?];
    let is_exact = next_item.is_multiple_of(size) && (current == first || asked == Some(old_size));
    Some(Resumption { changes, may_repeat_items: !is_exact })
}

/// The slot of the parameter that counts pages, if it alone chooses the page. `next` is what the
/// next page changes, if there is one.
fn page_counter(page: &Page<'_>, next: Option<Changes>) -> Option<usize> {
    let slot = match (&page.pagination.next, next.as_deref()) {
        (Source::Page(slot), _) => return Some(*slot),
        (Source::Link | Source::Url(_), Some([(slot, number)])) => {
            Some(*slot).filter(|slot| number.as_u64() == page.page_numbers(*slot).1.checked_add(1))?
        }
        (Source::Link | Source::Url(_), None) => page.position_arguments().next()?,
        _ => return None,
    };
    let is_alone = page.position_arguments().all(|other| other == slot);
    (is_alone && page.parameter(slot).name.eq_ignore_ascii_case("page")).then_some(slot)
}
