//! What to generate, for the macro and for build scripts alike.

use std::path::{Path, PathBuf};

use matimo_spec::load::{self, Diagnostic, Report, Severity};
use matimo_spec::{Filter, TypeId};

use crate::modules::{self, Scope};
use crate::substitutes::Substitutes;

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
    policy: Option<PathBuf>,
    substitutes: Substitutes,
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

    /// Checks this file of Cedar policies against the tools. It is relative to the crate's
    /// `Cargo.toml`, and needs the feature `policy`.
    pub fn policy(mut self, file: impl Into<PathBuf>) -> Self {
        self.policy = Some(file.into());
        self
    }

    pub(crate) fn policy_file(&self) -> Option<PathBuf> {
        Some(package_folder().join(self.policy.as_ref()?))
    }

    /// Sets what warnings do.
    pub fn warnings(mut self, warnings: Warnings) -> Self {
        self.warnings = warnings;
        self
    }

    /// Gives every value of this `format` a type of your own, which implements `Clone`, `Serialize`
    /// and `Deserialize`. It is written as it would be beside `include_tools!`.
    ///
    /// ```no_run
    /// matimo_codegen::Options::new().root("tools").format("uuid", "uuid::Uuid").build();
    /// ```
    pub fn format(mut self, format: impl Into<String>, rust_type: impl Into<String>) -> Self {
        self.substitutes.add_format(format.into(), rust_type.into());
        self
    }

    /// Puts a type of your own in place of a generated one, as [`format`](Self::format) does.
    ///
    /// ```no_run
    /// matimo_codegen::Options::new().root("tools").replace("billing::types::Payment", "crate::Payment").build();
    /// ```
    pub fn replace(mut self, generated: impl Into<String>, rust_type: impl Into<String>) -> Self {
        self.substitutes.add_replacement(&generated.into(), rust_type.into());
        self
    }

    /// The roots, from the folder of the crate that is being compiled.
    pub(crate) fn roots(&self) -> Vec<PathBuf> {
        let package = package_folder();
        self.roots.iter().map(|root| package.join(root).components().collect()).collect()
    }

    /// Runs the checker and generates the good tools. In the report, warnings are dropped or made
    /// errors, and files are named as the user would.
    pub(crate) fn generate(&self, scope: &Scope) -> Result<(Report, String), String> {
        if self.roots.is_empty() {
            return Err("name a folder of definitions, such as \"tools/\"".to_owned());
        }
        let (roots, filter) = (self.roots(), Filter::new(&self.include, &self.exclude)?);
        let mut report = load::check(&roots, &filter);
        let wanted = wanted_types(&report, &roots, filter);
        let (code, mistakes) = modules::generate(&report.tools, &report.types, &wanted, &self.substitutes, scope);
        // A type may be missing only because its file has an error.
        if !report.has_errors() {
            for mistake in mistakes {
                let mut diagnostic = Diagnostic::about_file(&roots[0], mistake.message, &mistake.help);
                diagnostic.severity = mistake.severity;
                report.diagnostics.push(diagnostic);
            }
        }
        if let Some(file) = self.policy_file() {
            check_policy(&file, &mut report)?;
        }
        report.diagnostics.retain(|found| found.severity == Severity::Error || self.warnings != Warnings::Allow);
        let package = package_folder();
        for diagnostic in &mut report.diagnostics {
            if self.warnings == Warnings::Deny {
                diagnostic.severity = Severity::Error;
            }
            if !diagnostic.file.exists() && roots.contains(&diagnostic.file) {
                diagnostic.help = "give a folder of definitions, relative to this crate's Cargo.toml".to_owned();
            }
            if let Ok(relative) = diagnostic.file.strip_prefix(&package).map(Path::to_owned) {
                diagnostic.file = relative;
            }
        }
        Ok((report, code))
    }
}

/// The shared types that are generated even if no tool uses them: those whose file the filter takes.
fn wanted_types(report: &Report, roots: &[PathBuf], mut filter: Filter) -> Vec<TypeId> {
    let mut is_wanted = |file: &Path| {
        let under_root = roots.iter().find_map(|root| file.strip_prefix(root).ok()).unwrap_or(file);
        filter.offer(&under_root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), "")
    };
    report.types.iter().filter(|(_, named)| is_wanted(&named.file)).map(|(id, _)| id).collect()
}

#[cfg(feature = "policy")]
fn check_policy(file: &Path, report: &mut Report) -> Result<(), String> {
    matimo_cedar::check_file(file, report).map_err(|error| error.to_string())
}

#[cfg(not(feature = "policy"))]
fn check_policy(_: &Path, _: &mut Report) -> Result<(), String> {
    Err("checking a policy needs the feature `policy`: of `matimo` for the macro, or of `matimo-codegen`".to_owned())
}

fn package_folder() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}
