//! Whether a call has one of the sets of arguments that its tool needs.

use serde_json::Value;

use super::Problem;
use crate::{Combination, Definition};

/// How many of the sets a message lists.
const MAX_LISTED: usize = 10;

/// Checks valid arguments against the tool's `requires_one_of`.
///
/// # Errors
/// What the sets that apply lack, if the arguments complete none of them.
pub fn combinations(definition: &Definition, slots: &[Option<Value>]) -> Result<(), Vec<Problem>> {
    let all = &definition.combinations;
    // An absent argument rules out no set: `required` says whether it is needed.
    let applies = |combination: &&Combination| {
        combination.when.iter().all(|(slot, values)| slots[*slot].as_ref().is_none_or(|given| values.contains(given)))
    };
    let is_given = |slot: &usize| slots[*slot].is_some() || definition.parameters[*slot].default_setting.is_some();
    let applying: Vec<_> = all.iter().filter(applies).collect();
    // A value that no set is for is left to its parameter's own schema.
    if applying.is_empty() || applying.iter().any(|combination| combination.required.iter().all(is_given)) {
        return Ok(());
    }
    let lacking = |combination: &&Combination| {
        let absent = combination.required.iter().filter(|slot| !is_given(slot));
        absent.map(|slot| format!("`{}`", definition.parameters[*slot].name)).collect::<Vec<_>>().join(" and ")
    };
    let choices: Vec<_> = applying.iter().take(MAX_LISTED).map(lacking).collect();
    let more = if applying.len() > MAX_LISTED { ", or others" } else { "" };
    Err(vec![Problem { path: String::new(), message: format!("the call also needs {}{more}", choices.join(", or ")) }])
}
