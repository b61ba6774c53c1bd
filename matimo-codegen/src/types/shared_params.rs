//! One struct for all the tools that have the same parameters. In a large API that is about half of
//! them, and the time to compile grows with the number of structs.
//!
//! The struct has a const parameter that numbers its tools, so each tool's `Params` is still a type
//! of its own.

use std::collections::{BTreeMap, HashSet};

use matimo_spec::naming::{distinct, snake_case};
use matimo_spec::{Kind, Schema, Types};

use super::ToolSchemas;
use super::find::inline_form;

/// How many parameters a struct's module is named after.
const MAX_WORDS: usize = 4;

/// Two or more tools with the same parameters.
pub(crate) struct SharedParams<'a> {
    /// The struct's module, such as `github::shared_params::owner_repo`.
    pub module: Vec<String>,
    pub tools: Vec<&'a ToolSchemas<'a>>,
    pub(super) params: Schema,
}

impl<'a> SharedParams<'a> {
    /// Only tools under one top-level module share, since where the macro stands in a function,
    /// one such module can't name another.
    pub fn find(tools: &'a [ToolSchemas<'a>], types: &Types) -> Vec<Self> {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for tool in tools.iter().filter(|tool| !tool.params.children().any(has_inline_type)) {
            let fields = tool.definition.parameters.iter().map(|field| (&field.name, &field.schema.description));
            let group: &mut Vec<&ToolSchemas<'_>> =
                alike.entry((tool.module.first(), Vec::from_iter(fields))).or_default();
            if group.first().is_none_or(|first| first.params == tool.params) {
                group.push(tool);
            }
        }
        let mut by_top = BTreeMap::<_, Vec<_>>::new();
        for group in alike.into_values().filter(|group| group.len() > 1) {
            by_top.entry(&group[0].module[0]).or_default().push(group);
        }

        let modules = tools.iter().map(|tool| tool.module).chain(types.iter().map(|(_, named)| &named.module[..]));
        let taken: HashSet<_> = modules.filter_map(|module| module.get(..2)).collect();
        let mut shared = Vec::new();
        for (top, groups) in by_top {
            let mut parent = [top.clone(), "shared_params".to_owned()];
            while taken.contains(&parent[..]) {
                parent[1].push('_');
            }
            let words: Vec<_> = groups.iter().map(|group| first_names(group[0])).collect();
            let names = distinct(&Vec::from_iter(words.iter().map(String::as_str)), snake_case, &[]);
            for (tools, name) in groups.into_iter().zip(names) {
                shared.push(Self { module: [&parent[..], &[name]].concat(), params: tools[0].params.clone(), tools });
            }
        }
        shared
    }
}

fn first_names(tool: &ToolSchemas<'_>) -> String {
    let names: Vec<_> = tool.definition.parameters.iter().take(MAX_WORDS).map(|field| field.name.as_str()).collect();
    names.join(" ")
}

/// Such a type is generated in its tool's module, and so differs from tool to tool.
fn has_inline_type(schema: &Schema) -> bool {
    match &schema.kind {
        Kind::Array(inner) | Kind::Map(inner) => has_inline_type(inner),
        _ => inline_form(schema, false).is_some(),
    }
}
