//! Requesting one page after another, and making sure that the listing ends whole.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::task::{Context, Poll, ready};

use matimo_spec::NextPage as Source;
use matimo_types::json_text;

use super::page::{Page, Step};
use crate::error::{Error, Result};
use crate::pipeline::{self, Arguments, Invocation};
use crate::reply::{PagePlace, Reply};
use crate::util::BoxFuture;

const NO_CONTENT: u16 = 204;

const DEFAULT_MAX_PAGES: usize = 10_000;

/// The paging itself, which is the same for all tools.
pub(crate) struct Pager {
    /// The next request, or why there can't be one; `None` after the last page.
    next: Option<Result<Invocation>>,
    running: Option<(Invocation, BoxFuture<'static, Result<Reply>>)>,
    progress: Progress,
    pub max_pages: usize,
}

/// What the pages so far have shown. Steps, items and ids are kept as fingerprints.
#[derive(Default)]
struct Progress {
    pages: usize,
    steps: HashSet<u64>,
    last_items: Option<u64>,
    last_ids: HashSet<u64>,
    last_keys: HashSet<u64>,
    /// How many items come before the next page, if it is known where the first page stood.
    items_before: Option<u64>,
    /// The lowest total, since items that come or go during a listing may be missed.
    promised: Option<u64>,
}

impl Pager {
    pub fn new(mut first: Result<Invocation>) -> Self {
        if let Ok(first) = &mut first {
            // One listing has one client, whatever becomes of the default.
            first.client();
        }
        Self { next: Some(first), running: None, progress: Progress::default(), max_pages: DEFAULT_MAX_PAGES }
    }

    /// Ends the listing after the page that was given last.
    pub fn stop(&mut self) {
        self.next = None;
    }

    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<Reply>>> {
        if let Some(next) = self.next.take() {
            let mut request = next?;
            let kept = request.clone();
            // A link may hold a secret, so it is read before the reply is redacted.
            request.options.redact_reply = false;
            self.running = Some((kept, Box::pin(pipeline::run(request))));
        }
        let Some((_, future)) = &mut self.running else {
            return Poll::Ready(None);
        };
        let outcome = ready!(future.as_mut().poll(context));
        let Some((request, _)) = self.running.take() else {
            return Poll::Ready(None);
        };
        let mut reply = outcome?;
        let redact = request.options.redact_reply;
        if let Some(page) = Page::of(&reply) {
            let stopped =
                |reason| reply.unexpected(format!("stopped paging through `{}`: {reason}", reply.tool.name()));
            let is_blank = matches!(reply.body.raw().trim(), "" | "null") && reply.status != NO_CONTENT;
            // A bare array may be `null` when it is empty, but a page that was linked to has a body.
            let is_linked = self.progress.pages > 0 && matches!(page.pagination.next, Source::Link);
            let lacks_body = is_linked && reply.body.bytes().trim_ascii().is_empty();
            if is_blank && (lacks_body || !self.progress.last_keys.is_empty()) {
                return Poll::Ready(Some(Err(stopped("a reply is blank, where a page was promised".to_owned()))));
            }
            let repeated = self.progress.accept(&page, reply.body.raw()).map_err(stopped)?;
            // The page's items are given first, and then the error.
            let items_before = self.progress.items_before(&page, repeated);
            let step = self.progress.advance(&page, items_before, repeated).map_err(stopped);
            self.next = step.transpose().map(|step| self.following(request, &reply, step?));
            reply.place = Some(PagePlace { items_before, repeated_items: repeated, is_last: self.next.is_none() });
        }
        if redact {
            reply.redact();
        }
        Poll::Ready(Some(Ok(reply)))
    }

    fn following(&self, mut request: Invocation, reply: &Reply, step: Step) -> Result<Invocation> {
        if self.progress.pages >= self.max_pages {
            let (name, max) = (reply.tool.name(), self.max_pages);
            return Err(Error::failed(format!("stopped paging through `{name}`: there are more than {max} pages")));
        }
        let mut slots = reply.slots.clone();
        match step {
            Step::Argument(slot, value) => slots[slot] = Some(value),
            Step::Link(url) => request.options.page_url = Some(Box::new(url)),
        }
        request.arguments = Arguments::Slots(slots);
        // Approval of one page covers the rest. A page that required none approves nothing.
        request.options.approved |= reply.was_approved;
        Ok(request)
    }
}

impl Progress {
    fn fingerprint(&self, value: impl Hash) -> u64 {
        self.steps.hasher().hash_one(value)
    }

    /// Refuses a reply that is not the next page, and counts its first items that were on the last one.
    fn accept(&mut self, page: &Page<'_>, json: &str) -> Result<usize, String> {
        let items = page.items()?;
        let keys: HashSet<_> = json_text::entries(json).iter().map(|(key, _)| self.fingerprint(key)).collect();
        let is_foreign = !keys.is_empty() && !self.last_keys.is_empty() && keys.is_disjoint(&self.last_keys);
        if items.is_empty() && is_foreign {
            return Err("a reply has no items, and nothing else in common with the page before".to_owned());
        }
        // A service that ignores the paging parameter would send its first page for ever.
        let is_ours = matches!(page.pagination.next, Source::Page(_) | Source::Offset(_) | Source::LastItem { .. });
        let fingerprint = (is_ours && !items.is_empty()).then(|| self.fingerprint(items));
        if fingerprint.is_some() && fingerprint == self.last_items {
            return Err("the service sent the same page twice".to_owned());
        }
        let id = |item: &&str| Some(self.fingerprint(json_text::pointer(item, page.pagination.unique_by.as_ref()?)?));
        let repeated = items.iter().map_while(id).take_while(|id| self.last_ids.contains(id)).count();
        (self.last_ids, self.last_items, self.last_keys) = (items.iter().filter_map(id).collect(), fingerprint, keys);
        Ok(repeated)
    }

    /// How many items come before the page's first, if that is known.
    fn items_before(&self, page: &Page<'_>, repeated: usize) -> Option<u64> {
        let before = if self.pages == 0 { page.items_before() } else { self.items_before };
        before.map(|before| before.saturating_sub(repeated as u64))
    }

    /// The step to the next page, or `None` if the listing is whole.
    fn advance(&mut self, page: &Page<'_>, before: Option<u64>, repeated: usize) -> Result<Option<Step>, String> {
        let count = page.items()?.len();
        self.pages += 1;
        self.items_before = before.map(|before| before.saturating_add(count as u64));
        // Some services count only the page itself when it is empty, which must not excuse it.
        let total = page.total().filter(|total| count > 0 || *total > 0);
        self.promised = self.promised.into_iter().chain(total).min();
        page.check_complete()?;
        match page.next_step_within(before, self.promised)? {
            Some(step) if self.steps.insert(self.fingerprint(&step)) => Ok(Some(step)),
            // Some services end a listing with an empty page that repeats its own cursor.
            Some(_) if count == repeated => page.check_end(before, self.promised).map(|()| None),
            Some(_) => Err("the service pointed to a page that it had already sent".to_owned()),
            None => Ok(None),
        }
    }
}
