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
  status: {type: array, style: repeat, items: {$ref: '../types/status.yaml#/$defs/Status'}}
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
output_schema: {type: array, items: {$ref: '../types/order.yaml#/$defs/Order'}}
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
        version: {type: string, default: '2026-01', description: The service's default is `2026-01`.}";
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
    let (parameters, types) = (&import.tools[0].definition.parameters, &import.tools[0].definition.types);
    let styles: Vec<_> =
        parameters.iter().map(|it| (it.name.as_str(), types.resolve(&it.schema).kind.name(), it.style)).collect();
    assert_eq!(
        styles,
        [
            ("a", "array", Some(Style::Repeat)),
            ("b", "array", Some(Style::Comma)),
            ("c", "array", Some(Style::Pipe)),
            ("d", "object", Some(Style::Brackets)),
            ("x", "integer", None),
            ("f", "array", Some(Style::Json)),
            ("g", "object", Some(Style::Spread)),
        ]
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
fn lists_and_objects_have_a_style_in_a_path_and_a_header() {
    let (list, object) = ("{type: array}", "{properties: {k: {}}}");
    for (place, schema, keys, sent, style) in [
        ("path", list, "", "{v}", "comma"),
        ("path", list, "explode: true", "{v}", "comma"),
        ("path", object, "explode: true", "{v}", "spread"),
        ("path", list, "style: label", ".{v}", "comma"),
        ("path", list, "style: label, explode: true", ".{v}", "repeat"),
        ("path", object, "style: matrix", ";v={v}", "comma"),
        ("path", list, "style: matrix, explode: true", ";v={v}", "repeat"),
        ("path", object, "style: matrix, explode: true", ";{v}", "spread"),
        ("header", list, "explode: true", "", "comma"),
        ("header", object, "explode: true", "", "spread"),
    ] {
        let path = if place == "path" { "/{v}" } else { "/" };
        let tool = only(&format!(
            "paths: {{'{path}': {{get: {{parameters: [{{name: v, in: {place}, schema: {schema}, {keys}}}]}}}}}}"
        ));
        assert_eq!(tool["execution"]["url"], format!("https://shop.test/{sent}"), "{keys}");
        assert_eq!(tool["parameters"]["v"]["style"], style, "{keys}");
    }
}

#[test]
fn a_resource_name_keeps_its_slashes() {
    for (name, keys, keeps) in [
        ("v", "schema: {pattern: '^projects/[^/]+$'}", true),
        ("v", "description: 'Format: `projects/{project}`.'", true),
        ("+v", "", true),
        ("v", "schema: {pattern: '^[^/]+$'}", false),
        ("v", "description: 'An id and/or name.'", false),
    ] {
        let tool = only(&format!("paths: {{'/{{{name}}}': {{get: {{parameters: [{{name: v, in: path, {keys}}}]}}}}}}"));
        assert_eq!(tool["parameters"]["v"]["path_segments"] == true, keeps, "{keys}");
    }
}

#[test]
fn optional_cookies_stand_side_by_side() {
    let tool = only(
        "paths: {/a: {get: {parameters: [{name: theme, in: cookie}, {name: ids, in: cookie, explode: false, schema: {type: array}}]}}}",
    );
    assert_eq!(tool["execution"]["cookies"], yaml("{theme: '{theme}', ids: '{ids}'}"));
    assert_eq!(tool["parameters"]["ids"]["style"], "comma");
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

#[test]
fn parts_follow_their_encodings() {
    let tool = only(&posting(
        "multipart/form-data",
        "{schema: {properties: {raw: {}, meta: {}, ids: &list {type: array, items: {type: string}}, rows: *list}},
          encoding: {meta: {contentType: application/json, headers: {X-Part: {}}}, ids: {explode: false}, rows: {contentType: application/json}}}",
        "",
    ));
    let parameters = &tool["parameters"];
    assert_eq!([&parameters["raw"]["format"], &parameters["meta"]["type"]], ["binary", "any"]);
    assert_eq!([&parameters["ids"]["style"], &parameters["rows"]["style"]], ["comma", "json"]);
    assert_eq!(tool["execution"]["body"]["meta"]["headers"], yaml("X-Part: '{meta_x_part}'"));
}

#[test]
fn a_multipart_body_needs_no_named_parts() {
    let file = "file: {content: '{file}', filename: '{file_filename}'}";
    for (schema, body) in [
        ("{type: string, format: binary}", file),
        ("{type: array, items: {type: object}}", file),
        ("{additionalProperties: {type: string, format: binary}}", "parts: '{parts}'"),
    ] {
        let import = import(&posting("multipart/form-data", &format!("{{schema: {schema}}}"), ""));
        assert_eq!(written(&import.tools[0])["execution"]["body"], yaml(body));
        assert!(import.tools[0].text.contains("format: binary"), "{schema}");
    }
}

#[test]
fn a_body_that_allows_other_properties_can_send_them() {
    let tool = only(&posting("application/json", "{schema: {properties: {a: {}}, additionalProperties: true}}", ""));
    assert_eq!(tool["execution"]["body"], yaml("{a: '{a}', additional_properties: '{additional_properties}'}"));
    assert_eq!(tool["parameters"]["additional_properties"]["style"], "spread");
}
