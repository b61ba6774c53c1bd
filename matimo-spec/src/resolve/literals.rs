//! Defaults and examples, which are kept as the validator would leave them.

use serde_json::Value;

use super::IssueKind;
use super::build::Builder;
use super::draft::Place;
use crate::Schema;
use crate::validate::{self, Problem};

/// A default takes in the defaults of the properties inside it, so its size can multiply at each level.
const MAX_DEFAULT_BYTES: usize = 64 << 10;

impl Builder<'_> {
    pub fn fit_literals(&mut self, schema: &mut Schema, default: Option<&(Value, Place)>, examples: &[(Value, Place)]) {
        let fitted = |builder: &Self, schema: &Schema, written: &Value| {
            let mut value = written.clone();
            if builder.is_final {
                validate::value(&builder.registry.types, schema, &mut value).map_err(|problems| reasons(&problems))?;
            }
            Ok(value)
        };
        if let Some((written, at)) = default {
            let value = fitted(self, schema, written).and_then(|value| match value.to_string().len() {
                ..=MAX_DEFAULT_BYTES => Ok(value),
                _ => Err(format!("is over {} KiB as JSON", MAX_DEFAULT_BYTES >> 10)),
            });
            let help = "give a value that fits, or remove the default";
            let refuse = |reason| self.report(IssueKind::Error, *at, format!("the default {reason}"), help);
            schema.default = value.map_err(refuse).ok();
        }
        for (written, at) in examples {
            match fitted(self, schema, written) {
                Ok(value) => schema.examples.push(value),
                Err(reason) => self.report(
                    IssueKind::InvalidExample,
                    *at,
                    format!("the example {reason}"),
                    "give a value that fits",
                ),
            }
        }
    }
}

/// The problems of a value, to follow its name in a sentence.
pub(crate) fn reasons(problems: &[Problem]) -> String {
    let reasons: Vec<_> = problems.iter().map(ToString::to_string).collect();
    let lead = match problems.first() {
        Some(first) if !first.path.is_empty() => "does not fit: ",
        _ => "",
    };
    format!("{lead}{}", reasons.join("; "))
}
