//! The keywords of a schema that hold no other schema, as descriptions really spell them.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use crate::json::Json;
use crate::{prose, yaml};

/// Marks bytes. They are a file in a multipart body, but in JSON only text can stand.
pub const FILE_FORMAT: &str = "x-file";
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];
const BOUNDS: [&str; 8] =
    ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"];
/// The limits that a definition has no key for.
const UNCHECKED: [&str; 9] = [
    "uniqueItems",
    "contains",
    "prefixItems",
    "multipleOf",
    "minProperties",
    "maxProperties",
    "propertyNames",
    "dependentRequired",
    "not",
];
const MAX_CHOICES: usize = 500;
const MAX_VALUE_BYTES: usize = 200;

/// The names of the types that a schema allows; none if one of them means nothing.
pub fn types(node: &Json, notes: &mut IndexSet<String>) -> Vec<&'static str> {
    let written = match &node["type"] {
        Json::Null => &[],
        Json::Array(names) => &names[..],
        name => std::slice::from_ref(name),
    };
    let known = written.iter().map(|name| {
        let name =
            if name.is_null() { "null".to_owned() } else { name.to_text().unwrap_or_else(|| name.kind().to_owned()) };
        let word = name.trim().to_ascii_lowercase();
        let known = TYPES.into_iter().find(|known| *known == word || *known == "string" && word == "file");
        known.ok_or_else(|| format!("a schema's `type: {name:.40}` is not valid, and is ignored"))
    });
    known.collect::<Result<_, _>>().map_err(|note| notes.insert(note)).unwrap_or_default()
}

/// Adds the keywords that matter only in a request.
pub fn constraints(node: &Json, out: &mut IndexMap<&str, Json>, notes: &mut IndexSet<String>) {
    for keyword in BOUNDS.into_iter().filter(|keyword| !node[keyword].is_null()) {
        let bound = match &node[keyword] {
            Json::Number(number) => Some(number.clone()),
            other => other.as_str().and_then(|text| text.parse().ok()),
        };
        match (bound, node[keyword].as_bool()) {
            // One too large to be exact stands for "no bound", as a least length of 0 does.
            (Some(bound), _) if bound.as_f64().is_some_and(|it| it.abs() >= 2f64.powi(53)) => {}
            (Some(bound), _) if bound.as_u64() == Some(0) && matches!(keyword, "minLength" | "minItems") => {}
            (Some(bound), _) => {
                let whole = bound.as_f64().filter(|float| float.fract() == 0.0).map(|float| (float as i64).into());
                out.insert(keyword, Json::Number(whole.unwrap_or(bound)));
            }
            (None, Some(flag)) if keyword.starts_with("exclusive") => drop(out.insert(keyword, Json::flag(flag))),
            _ => {
                let value = node[keyword].to_text().unwrap_or_else(|| node[keyword].kind().to_owned());
                notes.insert(format!("a schema's `{keyword}: {value:.40}` is not valid, and is ignored"));
            }
        }
    }
    out.insert("pattern", node["pattern"].as_str().filter(|source| is_checkable(source)).into());
    let example = [&node["example"]].into_iter().chain(node["examples"].items()).find(|it| is_short_scalar(it));
    out.insert("example", example.cloned().into());
}

/// Adds what a schema says that a definition leaves to the service.
pub fn annotate(text: &mut String, schema: &Json, is_request: bool) {
    // A definition's own `default` would be sent, and overwrite what an update leaves out.
    let default = schema["default"].to_text().filter(|default| (1..=MAX_VALUE_BYTES).contains(&default.len()));
    if let Some(default) = default.filter(|_| is_request && !text.to_lowercase().contains("default")) {
        prose::append(text, &format!("The service's default is `{}`.", prose::one_line(&default)));
    }
    if is_request {
        describe_limits(text, schema);
    }
    if schema["deprecated"].is_true() && !text.to_lowercase().contains("deprecated") {
        prose::append(text, "Deprecated.");
    }
}

/// Adds the limits on a value that only the service checks.
pub fn describe_limits(text: &mut String, schema: &Json) {
    // The description of a nullable value replaces that of its one form.
    let schema = match schema["anyOf"].items() {
        [form, null] if null["type"].as_str() == Some("null") && !text.is_empty() => form,
        _ => schema,
    };
    let pattern = schema["pattern"].as_str().filter(|source| source.len() <= prose::PARAMETER);
    if let Some(source) = pattern.filter(|source| !is_checkable(source)) {
        prose::append(text, &format!("Must match `{}`.", prose::one_line(source)));
    }
    let mut limits = Vec::new();
    for keyword in UNCHECKED {
        let value = &schema[keyword];
        // Every key is text, whether or not a schema says so.
        let says_nothing = keyword == "propertyNames" && value.entries().all(|(key, _)| key == "type");
        if value.is_null() || value.as_bool() == Some(false) || says_nothing {
            continue;
        }
        let written = yaml::flow(value);
        limits.push(match written.len() <= MAX_VALUE_BYTES && !written.contains("$ref") {
            true => format!("`{keyword}: {written}`"),
            false => format!("`{keyword}`"),
        });
    }
    if !limits.is_empty() {
        prose::append(text, &format!("The service checks {}.", limits.join(", ")));
    }
}

/// Taken as it stands, JavaScript's `/^a$/` would refuse every value.
fn is_checkable(pattern: &str) -> bool {
    pattern.len() <= prose::PARAMETER && !pattern.starts_with("/^") && matimo_spec::Pattern::new(pattern).is_ok()
}

fn is_short_scalar(value: &Json) -> bool {
    value.to_text().is_some_and(|text| text.len() <= MAX_VALUE_BYTES)
}

pub fn is_nullable(node: &Json) -> bool {
    node["nullable"].is_true() || node["x-nullable"].is_true()
}

pub fn is_file(node: &Json) -> bool {
    node["type"].as_str() == Some("file")
        || node["format"].as_str() == Some("binary")
        || !node["contentMediaType"].is_null() && node["contentEncoding"].is_null()
}

pub fn format(node: &Json) -> Option<&str> {
    let is_hint = |format: &&str| format.len() <= 40 && *format != "integer";
    is_file(node).then_some(FILE_FORMAT).or(node["format"].as_str().filter(is_hint))
}

/// The listed values in the schema's own type, unless there are too many or one can't be had in it.
pub fn choices(node: &Json, types: &[&str]) -> Json {
    let listed = node["enum"].items();
    let is_only = |wanted: &str| types.iter().filter(|name| **name != "null").eq([&wanted]);
    let conform = |choice: &Json| match choice {
        Json::Null => Some(Json::Null),
        // Unquoted YAML has already lost the spelling of a number such as 1.10.
        Json::Number(number) if is_only("string") && number.is_f64() => None,
        _ if !is_short_scalar(choice) || is_only("array") || is_only("object") => None,
        _ if is_only("string") => choice.to_text().map(Json::String),
        _ if is_only("boolean") => choice.as_bool().map(Json::Bool),
        _ if is_only("integer") || is_only("number") => choice.to_text()?.parse().ok().map(Json::Number),
        _ => Some(choice.clone()),
    };
    let mut seen = HashSet::new();
    let distinct = listed.iter().filter(|choice| seen.insert((choice.kind(), choice.to_text()))).map(conform);
    distinct.collect::<Option<Json>>().filter(|_| listed.len() <= MAX_CHOICES).unwrap_or_default().unless_empty()
}
