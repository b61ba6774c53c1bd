//! The input schemas of MCP servers as parameters.

use matimo_openapi::mcp::{self, Provider, Server};
use serde_json::{Value, json};

use crate::support::{written, yaml};

#[track_caller]
fn parameters(input: &str) -> Value {
    let provider = Provider::new(&Server { command: vec!["shop-server".to_owned()], ..Server::default() });
    let listed = json!({"name": "stock", "description": "Counts.", "inputSchema": yaml(input)});
    let import = mcp::import(&provider, &[listed], &[]).unwrap();
    written(&import.tools[0])["parameters"].take()
}

#[test]
fn what_only_the_server_can_check_is_left_to_it() {
    for (schema, expected) in [
        ("{type: string, format: binary}", "{type: string}"),
        ("{type: array, items: {type: string, format: binary}}", "{type: array, items: {type: string}}"),
        ("{type: string, pattern: '/^a$/'}", "{type: string, description: 'Must match `/^a$/`.'}"),
        (r"{type: string, pattern: '\p{L}'}", r"{type: string, description: 'Must match `\p{L}`.'}"),
        ("{type: array, uniqueItems: true}", "{type: array, description: 'The service checks `uniqueItems: true`.'}"),
    ] {
        let found = parameters(&format!("{{type: object, properties: {{p: {schema}}}}}"));
        assert_eq!(found["p"], yaml(expected), "{schema}");
    }
}

#[test]
fn a_default_of_one_form_is_not_sent_with_another() {
    let found = parameters(
        "{type: object, oneOf: [
            {properties: {a: {type: integer, default: 1}, both: {type: integer, default: 3}}},
            {properties: {b: {type: integer, default: 2}, both: {type: integer, default: 3}}}]}",
    );
    assert_eq!(found, yaml("{a: {type: integer}, b: {type: integer}, both: {type: integer, default: 3}}"));
}
