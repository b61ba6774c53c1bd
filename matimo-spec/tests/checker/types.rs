//! Named types: how they resolve, how files share them, and what they make the validator accept.

use std::path::PathBuf;

use matimo_spec::load::{self, Report};
use matimo_spec::resolve::Resolver;
use matimo_spec::{Definition, Kind, NamedType, Schema, validate};
use serde_json::{Value, json};

use crate::report;

const RUN: &str = "execution: {type: command, command: ls}\nallow: [unsent-parameter]\n";

const PETS: &str = "
  Pet:
    type: object
    required: [kind]
    properties: {kind: {type: string}, name: {type: string}}
    oneOf: [{$ref: '#/$defs/Cat'}, {$ref: '#/$defs/Dog'}]
    discriminator: {propertyName: kind, mapping: {cat: '#/$defs/Cat', kitten: Cat}}
  Cat: {allOf: [{$ref: '#/$defs/Pet'}, {required: [lives], properties: {lives: {type: integer}}}]}
  Dog: {allOf: [{$ref: '#/$defs/Pet'}, {properties: {tricks: {type: array}}}]}";

/// A tool with the one parameter `p`.
#[track_caller]
fn tool(parameter: &str, types: &str) -> Definition {
    let mut report = report(&format!("{RUN}parameters: {{p: {parameter}}}\n$defs: {types}"));
    assert!(report.diagnostics.is_empty(), "{:#?}", report.diagnostics);
    report.tools.remove(0).definition
}

/// What is sent for `p`, or the problems with it.
fn sent(tool: &Definition, p: Value) -> Result<Value, String> {
    match validate::arguments(&tool.types, &tool.parameters, json!({"p": p})) {
        Ok(mut slots) => Ok(slots.remove(0).unwrap_or(json!("absent"))),
        Err(problems) => Err(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")),
    }
}

fn named<'a>(tool: &'a Definition, name: &str) -> &'a Schema {
    &tool.types.iter().find(|(_, named)| named.name == name).unwrap().1.schema
}

fn check(files: &[(&str, &str)]) -> Report {
    let whole = |text: &str| if text.starts_with("name:") { format!("{text}\n{RUN}") } else { text.to_owned() };
    load::check_sources(&files.iter().map(|(file, text)| (PathBuf::from(file), whole(text))).collect::<Vec<_>>())
}

#[test]
fn a_value_is_sent_as_its_type_has_it() {
    let types = "
  Size: {type: integer, minimum: 1, default: 10}
  Maybe: {anyOf: [{$ref: '#/$defs/Size'}, {type: 'null'}]}
  Tree: {properties: {size: {$ref: '#/$defs/Size'}, parts: {items: {$ref: '#/$defs/Tree'}}}}";
    let scalars = "{anyOf: [{type: integer}, {type: string}, {type: array, items: {type: integer}}]}";
    let either = "{properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}]}";
    let deep = "{oneOf: [{properties: {a: {items: {type: integer}}}}, {properties: {a: {items: {type: string}}}}]}";
    let open = "{type: object, properties: {a: {type: string}}, additionalProperties: {type: integer}}";
    let loose = "{type: object, properties: {any: {}, text: {type: string}}}";
    for (schema, given, expected) in [
        ("{$ref: '#/$defs/Size'}", json!(null), Ok(json!(10))),
        ("{$ref: '#/$defs/Size', default: '3'}", json!(null), Ok(json!(3))),
        ("{$ref: '#/$defs/Size', maximum: 20}", json!(21), Err("at most 20")),
        ("{$ref: '#/$defs/Size', maximum: 20}", json!(0), Err("at least 1")),
        ("{$ref: '#/$defs/Maybe'}", json!(null), Ok(json!(null))),
        ("{$ref: '#/$defs/Tree'}", json!({"parts": [{"size": "2"}]}), Ok(json!({"size": 10, "parts": [{"size": 2}]}))),
        ("{$ref: '#/$defs/Tree'}", json!({"parts": [{"sise": 2}]}), Err("`p.parts[0].sise` is unknown; did you")),
        ("{$ref: '#/$defs/Tree', required: [parts]}", json!({}), Err("`p.parts` is required")),
        (scalars, json!("7"), Ok(json!("7"))),
        (scalars, json!(7.0), Ok(json!(7))),
        (scalars, json!(["7"]), Ok(json!([7]))),
        (scalars, json!(true), Err("fits none of its forms (an integer; a string; an array): it is true")),
        (deep, json!({"a": ["1"]}), Ok(json!({"a": ["1"]}))),
        (either, json!({"b": "x"}), Ok(json!({"b": "x"}))),
        (either, json!({}), Err("(an object with `a`; an object with `b`); the closest is an object with `a`; `p.a`")),
        ("{oneOf: [{const: a}, {const: b}]}", json!("c"), Err(r#"must be one of "a", "b""#)),
        ("{type: [integer, string], enum: [1, all]}", json!("all"), Ok(json!("all"))),
        ("{type: [integer, string], minimum: 5}", json!("ab"), Ok(json!("ab"))),
        (open, json!({"a": "x", "b": "2"}), Ok(json!({"a": "x", "b": 2}))),
        (open, json!({"b": "many"}), Err("`p.b` must be an integer")),
        (loose, json!({"any": null, "text": null}), Ok(json!({"any": null}))),
        ("{type: any}", json!(null), Ok(json!("absent"))),
        ("{type: number, exclusiveMinimum: 0}", json!(0), Err("more than 0")),
        ("{type: number, maximum: 1, exclusiveMaximum: true}", json!(1), Err("less than 1")),
        ("{type: integer, exclusiveMaximum: 1.5}", json!(2), Err("at most 1,")),
    ] {
        match (sent(&tool(schema, types), given.clone()), expected) {
            (Err(problems), Err(words)) => assert!(problems.contains(words), "{schema}: {problems}"),
            (found, expected) => assert_eq!(found, expected.map_err(str::to_owned), "{schema}: {given}"),
        }
    }
}

#[test]
fn a_merge_patch_keeps_every_null_and_gets_no_defaults() {
    let item = "{properties: {b: {type: string}}}";
    let mut tool =
        tool(&format!("{{type: object, properties: {{a: {item}, all: {{items: {item}}}, n: {{default: 1}}}}}}"), "{}");
    tool.parameters[0].merge_patch = true;
    let given = json!({"a": {"b": null}, "all": [{"b": null}]});
    assert_eq!(sent(&tool, given), Ok(json!({"a": {"b": null}, "all": [{}]})));
}

#[test]
fn a_base_type_may_list_the_types_that_build_on_it() {
    let tool = tool("{$ref: '#/$defs/Pet'}", PETS);
    let pet = named(&tool, "Pet");
    assert!(matches!(&pet.kind, Kind::Union(forms) if forms.iter().all(|form| matches!(form.kind, Kind::Ref(_)))));
    assert_eq!(json!(pet.discriminator), json!({"property": "kind", "values": [["cat", "kitten"], ["Dog"]]}));
    let names: Vec<_> = tool.types.fields(named(&tool, "Cat")).iter().map(|it| (&*it.name, it.required)).collect();
    assert_eq!(names, [("kind", true), ("name", false), ("lives", true)]);

    assert!(sent(&tool, json!({"kind": "kitten", "lives": 9})).is_ok());
    let mixed = sent(&tool, json!({"kind": "cat", "tricks": []})).unwrap_err();
    assert!(
        ["`kind` is \"cat\"", "`p.lives` is required", "`p.tricks` is unknown"].iter().all(|it| mixed.contains(it))
    );
    assert!(sent(&tool, json!({"kind": "cow"})).unwrap_err().contains(r#"must be one of "cat", "kitten", "Dog""#));
}

#[test]
fn constants_make_a_discriminator() {
    let form = |kind| format!("{{required: [kind], properties: {{same: {{const: 1}}, kind: {{const: {kind}}}}}}}");
    let tool = tool(&format!("{{anyOf: [{}, {{type: 'null'}}, {}]}}", form("a"), form("b")), "{}");
    let schema = &tool.parameters[0].schema;
    assert_eq!(json!(schema.discriminator), json!({"property": "kind", "values": [["a"], ["b"]]}));
    assert!(schema.nullable);
    assert_eq!(schema.children().next().unwrap().field("kind").unwrap().schema.constant(), Some(&json!("a")));
}

#[test]
fn a_merge_may_hold_itself() {
    let node =
        "\n  Node: {properties: {parent: {allOf: [{$ref: '#/$defs/Node'}], properties: {depth: {type: integer}}}}}";
    let tool = tool("{$ref: '#/$defs/Node'}", node);
    let nested = |depth| (0..30).fold(json!({"depth": depth}), |inner, _| json!({"parent": inner}));
    assert!(sent(&tool, nested(json!(1))).is_ok());
    assert!(sent(&tool, nested(json!("deep"))).unwrap_err().contains("must be an integer"));
}

#[test]
fn unions_inside_unions_take_no_exponential_time() {
    let form = |leaf| format!("{{properties: {{next: {{$ref: '#/$defs/T'}}, z: {{items: {{type: {leaf}}}}}}}}}");
    let tool = tool("{$ref: '#/$defs/T'}", &format!("{{T: {{oneOf: [{}, {}]}}}}", form("integer"), form("boolean")));
    let nested = |z: Value, levels| (0..levels).fold(json!({}), |inner, _| json!({"next": inner, "z": [z]}));
    assert!(sent(&tool, nested(json!(1), 90)).is_ok());
    assert!(sent(&tool, nested(json!(true), 8)).is_ok());
    assert!(sent(&tool, nested(json!(true), 90)).unwrap_err().contains("too many forms"));
    assert!(sent(&tool, nested(json!(1), 120)).is_err());
}

#[test]
fn types_past_a_limit_are_refused() {
    let each = |count, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<Vec<_>>().join(", ");
    let to = |n: usize| format!("{{$ref: '#/$defs/T{}'}}", n + 1);
    let choice = |n| format!("{{oneOf: [{{properties: {{a{n}: {{}}}}}}, {{properties: {{b{n}: {{}}}}}}]}}");
    let twice = |n| format!("T{n}: {{oneOf: [{}, {{$ref: '#/$defs/U{n}'}}]}}, U{n}: {}", to(n), to(n));
    for (types, words) in [
        (each(5_000, &|n| format!("T{n}: {}", to(n))) + ", T5000: {}", "more than 32 references"),
        (each(100, &|n| format!("T{n}: {{allOf: [{}], required: [a]}}", to(n))) + ", T100: {}", "more than 32"),
        (each(12, &twice) + ", T12: {type: string}", "more than 1000 forms"),
        (format!("T: {{allOf: [{}]}}", each(30, &choice)), "too large"),
        (format!("T: {{oneOf: [{}]}}", each(1_001, &|n| format!("{{const: {n}}}"))), "more than 1000 forms"),
    ] {
        let report = report(&format!("{RUN}$defs: {{{types}}}"));
        assert!(report.diagnostics.iter().any(|it| it.message.contains(words)), "{words}: {:?}", report.diagnostics);
        assert!(report.tools.is_empty());
    }
}

#[test]
fn a_shared_type_is_read_once_and_lives_in_its_folders_module() {
    let report = check(&[
        ("shop/a.yaml", "name: a\nparameters: {p: {$ref: 'types.yaml#/$defs/Order'}}\n$defs: {Own: {}}"),
        ("shop/b/definition.yaml", "name: b\noutput_schema: {$ref: '../types.yaml#/$defs/Order'}"),
        ("shop/c/definition.yaml", "name: c\noutput_schema: {$ref: 'reply.json'}"),
        ("shop/c/reply.json", r#"{"type": "object"}"#),
        ("shop/types.yaml", "$defs: {Order: {properties: {by: {$ref: 'types/user.yaml#/$defs/User'}}}, Spare: {}}"),
        ("shop/types/user.yaml", "$defs: {User: {properties: {last: {$ref: '../types.yaml#/$defs/Order'}}}}"),
    ]);
    assert!(report.diagnostics.is_empty(), "{:#?}", report.diagnostics);
    let path = |named: &NamedType| format!("{}::{}", named.module.join("::"), named.name);
    let mut paths: Vec<_> = report.types.iter().map(|(_, named)| path(named)).collect();
    paths.sort();
    assert_eq!(
        paths,
        ["shop::a::Own", "shop::c::reply", "shop::types::Order", "shop::types::Spare", "shop::types::User"]
    );
    let (a, b) = (&report.tools[0].definition, &report.tools[1].definition);
    assert!(std::ptr::eq(a.resolve(&a.parameters[0].schema), b.resolve(b.output.as_ref().unwrap())));
    assert_eq!(report.files.len(), 6);
}

#[test]
fn a_bad_type_is_reported_once_and_fails_only_what_needs_it() {
    let report = check(&[
        ("a.yaml", "name: a\noutput_schema: {$ref: 'types.yaml#/$defs/Holder'}"),
        ("b.yaml", "name: b\noutput_schema: {$ref: 'types.yaml#/$defs/Bad', required: [x]}"),
        ("c.yaml", "name: c\noutput_schema: {$ref: 'types.yaml#/$defs/Good'}"),
        (
            "types.yaml",
            "$defs:\n  Good: {}\n  Bad: {properties: {x: {type: txt}}}\n  Holder: {items: {$ref: '#/$defs/Bad'}}",
        ),
    ]);
    let found: Vec<_> = report.diagnostics.iter().map(|it| (it.file.to_str().unwrap(), it.line)).collect();
    assert_eq!(found, [("types.yaml", Some(3))]);
    assert_eq!(report.tools.iter().map(|tool| &*tool.definition.name).collect::<Vec<_>>(), ["c"]);
}

#[test]
fn files_of_types_can_be_wrong_together() {
    let user = ("a.yaml", "name: a\noutput_schema: {$ref: 'b.yaml#/$defs/T'}");
    for (files, words) in [
        ([user, ("b.yaml", "name: b\n$defs: {T: {}}")], "is a tool"),
        ([user, ("b.yaml", "$defs: {T: [")], "can't be parsed"),
        ([user, ("b.yaml", "defs: {T: {}}")], "points to nothing"),
        ([("a.yaml", "$defs: {T: {}}"), ("b.yaml", "$defs: {T: {}}")], "also defined in a.yaml"),
        ([("a.yaml", "name: types"), ("b.yaml", "$defs: {T: {}}")], "the Rust path `types`"),
    ] {
        let report = check(&files);
        assert_eq!(
            report.diagnostics.iter().filter(|it| it.message.contains(words)).count(),
            1,
            "{:#?}",
            report.diagnostics
        );
    }
}

#[test]
fn a_long_cycle_of_types_needs_no_deep_stack() {
    let count = 5_000;
    let link = |n: usize| {
        (format!("T{n}"), json!({"properties": {"next": {"$ref": format!("#/$defs/T{}", (n + 1) % count)}}}))
    };
    let document = json!({"$ref": "#/$defs/T0", "$defs": Value::from_iter((0..count).map(link))});
    let (schema, types) = Schema::from_json_schema(&document);
    assert_eq!(types.reachable([&schema]).len(), count);
    assert!(json!(types.inline(&schema, 1_000)).to_string().len() < 5_000);
    assert_eq!(tool("{$ref: '#/$defs/T0'}", &document["$defs"].to_string()).types.iter().count(), count);
}

#[test]
fn both_readers_give_one_model() {
    let written = format!("$ref: '#/$defs/Pet'\n$defs: {PETS}");
    let document: Value = serde_yaml::from_str(&written).unwrap();
    let mut resolver = Resolver::default();
    let schema = resolver.read_json(&document, &document);
    assert!(resolver.take_issues().is_empty());
    let tool = tool("{$ref: '#/$defs/Pet'}", PETS);
    let forms = |types: &matimo_spec::Types, schema| json!(types.inline(schema, 100).kind);
    assert_eq!(forms(resolver.types(), &schema), forms(&tool.types, &tool.parameters[0].schema));
}

#[test]
fn other_peoples_schemas_are_widened_where_they_must_be() {
    let listed = json!({"a": {"type": "integer"}});
    for (declared, good, bad) in [
        (json!({"type": "integer", "exclusiveMinimum": 0, "exclusiveMaximum": 2}), json!(1), json!(2)),
        (json!({"type": "integer", "minLength": 5, "not": {"const": 1}}), json!(1), json!(0.5)),
        (json!({"properties": listed, "additionalProperties": true}), json!({"b": 1}), json!({"a": []})),
        (json!({"anyOf": [{"not": {}}, {"type": "integer"}]}), json!(1), json!("x")),
        (json!({"properties": listed, "additionalProperties": {"not": {}}}), json!({"a": 1}), json!({"b": 1})),
        (json!({"properties": {"a": true, "b": false}}), json!({"a": 1}), json!({"b": 1})),
        (json!({"properties": listed}), json!({"a": 1}), json!({"b": 1})),
        (json!({"patternProperties": {"^x": {"type": "boolean"}}}), json!({"xa": true}), json!({"xa": 1})),
        (json!({"prefixItems": [{"type": "boolean"}], "items": {"type": "integer"}}), json!([true, 1]), json!([{}])),
        (json!({"items": {"$ref": "https://example.test/x"}, "default": 1}), json!([{}, 1]), json!(1)),
        (json!({"type": "string", "x-nullable": true, "enum": [true]}), json!(null), json!("false")),
    ] {
        let (schema, types) = Schema::from_json_schema(&declared);
        let mut checked = good.clone();
        assert!(validate::value(&types, &schema, &mut checked).is_ok() && checked == good, "{declared}");
        assert!(validate::value(&types, &schema, &mut bad.clone()).is_err(), "{declared}");
    }
}
