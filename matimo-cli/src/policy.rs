//! The Cedar policy of the commands that call tools.

use std::path::PathBuf;

use matimo::{Call, Decision, Result, Toolset, Value, json};
use matimo_policy::policy::Policy;
use matimo_spec::load::Report;

use crate::config::Config;
use crate::selection::Selection;

#[derive(clap::Args)]
pub struct PolicyFlag {
    /// A file of Cedar policies that decide every call
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

impl PolicyFlag {
    /// The file that the flag names, or else `matimo.toml`.
    pub fn file(&self, config: &Config) -> Option<PathBuf> {
        self.policy.clone().or_else(|| Some(config.folder().join(config.settings.policy.as_ref()?)))
    }

    /// The policy for the chosen `tools`.
    pub fn load(&self, config: &Config, selection: &Selection, tools: &Toolset) -> Result<Option<Policy>> {
        let Some(file) = self.file(config) else { return Ok(None) };
        // A filter may be there to leave out a broken file.
        let mut known = unfiltered(selection).and_then(|all| all.toolset().ok()).unwrap_or_default();
        known.extend(tools.iter().cloned());
        Ok(Some(Policy::load(file, &known)?.environment(config.settings.environment.as_deref().unwrap_or_default())))
    }

    /// Adds the policy's mistakes to the report on the chosen tools.
    pub fn check(&self, config: &Config, selection: &Selection, report: &mut Report) -> Result<()> {
        let Some(file) = self.file(config) else { return Ok(()) };
        let Some(mut all) = unfiltered(selection).and_then(|all| all.report().ok()).filter(|all| !all.has_errors())
        else {
            return Ok(matimo_cedar::check_file(&file, report)?);
        };
        all.diagnostics.clear();
        matimo_cedar::check_file(&file, &mut all)?;
        report.diagnostics.append(&mut all.diagnostics);
        Ok(())
    }
}

/// A policy may also name the tools that `--only` and `--exclude` left out.
fn unfiltered(Selection { roots, packs, only, exclude }: &Selection) -> Option<Selection> {
    let is_filtered = !only.is_empty() || !exclude.is_empty();
    is_filtered.then(|| Selection { roots: roots.clone(), packs: packs.clone(), ..Selection::default() })
}

/// What a dry run says of the call: as JSON, and as a line for a person.
pub async fn explain<O, P>(call: Call<O, P>) -> Result<(Value, String)> {
    let call = call.decide().await?;
    // The policies have let a call through if it reached a budget.
    let policies = call.annotation("policies").filter(|_| call.annotation("budget").is_none());
    let policies: Vec<String> = serde_json::from_value(policies.unwrap_or(json!([])))?;
    let (outcome, reason) = match call.decision() {
        Some(Decision::Deny(reason)) => ("denied", Some(reason)),
        Some(Decision::Ask(reason)) => ("requires approval", Some(reason)),
        _ => ("allowed", None),
    };
    let because = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    let by = if policies.is_empty() { String::new() } else { format!(" (policy {})", policies.join(", ")) };
    Ok((
        json!({"outcome": outcome, "reason": reason, "policies": policies}),
        format!("Decision: {outcome}{because}{by}"),
    ))
}
