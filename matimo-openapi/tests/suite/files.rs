//! Descriptions in several files, and importing again.

use std::fs;
use std::path::Path;

use matimo_openapi::Outcome::*;
use matimo_openapi::{Document, Options, Outcome, Overwrite};
use matimo_spec::Filter;
use matimo_spec::load::check;

use crate::support::*;

const LIST: &str = "orders/list_orders.yaml";

fn write(description: &str, folder: &Path, overwrite: Overwrite) -> Vec<Outcome> {
    let import = try_import(description, &Options::default()).unwrap();
    let outcomes = import.write(folder, overwrite).unwrap().into_iter();
    outcomes.filter(|(file, _)| !file.starts_with("types")).map(|(_, outcome)| outcome).collect()
}

fn edit(file: &Path, from: &str, to: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(from, to)).unwrap();
}

#[test]
fn only_untouched_files_are_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, keep) = (folder.path(), Overwrite::default());
    assert_eq!(write(SHOP, folder, keep), [Created; 3]);
    edit(&folder.join(LIST), "List the orders", "My words");
    edit(&folder.join("orders/create_order.yaml"), "\n", "\r\n");
    assert_eq!(write(SHOP, folder, keep), [Edited, Unchanged, Unchanged]);

    let moved = SHOP.replace("/v1", "/v2").replace("Shop API", "Shop API v2");
    assert_eq!(write(&moved, folder, keep), [Conflict, Updated, Updated]);
    assert!(fs::read_to_string(folder.join(LIST)).unwrap().contains("My words"));
    assert_eq!(write(&moved, folder, Overwrite { force: true, prune: false }), [Updated, Unchanged, Unchanged]);
    assert!(fs::read_to_string(folder.join(LIST)).unwrap().contains("/v2"));
}

#[test]
fn files_from_elsewhere_are_neither_replaced_nor_pruned() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, prune) = (folder.path(), Overwrite { force: false, prune: true });
    put(folder, LIST, "name: mine");
    assert_eq!(write(SHOP, folder, prune), [Conflict, Created, Created]);
    let other = SHOP.replace("Shop API", "Other API").replace("createOrder", "addOrder");
    assert_eq!(write(&other, folder, prune), [Conflict, Created, Conflict]);
    assert_eq!(fs::read_to_string(folder.join(LIST)).unwrap(), "name: mine");
}

#[test]
fn pruning_spares_what_is_edited_or_only_filtered_out() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, prune) = (folder.path(), Overwrite { force: true, prune: true });
    write(SHOP, folder, prune);
    let filtered = try_import(SHOP, &Options { tags: vec!["Receipts".into()], ..Options::default() }).unwrap();
    assert_eq!(filtered.write(folder, prune).unwrap().len(), 1);

    edit(&folder.join(LIST), "List the orders", "My words");
    let renamed = SHOP.replace("[Orders]", "[Sales]");
    assert_eq!(write(&renamed, folder, Overwrite::default())[3..], [Stale, Stale]);
    assert_eq!(write(&renamed, folder, prune)[3..], [Removed, Stale]);
    assert!(folder.join(LIST).exists() && !folder.join("orders/create_order.yaml").exists());
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let [folder, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(outside.path(), folder.path().join("receipts")).unwrap();
    let import = try_import(SHOP, &Options::default()).unwrap();
    let error = import.write(folder.path(), Overwrite { force: true, prune: true }).unwrap_err();
    assert!(error.to_string().contains("receipts: it is a link"), "{error}");
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    assert!(!folder.path().join("orders").exists());
}

#[test]
fn references_reach_the_files_beside_the_description_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let paths =
        "paths: {/a: {$ref: paths/a.yaml}, /b: {$ref: ../outside.yaml}, /c: {$ref: 'https://example.test/c.yaml'}}";
    put(folder.path(), "api/root.yaml", description(&format!("{paths}\nx-text: {{type: string}}")));
    put(
        folder.path(),
        "api/paths/a.yaml",
        "get: {parameters: [{$ref: '../common.json#/size'}, {$ref: '#/x-own'}]}\nx-own: {name: own, in: query}",
    );
    put(
        folder.path(),
        "api/common.json",
        r#"{"size": {"name": "size", "in": "query", "schema": {"$ref": "root.yaml#/x-text"}}}"#,
    );
    put(folder.path(), "outside.yaml", "get: {}");
    let document = Document::read(folder.path().join("api/root.yaml")).unwrap();
    let import = matimo_openapi::import(&document, &Options::default()).unwrap();
    assert_eq!(
        written(&import.tools[0])["parameters"],
        yaml("{size: {$ref: 'types/x_text.yaml#/$defs/XText'}, own: {type: string}}")
    );
    assert_eq!(
        remarks(&import.skipped),
        [
            "/b: `$ref: ../outside.yaml#` can't be followed: the file is outside the description's folder",
            "/c: `$ref: https://example.test/c.yaml` is remote, and nothing is fetched; save it beside the description",
        ]
    );
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let texts = |content: &[u8]| -> Vec<_> {
        try_import(content, &Options::default()).unwrap().tools.into_iter().map(|tool| tool.text).collect()
    };
    let marked = format!("\u{feff}{}", SHOP.replace('\n', "\r\n"));
    let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let merged = SHOP.replace("Status: {type: string,", "Status: {<<: {type: string},");
    let json = serde_json::to_string(&serde_yaml::from_str::<serde_yaml::Value>(SHOP).unwrap()).unwrap();
    for content in [marked.as_bytes(), &utf16, merged.as_bytes(), json.as_bytes()] {
        assert_eq!(texts(content), texts(SHOP.as_bytes()));
    }
}

#[test]
fn files_that_the_first_release_wrote_load_and_are_updated() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, keep) = (folder.path(), Overwrite::default());
    put(folder, LIST, include_str!("released/list_orders.txt"));
    put(folder, "orders/create_order.yaml", include_str!("released/create_order.txt"));
    edit(&folder.join(LIST), "List the orders", "My words");
    let loaded = || check(&[folder.to_owned()], &Filter::default());
    assert_eq!((loaded().tools.len(), loaded().diagnostics.len()), (2, 0));

    assert_eq!(write(SHOP, folder, keep), [Conflict, Updated, Created]);
    assert!(fs::read_to_string(folder.join(LIST)).unwrap().contains("My words"));
    assert_eq!((loaded().tools.len(), loaded().diagnostics.len()), (3, 0));
}

#[test]
fn a_type_that_is_gone_stays_while_a_kept_file_needs_it() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, prune) = (folder.path(), Overwrite { force: false, prune: true });
    write(SHOP, folder, prune);
    edit(&folder.join(LIST), "List the orders", "My words");
    let renamed = SHOP.replace("/Order'", "/Sale'").replace("Order:", "Sale:");
    write(&renamed, folder, prune);
    assert!(!check(&[folder.to_owned()], &Filter::default()).has_errors());
    write(&renamed, folder, Overwrite { force: true, prune: true });
    assert!(folder.join("types/sale.yaml").exists() && !folder.join("types/order.yaml").exists());
}
