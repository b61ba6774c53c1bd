//! JSON Schema as the types of parameters.

use serde_json::Value;

use crate::support::*;

/// The parameters for a JSON body.
#[track_caller]
fn parameters(schema: &str, schemas: &str) -> Value {
    only(&posting("application/json", &format!("{{schema: {schema}}}"), schemas))["parameters"].take()
}

#[test]
fn each_keyword_has_its_counterpart() {
    for (schema, expected) in [
        ("{type: string, nullable: true}", "{type: string, nullable: true}"),
        ("{type: [integer, 'null']}", "{type: integer, nullable: true}"),
        ("{anyOf: [{type: string, maxLength: 3}, {type: 'null'}]}", "{type: string, nullable: true, maxLength: 3}"),
        ("{enum: [a, null]}", "{type: string, nullable: true, enum: [a]}"),
        ("{oneOf: [{const: a}, {const: b}, {const: a}]}", "{type: string, enum: [a, b]}"),
        ("{anyOf: [{type: string}, {enum: [a]}]}", "{oneOf: [{type: string}, {type: string, enum: [a]}]}"),
        ("{type: string, enum: [1, true, no]}", "{type: string, enum: ['1', 'true', 'no']}"),
        ("{type: string, enum: [1.10, a]}", "{type: string}"),
        ("{enum: [1, '1']}", "{type: any, enum: [1, '1']}"),
        ("{type: string, enum: [1, '1']}", "{type: string, enum: ['1']}"),
        ("{dependentSchemas: {a: {properties: {b: {}}}}}", "{type: object, properties: {b: {type: any}}}"),
        ("{unevaluatedProperties: {type: string}}", "{type: object, additionalProperties: {type: string}}"),
        ("{type: [string, integer]}", "{oneOf: [{type: string}, {type: integer}]}"),
        (
            "{type: integer, minimum: 0, exclusiveMinimum: true, exclusiveMaximum: 9}",
            "{type: integer, minimum: 1, maximum: 8}",
        ),
        ("{type: number, exclusiveMinimum: 0}", "{type: number, exclusiveMinimum: 0}"),
        ("{type: integer, minimum: -9223372036854776000, maximum: 5.0}", "{type: integer, maximum: 5}"),
        ("{allOf: [{type: number, minimum: 1}, {type: integer, minimum: 2}]}", "{type: integer, minimum: 2}"),
        ("{type: string, minimum: 3, pattern: '^a', example: b}", "{type: string, pattern: '^a'}"),
        ("{type: string, pattern: '(?!a)'}", "{type: string, description: 'Must match `(?!a)`.'}"),
        ("{type: string, format: binary, deprecated: true}", "{type: string, description: Deprecated.}"),
        ("{items: {type: boolean}, maxItems: 2}", "{type: array, maxItems: 2, items: {type: boolean}}"),
        (
            "{$ref: '#/components/schemas/a~1b%20c', description: Near.}",
            "{$ref: 'types/abc.yaml#/$defs/ABC', description: Near.}",
        ),
        (
            "{properties: {k: {}}, additionalProperties: true}",
            "{type: object, properties: {k: {type: any}}, additionalProperties: true}",
        ),
        ("{type: Integer, minimum: '1', nullable: yes}", "{type: integer, nullable: true, minimum: 1}"),
        ("{type: integer, minimum: 2, maximum: 1}", "{type: integer}"),
        ("true", "{type: any}"),
        ("{anyOf: [{not: {}}, {type: integer}]}", "{type: integer}"),
        ("{properties: {k: {}, gone: false}}", "{type: object, properties: {k: {type: any}}}"),
    ] {
        let found = parameters(&format!("{{properties: {{p: {schema}}}}}"), "a/b c: {type: string, description: Far.}");
        assert_eq!(found["p"], yaml(expected), "{schema}");
    }
}

#[test]
fn all_of_pools_properties_and_leaves_out_the_read_only() {
    let found = parameters(
        "{allOf: [{$ref: '#/components/schemas/Base'}, {required: [name], properties: {name: {maxLength: 5}}}]}",
        "Base: {required: [id], properties: {id: {type: integer, readOnly: true}, name: {type: string}}}",
    );
    assert_eq!(found, yaml("{name: {type: string, required: true, maxLength: 5}}"));
}

#[test]
fn read_only_counts_behind_a_reference() {
    let found = parameters(
        "{required: [a, b, c, d], properties: {
            a: {$ref: '#/components/schemas/Id'},
            b: {allOf: [{$ref: '#/components/schemas/Id'}]},
            c: {allOf: [{type: string}, {readOnly: true}]},
            d: {$ref: '#/components/schemas/Id', readOnly: false}}}",
        "Id: {type: string, readOnly: true}",
    );
    assert_eq!(found, yaml("{d: {$ref: 'types/id.yaml#/$defs/Id', required: true}}"));
}

const ANIMALS: &str = "
    Pet: {required: [kind], properties: {kind: {type: string}}, oneOf: [{$ref: '#/components/schemas/Cat'}, {$ref: '#/components/schemas/Dog'}]},
    Cat: {allOf: [{$ref: '#/components/schemas/Pet'}, {required: [lives], properties: {kind: {const: cat}, lives: {type: integer}}}]},
    Dog: {allOf: [{$ref: '#/components/schemas/Pet'}, {required: [goodBoy], properties: {kind: {const: dog}, goodBoy: {type: boolean}}}]}";

#[test]
fn one_of_takes_the_properties_of_every_form() {
    let import = import(&posting("application/json", "{schema: {$ref: '#/components/schemas/Pet'}}", ANIMALS));
    let note = "POST /a: the body's forms share one set of parameters, so the service checks which go together";
    assert_eq!(remarks(&import.notes), [note]);
    let tool = written(&import.tools[0]);
    let expected =
        "{kind: {type: string, required: true, enum: [cat, dog]}, lives: {type: integer}, good_boy: {type: boolean}}";
    assert_eq!(tool["parameters"], yaml(expected));
    assert_eq!(tool["description"], "POST /a. Give `kind: cat` and `lives`, or `kind: dog` and `good_boy`.");
    assert_eq!(problems(&import, "{kind: cat, lives: 9}"), "");
    assert!(problems(&import, "{kind: cat, good_boy: true}").contains("lives"));
}

#[test]
fn a_form_does_not_take_the_properties_of_its_siblings() {
    let tool = only(&posting("application/json", "{schema: {$ref: '#/components/schemas/Cat'}}", ANIMALS));
    assert_eq!(tool["execution"]["body"], yaml("{kind: cat, lives: '{lives}'}"));
}

fn layers(count: usize, layer: impl Fn(&str) -> String) -> String {
    let layers =
        (0..count).map(|n| format!("S{n}: {}, ", layer(&format!("{{$ref: '#/components/schemas/S{}'}}", n + 1))));
    format!("{}S{count}: {{type: string}}", layers.collect::<String>())
}

#[test]
fn references_that_fan_out_are_not_expanded() {
    let properties = layers(30, |next| format!("{{properties: {{a: {next}, b: {next}, c: {next}, d: {next}}}}}"));
    for schemas in [properties, layers(25, |next| format!("{{allOf: [{next}, {next}]}}"))] {
        let import = import(&posting("application/json", "{schema: {$ref: '#/components/schemas/S0'}}", &schemas));
        assert_eq!(import.tools.len(), 1);
        assert!(import.files.files.iter().map(|(_, text)| text.len()).sum::<usize>() < 10_000);
    }
}

#[test]
fn keywords_that_mean_nothing_are_reported() {
    let import = import(&posting("application/json", "{schema: {properties: {a: {type: int, minimum: few}}}}", ""));
    let expected =
        ["type: int", "minimum: few"].map(|it| format!("POST /a: a schema's `{it}` is not valid, and is ignored"));
    assert_eq!(remarks(&import.notes), expected);
}

#[test]
fn limits_that_are_not_checked_are_described() {
    for (schema, expected) in [
        ("{type: array, uniqueItems: true}", Some("The service checks `uniqueItems: true`.")),
        (
            "{type: integer, multipleOf: 5, not: {const: 0}}",
            Some("The service checks `multipleOf: 5`, `not: {const: 0}`."),
        ),
        (
            "{description: Size., anyOf: [{type: integer, multipleOf: 5}, {type: 'null'}]}",
            Some("Size. The service checks `multipleOf: 5`."),
        ),
        ("{type: array, uniqueItems: false}", None),
        ("{type: object, propertyNames: {type: string}}", None),
    ] {
        let found = parameters(&format!("{{properties: {{p: {schema}}}}}"), "");
        assert_eq!(found["p"]["description"].as_str(), expected, "{schema}");
    }
}
