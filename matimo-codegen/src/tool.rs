//! One tool: a function, and a module of the same name with its types and its definition.

use matimo_spec::Definition;
use matimo_spec::load::CheckedTool;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::modules::Scope;
use crate::types::Types;
use crate::{docs, ident};

pub(crate) fn generate(checked: &CheckedTool, scope: &Scope) -> TokenStream {
    let Scope { matimo, prelude, .. } = scope;
    let mut definition = checked.definition.clone();
    let schemas = definition.parameters.iter_mut().map(|field| &mut field.schema).chain(&mut definition.output);
    schemas.for_each(|schema| *schema = checked.definition.types.inline(schema, 20_000));
    let definition = &definition;
    let name = ident(checked.path.last().map_or("", String::as_str));
    let output = definition.output_schema();
    let types = Types::new(definition, output.as_deref(), matimo);
    let items = types.items();
    let paging = definition.pagination().map(|_| quote!(, #matimo::Paged<#name::Item>));
    let function_docs = docs::tool(definition);
    let module_docs = docs::attributes(&format!("The types of the tool `{}`.", definition.name));
    let deprecated = definition.deprecated.as_ref().map(|note| match docs::escape(note).join(" ") {
        note if note.is_empty() => quote!(#[deprecated]),
        note => quote!(#[deprecated = #note]),
    });
    let json = json_literal(definition);
    let embedded = match checked.handler.as_ref().map(|file| file.to_string_lossy()) {
        None => quote! {
            #[doc(hidden)]
            pub static TOOL: #matimo::__private::Embedded = #matimo::__private::Embedded::new(#json);
        },
        Some(file) => quote! {
            #[path = #file]
            #[warn(dead_code)]
            mod handler;

            #[doc(hidden)]
            pub static TOOL: #matimo::__private::Embedded = #matimo::__private::Embedded::with_handler(
                #json,
                || #matimo::__private::Handler::new::<Params, Output, _>(handler::run),
            );
        },
    };
    quote! {
        #function_docs
        #deprecated
        #[inline]
        #[allow(dead_code)]
        pub fn #name(mut params: #name::Params) -> #matimo::Call<#name::Output #paging> {
            #matimo::__private::call(&#name::TOOL, &mut params)
        }

        #module_docs
        // Names come from the definition, and follow its conventions and not clippy's.
        #[allow(
            dead_code,
            clippy::enum_variant_names,
            clippy::module_inception,
            clippy::should_implement_trait,
            clippy::upper_case_acronyms,
            clippy::wrong_self_convention,
        )]
        pub mod #name {
            #prelude
            #items
            #embedded
        }
    }
}

/// The definition as a raw string of JSON. What would end the string, or that rustc refuses in
/// one, can only stand inside a JSON string, where it has an escape.
fn json_literal(definition: &Definition) -> Literal {
    let json = serde_json::to_string(definition).expect("a definition has only string keys");
    let mut json = json.replace("\"#", "\"\\u0023");
    if !json.is_ascii() {
        for hidden in docs::INVISIBLE.into_iter().flatten() {
            json = json.replace(hidden, &format!("\\u{:04x}", u32::from(hidden)));
        }
    }
    format!("r#\"{json}\"#").parse().expect("a raw string with nothing that ends it early")
}
