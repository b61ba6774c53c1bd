//! Tools as generated code carries them.
//!
//! A checked definition is one JSON literal, read on first use. That costs the compiler almost
//! nothing, where a tree of constants would be type-checked, evaluated and relocated.

use std::path::Path;
use std::sync::{Mutex, OnceLock};

use matimo_spec::validate::Problem;
use matimo_spec::{Definition, NamedType, TypeId, Types, stamp};
use matimo_types::{Data, Decoder, Show, argument_slots, decoder, serde_decoder};
use serde::de::DeserializeOwned;

use crate::call::{Call, Paged};
use crate::error::{Error, ErrorCode, Result};
#[cfg(feature = "handlers")]
use crate::handler::Handler;
use crate::pipeline::{Arguments, Invocation};
use crate::reply::Decoders;
use crate::tool::Tool;
use crate::toolset::Toolset;
use crate::util::unpoisoned;

const SAME_FORMAT: &str = "the generator and the runtime are of one version and share this format";

/// Finds a program's named types.
pub type TypeTable = fn(TypeId) -> Option<&'static NamedType>;

/// A tool inside a program.
pub struct Embedded {
    definition: &'static str,
    types: Option<TypeTable>,
    #[cfg(feature = "handlers")]
    handler: Option<fn() -> Handler>,
    tool: OnceLock<Tool>,
}

impl Embedded {
    /// A tool from its definition's JSON.
    pub const fn new(definition: &'static str) -> Self {
        Self {
            definition,
            types: None,
            #[cfg(feature = "handlers")]
            handler: None,
            tool: OnceLock::new(),
        }
    }

    /// Gives it the named types that it refers to.
    pub const fn with_types(mut self, types: TypeTable) -> Self {
        self.types = Some(types);
        self
    }

    /// Gives a function tool its handler.
    #[cfg(feature = "handlers")]
    pub const fn with_handler(mut self, handler: fn() -> Handler) -> Self {
        self.handler = Some(handler);
        self
    }

    pub(crate) fn tool(&self) -> Tool {
        let read = || {
            let mut definition: Definition = serde_json::from_str(self.definition).expect(SAME_FORMAT);
            definition.types = self.types.map(Types::lazy).unwrap_or_default();
            #[cfg(feature = "handlers")]
            if let Some(make) = self.handler {
                return Tool::new(definition).handled_by(make());
            }
            Tool::new(definition)
        };
        self.tool.get_or_init(read).clone()
    }

    /// Starts a typed call.
    pub fn call<O: Data + Send + Sync + 'static, P>(&self, params: &dyn Show) -> Call<O, P> {
        Call::new(self.invocation(params, Decoders::for_output::<O>(decoder::<O>)))
    }

    /// The same for an output that is the user's own type, or a list or map of one.
    pub fn call_serde<O: DeserializeOwned + Send + Sync + 'static, P>(&self, params: &dyn Show) -> Call<O, P> {
        Call::new(self.invocation(params, Decoders::for_output::<O>(serde_decoder::<O>)))
    }

    fn invocation(&self, params: &dyn Show, decoder: Option<Decoder>) -> Result<Invocation> {
        let tool = self.tool();
        let slots = argument_slots(params).map_err(|(name, error)| {
            Error::validation(
                tool.name(),
                &[Problem { path: name.to_owned(), message: format!("has no JSON: {error}") }],
            )
        })?;
        let mut invocation = Invocation::new(tool, Arguments::Slots(slots));
        invocation.options.decoders.output = decoder;
        Ok(invocation)
    }
}

/// Tells a typed call how to decode its items.
pub fn paged<O, I: Data + Send + Sync + 'static>(call: Call<O, Paged<I>>) -> Call<O, Paged<I>> {
    call.configure(|options| options.decoders.item = Some(decoder::<I>))
}

/// The same for items of the user's own type.
pub fn paged_serde<O, I: DeserializeOwned + Send + Sync + 'static>(call: Call<O, Paged<I>>) -> Call<O, Paged<I>> {
    call.configure(|options| options.decoders.item = Some(serde_decoder::<I>))
}

/// A named type inside a program. There is one for all the tools that use it.
pub struct EmbeddedType {
    id: u32,
    json: &'static str,
    read: OnceLock<Box<NamedType>>,
}

impl EmbeddedType {
    /// A type from its JSON.
    pub const fn new(id: u32, json: &'static str) -> Self {
        Self { id, json, read: OnceLock::new() }
    }

    /// Looks a type up in a table that is sorted by id.
    pub fn find(table: &'static [Self], id: TypeId) -> Option<&'static NamedType> {
        let found = &table[table.binary_search_by_key(&id.0, |entry| entry.id).ok()?];
        Some(found.read.get_or_init(|| serde_json::from_str(found.json).expect(SAME_FORMAT)))
    }
}

/// What the macro saw. Cargo notices when one of those files gets a later date, but not when another
/// appears or an older one takes its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A root, and its [`stamp`].
    Root(&'static str, u64),
    /// A handler that did not exist.
    MissingHandler(&'static str),
}

impl Source {
    fn warn_once_if_stale(self) {
        static CHECKED: Mutex<Vec<Source>> = Mutex::new(Vec::new());
        let mut checked = unpoisoned(CHECKED.lock());
        if checked.contains(&self) {
            return;
        }
        checked.push(self);
        let news = match self {
            Self::Root(root, seen) if stamp(Path::new(root)).is_ok_and(|now| now != seen) => format!("{root} changed"),
            Self::MissingHandler(file) if Path::new(file).exists() => format!("{file} was added"),
            _ => return,
        };
        eprintln!(
            "warning: this program's tools are stale: {news} after it was compiled\n\
             help: Cargo can't see new or older files through a macro. Touch a source file, or add a build.rs \
             with \
             `fn main() {{ println!(\"cargo::rerun-if-changed=tools\"); }}`, naming your folder of tools."
        );
    }
}

/// Gathers tools whose names the checker has found distinct.
pub fn toolset(tools: &[&Embedded], sources: &[Source]) -> Toolset {
    sources.iter().copied().for_each(Source::warn_once_if_stale);
    Toolset::from_distinct(tools.iter().map(|tool| tool.tool()))
}

/// The error of a generated enum's `FromStr`.
pub fn unknown_choice(text: &str, choices: &[&str]) -> Error {
    Error::new(ErrorCode::ValidationFailed, format!("`{text}` is not one of {choices:?}"))
}
