//! A reply that is one page of a listing.

use matimo_types::{Decoded, decode_any};

use super::received::{IS_A_T, Reply};
use crate::error::Result;

/// Where a page stands in its listing, which the page alone may not show.
#[derive(Clone, Copy)]
pub(crate) struct PagePlace {
    pub items_before: Option<u64>,
    /// How many of its first items were on the page before.
    pub repeated_items: usize,
    /// The listing is whole with this page.
    pub is_last: bool,
}

/// The part of a call's result that a model has asked for, having seen what comes before it.
#[derive(Clone, Default)]
#[cfg_attr(not(feature = "agent"), allow(dead_code))]
pub(crate) struct Continuation {
    /// How many links to a next page were followed.
    pub pages: usize,
    /// The index at each level of the JSON, and last perhaps in a string, where the part starts.
    pub position: Vec<usize>,
}

impl Reply {
    pub fn repeated_items(&self) -> usize {
        self.place.map_or(0, |place| place.repeated_items)
    }

    /// One of a page's items, which is at `index` in its list.
    pub fn decode_item<T: 'static>(&self, json: &str, index: usize) -> Result<T> {
        let decoded =
            self.decoders.item.map_or_else(|| Ok(Box::new(decode_any(json)) as Decoded), |decode| decode(json));
        decoded.map(|item| *item.downcast().expect(IS_A_T)).map_err(|misfit| {
            let pointer = self.tool.definition().pagination().map_or("", |pagination| &pagination.items);
            let keys: Vec<_> = matimo_spec::pointer_keys(pointer).collect();
            let misfit = keys.iter().rfold(misfit.under_index(index), |misfit, key| misfit.under_key(key));
            self.misfit(&misfit, self.body.raw())
        })
    }
}
