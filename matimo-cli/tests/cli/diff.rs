//! `matimo diff`.

use std::collections::BTreeSet;

use matimo::json;

use crate::support::Project;

const HTTP: &str = "name: shop_find
description: Finds orders.
requires_approval: true
rate_limiting: {requests_per_minute: 10}
parameters:
  region: {type: string, enum: [eu, us], default: eu}
  folder: {type: string, required: true}
  pageSize: {type: integer, maximum: 50}
  note: {type: string}
  filter: {type: object, properties: {state: {type: string, enum: [on-hold, paid]}}}
execution:
  type: http
  method: GET
  url: https://{region}.shop.test/{folder}
  headers: {Authorization: 'Bearer {SHOP_TOKEN}'}
  query_params: {size: '{pageSize}', note: '{note}', filter: '{filter}'}
  pagination: {type: link, items: /orders}
output_schema:
  properties: {orders: {items: {properties: {id: {type: integer}}}}, total: {type: number}}
";
const COMMAND: &str = "name: log
description: Shows the log.
parameters: {branch: {type: string, required: true, pattern: '^[a-z]+$'}}
execution: {type: command, command: git, args: [log, '{branch}']}
";

/// The kinds of harm in a change, which must be reported and must decide the exit code.
#[track_caller]
fn harm(files: &[(&str, &str)]) -> String {
    let ran = Project::with(files).run(&["diff", "old", "new", "--json"], &[]);
    let report = ran.json();
    let changes =
        report["changes"].as_array().filter(|changes| !changes.is_empty()).unwrap_or_else(|| panic!("{ran:?}"));
    let harms: BTreeSet<_> =
        changes.iter().flat_map(|change| change["breaks"].as_array().unwrap()).map(|it| it.as_str().unwrap()).collect();
    assert_eq!(ran.code, Some(i32::from(!harms.is_empty())));
    Vec::from_iter(harms).join(" ")
}

fn assert_harms(old: &str, cases: &[(&str, &str, &str)]) {
    for (from, to, expected) in cases {
        assert!(old.contains(from), "{from}");
        assert_eq!(harm(&[("old/a.yaml", old), ("new/a.yaml", &old.replace(from, to))]), *expected, "{from} -> {to}");
    }
}

#[test]
fn changes_to_parameters() {
    assert_harms(
        HTTP,
        &[
            ("parameters:", "parameters:\n  first: {type: string}", ""),
            ("parameters:", "parameters:\n  first: {type: string, required: true}", "agents rust"),
            ("note: {type: string}", "note: {type: string, required: true}", "agents rust"),
            ("note", "remark", "agents rust"),
            ("pageSize", "page_size", "agents"),
            ("note: {type: string}", "note: {type: string}\n  page_size: {type: string}", "rust"),
            ("note: {type: string}", "note: {type: string, nullable: true}", "agents"),
            ("note: {type: string}", "note: {type: any}", ""),
            ("note: {type: string}", "note: {type: boolean}", "agents rust"),
            ("note: {type: string}", "note: {type: string, enum: [a]}", "agents rust"),
            ("integer, maximum: 50", "number, maximum: 50", ""),
            ("integer, maximum: 50", "number, maximum: 5", "agents rust"),
            ("integer, maximum: 50", "string", "rust"),
            ("maximum: 50", "maximum: 100", ""),
            ("maximum: 50", "maximum: 50, minimum: 1", "agents rust"),
            ("[on-hold, paid]", "[on-hold, paid, sent]", ""),
            ("[on-hold, paid]", "[on-hold, paid, OnHold]", "rust"),
            ("[on-hold, paid]", "[paid]", "agents rust"),
            (", enum: [on-hold, paid]", "", "rust"),
            ("default: eu", "default: us", "agents rust"),
            ("required: true", "default: orders", ""),
            ("parameters:", "parameters:\n  FilterState: {type: string, enum: [a]}", "rust"),
            ("parameters:", "parameters:\n  OutputOrdersItem: {type: string, enum: [a]}", "rust"),
            ("parameters:", "parameters:\n  filter_kind: {type: string, enum: [a]}", ""),
        ],
    );
    assert_harms(
        &HTTP.replace("note: {type: string}", "note: {type: string, nullable: true}"),
        &[("parameters:", "parameters:\n  clear_note: {type: boolean}", "rust")],
    );
}

#[test]
fn changes_to_the_tool_and_its_output() {
    assert_harms(
        HTTP,
        &[
            ("Finds orders.", "Finds them.", ""),
            ("size: ", "limit: ", ""),
            ("shop_find", "shop-find", "agents"),
            ("shop_find", "shop_search", "agents rust"),
            ("requires_approval", "deprecated: true\nrequires_approval", "agents"),
            ("  pagination: {type: link, items: /orders}\n", "", "agents rust"),
            ("total: {type: number}", "total: {type: number}, more: {type: boolean}", ""),
            (", total: {type: number}", "", "rust"),
            ("id: {type: integer}", "id: {type: number}", "rust"),
        ],
    );
    assert_eq!(harm(&[("old/a.yaml", HTTP), ("new/shop/a.yaml", HTTP)]), "rust");
}

const TYPES: &str = "$defs:
  Card: {required: [kind, number], properties: {kind: {const: card}, number: {type: string}}}
  Bank: {required: [kind], properties: {kind: {const: bank}, limits: {additionalProperties: {type: integer}}}}
  Method: {oneOf: [{$ref: '#/$defs/Card'}, {$ref: '#/$defs/Bank'}]}
  Payment: {required: [id], properties: {id: {type: integer}, refund: {$ref: '#/$defs/Payment'}}}
  Problem: {properties: {code: {type: string}}}
";
const PAY: &str = "name: pay
requires_approval: model
parameters: {method: {$ref: 'types.yaml#/$defs/Method'}, rate: {type: number, minimum: 0}}
execution: {type: http, method: POST, url: 'https://shop.test', body: {method: '{method}', rate: '{rate}'}}
output_schema: {$ref: 'types.yaml#/$defs/Payment'}
";

#[test]
fn changes_to_named_types() {
    for (from, to, expected) in [
        ("number: {type: string}", "number: {type: string}, holder: {type: string}", ""),
        ("[kind, number], properties: {", "[kind, number, cvc], properties: {cvc: {}, ", "agents rust"),
        ("const: card", "const: credit", "agents rust"),
        ("{type: integer}}}}", "{type: boolean}}}}", "agents rust"),
        ("Bank: {", "Bank: {additionalProperties: true, ", ""),
        (", {$ref: '#/$defs/Bank'}]", ", {$ref: '#/$defs/Bank'}, {type: string}]", ""),
        (", {$ref: '#/$defs/Bank'}]", "]", "agents rust"),
        ("Bank", "Account", "rust"),
        ("required: [id], ", "", "rust"),
        ("id: {type: integer}", "id: {type: integer, nullable: true}", "rust"),
        ("[id], properties: {", "[id, fee], properties: {fee: {type: number}, ", ""),
        ("refund: {$ref: '#/$defs/Payment'}", "refund: {properties: {refund: {$ref: '#/$defs/Payment'}}}", "rust"),
        ("code: {type: string}", "code: {type: integer}", "rust"),
        ("  Problem:", "x-old:", "rust"),
        ("{type: number, minimum: 0}", "{type: number, exclusiveMinimum: 0}", "agents rust"),
        ("{type: number, minimum: 0}", "{anyOf: [{type: number, minimum: 0}, {type: string}]}", "rust"),
        ("requires_approval: model", "", "safety"),
        ("name: pay", "name: pay\nrequires_one_of: [{required: [method]}, {required: [rate]}]", "agents rust"),
    ] {
        let (types, pay) = (TYPES.replace(from, to), PAY.replace(from, to));
        let files =
            [("old/types.yaml", TYPES), ("old/pay.yaml", PAY), ("new/types.yaml", &types), ("new/pay.yaml", &pay)];
        assert_eq!(harm(&files), expected, "{from} -> {to}");
    }
}

#[test]
fn a_shared_types_change_is_reported_once_and_its_position_is_no_change() {
    let twin = PAY.replace("name: pay", "name: twin");
    let types = TYPES.replace("$defs:\n", "$defs:\n  First: {type: string}\n").replace("required: [id], ", "");
    let project = Project::with(&[
        ("old/types.yaml", TYPES),
        ("old/pay.yaml", PAY),
        ("old/twin.yaml", &twin),
        ("new/types.yaml", &types),
        ("new/pay.yaml", PAY),
        ("new/twin.yaml", &twin),
    ]);
    let expected =
        "types::Payment\n  ! its `id` is now an `Option` in Rust [breaks Rust callers]\n1 change, 1 harmful\n";
    assert_eq!(project.run(&["diff", "old", "new"], &[]).stdout, expected);
}

#[test]
fn changes_to_safety() {
    assert_harms(
        HTTP,
        &[
            ("requires_approval: true", "", "safety"),
            ("shop.test", "other.test", "safety"),
            ("https:", "http:", "safety"),
            ("[eu, us]", "[eu, us, asia]", "safety"),
            ("SHOP_TOKEN", "ADMIN_TOKEN", "safety"),
            ("size: ", "key: '{SHOP_TOKEN}', size: ", "safety"),
            ("GET", "DELETE", "safety"),
            ("required: true", "required: true, path_segments: true", "safety"),
            ("per_minute: 10", "per_minute: 20", "safety"),
            ("per_minute: 10", "per_minute: 5", ""),
        ],
    );
    assert_harms(
        &HTTP.replace("GET", "POST"),
        &[
            ("requires_approval", "read_only: true\nrequires_approval", "safety"),
            ("requires_approval", "idempotent: true\nrequires_approval", "safety"),
        ],
    );
    assert_harms(
        "name: a\nexecution: {type: http, url: 'https://shop.test', method: POST}",
        &[("POST}", "PATCH}", "safety"), ("POST}", "PUT}", "safety"), ("POST}", "GET}", "safety")],
    );
    assert_harms(
        COMMAND,
        &[
            ("command: git", "command: hg", "safety"),
            ("[log,", "[push,", "safety"),
            (", pattern: '^[a-z]+$'", "", "safety"),
            ("required: true", "required: true, allow_flag: true", "safety"),
        ],
    );
}

#[test]
fn a_claim_that_comes_with_a_change_of_method_is_listed_too() {
    let old = "name: a\nexecution: {type: http, url: 'https://shop.test', method: POST}";
    for (to, expected) in [
        ("PATCH}\nread_only: true", "now claims to be read-only"),
        ("PUT}\nread_only: true", "now claims to be read-only"),
        ("PATCH}\nidempotent: true", "now claims that a call may be repeated"),
    ] {
        let new = old.replace("POST}", to);
        let ran = Project::with(&[("old/a.yaml", old), ("new/a.yaml", &new)]).run(&["diff", "old", "new"], &[]);
        assert!(ran.stdout.contains(expected), "{ran:?}");
    }
}

#[test]
fn changes_to_what_budgets_and_policies_select_by() {
    assert_harms(
        &format!("{HTTP}version: '1'\ntags: [orders, paid]\nrisk: medium\nstatus: draft\n"),
        &[
            ("[orders, paid]", "[orders]", "safety"),
            ("[orders, paid]", "[orders, paid, public]", "safety"),
            ("'1'\ntags: [orders, paid]", "'2'\ntags: [paid, orders]", ""),
            ("risk: medium", "risk: low", "safety"),
            ("risk: medium\n", "", "safety"),
            ("status: draft\n", "", "safety"),
        ],
    );
    assert_harms(&format!("{HTTP}deprecated: true\n"), &[("deprecated: true\n", "", "safety")]);
}

#[test]
fn changes_to_a_providers_oauth() {
    let provider = "type: provider
name: shop
authentication: {type: oauth2, secret_env_var: SHOP_TOKEN}
oauth: {token_url: 'https://shop.test/token', authorization_url: 'https://shop.test/consent', scopes: [read, list]}";
    let tool = "name: a\nexecution: {type: http, method: GET, url: 'https://shop.test'}";
    for (from, to, expected) in
        [("shop.test/token", "other.test", "safety"), ("list", "write", "safety"), (", list", "", "")]
    {
        let new = provider.replace(from, to);
        let files =
            [("old/provider.yaml", provider), ("old/a.yaml", tool), ("new/provider.yaml", &new), ("new/a.yaml", tool)];
        assert_eq!(harm(&files), expected, "{from} -> {to}");
    }
}

#[test]
fn changes_to_where_a_client_secret_goes() {
    let provider = "type: provider
name: shop
authentication: {type: oauth2, secret_env_var: SHOP_TOKEN}
oauth: {token_url: 'https://{HOST}/token', defaults: {HOST: shop.test}, client_secret_env: SHOP_SECRET}";
    let tool = "name: a\nexecution: {type: http, method: GET, url: 'https://shop.test'}";
    let twin = tool.replace("name: a", "name: b");
    let old = [("old/a/provider.yaml", provider), ("old/a/a.yaml", tool), ("new/a/a.yaml", tool)];
    for (from, to) in [("HOST: shop.test", "HOST: other.test"), ("SHOP_SECRET", "ADMIN_KEY")] {
        let changed = provider.replace(from, to);
        let edited = [("new/a/provider.yaml", changed.as_str())];
        assert_eq!(harm(&[&old[..], &edited[..]].concat()), "safety", "{from} -> {to}");

        let second = changed.replace("name: shop", "name: second");
        let added = [
            ("new/a/provider.yaml", provider),
            ("new/b/provider.yaml", second.as_str()),
            ("new/b/b.yaml", twin.as_str()),
        ];
        assert_eq!(harm(&[&old[..], &added[..]].concat()), "safety", "a new tool with {to}");
    }
}

#[test]
fn a_new_tool_is_harmless_unless_it_reaches_further() {
    let twin = HTTP.replace("shop_find", "twin");
    for (added, expected) in [
        (twin.clone(), ""),
        (twin.replace("shop.test", "other.test"), "safety"),
        (twin.replace("SHOP_TOKEN", "ADMIN_TOKEN"), "safety"),
        (twin.replace("GET", "DELETE").replace("approval: true", "approval: false"), "safety"),
        (COMMAND.to_owned(), "safety"),
    ] {
        assert_eq!(harm(&[("old/a.yaml", HTTP), ("new/a.yaml", HTTP), ("new/b.yaml", &added)]), expected, "{added}");
    }
}

#[test]
fn the_report_names_each_change_and_harm_can_be_allowed() {
    let new = HTTP.replace("requires_approval: true", "").replace("maximum: 50", "maximum: 99");
    let project = Project::with(&[("old/a.yaml", HTTP), ("new/a.yaml", &new)]);
    let ran = project.run(&["diff", "old", "new", "--allow", "rust,safety"], &[]);
    let expected = "shop_find
    the maximum of the parameter `pageSize` changes from 50 to 99
  ! no longer requires approval [loosens safety]
2 changes, 1 harmful
";
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(0), expected));
}

#[test]
fn reordering_is_no_change_and_a_broken_side_is_an_error() {
    let note = "  note: {type: string}\n";
    let reordered = HTTP.replace(note, "").replace("parameters:\n", &format!("parameters:\n{note}"));
    let project = Project::with(&[("old/a.yaml", HTTP), ("new/b.yaml", &reordered), ("bad/a.yaml", "execution: {}")]);
    assert_eq!(project.run(&["diff", "old", "new", "--json"], &[]).json(), json!({"breaking": false, "changes": []}));
    let ran = project.run(&["diff", "old", "bad"], &[]);
    assert!(ran.code == Some(1) && ran.stderr.contains("nothing is compared"), "{ran:?}");
}
