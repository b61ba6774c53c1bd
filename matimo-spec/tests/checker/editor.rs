//! The schema for editors and the reference page agree with the checker.

use matimo_spec::load::format_schema;
use serde_json::Value;

use crate::{FULL, mistakes, report};

fn to_json(yaml: &str) -> Option<Value> {
    let mut value: serde_yaml::Value = serde_yaml::from_str(yaml).ok()?;
    value.apply_merge().unwrap();
    let mut json = serde_json::to_value(value).unwrap();
    json.as_object_mut()?.entry("name").or_insert("t".into());
    Some(json)
}

#[test]
fn the_schema_accepts_what_the_checker_finds_clean() {
    let validator = jsonschema::validator_for(&format_schema()).unwrap();
    let cases = mistakes::cases().filter(|(_, case)| !case.contains("#~") && !case.contains("[]"));
    let clean = cases.filter_map(|(_, case)| to_json(&mistakes::yaml(case)));
    for definition in clean.chain([to_json(FULL).unwrap()]) {
        let errors: Vec<_> = validator.iter_errors(&definition).collect();
        assert!(errors.is_empty(), "{errors:#?}");
    }
}

#[test]
fn the_schema_and_the_checker_refuse_the_same_keys_and_shapes() {
    let validator = jsonschema::validator_for(&format_schema()).unwrap();
    for (right, wrong) in [
        ("read_only:", "readonly:"),
        ("read_only: true", "read_only: maybe"),
        ("  method: post\n", ""),
        ("method: post", "method: fetch"),
        ("timeout: 5000", "timeout: 0"),
        ("{type: number, format", "{type: float, format"),
        ("maxLength:", "maxLenght:"),
        ("style: repeat", "style: again"),
        ("[429, 503]", "[429, 600]"),
        ("type: cursor", "type: token"),
        ("pointer: /ok, ", ""),
        ("type: bearer", "type: jwt"),
    ] {
        let yaml = FULL.replace(right, wrong);
        assert!(report(&yaml).has_errors(), "{wrong}");
        assert!(!validator.is_valid(&to_json(&yaml).unwrap()), "{wrong}");
    }
}

#[test]
fn the_reference_names_every_key_and_word() {
    fn names<'a>(schema: &'a Value, found: &mut Vec<&'a str>) {
        let keys = schema["properties"].as_object().filter(|_| schema["type"] == "object");
        found.extend(keys.into_iter().flat_map(|keys| keys.keys().map(String::as_str)));
        found.extend(schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str));
        match schema {
            Value::Array(items) => items.iter().for_each(|item| names(item, found)),
            Value::Object(entries) => entries.values().for_each(|entry| names(entry, found)),
            _ => {}
        }
    }
    let read = |page| std::fs::read_to_string(format!("{}/../docs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let page = ["format", "types", "providers"].map(read).concat().to_lowercase();
    let (schema, mut found) = (format_schema(), Vec::new());
    names(&schema, &mut found);
    assert!(found.contains(&"burst_size"));
    found.retain(|name| !page.contains(&format!("`{}`", name.to_lowercase())));
    assert_eq!(found, [""; 0]);
}
