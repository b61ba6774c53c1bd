//! Listings that continue over several pages.

mod items;
mod link;
pub(crate) mod page;
pub(crate) mod pager;
mod streams;

use serde_json::{Map, Value};
pub use streams::{Items, Pages};

use self::page::Page;
use crate::error::Result;
use crate::reply::Response;

/// How a caller gets the page after a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextPage {
    /// Call again with these arguments in place of the earlier ones, keeping the rest.
    Arguments(Map<String, Value>),
    /// There is more, behind a link that the tool's parameters can't express. Only
    /// [`pages`](crate::Call::pages) and [`items`](crate::Call::items) can follow it.
    LinkOnly,
}

impl<T> Response<T> {
    /// The JSON text of each item on this page, exactly as it came. For a tool that is not paged,
    /// the reply itself must be an array.
    ///
    /// # Errors
    /// [`UnexpectedReply`](crate::ErrorCode::UnexpectedReply) if the reply is not a page of items.
    pub fn raw_items(&self) -> Result<Vec<&str>> {
        items::new_items(&self.reply)
    }

    /// How to get the next page, if the tool is paged and there is one.
    pub fn next_page(&self) -> Option<NextPage> {
        let page = Page::of(&self.reply)?;
        let step = page.next_step().ok()??;
        Some(page.as_arguments(step).map_or(NextPage::LinkOnly, |changes| NextPage::Arguments(page.named(changes))))
    }

    /// Why following [`next_page`](Self::next_page) from here won't reach every item, if the reply
    /// shows that: the service may cap its listings, say, or have given up on a search.
    pub fn listing_gap(&self) -> Option<String> {
        let page = Page::of(&self.reply)?;
        let gap = page.items().and_then(|_| page.check_complete()).and_then(|()| page.next_step());
        gap.err()
    }
}
