use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use matimo::{Value, json};

use crate::support::Project;

const LOOKUP: &str = "
name: lookup
description: Look something up.
execution: {type: http, method: GET, url: 'https://api.example', headers: {Authorization: 'Bearer {API_TOKEN}'}}";

fn project() -> Project {
    Project::with(&[("tools/lookup.yaml", LOOKUP), ("tools/other.yaml", &LOOKUP.replace("lookup", "other"))])
}

fn request(method: &str, mut params: Value) -> String {
    params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

/// The names of the tools that a server lists when its input is a file.
fn listed(mut server: Command, project: &Project) -> Vec<Value> {
    let requests = project.0.path().join("requests");
    std::fs::write(&requests, request("tools/list", json!({}))).unwrap();
    let output = server.stdin(std::fs::File::open(requests).unwrap()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let response: Value = serde_json::from_slice(&output.stdout).unwrap();
    response["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect()
}

#[test]
fn setup_prints_a_command_that_works_from_anywhere() {
    let (project, elsewhere) = (project(), Project::with(&[]));
    for (flags, names) in [
        (&["--exclude", "other"][..], &["lookup"][..]),
        (&["--tools", "tools", "--search"], &["search_tools", "call_tool"]),
    ] {
        let printed = project.run(&[&["mcp", "setup"], flags].concat(), &[]).json();
        let server = &printed["mcpServers"]["matimo"];
        let mut command = Command::new(server["command"].as_str().unwrap());
        command.args(server["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
        command.current_dir(elsewhere.0.path());
        assert_eq!(listed(command, &elsewhere), names);
    }
}

#[test]
fn setup_names_credentials_without_their_values() {
    let ran = project().run(&["mcp", "setup", "--client", "vscode"], &[("API_TOKEN", "the-secret")]);
    assert_eq!(ran.json()["servers"]["matimo"]["env"], json!({"API_TOKEN": "${env:API_TOKEN}"}));
    assert!(ran.stderr.contains(".vscode/mcp.json"), "{ran:?}");
}

#[test]
fn refusals_name_their_cause() {
    let drafts = Project::with(&[("tools/lookup.yaml", &format!("status: draft{LOOKUP}"))]);
    for (project, arguments, code, cause) in [
        (project(), &["mcp", "--http", "0.0.0.0:0", "--no-auth"][..], 1, "other machines"),
        (project(), &["mcp", "--http", "nowhere"], 2, "127.0.0.1:8000"),
        (project(), &["mcp", "--http", "0", "--scope", "tools"], 1, "--issuer"),
        (drafts, &["mcp"], 1, "no tool to serve"),
    ] {
        let ran = project.run(arguments, &[]);
        assert!(ran.code == Some(code) && ran.stdout.is_empty() && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn watching_reloads_definitions_and_skills_and_outlasts_a_broken_edit() {
    let project = project();
    let write = |path: &str, text: &str| std::fs::write(project.0.path().join(path), text).unwrap();
    let mut command = project.command(&["mcp", "--watch"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method| {
        input.write_all(request(method, json!({})).as_bytes()).unwrap();
        replies.next().unwrap().unwrap()
    };
    let before = ask("tools/list");

    write("tools/other.yaml", "name: other\nexecution: {type: htp}");
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("the old ones are still served")));
    assert_eq!(ask("tools/list"), before);

    std::fs::create_dir(project.0.path().join("tools/triage")).unwrap();
    write("tools/triage/SKILL.md", "---\nname: triage\ndescription: Sort new reports.\n---\nLook them up.");
    write("tools/other.yaml", &LOOKUP.replace("lookup", "renamed"));
    assert!((0..300).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        ask("tools/list").contains("renamed")
    }));
    assert!(ask("skills/list").contains("skill://triage/SKILL.md"));
    drop(input);
    assert!(server.wait().unwrap().success());
}

/// `matimo mcp --http`, until this is dropped.
struct HttpServer {
    process: Child,
    first_line: String,
}

impl HttpServer {
    fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let first_line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, first_line }
    }

    fn connect(&self) -> TcpStream {
        let connection = TcpStream::connect(self.first_line.split('/').nth(2).unwrap()).unwrap();
        connection.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        connection
    }

    /// The status of a GET, which `/mcp` refuses with 405 once the client is let in.
    fn status(&self, path: &str, token: &str) -> String {
        let mut connection = self.connect();
        write!(connection, "GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\r\n").unwrap();
        std::io::read_to_string(connection.take(12)).unwrap().split_off(9)
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn http_takes_its_token_from_the_environment() {
    let (project, token) = (project(), "a-token-that-is-long-enough");
    let server = HttpServer::start(project.command(&["mcp", "--http", "0", "--json"]).env("MATIMO_MCP_TOKEN", token));
    assert!(server.first_line.contains("http://127.0.0.1:") && !server.first_line.contains(token));
    assert_eq!(["wrong", token].map(|token| server.status("/mcp", token)), ["401", "405"]);
}

#[test]
fn http_makes_up_a_token_unless_it_is_told_to_require_none() {
    let project = project();
    let mut plain = HttpServer::start(&mut project.command(&["mcp", "--http", "0"]));
    assert_eq!(plain.status("/mcp", ""), "401");
    let mut notes = BufReader::new(plain.process.stderr.take().unwrap()).lines();
    let printed =
        notes.find_map(|line| line.unwrap().strip_prefix("Authorization: Bearer ").map(String::from)).unwrap();
    assert_eq!(plain.status("/mcp", &printed), "405");

    let as_json = HttpServer::start(&mut project.command(&["mcp", "--http", "0", "--json"]));
    let started: Value = serde_json::from_str(&as_json.first_line).unwrap();
    assert_eq!(
        [&printed, started["token"].as_str().unwrap()].map(|token| as_json.status("/mcp", token)),
        ["401", "405"]
    );

    assert_eq!(HttpServer::start(&mut project.command(&["mcp", "--http", "0", "--no-auth"])).status("/mcp", ""), "405");
}

#[test]
fn the_token_issuer_may_come_from_the_settings_file_and_flags_win() {
    let settings =
        "[mcp]\nissuer = 'https://login.example'\npublic_url = 'https://tools.example/mcp'\nscopes = ['read']";
    let project = Project::with(&[("tools/lookup.yaml", LOOKUP), ("matimo.toml", settings)]);
    let server = HttpServer::start(&mut project.command(&["mcp", "--http", "0", "--scope", "tools"]));
    let mut connection = server.connect();
    write!(connection, "GET /.well-known/oauth-protected-resource/mcp HTTP/1.0\r\n\r\n").unwrap();
    let response = std::io::read_to_string(connection).unwrap();
    let metadata: Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(metadata["authorization_servers"], json!(["https://login.example"]));
    assert_eq!(metadata["scopes_supported"], json!(["tools"]));
}

#[cfg(unix)]
mod unix {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn with_256_open_files_silent_connections_block_nothing_and_calls_wait_for_room() {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let service = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let base_url = format!("--base-url=https://api.example=http://{}", service.local_addr().unwrap());
        let slow = axum::Router::new().fallback(async || tokio::time::sleep(Duration::from_millis(200)).await);
        runtime.spawn(axum::serve(service, slow).into_future());
        let (project, mut command) = (project(), Command::new("sh"));
        command.args(["-c", r#"ulimit -n 256 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_matimo")]);
        command.args(["mcp", "--http=0", "--no-auth", &base_url]).env_clear().env("API_TOKEN", "the-secret");
        let server = HttpServer::start(command.current_dir(project.0.path()));

        let silent: Vec<_> = (0..300).map(|_| server.connect()).collect();
        let asked = std::time::Instant::now();
        assert_eq!(server.status("/health", ""), "200");
        assert!(asked.elapsed() < Duration::from_secs(14), "it only got in when the others timed out");
        drop(silent);

        let body = request("tools/call", json!({"name": "lookup"}));
        let call = format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nMcp-Protocol-Version: 2026-07-28\r\n\
             Mcp-Method: tools/call\r\nMcp-Name: lookup\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let connections = (0..400).map(|_| server.connect());
        let calling: Vec<_> =
            connections.inspect(|mut connection| connection.write_all(call.as_bytes()).unwrap()).collect();
        for connection in calling {
            let response = std::io::read_to_string(connection).unwrap();
            assert!(response.contains(r#""isError":false"#), "{response}");
        }
    }

    /// Node gives a child sockets in place of pipes.
    #[test]
    fn stdio_may_be_a_socket() {
        let (project, (mut ours, theirs)) = (project(), UnixStream::pair().unwrap());
        let (input, output) = (OwnedFd::from(theirs.try_clone().unwrap()), OwnedFd::from(theirs));
        let mut server = project.command(&["mcp"]).stdin(input).stdout(output).spawn().unwrap();
        ours.write_all(request("tools/list", json!({})).as_bytes()).unwrap();
        assert!(BufReader::new(ours).lines().next().unwrap().unwrap().contains(r#""name":"lookup""#));
        assert!(server.wait().unwrap().success());
    }

    #[test]
    fn no_process_outlives_a_cancellation_a_hang_up_or_a_signal() {
        let tool = "
name: wait
description: Wait.
execution: {type: command, command: sh, args: [-c, 'sleep 600 > pipe & sleep 600'], timeout: 600000}";
        for ending in ["cancel", "hang up", "signal"] {
            let project = Project::with(&[("tools/wait.yaml", tool)]);
            let pipe = project.0.path().join("pipe");
            assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
            let mut command = project.command(&["mcp"]);
            command.env("MATIMO_APPROVED_PATTERNS", "wait").stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut server = command.spawn().unwrap();
            let mut input = server.stdin.as_ref().unwrap();
            input.write_all(request("tools/call", json!({"name": "wait"})).as_bytes()).unwrap();

            // Opening the pipe waits for the grandchild, and reading it ends when that has died.
            let (report, reports) = channel();
            std::thread::spawn(move || {
                let mut opened = std::fs::File::open(pipe).unwrap();
                report.send(None).unwrap();
                report.send(opened.read(&mut [0]).ok()).unwrap();
            });
            assert_eq!(reports.recv_timeout(Duration::from_secs(30)), Ok(None));
            let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
            match ending {
                "cancel" => writeln!(input, "{cancel}").unwrap(),
                "hang up" => drop((server.stdin.take(), server.stdout.take())),
                _ => assert!(
                    Command::new("sh").arg("-c").arg(format!("kill {}", server.id())).status().unwrap().success()
                ),
            }
            assert_eq!(reports.recv_timeout(Duration::from_secs(30)), Ok(Some(0)), "{ending}");
            assert!(server.wait().unwrap().success(), "{ending}");
        }
    }
}
