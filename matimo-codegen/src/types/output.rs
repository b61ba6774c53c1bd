//! `Output` and the structs inside it, in which every field is optional.

use matimo_spec::naming::field_names;
use matimo_spec::{Field, Kind, Schema};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Direction, Types};
use crate::{docs, ident};

impl Types<'_> {
    pub(super) fn output_struct(&self, name: &Ident, summary: &str, fields: &[Field]) -> TokenStream {
        let names: Vec<_> = field_names(fields).iter().map(|name| ident(name)).collect();
        let types = fields.iter().map(|field| self.value_type(&field.schema, Direction::Output));
        let (summary, docs) = (docs::attributes(summary), fields.iter().map(docs::field));
        let record = self.record(quote!(output), name, &names, fields);
        quote! {
            #summary
            #[derive(Clone, PartialEq)]
            pub struct #name {
                #(#docs pub #names: Option<#types>,)*
            }

            #record
        }
    }

    /// `Output` where it is not a struct or enum of its own, and a paged tool's `Item`.
    pub(super) fn output_aliases(&self) -> TokenStream {
        let matimo = self.matimo;
        let type_of = |schema: Option<&Schema>| {
            schema.map_or(quote!(#matimo::Value), |schema| self.value_type(schema, Direction::Output))
        };
        let mut aliases = TokenStream::new();
        if self.output.is_none_or(|output| !self.names.contains_key(&std::ptr::from_ref(output))) {
            let output = type_of(self.output);
            aliases.extend(quote! {
                /// The reply.
                pub type Output = #output;
            });
        }
        if let Some(pagination) = self.definition.pagination() {
            let list = self.output.and_then(|output| self.definition.types.at(output, &pagination.items));
            let item =
                type_of(list.and_then(|list| if let Kind::Array(item) = &list.kind { Some(&**item) } else { None }));
            aliases.extend(quote! {
                /// What `.items()` yields.
                pub type Item = #item;
            });
        }
        aliases
    }
}
