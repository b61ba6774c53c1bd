//! Every error and warning, from the files in `cases/`.
//!
//! A file holds definitions, each after a line `=== what it shows`. A line that must get a
//! diagnostic ends in `#~ error: WORDS` or `#~ WARNING-NAME: WORDS`, where the words are in the
//! message or the help. No other diagnostic may appear. A definition with no `execution` is
//! given one that uses nothing and lets its parameters go unsent.

use std::fmt::Write;

use matimo_spec::load::Diagnostic;

use crate::report;

const CASES: [&str; 6] = [
    include_str!("cases/types.txt"),
    include_str!("cases/files.txt"),
    include_str!("cases/parameters.txt"),
    include_str!("cases/http.txt"),
    include_str!("cases/credentials.txt"),
    include_str!("cases/commands.txt"),
];

/// The title and the text of each case.
pub fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cases = CASES.iter().flat_map(|file| file.split("=== ").skip(1));
    cases.map(|case| case.split_once('\n').unwrap())
}

/// A case's definition, without its expectations.
pub fn yaml(case: &str) -> String {
    let lines = case.lines().map(|line| line.split(" #~ ").next().unwrap());
    let mut yaml = lines.collect::<Vec<_>>().join("\n");
    if !yaml.contains("execution") {
        yaml += "\nexecution: {type: http, method: GET, url: 'https://example.test'}";
        yaml += "\nallow: [unsent-parameter]";
    }
    yaml
}

fn meets(diagnostic: &Diagnostic, line: usize, expectation: &str) -> bool {
    let (kind, words) = expectation.split_once(": ").unwrap();
    diagnostic.line == Some(line)
        && diagnostic.name.unwrap_or("error") == kind
        && (diagnostic.message.contains(words.trim()) || diagnostic.help.contains(words.trim()))
}

#[test]
fn each_mistake_is_reported_on_its_line_and_nothing_else_is() {
    let mut failures = String::new();
    for (title, case) in cases() {
        let report = report(&yaml(case));
        assert_eq!(report.tools.is_empty(), report.has_errors(), "{title}");
        let mut found = report.diagnostics;
        for (text, line) in case.lines().zip(1..) {
            for expectation in text.split(" #~ ").skip(1) {
                match found.iter().position(|it| meets(it, line, expectation)) {
                    Some(index) => drop(found.remove(index)),
                    None => writeln!(failures, "{title}: line {line} lacks {expectation}").unwrap(),
                }
            }
        }
        for diagnostic in found {
            writeln!(failures, "{title}: unexpected {}", diagnostic.render(false)).unwrap();
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_diagnostic_shows_its_place_and_its_fix() {
    let report = report(
        "parameters: {channel: {type: string}}
execution:
  type: http
  method: POST
  url: https://example.test
  body:
    text: |
      Olá,
      café {chanel}!",
    );
    let [diagnostic] = &report.diagnostics[..] else { panic!("{report:?}") };
    let shown = "the placeholder `{chanel}` names no parameter
 --> t/definition.yaml:9:12
  |
9 |       café {chanel}!
  |            ^^^^^^^^
  |
  = help: did you mean `{channel}`?";
    assert_eq!(diagnostic.to_string(), shown);
    assert_eq!(diagnostic.render(false), format!("error: {shown}"));
    assert!(diagnostic.render(true).contains('\u{1b}'));
    assert_eq!(
        serde_json::to_value(diagnostic).unwrap(),
        serde_json::json!({
            "severity": "error", "file": "t/definition.yaml", "line": 9, "column": 12,
            "message": "the placeholder `{chanel}` names no parameter",
            "help": "did you mean `{channel}`?",
        })
    );
}

#[test]
fn a_very_long_line_is_placed_and_not_shown() {
    let report = report(&format!("execution: {{type: command, command: ls, args: ['{}{{a}}']}}", "é".repeat(5_000)));
    let shown = report.diagnostics[0].to_string();
    assert!(shown.contains("definition.yaml:1:5049") && !shown.contains('é'), "{shown}");
}

#[test]
fn every_warning_has_a_case_and_can_be_allowed() {
    let schema = matimo_spec::load::format_schema();
    for name in schema["properties"]["allow"]["items"]["enum"].as_array().unwrap() {
        let name = name.as_str().unwrap();
        let marker = format!("#~ {name}:");
        let mut cases = cases().filter(|(_, case)| !case.contains("allow:"));
        let (_, case) = cases.find(|(_, case)| case.contains(&marker)).expect(name);
        let allowed = yaml(case).replace("allow: [unsent-parameter]", "") + "\nallow: " + name;
        let diagnostics = report(&allowed).diagnostics;
        assert!(diagnostics.iter().all(|it| it.name != Some(name)), "{name}");
    }
}
