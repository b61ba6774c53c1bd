//! From JSON Schema to the model. These are the only rules for `$ref`, `allOf`, `oneOf` and `anyOf`.
//!
//! A reader turns what was written into drafts: [`Resolver::read_json`] takes whatever it is given,
//! and the checker reports each mistake. The resolver then builds the new named types in two
//! passes, an outline and the final one, since defaults and discriminators can only be judged once
//! the types that they lead to are known.

mod build;
mod chains;
pub(crate) mod draft;
pub(crate) mod json;
pub(crate) mod literals;
mod objects;
mod scalars;
mod unions;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use crate::{Kind, NamedType, Schema, TypeId, Types};
use build::Builder;
use draft::{Draft, DraftId, Place};
pub use json::{Json, JsonView};

/// What merging may copy for one schema, in bytes, beyond a multiple of what was written.
const COPY_ALLOWANCE: usize = 16 << 20;
const COPY_FACTOR: usize = 32;

/// Something that is wrong with a schema. The resolver carries on with a wider schema in its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Issue {
    /// What is wrong.
    pub message: String,
    /// A suggested fix.
    pub help: String,
    /// What kind of problem it is.
    pub kind: IssueKind,
    /// The named type that it was found in, if any.
    pub within: Option<TypeId>,
    #[cfg_attr(not(feature = "load"), expect(dead_code))]
    pub(crate) at: Place,
}

/// How much an [`Issue`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IssueKind {
    /// The schema can't mean what it says.
    Error,
    /// An example does not fit, and is left out.
    InvalidExample,
    /// A keyword does nothing.
    NoEffect,
}

/// Reads schemas, and holds the named types that they refer to.
///
/// ```
/// use matimo_spec::{Kind, resolve::Resolver};
///
/// let document = serde_json::json!({
///     "type": "array",
///     "items": {"$ref": "#/$defs/Id"},
///     "$defs": {"Id": {"type": "integer"}},
/// });
/// let mut resolver = Resolver::default();
/// let schema = resolver.read_json(&document, &document);
/// let Kind::Array(item) = &schema.kind else { panic!() };
/// assert_eq!(resolver.types().resolve(item).kind, Kind::Integer);
/// ```
#[derive(Default)]
pub struct Resolver {
    /// Each with its [size](Draft::size).
    drafts: Vec<(Draft, usize)>,
    /// The size of all drafts.
    written: usize,
    registry: Registry,
    /// The named types of the JSON document, by pointer.
    pointers: HashMap<String, TypeId>,
}

/// The named types, and what is known about each.
#[derive(Default)]
struct Registry {
    types: Types,
    /// The drafts that each type is made of: none until it is read, and several for a merge.
    sources: Vec<Vec<DraftId>>,
    /// How many types are built.
    built: usize,
    chains: Vec<chains::Chain>,
    /// The merges that were given names, so that each is made once and may hold itself.
    merges: HashMap<Vec<DraftId>, TypeId>,
    names: HashSet<(Vec<String>, String)>,
    /// The module and file of the schema that is being resolved, for a merge that it names.
    home: (Vec<String>, PathBuf),
    issues: Vec<Issue>,
}

impl Registry {
    fn declare(&mut self, named: NamedType) -> TypeId {
        self.names.insert((named.module.clone(), named.name.clone()));
        self.types.listed_mut().push(named);
        self.sources.push(Vec::new());
        TypeId(self.sources.len() as u32 - 1)
    }

    fn declare_distinct(&mut self, mut named: NamedType) -> TypeId {
        let stem = named.name.clone();
        // Many types may want one name, so counting from 2 each time would be quadratic.
        let mut numbers = (2..10).chain(self.sources.len()..);
        while self.names.contains(&(named.module.clone(), named.name.clone())) {
            named.name = format!("{stem}{}", numbers.next().unwrap_or_default());
        }
        self.declare(named)
    }

    fn report(&mut self, kind: IssueKind, at: Place, within: Option<TypeId>, message: String, help: &str) {
        self.issues.push(Issue { message, help: help.to_owned(), kind, within, at });
    }
}

impl Resolver {
    /// The named types that the schemas read so far refer to.
    pub fn types(&self) -> &Types {
        &self.registry.types
    }

    /// The named types, each at the position of its id.
    pub fn into_types(mut self) -> Vec<NamedType> {
        std::mem::take(self.registry.types.listed_mut())
    }

    /// What was found wrong since the last call.
    pub fn take_issues(&mut self) -> Vec<Issue> {
        std::mem::take(&mut self.registry.issues)
    }

    pub(crate) fn draft(&self, id: DraftId) -> &Draft {
        &self.drafts[id.0].0
    }

    pub(crate) fn add(&mut self, draft: Draft) -> DraftId {
        let size = draft.size();
        self.written += size;
        self.drafts.push((draft, size));
        DraftId(self.drafts.len() - 1)
    }

    /// Gives an id to a type that has yet to be read. `distinct` numbers a name that is taken.
    pub(crate) fn declare(&mut self, named: NamedType, distinct: bool) -> TypeId {
        if distinct { self.registry.declare_distinct(named) } else { self.registry.declare(named) }
    }

    pub(crate) fn define(&mut self, id: TypeId, draft: DraftId) {
        self.registry.sources[id.index()] = vec![draft];
    }

    /// The schema of a draft. Every declared type must be defined by now.
    pub(crate) fn resolve(&mut self, draft: DraftId) -> Schema {
        self.build_types();
        let issues = self.registry.issues.len();
        let schema = self.builder(true).root(draft);
        if self.registry.built == self.registry.sources.len() {
            return schema;
        }
        // It named a merge, which its defaults may lead to.
        self.registry.issues.truncate(issues);
        self.build_types();
        self.builder(true).root(draft)
    }

    /// Builds the types that were declared since the last time.
    pub(crate) fn build_types(&mut self) {
        let start = self.registry.built;
        if start == self.registry.sources.len() {
            return;
        }
        self.builder(false).named_types(start);
        self.registry.check_chains(start, &self.drafts);
        self.builder(true).named_types(start);
        self.registry.check_chains(start, &self.drafts);
        self.registry.built = self.registry.sources.len();
    }

    fn builder(&mut self, is_final: bool) -> Builder<'_> {
        let allowance = COPY_ALLOWANCE + COPY_FACTOR * self.written;
        Builder::new(&self.drafts, &mut self.registry, is_final, allowance)
    }
}

/// What the checker needs beyond that.
#[cfg(feature = "load")]
impl Resolver {
    /// Says in which module and file the schemas that follow stand.
    pub(crate) fn set_home(&mut self, module: Vec<String>, file: PathBuf) {
        self.registry.home = (module, file);
    }

    /// What a draft is, as far as can be told before the types that it refers to are read.
    pub(crate) fn outline(&mut self, draft: DraftId) -> Schema {
        self.builder(false).root(draft)
    }

    /// Changes a draft that was added.
    pub(crate) fn amend(&mut self, id: DraftId, change: impl FnOnce(&mut Draft)) {
        let (draft, size) = &mut self.drafts[id.0];
        change(draft);
        self.written -= *size;
        *size = draft.size();
        self.written += *size;
    }

    /// How many drafts and types there are, for [`release`](Self::release).
    pub(crate) fn checkpoint(&self) -> (usize, usize) {
        (self.drafts.len(), self.registry.sources.len())
    }

    /// Frees the drafts since the checkpoint, unless a named type may need them.
    pub(crate) fn release(&mut self, (drafts, types): (usize, usize)) {
        if types == self.registry.sources.len() {
            self.written -= self.drafts.drain(drafts..).map(|(_, size)| size).sum::<usize>();
        }
    }
}

impl Schema {
    /// Reads a JSON Schema whose references all point inside it. What the model can't express is
    /// widened, as far as to any JSON: remote references, and keywords such as `not`.
    pub fn from_json_schema(root: &Value) -> (Self, Types) {
        let mut resolver = Resolver::default();
        let schema = resolver.read_json(root, root).binary_as_text();
        (schema, resolver.registry.types)
    }

    /// Inside JSON, bytes are base64. A whole reply that is binary is not.
    pub(crate) fn binary_as_text(self) -> Self {
        match self.kind {
            Kind::Binary => Self { kind: Kind::String, format: Some("binary".to_owned()), ..self },
            _ => self,
        }
    }
}
