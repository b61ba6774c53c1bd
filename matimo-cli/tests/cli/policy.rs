use matimo::json;

use crate::support::Project;

const REFUND: &str = "name: refund\ndescription: Refund.\nparameters: {amount: {type: integer, required: true}}
execution: {type: http, method: POST, url: 'http://127.0.0.1:9/refunds', body: {amount: '{amount}'}}";
const POLICY: &str = r#"permit (principal, action, resource);
@reason("Too much.")
forbid (principal, action == Action::"refund", resource) when { context.input.amount > 100 };
forbid (principal, action == Action::"other", resource) when { context.environment == "production" };"#;

fn project(policy: &str) -> Project {
    let other = REFUND.replace("name: refund", "name: other");
    Project::with(&[("tools/refund.yaml", REFUND), ("tools/other.yaml", &other), ("desk.cedar", policy)])
}

#[test]
fn check_shows_a_policys_mistake_at_its_line() {
    assert_eq!(project(POLICY).run(&["check", "--policy", "desk.cedar"], &[]).code, Some(0));
    let broken = project(&POLICY.replace("input.amount", "input.amuont"));
    for command in [&["check"][..], &["run", "refund", "amount=1"], &["mcp"]] {
        let ran = broken.run(&[command, &["--policy", "desk.cedar"]].concat(), &[]);
        assert!(
            ran.code == Some(1) && ran.stderr.contains("desk.cedar:3") && ran.stderr.contains("`amount`"),
            "{ran:?}"
        );
    }
}

#[test]
fn a_dry_run_shows_the_decision_and_a_real_one_obeys_it() {
    let project = project(POLICY);
    let run = |flag| {
        project
            .run(&["run", "refund", "amount=101", "--only=refund", "--policy=desk.cedar", "--json", flag], &[])
            .json()
    };
    assert_eq!(
        run("--dry-run")["decision"],
        json!({"outcome": "denied", "reason": "Too much.", "policies": ["desk.cedar:2"]})
    );
    assert_eq!(run("--yes")["error"]["code"], "POLICY_DENIED");
}

#[test]
fn the_settings_file_names_the_policy_and_the_environment() {
    let project = project(POLICY);
    std::fs::write(project.0.path().join("matimo.toml"), "policy = 'desk.cedar'\nenvironment = 'production'").unwrap();
    assert_eq!(project.run(&["run", "other", "amount=1", "--json"], &[]).json()["error"]["code"], "POLICY_DENIED");
}

#[test]
fn the_schema_can_be_printed() {
    let ran = project(POLICY).run(&["schema", "--cedar"], &[]);
    assert!(ran.stdout.contains(r#"action "refund""#) && ran.stdout.contains("amount: "), "{ran:?}");
}
