//! The first step: from the caller's arguments to a valid value for each parameter.

use matimo_spec::{Definition, validate};
use serde_json::Value;

use super::invocation::Arguments;
use super::job::Job;
use crate::error::{Error, ErrorCode, Result};
use crate::{features, render, secret};

/// The most text that the arguments of one call may hold.
pub const MAX_ARGUMENT_BYTES: usize = 100 << 20;

impl Job {
    /// Settings are fetched here, since one may stand in for an argument that a rule must see.
    pub async fn validate(&mut self, arguments: Arguments) -> Result<()> {
        let definition = self.setup.tool.definition();
        features::check(definition)?;
        let mut slots = valid_slots(definition, arguments)?;
        self.credentials.fetch(&self.setup.lookup(), true).await?;
        for (slot, field) in slots.iter_mut().zip(&definition.parameters) {
            if let (None, Some(position)) = (&slot, field.default_setting) {
                *slot = Some(self.credentials.as_argument(definition, position, field)?);
            }
        }
        self.encoded = render::encode(definition, &slots)?;
        self.setup.call.set_slots(slots);
        Ok(())
    }
}

fn valid_slots(definition: &Definition, arguments: Arguments) -> Result<Vec<Option<Value>>> {
    let slots = match arguments {
        Arguments::Json(object) => validate::arguments(&definition.types, &definition.parameters, object),
        Arguments::Slots(mut slots) => {
            validate::slots(&definition.types, &definition.parameters, &mut slots).map(|()| slots)
        }
    };
    let slots = slots.and_then(|slots| validate::combinations(definition, &slots).map(|()| slots));
    let slots = slots.map_err(|problems| Error::validation(&definition.name, &problems))?;
    if slots.iter().flatten().map(size).sum::<usize>() > MAX_ARGUMENT_BYTES {
        let message = format!("the arguments for `{}` are over {} MiB", definition.name, MAX_ARGUMENT_BYTES >> 20);
        return Err(Error::new(ErrorCode::ValidationFailed, message));
    }
    for (field, argument) in definition.parameters.iter().zip(&slots) {
        if let Some(mask) = argument.as_ref().and_then(secret::mask_in_argument) {
            let problem = format!(
                "holds `{mask}`, which stands for text that was hidden from a reply; sending it would \
                 overwrite that text, so leave that part out or ask the user to make the change"
            );
            return Err(Error::invalid_parameter(&field.name, problem));
        }
    }
    Ok(slots)
}

/// About the size of this value as JSON.
fn size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(items) => items.iter().map(size).sum::<usize>() + 2,
        Value::Object(entries) => entries.iter().map(|(key, entry)| key.len() + size(entry)).sum::<usize>() + 2,
        _ => 4,
    }
}
