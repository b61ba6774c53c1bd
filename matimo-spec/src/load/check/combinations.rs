//! `requires_one_of`: the sets of arguments of which a call needs one.

use super::scope::Scope;
use crate::load::keys;
use crate::load::table::{Item, Table};
use crate::{Combination, nearest, validate};

pub(super) fn read(top: Table<'_>, scope: &Scope<'_>) -> Vec<Combination> {
    let tables = top.list("requires_one_of").filter_map(|item| item.table(&keys::COMBINATION));
    let combination = |table: Table<'_>| Combination {
        when: table
            .get("when")
            .into_iter()
            .flat_map(Item::map)
            .filter_map(|(_, item)| condition(item, scope))
            .collect(),
        required: table.list("required").filter_map(|item| scope.parameter(item)).collect(),
    };
    tables.map(combination).collect()
}

fn condition(item: Item<'_>, scope: &Scope<'_>) -> Option<(usize, Vec<serde_json::Value>)> {
    let Some(slot) = scope.slot(item.name).filter(|slot| scope.is_parameter(*slot)) else {
        let help = match nearest(item.name, scope.parameters().iter().map(|field| field.name.as_str())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "declare it under `parameters`".to_owned(),
        };
        item.error(format!("`{}` is not a parameter", item.name), help);
        return None;
    };
    let values = item.one_or_more().into_iter().map(|listed| {
        let mut value = listed.json();
        if validate::value(&scope.types, &scope.field(slot).schema, &mut value).is_err() {
            listed.error(format!("`{}` can't have the value {value}", item.name), "list values that fit the parameter");
        }
        value
    });
    Some((slot, values.collect()))
}
