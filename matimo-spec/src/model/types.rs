//! Named types, which schemas refer to by number.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Field, Kind, Schema, pointer_keys};

/// How many references, `allOf`s and unions may follow one another with no property or item between.
pub(crate) const MAX_CHAIN: usize = 32;

/// A named type's position in its [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TypeId(pub u32);

impl TypeId {
    /// The position as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A schema that other schemas refer to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedType {
    /// Its name, as it was written.
    pub name: String,
    /// What it is.
    pub schema: Schema,
    /// The Rust modules that it is generated in: its folder's `types`, or its own tool's.
    #[serde(skip)]
    pub module: Vec<String>,
    /// The file that defines it.
    #[serde(skip)]
    pub file: PathBuf,
}

/// The named types of all tools that were checked together. Clones share one table.
#[derive(Clone, Default)]
pub struct Types(Table);

#[derive(Clone, Default)]
enum Table {
    #[default]
    Empty,
    Listed(Arc<Vec<NamedType>>),
    Lazy(fn(TypeId) -> Option<&'static NamedType>),
}

impl Types {
    /// A table in which each type's position is its id.
    pub fn new(types: Vec<NamedType>) -> Self {
        Self(Table::Listed(Arc::new(types)))
    }

    /// A table that is asked for each type, so that a program reads only the types that it uses.
    pub const fn lazy(lookup: fn(TypeId) -> Option<&'static NamedType>) -> Self {
        Self(Table::Lazy(lookup))
    }

    /// The type with this id.
    pub fn get(&self, id: TypeId) -> Option<&NamedType> {
        match &self.0 {
            Table::Lazy(lookup) => lookup(id),
            _ => self.listed().get(id.index()),
        }
    }

    /// Every type. A [lazy](Self::lazy) table can't list its own.
    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &NamedType)> {
        (0..).map(TypeId).zip(self.listed())
    }

    fn listed(&self) -> &[NamedType] {
        match &self.0 {
            Table::Listed(types) => types,
            _ => &[],
        }
    }

    pub(crate) fn listed_mut(&mut self) -> &mut Vec<NamedType> {
        if !matches!(self.0, Table::Listed(_)) {
            *self = Self::new(Vec::new());
        }
        let Table::Listed(types) = &mut self.0 else { unreachable!("it was just made a list") };
        Arc::make_mut(types)
    }

    /// Moves the types of `other` into this table, and renumbers the references of its `schema`.
    pub fn merge(&mut self, mut other: Self, schema: &mut Schema) {
        fn renumber(schema: &mut Schema, offset: u32) {
            if let Kind::Ref(id) = &mut schema.kind {
                id.0 += offset;
            }
            schema.children_mut().for_each(|child| renumber(child, offset));
        }
        let (offset, added) = (self.listed().len() as u32, other.listed_mut());
        added.iter_mut().map(|named| &mut named.schema).chain([schema]).for_each(|schema| renumber(schema, offset));
        self.listed_mut().append(added);
    }

    /// The schema, then each named type that it leads to by references alone.
    fn chain<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = &'a Schema> {
        let target = |schema: &&Schema| match schema.kind {
            Kind::Ref(id) => Some(&self.get(id)?.schema),
            _ => None,
        };
        std::iter::successors(Some(schema), target).take(MAX_CHAIN + 2)
    }

    /// The schema itself, or the named type that it refers to.
    pub fn resolve<'a>(&'a self, schema: &'a Schema) -> &'a Schema {
        self.chain(schema).last().unwrap_or(schema)
    }

    /// The schema's own description, or else that of the type that it refers to.
    pub fn description<'a>(&'a self, schema: &'a Schema) -> &'a str {
        self.chain(schema).map(|schema| schema.description.as_str()).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The part of a schema that a JSON pointer names, if it is described. It may be a reference.
    pub fn at<'a>(&'a self, schema: &'a Schema, pointer: &str) -> Option<&'a Schema> {
        pointer_keys(pointer).try_fold(schema, |schema, key| {
            let schema = self.resolve(schema);
            match &schema.kind {
                Kind::Array(inner) | Kind::Map(inner) => Some(&**inner),
                _ => schema.field(&key).map(|field| &field.schema).or(schema.additional.as_deref()),
            }
        })
    }

    /// The properties of an object, or of the items of an array.
    pub fn fields<'a>(&'a self, schema: &'a Schema) -> &'a [Field] {
        let item = |schema: &&'a Schema| match &schema.kind {
            Kind::Array(item) => Some(self.resolve(item)),
            _ => None,
        };
        match std::iter::successors(Some(self.resolve(schema)), item).take(MAX_CHAIN).last().map(|it| &it.kind) {
            Some(Kind::Object(fields)) => fields,
            _ => &[],
        }
    }

    /// The types that these schemas refer to, directly or through other types, in order.
    pub fn reachable<'a>(&'a self, roots: impl IntoIterator<Item = &'a Schema>) -> Vec<TypeId> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(schema) = waiting.pop() {
            match schema.kind {
                Kind::Ref(id) if found.insert(id) => waiting.extend(self.get(id).map(|named| &named.schema)),
                _ => waiting.extend(schema.children()),
            }
        }
        found.into_iter().collect()
    }
}

/// Tables are equal if they agree on the names and schemas of the types that both can list.
impl PartialEq for Types {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.listed(), other.listed());
        std::ptr::eq(ours, theirs) || ours.iter().zip(theirs).all(|(a, b)| a.name == b.name && a.schema == b.schema)
    }
}

/// Leaves out the types, which every tool of a large set would otherwise print.
impl fmt::Debug for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Types").finish_non_exhaustive()
    }
}
