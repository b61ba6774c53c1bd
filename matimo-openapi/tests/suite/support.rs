//! Importing descriptions that are given as text.

use std::path::Path;

use matimo_openapi::{Document, Error, Import, Options, Tool};
use matimo_spec::validate;
use serde_json::Value;

pub const SHOP: &str = include_str!("shop.yaml");
pub const PETS: &str = include_str!("pets.yaml");
const HEAD: &str = "openapi: 3.1.0\ninfo: {title: Shop API, version: '1'}\n";

pub fn put(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

pub fn try_import(content: impl AsRef<[u8]>, options: &Options) -> Result<Import, Error> {
    let folder = tempfile::tempdir().unwrap();
    put(folder.path(), "api", content);
    matimo_openapi::import(&Document::read(folder.path().join("api"))?, options)
}

/// A description with these top-level keys, and a server unless they have one.
pub fn description(keys: &str) -> String {
    let servers = if keys.contains("servers:") { "" } else { "servers: [{url: 'https://shop.test'}]\n" };
    format!("{HEAD}{servers}{keys}")
}

#[track_caller]
pub fn import(keys: &str) -> Import {
    try_import(description(keys), &Options::default()).unwrap()
}

pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

pub fn written(tool: &Tool) -> Value {
    yaml(&tool.text)
}

/// The shared type of this name.
#[track_caller]
pub fn shared(import: &Import, name: &str) -> Value {
    let mut types = import.files.files[import.tools.len()..].iter().map(|(_, text)| yaml(text)["$defs"][name].take());
    types.find(|found| !found.is_null()).unwrap_or_else(|| panic!("no `{name}` in {:#?}", import.files.files))
}

/// Why the first tool refuses these arguments; nothing if it takes them.
pub fn problems(import: &Import, arguments: &str) -> String {
    let definition = &import.tools[0].definition;
    let slots = validate::arguments(&definition.types, &definition.parameters, yaml(arguments));
    let problems = slots.and_then(|slots| validate::combinations(definition, &slots)).err().unwrap_or_default();
    problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

/// The definition of the only operation, of which nothing is left out.
#[track_caller]
pub fn only(keys: &str) -> Value {
    let import = import(keys);
    assert_eq!((import.tools.len(), &import.skipped[..], &import.notes[..]), (1, &[][..], &[][..]));
    written(&import.tools[0])
}

/// The keys of a description whose one operation takes a body.
pub fn posting(content_type: &str, media: &str, schemas: &str) -> String {
    format!(
        "paths: {{/a: {{post: {{requestBody: {{required: true, content: {{'{content_type}': {media}}}}}}}}}}}\n\
         components: {{schemas: {{{schemas}}}}}"
    )
}

pub fn remarks(remarks: &[matimo_openapi::Remark]) -> Vec<String> {
    remarks.iter().map(ToString::to_string).collect()
}
