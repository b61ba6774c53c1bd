//! Which schemas become types, and what each is called.
//!
//! A type without a name of its own is named after its path (`Filter`, `FilterDate`, `OutputUser`),
//! so that adding a parameter renames no other's type.

use std::collections::{BTreeMap, HashMap, HashSet};

use matimo_spec::naming::{camel_case, distinct};
use matimo_spec::{Kind, Schema, TypeId};
use serde_json::Value;

use super::usage::Usage;
use super::{Form, Item, Plan, Root, SharedParams, ToolSchemas};

/// Names that generated code uses for something else.
const PRELUDE: [&str; 10] = ["Default", "Err", "Into", "IntoIterator", "None", "Ok", "Option", "Some", "String", "Vec"];
/// And those of a tool's module.
const TOOL_ITEMS: [&str; 4] = ["Params", "Output", "Item", "TOOL"];

/// A place in a schema.
#[derive(Clone)]
struct Position<'a> {
    module: &'a [String],
    root: Root,
    path: String,
    steps: Vec<usize>,
}

impl<'a> Plan<'a> {
    pub(super) fn find(&mut self, tools: &'a [ToolSchemas<'a>], shared: &'a [SharedParams<'a>], named: &[TypeId]) {
        let named: Vec<_> = named.iter().filter_map(|&id| Some((id, self.types.get(id)?))).collect();
        let roots = tools.iter().flat_map(|tool| [&tool.params, &tool.output]);
        self.find_tags(roots.chain(named.iter().map(|(_, named)| &named.schema)).collect());
        let mut instances = HashMap::new();
        for SharedParams { module, tools, params } in shared {
            let shared = self.items.len();
            self.add(params, Form::Struct, Position::root(module, Root::Params, ""));
            for (id, tool) in tools.iter().enumerate() {
                self.items[shared].tools.push(&tool.definition.name);
                instances.insert(tool.module, Form::Instance { shared, id });
            }
        }
        for tool in tools {
            let at = |root, path| Position::root(tool.module, root, path);
            let params = self.items.len();
            self.add(&tool.params, instances.remove(tool.module).unwrap_or(Form::Struct), at(Root::Params, ""));
            self.items[params].tools.push(&tool.definition.name);
            let output = at(Root::Output, "Output");
            match inline_form(&tool.output, false) {
                Some(form) if !tool.output.nullable => self.add(&tool.output, form, output),
                Some(form) => {
                    self.push(&tool.output, Form::Alias, output);
                    self.add(&tool.output, form, at(Root::Output, "Output value"));
                }
                None => self.add(&tool.output, Form::Alias, output),
            }
        }
        for (id, named) in named {
            let fallback = if self.holds_itself(id) { Form::Newtype } else { Form::Alias };
            let at = Position::root(&named.module, Root::Named(id), &named.name);
            self.add(&named.schema, inline_form(&named.schema, true).unwrap_or(fallback), at);
        }
        self.name_items();
    }

    fn find_tags(&mut self, mut waiting: Vec<&'a Schema>) {
        while let Some(schema) = waiting.pop() {
            if let (Kind::Union(forms), Some(discriminator)) = (&schema.kind, &schema.discriminator) {
                let fields = forms.iter().filter_map(|form| self.types.resolve(form).field(&discriminator.property));
                self.tags.extend(fields.map(|field| std::ptr::from_ref(&field.schema)));
            }
            waiting.extend(schema.children());
        }
    }

    /// Whether a named list or map leads back to itself with no struct or union on the way.
    fn holds_itself(&self, id: TypeId) -> bool {
        let (mut seen, mut schema) = (HashSet::new(), self.types.get(id).map(|named| &named.schema));
        if schema.is_some_and(|schema| matches!(schema.kind, Kind::Ref(_))) {
            return false;
        }
        loop {
            schema = match schema.map(|schema| &schema.kind) {
                Some(Kind::Array(inner) | Kind::Map(inner)) => Some(inner),
                Some(Kind::Ref(next)) if *next == id => return true,
                Some(Kind::Ref(next)) if seen.insert(*next) => self.types.get(*next).map(|named| &named.schema),
                _ => return false,
            };
        }
    }

    fn push(&mut self, schema: &'a Schema, form: Form, Position { module, root, path, steps }: Position<'a>) {
        self.items.push(Item {
            module,
            name: String::new(),
            schema,
            form,
            path,
            root,
            steps,
            usage: Usage::NONE,
            tools: Vec::new(),
        });
    }

    /// Adds a type, and those inside it.
    fn add(&mut self, schema: &'a Schema, form: Form, at: Position<'a>) {
        self.by_schema.insert(schema, self.items.len());
        self.push(schema, form, at.clone());
        self.add_children(schema, &at);
    }

    fn add_children(&mut self, schema: &'a Schema, at: &Position<'a>) {
        let is_union = matches!(schema.kind, Kind::Union(_));
        let variants = if is_union { self.variant_names(schema) } else { Vec::new() };
        for (step, child) in schema.children().enumerate() {
            let form = inline_form(child, is_union);
            if form.is_none() && !matches!(child.kind, Kind::Array(_) | Kind::Map(_)) {
                continue;
            }
            let word = match &schema.kind {
                Kind::Object(fields) => match fields.get(step) {
                    Some(field) if self.filled_in(field).is_some() => continue,
                    Some(field) => &field.name,
                    None => "value",
                },
                Kind::Union(_) if child.choices.len() == 1 => continue,
                Kind::Union(_) => &variants[step],
                Kind::Array(_) => "item",
                _ => "value",
            };
            let mut at = at.clone();
            at.path = if at.is_params() { word.to_owned() } else { format!("{} {word}", at.path) };
            at.steps.push(step);
            match form {
                Some(form) => self.add(child, form, at),
                None => self.add_children(child, &at),
            }
        }
    }

    /// Names are given in three rounds, so that those that callers write most are kept in a clash.
    fn name_items(&mut self) {
        let mut modules = BTreeMap::<_, [Vec<usize>; 3]>::new();
        for (index, item) in self.items.iter_mut().enumerate() {
            match item.root {
                Root::Params if item.steps.is_empty() => item.name = "Params".to_owned(),
                Root::Output if item.path == "Output" => item.name = "Output".to_owned(),
                _ => {}
            }
            let round = if item.is_named_type() { 1 + usize::from(!item.steps.is_empty()) } else { 0 };
            modules.entry(item.module).or_default()[round].push(index);
        }
        for rounds in modules.into_values() {
            let is_tool = !rounds[0].is_empty();
            let reserved: Vec<_> = PRELUDE.into_iter().chain(TOOL_ITEMS.into_iter().filter(|_| is_tool)).collect();
            let mut taken = HashSet::new();
            for (mut round, convert) in rounds.into_iter().zip([camel_case, type_name, camel_case]) {
                round.retain(|&index| self.items[index].name.is_empty());
                let paths: Vec<_> = round.iter().map(|&index| self.items[index].path.as_str()).collect();
                for (index, mut name) in round.iter().zip(distinct(&paths, convert, &reserved)) {
                    while !taken.insert(name.clone()) {
                        name.push('_');
                    }
                    self.items[*index].name = name;
                }
            }
        }
    }
}

impl<'a> Position<'a> {
    fn root(module: &'a [String], root: Root, path: &str) -> Self {
        Self { module, root, path: path.to_owned(), steps: Vec::new() }
    }

    fn is_params(&self) -> bool {
        self.root == Root::Params && self.steps.is_empty()
    }
}

/// A name that is already a Rust type's, such as `HTTPError`, is kept as it is.
pub(super) fn type_name(name: &str) -> String {
    let is_camel =
        name.starts_with(|c: char| c.is_ascii_uppercase()) && name.chars().all(|c| c.is_ascii_alphanumeric());
    if is_camel && name != "Self" { name.to_owned() } else { camel_case(name) }
}

/// The kind of type that a schema needs for itself, if any. An object with no properties needs one
/// only where it must be told apart from other JSON.
pub(super) fn inline_form(schema: &Schema, is_distinct: bool) -> Option<Form> {
    match &schema.kind {
        Kind::Object(fields) if is_distinct || !fields.is_empty() => Some(Form::Struct),
        Kind::Union(_) => Some(Form::Union),
        Kind::String if !schema.is_const && schema.choices.iter().any(Value::is_string) => Some(Form::Enum),
        _ => None,
    }
}
