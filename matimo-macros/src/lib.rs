//! The procedural macros of `matimo`, which re-exports them.

#[cfg(feature = "functions")]
mod function;
mod tools;

use proc_macro::TokenStream;

/// Behind `matimo::matimo_tools!`, which passes the path of its crate first.
#[doc(hidden)]
#[proc_macro]
pub fn expand_tools(input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(input as tools::Input).expand()
}

/// Makes a function a tool. The function stays as it is, and `NAME_tool()` beside it returns the
/// `Tool`.
///
/// The doc comment is the description, the arguments are the parameters (an `Option` may be left
/// out), and the return type is the output. The function may be async, may take a `Context`, and
/// may return a `Result` whose error can be displayed.
///
/// | On the function | Meaning |
/// |---|---|
/// | `name = ".."`, `description = ".."` | In place of the function's name and doc comment. |
/// | `read_only`, `idempotent`, `requires_approval` | As in a definition. |
/// | `tags = [".."]` | Labels for finding the tool. |
/// | `retries = 2`, `retry_delay_ms = 100` | For a read-only or idempotent tool. |
/// | `timeout_ms = 5000` | The limit on one attempt. |
/// | `credentials = [".."]` | Secrets that the function reads from its `Context`. |
/// | `crate = path` | The path of `matimo`, if it was renamed. |
///
/// An argument takes a doc comment and `#[param(name = "..", default = .., min = .., max = ..)]`.
#[cfg(feature = "functions")]
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(options.into(), item.into()).into()
}
