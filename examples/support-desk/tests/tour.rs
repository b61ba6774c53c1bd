//! The tour shows what the README says.

#[test]
fn the_tour_pays_only_what_is_allowed() {
    let ran = std::process::Command::new(env!("CARGO_BIN_EXE_support-desk")).output().unwrap();
    let output = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(ran.status.success(), "{output}");
    let payments: Vec<_> = output.lines().filter_map(|line| line.strip_prefix("  [shop] ")).collect();
    assert_eq!(payments, ["acme pays out 40", "acme pays out 400", "globex pays out 90"], "{output}");
    let mut rest = &*output;
    for expected in [
        "Refunds over 100 need a manager.",
        "starts again",
        "only a manager may approve",
        "no such call is waiting",
        "acme pays out 400",
        "no such call is waiting",
        "only 60 is left",
        "tool:started for acme/ada, approved by acme/grace",
        "entries verify",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("no `{expected}` in its place:\n{output}")).1;
    }
    assert!(output.contains("Refunds over 1000 go through the finance team."), "{output}");
}
