use std::fs;

use matimo::tools::{Roots, builtin};
use matimo::{Client, ErrorCode, Result, Value, json};

use super::Sandbox;
use crate::packs::Questions;

/// The call's outcome, and what its approver was asked.
fn ask(
    sandbox: &Sandbox,
    tool: &str,
    arguments: Value,
    decide: impl Fn() -> bool + Send + Sync + 'static,
) -> (Result<()>, Questions) {
    let (questions, client) =
        (Questions::default(), Client::builder().environment(false).state(Roots::new([&sandbox.root])));
    let client = questions.answered_by(client, decide).build().unwrap();
    (builtin::toolset().execute(tool, arguments).with(&client).blocking().map(drop), questions)
}

fn replace(line: u8, expected: &str) -> Value {
    json!({"filePath": "f", "operation": "replace", "startLine": line, "expectedContent": expected, "content": "new"})
}

#[test]
fn the_change_is_shown_among_its_neighbours() {
    let sandbox = Sandbox::with(&[("f", b"one\ntwo\nthree\n")]);
    for (arguments, words) in [
        (replace(2, "two"), &["at line 2", "  one\n", "- two\n", "+ new\n", "  three"][..]),
        (json!({"filePath": "f", "operation": "append", "content": "a\nb"}), &["at its end", "+ a\n", "+ b"]),
        (json!({"filePath": "g", "operation": "create", "content": "a"}), &["Create ", "+ a"]),
    ] {
        let (outcome, questions) = ask(&sandbox, "edit", arguments, || false);
        assert_eq!(outcome.unwrap_err().code(), ErrorCode::ApprovalDenied);
        questions.showed(words);
    }
    assert_eq!((sandbox.bytes("f"), fs::read_dir(&sandbox.root).unwrap().count()), (b"one\ntwo\nthree\n".to_vec(), 1));
}

#[test]
fn a_file_that_is_saved_while_the_approval_waits_is_edited_only_as_shown() {
    let append = json!({"filePath": "f", "operation": "append", "content": "new"});
    for (arguments, saved, expected) in [
        // The line still has the expected text, but it is another line.
        (replace(2, "}"), "first {\n}\na {\n}\n", None),
        (replace(2, "}"), "a {\nchanged\n", None),
        (append, "other\n", Some("other\nnew\n")),
    ] {
        let sandbox = Sandbox::with(&[("f", b"a {\n}\n")]);
        let path = sandbox.root.join("f");
        let (outcome, _) = ask(&sandbox, "edit", arguments, move || fs::write(&path, saved).is_ok());
        assert_eq!(
            (outcome.is_ok(), &sandbox.bytes("f")[..]),
            (expected.is_some(), expected.unwrap_or(saved).as_bytes())
        );
    }
}

#[test]
fn an_edit_tells_nothing_of_a_file_until_it_is_approved() {
    let sandbox = Sandbox::with(&[("f", b"private\n")]);
    for arguments in [replace(1, "private"), replace(1, "a guess"), replace(9, "a guess")] {
        let error = ask(&sandbox, "edit", arguments, || false).0.unwrap_err();
        assert!(error.code() == ErrorCode::ApprovalDenied && !error.for_model().contains("private"), "{error}");
    }
    let error = ask(&sandbox, "edit", replace(1, "a guess"), || true).0.unwrap_err();
    assert!(error.message().contains("they hold: private"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_link_is_shown_with_its_target_and_may_not_be_moved_afterwards() {
    use std::os::unix::fs::symlink;

    for (tool, arguments) in [
        ("read", json!({"filePath": "docs/f"})),
        ("edit", json!({"filePath": "docs/f", "operation": "append", "content": "x"})),
        ("search", json!({"directory": "docs", "query": "a"})),
        ("execute", json!({"cwd": "docs", "command": "true"})),
    ] {
        let sandbox = Sandbox::with(&[(".keys/f", b"a\n"), ("other/f", b"a\n")]);
        let link = sandbox.root.join("docs");
        symlink(".keys", &link).unwrap();
        let (outcome, questions) = ask(&sandbox, tool, arguments.clone(), || true);
        outcome.unwrap();
        questions.showed(&["root/.keys", "through a link"]);

        let relink = move || fs::remove_file(&link).and_then(|()| symlink("other", &link)).is_ok();
        let error = ask(&sandbox, tool, arguments, relink).0.unwrap_err();
        assert!(error.message().contains("changed while it waited"), "{tool}: {error}");
    }
}
