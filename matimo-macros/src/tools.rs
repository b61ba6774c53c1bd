//! `matimo_tools!`: its arguments, and the generated text as tokens.

use matimo_codegen::{Options, Warnings};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, Token, token};

pub(crate) struct Input {
    matimo: TokenStream,
    options: Options,
}

impl Input {
    /// This uses the compiler's own token types, since proc-macro2 would lex the text a second time.
    pub fn expand(self) -> proc_macro::TokenStream {
        use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

        let Self { matimo, options } = self;
        // `$crate` can't be written as text.
        let import = TokenStream::from(quote!(#[allow(unused_imports)] use #matimo as __matimo;));
        let code: TokenStream = options.expand().parse().expect("checked tools give valid Rust");
        let mut trees: Vec<_> = code.into_iter().collect();
        for index in 2..trees.len() {
            if let [TokenTree::Ident(keyword), _, TokenTree::Group(body)] = &mut trees[index - 2..=index]
                && keyword.to_string() == "mod"
            {
                *body = Group::new(Delimiter::Brace, TokenStream::from_iter([import.clone(), body.stream()]));
            }
        }
        TokenStream::from_iter([import, TokenStream::from_iter(trees)])
    }
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let matimo = input.parse::<TokenTree>()?.into();
        let mut options = Options::new();
        while !input.is_empty() {
            options = if input.peek2(Token![=]) {
                option(input, options)?
            } else {
                strings(input)?.into_iter().fold(options, Options::root)
            };
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(Self { matimo, options })
    }
}

fn option(input: ParseStream<'_>, options: Options) -> Result<Options> {
    let name: Ident = input.parse()?;
    input.parse::<Token![=]>()?;
    match name.to_string().as_str() {
        "include" => Ok(strings(input)?.into_iter().fold(options, Options::include)),
        "exclude" => Ok(strings(input)?.into_iter().fold(options, Options::exclude)),
        "policy" => Ok(options.policy(input.parse::<LitStr>()?.value())),
        "warnings" => {
            let level: TokenTree = input.parse()?;
            Ok(options.warnings(match level.to_string().trim_matches('"') {
                "allow" => Warnings::Allow,
                "warn" => Warnings::Warn,
                "deny" => Warnings::Deny,
                _ => {
                    return Err(Error::new(level.span(), "expected `allow`, `warn` or `deny`"));
                }
            }))
        }
        "formats" => {
            let entries = types_by(input, |input| Ok(input.parse::<LitStr>()?.value()))?;
            Ok(entries.into_iter().fold(options, |options, (format, given)| options.format(format, given)))
        }
        "replace" => {
            let entries =
                types_by(input, |input| Ok(syn::Path::parse_mod_style(input)?.to_token_stream().to_string()))?;
            Ok(entries.into_iter().fold(options, |options, (path, given)| options.replace(path, given)))
        }
        _ => Err(Error::new(
            name.span(),
            "unknown option; expected `include`, `exclude`, `warnings`, `policy`, `formats` or `replace`",
        )),
    }
}

/// `{ KEY = Type, .. }`.
fn types_by(input: ParseStream<'_>, key: fn(ParseStream<'_>) -> Result<String>) -> Result<Vec<(String, String)>> {
    let list;
    syn::braced!(list in input);
    let mut entries = Vec::new();
    while !list.is_empty() {
        let key = key(&list)?;
        list.parse::<Token![=]>()?;
        // A macro that wraps this one may name its own crate's types.
        entries.push((key, list.parse::<syn::Type>()?.to_token_stream().to_string().replace("$crate", "crate")));
        if !list.is_empty() {
            list.parse::<Token![,]>()?;
        }
    }
    Ok(entries)
}

/// One string, or several in brackets.
fn strings(input: ParseStream<'_>) -> Result<Vec<String>> {
    if !input.peek(token::Bracket) {
        return Ok(vec![input.parse::<LitStr>()?.value()]);
    }
    let list;
    syn::bracketed!(list in input);
    Ok(list.parse_terminated(<LitStr as Parse>::parse, Token![,])?.iter().map(LitStr::value).collect())
}
