//! `matimo expand`.

use std::process::ExitCode;

use matimo::{Result, Toolset};
use matimo_spec::load::Severity;

use crate::output::Output;
use crate::selection::Selection;

#[derive(clap::Args)]
pub struct Args {
    /// Only this tool
    name: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let mut report = self.selection.report()?;
        report.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
        let mut tools = report.tools.clone();
        let all_types: Vec<_> = report.types.iter().map(|(id, _)| id).filter(|_| self.name.is_none()).collect();
        let toolset = Toolset::from_report(report)?;
        if let Some(name) = &self.name {
            toolset.find(name)?;
            tools.retain(|tool| tool.definition.name == *name);
        }
        let code = matimo_codegen::source(&tools, &all_types);
        output.result(&serde_json::json!({"code": code}), || code.trim_end().to_owned())
    }
}
