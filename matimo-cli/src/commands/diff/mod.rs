//! `matimo diff`: what changed between two sets of tools, and whom that harms.

mod changes;
mod safety;
mod schema;
mod tool;
mod values;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use matimo::{Error, ErrorCode, Result, json};
use matimo_spec::Filter;
use matimo_spec::load::{self, Report, Severity};

use crate::output::{Output, counted, print_diagnostics};
use changes::{CALLERS, Change, Changes, Harm, NOBODY, Pair, pair_up};
use schema::Schemas;

#[derive(clap::Args)]
pub struct Args {
    /// The folder or file of definitions as they were
    old: PathBuf,
    /// The same as they are now
    new: PathBuf,
    /// Report these kinds of harm without failing
    #[arg(long, value_enum, value_delimiter = ',', value_name = "HARM")]
    allow: Vec<Harm>,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let changes = compare(&checked(&self.old)?, &checked(&self.new)?);
        let failed = changes.iter().flat_map(|change| change.breaks).any(|harm| !self.allow.contains(harm));
        output.result(&json!({"breaking": failed, "changes": changes}), || text(&changes))?;
        Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// A tool with errors would look as if it had been removed, so those stop the comparison.
fn checked(root: &Path) -> Result<Report> {
    let mut report = load::check(&[root.to_owned()], &Filter::default());
    report.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
    if report.diagnostics.is_empty() {
        return Ok(report);
    }
    print_diagnostics(&report.diagnostics);
    let errors = counted(report.diagnostics.len(), "error");
    Err(Error::new(ErrorCode::InvalidSchema, format!("{} has {errors}, so nothing is compared", root.display())))
}

fn compare(old: &Report, new: &Report) -> Vec<Change> {
    let mut schemas = Schemas::new(&old.types, &new.types);
    let mut changes = Changes::default();
    let known = safety::Known::of(&old.tools);
    for pair in pair_up(&old.tools, &new.tools, |tool| tool.definition.name.clone(), |tool| tool.path.clone()) {
        let (Pair::Removed(tool) | Pair::Added(tool) | Pair::Kept(_, tool)) = pair;
        changes.subject.clone_from(&tool.definition.name);
        match pair {
            Pair::Removed(_) => changes.add(CALLERS, "is removed"),
            Pair::Added(new) => {
                changes.add(NOBODY, "is new");
                safety::added(&known, &new.definition, &mut changes);
            }
            Pair::Kept(old, new) => {
                tool::compare(old, new, &mut schemas, &mut changes);
                safety::compare(&old.definition, &new.definition, &mut changes);
            }
        }
    }
    schemas.named_types(&mut changes);
    changes.merged()
}

fn text(changes: &[Change]) -> String {
    let label = |harm: &Harm| match harm {
        Harm::Rust => "breaks Rust callers",
        Harm::Agents => "breaks agents",
        Harm::Safety => "loosens safety",
    };
    let mut lines = Vec::new();
    for changes in changes.chunk_by(|a, b| a.tool == b.tool) {
        lines.push(changes[0].tool.clone());
        lines.extend(changes.iter().map(|change| match change.breaks {
            [] => format!("    {}", change.message),
            breaks => format!("  ! {} [{}]", change.message, breaks.iter().map(label).collect::<Vec<_>>().join(", ")),
        }));
    }
    let harmful = changes.iter().filter(|change| !change.breaks.is_empty()).count();
    lines.push(format!("{}, {harmful} harmful", counted(changes.len(), "change")));
    lines.join("\n")
}
