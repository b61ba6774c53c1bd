//! What is left running after the program is told to stop.

#![cfg(unix)]

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use matimo::{Value, json};

use crate::support::Project;

fn send(signal: &str, process: &Child) {
    let script = format!("kill -s {signal} {}", process.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

/// Starts the tool `wait` with this action for SIGHUP, whichever the test itself has inherited.
#[allow(unsafe_code)]
fn start_waiting(project: &Project, on_hangup: libc::sighandler_t) -> Child {
    let mut command = project.command(&["run", "wait", "--yes"]);
    // SAFETY: `signal` is async-signal-safe, so it may be called between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGHUP, on_hangup);
            Ok(())
        });
    }
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_call_under_nohup_survives_a_hangup() {
    let tool = "name: wait\nexecution: {type: command, command: sh, args: [-c, 'echo > pipe; sleep 1']}";
    let project = Project::with(&[("tools/wait.yaml", tool)]);
    let pipe = project.0.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let program = start_waiting(&project, libc::SIG_IGN);
    std::fs::read(pipe).unwrap();
    send("HUP", &program);
    let ended = program.wait_with_output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
}

#[test]
fn no_signal_leaves_a_command_running() {
    let tool = "
name: wait
description: Wait.
execution: {type: command, command: sh, args: [-c, 'sleep 20 > pipe & sleep 20']}";
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        let project = Project::with(&[("tools/wait.yaml", tool)]);
        let pipe = project.0.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let program = start_waiting(&project, libc::SIG_DFL);
        // Opening the pipe waits for the grandchild, and reading it ends when that has died.
        let (mut opened, start) = (std::fs::File::open(pipe).unwrap(), Instant::now());
        send(signal, &program);
        assert_eq!(opened.read(&mut [0]).unwrap(), 0);
        assert!(start.elapsed() < Duration::from_secs(15), "the command outlived SIG{signal}");
        let ended = program.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.code() == Some(1) && said.contains("outcome is unknown"), "SIG{signal}: {ended:?}");
    }
}

mod postgres {
    use super::*;

    fn matimo(project: &Project, args: &[&str]) -> Command {
        let variable = |name| std::env::var(name).expect("run this through .ci/postgres");
        let password = std::fs::read_to_string(variable("TEST_POSTGRES_FOLDER") + "/password").unwrap();
        let url = format!("postgres://admin:{}@localhost:{}/postgres", password.trim(), variable("TEST_POSTGRES_PORT"));
        let mut command = project.command(&[args, &["--pack", "postgres"]].concat());
        command.env("MATIMO_POSTGRES_URL", url).env("MATIMO_APPROVED_PATTERNS", "postgres-*");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(project: &Project, sql: &str) -> Command {
        matimo(project, &["run", "postgres-execute-sql", &format!("sql={sql}")])
    }

    fn value(project: &Project, sql: &str) -> Value {
        let output = run(project, sql).output().unwrap();
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        reply["rows"][0]["n"].clone()
    }

    fn wait_for_sleepers(project: &Project, wanted: i64) {
        let start = Instant::now();
        while sleepers(project) != wanted {
            assert!(start.elapsed() < Duration::from_secs(30), "there are never {wanted} sleeping statements");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn sleepers(project: &Project) -> Value {
        value(project, "SELECT count(*) n FROM pg_stat_activity WHERE datname = 'postgres' AND wait_event = 'PgSleep'")
    }

    #[test]
    #[ignore = "needs .ci/postgres"]
    fn a_statement_has_stopped_when_the_program_exits() {
        let project = Project::with(&[]);
        value(&project, "CREATE TABLE stopped AS SELECT 0 n");
        let update = "UPDATE stopped SET n = 1 WHERE pg_sleep(20) IS NOT NULL";
        for sql in [update, &format!("DO $$BEGIN {update}; COMMIT; END$$")] {
            for (command, ending) in
                [("run", "INT"), ("run", "TERM"), ("mcp", "TERM"), ("mcp", "QUIT"), ("mcp", "stdin")]
            {
                let mut command = if command == "run" { run(&project, sql) } else { matimo(&project, &["mcp"]) };
                let mut program = command.spawn().unwrap();
                let meta = json!({
                    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                    "io.modelcontextprotocol/clientCapabilities": {},
                });
                let params = json!({"name": "postgres-execute-sql", "arguments": {"sql": sql}, "_meta": meta});
                let (mut input, request) = (
                    program.stdin.take(),
                    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}),
                );
                writeln!(input.as_mut().unwrap(), "{request}").unwrap();
                wait_for_sleepers(&project, 1);
                match ending {
                    "stdin" => drop((input.take(), program.stdout.take())),
                    signal => send(signal, &program),
                }
                program.wait().unwrap();
                assert_eq!(sleepers(&project), 0, "{ending}: {sql}");
            }
        }
        // A killed program cancels nothing, but it commits nothing either.
        for sql in [update, &format!("DO $$BEGIN {update}; COMMIT; END$$")] {
            let mut program = run(&project, &sql.replace("20", "3")).spawn().unwrap();
            wait_for_sleepers(&project, 1);
            program.kill().unwrap();
            program.wait().unwrap();
            wait_for_sleepers(&project, 0);
        }
        assert_eq!(value(&project, "SELECT n FROM stopped FOR SHARE"), 0);
    }
}
