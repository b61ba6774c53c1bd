#![cfg(unix)]

use std::time::Duration;

use matimo::{ErrorCode, json};

use super::Sandbox;

#[test]
fn a_command_has_a_shell_and_arguments_have_none() {
    let sandbox = Sandbox::with(&[("d/f", b" x\n")]);
    for (arguments, stdout) in [
        (json!({"command": "cat f | cat", "cwd": "d"}), " x\n"),
        (json!({"command": "printf", "args": ["%s|", "$HOME; *", "-n"]}), "$HOME; *|-n|"),
        (json!({"command": "echo $0 ${CARGO_PKG_NAME-hidden}", "shell": "bash"}), "bash hidden\n"),
    ] {
        assert_eq!(sandbox.call("execute", arguments).unwrap()["stdout"], stdout);
    }
    sandbox.refuses("execute", json!({"command": "ls", "args": ["-l"], "shell": "sh"}), "does not apply");
    let error = sandbox.call("execute", json!({"command": "echo no >&2; exit 3"})).unwrap_err();
    assert_eq!([&error.details()["exitCode"], &error.details()["stderr"]], [&json!(3), &json!("no\n")]);
}

#[test]
fn a_timeout_kills_all_that_the_command_started() {
    let sandbox = Sandbox::with(&[]);
    let error = sandbox
        .call("execute", json!({"command": "echo began; (sleep 2; touch late) & wait", "timeout": 1000}))
        .unwrap_err();
    assert_eq!(error.details()["stdout"], "began\n");
    assert_eq!((error.code(), error.is_retryable()), (ErrorCode::Timeout, false));
    std::thread::sleep(Duration::from_millis(1_500));
    assert!(!sandbox.root.join("late").exists());
}
