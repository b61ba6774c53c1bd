//! Folders as modules, each with a `toolset()`, and the tools and types in them.

use std::collections::{BTreeMap, HashSet};

use matimo_spec::load::CheckedTool;
use matimo_spec::{Execution, TypeId, Types};

use crate::substitutes::{Mistake, Substitutes};
use crate::types::{Markers, Plan, SharedParams, ToolSchemas};
use crate::{docs, embed, ident, path_to, tool};

/// Names come from the definitions, and follow their conventions and not clippy's.
const ALLOW: &str = "#[allow(dead_code, unused_parens, private_interfaces, unused_imports, clippy::disallowed_names, \
    clippy::enum_variant_names, clippy::large_enum_variant, clippy::module_inception, clippy::new_without_default, \
    clippy::should_implement_trait, clippy::type_complexity, clippy::upper_case_acronyms, \
    clippy::wrong_self_convention)]\n";

/// What differs between the macro's code and a build script's. Both reach the `matimo` crate as
/// `__matimo`.
pub(crate) enum Scope {
    /// Every module imports that name from the one around it.
    #[cfg(feature = "build")]
    Included,
    /// The macro may stand in a function, whose names no module can import, so it adds the import
    /// to each top-level module itself. A debug build looks in `roots` for changes that Cargo missed.
    Macro { roots: String },
}

#[derive(Default)]
struct Module<'a> {
    /// For a tool's module, the tool and its function.
    tool: Option<(&'a CheckedTool, String)>,
    summary: Option<&'static str>,
    items: String,
    children: BTreeMap<String, Module<'a>>,
}

/// The code for these tools, the named types that they use and `more_types`.
pub(crate) fn generate(
    tools: &[CheckedTool],
    types: &Types,
    more_types: &[TypeId],
    substitutes: &Substitutes,
    scope: &Scope,
) -> (String, Vec<Mistake>) {
    let schemas: Vec<_> = tools.iter().map(ToolSchemas::new).collect();
    let named = NamedTypes::new(tools, types, more_types);
    let shared = SharedParams::find(&schemas, types);
    let plan = Plan::new(&schemas, &shared, types, &named.all, substitutes);
    let mut root = Module::default();
    substitutes.write_aliases(&mut root.items);
    tools.iter().for_each(|checked| root.at(&checked.path).tool = Some((checked, String::new())));
    root.add_types(&plan);
    shared.iter().for_each(|shared| root.add_shared_params(shared));
    named.write_tables(types, &mut root);
    for (checked, schemas) in tools.iter().zip(&schemas) {
        let (function, items) = tool::generate(checked, schemas, &plan, named.users.contains_key(&checked.path[..]));
        let module = root.at(&checked.path);
        module.tool = Some((checked, function));
        module.items.push_str(&items);
    }
    let mut code = String::new();
    root.write(0, scope, &mut code);

    let own = tools.iter().flat_map(|checked| checked.definition.schemas());
    let used = own.chain(named.all.iter().filter_map(|&id| Some(&types.get(id)?.schema))).collect();
    let replaceable = plan.items.iter().filter(|item| item.is_replaceable());
    (code, substitutes.mistakes(used, replaceable.map(|item| item.module.join("::") + "::" + &item.name)))
}

/// The named types that are generated, and who looks them up at run time.
struct NamedTypes<'a> {
    all: Vec<TypeId>,
    /// The modules that have or refer to named types, each with its own.
    users: BTreeMap<&'a [String], Vec<TypeId>>,
    /// The tools that refer to no types but their own.
    self_contained: HashSet<&'a [String]>,
}

impl<'a> NamedTypes<'a> {
    fn new(tools: &'a [CheckedTool], types: &'a Types, more: &[TypeId]) -> Self {
        let paths: HashSet<_> = tools.iter().map(|checked| &checked.path[..]).collect();
        let is_shared = |module: &[String]| module.last().is_some_and(|name| name == "types");
        let more: HashSet<_> = more.iter().collect();
        let listed = types
            .iter()
            .filter(|(id, it)| paths.contains(&it.module[..]) || is_shared(&it.module) && more.contains(id));
        let (mut all, roots): (Vec<_>, Vec<_>) = listed.map(|(id, named)| (id, &named.schema)).unzip();
        all.extend(types.reachable(tools.iter().flat_map(|checked| checked.definition.schemas()).chain(roots)));
        all.sort_unstable();
        all.dedup();

        let mut users = BTreeMap::<_, Vec<_>>::new();
        for (id, named) in all.iter().filter_map(|&id| Some((id, types.get(id)?))) {
            users.entry(&named.module[..]).or_default().push(id);
        }
        let (none, mut self_contained) = (Types::default(), HashSet::new());
        for checked in tools {
            let own = users.get(&checked.path[..]).cloned().unwrap_or_default();
            let own_schemas = own.iter().filter_map(|&id| Some(&types.get(id)?.schema));
            let referred = none.reachable(checked.definition.schemas().chain(own_schemas));
            if !referred.iter().all(|id| own.contains(id)) {
                users.entry(&checked.path).or_default();
            } else if !own.is_empty() {
                self_contained.insert(&checked.path[..]);
            }
        }
        Self { all, users, self_contained }
    }

    /// Shared types have one table, in the innermost module around all that use it. A tool that needs
    /// only its own types has its own, so that it works where the macro stands in a function.
    fn write_tables(&self, types: &Types, root: &mut Module<'_>) {
        let sharing = || self.users.iter().filter(|(module, _)| !self.self_contained.contains(*module));
        for &module in &self.self_contained {
            embed::write_table(types, &self.users[module], &mut root.at(module).items);
        }
        let common = |left: &'a [String], right: &'a [String]| {
            &left[..left.iter().zip(right).take_while(|(a, b)| a == b).count()]
        };
        let Some(home) = sharing().map(|(module, _)| *module).reduce(common) else { return };
        for (module, _) in sharing().filter(|(module, _)| **module != home) {
            root.at(module).items.insert_str(0, &format!("use {}__types;\n", path_to(module, home)));
        }
        let mut ids: Vec<_> = sharing().flat_map(|(_, ids)| ids).copied().collect();
        ids.sort_unstable();
        embed::write_table(types, &ids, &mut root.at(home).items);
    }
}

impl<'a> Module<'a> {
    fn at(&mut self, path: &[String]) -> &mut Self {
        path.iter().fold(self, |module, name| module.children.entry(name.clone()).or_default())
    }

    fn add_types(&mut self, plan: &Plan<'_>) {
        let mut modules = BTreeMap::<_, Vec<_>>::new();
        plan.items.iter().enumerate().for_each(|(index, item)| modules.entry(item.module).or_default().push(index));
        modules.keys().for_each(|path| self.at(path).summary = Some("The types that these tools share."));
        let mut all_markers = BTreeMap::new();
        for (path, indices) in modules {
            let top = &path[..path.len().min(1)];
            let markers = all_markers.entry(top).or_insert_with(|| {
                let mut name = "missing".to_owned();
                while self.at(top).children.contains_key(&name) {
                    name.push('_');
                }
                Markers { module: [top, &[name]].concat(), names: Default::default() }
            });
            let neighbours = indices.iter().map(|&index| plan.items[index].name.as_str()).collect();
            self.at(path).items.extend(indices.iter().map(|&index| plan.code(index, &neighbours, markers)));
        }
        for markers in all_markers.into_values().filter(|markers| !markers.names.is_empty()) {
            let module = self.at(&markers.module);
            module.summary = Some("Each of these stands for a required field until its setter is called.");
            for name in markers.names {
                emit!(module.items, "/// A required field that is not set.\n#[derive(Clone)]\npub struct {name};\n");
            }
        }
    }

    /// What a shared struct's module has beside it. Its `JsonSchema` reads any one tool's definition.
    fn add_shared_params(&mut self, SharedParams { module, tools, .. }: &SharedParams<'_>) {
        self.at(&module[..2]).summary =
            Some("Tools with the same parameters share a struct, whose `ID` tells them apart.");
        let home = self.at(module);
        home.summary = Some("The `Params` of several tools.");
        home.items.insert_str(0, &format!("use {}TOOL;\n", path_to(module, tools[0].module)));
    }

    /// Writes the module's items, and gives the tools in and below it.
    fn write(&self, depth: usize, scope: &Scope, code: &mut String) -> Vec<&'a CheckedTool> {
        code.push_str(&self.items);
        let mut tools = Vec::from_iter(self.tool.as_ref().map(|(checked, _)| *checked));
        for (name, child) in &self.children {
            let summary = match (&child.tool, child.summary) {
                (Some((checked, function)), _) => {
                    code.push_str(function);
                    format!("The types of the tool `{}`.", checked.definition.name)
                }
                (None, Some(summary)) => summary.to_owned(),
                (None, None) => format!("The `{name}` tools."),
            };
            emit!(
                code,
                "{}{}pub mod {} {{\n",
                docs::comment(&summary),
                if depth == 0 { ALLOW } else { "" },
                ident(name)
            );
            if depth > 0 || !matches!(scope, Scope::Macro { .. }) {
                code.push_str("use super::__matimo;\n");
            }
            tools.extend(child.write(depth + 1, scope, code));
            code.push_str("}\n");
        }
        if self.tool.is_none() && (depth == 0 || !tools.is_empty()) {
            write_toolset(&mut tools, depth, scope, code);
        }
        tools
    }
}

fn write_toolset(tools: &mut [&CheckedTool], depth: usize, scope: &Scope, code: &mut String) {
    // In the checker's order, which is that of their slice.
    tools.sort_unstable_by_key(|checked| std::ptr::from_ref(*checked));
    code.push_str(
        "/// This module's tools, to call by name or to give to an agent.\n#[allow(dead_code)]\n#[must_use]\n",
    );
    code.push_str("pub fn toolset() -> __matimo::Toolset {\n__matimo::__private::toolset(&[");
    tools.iter().for_each(|checked| emit!(code, "&{}TOOL, ", path_to(&[], &checked.path[depth..])));
    match scope {
        #[cfg(feature = "build")]
        Scope::Included => code.push_str("], &[])\n}\n"),
        Scope::Macro { roots } => {
            emit!(code, "], if ::core::cfg!(debug_assertions) {{ &[{roots}");
            for file in tools.iter().filter_map(|checked| missing_handler(checked)) {
                emit!(code, "__matimo::__private::Source::MissingHandler({file:?}), ");
            }
            code.push_str("] } else { &[] })\n}\n");
        }
    }
}

fn missing_handler(checked: &CheckedTool) -> Option<String> {
    match (&checked.definition.execution, &checked.handler) {
        (Execution::Function { handler }, None) => checked.file.with_file_name(handler).to_str().map(str::to_owned),
        _ => None,
    }
}
