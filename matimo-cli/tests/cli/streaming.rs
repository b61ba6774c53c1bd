//! `matimo run --events` and `--output`.

use matimo::json;

use crate::parse;
use crate::server::{Reply, Server};
use crate::support::Project;

fn project(server: &Server) -> Project {
    let tool =
        format!("name: t\ndescription: A tool.\nexecution: {{type: http, method: GET, url: '{}'}}", server.origin);
    Project::with(&[("tools/t.yaml", &tool)])
}

#[test]
fn events_are_lines_of_json_up_to_a_failure() {
    let server = Server::replying([Reply::bytes("text/event-stream", "id: 1\ndata: [2]\n\ndata: bro")]);
    let ran = project(&server).run(&["run", "t", "--events"], &[]);
    assert_eq!(parse(&ran.stdout), json!({"name": "message", "id": "1", "data": [2]}));
    assert!(ran.code == Some(1) && ran.stderr.contains("breaks off"), "{ran:?}");
}

#[test]
fn a_download_replaces_no_file_and_leaves_no_partial_one() {
    let server = Server::replying([Reply::empty(404), Reply::bytes("image/png", *b"\x89\xff")]);
    let project = project(&server);
    let (download, file) =
        (|| project.run(&["run", "t", "-o", "a.png", "--json"], &[]), project.0.path().join("a.png"));
    assert!(download().code == Some(1) && !file.exists());
    assert_eq!(download().json()["data"], json!({"file": "a.png", "bytes": 2}));
    server.take();
    assert_eq!((download().code, server.take()), (Some(1), vec![]));
    assert_eq!(std::fs::read(file).unwrap(), b"\x89\xff");
}

#[test]
fn an_event_keeps_its_numbers_and_stays_on_one_line() {
    let event = "data: [123456789012345678901234567890,\ndata: 1.10]\n\n";
    let server = Server::replying([Reply::bytes("text/event-stream", event)]);
    let expected = r#"{"name":"message","id":null,"data":[123456789012345678901234567890, 1.10]}"#;
    assert_eq!(project(&server).run(&["run", "t", "--events"], &[]).stdout.trim_end(), expected);
}

#[test]
fn an_error_event_fails_a_tool_that_does_not_declare_events() {
    let server = Server::replying([Reply::bytes("text/event-stream", "data: 1\n\nevent: error\ndata: overloaded\n\n")]);
    let ran = project(&server).run(&["run", "t", "--events"], &[]);
    assert!(ran.code == Some(1) && ran.stderr.contains("overloaded"), "{ran:?}");
}
