//! What each API accepts as a tool.

use std::collections::HashSet;
use std::sync::LazyLock;

use matimo_runtime::{Dialect, Tool, Toolset, Value, json};
use regex_lite::Regex;

const SHAPE: &str = "type description enum properties required additionalProperties items anyOf pattern format";
const FORMATS: &str = "date-time time date duration email hostname ipv4 ipv6 uuid";

static PARAMETER_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[a-zA-Z_][a-zA-Z0-9_]{0,63}$").unwrap());

pub struct Parts<'a> {
    /// The object with the name and description.
    pub head: &'a Value,
    pub input: &'a Value,
}

pub fn parts(dialect: Dialect, tool: &Value) -> Parts<'_> {
    let (head, input) = match dialect {
        Dialect::OpenAiChat => (&tool["function"], &tool["function"]["parameters"]),
        Dialect::OpenAiResponses => (tool, &tool["parameters"]),
        Dialect::Anthropic => (tool, &tool["input_schema"]),
        Dialect::Gemini => (tool, &tool["parametersJsonSchema"]),
        Dialect::Bedrock => (&tool["toolSpec"], &tool["toolSpec"]["inputSchema"]["json"]),
        _ => (tool, &tool["inputSchema"]),
    };
    Parts { head, input }
}

pub fn check(set: &Toolset) {
    for &dialect in Dialect::ALL {
        let name_rule = Regex::new(match dialect {
            Dialect::Anthropic => "^[a-zA-Z0-9_-]{1,128}$",
            Dialect::Gemini => "^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$",
            Dialect::Mcp => "^[a-zA-Z0-9_.-]{1,128}$",
            _ => "^[a-zA-Z0-9_-]{1,64}$",
        });
        let name_rule = name_rule.unwrap();
        let strict = set.strict_schemas(dialect).unwrap();
        let all: HashSet<_> = set.list().map(Tool::name).collect();
        let excused: HashSet<_> = strict.not_strict.iter().map(|it| it.tool.as_str()).collect();
        assert_eq!(excused == all, matches!(dialect, Dialect::Gemini | Dialect::Mcp));
        for (schemas, not_strict) in [(&set.schemas(dialect).unwrap(), all), (&strict.schemas, excused)] {
            assert_eq!(schemas.len(), set.count());
            for (tool, schema) in set.list().zip(schemas) {
                let Parts { head, .. } = parts(dialect, schema);
                let name = head["name"].as_str().unwrap();
                assert!(name_rule.is_match(name), "{dialect}: {name}");
                assert_eq!(set.find_for_model(name).unwrap().name(), tool.name());
                assert_eq!(head["strict"] == true, !not_strict.contains(tool.name()));
                check_tool(dialect, tool, schema);
            }
        }
        if matches!(dialect, Dialect::Anthropic | Dialect::Bedrock) {
            check_request_limits(strict.schemas.iter().map(|schema| parts(dialect, schema)));
        }
    }
}

fn check_tool(dialect: Dialect, tool: &Tool, schema: &Value) {
    let Parts { head, input } = parts(dialect, schema);
    let is_openai = matches!(dialect, Dialect::OpenAiChat | Dialect::OpenAiResponses);
    assert!(!head["description"].as_str().unwrap().trim().is_empty());
    assert_eq!(schema["type"] == "function", is_openai);
    assert!(dialect != Dialect::OpenAiResponses || head["strict"].is_boolean());
    if dialect == Dialect::Gemini && tool.definition().parameters.is_empty() {
        return assert!(input.is_null());
    }
    for root in [input].into_iter().chain(head.get("outputSchema")) {
        jsonschema::draft202012::meta::validate(root).unwrap_or_else(|error| panic!("{error}: {root}"));
        assert!(root["type"] == "object" && root.get("anyOf").is_none(), "{root}");
    }
    assert_eq!(input["properties"].as_object().unwrap().len(), tool.definition().parameters.len());
    for credential in &tool.definition().credentials {
        assert!(input["properties"].get(&credential.name).is_none());
    }
    let is_strict = head["strict"] == true;
    let more_keywords = match (is_strict, is_openai) {
        (false, _) => "default minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems",
        (true, true) => "$ref $defs minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems",
        (true, false) => "$ref $defs default minItems",
    };
    for node in nodes(input) {
        let holds = |is_kept: bool, rule: &str| assert!(is_kept, "{dialect}, {}: {rule}: {node}", tool.name());
        let is_known = |key: &String| SHAPE.split(' ').chain(more_keywords.split(' ')).any(|known| known == key);
        holds(node.as_object().unwrap().keys().all(is_known), "only known keywords");
        holds(!has_type(node, "array") || node["items"].is_object(), "an array has items");
        let is_format =
            |it: &str| FORMATS.split(' ').any(|known| known == it) || (it == "uri" && !(is_strict && is_openai));
        holds(node["format"].as_str().is_none_or(is_format), "only known formats");
        for (name, property) in properties(node) {
            holds(PARAMETER_NAME.is_match(name), "portable names");
            holds(["type", "anyOf", "$ref"].iter().any(|key| property.get(key).is_some()), "a parameter has a type");
            holds(!(is_strict && is_openai) || is_required(node, name), "every key is required");
        }
        if let Some(reference) = node["$ref"].as_str() {
            holds(node.as_object().unwrap().len() == 1, "nothing stands beside a reference");
            holds(input.pointer(&reference[1..]).is_some(), "a reference points to a type");
            holds(is_openai || !leads_to(input, node, reference, 20), "no type is recursive");
        } else if is_strict {
            holds(node.get("type").is_some() != node.get("anyOf").is_some(), "either a type or variants");
            holds(!has_type(node, "object") || node["additionalProperties"] == false, "objects are closed");
            let choices = node["enum"].as_array().map_or(&[][..], Vec::as_slice);
            holds(choices.iter().all(|it| !it.is_array() && !it.is_object()), "enums are of scalars");
            holds(choices.is_empty() || has_type(node, "null") == choices.contains(&Value::Null), "null is listed");
            holds(is_openai || node["minItems"].as_u64().is_none_or(|least| least <= 1), "minItems is 0 or 1");
        }
    }
}

fn check_request_limits<'a>(tools: impl Iterator<Item = Parts<'a>>) {
    let strict: Vec<_> = tools.filter(|tool| tool.head["strict"] == true).collect();
    let nodes: Vec<_> = strict.iter().flat_map(|tool| nodes(tool.input)).collect();
    let optional = nodes.iter().flat_map(|node| properties(node).filter(|(name, _)| !is_required(node, name))).count();
    let unions = nodes.iter().filter(|node| node["type"].is_array() || node["anyOf"].is_array()).count();
    assert!(strict.len() <= 20 && optional <= 24 && unions <= 16, "{} {optional} {unions}", strict.len());
}

/// Whether the type that `from` refers to holds this reference, within so many steps.
fn leads_to(root: &Value, from: &Value, reference: &str, steps: usize) -> bool {
    let Some(target) = from["$ref"].as_str().and_then(|to| root.pointer(&to[1..])).filter(|_| steps > 0) else {
        return false;
    };
    nodes(target).into_iter().any(|node| node["$ref"] == reference || leads_to(root, node, reference, steps - 1))
}

/// The schema and every schema inside it.
fn nodes(schema: &Value) -> Vec<&Value> {
    let inner = (properties(schema).map(|(_, property)| property))
        .chain(schema["$defs"].as_object().into_iter().flat_map(|types| types.values()))
        .chain(schema["anyOf"].as_array().into_iter().flatten())
        .chain([&schema["items"], &schema["additionalProperties"]]);
    [schema].into_iter().chain(inner.filter(|it| it.is_object()).flat_map(nodes)).collect()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn lists(list: &Value, name: &str) -> bool {
    list.as_array().is_some_and(|names| names.contains(&json!(name)))
}

fn is_required(object: &Value, name: &str) -> bool {
    lists(&object["required"], name)
}

fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name || lists(&schema["type"], name)
}
