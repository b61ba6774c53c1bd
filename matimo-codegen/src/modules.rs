//! Folders as modules, each with a `toolset()`.

use std::collections::BTreeMap;

use matimo_spec::Execution;
use matimo_spec::load::CheckedTool;
use proc_macro2::TokenStream;
use quote::quote;

use crate::{ident, tool};

/// What differs between the macro's code and a build script's.
pub(crate) struct Scope {
    /// The path of the `matimo` crate.
    pub matimo: TokenStream,
    /// What each module needs for that path to work.
    pub prelude: TokenStream,
    /// For the macro, the roots in which a debug build looks for changes that Cargo missed.
    pub watched_roots: Option<Vec<TokenStream>>,
}

pub(crate) fn generate(tools: &[CheckedTool], scope: &Scope) -> TokenStream {
    module_items(&tools.iter().collect::<Vec<_>>(), 0, scope)
}

/// The items of the module that is `depth` levels down the paths of all these tools.
fn module_items(tools: &[&CheckedTool], depth: usize, scope: &Scope) -> TokenStream {
    let mut folders = BTreeMap::<&str, Vec<&CheckedTool>>::new();
    let mut items = TokenStream::new();
    for &checked in tools {
        match &checked.path[depth..] {
            [folder, _, ..] => folders.entry(folder).or_default().push(checked),
            _ => items.extend(tool::generate(checked, scope)),
        }
    }
    let prelude = &scope.prelude;
    for (folder, inside) in folders {
        let (name, doc) = (ident(folder), format!(" The `{folder}` tools."));
        let inner = module_items(&inside, depth + 1, scope);
        items.extend(quote! {
            #[doc = #doc]
            #[allow(clippy::module_inception)]
            pub mod #name {
                #prelude
                #inner
            }
        });
    }
    items.extend(toolset(tools, depth, scope));
    items
}

fn toolset(tools: &[&CheckedTool], depth: usize, scope: &Scope) -> TokenStream {
    let matimo = &scope.matimo;
    let statics = tools.iter().map(|checked| {
        let path = checked.path[depth..].iter().map(|name| ident(name));
        quote!(&#(#path::)*TOOL)
    });
    let sources = scope.watched_roots.as_ref().map_or(quote!(&[]), |roots| {
        let missing = tools.iter().filter_map(|checked| missing_handler(checked));
        quote! {
            if ::core::cfg!(debug_assertions) {
                &[#(#roots,)* #(#matimo::__private::Source::MissingHandler(#missing)),*]
            } else {
                &[]
            }
        }
    });
    quote! {
        /// This module's tools, to call by name or to give to an agent.
        #[allow(dead_code)]
        #[must_use]
        pub fn toolset() -> #matimo::Toolset {
            #matimo::__private::toolset(&[#(#statics),*], #sources)
        }
    }
}

fn missing_handler(checked: &CheckedTool) -> Option<String> {
    match (&checked.definition.execution, &checked.handler) {
        (Execution::Function { handler }, None) => checked.file.with_file_name(handler).to_str().map(str::to_owned),
        _ => None,
    }
}
