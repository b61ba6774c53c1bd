//! The Rust types of a set of tools.
//!
//! A [`Plan`] first finds and names every type, then notes how each is used and which must be
//! boxed. The other modules write one kind of type each.

mod builder;
mod choices;
mod find;
mod graph;
mod layout;
mod reference;
mod shared_params;
mod structs;
mod unions;
mod usage;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use matimo_spec::load::CheckedTool;
use matimo_spec::{Definition, Field, Kind, Schema, TypeId, Types};

use crate::docs;
use crate::substitutes::Substitutes;
use reference::{Null, Target};
pub(crate) use shared_params::SharedParams;
use usage::Usage;

/// A tool, with its parameters and its output as a schema each.
pub(crate) struct ToolSchemas<'a> {
    pub definition: &'a Definition,
    pub module: &'a [String],
    params: Schema,
    output: Cow<'a, Schema>,
}

impl<'a> ToolSchemas<'a> {
    pub fn new(checked: &'a CheckedTool) -> Self {
        Self::at(&checked.definition, &checked.path)
    }

    fn at(definition: &'a Definition, module: &'a [String]) -> Self {
        let params = Kind::Object(definition.parameters.clone()).into();
        Self { definition, module, params, output: definition.output_schema().unwrap_or_default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Struct,
    Enum,
    Union,
    /// A list or map that holds itself.
    Newtype,
    Alias,
    /// A tool's `Params`, as the position of the item that it shares and its number there.
    Instance {
        shared: usize,
        id: usize,
    },
    /// The user's own type, by its position in [`Substitutes`].
    Replaced(usize),
}

/// Where a type is declared.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    Params,
    Output,
    Named(TypeId),
}

/// One generated type.
pub(crate) struct Item<'a> {
    pub module: &'a [String],
    pub name: String,
    schema: &'a Schema,
    form: Form,
    /// The words that its name is made of.
    path: String,
    root: Root,
    /// The positions among [`Schema::children`] that lead from the root to it.
    steps: Vec<usize>,
    usage: Usage,
    /// For a `Params`, the names of its tools.
    tools: Vec<&'a str>,
}

impl Item<'_> {
    pub fn is_replaceable(&self) -> bool {
        !self.is_root(Root::Params)
    }

    pub fn is_named_type(&self) -> bool {
        matches!(self.root, Root::Named(_))
    }

    fn is_root(&self, root: Root) -> bool {
        self.root == root && self.steps.is_empty()
    }

    /// Whether it is the `Params` of several tools, which a const parameter `ID` tells apart.
    fn is_shared(&self) -> bool {
        self.tools.len() > 1
    }

    /// A tool's own parameters have a `Nullable` wherever they take `null`.
    fn null(&self) -> Null {
        if self.root == Root::Params { Null::Nullable } else { Null::Option }
    }

    /// The last part of each of the runtime's macros.
    fn origin(&self) -> String {
        let mut origin = match self.root {
            Root::Params => "from (params".to_owned(),
            Root::Output => "from (output".to_owned(),
            Root::Named(id) => format!("from (named {}", id.0),
        };
        self.steps.iter().for_each(|step| emit!(origin, " {step}"));
        origin + ")"
    }

    fn docs(&self) -> String {
        docs::comment(match self.schema.description.trim() {
            _ if self.is_root(Root::Params) => "The arguments. Start with `Params::new()`, and set each required one.",
            "" if self.is_root(Root::Output) => "The reply.",
            "" => match self.root {
                Root::Params => "Part of the arguments.",
                Root::Output => "Part of the reply.",
                Root::Named(_) => return docs::comment(&format!("`{}`.", self.path)),
            },
            description => description,
        })
    }
}

pub(crate) struct Plan<'a> {
    types: &'a Types,
    substitutes: &'a Substitutes,
    pub items: Vec<Item<'a>>,
    /// The item for each schema that has one, by address: two alike schemas are still two types.
    by_schema: HashMap<*const Schema, usize>,
    /// The schemas of the properties that tell a union's forms apart.
    tags: HashSet<*const Schema>,
    layout: layout::Layout,
}

/// The `Missing…` types that the structs under one top-level module share.
pub(crate) struct Markers {
    pub module: Vec<String>,
    pub names: BTreeSet<String>,
}

impl<'a> Plan<'a> {
    /// Plans the types of these tools, and the `named` ones, which include all that they refer to.
    pub fn new(
        tools: &'a [ToolSchemas<'a>],
        shared: &'a [SharedParams<'a>],
        types: &'a Types,
        named: &[TypeId],
        substitutes: &'a Substitutes,
    ) -> Self {
        let mut plan = Self::with_names(tools, shared, types, named, substitutes);
        plan.mark_usage(tools, shared);
        plan.replace();
        plan.layout = layout::Layout::new(&plan);
        plan
    }

    /// Only finds and names the types, for which no reference is followed.
    fn with_names(
        tools: &'a [ToolSchemas<'a>],
        shared: &'a [SharedParams<'a>],
        types: &'a Types,
        named: &[TypeId],
        substitutes: &'a Substitutes,
    ) -> Self {
        let mut plan = Self {
            types,
            substitutes,
            items: Vec::new(),
            by_schema: HashMap::new(),
            tags: HashSet::new(),
            layout: layout::Layout::default(),
        };
        plan.find(tools, shared, named);
        plan
    }

    fn replace(&mut self) {
        for (path, substitute) in self.substitutes.replacements() {
            let is_meant =
                |item: &&mut Item<'_>| item.is_replaceable() && item.module.iter().chain([&item.name]).eq(path);
            if let Some(item) = self.items.iter_mut().find(is_meant) {
                item.form = Form::Replaced(substitute);
            }
        }
    }

    /// The code of one type. `neighbours` are the names of the types in its module.
    pub fn code(&self, index: usize, neighbours: &HashSet<&str>, markers: &mut Markers) -> String {
        let item = &self.items[index];
        let (mut code, name) = (item.docs(), &item.name);
        match item.form {
            Form::Struct => self.write_struct(index, neighbours, markers, &mut code),
            Form::Instance { shared, id } => {
                let members = self.members(index).0;
                self.builder(index, &members, neighbours, markers).write_alias(&self.items[shared], id, &mut code);
            }
            Form::Enum => choices::write(item, &mut code),
            Form::Union => self.write_union(index, &mut code),
            Form::Newtype => {
                let inner = self.plain_type(item.schema, item).text;
                emit!(code, "#[derive(Clone, Default)]\npub struct {name}(pub {inner});\n");
                emit!(code, "__matimo::__private::newtype!({} {name} {});\n", item.usage.word(), item.origin());
            }
            Form::Replaced(substitute) => {
                emit!(code, "pub type {name} = {};\n", Substitutes::alias(substitute, item.module));
            }
            Form::Alias => match (self.target(item.schema), self.aliased_type(item).text) {
                // An alias would fix a struct's type parameters, and `new` needs them open.
                (Target::Item(_), path) if !(item.is_root(Root::Output) && item.schema.nullable) => {
                    emit!(code, "#[doc(no_inline)]\npub use {path} as {name};\n");
                }
                (_, aliased) => emit!(code, "pub type {name} = {aliased};\n"),
            },
        }
        code
    }

    /// The value of a property that has no field, because it is always the same.
    fn filled_in(&self, field: &'a Field) -> Option<&'a serde_json::Value> {
        let schema = self.types.resolve(&field.schema);
        let is_fixed = (schema.is_const && field.required) || self.tags.contains(&std::ptr::from_ref(&field.schema));
        schema.choices.first().filter(|_| is_fixed && schema.choices.len() == 1 && !field.schema.nullable)
    }
}

/// A tool's own structs and enums: the path of each in the definition, and its name in Rust.
pub fn type_names(definition: &Definition) -> Vec<(String, String)> {
    let (tools, substitutes) = ([ToolSchemas::at(definition, &[])], Substitutes::default());
    let plan = Plan::with_names(&tools, &[], &definition.types, &[], &substitutes);
    let own = plan.items.into_iter().filter(|item| item.form != Form::Alias && item.is_replaceable());
    own.map(|item| (item.path, item.name)).collect()
}
