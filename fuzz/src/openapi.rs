//! Any text as an OpenAPI or Swagger description.

use std::fs;

use matimo_openapi::{Document, Options, Overwrite, import};
use matimo_spec::load::{self, Filter};

use crate::checker::assert_sound;

/// The checker's complaints that only the importer's own writing can cause.
const OUR_FAULTS: [&str; 7] =
    ["types/", "the file is", "the placeholder", "unknown key", "the default", "a value of the enum", "YAML reads"];

pub fn run(text: &str) {
    let folder = tempfile::tempdir().unwrap();
    let (file, out) = (folder.path().join("api"), folder.path().join("tools"));
    fs::write(&file, text).unwrap();
    let options = Options { prefix: Some("shop".to_owned()), ..Options::default() };
    let Ok(import) = Document::read(&file).and_then(|document| import(&document, &options)) else { return };
    for skipped in &import.skipped {
        assert!(!OUR_FAULTS.iter().any(|start| skipped.message.starts_with(start)), "{skipped}");
    }
    if import.tools.is_empty() {
        return;
    }
    import.write(&out, Overwrite::default()).unwrap();
    let report = load::check(std::slice::from_ref(&out), &Filter::default());
    assert!(!report.has_errors() && report.tools.len() == import.tools.len(), "{:#?}", report.diagnostics);
    for tool in &import.tools {
        let written = report.tools.iter().find(|it| it.file == out.join(&tool.file)).unwrap();
        // Types are numbered in the order that their files are read, so schemas can't be compared.
        assert_eq!(written.definition.execution, tool.definition.execution);
        assert_sound(&tool.definition);
        let is_ours = tool.definition.credentials.iter().all(|it| it.name.starts_with("SHOP_"));
        assert!(is_ours, "the description picks a credential:\n{}", tool.text);
    }
}
