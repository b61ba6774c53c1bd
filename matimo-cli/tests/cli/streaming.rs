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

#[test]
fn a_mask_never_changes_a_download_in_silence() {
    let (secret, archive) = ([("API_KEY", "a-long-s3cret-value")], "\0a-long-s3cret-value\0");
    let server = Server::replying([
        Reply::bytes("text/csv", "1,a-long-s3cret-value"),
        Reply::bytes("application/x-tar", archive),
    ]);
    let tool = format!("name: t\nexecution: {{type: http, method: GET, url: '{}/?key={{API_KEY}}'}}", server.origin);
    let project = Project::with(&[("tools/t.yaml", &tool)]);
    let saved = |name: &str| std::fs::read_to_string(project.0.path().join(name)).ok();

    let text = project.run(&["run", "t", "-o", "a.csv"], &secret);
    assert!(text.code == Some(0) && text.stderr.contains("--unmasked"), "{text:?}");
    assert_eq!(saved("a.csv").as_deref(), Some("1,[redacted:API_KEY]"));

    let binary = project.run(&["run", "t", "-o", "a.tar"], &secret);
    assert!(binary.code == Some(1) && binary.stderr.contains("--unmasked"), "{binary:?}");
    assert_eq!(saved("a.tar"), None);

    assert_eq!(project.run(&["run", "t", "-o", "a.tar", "--unmasked"], &secret).code, Some(0));
    assert_eq!(saved("a.tar").as_deref(), Some(archive));
}

#[test]
fn one_page_does_not_pass_for_a_whole_listing() {
    let server = Server::replying([Reply::json("[1]").header("link", "</?page=2>; rel=next")]);
    let unpaged = project(&server).run(&["run", "t", "--all-pages"], &[]);
    assert!(unpaged.stderr.contains("fetches only one reply"), "{unpaged:?}");
    let tool = format!(
        "name: t\nexecution: {{type: http, method: GET, url: '{}', pagination: {{type: link}}}}",
        server.origin
    );
    let saved = Project::with(&[("tools/t.yaml", &tool)]).run(&["run", "t", "-o", "a.json"], &[]);
    assert!(saved.code == Some(0) && saved.stderr.contains("saves only one page"), "{saved:?}");
}
