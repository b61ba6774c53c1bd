//! What a new user gets wrong, and is told.

use crate::support::Project;

#[test]
fn the_message_says_what_to_do() {
    let function = "name: own\ndescription: A tool.\nexecution: {type: function, code: own}";
    let project = Project::with(&[("mine/own.yaml", function)]);
    for (line, code, words) in [
        ("list", 1, "--tools DIR or --pack NAME"),
        ("run slack_send_dm user=U1", 1, "add --pack slack"),
        ("show slack_send_dm --pack github", 1, "add --pack slack"),
        ("show slack_send_dm --pack slack --exclude *_dm", 1, "no tool named"),
        ("run slack_send_dm --pack slack {\"text\":\"a=b\"}", 2, "after --args"),
        ("run slack_send_dm --pack slack =hi", 2, "a name, `=` and a value"),
        ("run slack_invite_to_channel --pack slack channel=C1 users=U1,U2", 1, "users='[\"a\", \"b\"]'"),
        ("run own --tools mine", 1, "can't compile Rust"),
        ("search zzzz --pack slack", 0, "No tool matches"),
    ] {
        let ran = project.run(&Vec::from_iter(line.split(' ')), &[]);
        assert!(ran.code == Some(code) && ran.stdout.is_empty() && ran.stderr.contains(words), "{line}: {ran:?}");
    }
}
