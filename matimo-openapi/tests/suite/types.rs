//! Shared types, and how examples loosen them.

use matimo_openapi::{Import, Options};

use crate::support::*;

const USER: &str = "user: {required: [id, name, bio], properties: {id: {type: integer}, name: {type: string},
    bio: {type: string}, boss: {$ref: '#/components/schemas/nullable-user'}}},
  nullable-user: {nullable: true, required: [id, name, bio], properties: {id: {type: integer}, name: {type: string},
    bio: {type: string}, boss: {$ref: '#/components/schemas/nullable-user'}}}";

fn with_example(example: &str, options: &Options) -> Import {
    let keys = format!(
        "paths:
  /a: {{post: {{tags: [a], requestBody: {{content: {{application/json: {{schema: &user {{$ref: '#/components/schemas/user'}}}}}}}},
    responses: {{200: {{content: {{application/json: {{schema: *user}}}}}}}}}}}}
  /b: {{get: {{responses: {{200: {{content: {{application/json: {{schema: *user, example: {example}}}}}}}}}}}}}
x-other: {{value: {{id: 1, name: a}}}}
components: {{schemas: {{{USER}}}}}"
    );
    try_import(description(&keys), options).unwrap()
}

#[test]
fn a_type_is_written_once_in_a_file_of_its_own() {
    let import = with_example("null", &Options::default());
    let outputs: Vec<_> = import.tools.iter().map(|tool| written(tool)["output_schema"]["$ref"].take()).collect();
    assert_eq!(outputs, ["../types/user.yaml#/$defs/User", "types/user.yaml#/$defs/User"]);
    let text = "\
$defs:
  User:
    type: object
    properties:
      id: {type: integer, required: true}
      name: {type: string, required: true}
      bio: {type: string, required: true}
      boss: {$ref: 'user.yaml#/$defs/User', nullable: true}
";
    assert_eq!(import.files.files[2..], [("types/user.yaml".into(), text.to_owned())]);
}

#[test]
fn an_example_loosens_only_what_it_contradicts() {
    let required = "{type: string, required: true}";
    for (example, property, expected) in [
        ("{id: 1, name: a}", "bio", "{type: string}"),
        ("{id: 1, name: a}", "name", required),
        (r#"'{"id": 1, "name": "a"}'"#, "bio", "{type: string}"),
        ("null, examples: {a: {value: {$ref: '#/x-other'}}}", "bio", "{type: string}"),
        (
            "{id: 1, name: a, bio: b, boss: {id: 2, name: c, bio: null}}",
            "bio",
            "{type: string, required: true, nullable: true}",
        ),
        ("{id: 1.5, name: a, bio: b}", "id", "{type: number, required: true}"),
        ("{id: '1', name: a, bio: b}", "id", "{type: integer, required: true}"),
        ("{id: 1, name: a, bio: [b]}", "bio", "{required: true, oneOf: [{type: string}, {type: array}]}"),
    ] {
        let import = with_example(example, &Options::default());
        assert_eq!(shared(&import, "User")["properties"][property], yaml(expected), "{example}");
        assert_eq!(written(&import.tools[0])["parameters"]["bio"], yaml(required), "a request needs what it needed");
    }
}

#[test]
fn a_filter_changes_no_type() {
    let filtered = with_example("{id: 1}", &Options { tags: vec!["a".into()], ..Options::default() });
    assert_eq!(shared(&filtered, "User"), shared(&with_example("{id: 1}", &Options::default()), "User"));
}

#[test]
fn an_example_of_something_else_is_listed_and_loosens_nothing() {
    for (example, cause) in [
        ("[{id: 1}]", "is a list, but its schema has `type: object`"),
        ("{message: ok}", "has none of the properties that its schema requires"),
    ] {
        let import = with_example(example, &Options::default());
        assert_eq!(
            remarks(&import.unfit_examples),
            [format!("GET /b: the example `example` of the reply 200 {cause}")]
        );
        assert_eq!(shared(&import, "User")["properties"]["bio"]["required"], true);
    }
}

#[test]
fn all_output_fields_can_be_made_optional() {
    let import = with_example("null", &Options { optional_outputs: true, ..Options::default() });
    assert!(!shared(&import, "User").to_string().contains("required"));
    assert_eq!(written(&import.tools[0])["parameters"]["id"]["required"], true);
}

#[test]
fn a_shape_that_is_repeated_gets_one_name() {
    let parameters = |states: &str| {
        format!(
            "{{parameters: [{{name: direction, in: query, description: Of {states}., schema: {{enum: [asc, desc]}}}},
              {{name: state, in: query, schema: {{enum: [open, {states}]}}}}]}}"
        )
    };
    let (closed, merged) = (parameters("closed"), parameters("merged"));
    let import = import(&format!("paths: {{/a: {{get: {closed}, put: {closed}, post: {merged}, patch: {merged}}}}}"));
    let expected = "
        direction: {$ref: 'types/direction.yaml#/$defs/Direction', description: Of merged.}
        state: {$ref: 'types/state_open_merged.yaml#/$defs/StateOpenMerged'}";
    assert_eq!(written(&import.tools[2])["parameters"], yaml(expected));
    assert_eq!(import.files.files.len() - import.tools.len(), 3);
}

#[test]
fn a_shape_that_is_repeated_under_several_names_is_called_after_its_members() {
    let properties = "{issues: {enum: [read, write], description: Of issues.}, pages: {enum: [read, write]},
        head: {properties: {sha: {type: string}}}, base: {properties: {sha: {type: string}}},
        tag: {properties: {sha: {type: integer}}}}";
    let import = import(&posting("application/json", &format!("{{schema: {{properties: {properties}}}}}"), ""));
    let expected = "
        issues: {$ref: 'types/read_write.yaml#/$defs/ReadWrite', description: Of issues.}
        pages: {$ref: 'types/read_write.yaml#/$defs/ReadWrite'}
        head: {$ref: 'types/sha.yaml#/$defs/Sha'}
        base: {$ref: 'types/sha.yaml#/$defs/Sha'}
        tag: {type: object, properties: {sha: {type: integer}}}";
    assert_eq!(written(&import.tools[0])["parameters"], yaml(expected));
}

#[test]
fn nesting_of_any_depth_stays_typed() {
    let schema = (0..30).fold("{type: integer}".to_owned(), |inner, _| format!("{{properties: {{a: {inner}}}}}"));
    let import = import(&posting("application/json", &format!("{{schema: {schema}}}"), ""));
    let nested = |leaf: &str| (0..30).fold(leaf.to_owned(), |inner, _| format!("{{a: {inner}}}"));
    assert_eq!(problems(&import, &nested("1")), "");
    assert!(problems(&import, &nested("x")).contains("integer"));
}

#[test]
fn a_parent_with_a_discriminator_stands_for_its_descendants() {
    let import = import(&posting(
        "application/json",
        "{schema: {properties: {ride: {$ref: '#/components/schemas/Vehicle'}}}}",
        "Vehicle: {required: [kind], properties: {kind: {type: string}}, discriminator: {propertyName: kind, mapping: {e: e-bike}}},
         bike: {allOf: [{$ref: '#/components/schemas/Vehicle'}, {properties: {gears: {type: integer}}}]},
         e-bike: {allOf: [{$ref: '#/components/schemas/bike'}, {required: [watts], properties: {watts: {type: integer}}}]}",
    ));
    for ride in ["{kind: bike, gears: 3}", "{kind: e, gears: 3, watts: 250}", "{kind: Vehicle}"] {
        assert_eq!(problems(&import, &format!("ride: {ride}")), "");
    }
    assert!(problems(&import, "ride: {kind: e}").contains("watts"));
}

#[test]
fn names_that_would_clash_or_mean_something_else_are_kept_apart() {
    let names = ["a-b", "a_b", "AB", "Tool", "definition", "provider", "3d", "名"];
    let properties = names.map(|name| format!("'{name}': {{$ref: '#/components/schemas/{name}'}}")).join(", ");
    let schemas = names.map(|name| format!("'{name}': {{properties: {{x: {{}}}}}}")).join(", ");
    let import =
        import(&posting("application/json", &format!("{{schema: {{properties: {{{properties}}}}}}}"), &schemas));
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(import.write(folder.path(), Default::default()).unwrap().len(), 1 + names.len());
    let report = matimo_spec::load::check(&[folder.path().to_owned()], &Default::default());
    assert_eq!((report.tools.len(), report.types.iter().count(), report.diagnostics.len()), (1, names.len(), 0));
}
