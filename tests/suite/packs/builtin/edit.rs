use std::fs;
use std::time::Duration;

use matimo::{ErrorCode, Value, json};

use super::Sandbox;

fn append(content: &str) -> Value {
    json!({"filePath": "f", "operation": "append", "content": content})
}

fn edit(operation: &str, lines: &[u8], expected: Option<&str>, content: Option<&str>) -> Value {
    json!({"filePath": "f", "operation": operation, "startLine": lines.first(), "endLine": lines.get(1),
        "expectedContent": expected, "content": content})
}

#[test]
fn line_endings_and_encoding_are_kept() {
    let cases: [(&[u8], _, &[u8]); 13] = [
        (b"a\r\nb\r\n", edit("insert", &[2], Some("b"), Some("x\ny")), b"a\r\nx\r\ny\r\nb\r\n"),
        (b"a\nb\r\nc\n", edit("replace", &[2], Some("b\n"), Some("x\n")), b"a\nx\r\nc\n"),
        (b"a\nb\nc\n", edit("replace", &[1, 2], Some("a\r\nb"), Some("x\r\n")), b"x\nc\n"),
        (b"a\nb\n", edit("replace", &[1], Some("a"), Some("")), b"\nb\n"),
        (b"a\r\nb", edit("replace", &[2], Some("b"), Some("x\n")), b"a\r\nx"),
        (b"a\r\nb", append("c"), b"a\r\nb\r\nc"),
        (b"a\n", edit("insert", &[2], None, Some("b")), b"a\nb\n"),
        (b"", edit("append", &[1], None, Some("a")), b"a\n"),
        (b"a\nb", edit("delete", &[2], Some("b"), None), b"a"),
        (b"a\n\nb", edit("delete", &[3], Some("b"), None), b"a\n\n"),
        (b"a\nb\n", edit("delete", &[1, 2], Some("a\nb\n"), None), b""),
        (b"\xef\xbb\xbfa\n", edit("insert", &[1], None, Some("x")), b"\xef\xbb\xbfx\na\n"),
        (b"\xff\xfea\0\n\0", edit("replace", &[1], Some("a"), Some("é")), b"\xff\xfe\xe9\0\n\0"),
    ];
    for (before, arguments, after) in cases {
        let sandbox = Sandbox::with(&[("f", before)]);
        sandbox.call("edit", arguments.clone()).unwrap();
        assert_eq!(sandbox.bytes("f"), after, "{arguments}");
        assert_eq!(fs::read_dir(&sandbox.root).unwrap().count(), 1);
    }
}

#[test]
fn a_refused_edit_changes_nothing() {
    let sandbox = Sandbox::with(&[("f", b"a\nb\n")]);
    let (a, x) = (Some("a"), Some("x"));
    for (arguments, words) in [
        (edit("replace", &[2, 3], a, x), "`endLine` is past"),
        (edit("insert", &[4], None, x), "`startLine` is past"),
        (edit("delete", &[2, 1], a, None), "before"),
        (edit("delete", &[], a, None), "`startLine` is needed"),
        (edit("delete", &[1], a, x), "does not apply"),
        (edit("insert", &[1, 2], None, x), "does not apply"),
        (edit("append", &[], a, x), "does not apply"),
        (edit("replace", &[1], a, None), "`content` is needed"),
        (edit("create", &[], None, x), "exists"),
        (edit("delete", &[1], None, None), "`expectedContent` is needed"),
        (edit("replace", &[1], None, x), "`expectedContent` is needed"),
        (edit("insert", &[2], None, x), "`expectedContent` is needed"),
        (edit("delete", &[1], Some("b"), None), "they hold: a"),
        (edit("insert", &[2], a, x), "they hold: b"),
    ] {
        sandbox.refuses("edit", arguments, words);
    }
    assert_eq!((sandbox.bytes("f"), fs::read_dir(&sandbox.root).unwrap().count()), (b"a\nb\n".to_vec(), 1));
}

#[test]
fn files_are_created_and_a_backup_is_never_overwritten() {
    let sandbox = Sandbox::with(&[("d/f.txt.backup", b"mine")]);
    sandbox.call("edit", json!({"filePath": "new/deep/f", "operation": "create", "content": "x\r\ny"})).unwrap();
    assert_eq!(sandbox.bytes("new/deep/f"), b"x\r\ny");
    sandbox.call("edit", json!({"filePath": "d/f.txt", "operation": "create", "content": "a\n"})).unwrap();
    let change = json!({"filePath": "d/f.txt", "operation": "replace", "startLine": 1, "content": "b",
        "expectedContent": "a", "backup": true});
    let reply = sandbox.call("edit", change).unwrap();
    assert_eq!(sandbox.bytes(reply["backupPath"].as_str().unwrap()), b"a\n");
    assert_eq!((&reply["previousContent"], sandbox.bytes("d/f.txt.backup")), (&json!("a\n"), b"mine".to_vec()));
}

#[test]
fn of_two_deletes_side_by_side_neither_hits_another_line() {
    for _ in 0..20 {
        let sandbox = Sandbox::with(&[("f", b"a\nb\nc\nd\n")]);
        let delete = |line, text| sandbox.call("edit", edit("delete", &[line], Some(text), None)).is_ok();
        let done = std::thread::scope(|scope| {
            [scope.spawn(|| delete(1, "a")), scope.spawn(|| delete(3, "c"))].map(|it| it.join().unwrap())
        });
        let expected: &[u8] = if done == [true, true] { b"b\nd\n" } else { b"b\nc\nd\n" };
        assert_eq!(sandbox.bytes("f"), expected, "{done:?}");
    }
}

#[test]
fn an_edit_waits_for_a_lock_that_another_holds_and_others_go_on() {
    let sandbox = Sandbox::with(&[("f", b"a\n"), ("g", b"")]);
    let held = fs::File::open(sandbox.root.join("f")).unwrap();
    held.lock().unwrap();
    let impatient = sandbox.tools.execute("edit", append("lost")).approved().timeout(Duration::from_millis(100));
    assert_eq!(impatient.blocking().unwrap_err().code(), ErrorCode::Timeout);
    std::thread::scope(|scope| {
        scope.spawn(|| sandbox.call("edit", append("b")).unwrap());
        sandbox.call("edit", json!({"filePath": "g", "operation": "append", "content": "x"})).unwrap();
        drop(held);
    });
    assert_eq!(sandbox.bytes("f"), b"a\nb\n");
}

#[cfg(unix)]
#[test]
fn every_name_of_a_file_shows_the_edit() {
    let sandbox = Sandbox::with(&[("real", b"a long line\n")]);
    std::os::unix::fs::symlink(sandbox.root.join("real"), sandbox.root.join("f")).unwrap();
    fs::hard_link(sandbox.root.join("real"), sandbox.root.join("other")).unwrap();
    sandbox.call("edit", edit("replace", &[1], Some("a long line"), Some("b"))).unwrap();
    assert_eq!(["f", "real", "other"].map(|name| sandbox.bytes(name)), [b"b\n"; 3]);
    assert!(sandbox.root.join("f").is_symlink());
    assert_eq!(fs::read_dir(&sandbox.root).unwrap().count(), 3);
}

#[cfg(target_os = "linux")]
mod access {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::path::Path;

    use rustix::fs::{XattrFlags, getxattr, setxattr};

    use super::*;

    const ACL: &str = "system.posix_acl_access";

    /// `user::rw-, user:1234:rw-, group::---, mask::rw-, other::---`, as the kernel stores it.
    fn acl() -> Vec<u8> {
        let entries =
            [(0x01, 6, u32::MAX), (0x02, 6, 1234), (0x04, 0, u32::MAX), (0x10, 6, u32::MAX), (0x20, 0, u32::MAX)];
        let words = entries.into_iter().flat_map(|(tag, permissions, id)| [tag | permissions << 16, id]);
        [2].into_iter().chain(words).flat_map(u32::to_le_bytes).collect()
    }

    fn access(path: &Path) -> impl PartialEq + std::fmt::Debug + use<> {
        let attribute = |name| {
            let mut value = [0; 100];
            getxattr(path, name, &mut value[..]).ok().map(|length| value[..length].to_vec())
        };
        let metadata = fs::metadata(path).unwrap();
        (metadata.mode(), metadata.uid(), metadata.gid(), attribute(ACL), attribute("user.origin"))
    }

    #[test]
    fn the_owner_mode_acl_and_attributes_are_kept_and_none_is_gained() {
        for (holder, name) in [("f", ACL), ("", "system.posix_acl_default")] {
            let sandbox = Sandbox::with(&[("f", b"a\n")]);
            let path = sandbox.root.join("f");
            // Only root can give a file away.
            let _ = chown(&path, Some(4321), Some(4321));
            fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
            setxattr(sandbox.root.join(holder), name, &acl(), XattrFlags::empty()).unwrap();
            setxattr(&path, "user.origin", b"here", XattrFlags::empty()).unwrap();
            let before = access(&path);
            sandbox
                .call("edit", json!({"filePath": "f", "operation": "append", "content": "b", "backup": true}))
                .unwrap();
            assert_eq!(sandbox.bytes("f"), b"a\nb\n");
            assert_eq!([&access(&path), &access(&sandbox.root.join("f.backup"))], [&before; 2], "{name}");

            fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
            sandbox.refuses("edit", append("c"), "read-only");
        }
    }
}
