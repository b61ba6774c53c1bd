//! The macro's front end: problems become compiler messages, and the good tools are still
//! generated, so that their callers add no noise.

use matimo_spec::load::{Diagnostic, Severity};

use crate::Options;
use crate::modules::Scope;

impl Options {
    /// What `matimo_tools!` expands to. It and each of its top-level modules need the `matimo` crate
    /// imported as `__matimo`.
    #[doc(hidden)]
    pub fn expand(&self) -> String {
        let seen = |root: &std::path::PathBuf| {
            let (stamp, root) = (matimo_spec::stamp(root).ok()?, root.to_str()?);
            Some(format!("__matimo::__private::Source::Root({root:?}, {stamp}), "))
        };
        let (report, tools) =
            match self.generate(&Scope::Macro { roots: self.roots().iter().filter_map(seen).collect() }) {
                Ok(generated) => generated,
                Err(message) => return format!("::core::compile_error!({message:?});"),
            };
        let mut code: String = report.diagnostics.iter().map(message).collect();
        // Including a file makes Cargo rebuild when it is edited or deleted. Text costs rustc less
        // than bytes, which have a type for each length.
        let files = report.files.iter().filter_map(|file| file.to_str());
        let (texts, others): (Vec<_>, Vec<_>) = files.partition(|file| std::fs::read_to_string(file).is_ok());
        others.iter().for_each(|file| emit!(code, "const _: () = _ = ::core::include_bytes!({file:?});\n"));
        code.push_str("const _: &[&::core::primitive::str] = &[");
        texts.iter().for_each(|file| emit!(code, "::core::include_str!({file:?}), "));
        code + "];\n" + &tools
    }
}

/// On stable Rust a macro can't point into another file, so the excerpt is part of the text. Nor
/// can it warn, except by using something deprecated.
fn message(diagnostic: &Diagnostic) -> String {
    let text = diagnostic.to_string();
    match diagnostic.severity {
        Severity::Error => format!("::core::compile_error!({text:?});\n"),
        Severity::Warning => {
            format!("const _: () = {{ #[deprecated = {text:?}] const TOOL_WARNING: () = (); TOOL_WARNING }};\n")
        }
    }
}
