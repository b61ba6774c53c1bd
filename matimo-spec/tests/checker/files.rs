//! Finding files, and what only shows across several.

use std::fs;
use std::path::{Path, PathBuf};

use matimo_spec::find::candidates;
use matimo_spec::load::{self, Filter, Report};
use tempfile::TempDir;

use crate::{FULL, definition};

fn tool(name: &str) -> String {
    format!("name: {name}\nexecution: {{type: command, command: ls}}\n")
}

/// A temporary folder that holds `tools/`, and that root.
pub fn tree<T: AsRef<[u8]>>(files: &[(&str, T)]) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let root = folder.path().join("tools");
    for (name, content) in files {
        let file = root.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }
    (folder, root)
}

pub fn check(root: &Path) -> Report {
    load::check(&[root.to_owned()], &Filter::default())
}

fn paths(report: &Report) -> Vec<String> {
    report.tools.iter().map(|it| it.path.join("::")).collect()
}

fn messages(report: &Report) -> Vec<&str> {
    report.diagnostics.iter().map(|it| &*it.message).collect()
}

#[test]
fn which_files_are_tools() {
    let (_folder, root) = tree(&[
        ("chat/definition.yaml", "name: chat\ntype: 'provider' # no tool".to_owned()),
        ("chat/ping.yml", tool("chat_ping")),
        ("chat/tools/send/tool.yaml", tool("chat_send")),
        ("chat/tools/send/sample.yaml", "parameters: [its, own, business".to_owned()),
        (
            "core/add/definition.json",
            r#"{"name": "add", "execution": {"type": "command", "command": "ls"}}"#.to_owned(),
        ),
        ("settings.yaml", "colour: !Ref red\n---\nother: document".to_owned()),
        ("flat.json", r#"{"name": "flat", "execution": {"type": "command", "command": "ls"}}"#.to_owned()),
        ("function.json", r#"{"name": "described", "parameters": {"type": "object"}}"#.to_owned()),
        ("tsconfig.json", "{\n// comments\n\"a\": [}".to_owned()),
        (".hidden/definition.yaml", tool("hidden")),
        ("node_modules/x/definition.yaml", tool("vendored")),
        ("target/CACHEDIR.TAG", String::new()),
        ("target/x/definition.yaml", tool("built")),
        ("shops/target/definition.yaml", tool("target")),
    ]);
    let report = check(&root);
    assert_eq!(messages(&report), [""; 0]);
    assert_eq!(paths(&report), ["chat::ping", "chat::send", "core_::add", "flat", "shops::target"]);
    let found = candidates(&root).unwrap();
    assert_eq!(found.iter().map(|it| root.join(it)).collect::<Vec<_>>(), report.files);
    assert_eq!(paths(&check(&root.join("chat/tools/send"))), ["chat_send"]);
    assert_eq!(paths(&check(&root.join("chat/ping.yml"))), ["chat_ping"]);
}

#[test]
fn no_tool_is_skipped_in_silence() {
    const TOOL: &str = r#"{"name": "b", "execution": {"type": "command", "command": "ls"}}"#;
    for (name, content, words) in [
        ("all.yaml", format!("- {TOOL}"), "not loaded from here"),
        ("all.json", format!("[{TOOL}]"), "not loaded from here"),
        ("one.yaml", format!("tool: {TOOL}"), "not loaded from here"),
        ("all.yaml", format!("version: 1\ntools:\n  b: {TOOL}"), "not loaded from here"),
        ("all.yaml", format!("a: 1\n---\nspec: {{tools: [{TOOL}]}}"), "not loaded from here"),
        ("b/definition.yaml", format!("tool: {TOOL}"), "not loaded from here"),
        ("b/provider.yaml", format!("type: provider\ntools: [{TOOL}]"), "not loaded from here"),
        ("b.json", TOOL.replace("}}", "},}"), "not valid JSON"),
        ("b.json", TOOL.replace("execution", "executon"), "unknown key `executon`"),
        ("b.jsonc", TOOL.to_owned(), "its name ends"),
        ("b/definition.yaml.txt", TOOL.to_owned(), "its name ends"),
        ("a/b.yaml", TOOL.to_owned(), "another tool's folder"),
    ] {
        let (_folder, root) = tree(&[("a/definition.yaml", tool("a")), (name, content)]);
        let report = check(&root);
        assert!(
            report.diagnostics.iter().any(|it| it.message.contains(words) && it.file.ends_with(name)),
            "{report:#?}"
        );
        assert_eq!(paths(&report), ["a"]);
    }
}

#[test]
fn a_broken_file_never_vanishes() {
    let utf16: Vec<_> = "\u{feff}name: a".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content, line, words) in [
        ("a.yaml", b"name: a\ndescription: caf\xe9".as_slice(), 2, "not UTF-8"),
        ("a.yaml", &utf16, 1, "not UTF-8"),
        ("a.yaml", b"a: [", 1, "not valid YAML"),
        ("a.yaml", b"a: 1\nb: \x01", 2, "unexpected character"),
        ("a.yaml", b"name: a\nexecuton: {}", 2, "unknown key"),
        (
            "a/tool.json",
            br#"{"name": "a", "execution": {"type": "command",
            "command": NaN}}"#,
            2,
            "not valid JSON",
        ),
        ("a/definition.yaml", b"# soon", 1, "empty"),
        ("a/definition.yaml", b"- name: a", 1, "not a list"),
    ] {
        let (_folder, root) = tree(&[(name, content), ("good.yaml", tool("good").as_bytes())]);
        let report = check(&root);
        assert_eq!((paths(&report).len(), report.files.len()), (1, 2));
        let [diagnostic] = &report.diagnostics[..] else { panic!("{report:?}") };
        assert_eq!(diagnostic.line, Some(line), "{diagnostic}");
        assert!(diagnostic.message.contains(words), "{diagnostic}");
    }
}

#[test]
fn a_missing_or_empty_root_is_an_error() {
    let (_folder, root) = tree(&[("notes.yaml", "a: 1")]);
    assert_eq!(messages(&check(&root)), ["there are no tools here"]);
    let missing = check(&root.join("nowhere"));
    assert!(missing.has_errors());
    assert!(missing.diagnostics[0].to_string().contains("nowhere"));
}

#[test]
fn files_as_editors_save_them() {
    let clean = definition(FULL);
    for newline in ["\r\n", "\r", "  \n"] {
        let saved = format!("\u{feff}{}", FULL.replace('\n', newline));
        let report = load::check_source(Path::new("definition.yaml"), &saved);
        assert_eq!(report.tools[0].definition, clean);
    }
    let json = "{\n\t\"name\": \"a\", \"description\": \"\\ud83d\\ude00 \\\\ud83d \\/ \u{2028}\",
\t\"version\": 1.10, \"execution\": {\"type\": \"command\", \"command\": \"ls\"}}";
    let tool = &load::check_source(Path::new("tool.json"), json).tools[0].definition;
    assert_eq!((&*tool.description, tool.version.as_deref()), ("😀 \\ud83d /", Some("1.10")));
}

#[test]
fn names_and_rust_paths_are_taken_once() {
    let (_folder, root) = tree(&[
        ("a.yaml", tool("send")),
        ("b/definition.yaml", tool("send")),
        ("c.yaml", tool("Send")),
        ("send/later.yaml", tool("later")),
    ]);
    let report = check(&root);
    assert_eq!(paths(&report), ["send"]);
    assert_eq!(
        messages(&report),
        [
            "the name `send` is used by both tools/a.yaml and tools/b/definition.yaml",
            "the Rust path `send` is needed by both tools/a.yaml and tools/c.yaml",
            "the Rust path `send` is needed by both tools/a.yaml and tools/send/later.yaml",
        ]
    );
    let file = root.join("a.yaml");
    let twice = load::check(&[file.clone(), root.join("b/../a.yaml")], &Filter::default());
    assert_eq!((twice.tools.len(), twice.has_errors()), (1, false));
    assert!(load::check(&[file, root.join("b")], &Filter::default()).has_errors());
}

#[test]
fn filters() {
    let (_folder, root) = tree(&[
        ("chat/send/definition.yaml", tool("chat_send")),
        ("chat/read.yaml", tool("chat_read")),
        ("mail/send.yaml", tool("mail_send")),
        ("old/broken.yaml", "name: old_broken\nexecution: [".to_owned()),
    ]);
    let globs = |globs: &str| globs.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let filter = |include, exclude| Filter::new(&globs(include), &globs(exclude));
    let check = |include, exclude| load::check(std::slice::from_ref(&root), &filter(include, exclude).unwrap());
    for (include, exclude, expected) in [
        ("*_send", "", "chat::send mail::send"),
        ("chat/*", "", "chat::read chat::send"),
        ("chat/ mail_*", "*_read", "chat::send mail::send"),
        ("chat/", "mail_*", "chat::read chat::send"),
        ("", "old/** **/send", "chat::read mail::send"),
    ] {
        let report = check(include, exclude);
        assert_eq!((paths(&report).join(" "), messages(&report)), (expected.to_owned(), vec![]));
    }
    assert_eq!(messages(&check("chat_* slack_*", "")), ["no tool matches `slack_*`"]);
    assert_eq!(messages(&check("chat_*", "chat-send old/")), ["no tool matches `chat-send`"]);
    let mut by_name = filter("chat_*", "*_read").unwrap();
    assert_eq!(["chat_send", "chat_read", "mail"].map(|it| by_name.offer(it, it)), [true, false, false]);
    assert!(filter("[", "").unwrap_err().contains("`[`"));
}

#[test]
fn a_handler_is_found_beside_its_definition() {
    let yaml = "name: a\nexecution: {type: function, code: ./search.ts}";
    let (_folder, root) = tree(&[("a/definition.yaml", yaml), ("a/search.rs", "")]);
    let report = check(&root);
    assert_eq!(messages(&report), [""; 0]);
    assert_eq!(report.tools[0].handler, Some(root.join("a/search.rs")));
}

#[cfg(unix)]
#[test]
fn links_are_followed_once() {
    use std::os::unix::fs::symlink;

    let (_folder, root) = tree(&[("real/a.yaml", tool("a")), ("../outside/b.yaml", tool("b"))]);
    for (link, to) in [("alias", "real"), ("real/loop", ".."), ("more", "../outside"), ("gone.yaml", "nothing")] {
        symlink(to, root.join(link)).unwrap();
    }
    let report = check(&root);
    assert_eq!(paths(&report), ["more::b", "real::a"]);
    assert!(matches!(messages(&report)[..], [only] if only.starts_with("cannot read the file")));
}

#[test]
fn yaml_means_what_it_says() {
    let body = |yaml: &str| {
        let tool = definition(&format!("execution: {{type: http, method: PUT, url: 'https://a.test', body: {yaml}}}"));
        serde_json::to_value(tool).unwrap()["execution"]["http"]["body"]["json"]["literal"].take()
    };
    for (yaml, json) in [
        ("[&x 1, &x 2, &y 3, *x]", "[1, 2, 3, 2]"),
        ("{<<: [{a: 1, b: 1}, {b: 2, c: 2}], a: 0, '<<': 3}", r#"{"a": 0, "b": 1, "c": 2, "<<": 3}"#),
        ("{null: ~, 1.10: , true: True}", r#"{"null": null, "1.10": null, "true": true}"#),
        ("[0x1F, -0o17, +5, 1., -.5e1, 1e20]", "[31, -15, 5, 1.0, -5.0, 1e20]"),
        ("[007, 1_000, 0x, 1e999, -inf, +-1, 1.2.3]", r#"["007", "1_000", "0x", "1e999", "-inf", "+-1", "1.2.3"]"#),
        ("[!!str 1, !!int '1', !!timestamp 2027-01-01, '1', no]", r#"["1", 1, "2027-01-01", "1", "no"]"#),
    ] {
        assert_eq!(body(yaml), serde_json::from_str::<serde_json::Value>(json).unwrap(), "{yaml}");
    }
    // Brackets in text open nothing.
    assert_eq!(body(&format!("['{}']", "[".repeat(5_000)))[0].as_str().map(str::len), Some(5_000));
}
