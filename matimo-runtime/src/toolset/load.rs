//! Tools from files that are known only at run time.

use std::path::{Path, PathBuf};

use matimo_spec::Filter;
use matimo_spec::load::{self, Report, Severity};

use crate::error::{Error, ErrorCode, Result};
use crate::tool::Tool;
use crate::toolset::Toolset;

impl Toolset {
    /// Checks and loads the definitions under a folder. Any error fails the whole load, and all
    /// are reported together; warnings are logged. Function tools have no handler until one is
    /// [bound](Self::bind).
    pub fn load(root: impl AsRef<Path>) -> Result<Self> {
        Self::load_all([root])
    }

    /// Loads several folders, in which no name may occur twice. To let one folder replace
    /// another's tools, load each and use [`overlay`](Self::overlay).
    pub fn load_all(roots: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let roots: Vec<PathBuf> = roots.into_iter().map(|root| root.as_ref().to_owned()).collect();
        Self::from_report(load::check(&roots, &Filter::default()))
    }

    /// The tools that the checker passed, or its errors.
    pub fn from_report(report: Report) -> Result<Self> {
        let (errors, warnings): (Vec<_>, Vec<_>) =
            report.diagnostics.iter().partition(|diagnostic| diagnostic.severity == Severity::Error);
        if !errors.is_empty() {
            let rendered: Vec<_> = errors.iter().map(ToString::to_string).collect();
            let error = Error::new(ErrorCode::InvalidSchema, rendered.join("\n\n"));
            return Err(error.with_detail("diagnostics", serde_json::json!(errors)));
        }
        for warning in warnings {
            tracing::warn!(file = %warning.file.display(), line = warning.line, "{}", warning.message);
        }
        Ok(Self::from_distinct(report.tools.into_iter().map(|tool| Tool::new(tool.definition))))
    }
}

impl Tool {
    /// Checks one definition, given as YAML or JSON text.
    pub fn from_yaml(source: &str) -> Result<Self> {
        let tools = Toolset::from_report(load::check_source(Path::new("definition.yaml"), source))?;
        let tool = tools.list().next().cloned();
        tool.ok_or_else(|| Error::new(ErrorCode::InvalidSchema, "the text does not define a tool"))
    }
}
