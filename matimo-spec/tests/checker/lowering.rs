//! What a file becomes.

use matimo_spec::{Definition, Execution, Http};
use serde_json::{Value, json};

use crate::{FULL, definition, report};

fn to_json(value: &impl serde::Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

fn http(definition: &Definition) -> &Http {
    match &definition.execution {
        Execution::Http(http) => http,
        other => panic!("{other:?}"),
    }
}

/// A POST with these parameters, and these further keys under `execution`.
fn post(parameters: &str, execution: &str) -> String {
    format!(
        "parameters: {{{parameters}}}
execution: {{type: http, method: POST, url: 'https://example.test', {execution}}}"
    )
}

#[test]
fn a_whole_definition() {
    assert!(report(FULL).diagnostics.is_empty());
    let tool = definition(FULL);
    assert_eq!(
        to_json(http(&tool)),
        json!({
            "method": "POST",
            "origin": [{"text": "https://"}, {"argument": 0}, {"text": ".library.example"}],
            "path": [{"text": "/v1/"}, {"credential": 0}, {"text": "/books"}],
            "query": [
                ["sort", [{"text": "title"}]],
                ["limit", [{"argument": 3}]],
                ["cursor", [{"argument": 4}]],
                ["shelf", [{"argument": 5}]],
            ],
            "headers": [
                ["Accept", [{"text": "application/json"}]],
                ["Authorization", [{"text": "Bearer "}, {"credential": 1}]],
                ["Content-Type", [{"text": "application/json"}]],
            ],
            "encodings": [{"format": "json_compact", "sources": [1, 2], "target": 7}],
            "body": {"json": {"object": [
                ["filter", {"template": [{"argument": 7}]}],
                ["loans", {"list": [{"template": [{"argument": 6}]}]}],
                ["fixed", {"literal": {"ratio": 0.5, "on": null}}],
            ]}},
            "success_when": {"pointer": "/ok", "equals": true, "error": "/error"},
            "pagination": {
                "items": "/books", "next": {"cursor": {"pointer": "/next", "slot": 4}},
                "has_more": null, "total": null, "page_size": 3,
            },
        })
    );
    assert_eq!(tool.version.as_deref(), Some("1.10"));
    assert_eq!(tool.description, "Finds books – by title, say.");
    assert_eq!(tool.parameters[2].schema.max, Some(200.into()), "merged");
    assert_eq!(tool.examples[0].params["title"], "1984");
    assert_eq!(tool.timeout_ms, Some(5000));
    assert_eq!(tool.rate_limit.unwrap().requests_per_minute, Some(60));
    assert_eq!(
        to_json(&tool.retry),
        json!({"retries": 2, "backoff": "linear", "initial_delay_ms": 1000, "max_delay_ms": 60000, "statuses": [429, 503]})
    );
}

#[test]
fn parameters() {
    for (declared, expected) in [
        (
            "type: string, enum: [1.10, 007, +1, NO, on, True, 0x1F, &a 1e3, *a, '']",
            json!({"kind": "string", "choices": ["1.10", "007", "+1", "NO", "on", "True", "0x1F", "1e3", ""]}),
        ),
        ("type: boolean, default: no", json!({"kind": "boolean", "default": false})),
        ("type: number, default: 5.0", json!({"kind": "number", "default": 5})),
        ("type: number, default: 9007199254740993", json!({"kind": "number", "default": 9007199254740993_u64})),
        ("type: number, format: integer, default: null", json!({"kind": "integer"})),
        ("type: string, format: binary", json!({"kind": "binary"})),
        ("type: string, required: true, default: x", json!({"kind": "string", "default": "x"})),
        ("type: array", json!({"kind": {"array": {"kind": "any"}}})),
        ("type: object, properties: {}", json!({"kind": {"map": {"kind": "any"}}})),
        (
            "type: object, required: [a], properties: {a: {}, b: {required: true}}",
            json!({"kind": {"object": [
                {"name": "a", "required": true, "schema": {"kind": "any"}},
                {"name": "b", "required": true, "schema": {"kind": "any"}},
            ]}}),
        ),
    ] {
        let tool = definition(&post(&format!("p: {{{declared}}}"), "body: '{p}'"));
        assert_eq!(to_json(&tool.parameters), json!([{"name": "p", "schema": expected}]));
    }
}

#[test]
fn templates() {
    let parameters = "user-id: {type: string}, año: {type: string}";
    for (text, expected) in [
        ("{user-id}{año}", json!({"template": [{"argument": 0}, {"argument": 1}]})),
        ("{{año}} {{user-id}} {{ x }} {a-b} }{", json!({"literal": "{año} {user-id} {{ x }} {a-b} }{"})),
        ("{a:{año}}", json!({"template": [{"text": "{a:"}, {"argument": 1}, {"text": "}"}]})),
    ] {
        let tool = definition(&post(parameters, &format!("body: {{k: '{text}', n: '{{año}}'}}")));
        assert_eq!(to_json(&http(&tool).body)["json"]["object"][0][1], expected);
    }
}

#[test]
fn queries_and_headers_keep_their_spelling() {
    let tool = definition(
        "execution:
  type: http
  method: GET
  url: https://example.test?a%20b=c+d%26=&flag&empty=
  query_params: {v: 1.10, list: [a, 2.0], map: {k: true}}
  headers: {X-Version: 2.0, X-Date: 2022-06-28}",
    );
    let text = |text| json!([{ "text": text }]);
    assert_eq!(
        to_json(&http(&tool).query),
        json!([
            ["a b", text("c d&=")],
            ["flag", null],
            ["empty", []],
            ["v", text("1.10")],
            ["list", text("a,2.0")],
            ["map", text(r#"{"k":true}"#)],
        ])
    );
    assert_eq!(to_json(&http(&tool).headers), json!([["X-Version", text("2.0")], ["X-Date", text("2022-06-28")]]));
}

#[test]
fn who_picks_the_origin() {
    let open = [
        "{x}",
        "{x}/a",
        "https://{x}",
        "https://{x}:8080/a",
        "https://{x}.com",
        "https://{x}.com./a",
        "https://{x}.co.uk",
        "https://{x}.COM.AU",
        "https://api.{x}.com",
        "https://{x}example.com",
        "https://api.example.com{x}",
        "https://example.{x}",
        "http://10.0.0.{x}",
        "http://{x}.0.0.1",
        "http://[{x}]",
        "https://{x}.{tld}",
        "{base}{x}",
    ];
    let closed = [
        "https://{x}.example.com",
        "https://a-{x}.example.co.uk/a",
        "https://{x}.example.io",
        "https://example.com:{x}",
        "https://example.com/{x}",
        "https://example.com?a={x}",
        "{base}/{x}",
        "https://example.{tld}",
        "https://{x}.example.{tld}",
        "{API_URL}/{x}",
        "https://{x}.{API_DOMAIN}/a",
        "https://{API_HOST}:{API_PORT}/{x}",
    ];
    let with_settings = ["{API_URL}{x}", "{API_URL}.{x}", "https://{x}-{STAGE}.com", "https://{API_HOST}{x}"];
    let tool = |url: &str, more: &str| {
        format!(
            "parameters:
  x: {{type: string, required: true}}
  tld: {{type: string, required: true, enum: [co.uk, com]}}
  base: {{type: string, required: true, enum: ['https://a.test', 'https://b.test']}}
execution: {{type: http, method: GET, url: '{url}', {more}}}"
        )
    };
    let token = "headers: {Authorization: '{TOKEN}'}";
    for url in open {
        assert!(http(&definition(&tool(url, ""))).open_origin, "{url}");
    }
    for url in closed {
        assert!(!http(&definition(&tool(url, token))).open_origin, "{url}");
    }
    for url in open.into_iter().chain(with_settings) {
        let diagnostics = report(&tool(url, token)).diagnostics;
        assert!(diagnostics[0].message.contains("who receives"), "{url}");
    }
}

#[test]
fn bodies() {
    let parameters = "s: {type: string}, o: {type: object}, f: {type: string, format: binary}";
    let form = "application/x-www-form-urlencoded";
    let s = json!({"argument": 0});
    for (stated, body, expected, sent_as) in [
        ("", "'{s}'", json!({"json": {"template": [s]}}), "application/json"),
        ("", "{}", json!({"json": {"literal": {}}}), "application/json"),
        ("", "'{f}'", json!({"bytes": 2}), "application/octet-stream"),
        ("image/png", "'{f}'", json!({"bytes": 2}), "image/png"),
        ("", "'hi {s}'", json!({"text": [[{"text": "hi "}, s], "raw"]}), "text/plain; charset=utf-8"),
        ("", "'[{s}]'", json!({"text": [[{"text": "["}, s, {"text": "]"}], "json"]}), "application/json"),
        ("text/xml", "'<a>{s}'", json!({"text": [[{"text": "<a>"}, s], "xml"]}), "text/xml"),
        ("text/csv", "'{s}'", json!({"text": [[s], "raw"]}), "text/csv"),
        (form, "'a={s}'", json!({"text": [[{"text": "a="}, s], "form"]}), form),
        (form, "'{o}'", json!({"form": {"template": [{"argument": 1}]}}), form),
        (form, "{v: 1.10}", json!({"form": {"literal": {"v": "1.10"}}}), form),
        (
            "",
            "'{e}', parameter_encoding: [{source: s, target: e, encoding: url_encoded}]",
            json!({"text": [[{"argument": 3}], "raw"]}),
            form,
        ),
        (
            "multipart/form-data",
            "{a: '{s}', b: {content: '{f}', filename: '{s}'}}",
            json!({"multipart": [
                {"name": "a", "content": {"template": [s]}, "filename": null, "content_type": null},
                {"name": "b", "content": {"template": [{"argument": 2}]}, "filename": [s], "content_type": null},
            ]}),
            "",
        ),
    ] {
        let headers = match stated {
            "" => String::new(),
            _ => format!("headers: {{content-type: {stated}}}"),
        };
        let tool = definition(&post(parameters, &format!("body: {body}, {headers}")));
        assert_eq!(to_json(&http(&tool).body), expected, "{body}");
        let types = http(&tool).headers.iter().map(|(_, it)| it.as_text().unwrap());
        assert_eq!(types.collect::<String>(), sent_as, "{body}");
    }
}

#[test]
fn a_listed_credential_can_say_whether_it_is_secret() {
    let tool = definition(
        "credentials: [DB_PORT, {name: DB_USER, secret: false}, {name: DB_URL, secret: true}]
allow: missing-handler
execution: {type: function, code: ./run}",
    );
    assert_eq!(tool.credentials.iter().map(|it| it.setting).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn credentials_are_told_from_parameters_and_settings_from_secrets() {
    let tool = definition(
        "parameters:
  API_KEY: {type: string, required: true}
  session: {type: string}
  TEAM_ID: {type: string, secret: true}
  pageToken: {type: string}
  MAX_TOKENS: {type: number}
  author: {type: string}
execution:
  type: http
  method: POST
  url: '{WIKI}/{BOTTOKEN}/{WEBHOOK_PATH}'
  headers: {authorization: 'Bearer {session}'}
  body: ['{API_KEY}', '{TEAM_ID}', '{accessToken}', '{ORG_ID}', '{KEY_ID}', '{OTHER}']
authentication: {type: bearer, required: false}
examples: [{params: {API_KEY: real-secret, author: me}}]",
    );
    let names: Vec<_> = tool.parameters.iter().map(|field| &field.name).collect();
    assert_eq!(names, ["pageToken", "MAX_TOKENS", "author"]);
    assert_eq!(
        to_json(&tool.credentials),
        json!([
            {"name": "WIKI", "setting": true, "presumed": true}, {"name": "BOTTOKEN"}, {"name": "WEBHOOK_PATH"},
            {"name": "session", "optional": true}, {"name": "API_KEY", "optional": true},
            {"name": "TEAM_ID", "optional": true}, {"name": "accessToken", "optional": true},
            {"name": "ORG_ID", "setting": true, "presumed": true, "optional": true},
            {"name": "KEY_ID", "optional": true}, {"name": "OTHER", "optional": true},
        ])
    );
    assert_eq!(tool.examples[0].params, json!({"author": "me"}));
}

#[test]
fn authentication_sends_what_no_template_does() {
    let secret = json!({"credential": 0});
    for (block, execution, key, expected) in [
        ("type: oauth2", "", "headers", json!([["Authorization", [{"text": "Bearer "}, secret]]])),
        ("type: bearer, scheme: Token", "", "headers", json!([["Authorization", [{"text": "Token "}, secret]]])),
        ("type: api_key, name: X-Key", "", "headers", json!([["X-Key", [secret]]])),
        ("type: api_key, name: k, location: query", "", "query", json!([["k", [secret]]])),
        ("type: bearer", "headers: {X-Own: '{S}'}", "headers", json!([["X-Own", [secret]]])),
        (
            "type: api_key, name: k, location: body",
            "body: {a: 1}",
            "body",
            json!({"json": {"object": [["a", {"literal": 1}], ["k", {"template": [secret]}]]}}),
        ),
    ] {
        let yaml = post("", execution) + &format!("\nauthentication: {{secret_env_var: S, {block}}}");
        assert_eq!(to_json(http(&definition(&yaml)))[key], expected, "{block}");
    }
    let basic = "\nauthentication: {type: basic, username_env: WHO, password_env: PIN_ID}";
    let tool = definition(&(post("WHO: {type: string}", "") + basic));
    assert_eq!((http(&tool).basic, tool.parameters.len()), (Some((0, Some(1))), 0));
    assert_eq!(to_json(&tool.credentials), json!([{"name": "WHO", "presumed": true}, {"name": "PIN_ID"}]));
}

#[test]
fn a_function_lists_its_credentials() {
    let tool = definition(
        "execution: {type: function, code: .\\lib\\query.py}
credentials: [DB_URL, {name: DB_PASSWORD, required: false}]",
    );
    assert_eq!(to_json(&tool.execution), json!({"function": {"handler": "lib/query.rs"}}));
    assert_eq!(
        to_json(&tool.credentials),
        json!([{"name": "DB_URL", "setting": true, "presumed": true}, {"name": "DB_PASSWORD", "optional": true}])
    );
}

#[test]
fn approval_and_repeating() {
    let request = |method| format!("{{type: http, method: {method}, url: 'https://example.test'}}");
    let command = "{type: command, command: ls}".to_owned();
    for (execution, top, expected) in [
        (request("GET"), "", (false, true, true)),
        (request("PUT"), "", (false, false, true)),
        (request("DELETE"), "", (true, false, true)),
        (request("DELETE"), "requires_approval: no\nidempotent: false", (false, false, false)),
        (request("POST"), "requires_approval: yes", (true, false, false)),
        (request("POST"), "read_only: true", (false, true, true)),
        (command, "", (true, false, false)),
    ] {
        let tool = definition(&format!("execution: {execution}\n{top}"));
        let found = (tool.requires_approval, tool.read_only, tool.idempotent);
        assert_eq!(found, expected, "{execution} {top}");
    }
}

#[test]
fn only_an_http_envelope_is_unwrapped() {
    let schema = |more| format!("\noutput_schema: {{properties: {{success: {{}}, data: {{type: string}}, {more}}}}}");
    let unwrapped = definition(&(post("", "") + &schema("statusCode: {}")));
    assert_eq!((unwrapped.enveloped, unwrapped.output.unwrap().kind.name()), (true, "string"));
    let function = "execution: {type: function, code: f}".to_owned();
    for yaml in [post("", "") + &schema("id: {}"), function + &schema("")] {
        let kept = definition(&yaml);
        assert_eq!((kept.enveloped, kept.output.unwrap().kind.name()), (false, "object"));
    }
}

#[test]
fn free_text_is_kept_out_of_scripts() {
    let inside = [
        "sh, args: [-c, 'echo {x}']",
        "/bin/bash, args: [-euo, pipefail, -lc, '{x}']",
        "bash, args: [-c, -e, --, '{x}']",
        "env, args: [A=1, sh, -c, '{x}']",
        "docker, args: [exec, python, sh, -c, '{x}']",
        "python3.12, args: [-W, ignore, -uc, 'print({x})']",
        "python, args: ['-c{x}']",
        "node, args: [-r, ./setup.js, -e, '{x}']",
        "node, args: ['--eval={x}']",
        "perl, args: [-e, '1;', -ne, '{x}']",
        "awk, args: [-F, ',', '/{x}/']",
        "PowerShell.exe, args: [-NoProfile, -Command, echo, '{x}']",
        "powershell, args: ['echo {x}']",
        "cmd, args: [/C, dir, '{x}']",
        "ssh, args: [host, 'cat {x}']",
        "sed, args: [-i, 's/{x}/b/', file]",
        "sed, args: [-e, p, file, -ne, '{x}']",
        "sed, args: [-i, '', 's/{x}/b/', file]",
        "mysql, args: [-ualice, -e, 'SELECT {x}']",
        "duckdb, args: [-c, 'SELECT {x}']",
        "sqlite3, args: [-cmd, 'SELECT {x}', shop.db]",
        "docker, args: [exec, shop, sqlite3, shop.db, 'SELECT {x}']",
        "jq, args: [-r, --arg, a, b, '.{x}']",
        "psql, args: [shop, -Atc, 'SELECT {x}']",
        "mysql, args: [-u, me, '--execute=SELECT {x}']",
        "sqlite3, args: [-json, shop.db, 'SELECT {x}']",
    ];
    let outside = [
        r#"sh, args: [-c, 'echo "$1"', sh, '{x}']"#,
        "sh, args: [-c, 'sleep {n}; echo {pick}']",
        "sh, args: [run.sh, -c, '{x}']",
        "python, args: [-c, 'import sys', -c, '{x}']",
        "python, args: [-m, tool, -c, '{x}']",
        "node, args: [-e, 'run()', --, '{x}']",
        "awk, args: [-v, 'a={x}', 'END { print a }', '{x}']",
        "awk, args: [-f, run.awk, '{x}']",
        "pwsh, args: [-File, run.ps1, -c, '{x}']",
        "powershell, args: [-File, run.ps1, '{x}']",
        "grep, args: [-c, '{x}']",
        "ssh, args: ['{x}', uptime]",
        "sed, args: [-n, '{n}p', '{x}']",
        "sed, args: [-e, p, '{x}']",
        "sed, args: [-f, run.sed, '{x}']",
        "jq, args: [--arg, a, 'b{x}', '.[$a]', 'in/{x}']",
        "jq, args: ['{x}', in.json]",
        "psql, args: [-d, 'db_{x}', -c, '{x}']",
    ];
    let is_refused = |command: &str| {
        let report = report(&format!(
            "parameters:
  x: {{type: string, required: true}}
  n: {{type: number, required: true}}
  pick: {{type: string, required: true, enum: [a, b]}}
execution: {{type: command, command: {command}}}"
        ));
        let mut diagnostics = report.diagnostics.iter();
        let is_refused = diagnostics.any(|it| it.message.contains("inside a script"));
        assert_eq!(is_refused, report.has_errors(), "{command}");
        is_refused
    };
    assert_eq!(inside.into_iter().find(|it| !is_refused(it)), None);
    assert_eq!(outside.into_iter().find(|it| is_refused(it)), None);
}
