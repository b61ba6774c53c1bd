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
    assert_eq!(imported.stdout, "1 of 2 operations imported, 1 created\ncalls https://pets.test with PETS_TOKEN\n");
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
        (PETS, &["--header", "Authorization: Bearer abc"], 1, "would write a secret"),
        (PETS, &["--header", "X-Password: abc"], 1, "would write a secret"),
        (PETS, &["--server", "https://abc@pets.test"], 1, "would write a secret"),
    ] {
        let project = Project::with(&[("pets.yaml", description)]);
        let ran = project.run(&[&IMPORT[..], more].concat(), &[]);
        assert!(ran.code == Some(code) && ran.stderr.contains(cause), "{ran:?}");
        assert!(!project.0.path().join("tools").exists());
    }
}

/// What `import mcp` says. No server is there, so flags that are accepted fail later.
fn mcp_import_error(flags: &[&str]) -> String {
    let ran = Project::with(&[]).run(&[&["import", "mcp", "--out", "tools"][..], flags].concat(), &[]);
    assert_eq!(ran.code, Some(1), "{ran:?}");
    ran.stderr
}

#[test]
fn a_secret_is_not_written_into_an_mcp_provider_file() {
    for flags in [
        &["--env", "API_KEY=s3cret", "--", "./absent"][..],
        &["--env", "DB_PASSWD=s3cret", "--", "./absent"],
        &["--env", "GITHUB_PAT=s3cret", "--", "./absent"],
        &["--env", "PGPASS=s3cret", "--", "./absent"],
        &["--env", "DATABASE_URL=postgres://ada:s3cret@{DB_HOST}/shop", "--", "./absent"],
        &["--env", r#"HEADERS={"Authorization": "Bearer s3cret"}"#, "--", "./absent"],
        &["--", "./absent", "-v", "postgres://ada:s3cret@db.test/shop"],
        &["--", "./absent", "--url=postgres://ada:s3cret@db.test/shop"],
        &["--", "./absent", "postgres://ada:s3cret/x#y@db.test/shop"],
        &["--", "./absent", "postgres://ada:/s3cret@db.test/shop"],
        &["--", "./absent", "host=db password=s3cret"],
        &["--", "./absent", "--token=s3cret"],
        &["--", "./absent", "--api-key", "s3cret"],
        &["--", "./absent", "-c", "server --api-key s3cret"],
        &["--", "./absent", "-e", "API_TOKEN=s3cret"],
        &["--", "./absent", "--header", "Authorization: Bearer s3cret"],
        &["--not-secret", "sort-key", "--", "./absent", "--sort-key", "name", "--token", "s3cret"],
        &["--url", "https://{UNSET_HOST}/mcp?v=1&apiKey=s3cret"],
        &["--url", "https://s3cret@{UNSET_HOST}/mcp"],
    ] {
        let error = mcp_import_error(flags);
        assert!(error.contains("would write a secret") && !error.contains("s3cret"), "{flags:?}: {error}");
    }
}

#[test]
fn ordinary_values_and_named_credentials_are_not_taken_for_secrets() {
    assert!(mcp_import_error(&["--", "./absent", "--sort-key", "name"]).contains("`--not-secret sort-key`"));
    for flags in [
        &["--not-secret", "sort-key", "--", "./absent", "--sort-key", "name"][..],
        &["--env", "LOG_LEVEL=debug", "--env", "API_KEY", "--", "./absent", "--path", "/tmp"],
        &["--", "./absent", "--token={API_TOKEN}", "--api-key", "{API_KEY}", "--no-auth", "--verbose"],
        &["--", "./absent", "postgres://ada@auth:5432/shop", "postgres://ada:{DB_PASSWORD}@db.test/shop"],
        &["--", "./absent", "https://registry.test:8443/@scope/server", "https://registry.test/@scope/server"],
        &["--url", "https://{UNSET_HOST}/mcp?v=1&key={API_KEY}"],
    ] {
        let error = mcp_import_error(flags);
        assert!(!error.contains("would write a secret"), "{flags:?}: {error}");
    }
}

#[test]
fn the_operations_without_a_credential_are_named() {
    let project = Project::with(&[("pets.yaml", &PETS.replace("trace: {}", "get: {security: []}"))]);
    assert!(project.run(&IMPORT, &[]).stderr.starts_with("note: GET /owners/{ownerId}/pets: it got no credential\n"));
    let imported = project.run(&[&IMPORT[..], &["--json"]].concat(), &[]).json();
    assert_eq!(imported["without_credentials"], json!(["GET /owners/{ownerId}/pets"]));
}
