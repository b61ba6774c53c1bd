//! `--audit`, `audit verify`, and the budgets of `matimo.toml`.

use crate::parse;
use crate::server::Server;
use crate::support::Project;

const KEY: [(&str, &str); 1] = [("MATIMO_AUDIT_KEY", "a key of sixteen bytes or more")];
const BUDGET: &str = "[[budget]]\nname = 'refunds'\ntools = ['refund']\nsum = 'amount'\nlimit = 100\nperiod = '1d'\n";

fn project(server: &Server, config: &str) -> Project {
    let refund = format!(
        "name: refund\ndescription: Refunds.\nparameters: {{amount: {{type: number, required: true, description: A.}}}}\n\
         execution: {{type: http, method: POST, url: {}, body: {{amount: '{{amount}}'}}, headers: {{Authorization: '{{SHOP_TOKEN}}'}}}}",
        server.origin
    );
    Project::with(&[("tools/refund.yaml", &refund), ("matimo.toml", config)])
}

fn events(project: &Project, file: &str) -> Vec<matimo::Value> {
    let text = std::fs::read_to_string(project.0.path().join(file)).unwrap();
    text.lines().map(|line| parse(line)["event"].take()).collect()
}

#[test]
fn runs_share_a_budget_and_a_log() {
    let server = Server::start();
    let project = project(&server, &format!("store = 'sqlite:m.db'\naudit = 'logs/audit.jsonl'\n{BUDGET}"));
    let token = [("SHOP_TOKEN", "the-shop-token")];
    assert!(project.run(&["run", "refund", "amount=100"], &[]).stderr.contains("AUTH_FAILED"));
    assert_eq!(project.run(&["run", "refund", "amount=60.5"], &token).code, Some(0));
    let refused = project.run(&["run", "refund", "amount=40"], &token);
    assert!(refused.stderr.contains("allows a total `amount` of 100 in 1day, and only 39.5 is left"), "{refused:?}");
    assert_eq!(server.only().json()["amount"], 60.5);

    let events = events(&project, "logs/audit.jsonl");
    let kinds: Vec<_> = events.iter().map(|event| &event["type"]).collect();
    assert_eq!(
        kinds,
        ["tool:started", "tool:execution_failed", "tool:started", "tool:executed", "tool:execution_denied"]
    );
    assert!(events[4]["budget"] == "refunds" && events[4]["arguments"].is_null(), "{events:?}");
    assert_eq!(project.run(&["audit", "verify", "logs/audit.jsonl", "--json"], &[]).json()["entries"], 5);
}

#[test]
fn a_budgets_refusal_is_not_credited_to_the_policy_that_allowed_the_call() {
    let project = project(&Server::start(), &format!("store = 'sqlite:m.db'\naudit = 'audit.jsonl'\n{BUDGET}"));
    std::fs::write(project.0.path().join("all.cedar"), "permit (principal, action, resource);").unwrap();
    for (amount, outcome, policies) in [("amount=1", "allowed", 1), ("amount=101", "denied", 0)] {
        let run = |more: &[&str]| {
            let arguments = [&["run", "refund", amount, "--policy", "all.cedar", "--json"], more].concat();
            project.run(&arguments, &[("SHOP_TOKEN", "the-shop-token")]).json()
        };
        let decision = run(&["--dry-run"])["decision"].take();
        run(&[]);
        let ending = events(&project, "audit.jsonl").pop().unwrap();
        assert_eq!(decision["outcome"], outcome);
        for report in [decision, ending] {
            assert_eq!(report["policies"].as_array().map_or(0, Vec::len), policies, "{report}");
        }
    }
}

#[test]
fn a_keyed_log_verifies_with_its_key_until_a_line_changes() {
    let server = Server::start();
    let project = project(&server, "[audit]\nfile = 'unused.jsonl'\narguments = true\nrequire_key = true");
    let run = ["run", "refund", "amount=5", "--audit", "a.jsonl"];
    assert!(project.run(&run, &[]).stderr.contains("MATIMO_AUDIT_KEY is not set"));
    project.run(&run, &KEY);
    assert_eq!(events(&project, "a.jsonl")[0]["arguments"]["amount"], 5);
    assert!(!project.0.path().join("unused.jsonl").exists());

    let verify = |variables| project.run(&["audit", "verify", "a.jsonl"], variables);
    assert!(verify(&KEY).stdout.starts_with("valid: 2 entries, ending in "));
    assert!(verify(&[]).stderr.contains("line 1 is bad: its hash is wrong, or the log has a key"));
    let path = project.0.path().join("a.jsonl");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("AUTH_FAILED", "TIMEOUT")).unwrap();
    let broken = verify(&KEY);
    assert!(broken.code == Some(1) && broken.stderr.contains("a.jsonl: line 2 is bad"), "{broken:?}");
}

#[test]
fn a_control_that_would_have_no_effect_is_an_error() {
    let server = Server::start();
    let budget = |from, to| format!("store = 'memory:'\n{}", BUDGET.replace(from, to));
    for (config, expected) in [
        (budget("period", "perod"), &["unknown key `perod`", "matimo.toml:7:1", "did you mean `period`?"][..]),
        (budget("[[budget]]", "[[budgets]]"), &["did you mean `budget`?"]),
        (budget("[[budget]]", "[budget]"), &["matimo.toml:2:"]),
        (budget("['refund']", "['refnud']"), &["matimo.toml:3:8", "did you mean `refund`?"]),
        ("[[budget]]\nname = 'b'\ncalls = 1\nperiod = '1h'\ntools = ['*_delete_*']".to_owned(), &["`*_delete_*`"]),
        ("[[budget]]\nname = 'b'\ncalls = 1\nperiod = '1h'\ntags = ['write']".to_owned(), &["`write`"]),
        (budget("'amount'", "'amuont'"), &["did you mean `amount`?"]),
        (budget("'1d'", "'soon'"), &["not a period", "matimo.toml:7:10"]),
        (budget("100", "-1"), &["needs a limit from 0", "matimo.toml:3:8"]),
        (budget("limit", "calls"), &["either `calls`, or `sum` and `limit`"]),
        (budget("name = 'refunds'\n", ""), &["`name` is missing"]),
        (BUDGET.repeat(2), &["another budget has this name", "matimo.toml:8:8"]),
        (BUDGET.to_owned(), &["without a store", "sqlite:matimo.db"]),
        (format!("store = 'memory:'\n{BUDGET}"), &["without a store that lasts"]),
        (format!("{BUDGET}exclude = ['ref*']"), &["covers no tool", "matimo.toml:2:8"]),
        ("[audit]\nfile = 'a'\nargumnets = true".to_owned(), &["matimo.toml:3:1", "did you mean `arguments`?"]),
        ("audit = 'tools'".to_owned(), &["can't use the audit log tools"]),
    ] {
        let ran = project(&server, &config).run(&["run", "refund", "amount=1"], &[("SHOP_TOKEN", "the-shop-token")]);
        assert!(
            ran.code == Some(1) && expected.iter().all(|part| ran.stderr.contains(part)),
            "{config}\n{}",
            ran.stderr
        );
    }
    assert_eq!(server.take(), []);
    let check = |config: &str| project(&server, config).run(&["check"], &[]).code;
    assert_eq!(
        [check(BUDGET), check("stoer = 1"), check(&budget("'amount'", "'amuont'"))],
        [Some(0), Some(1), Some(1)]
    );
}

#[test]
fn a_budget_may_name_tools_that_this_command_has_not_loaded() {
    let server = Server::start();
    let project =
        project(&server, &format!("{BUDGET}[[budget]]\nname = 'chat'\ntools = ['slack*']\ncalls = 1\nperiod = '1h'"));
    let ran = project
        .run(&["mcp", "setup", "--pack", "github", "--audit", "a.jsonl", "--store", "sqlite:m.db", "--json"], &[]);
    let folder = project.0.path().canonicalize().unwrap();
    for (flag, file) in [("--config=", "matimo.toml"), ("--audit=", "a.jsonl"), ("--store=sqlite:", "m.db")] {
        let expected = format!("{flag}{}", folder.join(file).display());
        assert!(ran.json()["mcpServers"]["matimo"]["args"].as_array().unwrap().contains(&expected.into()), "{ran:?}");
    }
}
