//! `matimo import`.

use std::fs;

use matimo::json;

use crate::support::Project;

const PETS: &str = "openapi: 3.0.3
info: {title: Pets API, version: '1'}
servers: [{url: 'https://pets.test'}]
security: [{bearer: []}]
components: {securitySchemes: {bearer: {type: http, scheme: bearer}}}
paths:
  /owners/{ownerId}/pets:
    parameters: [{name: ownerId, in: path, required: true, schema: {type: string}}]
    trace: {}
    post:
      operationId: addPet
      tags: [pets]
      parameters:
        - {name: notify, in: query, schema: {type: array, items: {type: string}}}
        - {name: dryRun, in: query, schema: {type: boolean, default: false}}
      requestBody:
        content:
          application/json:
            schema: {properties: {petName: {type: string}, legs: {type: integer, default: 4}}}
";
const IMPORT: [&str; 5] = ["import", "openapi", "pets.yaml", "--out", "tools"];

#[test]
fn an_imported_tool_sends_what_the_description_asks_for() {
    let project = Project::with(&[("pets.yaml", PETS)]);
    let imported = project.run(&IMPORT, &[]);
    assert_eq!(imported.code, Some(0));
    assert_eq!(imported.stdout, "1 of 2 operations expressed, 1 created\ncalls https://pets.test with PETS_TOKEN\n");
    assert!(imported.stderr.starts_with("skipped: TRACE /owners/{ownerId}/pets: "), "{imported:?}");
    assert_eq!(project.run(&["check", "--deny-warnings"], &[]).code, Some(0));

    let arguments = json!({"owner_id": "a/b", "notify": ["x", "y"], "pet_name": "{PETS_TOKEN}"}).to_string();
    let request = &project.run(&["run", "add_pet", "--dry-run", "--json", "--args", &arguments], &[]).json()["data"];
    assert_eq!(request["url"], "https://pets.test/owners/a%2Fb/pets?notify=x&notify=y");
    assert_eq!(request["body"], json!({"petName": "{PETS_TOKEN}"}));
}

#[test]
fn an_edit_that_conflicts_fails_until_it_is_forced() {
    let project = Project::with(&[("pets.yaml", PETS)]);
    project.run(&IMPORT, &[]);
    let file = project.0.path().join("tools/pets/add_pet.yaml");
    let edited = fs::read_to_string(&file).unwrap().replace("requires_approval: model", "requires_approval: true");
    fs::write(&file, &edited).unwrap();
    let again = |more: &[&str]| {
        let ran = project.run(&[&IMPORT[..], &["--json"], more].concat(), &[]);
        (ran.code, ran.json()["files"][0]["outcome"].take(), fs::read_to_string(&file).unwrap() == edited)
    };
    assert_eq!(again(&[]), (Some(0), json!("edited"), true));
    assert_eq!(again(&["--prefix", "zoo"]), (Some(1), json!("conflict"), true));
    assert_eq!(again(&["--force"]), (Some(0), json!("updated"), false));
}

#[test]
fn a_refused_import_writes_nothing() {
    for (description, more, code, cause) in [
        ("swagger: '1.2'", &[][..], 1, "pets.yaml: `swagger: 1.2` is not supported"),
        (PETS, &["--tag", "pet"], 1, "did you mean `pets`?"),
        (PETS, &["--operation", "trace_*"], 1, "skipped: TRACE"),
        (PETS, &["--prefix", "../up"], 1, "must start with a letter"),
        (PETS, &["--security", "basic"], 1, "it has `bearer`"),
        (PETS, &["--header", "Authorization: Bearer abc"], 2, "would write a secret into every file"),
        (PETS, &["--header", "X-Password: abc"], 2, "would write a secret into every file"),
    ] {
        let project = Project::with(&[("pets.yaml", description)]);
        let ran = project.run(&[&IMPORT[..], more].concat(), &[]);
        assert!(ran.code == Some(code) && ran.stderr.contains(cause), "{ran:?}");
        assert!(!project.0.path().join("tools").exists());
    }
}

#[test]
fn a_secret_is_not_written_into_an_mcp_provider_file() {
    for more in [
        ["--env", "API_KEY=abc", "--", "server"],
        ["--env", "DB_PASSWD=abc", "--", "server"],
        ["--env", "DATABASE_URL=postgres://ada:abc@localhost/shop", "--", "server"],
        ["--", "server", "-v", "postgres://ada:abc@localhost/shop"],
        ["--", "server", "-v", "--url=postgres://ada:abc@localhost/shop"],
    ] {
        let ran = Project::with(&[]).run(&[["import", "mcp", "--out", "tools"], more].concat(), &[]);
        assert!(ran.code == Some(2) && ran.stderr.contains("would write a secret"), "{ran:?}");
    }
}

#[test]
fn the_operations_without_a_credential_are_named() {
    let project = Project::with(&[("pets.yaml", &PETS.replace("trace: {}", "get: {security: []}"))]);
    assert!(project.run(&IMPORT, &[]).stderr.starts_with("note: GET /owners/{ownerId}/pets: it got no credential\n"));
    let imported = project.run(&[&IMPORT[..], &["--json"]].concat(), &[]).json();
    assert_eq!(imported["without_credentials"], json!(["GET /owners/{ownerId}/pets"]));
}
