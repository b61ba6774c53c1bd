//! The function that makes the tool.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, ItemFn, Lit, LitStr, Meta, ReturnType};

use super::Function;
use super::argument::{Argument, Passing};

/// The constructor is a function and not a module, so it can't hide a crate or a module that shares
/// the tool's name.
fn constructor_name(item: &ItemFn) -> Ident {
    format_ident!("{}_tool", item.sig.ident.unraw(), span = item.sig.ident.span())
}

/// In place of the constructor after an error. It can't be called, as the build has failed.
pub(super) fn stand_in(item: &ItemFn) -> TokenStream {
    let (visibility, name) = (&item.vis, constructor_name(item));
    quote!(#[allow(warnings)] #visibility fn #name() -> ! { ::core::unreachable!() })
}

/// A local that the function's own name can't clash with.
fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

impl Function<'_> {
    pub(super) fn constructor(&self) -> TokenStream {
        let matimo = self.options.matimo.as_ref().map_or(quote!(::matimo), ToTokens::to_token_stream);
        let (visibility, constructor) = (&self.item.vis, constructor_name(self.item));
        let name = self.item.sig.ident.unraw().to_string();
        let about = format!("The function [`{name}()`] as a tool.");
        let (description, output, options) = (&self.docs.description, &self.docs.output, &self.options.calls);
        let deprecated = optional(self.deprecation());
        let parameters = self.arguments.iter().map(|argument| self.parameter(argument));
        let (returns, span) = self.returns();
        let output = quote_spanned!(span=> __support::describe(#returns::success(), #output));
        let handler = self.handler();
        quote! {
            // Not allowed in an `impl` block, where the call below would miss the function.
            const _: () = ();

            #[doc = #about]
            #[must_use]
            #[allow(deprecated, non_snake_case)]
            #visibility fn #constructor() -> #matimo::Tool {
                use #matimo::__private::function::{self as __support, Plain as _};
                use #matimo as __matimo;
                __support::Function {
                    name: #name,
                    options: __matimo::ToolOptions::new().description(#description) #options,
                    deprecated: #deprecated,
                    parameters: ::std::vec![#(#parameters),*],
                    output: #output,
                }
                .into_tool(#handler)
            }
        }
    }

    fn returns(&self) -> (TokenStream, Span) {
        match &self.item.sig.output {
            ReturnType::Default => (quote!(<__support::Returns<()>>), Span::call_site()),
            ReturnType::Type(_, output) => {
                (quote_spanned!(output.span()=> <__support::Returns<#output>>), output.span())
            }
        }
    }

    fn parameter(&self, argument: &Argument) -> TokenStream {
        let Argument { name, declared, owned, .. } = argument;
        let is_named = |listed: &String| listed == name || argument.ident.unraw() == listed;
        let listed = self.docs.arguments.iter().find(|(listed, _)| is_named(listed) && argument.description.is_empty());
        let description = listed.map_or(&argument.description, |(_, text)| text);
        let default = match &argument.default {
            Some(text @ Expr::Lit(ExprLit { lit: Lit::Str(_), .. })) => {
                quote_spanned!(text.span()=> __support::default::<#declared>(::core::convert::Into::into(#text)))
            }
            Some(value) => quote!(__support::default::<#declared>(#value)),
            None => quote!(::core::option::Option::None),
        };
        let (min, max) = (optional(argument.min.as_ref()), optional(argument.max.as_ref()));
        quote! {
            __support::Parameter { name: #name, description: #description, default: #default, min: #min, max: #max }
                .field(<#owned as __support::Argument>::describe())
        }
    }

    fn handler(&self) -> TokenStream {
        let (arguments, context, returned) = (local("arguments"), local("context"), local("returned"));
        let values: Vec<_> = (0..self.arguments.len()).map(|index| local(&format!("value{index}"))).collect();
        let takes = self.arguments.iter().zip(&values).map(|(Argument { name, owned, .. }, value)| {
            quote!(let #value = <#owned as __support::Argument>::take(#name, &mut #arguments, &#context)?;)
        });
        let passed = self.arguments.iter().zip(&values).map(|(argument, value)| match argument.passing {
            Passing::Value => quote!(#value),
            Passing::Reference => quote!(&#value),
            Passing::OptionalReference => quote!(#value.as_ref().map(::core::borrow::Borrow::borrow)),
        });
        let (function, is_async) = (&self.item.sig.ident, self.item.sig.asyncness.is_some());
        let (opening, wait) = if is_async { (quote!(async move), quote!(.await)) } else { Default::default() };
        let (returns, span) = self.returns();
        let encode = quote_spanned!(span=> __support::Output::encode(&#returns::outcome(#returned, &#context)?));
        quote! {
            |#[allow(unused_mut)] mut #arguments: __matimo::Value, #context: __matimo::Context| #opening {
                #(#takes)*
                let #returned = #function(#(#passed),*) #wait;
                #encode
            }
        }
    }

    /// The note of the function's `#[deprecated]`, in any of its three forms.
    fn deprecation(&self) -> Option<String> {
        let attribute = self.item.attrs.iter().find(|attribute| attribute.path().is_ident("deprecated"))?;
        let mut note = None;
        match &attribute.meta {
            Meta::NameValue(pair) => note = syn::parse2::<LitStr>(pair.value.to_token_stream()).ok(),
            // A malformed list is the compiler's to report.
            _ => drop(attribute.parse_nested_meta(|option| {
                let text = option.value()?.parse()?;
                note = option.path.is_ident("note").then_some(text).or(note.take());
                Ok(())
            })),
        }
        Some(note.map(|note| note.value()).unwrap_or_default())
    }
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}
