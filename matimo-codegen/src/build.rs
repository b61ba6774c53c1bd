//! The build script's front end, and generated code as formatted text.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use matimo_spec::TypeId;
use matimo_spec::load::{CheckedTool, Severity};

use crate::Options;
use crate::modules::{self, Scope};
use crate::substitutes::Substitutes;

/// From `build.rs`, generates the tools under `root` for `matimo::include_tools!()`. A mistake in
/// a definition fails the build with the same message as the macro's.
pub fn build(root: impl Into<PathBuf>) {
    Options::new().root(root).build();
}

impl Options {
    /// From `build.rs`, generates the tools for `matimo::include_tools!()`. On an error it prints
    /// every problem and ends the build script.
    pub fn build(self) {
        if let Err(message) = self.try_build() {
            eprintln!("{message}");
            std::process::exit(1);
        }
    }

    fn try_build(&self) -> Result<(), String> {
        let out = std::env::var_os("OUT_DIR").ok_or("error: OUT_DIR is not set; call this from build.rs")?;
        static HAS_RUN: AtomicBool = AtomicBool::new(false);
        if HAS_RUN.swap(true, Ordering::Relaxed) {
            return Err("error: a second `build` would replace the first one's tools\n\
                        help: build them together, with `Options::new().root(..).root(..).build()`"
                .to_owned());
        }
        for root in self.roots().into_iter().chain(self.policy_file()) {
            println!("cargo::rerun-if-changed={}", root.display());
        }
        let (report, code) = self.generate(&Scope::Included).map_err(|message| format!("error: {message}"))?;
        if report.has_errors() {
            let rendered: Vec<_> = report.diagnostics.iter().map(|diagnostic| diagnostic.render(false)).collect();
            return Err(rendered.join("\n\n"));
        }
        for warning in report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning) {
            warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        }
        let file = Path::new(&out).join("matimo_tools.rs");
        // Named by a variable, so that a file from an earlier build script is never picked up.
        println!("cargo::rustc-env=__MATIMO_GENERATED={}", file.display());
        let code =
            formatted(&code).map_err(|error| format!("error: a type in `format` or `replace` is not Rust: {error}"))?;
        // An unchanged file keeps its date, which spares editors and caches a reload.
        if std::fs::read_to_string(&file).is_ok_and(|existing| existing == code) {
            return Ok(());
        }
        std::fs::write(&file, code).map_err(|error| format!("error: can't write {}: {error}", file.display()))
    }
}

/// The formatted code for these tools, the named types that they use, and `more_types`. It reaches
/// the `matimo` crate through `__matimo`, which `include_tools!` defines, since a crate may have
/// renamed it.
pub fn source(tools: &[CheckedTool], more_types: &[TypeId]) -> String {
    let types = tools.first().map(|tool| tool.definition.types.clone()).unwrap_or_default();
    let (code, _) = modules::generate(tools, &types, more_types, &Substitutes::default(), &Scope::Included);
    formatted(&code).expect("checked tools give valid Rust")
}

fn formatted(code: &str) -> syn::Result<String> {
    syn::parse_str(code).map(|file| prettyplease::unparse(&file))
}
