//! Tools as generated code carries them.
//!
//! A checked definition is one JSON literal, read on first use. That costs the compiler almost
//! nothing, where a tree of constants would be type-checked, evaluated and relocated.

use std::path::Path;
use std::sync::{Mutex, OnceLock};

use matimo_spec::stamp;

use crate::handler::Handler;
use crate::pipeline::{Arguments, Invocation};
use crate::typed::{Writable, take_fields};
use crate::{Call, Result, Tool, Toolset, unpoisoned};

/// A tool inside a program.
pub struct Embedded {
    definition: &'static str,
    handler: Option<fn() -> Handler>,
    tool: OnceLock<Tool>,
}

impl Embedded {
    /// A tool that needs no handler, or has none yet.
    pub const fn new(definition: &'static str) -> Self {
        Self { definition, handler: None, tool: OnceLock::new() }
    }

    /// A function tool with its handler.
    pub const fn with_handler(definition: &'static str, handler: fn() -> Handler) -> Self {
        Self { definition, handler: Some(handler), tool: OnceLock::new() }
    }

    fn tool(&self) -> Tool {
        let read = || {
            let definition = serde_json::from_str(self.definition)
                .expect("the generator and the runtime are of one version and share this format");
            Tool::from_parts(definition, self.handler.map(|make| make()))
        };
        self.tool.get_or_init(read).clone()
    }

    fn invocation(&self, params: &mut dyn Writable) -> Result<Invocation> {
        Ok(Invocation::new(self.tool(), Arguments::Slots(take_fields(params))))
    }
}

/// Starts a typed call.
pub fn call<O, P>(tool: &Embedded, params: &mut dyn Writable) -> Call<O, P> {
    Call::new(tool.invocation(params))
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
