//! Command tools.

use std::time::Duration;

use matimo::{ErrorCode, Preview, Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use crate::support::{Server, failure, tool};
use crate::tools::shapes::version;

async fn argv(parameter: &str, args: &str, value: Value) -> matimo::Result<Vec<String>> {
    let yaml = format!("parameters: {{v: {parameter}}}\nexecution: {{type: command, command: program, args: {args}}}");
    match tool(&Server::start(), &yaml).execute(json!({"v": value})).dry_run().await? {
        Preview::Command { argv, .. } => Ok(argv[1..].to_vec()),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_value_starts_an_option_only_where_the_author_allows() {
    let text = "{type: string, required: true}";
    for (parameter, args, value, expected) in [
        (text, "[--, '{v}']", json!("-x"), &["--", "-x"][..]),
        (text, "['--name={v}']", json!("-x"), &["--name=-x"]),
        ("{type: number}", "['{v}']", json!(-5), &["-5"]),
        ("{type: string, allow_flag: true}", "['{v}']", json!("-x"), &["-x"]),
        ("{type: string, enum: [--all]}", "['{v}']", json!("--all"), &["--all"]),
        ("{type: array}", "['{v}', end]", json!(["a b", -1]), &["a b", "-1", "end"]),
        ("{type: string}", "['--name={v}', end]", json!(null), &["end"]),
    ] {
        assert_eq!(argv(parameter, args, value).await.unwrap(), expected);
    }
    for (parameter, args, value) in [
        (text, "['{v}']", json!("-5")),
        (text, "['{v}', --]", json!("-x")),
        (text, "['{v}-backup']", json!("")),
        (text, "['{v}']", json!("a\0b")),
        ("{type: array}", "['{v}']", json!(["a", "-x"])),
    ] {
        failure(argv(parameter, args, value).await, ErrorCode::InvalidParameter);
    }
}

#[tokio::test]
async fn a_command_has_a_typed_output() {
    let output = version(version::Params::new()).await.unwrap().into_output();
    assert!(output.stdout.unwrap().starts_with("rustc "));
    assert_eq!(output.exit_code, Some(0));
}

#[tokio::test]
async fn a_missing_program_or_folder_is_named() {
    for (execution, name) in
        [("command: no-such-program", "no-such-program"), ("command: rustc, cwd: no-such-folder", "no-such-folder")]
    {
        let call = tool(&Server::start(), &format!("execution: {{type: command, {execution}}}")).execute(json!({}));
        assert!(failure(call.approved().await, ErrorCode::FileNotFound).message().contains(name));
    }
}

/// The command is this test, which runs itself once more. That grandchild holds a connection open.
#[tokio::test]
async fn dropping_a_call_kills_its_grandchildren() {
    let program = std::env::current_exe().unwrap();
    let args = ["--exact", "commands::dropping_a_call_kills_its_grandchildren"];
    if let Ok(address) = std::env::var("GRANDCHILD_CONNECTS_TO") {
        return drop(TcpStream::connect(address).await.unwrap().read_u8().await);
    }
    if let Ok(address) = std::env::var("CHILD_PASSES_ON") {
        return drop(std::process::Command::new(program).args(args).env("GRANDCHILD_CONNECTS_TO", address).status());
    }
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let env = json!({"CHILD_PASSES_ON": listener.local_addr().unwrap()});
    let execution = json!({"type": "command", "command": program, "args": args, "env": env});
    let call = tokio::spawn(tool(&Server::start(), &format!("execution: {execution}")).execute(json!({})).approved());
    let limit = Duration::from_secs(30);
    let (mut grandchild, _) = timeout(limit, listener.accept()).await.unwrap().unwrap();
    call.abort();
    timeout(limit, grandchild.read_u8()).await.expect("the grandchild lives on").unwrap_err();
}

#[cfg(unix)]
mod unix {

    use super::*;

    fn script(script: &str, more: &str) -> matimo::Call<Value, matimo::Paged<Value>> {
        let yaml = format!("execution:\n  type: command\n  command: sh\n  args: [-c, {}]\n{more}", json!(script));
        tool(&Server::start(), &yaml).execute(json!({})).approved()
    }

    #[tokio::test]
    async fn the_environment_is_minimal_and_secrets_in_it_are_not_shown() {
        let reply = script("env; cat", "  env: {GIVEN: '{SOME_TOKEN}'}")
            .credential("SOME_TOKEN", "s3cret-value")
            .await
            .unwrap();
        let printed = reply["stdout"].as_str().unwrap();
        assert!(
            printed.contains("GIVEN=[redacted:") && printed.contains("PATH=") && !printed.contains("CARGO_PKG_NAME"),
            "{printed}"
        );
    }

    #[tokio::test]
    async fn only_the_final_line_end_is_dropped() {
        let reply = script(r"printf ' M a.txt\t\n\n'; printf '\n x \r\n' >&2", "").await.unwrap();
        assert_eq!([&reply["stdout"], &reply["stderr"]], [" M a.txt\t\n", "\n x "]);
    }

    #[tokio::test]
    async fn a_long_failure_keeps_both_ends_and_counts_what_is_between() {
        let printed = "echo first; yes é | head -n 50000; printf 'the real error'";
        let error = failure(script(&format!("({printed}) >&2; exit 1"), "").await, ErrorCode::ExecutionFailed);
        let shown = error.for_model();
        let (message, output) = shown.split_once("\nstderr: ").unwrap();
        let (message, _) = message.split_once("; the outcome is unknown").unwrap();
        for text in [message.split_once("1): ").unwrap().1, output] {
            let (start, rest) = text.split_once("\n… (").unwrap();
            let (count, end) = rest.split_once(" bytes left out) …\n").unwrap();
            assert!(start.starts_with("first") && end.ends_with("the real error"), "{text}");
            assert_eq!(start.len() + count.parse::<usize>().unwrap() + end.len(), 6 + 150_000 + 14);
        }
    }

    #[tokio::test]
    async fn a_timeout_shows_the_output_so_far_without_secrets() {
        let call = script("echo waiting for $GIVEN; sleep 30", "  env: {GIVEN: '{SOME_TOKEN}'}\n  timeout: 1000");
        let error = failure(call.credential("SOME_TOKEN", "s3cret-value").await, ErrorCode::Timeout);
        assert!(error.message().contains("1000 ms: waiting for ***; the outcome is unknown"), "{error}");
        assert_eq!(error.details()["stdout"], "waiting for ***");
    }

    #[tokio::test]
    async fn an_output_schema_may_describe_what_is_printed() {
        let reply = script("echo '[1, 2]'", "output_schema: {type: array}").await.unwrap();
        assert_eq!((&*reply, &*reply.output_json()), (&json!([1, 2]), "[1, 2]"));
    }

    #[tokio::test]
    async fn an_exit_code_a_signal_or_endless_output_is_a_failure() {
        let error = failure(script("echo out; echo err >&2; exit 3", "").await, ErrorCode::ExecutionFailed);
        assert_eq!(
            ["exitCode", "stdout", "stderr"].map(|key| &error.details()[key]),
            [&json!(3), &json!("out"), &json!("err")]
        );
        assert_eq!(error.effect(), matimo::Effect::Unknown);
        assert!(failure(script("kill -9 $$", "").await, ErrorCode::ExecutionFailed).message().contains("signal"));
        assert!(failure(script("yes", "").await, ErrorCode::ExecutionFailed).message().contains("50 MiB"));
    }
}
