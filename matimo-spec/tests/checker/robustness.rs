//! Limits, and files that are damaged at random.

use std::path::Path;

use matimo_spec::load::{self, Report};
use matimo_spec::{Definition, Schema};

use crate::{FULL, mistakes, report};

const HEAD: &str = "execution:\n  type: http\n  method: POST\n  url: https://example.test\n";
/// A list whose default holds ten of the default inside it.
const TENFOLD: &str = "{type: array, default: [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}], items: {properties: {a: ";

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// Generated code carries a definition as JSON.
#[track_caller]
fn assert_travels(report: &Report) {
    for tool in &report.tools {
        let json = serde_json::to_string(&tool.definition).unwrap();
        assert_eq!(serde_json::from_str::<Definition>(&json).unwrap(), tool.definition);
    }
    for (_, named) in report.types.iter() {
        assert_eq!(
            serde_json::from_str::<Schema>(&serde_json::to_string(&named.schema).unwrap()).unwrap(),
            named.schema
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let laughs = (1..30).map(|n| format!("  a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let each = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    for (yaml, words) in [
        (format!("notes: {}", "x".repeat(4 << 20)), "over 4 MiB"),
        (format!("notes: {}", nested("[", "", "]", 40)), "40 levels"),
        (format!("notes: {}", "[".repeat(1 << 20)), "40 levels"),
        (format!("notes:\n{}x", "- ".repeat(10_000)), "40 levels"),
        (format!("notes: [&a {}{}]", "x".repeat(100_000), ", *a".repeat(100)), "aliases"),
        (each(101, |n| format!("unknown{n}: 1\n")), "100 unknown keys"),
        (format!("notes: {}", "[\"]\",".repeat(500_000)), "40 levels"),
        (format!("notes: {}", "{a: #}\n ".repeat(400_000)), "40 levels"),
        (format!("notes: [&a {}, {}]", nested("[", "", "]", 20), nested("[", "*a", "]", 20)), "40 levels"),
        ("notes: &a [*a]".to_owned(), "its own anchor"),
        (format!("notes:\n  a0: &a0 {}\n{}", "ha".repeat(50), laughs.collect::<String>()), "aliases"),
        (format!("parameters:\n{}", each(2001, |n| format!("  p{n}: {{type: any}}\n"))), "2000 entries"),
        (format!("  body: '{}'", each(101, |n| format!("{{KEY_{n}}}"))), "100 credentials"),
        (format!("parameters: {{p: {}}}", nested(TENFOLD, "{default: 1}", "}}}", 12)), "64 KiB"),
        (format!("examples:\n{}", "- name: x\n".repeat(201)), "200 examples"),
        (format!("  body: '{}'", each(5000, |n| format!("{{p{n}}}"))), "more problems"),
    ] {
        let report = report(&format!("{HEAD}{yaml}"));
        assert!(report.has_errors() && report.diagnostics.len() < 500, "{words}");
        assert!(report.diagnostics.iter().any(|it| it.message.contains(words)), "{words}");
    }
}

#[test]
fn the_deepest_definitions_travel_as_json() {
    let chain = (0..40).map(|n| format!("    d{n}: {{properties: {{a: {{$ref: '#/$defs/d{}'}}}}}}\n", (n + 1) % 40));
    let objects = |inner, depth| nested("{type: object, properties: {a: ", inner, "}}", depth);
    for yaml in [
        format!("  body: {}", nested("{a: ", "'{KEY}'", "}", 38)),
        format!("parameters: {{p: {}}}", objects("{}", 18)),
        format!("output_schema:\n  $ref: '#/$defs/d0'\n  $defs:\n{}", chain.collect::<String>()),
        format!(
            "output_schema:\n  $defs: {{d: {}}}\n  properties: {{a: {}}}",
            objects("{}", 17),
            objects("{$ref: '#/$defs/d', required: [a]}", 17)
        ),
    ] {
        let report = report(&format!("{HEAD}{yaml}"));
        assert_eq!(report.tools.len(), 1, "{:?}", report.diagnostics);
        assert_travels(&report);
    }
}

#[test]
fn references_copy_nothing_and_merges_only_so_much() {
    let with = |beside: &str| {
        let references: String = (0..1_000).map(|n| format!("p{n}: {{$ref: '#/$defs/Big'{beside}}}, ")).collect();
        let big = format!("{{type: string, description: {}}}", "x".repeat(1 << 20));
        report(&format!("{HEAD}output_schema: {{$defs: {{Big: {big}}}, properties: {{{references}}}}}"))
    };
    assert!(serde_json::to_string(&with("").tools[0].definition).unwrap().len() < 100_000);
    assert!(with(", minLength: 1").diagnostics[0].message.contains("too large"));
}

#[test]
fn damaged_files_get_a_tool_or_an_error_and_never_a_panic() {
    const SCRAPS: [&str; 32] = [
        "{", "}", "[", "]", ":", ": ", ",", "'", "\"", "\n", "\n  ", "- ", "#", "&a ", "*a", "!t ", "<<: ", "? ",
        "|\n", "---\n", "é", "😀", "\u{2028}", "\t", "\\", "/", "%", "{a}", "{KEY}", "null", "1e400", "-0x1",
    ];
    let rounds = 4_000;
    let mut seeds: Vec<_> = mistakes::cases().map(|(_, case)| mistakes::yaml(case) + "\nname: t").collect();
    seeds.extend(vec![FULL.to_owned(); 30]);
    let mut random = fastrand::Rng::with_seed(7);
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut text = random.choice(&seeds).unwrap().clone();
        for _ in 0..random.usize(1..3) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..3) * random.usize(..6));
            let other = random.choice(&seeds).unwrap();
            let words: Vec<_> = other.split([' ', '\n', ',']).collect();
            let is_word = random.bool();
            let scrap = random.choice(if is_word { &words[..] } else { &SCRAPS[..] });
            text.replace_range(start..end, scrap.unwrap());
        }
        let report = load::check_source(Path::new("definition.yaml"), &text);
        assert_eq!(report.tools.is_empty(), report.has_errors(), "{text}");
        for diagnostic in &report.diagnostics {
            let place = format!("definition.yaml:{}:", diagnostic.line.unwrap());
            assert!(diagnostic.to_string().contains(&place), "{text}");
        }
        assert_travels(&report);
        accepted += report.tools.len();
    }
    assert!(accepted > rounds / 50, "the damage leaves too few files that reach the later checks");
}
