//! Any text as a definition.

use std::path::Path;

use matimo_spec::load::{Report, check_source};
use matimo_spec::{Definition, validate};
use serde_json::Value;

pub fn run(text: &str) {
    let report = check(text);
    for diagnostic in &report.diagnostics {
        let place = format!("definition.yaml:{}:", diagnostic.line.expect("a diagnostic has a place"));
        assert!(diagnostic.to_string().contains(&place), "{diagnostic}");
    }
    let Some(tool) = report.tools.first() else {
        return assert!(
            report.has_errors() || text.contains("type") || text.contains("defs"),
            "only a provider or types give no tool and no error"
        );
    };
    assert!(!report.has_errors());
    assert_sound(&tool.definition);
}

pub fn check(text: &str) -> Report {
    check_source(Path::new("definition.yaml"), text)
}

/// What generated code and the runtime rely on without looking.
pub fn assert_sound(definition: &Definition) {
    let json = serde_json::to_string(definition).unwrap();
    assert_eq!(&serde_json::from_str::<Definition>(&json).unwrap(), definition);
    definition.schemas().for_each(|schema| crate::resolver::assert_sound(&definition.types, schema));
    for field in &definition.parameters {
        assert!(field.default_setting.is_none_or(|position| definition.credentials[position].setting), "{field:?}");
        for value in field.schema.default.iter().chain(&field.schema.choices).chain(&field.schema.examples) {
            let mut checked = value.clone();
            assert_eq!(
                (validate::value(&definition.types, &field.schema, &mut checked), &checked),
                (Ok(()), value),
                "{field:?}"
            );
        }
    }
    let execution = serde_json::to_value(&definition.execution).unwrap();
    let encodings = execution["http"]["encodings"].as_array().map_or(0, Vec::len);
    assert_positions(&execution, "argument", definition.parameters.len() + definition.members.len() + encodings);
    assert_positions(&execution, "credential", definition.credentials.len());
}

fn assert_positions(json: &Value, kind: &str, count: usize) {
    assert!(json[kind].as_u64().is_none_or(|position| position < count as u64), "{json}");
    let entries = json.as_object().into_iter().flatten().filter(|(key, _)| !["literal", "equals"].contains(&&***key));
    for child in entries.map(|(_, child)| child).chain(json.as_array().into_iter().flatten()) {
        assert_positions(child, kind, count);
    }
}
