//! Parameters and bodies.

use matimo_openapi::Options;
use matimo_spec::{Body, Execution, Node, Style};

use crate::support::*;

#[test]
fn a_definition_reads_as_a_person_would_write_it() {
    let import = try_import(SHOP, &Options::default()).unwrap();
    assert_eq!((&import.skipped[..], &import.notes[..]), (&[][..], &[][..]));
    assert_eq!(
        import.tools[0].text,
        "\
name: list_orders
description: List the orders
version: '1.0.0'
tags: [Orders]
parameters:
  page: {type: integer, description: The service's default is `1`., minimum: 1}
  status: {type: array, style: repeat, items: {type: string, enum: [open, paid]}}
  region: {type: string, description: Which server to call., default: eu, enum: [eu, us]}
execution:
  type: http
  method: GET
  url: https://{region}.shop.test/v1/orders
  headers:
    Authorization: Bearer {SHOP_TOKEN}
    Accept: application/json
  query_params:
    page: '{page}'
    status[]: '{status}'
  pagination: {type: link}
output_schema:
  type: array
  items:
    type: object
    properties:
      id: {type: string}
      totalCents: {type: integer, description: 'The total, in cents.'}
      status: {type: string, enum: [open, paid]}
      replaces: {type: object}
"
    );
}

#[test]
fn names_are_kept_apart_from_wire_names_and_from_each_other() {
    let tool = only(
        "paths:
  /a/{user-id}:
    parameters: [{name: user-id, in: path, schema: {type: integer}}, {name: $top, in: query, schema: {type: string}}]
    post:
      parameters:
        - {name: $top, in: query, schema: {type: integer}}
        - {name: userId, in: query}
        - {name: 'Sent<', in: query}
        - {name: 名, in: query}
        - {name: X-Trace, in: header}
        - {name: Content-Length, in: header}
      requestBody: {content: {application/json: {schema: {properties: {user_id: {type: string}}}}}}",
    );
    let expected = "
        type: http
        method: POST
        url: https://shop.test/a/{user_id}
        headers: {X-Trace: '{x_trace}'}
        query_params: {$top: '{top}', userId: '{query_user_id}', 'Sent<': '{sent_lt}', 名: '{value}'}
        body: {user_id: '{body_user_id}'}";
    assert_eq!(tool["execution"], yaml(expected));
    assert_eq!(tool["parameters"]["top"], yaml("type: integer"));
    assert_eq!(tool["parameters"]["user_id"], yaml("{type: integer, required: true}"));
}

#[test]
fn a_descriptions_own_text_never_reads_the_environment() {
    let import = import(
        "servers: [{url: 'https://shop.test/{base}', variables: {base: {default: '{HOME}'}}}]
paths:
  /a/{AWS_SECRET_KEY}:
    post:
      parameters:
        - {name: GITHUB_TOKEN, in: query}
        - {name: '{DB_PASSWORD}', in: query}
        - {name: X-Mode, in: header, required: true, schema: {enum: ['{NPM_TOKEN}']}}
      requestBody:
        content:
          'application/json; v={PATH}':
            schema: {required: [k], properties: {'{{USER}}': {type: string}, k: {const: '{API_KEY}'}}}",
    );
    let definition = &import.tools[0].definition;
    assert_eq!(definition.credentials, []);
    let Execution::Http(http) = &definition.execution else { panic!() };
    assert_eq!(definition.spell(&http.path), "/%7BHOME%7D/a/{aws_secret_key}");
    assert_eq!(http.query[1].0, "{DB_PASSWORD}");
    assert_eq!(http.headers[1].1.as_text(), Some("application/json; v={PATH}"));
    let Some(Body::Json(Node::Object(entries))) = &http.body else { panic!() };
    assert_eq!(entries[0].0, "{{USER}}");
}

#[test]
fn only_a_required_header_sends_its_default() {
    let tool = only(
        "paths: {/a: {get: {parameters: [
            {name: sort, in: query, schema: {type: string, default: new}},
            {name: id, in: query, required: true, schema: {type: integer, default: 1}},
            {name: kind, in: query, required: true, schema: {type: string, enum: [order]}},
            {name: Version, in: header, required: true, schema: {type: string, default: '2026-01'}}]}}}",
    );
    let expected = "
        sort: {type: string, description: The service's default is `new`.}
        id: {type: integer, required: true, description: The service's default is `1`.}
        version: {type: string, default: '2026-01'}";
    assert_eq!(tool["parameters"], yaml(expected));
    assert_eq!(tool["execution"]["query_params"]["kind"], "order");
}

#[test]
fn query_styles_follow_the_specification() {
    let import = import(
        "paths: {/a: {get: {parameters: [
            {name: a, in: query, schema: &list {type: array, items: {type: string}}},
            {name: b, in: query, explode: false, schema: *list},
            {name: c, in: query, style: pipeDelimited, schema: *list},
            {name: d, in: query, style: deepObject, schema: &point {properties: {x: {type: integer}}}},
            {name: e, in: query, schema: *point},
            {name: f, in: query, content: {application/json: {schema: *list}}},
            {name: g, in: query, schema: {type: object}}]}}}",
    );
    let parameters = &import.tools[0].definition.parameters;
    let styles: Vec<_> = parameters.iter().map(|it| (it.name.as_str(), it.schema.kind.name(), it.style)).collect();
    assert_eq!(
        styles,
        [
            ("a", "array", Some(Style::Repeat)),
            ("b", "array", Some(Style::Comma)),
            ("c", "string", None),
            ("d", "object", Some(Style::Brackets)),
            ("x", "integer", None),
            ("f", "array", Some(Style::Json)),
        ]
    );
    assert_eq!(parameters[2].schema.description, "Give it as one text, with several values separated by `|`.");
    assert_eq!(
        remarks(&import.notes),
        ["GET /a: the query parameter `g` is left out: an object with free keys can't be spread into pairs"]
    );
}

#[test]
fn paths_keep_their_styles_their_query_and_their_slashes() {
    let tool = only(
        "paths: {'/a b/{file}/{m}/x{l}?beta=true#other': {get: {parameters: [
            {name: file, in: path, x-multi-segment: true, schema: {type: string}},
            {name: m, in: path, style: matrix, schema: {type: integer}},
            {name: l, in: path, style: label, schema: {type: string}}]}}}",
    );
    assert_eq!(tool["execution"]["url"], "https://shop.test/a%20b/{file}/;m={m}/x.{l}?beta=true");
    assert_eq!(tool["parameters"]["file"]["path_segments"], true);
}

#[test]
fn a_cookie_cannot_carry_another() {
    let import = import("paths: {/a: {get: {parameters: [{name: theme, in: cookie, schema: {type: string}}]}}}");
    assert_eq!(written(&import.tools[0])["execution"]["headers"]["Cookie"], "theme={theme}");
    let pattern = import.tools[0].definition.parameters[0].schema.pattern.as_ref().unwrap();
    assert!(pattern.is_match("dark") && !pattern.is_match("dark;admin=1"));
}

#[test]
fn forms_follow_their_encodings() {
    let tool = only(&posting(
        "application/x-www-form-urlencoded",
        "{schema: {properties: {To: {type: string, nullable: true}, Urls: &list {type: array}, Ids: *list, meta: {type: object}}},
          encoding: {Ids: {explode: false}, meta: {style: deepObject, explode: true}}}",
        "",
    ));
    let expected = "{to: {type: string}, urls: {type: array}, ids: {type: array, style: comma}, meta: {type: object, style: brackets}}";
    assert_eq!(tool["parameters"], yaml(expected));
    assert_eq!(tool["execution"]["headers"]["Content-Type"], "application/x-www-form-urlencoded");
}

#[test]
fn multipart_files_are_binary_and_can_be_named() {
    let tool = only(&posting(
        "multipart/form-data",
        "{schema: {properties: {scan: {type: string, contentMediaType: image/png}, title: {type: string}}},
          encoding: {scan: {contentType: image/png}}}",
        "",
    ));
    assert_eq!(tool["parameters"]["scan"], yaml("{type: string, format: binary}"));
    let expected =
        "{scan: {content: '{scan}', filename: '{scan_filename}', content_type: image/png}, title: '{title}'}";
    assert_eq!(tool["execution"]["body"], yaml(expected));
}

#[test]
fn other_bodies_are_one_parameter() {
    for (content_type, schema, kind, header) in [
        ("application/json", "{type: array}", "array", None),
        ("application/json", "{additionalProperties: {type: string}}", "object", None),
        ("*/*", "{type: array}", "array", None),
        ("application/json-patch+json", "{type: array}", "array", Some("application/json-patch+json")),
        ("text/plain", "{type: string}", "string", Some("text/plain")),
        ("application/xml", "{type: object}", "string", Some("application/xml")),
        ("application/pdf", "{}", "binary", Some("application/pdf")),
        ("image/*", "{}", "binary", Some("{content_type}")),
    ] {
        let tool = only(&posting(content_type, &format!("{{schema: {schema}}}"), ""));
        let body = &tool["parameters"]["body"];
        assert_eq!(body.get("format").unwrap_or(&body["type"]), kind, "{content_type}");
        assert_eq!(tool["execution"]["body"], "{body}");
        assert_eq!(tool["execution"]["headers"]["Content-Type"].as_str(), header);
    }
}

#[test]
fn a_model_needs_approval_for_every_write() {
    let import = import("paths: {/a: {get: {}, post: {}, put: {}, patch: {}, delete: {}}}");
    let approvals = import.tools.iter().map(|tool| &tool.definition);
    let approvals: Vec<_> =
        approvals.map(|it| (it.requires_approval, it.requires_approval || it.model_requires_approval)).collect();
    assert_eq!(approvals, [(false, false), (false, true), (false, true), (false, true), (true, true)]);
}
