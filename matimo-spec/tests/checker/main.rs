//! The checker, through its public interface.

mod editor;
mod files;
mod lowering;
mod mistakes;
mod providers;
mod resolver;
mod robustness;
mod types;

use std::path::Path;

use matimo_spec::Definition;
use matimo_spec::load::{self, Report};

/// A definition that uses most of the format, and has nothing wrong with it.
const FULL: &str = include_str!("full.yaml");

/// Checks a definition, giving it a name if it has none.
fn report(yaml: &str) -> Report {
    let is_named = yaml.lines().any(|line| line.starts_with("name:"));
    let name = if is_named { "" } else { "\nname: t\n" };
    load::check_source(Path::new("t/definition.yaml"), &format!("{yaml}{name}"))
}

/// The definition of a file that has no errors.
#[track_caller]
fn definition(yaml: &str) -> Definition {
    let mut report = report(yaml);
    assert!(!report.has_errors(), "{yaml}\n{:#?}", report.diagnostics);
    report.tools.remove(0).definition
}
