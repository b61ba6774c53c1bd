//! Toolsets, generated and loaded.

use std::path::Path;

use matimo::{Client, ErrorCode, Tool, Toolset, json};

use crate::support::failure;
use crate::tools;

fn definition(name: &str, more: &str) -> String {
    format!(
        "name: {name}\ndescription: A tool.\nexecution: {{type: http, method: GET, url: 'https://api.example'}}\n{more}"
    )
}

fn names<'a>(tools: impl IntoIterator<Item = &'a Tool>) -> Vec<&'a str> {
    tools.into_iter().map(Tool::name).collect()
}

#[test]
fn loading_gives_what_the_macro_embedded() {
    let loaded = Toolset::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools")).unwrap();
    assert_eq!(names(loaded.list()), names(tools::toolset().list()));
    for tool in tools::toolset().list() {
        assert_eq!(loaded.get(tool.name()).unwrap().definition(), tool.definition());
    }
}

#[test]
fn a_duplicate_name_is_an_error_unless_it_is_laid_over() {
    let roots = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
    std::fs::write(roots[0].path().join("a.yaml"), definition("a", "")).unwrap();
    std::fs::write(roots[1].path().join("a.yaml"), definition("a", "tags: [Mine]")).unwrap();
    std::fs::write(roots[1].path().join("b.yaml"), definition("b", "")).unwrap();
    failure(Toolset::load_all(&roots), ErrorCode::InvalidSchema);

    let [mut base, mine] = roots.each_ref().map(|root| Toolset::load(root).unwrap());
    let before = base.clone();
    failure(base.merge(mine.clone()), ErrorCode::InvalidSchema);
    failure(base.register(mine.get("a").unwrap().clone()), ErrorCode::InvalidSchema);
    assert_eq!(base.count(), 1);
    base.overlay(mine).unwrap();
    assert_eq!((names(base.list()), names(base.by_tag("mine"))), (vec!["a", "b"], vec!["a"]));
    assert!(before.by_tag("mine").is_empty());
    assert_eq!(names(base.search("mine")), ["a"]);
    assert_eq!(base.remove("a").unwrap().name(), "a");
    assert!(!base.has("a") && base.search("mine").is_empty());
}

#[test]
fn combining_sets_never_drops_a_client() {
    let [tenant, other] = [(); 2].map(|()| Client::builder().environment(false).build().unwrap());
    let theirs = tools::toolset().with(&tenant);
    failure(Toolset::new().merge(theirs.clone()), ErrorCode::InvalidSchema);
    failure(Toolset::new().with(&other).overlay(theirs.clone()), ErrorCode::InvalidSchema);
    Toolset::new().with(&tenant).merge(theirs).unwrap();
    Toolset::new().with(&tenant).merge(tools::toolset()).unwrap();
}

#[test]
fn a_failed_load_shows_every_problem() {
    let root = tempfile::tempdir().unwrap();
    failure(Toolset::load(&root), ErrorCode::InvalidSchema);
    std::fs::write(root.path().join("a.yaml"), definition("a", "requires_aproval: true")).unwrap();
    std::fs::write(root.path().join("b.yaml"), definition("b", "parameters: {x: {type: strng}}")).unwrap();
    let error = failure(Toolset::load(&root), ErrorCode::InvalidSchema);
    assert!(error.message().contains("a.yaml:4") && error.message().contains("b.yaml:4"), "{error}");
}

#[tokio::test]
async fn an_unknown_name_suggests_the_nearest() {
    let error = failure(tools::toolset().execute("shapes-updat", json!({})).await, ErrorCode::ToolNotFound);
    assert!(error.message().ends_with("did you mean `shapes_update`?"), "{error}");
}

#[test]
fn deprecated_and_draft_tools_are_offered_only_on_request() {
    let mut tools = Toolset::new();
    for (name, more) in [("plain", ""), ("old", "deprecated: true"), ("new", "status: draft")] {
        tools.register(Tool::from_yaml(&definition(name, more)).unwrap()).unwrap();
    }
    assert_eq!(names(tools.offered().list()), ["plain"]);
    assert_eq!(names(tools.clone().offer_deprecated().offered().list()), ["plain", "old"]);
    assert_eq!(names(tools.offer_drafts().offered().list()), ["plain", "new"]);
}
