//! The built-in tools as processes: what an operator sets in the environment, and locks between them.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::Project;

#[test]
fn the_roots_are_the_working_folder_unless_a_variable_lists_them() {
    let (project, other) = (Project::with(&[("own", "a")]), Project::with(&[("far", "b")]));
    let roots = [("MATIMO_FILE_ROOTS", other.0.path().to_str().unwrap())];
    for (folder, file, variables, is_read) in [
        (&project, "own", &[][..], true),
        (&other, "far", &[], false),
        (&project, "own", &roots, false),
        (&other, "far", &roots, true),
    ] {
        let path = format!("filePath={}", folder.0.path().join(file).display());
        let ran = project.run(&["run", "read", &path, "--pack", "builtin", "--yes"], variables);
        assert_eq!((ran.code == Some(0), ran.stderr.contains("outside")), (is_read, !is_read), "{ran:?}");
    }
}

#[test]
fn a_variable_lets_web_reach_private_addresses() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("url=http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi").unwrap();
    });
    let fetch = |variables| Project::with(&[]).run(&["run", "web", &url, "--pack", "builtin", "--yes"], variables);
    assert!(fetch(&[]).stderr.contains("private or loopback"));
    assert_eq!(fetch(&[("MATIMO_ALLOW_PRIVATE_ADDRESSES", "true")]).json()["content"], "hi");
}

#[test]
fn processes_that_edit_one_file_lose_no_line() {
    let project = Project::with(&[("log", "")]);
    let append = ["run", "edit", "filePath=log", "operation=append", "content=x", "--pack", "builtin", "--yes"];
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..10).for_each(|_| assert_eq!(project.run(&append, &[]).code, Some(0))));
        }
    });
    assert_eq!(std::fs::read_to_string(project.0.path().join("log")).unwrap(), "x\n".repeat(80));
}
