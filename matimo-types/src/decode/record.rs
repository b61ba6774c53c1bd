//! An object's entries into a struct's fields.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::union::is_same_json;
use super::{Decoding, Fill, JsonText};
use crate::data::{Place, Slot, Slots};
use crate::keys::{Key, Role, Table};
use crate::misfit::Misfit;

impl Decoding {
    pub(super) fn fill_record<'de, A: MapAccess<'de>>(
        &mut self,
        keys: &'static str,
        fields: &mut dyn Slots,
        mut entries: A,
    ) -> Result<(), A::Error> {
        let table = Table::of(keys);
        let needs_unknown = table.others.is_some() || self.strict;
        let mut find = FindKey { table: &table, expected: 0, needs_unknown, unknown: String::new() };
        let (mut constants, mut others) = (0_u64, Vec::new());
        let bit = |constant: &Key| 1_u64 << (constant.index % 64);
        while let Some(found) = entries.next_key_seed(&mut find)? {
            let found = found.map(|position| &table.named[position]);
            let filled = match found {
                Some(key @ &Key { role: Role::Const { json, is_required }, .. }) => {
                    constants |= bit(key);
                    let given = entries.next_value_seed(JsonText { is_text: self.is_text })?;
                    match is_same_json(json, &given) || (!is_required && given == "null") {
                        true => Ok(()),
                        false => Err(self.fail(Misfit::new(format_args!("must be {json}")))),
                    }
                }
                Some(key) => entries.next_value_seed(Fill { slot: fields.slot(key.index), decoding: self }),
                None if table.others.is_some() => entries
                    .next_value_seed(JsonText { is_text: self.is_text })
                    .map(|json| others.push((find.unknown.clone(), json))),
                None if self.strict => Err(self.fail(unknown_key(&table))),
                None => {
                    self.search.cost.ignored += 1;
                    entries.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            if let Err(error) = filled {
                let name = found.map_or(find.unknown.as_str(), |key| key.name);
                return Err(self.leave(error, |misfit| misfit.under_key(name)));
            }
        }
        let is_missing = |key: &&Key| match key.role {
            Role::Const { .. } => constants & bit(key) == 0,
            _ => !fields.slot(key.index).is_filled(),
        };
        if let Some(key) = table.required.iter().find(is_missing) {
            return Err(self.fail(Misfit::new("is required, but is missing").under_key(key.name)));
        }
        let Some(index) = table.others else { return Ok(()) };
        self.fill_others(fields.slot(index), others).map_err(|misfit| self.fail(misfit))
    }

    /// Fills a struct's last field with the entries that none of the others took.
    fn fill_others(&mut self, field: &mut dyn Slot, entries: Vec<(String, Cow<'_, str>)>) -> Result<(), Misfit> {
        let mut filled = Ok(());
        field.fill(&mut |place| {
            filled = match place {
                Place::Map(keys, values) => entries.iter().try_for_each(|(key, json)| {
                    keys.push(key.clone());
                    self.fill_from_text(json, values).map_err(|misfit| misfit.under_key(key))
                }),
                place => {
                    let pairs: Vec<_> =
                        entries.iter().map(|(key, json)| format!("{}:{json}", Value::from(&**key))).collect();
                    self.read_text(place, &format!("{{{}}}", pairs.join(","))).map(drop)
                }
            };
            filled.is_ok()
        });
        filled
    }
}

#[cold]
fn unknown_key(table: &Table) -> Misfit {
    let names: Vec<_> = table.named.iter().map(|key| key.name).collect();
    Misfit::new(format_args!("is an unknown field; expected one of {names:?}"))
}

/// Finds a key's position among a struct's.
struct FindKey<'a> {
    table: &'a Table,
    expected: usize,
    needs_unknown: bool,
    /// If it is needed, the last key that the struct didn't have.
    unknown: String,
}

impl<'de> DeserializeSeed<'de> for &mut FindKey<'_> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Option<usize>, D::Error> {
        from.deserialize_str(self)
    }
}

impl Visitor<'_> for &mut FindKey<'_> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    #[inline]
    fn visit_str<E>(self, name: &str) -> Result<Option<usize>, E> {
        let found = self.table.position(name, self.expected);
        match found {
            Some(position) => self.expected = position + 1,
            None if self.needs_unknown => name.clone_into(&mut self.unknown),
            None => {}
        }
        Ok(found)
    }
}
