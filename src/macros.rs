//! The two ways to bring generated tools into a crate.

/// Compiles the definitions under one or more folders, which are relative to the crate's
/// `Cargo.toml`. A mistake in one is a compile error that shows its file and line.
///
/// Each tool becomes a function, and a module of the same name with its `Params` and `Output`.
/// Folders become modules, and each has a `toolset()`, and a module `types` for its shared types.
///
/// ```no_run
/// matimo::matimo_tools!("examples/tools/");
///
/// # #[tokio::main] async fn main() -> matimo::Result<()> {
/// let note = notes::create(notes::create::Params::new().title("Buy milk")).await?;
/// println!("{:?}", note.id);
/// # Ok(()) }
/// ```
///
/// # Options
///
/// ```
/// matimo::matimo_tools!("examples/tools/", include = ["notes/**"], exclude = ["*_delete"], warnings = deny);
/// # fn main() { assert!(toolset().has("notes_create") && !toolset().has("notes_delete")); }
/// ```
///
/// A glob with a `/` matches the path under the root, and any other the tool's name. `warnings` is
/// `allow`, `warn` (the default) or `deny`.
///
/// `formats` and `replace` put your own serde types in place of generated ones:
///
/// ```
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// pub struct Note {
///     id: u32,
/// }
///
/// matimo::matimo_tools!("examples/tools/", replace = { notes::create::Output = Note });
/// # fn main() {}
/// ```
///
/// `formats = { "uuid" = uuid::Uuid }` does so for every value of that `format`.
///
/// # New files
///
/// Cargo rebuilds when a definition is edited or deleted, but a macro can't make it notice a new
/// one. This `build.rs` does, and without it a debug build's `toolset()` warns when it is stale:
///
/// ```
/// # fn main() {
/// println!("cargo::rerun-if-changed=tools");
/// # }
/// ```
#[macro_export]
macro_rules! matimo_tools {
    ($($arguments:tt)*) => {
        $crate::__expand_tools! { $crate $($arguments)* }
    };
}

/// Brings in the tools that `matimo_codegen::build` generated in `build.rs`. Write it in a module,
/// not inside a function.
#[macro_export]
macro_rules! include_tools {
    () => {
        use $crate as __matimo;
        ::core::include!(::core::env!(
            "__MATIMO_GENERATED",
            "there are no tools to include; call `matimo_codegen::build(\"tools\")` in build.rs"
        ));
    };
}

/// The handler that generated code gives an MCP tool.
#[cfg(feature = "mcp-client")]
#[doc(hidden)]
#[macro_export]
macro_rules! __mcp_handler {
    () => {
        || $crate::__private::Handler::new($crate::mcp::call)
    };
}

/// Says which feature an MCP tool needs.
#[cfg(not(feature = "mcp-client"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __mcp_handler {
    () => {
        ::core::compile_error!("these tools call an MCP server: turn on matimo's feature `mcp-client` in Cargo.toml")
    };
}
