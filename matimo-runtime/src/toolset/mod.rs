//! Tools by name.

#[cfg(feature = "handlers")]
mod bind;
#[cfg(feature = "discover")]
mod discover;
mod latest;
#[cfg(feature = "load")]
mod load;

use std::fmt;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use matimo_spec::nearest;
use serde_json::Value;

#[cfg(feature = "discover")]
pub use self::discover::Pack;
use crate::call::{Call, Paged};
use crate::call_info::Principal;
use crate::client::Client;
use crate::error::{Error, ErrorCode, Result};
use crate::tool::Tool;

/// Tools with distinct names, in a stable order. Clones are cheap, and changing one leaves the
/// others as they are.
#[derive(Clone, Default)]
pub struct Toolset {
    shared: Arc<Shared>,
    bound: Option<Arc<Bound>>,
    offers_deprecated: bool,
    offers_drafts: bool,
}

/// A set's client, and its tools as it lends them out: each carrying that client.
struct Bound {
    client: Client,
    /// Made on first use, so that `with` and `execute` cost the same for any number of tools.
    tools: OnceLock<IndexMap<String, Tool>>,
}

/// The tools, and what is worked out from them on first use.
#[derive(Default)]
struct Shared {
    tools: IndexMap<String, Tool>,
    /// Search is built on sets, so a set holds its index without naming the type.
    #[cfg(feature = "search")]
    index: OnceLock<crate::tool::Opaque>,
}

impl From<IndexMap<String, Tool>> for Shared {
    fn from(tools: IndexMap<String, Tool>) -> Self {
        Self {
            tools,
            #[cfg(feature = "search")]
            index: OnceLock::new(),
        }
    }
}

impl Toolset {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn from_distinct(tools: impl Iterator<Item = Tool>) -> Self {
        let by_name: IndexMap<_, _> = tools.map(|tool| (tool.name().to_owned(), tool)).collect();
        Self { shared: Arc::new(by_name.into()), ..Self::default() }
    }

    /// Changes this set's own copy of the tools, and forgets what was worked out from them.
    fn edit<T>(&mut self, change: impl FnOnce(&mut IndexMap<String, Tool>) -> T) -> T {
        let mut tools = match Arc::get_mut(&mut self.shared) {
            Some(shared) => std::mem::take(&mut shared.tools),
            None => self.shared.tools.clone(),
        };
        let result = change(&mut tools);
        self.shared = Arc::new(tools.into());
        self.set_client(self.bound.as_ref().map(|bound| bound.client.clone()));
        result
    }

    fn set_client(&mut self, client: Option<Client>) {
        self.bound = client.map(|client| Arc::new(Bound { client, tools: OnceLock::new() }));
    }

    /// The tool with this set's client, unless it came with one of its own.
    fn lend(&self, tool: Tool) -> Tool {
        match &self.bound {
            Some(bound) if tool.client.is_none() => tool.with(&bound.client),
            _ => tool,
        }
    }

    /// The tools as callers get them.
    pub(crate) fn tools(&self) -> &IndexMap<String, Tool> {
        let Some(bound) = &self.bound else { return &self.shared.tools };
        let lent = || self.shared.tools.iter().map(|(name, tool)| (name.clone(), self.lend(tool.clone())));
        bound.tools.get_or_init(|| lent().collect())
    }

    /// Makes all of this set's tools use `client`. They keep it when they leave the set.
    #[must_use]
    pub fn with(mut self, client: &Client) -> Self {
        if self.shared.tools.values().any(|tool| tool.client.is_some()) {
            self.edit(|tools| tools.values_mut().for_each(|tool| tool.client = None));
        }
        self.set_client(Some(client.clone()));
        self
    }

    /// Makes all of this set's calls for `user`, each on the client that it would have used.
    #[must_use]
    pub fn for_principal(mut self, user: &Principal) -> Self {
        let own = self.shared.tools.values().filter(|tool| tool.client.is_some());
        let own: Vec<_> = own.map(|tool| tool.clone().with(&tool.client().for_principal(user.clone()))).collect();
        if !own.is_empty() {
            self.extend(own);
        }
        self.set_client(Some(self.client().for_principal(user.clone())));
        self
    }

    /// The client that this set's calls use.
    pub fn client(&self) -> Client {
        self.bound.as_ref().map_or_else(Client::current, |bound| bound.client.clone())
    }

    /// Adds a tool, which keeps any client that it has. A name that is taken is an error.
    pub fn register(&mut self, tool: Tool) -> Result<()> {
        self.refuse_taken(tool.name())?;
        self.edit(|tools| tools.insert(tool.name().to_owned(), tool));
        Ok(())
    }

    /// Adds all of `other`'s tools. If a name is taken, that is an error and none is added. So is a
    /// client of `other`'s own, as in [`overlay`](Self::overlay).
    pub fn merge(&mut self, other: Self) -> Result<()> {
        other.list().try_for_each(|tool| self.refuse_taken(tool.name()))?;
        self.overlay(other)
    }

    /// Lays `other`'s tools over this set's: each replaces the tool of its name, or is added.
    ///
    /// A set has one client. If `other` was given a different one, that is an error, since its calls
    /// would go out with credentials and an approver that were not meant for them.
    pub fn overlay(&mut self, other: Self) -> Result<()> {
        if other.bound.as_ref().is_some_and(|theirs| !theirs.client.is(&self.client())) {
            let message = "the tools to add have a client of their own; combine the sets first, and then call `with`";
            return Err(Error::new(ErrorCode::InvalidSchema, message));
        }
        self.edit(|tools| tools.extend(other.tools().clone()));
        Ok(())
    }

    fn refuse_taken(&self, name: &str) -> Result<()> {
        if !self.has(name) {
            return Ok(());
        }
        let message = format!("there is already a tool named `{name}`; rename one, or use `overlay` to replace it");
        Err(Error::new(ErrorCode::InvalidSchema, message).with_detail("tool", name))
    }

    /// Removes a tool and returns it.
    pub fn remove(&mut self, name: &str) -> Option<Tool> {
        self.edit(|tools| tools.shift_remove(name)).map(|tool| self.lend(tool))
    }

    /// Only the tools for which `keep` is true.
    #[must_use]
    pub fn filter(mut self, mut keep: impl FnMut(&Tool) -> bool) -> Self {
        let lender = Self { bound: self.bound.clone(), ..Self::default() };
        self.edit(|tools| tools.retain(|_, tool| keep(&lender.lend(tool.clone()))));
        self
    }

    /// The tool of this name.
    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.tools().get(name)
    }

    /// The tool of this name, or an error that suggests the nearest.
    pub fn find(&self, name: &str) -> Result<&Tool> {
        self.get(name).ok_or_else(|| self.not_found(name))
    }

    #[cfg(feature = "search")]
    pub(crate) fn search_index<T: Send + Sync + 'static>(&self, build: impl FnOnce() -> T) -> &T {
        self.shared.index.get_or_init(|| Arc::new(build())).downcast_ref().expect("an index has one type")
    }

    fn not_found(&self, name: &str) -> Error {
        Self::unknown_name(name, nearest(name, self.list().map(Tool::name)))
    }

    pub(crate) fn unknown_name(name: &str, near: Option<&str>) -> Error {
        let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Error::new(ErrorCode::ToolNotFound, format!("there is no tool named `{name:.200}`{hint}"))
            .with_detail("suggestion", near)
    }

    /// Whether there is a tool of this name.
    pub fn has(&self, name: &str) -> bool {
        self.shared.tools.contains_key(name)
    }

    /// How many tools there are.
    pub fn count(&self) -> usize {
        self.shared.tools.len()
    }

    /// The same as [`count`](Self::count).
    pub fn len(&self) -> usize {
        self.count()
    }

    /// Whether there are no tools.
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// Every tool, in order.
    pub fn iter(&self) -> indexmap::map::Values<'_, String, Tool> {
        self.tools().values()
    }

    /// The same as [`iter`](Self::iter).
    pub fn list(&self) -> impl ExactSizeIterator<Item = &Tool> + Clone {
        self.iter()
    }

    /// The tools with this tag, in any case.
    pub fn by_tag(&self, tag: &str) -> Vec<&Tool> {
        self.list().filter(|tool| tool.definition().tags.iter().any(|own| own.eq_ignore_ascii_case(tag))).collect()
    }

    /// Offers deprecated tools to agents too.
    #[must_use]
    pub fn offer_deprecated(mut self) -> Self {
        self.offers_deprecated = true;
        self
    }

    /// Offers `status: draft` tools to agents too.
    #[must_use]
    pub fn offer_drafts(mut self) -> Self {
        self.offers_drafts = true;
        self
    }

    /// The tools that agents see and may call: not function tools without a handler, nor, unless
    /// asked for, deprecated and draft ones.
    #[must_use]
    pub fn offered(&self) -> Self {
        let is_offered = |tool: &Tool| self.offers(tool);
        let latest = self.latest();
        if latest.list().all(is_offered) { latest } else { latest.filter(is_offered) }
    }

    /// Whether the tool is among the [`offered`](Self::offered) ones.
    pub fn offers(&self, tool: &Tool) -> bool {
        let definition = tool.definition();
        let client = tool.own_client().unwrap_or_else(|| self.client());
        let lacks_handler = definition.execution.needs_handler()
            && tool.handler().is_none()
            && !tool.is_replaceable()
            && !client.config().handlers.contains_key(tool.name());
        !lacks_handler
            && client.config().hooks.offer_filters.iter().all(|offers| offers(client.principal(), definition))
            && (self.offers_deprecated || definition.deprecated.is_none())
            && (self.offers_drafts || !definition.draft)
    }

    /// Calls a tool with a JSON object of arguments, or with JSON text that holds one. Secrets
    /// that the service echoes are removed from the reply, so it can be shown to a model.
    pub fn execute(&self, name: &str, arguments: Value) -> Call<Value, Paged<Value>> {
        match self.shared.tools.get(name) {
            Some(tool) => self.lend(tool.clone()).execute(arguments),
            None => Call::new(Err(self.not_found(name))),
        }
    }
}

impl<'a> IntoIterator for &'a Toolset {
    type Item = &'a Tool;
    type IntoIter = indexmap::map::Values<'a, String, Tool>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for Toolset {
    type Item = Tool;
    type IntoIter = std::vec::IntoIter<Tool>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.iter().cloned()).into_iter()
    }
}

/// As in a map, a tool replaces an earlier one of its name. [`Toolset::register`] refuses that.
impl Extend<Tool> for Toolset {
    fn extend<I: IntoIterator<Item = Tool>>(&mut self, more: I) {
        self.edit(|tools| tools.extend(more.into_iter().map(|tool| (tool.name().to_owned(), tool))));
    }
}

impl FromIterator<Tool> for Toolset {
    fn from_iter<I: IntoIterator<Item = Tool>>(tools: I) -> Self {
        Self::from_distinct(tools.into_iter())
    }
}

impl fmt::Debug for Toolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.shared.tools.keys()).finish()
    }
}
