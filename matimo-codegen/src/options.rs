//! What to generate, for the macro and for build scripts alike.

use std::path::{Path, PathBuf};

use matimo_spec::Filter;
use matimo_spec::load::{self, Report, Severity};

/// What the checker's warnings do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    /// Nothing.
    Allow,
    /// They are compiler warnings.
    #[default]
    Warn,
    /// They fail the build.
    Deny,
}

/// Which definitions to compile.
///
/// ```no_run
/// use matimo_codegen::{Options, Warnings};
///
/// Options::new().root("tools").root("../common/tools").exclude("*_delete_*").warnings(Warnings::Deny).build();
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    roots: Vec<PathBuf>,
    include: Vec<String>,
    exclude: Vec<String>,
    warnings: Warnings,
}

impl Options {
    /// Options with no root yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder of definitions, relative to the crate's `Cargo.toml`.
    pub fn root(mut self, root: impl Into<PathBuf>) -> Self {
        self.roots.push(root.into());
        self
    }

    /// Compiles only the tools that match this glob or another such. A glob with a `/` matches the
    /// path under the root, and any other the tool's name.
    pub fn include(mut self, glob: impl Into<String>) -> Self {
        self.include.push(glob.into());
        self
    }

    /// Leaves out the tools that match this glob.
    pub fn exclude(mut self, glob: impl Into<String>) -> Self {
        self.exclude.push(glob.into());
        self
    }

    /// Sets what warnings do.
    pub fn warnings(mut self, warnings: Warnings) -> Self {
        self.warnings = warnings;
        self
    }

    /// The roots, from the folder of the crate that is being compiled.
    pub(crate) fn roots(&self) -> Vec<PathBuf> {
        let package = package_folder();
        self.roots.iter().map(|root| package.join(root).components().collect()).collect()
    }

    /// Runs the checker, with warnings dropped or made errors, and files named as the user would.
    pub(crate) fn check(&self) -> Result<Report, String> {
        if self.roots.is_empty() {
            return Err("name a folder of definitions, such as \"tools/\"".to_owned());
        }
        let mut report = load::check(&self.roots(), &Filter::new(&self.include, &self.exclude)?);
        report.diagnostics.retain(|found| found.severity == Severity::Error || self.warnings != Warnings::Allow);
        let package = package_folder();
        for diagnostic in &mut report.diagnostics {
            if self.warnings == Warnings::Deny {
                diagnostic.severity = Severity::Error;
            }
            if !diagnostic.file.exists() && self.roots().contains(&diagnostic.file) {
                diagnostic.help = "give a folder of definitions, relative to this crate's Cargo.toml".to_owned();
            }
            if let Ok(relative) = diagnostic.file.strip_prefix(&package).map(Path::to_owned) {
                diagnostic.file = relative;
            }
        }
        Ok(report)
    }
}

fn package_folder() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}
