//! `parameter_encoding`: values made from several arguments.

use matimo_spec::{Definition, EncodingFormat, Execution, Field};
use serde::Serializer;
use serde_json::Value;

use super::Values;
use super::pairs::Pairs;
use crate::error::Result;

/// The value of each encoding whose target the caller left out, by slot.
pub(crate) fn encode(definition: &Definition, slots: &[Option<Value>]) -> Result<Vec<(usize, Value)>> {
    let mut encoded = Vec::new();
    let Execution::Http(http) = &definition.execution else {
        return Ok(encoded);
    };
    for encoding in &http.encodings {
        let values = Values { definition, slots, encoded: &encoded, credentials: &[], masked: false };
        if values.argument(encoding.target).is_some() {
            continue;
        }
        let given = |slot: &usize| Some((values.parameter(*slot)?, values.argument(*slot)?));
        let sources: Vec<_> = encoding.sources.iter().filter_map(given).collect();
        let text = match encoding.format {
            EncodingFormat::JsonCompact => json_compact(&sources)?,
            EncodingFormat::UrlEncoded => url_encoded(&sources),
            #[cfg(feature = "mail")]
            EncodingFormat::MimeRfc2822Base64url => super::mail::message(&sources)?,
            #[cfg(not(feature = "mail"))]
            EncodingFormat::MimeRfc2822Base64url => unreachable!("`features::check` refuses the tool"),
        };
        encoded.push((encoding.target, text.into()));
    }
    Ok(encoded)
}

fn json_compact(sources: &[(&Field, &Value)]) -> Result<String> {
    let mut serializer = serde_json::Serializer::new(Vec::new());
    serializer.collect_map(sources.iter().map(|(field, value)| (&field.name, value)))?;
    Ok(String::from_utf8_lossy(&serializer.into_inner()).into_owned())
}

fn url_encoded(sources: &[(&Field, &Value)]) -> String {
    let mut text = String::new();
    let mut pairs = Pairs::form(&mut text);
    for (field, value) in sources {
        pairs.value(&field.name, value, field.style);
    }
    text
}
