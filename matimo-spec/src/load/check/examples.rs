//! Sample calls, which are tried against the parameters.

use serde_json::{Map, Value};

use super::literals::typed_object;
use super::scope::Scope;
use crate::load::findings::Warning;
use crate::load::keys;
use crate::load::table::Table;
use crate::{Example, validate};

/// Each is checked against every parameter.
const MAX_EXAMPLES: usize = 200;

pub(super) fn read(top: Table<'_>, scope: &Scope<'_>) -> Vec<Example> {
    let mut items = top.list("examples");
    let tables = items.by_ref().take(MAX_EXAMPLES);
    let tables = tables.filter_map(|item| item.table(&keys::EXAMPLE));
    let examples = tables.map(|table| example(table, scope)).collect();
    if let Some(item) = items.next() {
        let message = format!("the tool has more than {MAX_EXAMPLES} examples");
        item.error(message, "keep the most telling ones");
    }
    examples
}

fn example(table: Table<'_>, scope: &Scope<'_>) -> Example {
    let findings = table.item.findings;
    let warn = |at, reason: String| {
        let message = format!("the example would be refused: {reason}");
        let help = "correct the example's `params`, or the parameters";
        findings.warn(Warning::InvalidExample, at, message, help);
    };
    let given = table.get("params").filter(|it| it.entries().is_some());
    let mut params = given.map_or(Value::Object(Map::new()), |given| {
        typed_object(&scope.types, given.node, scope.parameters(), &mut |why| warn(why.at, why.message))
    });
    // The other SDKs take credentials as arguments. Ours must not be compiled into a program.
    if let Value::Object(params) = &mut params {
        params.retain(|name, _| !scope.credentials.has(name));
    }
    for problem in validate::arguments(&scope.types, scope.parameters(), params.clone()).err().unwrap_or_default() {
        let name = problem.path.split(['.', '[']).next().unwrap_or_default();
        let around = given.unwrap_or(table.item).node;
        warn(around.get(name).unwrap_or(around).at, problem.to_string());
    }
    let name = table.text("name").or(table.text("description"));
    Example { name: name.unwrap_or_default().trim().to_owned(), params }
}
