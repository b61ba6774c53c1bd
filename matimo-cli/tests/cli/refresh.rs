//! OAuth2 refresh, set up by variables.

use matimo::json;

use crate::server::{Reply, Server};
use crate::support::Project;

const GMAIL: [(&str, &str); 3] =
    [("GMAIL_REFRESH_TOKEN", "refresh-token-0"), ("MATIMO_GMAIL_CLIENT_ID", "app"), ("GMAIL_CLIENT_SECRET", "s3cret")];
const GRAPH: [(&str, &str); 3] = [
    ("MICROSOFT_GRAPH_REFRESH_TOKEN_FILE", "token"),
    ("MICROSOFT_GRAPH_CLIENT_ID", "app"),
    ("MICROSOFT_GRAPH_TENANT_ID", "contoso"),
];

/// The tools `mail` and `graph`, and one server that is their service and both token endpoints.
struct World {
    project: Project,
    server: Server,
    flags: [String; 2],
}

impl World {
    fn new(grant: Reply) -> Self {
        let server = Server::answering(move |request| match request.path() {
            "/api" => Reply::json("{}"),
            _ => grant.clone(),
        });
        let origin = &server.origin;
        let tool = |name, credential| {
            let request = format!("method: GET, url: '{origin}/api', headers: {{Authorization: '{{{credential}}}'}}");
            format!("name: {name}\ndescription: A tool.\nexecution: {{type: http, {request}}}")
        };
        let project = Project::with(&[
            ("tools/mail.yaml", &tool("mail", "GMAIL_ACCESS_TOKEN")),
            ("tools/graph.yaml", &tool("graph", "MICROSOFT_GRAPH_ACCESS_TOKEN")),
            ("token", "refresh-token-0\n"),
        ]);
        let issuers = ["oauth2.googleapis.com", "login.microsoftonline.com"];
        Self { project, flags: issuers.map(|host| format!("--base-url=https://{host}={origin}")), server }
    }

    fn args<'a>(&'a self, command: &[&'a str]) -> Vec<&'a str> {
        [command, &[&self.flags[0], &self.flags[1]]].concat()
    }

    fn stored(&self) -> String {
        std::fs::read_to_string(self.project.0.path().join("token")).unwrap()
    }
}

fn grant() -> Reply {
    Reply::json(json!({"access_token": "access-token-1", "refresh_token": "refresh-token-1", "expires_in": 3599}))
}

#[test]
fn a_refresh_token_wins_over_a_stale_access_token() {
    let world = World::new(grant());
    let ran =
        world.project.run(&world.args(&["run", "mail"]), &[&GMAIL[..], &[("GMAIL_ACCESS_TOKEN", "old")]].concat());
    let [refresh, call] = &world.server.take()[..] else { panic!("{ran:?}") };
    let form = "grant_type=refresh_token&refresh_token=refresh-token-0&client_id=app&client_secret=s3cret";
    assert_eq!((refresh.path(), refresh.text()), ("/token", form));
    assert_eq!((ran.code, call.header("authorization")), (Some(0), Some("access-token-1")));
    assert!(ran.stderr.contains("in memory only") && !ran.stderr.contains("-token-"), "{ran:?}");
}

#[test]
fn a_rotated_token_is_written_back_to_its_file() {
    let world = World::new(grant());
    let ran = world.project.run(&world.args(&["run", "graph"]), &GRAPH);
    assert_eq!((ran.code, &*ran.stderr, &*world.stored()), (Some(0), "", "refresh-token-1\n"));
    let refresh = world.server.take().remove(0);
    assert_eq!(refresh.path(), "/contoso/oauth2/v2.0/token");
    assert_eq!(refresh.text(), "grant_type=refresh_token&refresh_token=refresh-token-0&client_id=app");
}

#[test]
fn a_token_file_is_one_line_however_it_was_saved() {
    for content in ["refresh-token-0\n", "refresh-token-0", "\u{feff} refresh-token-0\r\n\r\n"] {
        let world = World::new(grant());
        std::fs::write(world.project.0.path().join("token"), content).unwrap();
        assert_eq!(world.project.run(&world.args(&["run", "graph"]), &GRAPH).code, Some(0));
        assert_eq!(world.server.take()[0].form()[1].1, "refresh-token-0");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_command_waits_for_the_rotated_token() {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    let world = World::new(grant().after(Duration::from_secs(2)));
    let mut command = world.project.command(&world.args(&["run", "graph"]));
    let mut child = command.envs(GRAPH).stderr(Stdio::null()).spawn().unwrap();
    while world.server.take().is_empty() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
    assert_eq!((child.wait().unwrap().code(), &*world.stored()), (Some(1), "refresh-token-1\n"));
    assert!(world.server.take().is_empty());
}

#[test]
fn doctor_tries_the_refresh() {
    let both = [GMAIL, GRAPH].concat();
    let world = World::new(grant());
    let ran = world.project.run(&world.args(&["doctor"]), &both);
    assert!(ran.code == Some(0) && ran.stdout.ends_with("2 of 2 tools ready\n"), "{ran:?}");

    let world = World::new(Reply::json(json!({"error": "invalid_grant"})).status(400));
    let ran = world.project.run(&world.args(&["doctor", "--only", "mail"]), &both);
    let row = "FAILED    GMAIL_ACCESS_TOKEN  mail\n  can't refresh GMAIL_ACCESS_TOKEN: HTTP 400, invalid_grant\n";
    assert_eq!((ran.code, ran.stdout), (Some(1), format!("{row}0 of 1 tool ready\n")));
}

#[test]
fn a_mistake_fails_only_the_tools_that_it_concerns() {
    let cases = [
        (&GMAIL[..1], "GMAIL_CLIENT_ID is not set"),
        (&[("GMAIL_REFRESH_TOKEN_FILE", "refresh-token-0")], "GMAIL_REFRESH_TOKEN_FILE can't be read"),
        (&[GMAIL[0], ("GMAIL_REFRESH_TOKEN_FILE", "token")], "not both"),
    ];
    for (variables, words) in cases {
        let (world, variables) = (World::new(grant()), [variables, &GRAPH].concat());
        let ran = world.project.run(&world.args(&["run", "mail"]), &variables);
        assert!(ran.code == Some(1) && ran.stderr.contains(words) && !ran.stderr.contains("-token-"), "{ran:?}");
        assert_eq!(world.project.run(&world.args(&["run", "graph"]), &variables).code, Some(0));
    }
}

#[test]
fn mcp_setup_passes_on_the_variables_that_are_set() {
    let world = World::new(grant());
    let printed = world.project.run(&world.args(&["mcp", "setup", "--only", "mail"]), &[GMAIL, GRAPH].concat()).json();
    let names: Vec<_> = printed["mcpServers"]["matimo"]["env"].as_object().unwrap().keys().collect();
    assert_eq!(names, ["GMAIL_ACCESS_TOKEN", "GMAIL_CLIENT_SECRET", "GMAIL_REFRESH_TOKEN", "MATIMO_GMAIL_CLIENT_ID"]);
}
