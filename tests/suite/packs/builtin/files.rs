use std::fs;

use matimo::{Value, json};

use super::Sandbox;

fn found(sandbox: &Sandbox, arguments: Value) -> String {
    let reply = sandbox.call("search", arguments).unwrap();
    let places = reply["matches"].as_array().unwrap().iter();
    let places =
        places.map(|it| format!("{}:{}", it["filePath"].as_str().unwrap().replace('\\', "/"), it["lineNumber"]));
    places.collect::<Vec<_>>().join(" ")
}

#[test]
fn read_gives_lines_as_they_are_and_says_where_to_go_on() {
    let long = format!("{}\n", "x".repeat(120_000)).repeat(2);
    let sandbox = Sandbox::with(&[
        ("f", b"\xef\xbb\xbfa\r\nb\nc"),
        ("wide", b"\xfe\xff\0h\0\xe9"),
        ("old", b"h\xe9"),
        ("empty", b""),
        ("long", long.as_bytes()),
    ]);
    for (arguments, content, next_line) in [
        (json!({"filePath": "f"}), "a\r\nb\nc", None),
        (json!({"filePath": sandbox.root.join("f"), "startLine": 2, "endLine": 2}), "b\n", None),
        (json!({"filePath": "./f", "maxLines": 2, "endLine": 99}), "a\r\nb\n", Some(3)),
        (json!({"filePath": "wide"}), "hé", None),
        (json!({"filePath": "old", "encoding": "latin1"}), "hé", None),
        (json!({"filePath": "empty"}), "", None),
        (json!({"filePath": "long"}), &long[..120_001], Some(2)),
    ] {
        let reply = sandbox.call("read", arguments).unwrap();
        assert_eq!((reply["content"].as_str(), reply["nextLine"].as_u64()), (Some(content), next_line));
    }
    fs::File::create(sandbox.root.join("huge")).unwrap().set_len(65 << 20).unwrap();
    sandbox.refuses("read", json!({"filePath": "huge"}), "over the limit");
    sandbox.refuses("read", json!({"filePath": "old"}), "not utf8 text");
    sandbox.refuses("read", json!({"filePath": "f", "startLine": 4}), "past the file's 3 lines");
    sandbox.refuses("read", json!({"filePath": "f", "startLine": 3, "endLine": 2}), "before");
    sandbox.refuses("read", json!({"filePath": "missing"}), "`missing`");
}

#[test]
fn search_obeys_its_filters() {
    let sandbox = Sandbox::with(&[
        (".gitignore", b"/out\n*.log\n"),
        (".git/config", b"a.b"),
        ("a.rs", b"one\nA.B\naxb\n"),
        ("bytes", b"a.b\0"),
        ("out/o.rs", b"a.b"),
        ("src/.gitignore", b"!keep.log"),
        ("src/b.rs", b"a.b"),
        ("src/drop.log", b"a.b"),
        ("src/keep.log", b"a.b"),
    ]);
    for (mut arguments, expected) in [
        (json!({}), "a.rs:2 src/b.rs:1 src/keep.log:1"),
        (json!({"isRegex": true, "caseSensitive": true, "directory": "a.rs"}), "a.rs:3"),
        (json!({"filePattern": "*.rs"}), "a.rs:2 src/b.rs:1"),
        (json!({"filePattern": "./src/**/*.rs"}), "src/b.rs:1"),
        (json!({"filePattern": "*.rs", "includeIgnored": true, "excludePatterns": ["src"]}), "a.rs:2 out/o.rs:1"),
        (json!({"directory": "src"}), "src/b.rs:1 src/keep.log:1"),
        (json!({"directory": "src", "excludePatterns": ["/b.rs"]}), "src/keep.log:1"),
    ] {
        arguments["query"] = "a.b".into();
        assert_eq!(found(&sandbox, arguments.clone()), expected, "{arguments}");
    }
    let first = json!({"filePath": "a.rs", "lineNumber": 2, "lineContent": "A.B", "matchIndex": 1, "before": ["one"], "after": ["axb"]});
    let reply = sandbox.call("search", json!({"query": ".b", "maxResults": 1, "contextLines": 1})).unwrap();
    assert_eq!(
        [&reply["matches"], &reply["truncated"], &reply["filesSkipped"]],
        [&json!([first]), &json!(true), &json!(1)]
    );
    sandbox.refuses("search", json!({"query": "(", "isRegex": true}), "`query` is not valid");
    sandbox.refuses("search", json!({"query": "a", "filePattern": "{"}), "`filePattern` is not valid");
}

#[test]
fn search_shows_the_match_in_a_long_line() {
    let sandbox = Sandbox::with(&[("f", format!("{0}needle{0}", "é".repeat(5_000)).as_bytes())]);
    let reply = sandbox.call("search", json!({"query": "needle"})).unwrap();
    let expected = format!("…{}needle{}…", "é".repeat(250), "é".repeat(244));
    assert_eq!(
        [&reply["matches"][0]["lineContent"], &reply["matches"][0]["matchIndex"]],
        [&json!(expected), &json!(5_000)]
    );
}

fn assert_out_of_reach(sandbox: &Sandbox, path: &str) {
    sandbox.refuses("read", json!({"filePath": path}), "outside");
    sandbox.refuses("edit", json!({"filePath": path, "operation": "append", "content": "x"}), "outside");
    sandbox.refuses("edit", json!({"filePath": path, "operation": "create", "content": "x"}), "outside");
    sandbox.refuses("search", json!({"directory": path, "query": "secret"}), "outside");
    sandbox.refuses("execute", json!({"cwd": path, "command": "true"}), "outside");
}

#[test]
fn no_path_leaves_the_root() {
    let sandbox = Sandbox::with(&[]);
    let absolute = sandbox.outside.join("secret.txt");
    for path in ["..", "../root-sibling/secret.txt", "../root-sibling/new", "no/../../x", absolute.to_str().unwrap()] {
        assert_out_of_reach(&sandbox, path);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn no_link_leaves_the_root() {
        let sandbox = Sandbox::with(&[]);
        for (link, target) in [("folder", ""), ("file", "secret.txt"), ("dangling", "new")] {
            symlink(sandbox.outside.join(target), sandbox.root.join(link)).unwrap();
        }
        for path in ["file", "folder/secret.txt", "folder/new"] {
            assert_out_of_reach(&sandbox, path);
        }
        sandbox.call("edit", json!({"filePath": "dangling", "operation": "create", "content": "x"})).unwrap_err();
        assert_eq!(found(&sandbox, json!({"query": "secret"})), "");
        assert_eq!(fs::read_dir(&sandbox.outside).unwrap().count(), 1);
    }

    #[test]
    fn a_folder_that_is_swapped_for_a_link_leads_nowhere() {
        let sandbox = Sandbox::with(&[("real/secret.txt", b"plain\n")]);
        symlink(&sandbox.outside, sandbox.root.join("link")).unwrap();
        let (done, path) = (AtomicBool::new(false), |name| sandbox.root.join(name));
        let contents: Vec<_> = std::thread::scope(|scope| {
            scope.spawn(|| {
                for name in ["real", "link"].into_iter().cycle().take_while(|_| !done.load(Ordering::Relaxed)) {
                    fs::rename(path(name), path("swapped")).unwrap();
                    fs::rename(path("swapped"), path(name)).unwrap();
                }
            });
            let replies =
                (0..1_000).filter_map(|_| sandbox.call("read", json!({"filePath": "swapped/secret.txt"})).ok());
            let contents = replies.map(|reply| reply["content"].clone()).collect();
            done.store(true, Ordering::Relaxed);
            contents
        });
        assert!(contents.iter().all(|content| content == "plain\n"));
    }

    #[test]
    fn a_named_pipe_is_not_waited_for() {
        let sandbox = Sandbox::with(&[]);
        sandbox.call("execute", json!({"command": "mkfifo pipe"})).unwrap();
        sandbox.refuses("read", json!({"filePath": "pipe"}), "not a regular file");
    }
}
