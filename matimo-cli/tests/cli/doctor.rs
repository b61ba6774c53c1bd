//! `matimo doctor`, and choosing packs.

use matimo::json;

use crate::support::Project;

fn project() -> Project {
    let tool = |name, credentials| {
        format!(
            "name: {name}\ndescription: A tool.\ncredentials: {credentials}\nexecution: {{type: function, code: x}}"
        )
    };
    Project::with(&[
        ("tools/a.yaml", &tool("a", "[API_TOKEN, {name: EXTRA_KEY, required: false}]")),
        ("tools/b.yaml", &tool("b", "[API_TOKEN]")),
    ])
}

#[test]
fn a_missing_credential_fails() {
    let ran = project().run(&["doctor"], &[]);
    assert_eq!(ran.stdout, "MISSING   API_TOKEN  a, b\noptional  EXTRA_KEY  a\n0 of 2 tools ready\n");
    assert_eq!(ran.code, Some(1));
}

#[test]
fn a_missing_optional_one_does_not_and_no_value_is_shown() {
    let ran = project().run(&["doctor"], &[("API_TOKEN", "s3cret-value")]);
    assert_eq!(ran.stdout, "found     API_TOKEN  a, b\noptional  EXTRA_KEY  a\n2 of 2 tools ready\n");
    assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
}

#[test]
fn a_tools_own_variable_counts_for_it_alone() {
    let variables = [("MATIMO_B_API_TOKEN", "s3cret-value")];
    let ran = project().run(&["doctor", "--json"], &variables);
    let credentials = json!([
        {"name": "API_TOKEN", "required": true, "found": false, "tools": ["a"]},
        {"name": "API_TOKEN", "required": true, "found": true, "tools": ["b"]},
        {"name": "EXTRA_KEY", "required": false, "found": false, "tools": ["a"]},
    ]);
    assert_eq!(ran.json(), json!({"tools": 2, "ready": 1, "credentials": credentials}));
    assert_eq!(ran.code, Some(1));
    assert_eq!(project().run(&["doctor", "--only", "b"], &variables).code, Some(0));
}

#[test]
fn postgres_is_not_ready_until_it_can_be_reached() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://app:s3cret-value@{}/shop", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for (url, words) in [("", "set MATIMO_POSTGRES_URL"), (&url, "Postgres: ")] {
        let ran = project().run(&["doctor", "--pack", "postgres"], &[("MATIMO_POSTGRES_URL", url)]);
        assert!(ran.stdout.contains(words) && ran.stdout.ends_with("0 of 1 tool ready\n"), "{ran:?}");
        assert!(ran.code == Some(1) && !ran.stdout.contains("s3cret"), "{ran:?}");
    }
}

#[test]
fn an_unknown_pack_lists_the_known() {
    let ran = project().run(&["doctor", "--pack", "nonesuch"], &[]);
    assert_eq!(ran.code, Some(2));
    assert!(ran.stderr.contains("nonesuch"), "{ran:?}");
    assert!(matimo::tools::PACKS.iter().all(|(name, _)| ran.stderr.contains(name)), "{ran:?}");
}

#[test]
fn every_pack_can_be_chosen_without_a_folder() {
    for (name, toolset) in matimo::tools::PACKS {
        let run = |command| Project::with(&[]).run(&[command, "--json", "--pack", name], &[]).json();
        assert_eq!(run("check"), json!({"tools": toolset().count(), "diagnostics": []}));
        assert!(run("expand")["code"].as_str().unwrap().contains(&format!("pub mod {name} ")));
    }
}
