//! `matimo.toml`, and the flags that win over it.

use crate::server::Server;
use crate::support::Project;

/// A project whose tool `post` may be called once an hour.
fn project(server: &Server, files: &[(&str, &str)]) -> Project {
    let post = format!(
        "name: post\ndescription: Posts.\nrate_limiting: {{quota_per_hour: 1}}\n\
         execution: {{type: http, method: POST, url: {}}}",
        server.origin
    );
    Project::with(&[&[("tools/post.yaml", post.as_str())], files].concat())
}

#[test]
fn a_flag_wins_over_the_variable_and_that_over_the_file() {
    let server = Server::start();
    let project = project(&server, &[("matimo.toml", "\u{feff}# Shared.\r\nstore = 'sqlite:file.db'\r\n")]);
    let variable = [("MATIMO_STORE", "sqlite:variable.db")];
    for (file, flags, variables) in [
        ("file.db", &[][..], &[][..]),
        ("variable.db", &[], &variable),
        ("flag.db", &["--store=sqlite:flag.db"], &variable),
    ] {
        let run = || project.run(&[&["run", "post"], flags].concat(), variables);
        assert_eq!(run().code, Some(0));
        assert!(run().stderr.contains("RATE_LIMIT_EXCEEDED"));
        assert!(project.0.path().join(file).exists());
    }
    assert_eq!(server.take().len(), 3);
}

#[test]
fn paths_start_at_the_file() {
    let server = Server::start();
    let project = project(&server, &[("deploy/live.toml", "store = 'sqlite:state.db'")]);
    assert_eq!(project.run(&["run", "post", "--config", "deploy/live.toml"], &[]).code, Some(0));
    assert!(project.0.path().join("deploy/state.db").exists());
    let missing = project.run(&["run", "post", "--config", "live.toml"], &[]);
    assert!(missing.stderr.contains("can't read live.toml"), "{missing:?}");
}

#[test]
fn a_mistake_is_shown_at_its_line_and_nothing_is_sent() {
    let server = Server::start();
    for (text, expected) in [
        ("\nstoer = 'memory:'", &["unknown key `stoer`", "matimo.toml:2:1", "did you mean `store`?"][..]),
        ("[limits]\ncalls = 1", &["unknown key `limits`", "write one of `version`", "`store`"]),
        ("store = 5", &["expected a string", "matimo.toml:1:9"]),
        ("store = 'memory:'\nstore = 'memory:'", &["duplicate key", "matimo.toml:2:1"]),
        ("store = redis://:hunter2@localhost", &["matimo.toml:1:"]),
        ("store = 'redis://:hunter2@localhost:x'", &["the store's URL", "matimo.toml:1:9"]),
        ("version = 2", &["can't read that version"]),
    ] {
        let ran = project(&server, &[("matimo.toml", text)]).run(&["run", "post"], &[]);
        assert!(
            expected.iter().all(|part| ran.stderr.contains(part)) && !ran.stderr.contains("hunter2"),
            "{}",
            ran.stderr
        );
        assert_eq!(ran.code, Some(1));
    }
    assert_eq!(server.take(), []);
}

#[test]
fn a_tilde_does_not_become_a_folder() {
    let server = Server::start();
    for (config, variables) in
        [("store = 'sqlite:~/matimo.db'", ""), ("audit = '~/audit.jsonl'", ""), ("", "MATIMO_TOKEN_DIR=~/tokens")]
    {
        let project = project(&server, &[("deploy/live.toml", config), ("live.env", variables)]);
        let ran = project.run(&["run", "post", "--config=deploy/live.toml", "--env-file=live.env"], &[]);
        assert!(ran.code == Some(1) && ran.stderr.contains("`~`, which is not expanded"), "{ran:?}");
    }
    assert_eq!(server.take(), []);
}
