//! Descriptions that are broken, unsupported or past a limit.

use matimo_openapi::{Document, MAX_BYTES, MAX_OPERATIONS, Options};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    let aliases: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let many: String = (0..=MAX_OPERATIONS).map(|n| format!("\"/{n}\": {{\"get\": {{}}}},")).collect();
    for (content, cause) in [
        ("swagger: '1.2'".to_owned(), "`swagger: 1.2` is not supported; 2.0 is"),
        ("openapi: 4.0.0".to_owned(), "`openapi: 4.0.0` is not supported"),
        (String::new(), "not an OpenAPI description"),
        ("<html></html>".to_owned(), "not an OpenAPI description"),
        ("openapi: 3.0".to_owned(), "there is no operation under `paths`"),
        ("openapi: 3.0.0\npaths: [a]".to_owned(), "`paths` must be a map, not a list"),
        ("{\n\"openapi\": 3,,}".to_owned(), "not valid JSON: key must be a string at line 2 column 14"),
        ("a: 1\nb: c: d".to_owned(), "line 2: the file is not valid YAML"),
        ("paths:\n  /a: {}\n  /a: {}".to_owned(), "the key `/a` is given twice"),
        ("paths: !include other.yaml".to_owned(), "`!include` as a tag"),
        (format!("a: {}", "[".repeat(100_000)), "line 1: the file is nested more than 127 levels"),
        (format!("a: {}", "[\"]\",".repeat(500_000)), "nested more than 127 levels"),
        ("a: 1\n---\nb: 2".to_owned(), "line 3: a second YAML document"),
        ("[".repeat(100_000), "nested more than 127 levels"),
        (format!("a0: &a0 {}\n{aliases}", "x".repeat(10_000)), "aliases make the file"),
        (format!("{{\"openapi\": \"3.1.0\", \"paths\": {{{many} \"/\": {{}}}}}}"), "at most 20000 operations"),
    ] {
        let error = try_import(&content, &Options::default()).unwrap_err().to_string();
        assert!(error.contains("api: ") && error.contains(cause), "{error}");
    }
    assert!(try_import(b"a: 1\nb: \xe9", &Options::default()).unwrap_err().to_string().contains("line 2 is not UTF-8"));
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_BYTES + 1).unwrap();
    assert!(Document::read(file.path()).unwrap_err().to_string().ends_with("at most 64 MiB"));
}

#[test]
fn each_operation_that_cannot_be_expressed_is_reported_and_the_rest_go_on() {
    let import = import(
        "paths:
  /a:
    get: {}
    gett: {}
    trace: {}
    put: {parameters: [{$ref: '#/components/parameters/loop'}]}
    post: {requestBody: {$ref: '#/gone'}}
    patch: {parameters: [{name: a, in: body}]}
    delete: {security: [{unknown: []}]}
    head: {parameters: {name: a}}
components: {parameters: {loop: {$ref: '#/components/parameters/loop'}}}",
    );
    assert_eq!(import.tools.len(), 1);
    let expected = [
        "/a: `gett` is not an HTTP method",
        "TRACE /a: ",
        "PUT /a: `parameters[0]` leads round in a circle",
        "POST /a: `requestBody`: `$ref: #/gone` points to nothing",
        "PATCH /a: `parameters[0]` has `in: body`, not path, query, header or cookie",
        "DELETE /a: the security scheme `unknown` is not under `components.securitySchemes`",
        "HEAD /a: `parameters` must be a list, not a map",
    ];
    let skipped = remarks(&import.skipped);
    assert_eq!(skipped.len(), expected.len());
    for (found, start) in skipped.iter().zip(expected) {
        assert!(found.starts_with(start), "{found}");
    }
}

fn pointers(node: &Value, at: String, found: &mut Vec<String>) {
    node.as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, it)| pointers(it, matimo_spec::child_pointer(&at, key), found));
    node.as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(index, it)| pointers(it, format!("{at}/{index}"), found));
    found.push(at);
}

#[test]
fn no_mutation_panics_or_reads_a_credential_of_its_choosing() {
    let originals = [SHOP, PETS].map(|text| json!(serde_yaml::from_str::<serde_yaml::Value>(text).unwrap()));
    let odd = json!([null, true, -1, 1e308, 0.5, "", "é", "{HOME}", "{{A}}}{", "/../{}", "a\n#\u{0}", "#/", "array", "header",
        "cookie", "object", "deepObject", [], {}, [null], {"$ref": "#"}, "aé ".repeat(700)]);
    let keys = [
        "discriminator",
        "collectionFormat",
        "example",
        "allOf",
        "oneOf",
        "items",
        "properties",
        "enum",
        "const",
        "default",
        "type",
        "style",
        "content",
        "required",
        "description",
        "operationId",
        "additionalProperties",
        "minLength",
        "exclusiveMinimum",
        "{SECRET}",
        "",
        "é",
    ];
    let rounds = 1_000;
    let (mut expressed, mut skipped) = (0, 0);
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mutant = originals[seed as usize % 2].clone();
        for _ in 0..random.usize(1..8) {
            let mut places = Vec::new();
            pointers(&mutant, String::new(), &mut places);
            let (from, to) = (random.choice(&places).unwrap(), random.choice(&places).unwrap());
            let value = match random.u8(..4) {
                0 => mutant.pointer(from).unwrap().clone(),
                1 => json!({"$ref": format!("#{from}")}),
                _ => random.choice(odd.as_array().unwrap()).unwrap().clone(),
            };
            match mutant.pointer_mut(to).unwrap() {
                Value::Object(entries) if random.bool() => {
                    drop(entries.insert(random.choice(keys).unwrap().into(), value))
                }
                node => *node = value,
            }
        }
        let mut bytes =
            if random.bool() { mutant.to_string() } else { serde_yaml::to_string(&mutant).unwrap() }.into_bytes();
        if random.u8(..8) == 0 {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        let Ok(import) = try_import(&bytes, &Options { prefix: Some("shop".into()), ..Options::default() }) else {
            continue;
        };
        for tool in &import.tools {
            assert!(
                tool.definition.credentials.iter().all(|it| it.name.starts_with("SHOP_")),
                "seed {seed}: {}",
                tool.text
            );
        }
        expressed += import.tools.len() as u64;
        skipped += import.skipped.len() as u64;
    }
    assert!(expressed > rounds && skipped > rounds / 10, "{expressed} and {skipped} show too little");
}
