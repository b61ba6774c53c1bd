//! Env files and credential commands. `.ci/auth` tests signing in and certificates.

use crate::server::{Reply, Server};
use crate::support::Project;

fn project(server: &Server, more: &[(&str, &str)]) -> Project {
    let tool = format!(
        "name: t\nexecution: {{type: http, method: GET, url: '{}/'}}\nauthentication: {{type: bearer, secret_env_var: API_TOKEN}}",
        server.origin
    );
    Project::with(&[&[("tools/t.yaml", &*tool)], more].concat())
}

fn presented(server: &Server) -> Vec<String> {
    server.take().iter().map(|request| request.header("authorization").unwrap()[7..].to_owned()).collect()
}

#[test]
fn an_env_file_gives_what_the_environment_lacks() {
    let server = Server::start();
    let project = project(
        &server,
        &[("a.env", "\u{feff}API_TOKEN=pa$word\r\n"), ("b.env", "API_TOKEN='later'"), ("bad.env", "s3cret")],
    );
    project.run(&["run", "t", "--env-file", "a.env"], &[("API_TOKEN", "")]);
    project.run(&["run", "t", "--env-file", "a.env", "--env-file", "b.env"], &[]);
    project.run(&["run", "t", "--env-file", "a.env"], &[("API_TOKEN", "set")]);
    for (file, words) in [("bad.env", "bad.env: line 1"), ("none.env", "none.env")] {
        let ran = project.run(&["run", "t", "--env-file", file], &[("API_TOKEN", "set")]);
        assert!(ran.code == Some(1) && ran.stderr.contains(words) && !ran.stderr.contains("s3cret"), "{ran:?}");
    }
    assert_eq!(presented(&server), ["pa$word", "later", "set"]);
}

#[test]
fn mcp_setup_names_files_by_their_whole_path() {
    let project = project(&Server::start(), &[("a.env", "API_TOKEN=s3cret")]);
    let ran = project.run(&["mcp", "setup", "--env-file", "a.env"], &[]);
    let file = project.0.path().canonicalize().unwrap().join("a.env");
    let arguments = &ran.json()["mcpServers"]["matimo"]["args"];
    assert!(arguments.as_array().unwrap().contains(&format!("--env-file={}", file.display()).into()), "{ran:?}");
}

#[cfg(unix)]
#[test]
fn a_credential_command_answers_for_its_names_once_a_call_needs_them() {
    let server = Server::start();
    let project = project(&server, &[]);
    let run = |command, more: &[&str]| {
        project.run(&[&["run", "t", "--credential-command", command], more].concat(), &[("API_TOKEN", "from-env")])
    };
    for command in ["echo \"$1-$MATIMO_CREDENTIAL\"", "API_*: echo named", "OTHER: exit 1", "true"] {
        assert_eq!(run(command, &[]).code, Some(0), "{command}");
    }
    assert_eq!(run("exit 1", &["--dry-run"]).code, Some(0));
    let ran = run("echo s3cret; exit 3", &[]);
    assert!(ran.stderr.contains("command for API_TOKEN failed") && !ran.stderr.contains("s3cret"), "{ran:?}");
    assert_eq!(presented(&server), ["API_TOKEN-API_TOKEN", "named", "from-env", "from-env"]);
}

#[cfg(unix)]
#[test]
fn a_credential_command_may_start_by_setting_a_variable() {
    let server = Server::start();
    let project = project(&server, &[]);
    for command in ["VAULT_ADDR=one printenv VAULT_ADDR", "API_TOKEN: VAULT_ADDR=two printenv VAULT_ADDR"] {
        project.run(&["run", "t", "--credential-command", command], &[("API_TOKEN", "from-env")]);
    }
    assert_eq!(presented(&server), ["one", "two"]);
}

#[cfg(unix)]
#[test]
fn after_a_401_the_request_is_sent_again_only_if_the_command_has_a_new_value() {
    let server = Server::replying([Reply::empty(401)]);
    let project = project(&server, &[]);
    for command in ["printf x >> count; cat count", "echo same"] {
        project.run(&["run", "t", "--credential-command", command], &[]);
    }
    assert_eq!(presented(&server), ["x", "xx", "same"]);
}

#[test]
fn a_file_that_is_no_certificate_is_named() {
    let project = project(&Server::start(), &[("notes.pem", "nothing here")]);
    for flag in ["--ca-file", "--client-cert"] {
        let ran = project.run(&["run", "t", flag, "notes.pem"], &[("API_TOKEN", "set")]);
        assert!(ran.code == Some(1) && ran.stderr.contains("can't use notes.pem"), "{ran:?}");
    }
}

#[test]
fn a_packs_name_is_enough_to_sign_in_to_it() {
    let project = Project::with(&[]);
    let ran = project.run(&["login", "gmail"], &[("MATIMO_TOKEN_DIR", "tokens")]);
    assert!(ran.stderr.contains("signing in to gmail needs GMAIL_CLIENT_ID"), "{ran:?}");
}

#[test]
fn a_proxy_that_quotes_the_request_does_not_show_its_password() {
    let proxy = Server::answering(|request| {
        Reply::bytes("text/html", format!("<pre>{}</pre>", request.header("proxy-authorization").unwrap())).status(502)
    });
    let project =
        Project::with(&[("tools/t.yaml", "name: t\nexecution: {type: http, method: GET, url: 'http://api.test/'}")]);
    let url = proxy.origin.replace("://", "://bob:proxy-s3cret@");
    let ran = project.run(&["run", "t"], &[("HTTP_PROXY", &url), ("http_proxy", &url)]);
    assert!(ran.stderr.contains("<pre>Basic ***</pre>"), "{ran:?}");
}
