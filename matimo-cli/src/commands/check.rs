//! `matimo check`.

use std::path::PathBuf;
use std::process::ExitCode;

use matimo::Result;
use matimo_spec::load::Severity;

use crate::config::Config;
use crate::output::{Output, counted, print_diagnostics};
use crate::policy::PolicyFlag;
use crate::selection::Selection;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of definitions [default: ./tools]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// The file of settings to check too [default: ./matimo.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlag,
    #[command(flatten)]
    selection: Selection,
}

impl Args {
    pub fn run(mut self, output: Output) -> Result<ExitCode> {
        self.selection.roots.append(&mut self.folders);
        let mut report = self.selection.report()?;
        let config = Config::load(self.config.as_deref())?;
        self.policy.check(&config, &self.selection, &mut report)?;
        let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        // A tool that has errors is left out, and a budget that names it is not at fault.
        if errors == 0 {
            config.check_budgets(report.tools.iter().map(|tool| &tool.definition), &self.selection)?;
        }
        let warnings = report.diagnostics.len() - errors;
        output.result(&serde_json::json!({"tools": report.tools.len(), "diagnostics": report.diagnostics}), || {
            print_diagnostics(&report.diagnostics);
            [counted(report.tools.len(), "tool"), counted(errors, "error"), counted(warnings, "warning")].join(", ")
        })?;
        let failed = errors > 0 || (self.deny_warnings && warnings > 0);
        Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
