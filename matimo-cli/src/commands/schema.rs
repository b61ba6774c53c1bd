//! `matimo schema`.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use matimo::{Dialect, NotStrict, Result};

use crate::output::{Output, counted, printable};
use crate::selection::Selection;

#[derive(clap::Args)]
pub struct Args {
    /// The API whose `tools` field to print
    #[arg(long, value_parser = dialects(), required_unless_present = "cedar")]
    dialect: Option<Dialect>,
    /// Print the Cedar schema that policies are checked against instead
    #[arg(long, conflicts_with_all = ["dialect", "strict"])]
    cedar: bool,
    /// Use the API's strict form, and name the tools that can't have it
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    selection: Selection,
}

fn dialects() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.iter().map(|dialect| dialect.as_str())).try_map(|name| name.parse())
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let tools = self.selection.toolset()?;
        let Some(dialect) = self.dialect else {
            let definitions: Vec<_> = tools.iter().map(matimo::Tool::definition).collect();
            let schema = matimo_cedar::schema_text(&definitions).map_err(matimo::Error::failed)?;
            return output.result(&schema, || schema.trim_end().to_owned());
        };
        let schemas = if self.strict {
            let strict = tools.strict_schemas(dialect)?;
            warn(&strict.not_strict);
            strict.schemas
        } else {
            tools.schemas(dialect)?
        };
        if schemas.len() < tools.count() {
            let left_out = counted(tools.count() - schemas.len(), "tool");
            eprintln!("note: left out {left_out}: deprecated, draft, or a function whose handler is not compiled in");
        }
        let schemas = matimo::Value::from(schemas);
        output.result(&schemas, || format!("{schemas:#}"))
    }
}

/// A line for each run of tools that have one reason, as all those past a request's limit do.
fn warn(tools: &[NotStrict]) {
    for run in tools.chunk_by(|left, right| left.reason == right.reason) {
        let names: Vec<_> = run.iter().map(|it| it.tool.as_str()).collect();
        eprintln!("warning: not strict, as {}", printable(&format!("{}: {}", run[0].reason, names.join(", "))));
    }
}
