//! Work on a whole set of tools, in the library and through the CLI, as the set grows.

use std::path::Path;
use std::process::Command;

use matimo::{Dialect, Toolset};

use super::TEN_TIMES;
use crate::measure::{self, Unit, alternate, column, row, seconds};
use crate::programs::{Programs, Tools};
use crate::{Result, mock};

const ROUNDS: usize = 11;

pub fn run(programs: &Programs, mock: &str) -> Result<()> {
    let roots = [Tools::None, Tools::Some, Tools::TenTimes].map(|tools| programs.root(tools));
    let rows = |work: &str, unit, samples: &[Vec<f64>]| {
        let (some, many) = (programs.count, programs.count * 10);
        row(&format!("{work}, {many} tools; {some}"), unit, &samples[2], &samples[1], TEN_TIMES);
    };
    rows("`Toolset::load`", Unit::Seconds, &alternate(ROUNDS, 3, |size| seconds(|| Ok(Toolset::load(&roots[size])?)))?);
    // Each is timed on a set that has just been loaded, so that nothing is cached.
    let on_new_set = |work: fn(&Toolset) -> Result<usize>| {
        alternate(ROUNDS, 3, |size| {
            let tools = Toolset::load(&roots[size])?;
            seconds(|| work(&tools))
        })
    };
    rows(
        "Schemas for MCP as values, then serialized",
        Unit::Seconds,
        &on_new_set(|tools| Ok(serde_json::to_string(&tools.schemas(Dialect::Mcp)?)?.len()))?,
    );
    rows("Schemas for MCP as text", Unit::Seconds, &on_new_set(|tools| Ok(tools.schemas_json(Dialect::Mcp)?.len()))?);
    rows("First search", Unit::Seconds, &on_new_set(|tools| Ok(tools.search("list archived invoices").len()))?);
    let sets = roots.iter().map(Toolset::load).collect::<matimo::Result<Vec<_>>>()?;
    rows(
        "Later searches",
        Unit::Seconds,
        &alternate(101, 3, |size| seconds(|| Ok(sets[size].search("update a ticket comment"))))?,
    );

    let cli = programs.cli()?;
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tools");
    for arguments in [
        &["check"][..],
        &["search", "invoices"],
        &["schema", "--dialect", "mcp"],
        &["expand"],
        &["run", "post_message", "channel=a"],
    ] {
        let usages = alternate(ROUNDS, 3, |size| {
            let mut command = Command::new(&cli);
            command.args(arguments).arg("--tools").arg(&roots[size]).arg("--tools").arg(&own);
            measure::run(
                command.env("MOCK_URL", mock).env("MOCK_TOKEN", mock::TOKEN).stderr(std::process::Stdio::null()),
            )
        })?;
        let walls: Vec<_> = usages.iter().map(|usages| column(usages, |usage| usage.wall)).collect();
        rows(&format!("`matimo {}`", arguments[0]), Unit::Seconds, &walls);
        if arguments[0] == "run" {
            row(&format!("`matimo run`, {} tools; 1", programs.count), Unit::Seconds, &walls[1], &walls[0], None);
        }
    }
    Ok(())
}
