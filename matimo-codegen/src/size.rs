//! Guards compile time with a count that does not depend on the clock.

use proc_macro2::{TokenStream, TokenTree};

use crate::modules::{self, Scope};
use crate::substitutes::Substitutes;

fn tokens(stream: TokenStream) -> usize {
    stream.into_iter().map(|tree| if let TokenTree::Group(group) = tree { 1 + tokens(group.stream()) } else { 1 }).sum()
}

/// The tokens for a tool with two required parameters, and this many optional ones and outputs.
fn size(fields: usize) -> usize {
    let optional: String = (0..fields).map(|index| format!("f{index}: {{type: string}}, ")).collect();
    let required = "{type: string, required: true}";
    let source = format!(
        "name: t\ndescription: A tool.\nexecution: {{type: function, code: t}}
parameters: {{{optional} a: {required}, b: {required}}}\noutput_schema: {{properties: {{{optional}}}}}"
    );
    let tools = matimo_spec::load::check_source("t.yaml".as_ref(), &source).tools;
    assert_eq!(tools.len(), 1);
    let (types, scope) = (&tools[0].definition.types, Scope::Macro { roots: String::new() });
    tokens(modules::generate(&tools, types, &[], &Substitutes::default(), &scope).0.parse().unwrap())
}

#[test]
fn generated_code_is_small_and_grows_in_step_with_its_fields() {
    assert!(size(5) <= 1_200, "{} tokens", size(5));
    assert!(size(500) <= 10 * size(50));
}
