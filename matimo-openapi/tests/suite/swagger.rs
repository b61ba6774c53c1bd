//! Swagger 2.0.

use matimo_openapi::Options;

use crate::support::*;

#[test]
fn every_part_of_a_swagger_description_is_read() {
    let import = try_import(PETS, &Options::default()).unwrap();
    assert_eq!((&import.skipped[..], &import.notes[..]), (&[][..], &[][..]));
    let [get, put, post, patch] = [0, 1, 2, 3].map(|index| written(&import.tools[index]));

    assert_eq!(get["execution"]["url"], "https://pets.test/v2/pets/{id}");
    assert_eq!(get["execution"]["headers"], yaml("{X-Key: '{PETS_API_KEY}', d: '{d}', Accept: application/json}"));
    assert_eq!(get["parameters"]["id"], yaml("{type: integer, required: true, minimum: 1}"));
    assert_eq!(["a", "b", "c", "d"].map(|it| &get["parameters"][it]["style"]), ["comma", "repeat", "tab", "pipe"]);
    let pet = "{name: {type: string, required: true}, age: {type: integer}, owner: {type: string, nullable: true}}";
    assert_eq!(shared(&import, "Pet")["properties"], yaml(pet));

    assert_eq!(put["execution"]["body"], yaml("{name: '{name}', age: '{age}', owner: '{owner}'}"));
    assert_eq!(put["authentication"]["type"], "basic");

    assert_eq!(post["execution"]["headers"]["Content-Type"], "multipart/form-data");
    assert_eq!(post["parameters"]["photo"], yaml("{type: string, format: binary, required: true}"));
    assert_eq!(post["parameters"]["caption"]["description"], "A few words.");

    assert_eq!(patch["execution"]["headers"]["Content-Type"], "application/x-www-form-urlencoded");
    assert_eq!(patch["parameters"]["tags"]["style"], "comma");
}

#[test]
fn the_server_comes_from_the_host_and_the_schemes() {
    for (from, to, url) in [
        ("[http, https]", "[http]", "http://pets.test/v2/pets/{id}"),
        ("schemes: [http, https]", "", "https://pets.test/v2/pets/{id}"),
        ("host: pets.test", "", "{PETS_BASE_URL}/v2/pets/{id}"),
        ("basePath: /v2", "basePath: /", "https://pets.test/pets/{id}"),
    ] {
        let import = try_import(PETS.replace(from, to), &Options::default()).unwrap();
        assert_eq!(written(&import.tools[0])["execution"]["url"], url);
    }
}

#[test]
fn an_unknown_collection_format_is_not_guessed() {
    let import = try_import(PETS.replace("multi", "many"), &Options::default()).unwrap();
    assert!(import.notes[0].message.contains("`b` is left out: `style: many`"), "{:?}", import.notes);
}
