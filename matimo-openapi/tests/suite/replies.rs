//! Output schemas and paging.

use matimo_openapi::Options;
use serde_json::Value;

use crate::support::*;

fn replying(parameter: &str, headers: &str, schema: &str) -> String {
    format!(
        "paths: {{/a: {{get: {{parameters: [{{in: query, name: {parameter}}}], responses: {{
            '404': {{content: {{application/json: {{schema: {{type: string}}}}}}}},
            2XX: {{headers: {headers}, content: {{text/csv: {{}}, application/json: {{schema: {schema}}}}}}}}}}}}}}}"
    )
}

#[test]
fn paging_is_added_where_the_description_shows_it() {
    let list = |more: &str| format!("{{properties: {{a/b: {{type: array}}, {more}}}}}");
    for (parameter, headers, schema, expected) in [
        ("page", "{link: {}}", "{type: array}".to_owned(), "{type: link}"),
        (
            "page",
            "{link: {}}",
            "{anyOf: [{items: {type: string}}, {items: {type: integer}}]}".to_owned(),
            "{type: link}",
        ),
        ("page", "{Link: {}}", list("total: {type: integer}"), "{type: link, items: /a~1b}"),
        ("page", "{}", list("next_page_uri: {type: string}"), "{type: next_url, items: /a~1b, next: /next_page_uri}"),
        (
            "pageToken",
            "{}",
            list("nextPageToken: {type: string}, has_more: {type: boolean}"),
            "{type: cursor, items: /a~1b, next: /nextPageToken, parameter: page_token, has_more: /has_more}",
        ),
        (
            "after",
            "{}",
            list("last_id: {type: string}, has_more: {type: boolean}"),
            "{type: cursor, items: /a~1b, next: /last_id, parameter: after, has_more: /has_more}",
        ),
        (
            "starting_after",
            "{}",
            "{properties: {data: {items: {properties: {id: {type: string}}}}, has_more: {type: boolean}}}".to_owned(),
            "{type: cursor, items: /data, last_item: /id, parameter: starting_after, has_more: /has_more}",
        ),
        (
            "cursor",
            "{}",
            list("meta: {properties: {next_cursor: {type: string}}}"),
            "{type: cursor, items: /a~1b, next: /meta/next_cursor, parameter: cursor}",
        ),
        (
            "offset, schema: &n {type: integer}}, {in: query, name: limit, schema: *n",
            "{}",
            "{type: array}".to_owned(),
            "{type: offset, parameter: offset}",
        ),
        ("offset, schema: {type: integer}", "{}", "{type: array}".to_owned(), "null"),
        ("after", "{}", list("has_more: {type: boolean}"), "null"),
        ("page", "{}", list("nextPageToken: {type: string}"), "null"),
        ("page", "{}", "{type: array}".to_owned(), "null"),
    ] {
        assert_eq!(only(&replying(parameter, headers, &schema))["execution"]["pagination"], yaml(expected), "{schema}");
    }
}

#[test]
fn an_output_has_no_write_only_fields_and_no_constraints() {
    let schema = "{required: [id, any], properties: {id: {type: integer, minimum: 1, readOnly: true}, pin: {writeOnly: true}, any: {}}}";
    let tool = only(&replying("q", "{}", schema));
    assert_eq!(
        tool["output_schema"],
        yaml("{type: object, properties: {id: {type: integer, required: true}, any: {type: any}}}")
    );
    assert_eq!(tool["execution"]["headers"]["Accept"], "application/json");
}

#[test]
fn a_reply_can_be_typed_to_its_top_level_or_not_at_all() {
    let schema = "{items: {properties: {id: {type: integer}, owner: {properties: {a: {}, b: {}}}}}}";
    let output = |limit| {
        let options = Options { output_fields: Some(limit), ..Options::default() };
        let import = try_import(description(&replying("page", "{Link: {}}", schema)), &options).unwrap();
        assert!(import.tools[0].definition.pagination().is_some());
        written(&import.tools[0])["output_schema"]["items"]["properties"].take()
    };
    assert_eq!(output(0), Value::Null);
    assert_eq!(output(3), yaml("{id: {type: integer}, owner: {type: any}}"));
    assert!(output(4)["owner"]["properties"].is_object());
}

#[test]
fn several_replies_are_a_union_and_an_empty_one_is_null() {
    let json = |schema| format!("{{content: {{application/json: {{schema: {{type: {schema}}}}}}}}}");
    let responses = format!("{{200: {}, 202: {}, 204: {{}}}}", json("array"), json("object"));
    let tool = only(&format!("paths: {{/a: {{get: {{responses: {responses}}}}}}}"));
    assert_eq!(tool["output_schema"], yaml("{nullable: true, oneOf: [{type: array}, {type: object}]}"));
}

#[test]
fn a_broken_reference_costs_only_its_own_type() {
    let import = import(&replying("q", "{}", "{properties: {user: {$ref: '#/nowhere'}}}"));
    assert_eq!(written(&import.tools[0])["output_schema"]["properties"], yaml("user: {type: any}"));
    assert_eq!(remarks(&import.notes), ["GET /a: `$ref: #/nowhere` points to nothing, so any value is allowed"]);
}
