//! `[[budget]]`.

use std::collections::HashSet;
use std::ops::Range;

use matimo::Result;
use matimo::budget::Budget;
use matimo::tools::PACKS;
use matimo_spec::Definition;
use serde::Deserialize;
use toml::Spanned;

use super::Config;
use crate::selection::Selection;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BudgetSettings {
    name: Spanned<String>,
    period: Spanned<String>,
    calls: Option<u64>,
    sum: Option<String>,
    limit: Option<f64>,
    tools: Option<Vec<String>>,
    #[serde(default)]
    exclude: Vec<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    writes_only: bool,
    #[serde(default)]
    shared: bool,
}

impl BudgetSettings {
    /// Among all the packs' tools, some would match nearly any tag, or a glob such as `*_delete_*`.
    fn may_match_by_chance(&self) -> bool {
        match &self.tools {
            Some(globs) if globs.iter().any(|glob| glob != "*") => globs.iter().any(|glob| glob.starts_with('*')),
            _ => self.tags.iter().any(|tag| PACKS.iter().all(|(pack, _)| !pack.eq_ignore_ascii_case(tag))),
        }
    }
}

impl Config {
    /// Each budget, and the span of its name in the file.
    pub fn budgets(&self) -> Result<Vec<(Budget, Range<usize>)>> {
        let mut names = HashSet::new();
        let read = |settings: &BudgetSettings| Ok((self.budget(settings)?, settings.name.span()));
        match self.settings.budget.iter().find(|budget| !names.insert(budget.name.get_ref())) {
            Some(second) => {
                Err(self.error_at(second.name.span(), "another budget has this name", "rename one of them"))
            }
            None => self.settings.budget.iter().map(read).collect(),
        }
    }

    /// A misspelt tool or argument would turn a budget off. One file serves many commands, so a
    /// budget may name tools that this one has not loaded.
    pub fn check_budgets<'a>(
        &self,
        loaded: impl Iterator<Item = &'a Definition> + Clone,
        selection: &Selection,
    ) -> Result<()> {
        let all = self.budgets()?.into_iter().zip(&self.settings.budget);
        for ((budget, span), settings) in all.filter(|((budget, _), _)| budget.check(loaded.clone()).is_err()) {
            let mut tools = selection.in_nearby_folders();
            if !settings.may_match_by_chance() {
                tools.extend(PACKS.iter().flat_map(|(_, toolset)| toolset()).map(|tool| tool.definition().clone()));
            }
            tools.extend(loaded.clone().cloned());
            let help = "correct the budget; `matimo list` and `matimo show` give the tools' names and parameters";
            budget.check(&tools).map_err(|error| self.error_at(span, error.message(), help))?;
        }
        Ok(())
    }

    fn budget(&self, settings: &BudgetSettings) -> Result<Budget> {
        let BudgetSettings { name, period, calls, sum, limit, tools, exclude, tags, writes_only, shared } = settings;
        let Some(length) = humantime::parse_duration(period.get_ref()).ok().filter(|length| length.as_millis() > 0)
        else {
            return Err(self.error_at(
                period.span(),
                "this is not a period",
                "write one such as `30s`, `15m`, `1h` or `7d`",
            ));
        };
        let mut budget = match (calls, sum, limit) {
            (Some(calls), None, None) => Budget::calls(name.get_ref(), *calls, length),
            (None, Some(argument), Some(limit)) => Budget::sum(name.get_ref(), argument, *limit, length),
            _ => {
                let help = "write `calls = 20`, or `sum = \"amount\"` and `limit = 500`";
                return Err(self.error_at(name.span(), "a budget needs either `calls`, or `sum` and `limit`", help));
            }
        };
        budget = tools.iter().fold(budget, Budget::tools).exclude(exclude).tags(tags);
        budget.check_settings().map_err(|error| self.error_at(name.span(), error.message(), "correct the budget"))?;
        budget = if *writes_only { budget.writes_only() } else { budget };
        Ok(if *shared { budget.shared() } else { budget })
    }
}
