//! A spec and its invoker, in place and replaceable.

use std::fmt;
use std::sync::{Arc, RwLock};

use indexmap::IndexMap;

use super::contract::Contract;
use super::replaceable::Version;
use super::{Invocation, Invoker, Spec, invalid};
use crate::error::Result;
use crate::handler::Handler;
use crate::tool::Tool;
use crate::toolset::Toolset;
use crate::util::{BoxFuture, unpoisoned};

type Start = Arc<dyn Fn(Invocation) -> BoxFuture<'static, Result<String>> + Send + Sync>;

/// The handle by which a bound tool is registered and replaced. Clones share the tool, which goes
/// on working when they are dropped.
#[derive(Clone)]
pub struct Binding(Arc<RwLock<Version>>);

/// One state of a [`Binding`]. Every replacement makes a new one, even if it keeps the contract.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    number: u64,
    fingerprint: String,
}

impl Revision {
    fn of(version: &Version) -> Self {
        Self { number: version.number, fingerprint: version.fingerprint.clone() }
    }

    /// The [fingerprint](Spec::fingerprint) of its contract.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}

impl Spec {
    /// Binds the invoker to this contract: it is given only calls that satisfy it.
    ///
    /// ```
    /// # use matimo_runtime as matimo;
    /// use matimo::bound::{Access, Endpoint, Spec};
    /// use matimo::{Value, json};
    ///
    /// let quote = Endpoint::new("quote", "The last price of a share.")
    ///     .input(json!({"type": "object", "properties": {"symbol": {"type": "string"}}}));
    /// let spec = Spec::new("market", "acme", Access::ReadOnly).endpoint(quote);
    /// let binding = spec.bind(|_endpoint: String, _arguments: Value| Ok::<_, std::io::Error>(12.5))?;
    /// assert!(binding.toolset().has("market_quote"));
    /// # Ok::<(), matimo::Error>(())
    /// ```
    ///
    /// # Errors
    /// `INVALID_SCHEMA` if the spec has no endpoint, a name is empty or repeated, a schema is not
    /// valid, or the fingerprint is not the [pinned](Self::pinned) one.
    pub fn bind<Kind>(&self, invoker: impl Invoker<Kind>) -> Result<Binding> {
        let version = Version::new(self.tools(erase(invoker))?, self.fingerprint());
        Ok(Binding(Arc::new(RwLock::new(version))))
    }

    fn tools(&self, start: Start) -> Result<IndexMap<String, Tool>> {
        self.check()?;
        let fingerprint = self.fingerprint();
        let mut tools = IndexMap::new();
        for endpoint in &self.endpoints {
            let definition = self.definition(endpoint)?;
            let name = definition.name.clone();
            let contract = Contract::new(&name, endpoint)?;
            let handler = handler(contract, endpoint.name(self).to_owned(), fingerprint.clone(), start.clone());
            if tools.insert(name.clone(), Tool::new(definition).handled_by(handler)).is_some() {
                return Err(invalid(format!("the spec `{}` has two tools named `{name}`", self.name)));
            }
        }
        Ok(tools)
    }
}

fn erase<Kind>(invoker: impl Invoker<Kind>) -> Start {
    let invoker = Arc::new(invoker);
    Arc::new(move |call| invoker.clone().start(call))
}

fn handler(contract: Contract, endpoint: String, fingerprint: String, start: Start) -> Handler {
    let contract = Arc::new(contract);
    Handler(Arc::new(move |arguments, context| {
        let (contract, start) = (contract.clone(), start.clone());
        let call = Invocation { endpoint: endpoint.clone(), arguments, fingerprint: fingerprint.clone(), context };
        Box::pin(async move {
            contract.check_arguments(&call.arguments)?;
            contract.check_output(start(call).await?)
        })
    }))
}

impl Binding {
    /// A tool for each endpoint, to use as it is or to [merge](Toolset::merge) into another set.
    pub fn toolset(&self) -> Toolset {
        let version = unpoisoned(self.0.read());
        Toolset::from_distinct(version.tools.keys().map(|name| version.proxy(&self.0, name)))
    }

    /// What is in place now.
    pub fn revision(&self) -> Revision {
        let version = unpoisoned(self.0.read());
        Revision::of(&version)
    }

    /// Puts another contract and invoker in place, in every set that holds these tools, if the
    /// binding is still at `expected`. Calls that have started end on the old pair.
    ///
    /// Sets were put together by name and by access, so the tools must keep their names, and a
    /// read-only one must stay so.
    ///
    /// # Errors
    /// `INVALID_SCHEMA` as for [`Spec::bind`], if that rule is broken, or if the binding has moved on
    /// from `expected`, which sets the detail `conflict`. Then nothing has changed.
    pub fn replace<Kind>(&self, expected: &Revision, spec: &Spec, invoker: impl Invoker<Kind>) -> Result<Revision> {
        let (tools, fingerprint) = (spec.tools(erase(invoker))?, spec.fingerprint());
        let mut version = unpoisoned(self.0.write());
        if version.number != expected.number {
            let message = format!("`{}` was not replaced, as it is no longer at the expected revision", spec.name);
            return Err(invalid(message)
                .with_detail("conflict", true)
                .with_detail("fingerprint", &*version.fingerprint));
        }
        check_fit(&version.tools, &tools)?;
        let next = version.next(tools, fingerprint);
        let replaced = std::mem::replace(&mut *version, next);
        let revision = Revision::of(&version);
        // What the old invoker holds may run code of its own as it goes, so the lock goes first.
        drop(version);
        crate::tool::REPLACED.notify_waiters();
        drop(replaced);
        Ok(revision)
    }
}

fn check_fit(old: &IndexMap<String, Tool>, new: &IndexMap<String, Tool>) -> Result<()> {
    let refuse =
        |name: &str, change: &str| Err(invalid(format!("a replacement can't {change} `{name}`; bind a new spec")));
    for (name, before) in old {
        match new.get(name) {
            None => return refuse(name, "remove the tool"),
            Some(after) if before.definition().read_only && !after.definition().read_only => {
                return refuse(name, "give write access to the read-only tool");
            }
            Some(_) => {}
        }
    }
    new.keys().find(|name| !old.contains_key(*name)).map_or(Ok(()), |name| refuse(name, "add the tool"))
}

impl fmt::Debug for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binding").field("tools", &self.toolset()).field("revision", &self.revision()).finish()
    }
}
