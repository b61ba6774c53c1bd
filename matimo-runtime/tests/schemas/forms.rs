//! Particular definitions, and exactly what they become.

use matimo_runtime::{Dialect, ErrorCode, Tool, json};
use matimo_spec::Definition;

use crate::{offered, rules, set_of};

/// A tool that sends its parameters as a body.
fn tool(name: &str, parameters: &str) -> Tool {
    let mut definition = Tool::from_yaml(&format!(
        "name: t\ndescription: Does it.\nparameters: {{{parameters}}}\n\
         execution: {{type: http, method: POST, url: 'http://127.0.0.1/', headers: {{X-Key: '{{API_KEY}}'}}}}"
    ))
    .unwrap_or_else(|error| panic!("{error}"))
    .definition()
    .clone();
    definition.name = name.to_owned();
    offered(definition)
}

fn numbered(count: usize, parameters: &str) -> Vec<Tool> {
    let definition = tool("t", parameters).definition().clone();
    let numbered = |number| {
        let mut copy = definition.clone();
        copy.name = format!("t{number}");
        offered(copy)
    };
    (0..count).map(numbered).collect()
}

#[test]
fn each_dialect_wraps_the_same_schema() {
    let tool = tool("t", "q: {type: string, required: true}");
    let input = json!({
        "type": "object", "properties": {"q": {"type": "string"}}, "required": ["q"], "additionalProperties": false,
    });
    let hints = json!({"readOnlyHint": false, "destructiveHint": true, "idempotentHint": false, "openWorldHint": true});
    let expected = [
        json!({"type": "function", "function": {"name": "t", "description": "Does it.", "parameters": input}}),
        json!({"type": "function", "name": "t", "description": "Does it.", "parameters": input, "strict": false}),
        json!({"name": "t", "description": "Does it.", "input_schema": input}),
        json!({"name": "t", "description": "Does it.", "parametersJsonSchema": input}),
        json!({"toolSpec": {"name": "t", "description": "Does it.", "inputSchema": {"json": input}}}),
        json!({"name": "t", "description": "Does it.", "inputSchema": input, "annotations": hints}),
    ];
    assert_eq!(Dialect::ALL.iter().map(|dialect| tool.schema(*dialect)).collect::<Vec<_>>(), expected);
}

#[test]
fn a_strict_form_describes_what_it_has_no_keyword_for() {
    let tool = tool("t", "n: {type: integer, min: 1, default: 5, description: Count.}, s: {type: string, enum: [a]}");
    let properties = |dialect| rules::parts(dialect, &tool.strict_schema(dialect).unwrap()).input["properties"].clone();
    let openai = json!({
        "n": {"type": ["integer", "null"], "minimum": 1, "description": "Count. (default: 5; null to leave it out)"},
        "s": {"type": ["string", "null"], "enum": ["a", null], "description": "(null to leave it out)"},
    });
    assert_eq!(properties(Dialect::OpenAiChat), openai);
    let anthropic = json!({
        "n": {"type": "integer", "default": 5, "description": "Count. (minimum: 1)"},
        "s": {"type": "string", "enum": ["a"]},
    });
    assert_eq!(properties(Dialect::Anthropic), anthropic);
}

#[test]
fn a_tool_that_cannot_be_strict_says_why() {
    let many = (0..1_000).map(|number| format!("v{number}")).collect::<Vec<_>>().join(",");
    let deep =
        (0..10).fold("{type: string}".to_owned(), |inner, _| format!("{{type: object, properties: {{a: {inner}}}}}"));
    let cases = [
        ("a: {type: object}", "`a` is free-form JSON"),
        ("a: {type: array}", "`a[]` is free-form JSON"),
        ("a: {type: object, properties: {due: {type: string, nullable: true}}}", "`a.due` tells `null` from"),
        (&format!("a: {{type: string, enum: [{many}]}}"), "at most 1000 enum values"),
        (&format!("a: {deep}"), "at most 10 levels"),
    ];
    for (parameters, reason) in cases {
        let tool = tool("t", parameters);
        assert!(tool.strict_schema(Dialect::OpenAiResponses).unwrap_err().message().contains(reason));
        let strict = set_of([tool.clone()]).strict_schemas(Dialect::OpenAiResponses).unwrap();
        assert!(strict.not_strict[0].reason.contains(reason));
        assert_eq!(strict.schemas, [tool.schema(Dialect::OpenAiResponses)]);
    }
    // Here `null` has only one meaning.
    assert!(tool("t", "a: {type: string, nullable: true, required: true}").strict_schema(Dialect::OpenAiChat).is_ok());
    assert!(tool("t", "a: {type: string, nullable: true}").strict_schema(Dialect::Anthropic).is_ok());
}

#[test]
fn anthropic_shares_its_limits_among_a_requests_tools() {
    let cases = [
        ("", 20),
        ("a: {type: string}, b: {type: string}", 12),
        ("a: {type: string, nullable: true, required: true}", 16),
    ];
    for (parameters, most) in cases {
        let strict = set_of(numbered(30, parameters)).strict_schemas(Dialect::Anthropic).unwrap();
        assert_eq!((strict.not_strict.len(), &strict.not_strict[0].tool), (30 - most, &format!("t{most}")));
    }
}

#[test]
fn too_many_tools_are_refused() {
    for (dialect, most) in [(Dialect::OpenAiChat, 128), (Dialect::Gemini, 512)] {
        assert_eq!(set_of(numbered(most, "")).schemas(dialect).unwrap().len(), most);
        let error = set_of(numbered(most + 1, "")).schemas(dialect).unwrap_err();
        assert!(error.code() == ErrorCode::InvalidSchema && error.message().contains(&most.to_string()));
    }
}

#[test]
fn a_tools_alias_never_reaches_another_tool() {
    let dotted = tool("a.b", "");
    let alias = dotted.name_for_model(Dialect::OpenAiChat).into_owned();
    assert_eq!((&*alias, &*dotted.name_for_model(Dialect::Mcp)), ("a_b_108bf50c", "a.b"));
    rules::check(&set_of([dotted.clone(), tool("a_b", ""), tool("a b", "")]));
    let error = set_of([dotted, tool(&alias, "")]).schemas(Dialect::OpenAiChat).unwrap_err();
    assert!(error.message().contains("rename one"));
}

#[test]
fn parameters_get_aliases_at_every_depth() {
    let tool = tool(
        "t",
        "$top: {type: integer}, top: {type: integer}, \
         list: {type: array, default: [{Sent<: a}], items: {type: object, properties: {Sent<: {type: string}}}}",
    );
    let properties = &tool.input_schema_for_model()["properties"];
    assert_eq!(properties["top_1"]["description"], "(also called `$top`)");
    assert_eq!(properties["list"]["default"], json!([{"Sent_lt": "a"}]));
    assert!(tool.input_schema()["properties"].get("$top").is_some());
    let real = json!({"$top": 1, "top": 2, "list": [{"Sent<": "b"}]});
    for list in [json!([{"Sent_lt": "b"}]), json!(r#"[{"Sent_lt": "b"}]"#), json!([{"Sent<": "b"}])] {
        assert_eq!(tool.arguments_from_model(json!({"top_1": 1, "top": 2, "list": list})), real);
    }
    let both = json!({"top_1": 1, "$top": 2});
    assert_eq!(tool.arguments_from_model(both.clone()), both);
}

#[test]
fn only_mcps_output_schema_is_loosened() {
    let state = json!({"type": "string", "enum": ["open"]});
    let declared =
        json!({"type": "array", "items": {"type": "object", "properties": {"state": state}, "required": ["state"]}});
    let output = Some(matimo_spec::Schema::from_json_schema(&declared).0);
    let mut definition = Definition::default();
    definition.output = output;
    let tool = Tool::new(definition);
    assert_eq!(tool.output_schema(), Some(declared));
    let item = json!({"type": ["object", "null"], "properties": {"state": {"type": ["string", "null"]}}});
    let loosened = json!({"type": "object", "properties": {"result": {"type": ["array", "null"], "items": item}}});
    assert_eq!(tool.schema(Dialect::Mcp)["outputSchema"], loosened);
}
