//! The macro's front end: problems become compiler messages, and the good tools are still
//! generated, so that their callers add no noise.

use matimo_spec::load::{Diagnostic, Severity};
use proc_macro2::TokenStream;
use quote::quote;

use crate::Options;
use crate::modules::{self, Scope};

impl Options {
    /// What `matimo_tools!` expands to, given the path of the `matimo` crate.
    #[doc(hidden)]
    pub fn expand(&self, matimo: TokenStream) -> TokenStream {
        let report = match self.check() {
            Ok(report) => report,
            Err(message) => return quote!(::core::compile_error!(#message);),
        };
        let messages = report.diagnostics.iter().map(message);
        // Including a file makes Cargo rebuild when it is edited or deleted.
        let files = report.files.iter().filter_map(|file| file.to_str());
        let seen = |root: &std::path::PathBuf| {
            let (stamp, root) = (matimo_spec::stamp(root).ok()?, root.to_str()?);
            Some(quote!(#matimo::__private::Source::Root(#root, #stamp)))
        };
        let watched_roots = Some(self.roots().iter().filter_map(seen).collect());
        let tools = modules::generate(&report.tools, &Scope { matimo, prelude: quote!(), watched_roots });
        quote! {
            #(#messages)*
            const _: &[&[::core::primitive::u8]] = &[#(::core::include_bytes!(#files)),*];
            #tools
        }
    }
}

/// On stable Rust a macro can't point into another file, so the excerpt is part of the text. Nor
/// can it warn, except by using something deprecated.
fn message(diagnostic: &Diagnostic) -> TokenStream {
    let text = diagnostic.to_string();
    match diagnostic.severity {
        Severity::Error => quote!(::core::compile_error!(#text);),
        Severity::Warning => quote! {
            const _: () = {
                #[deprecated = #text]
                const TOOL_WARNING: () = ();
                TOOL_WARNING
            };
        },
    }
}
